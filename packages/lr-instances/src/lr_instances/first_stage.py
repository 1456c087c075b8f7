"""The first stage of a model whose blocks are scenarios.

A row over first-stage variables alone holds in every scenario. Dualised, it would bind
only their mean, so it is repeated in each (Carøe and Schultz, 1999).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .arrays import Bools, Ints
from .decomposition import NO_BLOCK, Decomposition, Memberships
from .model import Model

# Rows are repeated only while that adds at most this many times the model's entries.
_MOST_GROWTH = 20


class FirstStage(NamedTuple):
    """By variable: whether it is of the first stage, and the first that it equals."""

    holds: Bools
    originals: Ints


def equalities(model: Model, dualised: Bools) -> tuple[Ints, Ints]:
    """The dualised rows that say x = y, and for each its two variables."""
    matrix = model.matrix
    is_zero = (model.row_lower == 0) & (model.row_upper == 0)
    rows = np.flatnonzero(dualised & is_zero & (np.diff(matrix.indptr) == 2))
    places = matrix.indptr[rows, None] + np.arange(2)
    cancels = matrix.data[places].sum(axis=1) == 0
    return rows[cancels], matrix.indices[places[cancels]].astype(np.int64)


def find_first_stage(
    model: Model, decomposition: Decomposition, memberships: Memberships
) -> FirstStage | None:
    """The first stage, if the dualised rows hold nothing else.

    It is the variables that many blocks share or all have a copy of, and those in none.
    """
    _, pairs = equalities(model, decomposition.dualised)
    first_blocks, shared, _ = memberships
    if not (pairs.size or shared.size):
        return None
    from scipy.sparse.csgraph import connected_components

    size = model.variables
    graph = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), (size, size))
    _, labels = connected_components(graph, directed=False)
    originals = np.unique(labels, return_index=True)[1][labels]
    counts = (first_blocks != NO_BLOCK) + np.bincount(shared, minlength=size)
    spans = np.bincount(originals, counts, size)[originals]
    # Rows x = y also occur by chance, as in flows, so such copies must be everywhere.
    needed = decomposition.blocks / 2 if shared.size else decomposition.blocks
    is_common = spans >= max(needed, 2)
    # Where scenarios fall apart by period, a late decision is in fewer of the blocks.
    is_frequent = spans >= max(needed / 5 if shared.size else needed, 2)
    holds = is_frequent | (spans == 0)
    linked = model.matrix[decomposition.dualised].indices
    if is_common.any() and holds[linked].all() and holds[shared].all():
        return FirstStage(holds, originals)
    return None


def with_rows_repeated(
    model: Model, decomposition: Decomposition, first_blocks: Ints, stage: FirstStage
) -> tuple[Model, Decomposition] | None:
    """The model with each first-stage row also in every block that lacks it, if any.

    The new rows come last. Row r in block b, counted from 1, is called r@b, and uses
    the block's own copy of a variable where there is one.
    """
    is_first = decomposition.dualised & (np.diff(model.matrix.indptr) > 0)
    # The bound of one copy is not worth a row, which would hide a knapsack.
    is_copied = np.bincount(stage.originals)[stage.originals] > 1
    is_first &= (np.diff(model.matrix.indptr) > 1) | (model.matrix @ is_copied == 0)
    is_first[equalities(model, decomposition.dualised)[0]] = False
    firsts = np.flatnonzero(is_first)
    count = decomposition.blocks
    if not 0 < model.matrix[firsts].nnz * count <= _MOST_GROWTH * model.matrix.nnz:
        return None
    rows = np.tile(firsts, count)
    blocks = np.arange(count).repeat(firsts.size)

    # Rows that differ only in their copies have the same fingerprint, as a complex key.
    draws = np.random.default_rng(0).random(model.variables + 2)
    sides = np.arctan([model.row_lower, model.row_upper])
    prints = model.matrix @ draws[stage.originals] + draws[-2:] @ sides
    prints = prints.astype(np.float32)
    present = decomposition.row_blocks + 1j * prints
    is_new = ~np.isin(blocks + 1j * prints[rows], present)
    if not is_new.any():
        return None
    rows = rows[is_new]
    blocks = blocks[is_new]

    new = model.matrix[rows].tocoo()
    own = np.flatnonzero(stage.holds & (first_blocks != NO_BLOCK))
    keys = stage.originals[own] * count + first_blocks[own]
    copies = dict(zip(keys.tolist(), own.tolist(), strict=True))
    wanted = stage.originals[new.col] * count + blocks[new.row]
    columns = list(map(copies.get, wanted.tolist(), new.col.tolist()))
    names = list(model.row_names)
    places = zip(rows.tolist(), blocks.tolist(), strict=True)
    repeated = replace(
        model,
        matrix=sparse.vstack(
            [model.matrix, sparse.csr_array((new.data, (new.row, columns)), new.shape)],
            format="csr",
        ),
        row_lower=np.r_[model.row_lower, model.row_lower[rows]],
        row_upper=np.r_[model.row_upper, model.row_upper[rows]],
        row_names=names + [f"{names[row]}@{block + 1}" for row, block in places],
    )
    return repeated, Decomposition(np.r_[decomposition.row_blocks, blocks])
