"""Decompositions from a partition of the variables that cuts few rows."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from ..model import Model
from .merging import Split, components, row_edges

_PARTS = 2, 3, 4, 5, 6, 8, 10, 12, 16
# How much larger than the mean a part may be.
_IMBALANCE = 0.3
# The entries that all the partitions together may visit, and what each counts for more.
_WORK, _OVERHEAD = 26_000, 4000


@cache
def _partitioner() -> tuple[Any, Any]:
    import mtkahypar

    # On one thread, a seed decides the partition.
    return mtkahypar, mtkahypar.initialize(1, False)


def partition_splits(model: Model) -> Iterator[Split]:
    """By Mt-KaHyPar (Gottesbüren et al.), for as many numbers of parts as are quick."""
    matrix = model.matrix
    tries = _WORK // (matrix.nnz + _OVERHEAD)
    counts = [count for count in _PARTS if 2 * count <= model.variables]
    if not (tries and counts):
        return
    library, partitioner = _partitioner()
    rows = np.split(matrix.indices, matrix.indptr[1:-1])
    nets = [row.tolist() for row in rows if row.size > 1]
    edges, lengths = row_edges(matrix)
    owners = np.arange(model.rows).repeat(lengths)
    spread = np.linspace(0, len(counts) - 1, min(tries, len(counts)) + 2)[1:-1]
    for count in (
        counts if tries >= len(counts) else np.take(counts, spread.astype(int))
    ):
        context = partitioner.context_from_preset(library.PresetType.DEFAULT)
        context.set_partitioning_parameters(
            int(count), _IMBALANCE, library.Objective.CUT
        )
        context.logging = False
        library.set_seed(0)
        graph = partitioner.create_hypergraph(context, model.variables, len(nets), nets)
        parts = np.array(graph.partition(context).get_partition())
        is_cut = parts[edges[0]] != parts[edges[1]]
        kept = np.bincount(owners[is_cut], minlength=model.rows) == 0
        yield Split(components(edges[:, kept[owners]], model.variables), kept)
