"""Problems from linopy's models."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints
from ..errors import InputError
from ..model import Model
from ..names import LazyNames
from ..sense import Sense
from .bridge import Bridge, Prices, ToolMilp


def from_linopy(model: Any, dualise: Any = None) -> ToolMilp:
    """A copy of a linopy model, in the user's units whatever its scaling.

    Args:
        model: A `linopy.Model`.
        dualise: Constraints, selections of them, or their names, with * and ? as
            wildcards. By default the blocks are detected.

    Raises:
        InputError: With its name, if a part is not linear.
    """
    if not hasattr(model, "assign_result"):
        raise InputError(
            f"from_linopy needs a linopy.Model, not {type(model).__name__}"
        )
    if model.objective.is_quadratic:
        raise InputError("the objective is quadratic, which is not supported")
    refused = {
        "a special ordered set": model.variables.sos,
        "semi-continuous": model.semi_continuous,
        "an indicator constraint": model.indicator_constraints,
    }
    for kind, parts in refused.items():
        for name in parts:
            raise InputError(f"{name} is {kind}, which is not supported")
    return ToolMilp.over(_Bridge(model), dualise, "linopy")


class _Groups:
    """The variables or the constraints, each an array of labels with coordinates.

    Args:
        groups: linopy's container of them.
        labels: By column or row of ours, its label. They rise.
    """

    def __init__(self, groups: Any, labels: Ints) -> None:
        self.groups = sorted(groups.data.values(), key=lambda group: group.range)
        self.labels = labels
        self._firsts = [group.range[0] for group in self.groups]
        self.owners = np.searchsorted(self._firsts, labels, "right") - 1
        self._axes = cache(self._coordinates)

    def _coordinates(self, owner: int) -> list[list[str]]:
        labels = self.groups[owner].labels
        axes = (labels.get_index(dimension) for dimension in labels.dims)
        return [[str(each).replace(" ", "_") for each in axis] for axis in axes]

    def names(self) -> LazyNames:
        """NAME[COORDINATE,…]"""
        return LazyNames(self.labels.size, self._name)

    def _name(self, index: int) -> str:
        owner = int(self.owners[index])
        place = int(self.labels[index]) - self._firsts[owner]
        words = []
        for axis in reversed(self._axes(owner)):
            place, position = divmod(place, len(axis))
            words.append(axis[position])
        name = str(self.groups[owner].name)
        return f"{name}[{','.join(reversed(words))}]" if words else name

    def by_label(self, chosen: Ints, values: Floats) -> Floats:
        """Values of some columns or rows, with NaN for every other label."""
        found = np.full(self.groups[-1].range[1], np.nan)
        found[self.labels[chosen]] = values
        return found

    def scaling(self) -> Floats:
        """By column or row, the factor with which linopy hands it to solvers."""
        factors = np.ones(self.labels.size)
        for owner, group in enumerate(self.groups):
            own = self.owners == owner
            places = self.labels[own] - self._firsts[owner]
            scaling = group.scaling.broadcast_like(group.labels).transpose(
                *group.labels.dims
            )
            factors[own] = scaling.values.ravel()[places]
        return factors


class _Bridge(Bridge):
    def __init__(self, model: Any) -> None:
        self._source = model
        arrays = model.matrices
        self._variables = _Groups(model.variables, arrays.vlabels)
        rows = self._rows = _Groups(model.constraints, arrays.clabels)
        self.stems = [str(group.name) for group in rows.groups], rows.owners
        self._column_factors = columns = arrays.var_scaling
        self._objective_factor = model.objective.scaling
        row_factors = rows.scaling()
        matrix = sparse.csr_array((0, columns.size) if arrays.A is None else arrays.A)
        matrix = (
            sparse.diags_array(1 / row_factors) @ matrix @ sparse.diags_array(columns)
        )
        sides = arrays.b / row_factors
        self.model = Model(
            costs=arrays.c * columns / self._objective_factor,
            matrix=matrix,
            row_lower=np.where(arrays.sense == "<", -np.inf, sides),
            row_upper=np.where(arrays.sense == ">", np.inf, sides),
            lower=arrays.lb / columns,
            upper=arrays.ub / columns,
            integer=arrays.vtypes != "C",
            sense=Sense(model.objective.sense),
            row_names=rows.names(),
            variable_names=self._variables.names(),
        )

    def rows_of(self, constraint: Any) -> Ints | None:
        from linopy import Constraints

        constraints = self._source.constraints
        if isinstance(constraint, str) and constraint in constraints:
            constraint = constraints[constraint]
        if isinstance(constraint, Constraints) or not hasattr(constraint, "model"):
            return None
        is_own = constraint.model is self._source and hasattr(constraint, "is_assigned")
        if not (is_own and constraint.is_assigned and constraint.name in constraints):
            name = getattr(constraint, "name", "") or type(constraint).__name__
            raise InputError(f"{name} is no constraint of the model")
        return np.flatnonzero(np.isin(self._rows.labels, constraint.labels.values))

    def prices(self, rows: Ints, multipliers: Floats) -> Mapping[Any, Any]:
        items = []
        for owner in np.unique(self._rows.owners[rows]).tolist():
            group = self._rows.groups[owner]
            values = self._rows.by_label(rows, multipliers)[slice(*group.range)]
            prices = group.labels.copy(data=values.reshape(group.labels.shape))
            items.append((group.name, group.name, prices.rename(group.name)))
        groups = [
            (self._source.constraints[name], name, each) for name, _, each in items
        ]
        return Prices(items, groups)

    def load(self, values: Floats, objective: float, is_optimal: bool) -> None:
        from linopy.constants import Result, Solution, Status

        scaled = values * self._column_factors
        primal = self._variables.by_label(np.arange(values.size), scaled)
        solution = Solution(primal, objective=objective * self._objective_factor)
        status = Status.from_termination_condition(
            "optimal" if is_optimal else "suboptimal"
        )
        self._source.assign_result(Result(status, solution))
