"""Checking points that come from elsewhere than a block solver."""

import numpy as np

from lr_instances import BlockMilp
from lr_instances.arrays import Bools, Floats

from ..columns import FEASIBILITY


def broken_rows(milp: BlockMilp, sizes: Floats, x: Floats, is_whole: Bools) -> Bools:
    """By row, whether a point misses it by more than a proof allows.

    Args:
        milp: The model.
        sizes: By variable, its usual size.
        x: Within the bounds.
        is_whole: By variable, whether it is an integer that has been rounded.
    """
    activity = milp.matrix @ x
    misses = np.abs(activity - activity.clip(milp.row_lower, milp.row_upper))
    # An integer's term may be a big M, which would excuse anything.
    margins = np.where(is_whole, 1e-15 * np.abs(x), 0.1 * FEASIBILITY * sizes)
    return np.asarray(~(misses <= abs(milp.matrix) @ margins))


def mended(milp: BlockMilp, sizes: Floats, x: Floats, solution: Floats) -> Floats:
    """`x` in each block of which it is a solution, and `solution` everywhere else."""
    inside = np.where(milp.integer, x.round(), x).clip(milp.lower, milp.upper)
    is_broken = np.zeros(milp.blocks + 1, dtype=bool)
    is_broken[milp.row_blocks[broken_rows(milp, sizes, inside, milp.integer)]] = True
    # The last entry stands for the dualised rows, and for the variables in no block.
    is_broken[-1] = False
    return np.where(is_broken[milp.variable_blocks], solution, inside)
