"""Telling a user which rows keep most of a model in one block."""

import numpy as np

from ..families.stochastic import TwoStage
from ..milp import BlockMilp
from ..model import Model
from .search import DETECTED, Detection

# A block is a giant if it holds more than this share of the variables.
_MOST = 0.7
# One of fewer entries is quickly solved, and is remarked on only if it would fall
# apart.
_SMALL = 1000
_MOST_NAMED = 6


def giant_block(milp: BlockMilp) -> str | None:
    """A warning, if one block holds most of a model whose blocks the user gave."""
    sizes = np.bincount(milp.variable_blocks + 1, minlength=2)[1:]
    block = int(sizes.argmax())
    rows = np.flatnonzero(milp.row_blocks == block)
    is_giant = sizes[block] > _MOST * milp.costs.size and rows.size > 1
    is_given = not (
        isinstance(milp, TwoStage) or milp.decomposition_name.startswith(DETECTED)
    )
    if not (is_giant and is_given):
        return None
    matrix = milp.matrix[rows]
    variables = np.unique(matrix.indices)
    own = Model(
        costs=milp.costs[variables],
        matrix=matrix[:, variables],
        row_lower=milp.row_lower[rows],
        row_upper=milp.row_upper[rows],
        lower=milp.lower[variables],
        upper=milp.upper[variables],
        integer=milp.integer[variables],
    )
    splits = [each for each in Detection(own).candidates if each.is_useful]
    best = next((each for each in splits if not each.shared), None)

    text = (
        f"block {block + 1} holds {sizes[block]:,} of the {milp.costs.size:,} "
        "variables, so it is nearly as hard as the whole model"
    )
    if best is None:
        return None if matrix.nnz < _SMALL else f"{text}; no few rows tie it together"
    blocks = best.decomposition.blocks
    tying = rows[best.decomposition.dualised].tolist()
    if not tying:
        return f"{text}; it has {blocks:,} parts that no row ties together"
    names = ", ".join(milp.row_names[row] for row in tying[:_MOST_NAMED])
    if len(tying) > _MOST_NAMED:
        names += f" and {len(tying) - _MOST_NAMED:,} more"
    return f"{text}; dualise {names} too, and it falls into {blocks:,} blocks"
