"""How good a decomposition is, from counts alone.

    score = quality · (the share of the entries that lie in blocks but the largest)

The quality is the mean over the integers of their block's. That is 0 where the block's
LP has whole corners, since the bound can't pass the LP's there, and is highest for a
block that a compiled solver takes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..decomposition import NO_BLOCK, Decomposition
from ..model import Model
from .merging import Split
from .shapes import RowShapes, Shape

SOLVERS = "knapsack", "list", "lot sizing", "path", "MIP", "LP"
_USEFUL = 0.15
# The quality of a block that has no solver of its own; and a factor on the score if
# there is any, since the compiled tree then doesn't apply.
_GENERAL, _ANY_GENERAL = 0.7, 0.85
# Rows x ≤ u·y alone gain nothing, but many for one y are far quicker as a block.
_LEAST_STAR, _STAR = 4, 0.7
# As in lr-oracles: the bits that the points of a listed block may have.
_LISTED_BITS = 12


@dataclass(frozen=True, eq=False)
class Candidate:
    """A decomposition, and what is expected of it.

    Attributes:
        decomposition: Its blocks are numbered in the order of their first variables.
        score: From 0 to 1.
        solvers: How many blocks look like each of `SOLVERS`' kinds.
        shared: How many variables are copied into several blocks.
    """

    decomposition: Decomposition
    score: float
    solvers: Mapping[str, int]
    shared: int = 0

    @property
    def is_useful(self) -> bool:
        """Whether it is likely to gain anything over HiGHS on the whole model."""
        return self.score >= _USEFUL


class _Counts(NamedTuple):
    """By block: its rows, entries and variables of some kinds."""

    rows: Floats
    entries: Floats
    links: Floats
    two_sided: Floats
    flows: Floats
    flow_entries: Floats
    units: Floats
    variables: Floats
    integers: Floats
    switches: Floats
    bits: Floats


class Judge:
    """Judges the splits of one model."""

    def __init__(self, model: Model, shapes: RowShapes) -> None:
        self._model = model
        self._shapes = shapes
        is_flow = shapes.is_equation & shapes.is_unit
        self._by_row = [
            None,
            shapes.lengths,
            shapes.shapes == Shape.VARIABLE_BOUND,
            shapes.is_equation | shapes.is_ranged,
            is_flow,
            is_flow * shapes.lengths,
            shapes.is_unit,
        ]
        spans = np.where(model.integer, model.upper - model.lower, np.inf)
        bits = np.log2(spans.clip(0, 2.0 ** (_LISTED_BITS + 1)) + 1)
        self._by_variable = [None, model.integer, shapes.is_switch, bits]

    def row_groups(self, split: Split) -> Ints:
        """By row its group, or NO_BLOCK. A row that lies within a block joins it."""
        matrix = self._model.matrix
        groups, kept, shared = split
        if shared is not None:
            own = np.where(shared, NO_BLOCK, groups)[matrix.indices]
            largest = np.maximum.reduceat(np.append(own, NO_BLOCK), matrix.indptr[:-1])
            return np.where(kept, largest, NO_BLOCK)
        is_used = self._shapes.lengths > 0
        found = np.where(kept & is_used, groups[self._shapes.firsts], NO_BLOCK)
        others = np.flatnonzero(~kept & is_used)
        rest = matrix[others]
        labels = groups[rest.indices]
        lowest = np.minimum.reduceat(labels, rest.indptr[:-1])
        is_within = lowest == np.maximum.reduceat(labels, rest.indptr[:-1])
        found[others[is_within]] = lowest[is_within]
        return found

    def candidate(self, split: Split, row_groups: Ints) -> Candidate:
        """The split with those groups of its rows, of which some are in blocks."""
        model = self._model
        size = int(split.groups.max()) + 2
        # Whatever is in no block is counted in the first place, which is then dropped.
        labels = row_groups + 1
        by_row = [np.bincount(labels, each, size) for each in self._by_row]
        labels = split.groups + 1
        by_variable = [np.bincount(labels, each, size) for each in self._by_variable]
        blocks = np.flatnonzero(by_row[0][1:]) + 1
        counts = _Counts(*(each[blocks].astype(float) for each in by_row + by_variable))

        solvers, qualities = _kinds(counts)
        total = float(model.matrix.nnz)
        shared = 0
        weights = counts.integers / max(int(model.integer.sum()), 1)
        if split.shared is not None:
            shared = int(split.shared.sum())
            # Each copy brings a dualised row.
            total += 2 * self._copies(split.shared, row_groups, size)
            has_integers = (counts.integers > 0) | model.integer[split.shared].any()
            solvers = np.where(has_integers, SOLVERS.index("MIP"), SOLVERS.index("LP"))
        if split.shared is not None or not model.integer.any():
            weights = counts.variables / model.variables
            qualities = np.full(blocks.size, _GENERAL)
        outside_largest = counts.entries.sum() - counts.entries.max()
        score = weights @ qualities * outside_largest / total
        if (solvers >= SOLVERS.index("MIP")).any():
            score *= _ANY_GENERAL
        numbers = np.bincount(solvers, minlength=len(SOLVERS)).tolist()
        kinds = {name: n for name, n in zip(SOLVERS, numbers, strict=True) if n}
        return Candidate(Decomposition(row_groups), float(score), kinds, shared)

    def _copies(self, shared: Bools, row_groups: Ints, stride: int) -> int:
        matrix = self._model.matrix
        groups = row_groups.repeat(self._shapes.lengths)
        is_copy = shared[matrix.indices] & (groups != NO_BLOCK)
        return np.unique(
            matrix.indices[is_copy] * np.int64(stride) + groups[is_copy]
        ).size


def _kinds(counts: _Counts) -> tuple[Ints, Floats]:
    """By block: its kind's place in `SOLVERS`, and its quality."""
    rows, entries, links, two_sided, flows, flow_entries, units, variables, *_ = counts
    integers = counts.integers
    is_mixed = (integers > 1) & (integers < variables)
    has_one_switch = (links == 0) | (counts.switches == 1) | (rows == 1)
    is_knapsack = (rows - links <= 1) & (two_sided == 0) & ~is_mixed & has_one_switch
    # A chain of periods has a variable or two between neighbours, and two at its ends.
    inner = flow_entries - (variables - integers)
    is_chain = (flows - 1 <= inner) & (inner <= 2 * (flows - 1))
    is_lots = (flows > 0) & (flows + links == rows) & (links == integers) & (links > 0)
    is_network = (flows == rows) & (entries <= 2 * variables)
    tests = [
        is_knapsack,
        counts.bits <= _LISTED_BITS,
        is_lots & is_chain,
        is_network & (entries == 2 * variables),
        integers > 0,
    ]
    solvers = np.select(tests, range(len(tests)), len(tests))
    qualities = np.where(solvers < SOLVERS.index("MIP"), 1.0, _GENERAL)
    is_whole = is_network | ((rows == 1) & (units == 1))
    qualities[is_whole | (entries == rows)] = 0.0
    is_star = links == rows
    qualities[is_star] = _STAR * (is_knapsack & (links >= _LEAST_STAR))[is_star]
    return solvers, qualities
