"""The inputs of Demelas (2025), which rest on the LP's solution.

Numbers pass through asinh, to tame their sizes.
"""

from typing import TYPE_CHECKING

import numpy as np
import torch

from lr_instances import BlockMilp, Problem
from lr_instances.arrays import Floats
from lr_oracles import lp_relaxation

from .graph import Graph, box_fields, float32

if TYPE_CHECKING:
    from .geometric import HeteroData

UPWARDS = "variable", "in", "constraint"
DOWNWARDS = "constraint", "has", "variable"
# Of a variable, and of a row.
FEATURES = 4
ROW_SUMMARY = 14
# The column of the rows' features that holds the LP's duals.
_DUAL = 1


def _features(milp: BlockMilp, use_lp: bool) -> tuple[Floats, Floats]:
    """Four features of each variable, and four of each row, for minimising.

    Returns:
        By variable: cost, LP value, reduced cost and integrality. By row: side, LP
        dual, and whether it is an equality and dualised. The LP's three features are 0
        if it is not used, or has no optimum.
    """
    costs = milp.sense.sign * milp.costs
    lp = lp_relaxation(milp) if use_lp else None
    if lp is not None:
        duals = milp.sense.sign * lp.row_duals
        values = lp.solution
        reduced_costs = costs - milp.matrix.T @ duals
    else:
        duals = np.zeros(milp.dualised.size)
        values = np.zeros(costs.size)
        reduced_costs = np.zeros(costs.size)
    upper_sides = np.nan_to_num(milp.row_upper, posinf=0.0)
    sides = np.where(np.isfinite(milp.row_lower), milp.row_lower, upper_sides)
    is_equality = milp.row_lower == milp.row_upper
    return (
        np.column_stack([costs, values, reduced_costs, milp.integer]),
        np.column_stack([sides, duals, is_equality, milp.dualised]),
    )


def _tamed(numbers: Floats, raw: bool) -> torch.Tensor:
    return float32(numbers if raw else np.arcsinh(numbers))


def _box(problem: Problem, duals: Floats, raw: bool) -> dict[str, torch.Tensor]:
    fields = box_fields(problem, duals)
    if raw:
        fields["scale"] = torch.ones_like(fields["scale"])
    return fields


def to_graph(problem: Problem, use_lp: bool = True, raw: bool = False) -> "HeteroData":
    """The bipartite graph of a problem's `to_milp()`, turned into a minimisation.

    Args:
        problem: Of any family.
        use_lp: Whether to solve the LP. If not, or if it has no optimum, what would
            come from it is 0.
        raw: Whether to leave out asinh, and to give every multiplier the `scale` 1.

    Returns:
        A `HeteroData`. Features and entries are float32, and have passed through asinh.

        - `["variable"].x`: cost, LP value, reduced cost, and whether it is an integer.
        - `["constraint"].x`: side, LP dual, and whether it is an equality and dualised.
        - `["constraint"].dualised`: the mask of the rows that have multipliers.
        - `["variable", "in", "constraint"]` and `["constraint", "has", "variable"]`:
          `edge_index`, and the entries as `edge_attr` of shape (edges, 1).
        - `start` (the LP's duals), `scale`, `lower` and `upper`: by multiplier, in
          float64 and in the oracle's sense.
    """
    from .geometric import HeteroData

    milp = problem.to_milp()
    variables, rows = _features(milp, use_lp)
    graph = HeteroData(**_box(problem, rows[milp.dualised, _DUAL], raw))
    graph["variable"].x = _tamed(variables, raw)
    graph["constraint"].x = _tamed(rows, raw)
    graph["constraint"].dualised = torch.tensor(milp.dualised)
    entries = milp.matrix.tocoo()
    ends = torch.from_numpy(np.array([entries.col, entries.row], dtype=np.int64))
    weights = _tamed(entries.data, raw)[:, None]
    for kind, edges in (UPWARDS, ends), (DOWNWARDS, ends.flip(0)):
        graph[kind].edge_index = edges
        graph[kind].edge_attr = weights
    return graph


def row_summaries(problem: Problem, raw: bool = False) -> Graph:
    """What `RowMlp` and the nearest neighbours read, in `row_features`.

    Each dualised row has its own features, and the sum of its variables' features
    weighted by their entries. A variable here also has its bounds, and the mean and
    the standard deviation of its dualised entries and of its other ones. `raw` is as
    for `to_graph`.
    """
    milp = problem.to_milp()
    variables, rows = _features(milp, use_lp=True)
    bounds = np.nan_to_num([milp.lower, milp.upper], posinf=0.0, neginf=0.0)
    linking = milp.matrix[milp.dualised]

    columns = [*variables.T, *bounds]
    for part in linking, milp.matrix[~milp.dualised]:
        counts = np.maximum(np.bincount(part.indices, minlength=len(variables)), 1)
        means = part.sum(axis=0) / counts
        variances = part.power(2).sum(axis=0) / counts - means**2
        columns += [means, np.sqrt(np.maximum(variances, 0.0))]

    summaries = np.hstack([rows[milp.dualised], linking @ np.column_stack(columns)])
    return Graph(
        **_box(problem, rows[milp.dualised, _DUAL], raw),
        row_features=_tamed(summaries, raw),
    )
