"""Decompositions whose blocks share a few dense columns, as scenarios do."""

from collections.abc import Iterator

import numpy as np

from ..model import Model
from .merging import Budget, Split, components, row_edges
from .shapes import RowShapes, Shape

# Columns are dense if they have this many times the entries of the next.
_LEAP = 1.5
# The most thresholds that are tried, and the most columns that are shared.
_MOST_TRIES, _MOST_SHARE = 3, 0.25
# A block under this share of the usual size belongs to the first stage.
_TINY = 0.2


def sharing_splits(model: Model, shapes: RowShapes, budget: Budget) -> Iterator[Split]:
    """One for each leap in the columns' sorted lengths, the widest first."""
    # A variable that has its copies already is split by dualising their rows.
    counted = model.matrix[shapes.shapes != Shape.COPY].indices
    degrees = np.bincount(counted, minlength=model.variables)
    counts = np.bincount(degrees)
    lengths = np.flatnonzero(counts[1:]) + 1
    leaps = lengths[1:] / lengths[:-1]
    longer = counts[::-1].cumsum()[::-1][lengths[1:]]
    leaps[longer > _MOST_SHARE * model.variables] = 0
    for place in np.argsort(-leaps, kind="stable")[:_MOST_TRIES]:
        if leaps[place] < _LEAP:
            return
        budget.spend(2 * model.matrix.nnz)
        shared = degrees > lengths[place]
        own = model.matrix.copy()
        own.data *= ~shared[own.indices]
        own.eliminate_zeros()
        groups = components(row_edges(own)[0], model.variables)
        sizes = np.bincount(groups)[groups]
        is_large = sizes >= _TINY * np.median(sizes)
        yield Split(groups, abs(own) @ is_large > 0, shared)
