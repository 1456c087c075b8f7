"""Problems from highspy models."""

from collections.abc import Sequence

import highspy
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..arrays import Bools
from ..decomposition import Decomposition
from ..detection.search import Detection
from ..errors import InputError
from ..milp import BlockMilp
from ..model import Model
from ..sense import Sense


def from_highs(
    model: highspy.Highs,
    dualise: str | Sequence[str] | ArrayLike | None = None,
    name: str = "milp",
) -> BlockMilp:
    """A copy of a highspy model.

    Args:
        model: A linear model with one objective. A row with no name is called r_1,
            r_2, … by its place, and a variable x_1, x_2, …
        dualise: A mask, row indices, or row names with * and ? as wildcards. The
            blocks are the connected components of the other rows. By default they are
            detected.
        name: What results call the problem.

    Raises:
        InputError: If the model is not a MILP, or a pattern matches no row.
    """
    copy = _model(model)
    if dualise is None:
        return BlockMilp.from_parts(copy, Detection(copy).decomposition(), name)
    return BlockMilp.from_parts(copy, Decomposition.from_choice(copy, dualise), name)


def _model(highs: highspy.Highs) -> Model:
    if highs.getHessianNumNz():
        raise InputError("a quadratic objective is not supported")
    if highs.getNumLinearObjectives():
        raise InputError("several objectives are not supported")
    lp = highs.getLp()
    return Model(
        costs=np.array(lp.col_cost_),
        matrix=_matrix(lp),
        row_lower=np.array(lp.row_lower_),
        row_upper=np.array(lp.row_upper_),
        lower=np.array(lp.col_lower_),
        upper=np.array(lp.col_upper_),
        integer=_integer(lp),
        sense=Sense.MIN if lp.sense_ == highspy.ObjSense.kMinimize else Sense.MAX,
        offset=lp.offset_,
        row_names=_all_named(lp.row_names_, "r", lp.num_row_),
        variable_names=_all_named(lp.col_names_, "x", lp.num_col_),
    )


def _matrix(lp: highspy.HighsLp) -> sparse.csr_array:
    entries = lp.a_matrix_
    values = np.array(entries.value_)
    indices = np.array(entries.index_, dtype=np.int64)
    starts = np.array(entries.start_)
    shape = lp.num_row_, lp.num_col_
    if entries.format_ == highspy.MatrixFormat.kColwise:
        return sparse.csc_array((values, indices, starts), shape=shape).tocsr()
    return sparse.csr_array((values, indices, starts), shape=shape)


def _integer(lp: highspy.HighsLp) -> Bools:
    kinds = np.array([kind.value for kind in lp.integrality_])
    if not kinds.size:
        return np.zeros(lp.num_col_, dtype=bool)
    types = highspy.HighsVarType
    if np.isin(kinds, [types.kSemiContinuous.value, types.kSemiInteger.value]).any():
        raise InputError("semi-continuous and semi-integer variables are not supported")
    integer: Bools = kinds == types.kInteger.value
    return integer


def _all_named(names: list[str], prefix: str, count: int) -> list[str]:
    names = names + [""] * (count - len(names))
    return [name or f"{prefix}_{number}" for number, name in enumerate(names, 1)]
