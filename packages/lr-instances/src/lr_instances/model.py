"""A MILP as arrays and names, with no knowledge of blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .arrays import LARGEST, Bools, Floats, floats, mask, require, store
from .errors import InputError
from .names import GridNames, LazyNames
from .sense import Sense


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """A mixed-integer linear program, which checks and copies its arrays.

        min or max  costs·x + offset
                    row_lower ≤ matrix·x ≤ row_upper
                    lower ≤ x ≤ upper

    One value serves for a whole vector. A bound of 1e20 or more in size stands for
    none, and is kept as an infinity.

    Attributes:
        costs: Shape (variables,).
        matrix: Sparse or dense, of shape (rows, variables). It is kept with sorted
            indices, duplicates summed and no stored zero.
        row_lower: Shape (rows,).
        row_upper: Shape (rows,).
        lower: Shape (variables,).
        upper: Shape (variables,).
        integer: Whether each variable takes whole values only.
        sense: "min" or "max".
        offset: The objective's constant.
        row_names: By default r_1, r_2, …
        variable_names: By default x_1, x_2, …

    Raises:
        InputError: With the field and the entry, if one is bad.
    """

    costs: Floats
    matrix: sparse.csr_array
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    integer: Bools
    sense: Sense = Sense.MIN
    offset: float = 0.0
    row_names: Sequence[str] = ()
    variable_names: Sequence[str] = ()

    def __post_init__(self) -> None:
        matrix = _checked_matrix(self.matrix)
        rows, variables = matrix.shape
        store(
            self,
            matrix=matrix,
            row_lower=_checked_bounds("row_lower", self.row_lower, rows, -np.inf),
            row_upper=_checked_bounds("row_upper", self.row_upper, rows, np.inf),
            lower=_checked_bounds("lower", self.lower, variables, -np.inf),
            upper=_checked_bounds("upper", self.upper, variables, np.inf),
            costs=floats("costs", self.costs, (variables,)),
            integer=mask("integer", self.integer, variables),
            sense=Sense(self.sense),
            offset=float(floats("offset", self.offset, (1,))[0]),
            row_names=_checked_names("row_names", self.row_names, rows, "r"),
            variable_names=_checked_names(
                "variable_names", self.variable_names, variables, "x"
            ),
        )

    @property
    def rows(self) -> int:
        """The number of rows."""
        return self.row_lower.size

    @property
    def variables(self) -> int:
        """The number of variables."""
        return self.costs.size

    def cost_unit(self) -> float:
        """A power of two near the size of the smaller nonzero costs, or else 1.

        Dividing by it loses no digit. The median alone may be a penalty, beside which
        HiGHS's tolerances would hide the real costs.
        """
        sizes = np.abs(self.costs[self.costs != 0])
        if not sizes.size:
            return 1.0
        small, median, largest = np.quantile(sizes, [0.05, 0.5, 1])
        size = min(median, max(small, 1e-7 * largest))
        return float(2.0 ** np.floor(np.log2(size)))


def _checked_matrix(values: sparse.csr_array) -> sparse.csr_array:
    try:
        numbers = values if sparse.issparse(values) else np.asarray(values, np.float64)
        matrix = sparse.csr_array(numbers).astype(np.float64, copy=True)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"matrix must be a sparse or dense array of numbers: {error}"
        ) from None
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise InputError(
            f"matrix has shape {matrix.shape}, "
            "but needs (rows, variables) and a variable"
        )
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    matrix.data = floats("matrix.data", matrix.data, (None,))
    return matrix


def _checked_bounds(field: str, values: Floats, length: int, absent: float) -> Floats:
    """Lower bounds if `absent` is −∞, and upper bounds if it is +∞."""
    bounds = floats(field, values, (length,), infinite=True)
    outwards = bounds if absent > 0 else -bounds
    require(outwards > -LARGEST, field, bounds, "no number lies within that bound")
    bounds = np.where(outwards >= LARGEST, absent, bounds)
    bounds.flags.writeable = False
    return bounds


def _checked_names(
    field: str, names: Sequence[str], count: int, default_prefix: str
) -> Sequence[str]:
    if len(names) == 0:
        return GridNames(**{default_prefix: (count,)})
    if len(names) != count:
        raise InputError(f"{field} holds {len(names)} names, but needs {count}")
    return names if isinstance(names, GridNames | LazyNames) else tuple(map(str, names))
