import bz2
import gzip
import lzma

import numpy as np
import pytest
from comparing import assert_same_model
from hypothesis import given
from hypothesis import strategies as st
from independent import small_assignment, small_network

import lr_instances
from lr_instances import InputError
from lr_instances.formats.text import read_text

MULTIGEN = "MULTIGEN.DAT:\n3 2 1\n1 2 4 10 7 1 1\n2 3 5 11 8 1 2\n1 3 6\n"
CANAD = (
    "3 2 2\n"
    "2 1 7 -1 2\n1 4 -1\n2 3 2\n"
    "3 2 8 11 1\n1 5 6\n"
    "1 3 6\n1 1 -6\n2 1 -2\n2 2 2\n"
)
ORLIB = "2 3\n1 2 3\n4 5 6\n7 8 9\n1 1 1\n20 2\n"


def read(folder, content, **options):
    (folder / "input").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return lr_instances.read(folder / "input", **options)


def assert_same(first, second):
    first = first.to_milp()
    second = second.to_milp()
    assert_same_model(first, second, names=False)
    assert np.array_equal(first.row_blocks, second.row_blocks)


def test_multigen_columns(tmp_path):
    network = read(tmp_path, MULTIGEN)
    columns = (
        network.tails,
        network.heads,
        network.unit_costs,
        network.capacities,
        network.fixed_costs,
    )
    assert np.array(columns).T.tolist() == [[0, 1, 4, 10, 7], [1, 2, 5, 11, 8]]
    assert (*network.origins, *network.destinations, *network.volumes) == (0, 2, 6)


def test_canad_columns(tmp_path):
    network = read(tmp_path, CANAD)
    assert (network.tails.tolist(), network.heads.tolist()) == ([0, 1], [1, 2])
    assert network.fixed_costs.tolist() == [7, 8]
    assert network.capacities.tolist() == [np.inf, 11]
    assert (network.origins.tolist(), network.destinations.tolist()) == ([0, 0], [2, 1])
    assert network.flow_bounds().tolist() == [[6, 2], [6, 0]]


def test_several_problems_and_the_sense(tmp_path):
    content = "2\n" + ORLIB + ORLIB.replace("20 2", "30 3")
    with pytest.raises(InputError, match="holds 2 problems"):
        read(tmp_path, content)
    with pytest.raises(InputError, match="no problem 0"):
        read(tmp_path, content, problem=0)
    second = read(tmp_path, content, problem=2, sense="max")
    assert (second.name, second.sense) == ("input#2", "max")
    assert second.capacities.tolist() == [30, 3]
    problems = lr_instances.read_all(tmp_path / "input")
    assert [each.sense for each in problems] == ["min", "min"]
    with pytest.raises(InputError, match="minimises"):
        read(tmp_path, MULTIGEN, sense="max")


