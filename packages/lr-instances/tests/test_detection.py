"""Finding blocks in models whose rows are shuffled, turned, scaled and nameless."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from independent import optimum, small_milp
from scipy import sparse
from typer.testing import CliRunner

import lr_instances
from lr_instances import BlockMilp, InputError, Model, two_stage
from lr_instances.cli import app
from lr_instances.decomposition import Decomposition
from lr_instances.detection.giants import giant_block
from lr_instances.detection.search import Detection

seeds = st.integers(0, 10**6)


def disguised(milp, seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(milp.dualised.size)
    factors = rng.choice([1, -1, 4, -0.5], order.size)
    sides = np.sort(factors * [milp.row_lower[order], milp.row_upper[order]], axis=0)
    model = replace(
        milp.model,
        matrix=sparse.diags_array(factors) @ milp.matrix[order],
        row_lower=sides[0],
        row_upper=sides[1],
        row_names=(),
    )
    return BlockMilp.from_parts(model, Decomposition(milp.row_blocks[order]))


def scenarios(seed):
    """Four shared binaries give room to each scenario's six integers."""
    rng = np.random.default_rng(seed)
    models = [
        Model(
            costs=rng.uniform(1, 9, 10),
            matrix=np.hstack([-rng.uniform(5, 9, (3, 4)), rng.uniform(1, 4, (3, 6))]),
            row_lower=rng.uniform(1, 3, 3),
            row_upper=np.inf,
            lower=0,
            upper=[1] * 4 + [9] * 6,
            integer=True,
        )
        for _ in range(8)
    ]
    return two_stage(models, np.full(8, 1 / 8), range(4))


def dense_links(seed):
    """Knapsack rows throughout, of which three are long."""
    rng = np.random.default_rng(seed)
    blocks = sparse.block_diag(
        [sparse.coo_array(rng.integers(1, 9, (3, 15)) * 1.0) for _ in range(7)]
    )
    matrix = sparse.vstack([rng.integers(1, 9, (3, 105)), blocks])
    fields = {"row_lower": -np.inf, "row_upper": 30, "lower": 0, "upper": 1}
    return BlockMilp(costs=-1, matrix=matrix, integer=True, dualised=range(3), **fields)


KNOWN = {
    "network": lambda seed: lr_instances.random_network(8, 30, 6, seed=seed).to_milp(),
    "strong": lambda seed: lr_instances.random_network(8, 30, 6, seed=seed).to_milp(
        strong=True
    ),
    "assignment": lambda seed: lr_instances.random_assignment(
        4, 9, seed=seed
    ).to_milp(),
    "day": lambda seed: lr_instances.random_commitment(9, 12, seed=seed).to_milp(),
    "scenarios": scenarios,
    "dense links": dense_links,
}


@pytest.mark.parametrize("kind", KNOWN)
@settings(max_examples=8)
@given(seeds)
def test_the_known_blocks_are_found(kind, seed):
    known = disguised(KNOWN[kind](seed), seed)
    found = Detection(known.model).decomposition()
    is_used = np.diff(known.matrix.indptr) > 0
    assert np.array_equal(found.dualised[is_used], known.dualised[is_used])
    assert found.blocks == known.blocks


def test_blocks_that_only_a_partition_shows():
    """Every row has one shape and one length."""
    rng = np.random.default_rng(0)
    homes = [range(30 * block, 30 * block + 30) for block in range(4)] * 25
    homes += [range(120)] * 4
    matrix = np.zeros((len(homes), 120))
    for row, home in zip(matrix, homes, strict=True):
        row[rng.choice(home, 6, replace=False)] = rng.integers(1, 9, 6)
    fields = {"row_lower": -np.inf, "row_upper": 11, "lower": 0, "upper": 1}
    model = Model(costs=-1, matrix=matrix, integer=True, **fields)
    found = Detection(model).decomposition()
    assert found.blocks == 4
    assert np.flatnonzero(found.dualised).tolist() == [100, 101, 102, 103]
    assert np.array_equal(Detection(model).decomposition().row_blocks, found.row_blocks)


