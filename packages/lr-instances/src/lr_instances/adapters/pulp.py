"""Problems from PuLP's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..model import Model
from ..sense import Sense
from .bridge import Bridge, Prices, ToolMilp
from .terms import Terms, limits


def from_pulp(model: Any, dualise: Any = None) -> ToolMilp:
    """A copy of a PuLP problem.

    Args:
        model: An `LpProblem`.
        dualise: Constraints, in any lists or dicts, or their names, with * and ? as
            wildcards. By default the blocks are detected.

    Raises:
        InputError: With its name, if the problem has a special ordered set.
    """
    if not hasattr(model, "assignStatus"):
        raise InputError(f"from_pulp needs an LpProblem, not {type(model).__name__}")
    for name in *model.sos1, *model.sos2:
        raise InputError(f"{name} is a special ordered set, which is not supported")
    return ToolMilp.over(_Bridge(model), dualise, model.name)


class _Bridge(Bridge):
    def __init__(self, model: Any) -> None:
        import pulp

        self._source = model
        # The public mapping is deprecated, and its successor lacks the given names.
        named = model._constraints
        constraints = self._constraints = list(named.values())
        self._rows: dict[object, int] = {name: row for row, name in enumerate(named)}
        self._rows |= {id(each): row for row, each in enumerate(constraints)}
        objective = pulp.LpAffineExpression(model.objective)
        terms = Terms()
        for expression in objective, *constraints:
            terms.add(expression.keys(), expression.values())
        variables, costs, matrix = terms.arrays()
        self._variables = variables
        self.model = Model(
            costs=costs,
            matrix=matrix,
            row_lower=limits((each.getLb() for each in constraints), -np.inf),
            row_upper=limits((each.getUb() for each in constraints), np.inf),
            lower=limits((each.lowBound for each in variables), -np.inf),
            upper=limits((each.upBound for each in variables), np.inf),
            integer=np.array([each.cat == pulp.LpInteger for each in variables], bool),
            sense=Sense.MAX if model.sense == pulp.LpMaximize else Sense.MIN,
            offset=objective.constant,
            row_names=list(named),
            variable_names=[each.name for each in variables],
        )

    def rows_of(self, constraint: Any) -> list[int] | None:
        import pulp

        key = constraint if isinstance(constraint, str) else id(constraint)
        if key in self._rows:
            return [self._rows[key]]
        if isinstance(constraint, pulp.LpConstraint | pulp.LpAffineExpression):
            raise InputError(f"{str(constraint)[:60]} is no constraint of the model")
        return None

    def prices(self, rows: Ints, multipliers: Floats) -> Mapping[Any, Any]:
        return Prices(
            (self._constraints[row], self.model.row_names[row], price)
            for row, price in zip(rows.tolist(), multipliers.tolist(), strict=True)
        )

    def load(self, values: Floats, objective: float, is_optimal: bool) -> None:
        import pulp

        for variable, value in zip(self._variables, values.tolist(), strict=True):
            variable.varValue = value
        # As for PuLP's own solvers, only the second status tells a proof from a limit.
        quality = (
            pulp.LpSolutionOptimal if is_optimal else pulp.LpSolutionIntegerFeasible
        )
        self._source.assignStatus(pulp.LpStatusOptimal, quality)
