"""A heuristic for any model: a MIP that picks a column of the root for each block."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from lr_instances import BlockMilp
from lr_instances.arrays import Floats, Ints
from lr_oracles.clock import Deadline

from ..restriction import Restrictions


def search_columns(
    milp: BlockMilp,
    layers: sparse.csr_array,
    twins: Sequence[Ints],
    offer: Callable[[Floats], object],
    deadline: Deadline,
    goes_on: Callable[[], bool],
) -> None:
    """Solve the restricted master problem with whole weights.

    Args:
        milp: The model.
        layers: A row for each of some solutions of all the blocks.
        twins: As from `Lagrangian.twins`. A set takes as many columns as it has blocks.
        offer: Gets each solution.
        deadline: When to stop.
        goes_on: Called as often as HiGHS allows.
    """
    copies = np.bincount(milp.variable_blocks + 1, minlength=milp.blocks + 1)[1:].clip(
        max=1
    )
    sets = {}
    for table in twins:
        blocks = milp.variable_blocks[table[:, 0]]
        copies[blocks] = 0
        copies[blocks[0]] = blocks.size
        sets[blocks[0]] = table
    columns, owners = _distinct_columns(milp, layers, copies)
    loose = np.flatnonzero(milp.variable_blocks < 0)
    expansion = sparse.csr_array(
        sparse.vstack(
            [columns, sparse.eye_array(milp.costs.size, format="csr")[loose]]
        ).T
    )
    count = owners.size
    places = owners, np.arange(count)
    shape = milp.blocks, count + loose.size
    convexity = sparse.csr_array((np.ones(count), places), shape)
    master = BlockMilp(
        costs=milp.costs @ expansion,
        matrix=sparse.vstack([milp.matrix[milp.dualised] @ expansion, convexity]),
        row_lower=np.r_[milp.row_lower[milp.dualised], copies],
        row_upper=np.r_[milp.row_upper[milp.dualised], copies],
        lower=np.r_[np.zeros(count), milp.lower[loose]],
        upper=np.r_[copies[owners], milp.upper[loose]],
        integer=np.r_[np.ones(count, dtype=bool), milp.integer[loose]],
        dualised=np.ones(milp.dualised.sum() + milp.blocks, dtype=bool),
        sense=milp.sense,
    )

    def report(weights: Floats) -> None:
        weights = np.where(master.integer, weights.round(), weights)
        values = expansion @ weights
        for block, table in sets.items():
            own = np.flatnonzero(owners == block)
            taken = own.repeat(weights[own].astype(np.int64))
            values[table] = columns[taken][:, table[0]].toarray()
        offer(values)

    free = np.ones(master.costs.size, dtype=bool)
    Restrictions(master, goes_on).solve(free, np.zeros(free.size), report, deadline)


def _distinct_columns(
    milp: BlockMilp, layers: sparse.csr_array, copies: Ints
) -> tuple[sparse.csr_array, Ints]:
    """A row for each solution of a block that has copies, and that block."""
    entries = layers.tocoo()
    blocks = milp.variable_blocks[entries.col]
    is_own = np.append(copies, 0)[blocks] > 0
    rows = entries.row[is_own].astype(np.int64) * milp.blocks + blocks[is_own]
    shape = layers.shape[0] * milp.blocks, milp.costs.size
    columns = sparse.csr_array(
        (entries.data[is_own], (rows, entries.col[is_own])), shape
    )
    owners = np.arange(shape[0]) % milp.blocks
    prints = columns @ np.random.default_rng(0).random(shape[1])
    firsts = np.unique(owners + 1j * prints, return_index=True)[1]
    firsts = firsts[copies[owners[firsts]] > 0]
    return columns[firsts], owners[firsts]
