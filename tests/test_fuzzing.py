"""Damaged files of every format are read or refused: only `InputError` comes out.

`pytest tests/test_fuzzing.py --hypothesis-profile long` tries new damage for minutes.
"""

import bz2
import gzip
import lzma
import re
from contextlib import suppress
from random import Random

import pytest
from comparing import assert_same_model, read_with_highs
from hypothesis import given
from hypothesis import strategies as st
from independent import small_assignment, small_milp, small_network

import lr_bundle
import lr_gnn
import lr_instances
from lr_instances import InputError

LP = rb"""\ A comment
Maximize
 obj: x + 2 y - 3
Subject To
 r: x + y <= 4
 s: x - 1.5e0 y
    - z >= -1
Bounds
 y free
 -2 <= x <= 7
General
 x
Binary
 z
End
"""
FIXED = b"""NAME          FIXED
OBJSENSE
    MAX
OBJNAME
    gain
ROWS
 N  gain      $ a comment
 L  r 1
 E  s
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    x 1       gain               1.0   r 1                1.0
              s                  2D0
    MARKER    'MARKER'                 'INTEND'
    y         r 1                1.0   s                 -1.0
RHS
              r 1                4.0
RANGES
    RANGE     s                 -2.0
BOUNDS
 UP BOUND     x 1                3.0
 FR BOUND     y
ENDATA
"""
WORDS = (
    b'0 -1 2 1e9 1e19 1e400 1e-320 nan inf -inf 0.5 x { } [ ] null true " : , \\ * $ - '
    b"<= = + -> ^ free st end bin bounds ROWS RHS RANGES OBJNAME BV MI N BLOCK"
).split()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    jobs = lr_instances.random_assignment(2, 3)
    lr_instances.write(small_network(2), folder / "multigen")
    lr_instances.write(small_network(3), folder / "canad", "canad")
    lr_instances.write(small_assignment(2), folder / "orlib")
    lr_instances.write(lr_instances.random_commitment(2, 3), folder / "day")
    lr_instances.write(small_milp(3), folder / "clean.mps")
    lr_bundle.save(lr_bundle.solve(jobs, feasible=True), folder / "result")
    lr_gnn.save_model(lr_gnn.RowMlp(1), folder / "model")
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    return folder, files | {
        "lp": LP,
        "gzip": gzip.compress(files["orlib"]),
        "bzip2": bz2.compress(files["orlib"]),
        "xz": lzma.compress(files["orlib"]),
        "fixed": FIXED,
        "detected": files["clean.mps"],
        "open.dec": b"INCOMPLETE 1\nNBLOCKS 2\nBLOCK 1\nr_1\nBLOCKVARS 2\nx_2\n",
        "warehouses": b"2 3\n9 1\n9 7\n" + 3 * b"4\n2 10\n",
        "list": b"2\n" + 2 * b"1 2\n3 4\n1 1\n2\n",
    }


def read_problems(path, **options):
    problems = lr_instances.read_all(path, **options)
    assert problems
    for problem in problems:
        assert problem.describe()["family"]
        assert problem.to_milp().dualised.sum() == len(problem.multiplier_names)


READERS = {
    **dict.fromkeys(["multigen", "canad", "orlib", "list"], read_problems),
    **dict.fromkeys(["gzip", "bzip2", "xz"], read_problems),
    **dict.fromkeys(["day", "warehouses", "detected"], read_problems),
    "clean.mps": lambda path: read_problems(path, dec=path.with_name("clean.dec")),
    "clean.dec": lambda path: read_problems(path.with_name("clean.mps"), dec=path),
    "open.dec": lambda path: read_problems(path.with_name("clean.mps"), dec=path),
    "fixed": lambda path: read_problems(path, dualise="r 1"),
    "lp": lambda path: read_problems(path, dualise="r"),
    "result": lr_bundle.load_all,
    "model": lr_gnn.load_model,
}


def damaged(content, random):
    """Bytes, words or lines that are replaced, dropped, repeated or cut off."""
    for _ in range(random.randint(1, 3)):
        pattern = random.choice([rb"(?s).", rb"[\w.+-]+|\s+|.", rb".*\n?"])
        pieces = re.findall(pattern, content) or [b""]
        place = random.randrange(len(pieces))
        stop = random.choice([place, *[place + 1] * 6, len(pieces)])
        fillers = [
            b"",
            random.choice(pieces),
            random.choice(WORDS),
            random.randbytes(1),
        ]
        pieces[place:stop] = [random.choice(fillers)]
        content = b"".join(pieces)
    return content


@pytest.mark.parametrize("name", READERS)
@given(st.randoms(use_true_random=True))
def test_a_damaged_file_is_read_or_refused(samples, name, random):
    folder, files = samples
    path = folder / "damaged"
    path.write_bytes(files[name])
    READERS[name](path)
    path.write_bytes(damaged(files[name], random))
    with suppress(InputError):
        READERS[name](path)


@pytest.mark.parametrize("name", READERS)
def test_the_damage_reaches_the_reader(samples, name):
    folder, files = samples
    path = folder / "damaged"

    def read_damaged_files():
        for seed in range(50):
            path.write_bytes(damaged(files[name], Random(seed)))
            READERS[name](path)

    with pytest.raises(InputError):
        read_damaged_files()


@pytest.mark.parametrize(("name", "ending"), [("clean.mps", "mps"), ("lp", "lp")])
@given(st.randoms(use_true_random=True))
def test_other_numbers_and_layouts_read_as_in_highs(samples, name, ending, random):
    def number(found):
        value = float(found[0]) * random.uniform(0.5, 2)
        return random.choice([b"%.0f", b"%g", b"%.17g", b"%.3E"]) % value

    def space(_):
        return random.choice([b" ", b"\t", b"   "])

    folder, files = samples
    numbers = re.compile(rb"(?<=[ -])\d[\d.]*(?:[eE][-+]?\d+)?\b")
    content, replaced = numbers.subn(number, files[name])
    assert replaced > 5
    path = folder / f"changed.{ending}"
    path.write_bytes(re.sub(rb"(?<!Subject) +", space, content))
    assert_same_model(lr_instances.read(path, dualise="*"), read_with_highs(path))