@pytest.mark.parametrize("clean", [MULTIGEN, CANAD, ORLIB, "1\n" + ORLIB])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: "\ufeff" + text,
        lambda text: "\n" + text.replace("\n", " \n\n"),
        lambda text: "Réseau 2024, v2\n2027 plan\n".encode("latin-1") + text.encode(),
        lambda text: text.lower().rstrip(),
        lambda text: "\n".join(text.split()),
        lambda text: " ".join(text.removeprefix("MULTIGEN.DAT:").split()),
        lambda text: gzip.compress(text.encode(), mtime=0),
        lambda text: bz2.compress(text.encode()),
        lambda text: lzma.compress(text.encode()),
        lambda text: "BZh9 is a title\n" + text,
    ],
)
def test_files_as_people_save_them(tmp_path, clean, save):
    assert_same(read(tmp_path, save(clean)), read(tmp_path, clean))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"\x7fELF\0\0", "binary"),
        (MULTIGEN.encode("utf-16"), "UTF-16"),
        (gzip.compress(MULTIGEN.encode(), mtime=0)[:-9], "gzip"),
        (bz2.compress(MULTIGEN.encode())[:-9], "the bzip2 data is damaged"),
        (bz2.compress(MULTIGEN.encode())[:12] + bytes(40), "the bzip2 data is damaged"),
        (lzma.compress(MULTIGEN.encode())[:-9], "the xz data is damaged"),
        (lzma.compress(MULTIGEN.encode())[:12] + bytes(40), "the xz data is damaged"),
        ("just words\n", "format is unknown"),
        (MULTIGEN[:-3], "line 5: the file ends early"),
        (MULTIGEN + "4 4\n", "line 6: 2 more numbers"),
        (MULTIGEN.replace("3 2 1", "3 2000000000 1"), "ends early"),
        (MULTIGEN.replace("3 2 1", "3000000000 2 1"), "limit"),
        (MULTIGEN.replace("3 2 1", "3 2.5 1"), "line 2: the number of arcs is 2.5"),
        (
            MULTIGEN.replace("2 3 5", "2 4 5"),
            "line 4: node 4 is out of the range 1 to 3",
        ),
        (MULTIGEN.replace("1 3 6", "1 3 -6"), "line 5: the volume is -6"),
        (MULTIGEN.replace(" 11 ", " NaN "), "line 4: the capacity is nan"),
        (MULTIGEN.replace(" 11 ", " 1,5 "), "line 4: '1,5' is not a number"),
        (MULTIGEN.replace(" 11 ", " 1-5 "), "line 4: '1-5' is not a number"),
        (
            CANAD.replace("2 3 2\n", "1 3 2\n"),
            "line 4: the arc lists this commodity twice",
        ),
        (CANAD.replace("2 2 2", "2 2 3"), "line 10: commodity 2 needs one origin"),
        (CANAD.replace("3 2 2\n", "3 2 2000000000\n", 1), "ends early"),
        (CANAD[:-6], "ends early"),
        (ORLIB.replace("1 1 1", "1 -1 1"), "line 5: the weight is -1"),
        ("1000000000 1000000000\n1 2 3\n", "ends early"),
        ("1 2 3 4 5 6 7 8 9 9 9\n", "fits no format"),
    ],
)
def test_bad_files_get_one_line_with_place_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(tmp_path, content)
    assert str(caught.value).startswith(str(tmp_path / "input"))
    assert "\n" not in str(caught.value)


@given(st.integers(0, 10**6), st.sampled_from(["out", "out.gz"]))
def test_writers_round_trip(tmp_path, seed, name):
    for problem, format in (
        (small_network(seed), None),
        (small_network(seed), "canad"),
        (small_assignment(seed), None),
    ):
        lr_instances.write(problem, tmp_path / name, format)
        assert_same(lr_instances.read(tmp_path / name), problem)


@pytest.mark.parametrize(
    ("ending", "module"), [(".gz", gzip), (".bz2", bz2), (".XZ", lzma)]
)
def test_compressed_models_and_their_folders(tmp_path, ending, module):
    problem = small_network(1)
    model = tmp_path / f"model.mps{ending}"
    lr_instances.write(problem, model)
    assert module.decompress(model.read_bytes()).endswith(b"ENDATA\n")
    dec = tmp_path / "model.dec"
    (tmp_path / f"model.dec{ending.lower()}").write_bytes(
        module.compress(dec.read_bytes())
    )
    dec.unlink()
    assert_same(lr_instances.read(model), problem)
    (found,) = lr_instances.dataset(tmp_path).train
    assert_same(found, problem)


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_the_limit_holds_for_the_unpacked_text(tmp_path, module):
    (tmp_path / "input").write_bytes(module.compress(b"1 " * 2**20))
    assert len(read_text(tmp_path / "input", 2**21)) == 2**21
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read_text(tmp_path / "input", 2**20)


def test_a_refused_write_leaves_the_old_file(tmp_path):
    network = read(tmp_path, CANAD)
    for format in "multigen", "orlib":
        with pytest.raises(InputError, match="can't"):
            lr_instances.write(network, tmp_path / "input", format)
    assert [path.read_text() for path in tmp_path.iterdir()] == [CANAD]
