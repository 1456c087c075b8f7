"""Measuring one row of a table, on a set's test problems."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

import lr_instances
from lr_bundle import dual_optimum
from lr_bundle.comparison.runs import After, Column, Run, Until, relative_gap, run
from lr_bundle.dual.loop import Method
from lr_bundle.starts import Alone, Start
from lr_gnn import load_model
from lr_gnn.prediction import candidates
from lr_instances import Problem
from lr_oracles import lp_relaxation

from ..method import as_method, load_policy
from ..thesis.baselines import ThesisBaseline
from .cells import Cell

_ITERATIONS = [After(count) for count in (10, 25, 50, 100)]
_FIRST_ETAS = 0.1, 1.0, 10.0, 100.0, 1000.0, 10000.0
# Table 4.2's thresholds, taken as gaps in percent.
_THRESHOLDS = 0.1, 0.01, 0.001, 0.0001
_MOST_ITERATIONS = 2000
_STARTS = {"LR(0)": "zero", "zero": "zero", "LR(CR)": "lp", "CR": "lp"}


def measure(cell: Cell, model: Path | None, count: int) -> dict[str, float]:
    """A cell's figure, and those in its row that the same runs give.

    Args:
        cell: Which.
        model: The file of its network, if it has one.
        count: How many problems to test on, and to tune on.

    Returns:
        By column: the mean gap in percent, or in table 4.2 the mean iterations.
    """
    data = lr_instances.dataset(cell.dataset)
    problems = list(data.test[:count])
    if cell.table.startswith("5"):
        if model is None:
            return _tuned(cell.row, list(data.validation[:count]), problems)
        runs = _runs(problems, as_method(load_policy(model)), "zero", _ITERATIONS)
        return {str(each.iterations): 100 * each.cell(runs).gap for each in _ITERATIONS}
    if (cell.table, cell.row) == ("4.1", "CR"):
        return {cell.column: 100 * float(np.mean([*map(_lp_gap, problems)]))}

    start = _start(cell, model)
    if cell.table == "4.2":
        columns = {f"{each:g}": Until(each / 100) for each in _THRESHOLDS}
        runs = _runs(problems, "disaggregated", start, list(columns.values()))
        start_calls = float(np.mean([each.start_calls for each in runs]))
        return {
            name: each.cell(runs).calls - start_calls for name, each in columns.items()
        }
    runs = _runs(problems, "bundle", start, [After(0)])
    return {cell.column: 100 * After(0).cell(runs).gap}


def _runs(
    problems: Sequence[Problem],
    method: str | Method,
    start: Start,
    columns: Sequence[Column],
) -> list[Run]:
    return [
        run(each, dual_optimum(each), method, Alone(start), columns, _MOST_ITERATIONS)
        for each in problems
    ]


def _lp_gap(problem: Problem) -> float:
    relaxation = lp_relaxation(problem)
    assert relaxation is not None
    return float(relative_gap(np.array(relaxation.value), dual_optimum(problem)))


def _start(cell: Cell, model: Path | None) -> Start:
    if model is None:
        return _STARTS.get(cell.row, f"knn:{cell.dataset}")
    network = load_model(model)
    if cell.row == "-max" or cell.table in ("4.5", "4.6"):
        network.settings["samples"] = 1
    return partial(candidates, network=network)


def _tuned(
    name: str, validation: Sequence[Problem], problems: Sequence[Problem]
) -> dict[str, float]:
    """A baseline's gaps, with the η₀ that validation favours for each column."""

    def runs_of(eta: float, these: Sequence[Problem]) -> list[Run]:
        return _runs(these, ThesisBaseline(name, eta), "zero", _ITERATIONS)

    trials = {eta: runs_of(eta, validation) for eta in _FIRST_ETAS}
    best = {}
    for column in _ITERATIONS:
        _, best[column] = min((column.score(runs), eta) for eta, runs in trials.items())
    tests = {eta: runs_of(eta, problems) for eta in set(best.values())}
    return {
        str(column.iterations): 100 * column.cell(tests[eta]).gap
        for column, eta in best.items()
    }