def test_names_tell_rows_of_one_shape_apart():
    rng = np.random.default_rng(0)
    grid = np.arange(400).reshape(20, 20)
    matrix = np.zeros((60, 400))
    for row, variables in zip(matrix, [*grid, *grid, *grid.T], strict=True):
        row[variables] = rng.integers(1, 9, 20)
    names = [f"{stem}({n})" for stem in ("weight", "volume", "slot") for n in range(20)]
    fields = {"row_lower": -np.inf, "row_upper": 30, "lower": 0, "upper": 1}
    model = Model(costs=-1, matrix=matrix, integer=True, row_names=names, **fields)
    name = Detection(model).decomposition().name
    assert name == "detected: 20 blocks, 20 dualised rows (slot)"


@given(seeds)
def test_any_candidate_leaves_the_optimum_as_it_is(seed):
    milp = small_milp(seed)
    for candidate in Detection(milp.model).candidates[:2]:
        split = BlockMilp.from_parts(milp.model, candidate.decomposition)
        assert (split.describe()["variables in several blocks"] > 0) <= (
            candidate.shared > 0
        )
        assert optimum(split.to_milp()) == pytest.approx(optimum(milp), abs=1e-5)


def test_a_forgotten_row_is_named():
    milp = lr_instances.random_assignment(4, 9).to_milp()
    assert giant_block(milp) is None
    forgetful = replace(milp, dualised=[0, 1, 2, 3, 5, 6, 7, 8], row_blocks=())
    assert "dualise job_5 too, and it falls into 4 blocks" in giant_block(forgetful)


def test_the_command_lists_writes_and_overwrites_nothing(tmp_path):
    path = tmp_path / "jobs.mps"
    lr_instances.write(lr_instances.random_assignment(4, 9), path)
    beside = tmp_path / "jobs.dec"
    beside.write_text("mine")
    shown = CliRunner().invoke(app, ["detect", str(path)]).output
    assert "4 blocks (4 knapsack), 9 dualised rows (job)" in shown
    assert "Wrote nothing" in shown
    assert beside.read_text() == "mine"

    beside.unlink()
    assert "detected: 4 blocks" in CliRunner().invoke(app, ["info", str(path)]).output
    assert CliRunner().invoke(app, ["detect", str(path), "--pick", "7"]).exit_code == 2
    assert CliRunner().invoke(app, ["detect", str(path)]).exit_code == 0
    written = lr_instances.read(path)
    assert (written.decomposition_name, written.blocks) == ("jobs.dec", 4)


@pytest.mark.parametrize("customers", [1, 2, 3])
@pytest.mark.parametrize("after_demand", [" ", "\n"])
def test_a_warehouse_file(tmp_path, customers, after_demand):
    """The cheap site has room for 10, and each customer needs 8."""
    lines = [f"2 {customers}", "10 1.", "99 7"] + [f"8{after_demand}2. 10"] * customers
    (tmp_path / "cap").write_text("\n".join(lines))
    expected = 3 if customers == 1 else 8 + 2 * 1.25 + 10 * (customers - 1.25)
    milp = lr_instances.read(tmp_path / "cap")
    assert (milp.blocks, optimum(milp)) == (2, pytest.approx(expected))


def test_a_damaged_warehouse_file(tmp_path):
    (tmp_path / "cap").write_text("2 3\n10 1\n-9 7\n8 2 10\n8 2 10\n8 2 10")
    with pytest.raises(InputError, match="line 3: the capacity is -9"):
        lr_instances.read(tmp_path / "cap")
    (tmp_path / "cap").write_text("2 3\n10 1\n9 7\n8 2 10\n8 2 10\n8 2")
    with pytest.raises(InputError, match=r"ends early.* 3 customers"):
        lr_instances.read(tmp_path / "cap")
