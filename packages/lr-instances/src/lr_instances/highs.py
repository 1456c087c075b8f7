"""Between a `BlockMilp` and a HiGHS model."""

import highspy
import numpy as np

from .arrays import Floats
from .errors import InputError
from .milp import BlockMilp
from .sense import Sense


def quiet_highs() -> highspy.Highs:
    """An empty model that prints nothing, and takes every coefficient as it is."""
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.setOptionValue("large_matrix_value", 1e20)
    return highs


def to_highs(
    milp: BlockMilp, *, costs: Floats | None = None, offset: float | None = None, relax: bool = False
) -> highspy.Highs:
    """The whole model, without names. `costs` and `offset` replace its own; `relax` drops integrality."""
    highs, matrix = quiet_highs(), milp.matrix
    sense = highspy.ObjSense.kMinimize if milp.sense is Sense.MIN else highspy.ObjSense.kMaximize
    status = highs.passModel(
        matrix.shape[1],
        matrix.shape[0],
        matrix.nnz,
        int(highspy.MatrixFormat.kRowwise),
        int(sense),
        milp.offset if offset is None else offset,
        milp.costs if costs is None else costs,
        milp.lower,
        milp.upper,
        milp.row_lower,
        milp.row_upper,
        matrix.indptr.astype(np.int32),
        matrix.indices.astype(np.int32),
        matrix.data,
        (milp.integer & (not relax)).astype(np.int32),
    )
    if status == highspy.HighsStatus.kError:
        raise InputError(f"{milp.name}: HiGHS refuses the model")
    return highs
