"""Solving models that come without blocks."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from big_numbers import MAKERS
from independent import optimum
from typer.testing import CliRunner

import lr_bundle
import lr_instances
from lr_bundle.cli import app
from lr_instances import BlockMilp
from lr_instances.detection.search import Detection
from lr_oracles import make_oracle


def test_a_model_without_structure_is_solved_and_says_so(tmp_path):
    rng = np.random.default_rng(0)
    milp = BlockMilp(
        costs=rng.integers(1, 30, 25),
        matrix=rng.integers(-3, 9, (12, 25)),
        row_lower=rng.integers(20, 40, 12),
        row_upper=np.inf,
        lower=0,
        upper=np.inf,
        integer=np.arange(25) < 20,
        dualised=[],
    )
    lr_instances.write(milp, tmp_path / "dense.mps")
    (tmp_path / "dense.dec").unlink()
    words = [
        "solve",
        str(tmp_path / "dense.mps"),
        "--feasible",
        "--out",
        str(tmp_path / "r"),
    ]
    assert "HiGHS does the search" in CliRunner().invoke(app, words).output
    result = lr_bundle.load(tmp_path / "r")
    assert result.decomposition.startswith("detected: none of use")
    assert (result.status, result.oracle_calls) == ("converged", 1)
    assert result.bound == pytest.approx(optimum(milp, relax=True))
    assert result.solution.objective == pytest.approx(optimum(milp))


def test_solve_warns_of_a_forgotten_row(caplog):
    milp = lr_instances.random_assignment(4, 9).to_milp()
    lr_bundle.solve(milp)
    assert not caplog.text
    lr_bundle.solve(replace(milp, dualised=range(8), row_blocks=()))
    assert "block 1 holds 36 of the 36 variables" in caplog.text
    assert "dualise job_9 too" in caplog.text


@pytest.mark.parametrize(
    ("kind", "solver"),
    [("lot sizing", "LotSizingSolver"), ("knapsack", "KnapsackSolver")],
)
def test_blocks_get_the_solver_that_was_expected(kind, solver):
    milp = lr_instances.random_network(6, 14, 4).to_milp()
    if kind == "lot sizing":
        milp = MAKERS[kind](0, 1e4)
    best = Detection(milp.model).candidates[0]
    oracle = make_oracle(BlockMilp.from_parts(milp.model, best.decomposition))
    used = Counter(
        {type(each.solver).__name__: each.copies.sum() for each in oracle._groups}
    )
    assert used[solver] == best.solvers[kind] == milp.blocks
