"""Models with their decompositions, from files and from highspy."""

import gzip

import highspy
import numpy as np
import pytest
from comparing import assert_same_model
from hypothesis import given
from hypothesis import strategies as st
from independent import FAMILIES, optimum

import lr_instances
from lr_instances import InputError

MPS = """NAME t
ROWS
 N obj
 G link[1]
 L a
 L b
COLUMNS
    m1 'MARKER' 'INTORG'
    x obj 1 link[1] 1
    x a 1
    m2 'MARKER' 'INTEND'
    y obj 2 link[1] 1
    y b 1
RHS
    rhs link[1] 2 a 1
    rhs b 5
BOUNDS
 UP bnd x 4
ENDATA
"""
LP = """\\ a comment
Minimize
 obj: x + 2 y + 3
Subject To
 link: x + y >= 2
 a: x <= 1
 b: y <= 5
General
 x
End
"""
DEC = "PRESOLVED\n0\nNBLOCKS\n2\nBLOCK 1\na\nBLOCK 2\nb\n"


def read(folder, model, dec=DEC, **options):
    (folder / "model.any").write_bytes(
        model if isinstance(model, bytes) else model.encode()
    )
    if dec is not None:
        (folder / "model.dec").write_text(dec)
    return lr_instances.read(folder / "model.any", **options)


@pytest.mark.parametrize(("clean", "best"), [(MPS, 3), (LP, 6)])
@pytest.mark.parametrize(
    "save",
    [
        str,
        str.lower,
        lambda t: "\ufeffMy model\n" + t.replace("\n", "\r\n\r\n"),
        lambda t: gzip.compress(t.encode()),
    ],
)
def test_models_as_people_save_them(tmp_path, clean, best, save):
    milp = read(tmp_path, save(clean))
    assert milp.row_blocks.tolist() == [-1, 0, 1]
    assert milp.integer.tolist() == [True, False]
    assert optimum(milp) == pytest.approx(best)


@pytest.mark.parametrize(
    "sense", ["OBJSENSE\n MAX", "OBJSENSE MAXIMIZE", "objsense max"]
)
def test_the_sense_of_an_mps_file(tmp_path, sense):
    assert read(tmp_path, MPS.replace("ROWS", f"{sense}\nROWS")).sense == "max"


@pytest.mark.parametrize(
    "dec",
    [
        "\\ comment\nnblocks 2\nblockconss 0 a \\ first\n"
        "Block 1\n\n\tb\nmastercons\nlink[1]",
        "A title\nPRESOLVED 1\nCONSDEFAULTMASTER 1\nINCOMPLETE 0\nNBLOCKS 2\n"
        "BLOCK 2\nb\nBLOCK 1\na\nBLOCKVARS 1\nx\n",
    ],
)
def test_dialects_of_dec(tmp_path, dec):
    assert read(tmp_path, MPS, dec).row_blocks.tolist() == [-1, 0, 1]


@pytest.mark.parametrize("pattern", ["link[1]", "l*", ["link[?]"]])
def test_rows_by_pattern(tmp_path, pattern):
    assert read(tmp_path, MPS, None, dualise=pattern).row_blocks.tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("model", "dec", "message"),
    [
        (MPS, DEC + "c\n", r"model.dec: line 9: the model has no row 'c'"),
        (MPS, DEC + "a\n", "line 9: the row 'a' is already listed on line 6"),
        (MPS, DEC.replace("BLOCK 2", "BLOCK 7"), "line 7: block 7 is out of range"),
        (MPS, DEC.replace("BLOCK 2", "BLOCK"), "line 8: BLOCK needs a whole number"),
        (MPS, DEC + "LINKINGVARS\nz\n", "line 10: the model has no variable 'z'"),
        (MPS, "hello\n", "NBLOCKS is missing"),
        (MPS.replace("ENDATA", "QUADOBJ\n x x 1\nENDATA"), DEC, "quadratic"),
        (MPS.replace("ENDATA", "SOS\n S1 SOS s1 1\n    x 1\nENDATA"), DEC, "SOS"),
        (MPS.replace("UP bnd", "SC bnd"), DEC, "semi-continuous"),
        (MPS.replace("COLUMNS", "LAZYCONS\n L c\nCOLUMNS"), DEC, "line 7: a LAZYCONS"),
        (MPS.replace("x a 1", "x link[1] 5"), DEC, "duplicate"),
        (MPS.replace("obj 2", "obj nan"), DEC, "nan"),
        (MPS[:-30], DEC, "as MPS"),
        (MPS.replace(" L a", " L a 1"), DEC, "a name holds a space.*'L a 1'"),
        (MPS.replace("    y b 1", "    y 1       b         2,5"), DEC, "as MPS"),
        (
            "ROWS\n N ``   .  \n " + 63 * "I" + "1\n1 3\nENDATA",
            DEC,
            "a name holds a space",
        ),
        (LP.replace("a: x", "a: [ x^2 ]"), DEC, "line 6: quadratic"),
        (LP.replace("x + y >=", "x + y + 1 >="), DEC, "line 5: a constant"),
        (LP.replace("End", "SOS\n s: S1:: x:1 y:2\nEnd"), DEC, "SOS"),
        (LP.replace("b:", "a:"), DEC, "two rows named 'a'"),
        (LP[:-4], DEC, "expected"),
    ],
)
def test_nothing_is_dropped_or_guessed(tmp_path, model, dec, message):
    with pytest.raises(InputError, match=message) as caught:
        read(tmp_path, model, dec)
    assert "\n" not in str(caught.value)


def test_a_pattern_must_match(tmp_path):
    with pytest.raises(InputError, match="no row's name matches 'z"):
        read(tmp_path, MPS, dualise="z*")


def test_a_highspy_model():
    model = highspy.Highs()
    model.silent()
    x = model.addBinary(name="x")
    y = model.addVariable(lb=-1, ub=4)
    model.addConstr(x + 2 * y <= 3, name="share")
    model.addConstr(1 <= 3 * y <= 9)
    model.setObjective(5 * x + y + 2, highspy.ObjSense.kMaximize)
    milp = lr_instances.from_highs(model, "share")
    assert (milp.multiplier_names, milp.sense) == (["share"], "max")
    assert optimum(milp) == pytest.approx(8)


def test_a_semi_continuous_highspy_model_is_refused():
    model = highspy.Highs()
    model.silent()
    model.addVariable(lb=1, ub=4, type=highspy.HighsVarType.kSemiContinuous)
    with pytest.raises(InputError, match="semi-continuous"):
        lr_instances.from_highs(model, [])


@given(
    st.sampled_from(list(FAMILIES)),
    st.integers(0, 10**6),
    st.sampled_from(["m.mps", "m.mps.gz"]),
)
def test_any_problem_round_trips_as_mps(tmp_path, family, seed, name):
    problem = FAMILIES[family](seed)
    lr_instances.write(problem, tmp_path / name)
    before = problem.to_milp()
    after = lr_instances.read(tmp_path / name)
    assert_same_model(after, before)
    assert np.array_equal(after.row_blocks, before.row_blocks)
    assert after.multiplier_names == list(problem.multiplier_names)
