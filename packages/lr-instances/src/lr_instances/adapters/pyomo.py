"""Problems from Pyomo's models."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..model import Model
from ..names import LazyNames
from ..sense import Sense
from .bridge import Bridge, Prices, ToolMilp
from .terms import Terms, limits

# The kinds of components that add no condition but linear rows.
_HARMLESS = {
    "Block",
    "BuildAction",
    "BuildCheck",
    "Constraint",
    "Expression",
    "ExternalFunction",
    "Objective",
    "Param",
    "Piecewise",
    "Port",
    "RangeSet",
    "Set",
    "SetOf",
    "Suffix",
    "Var",
    "BooleanVar",
}


def from_pyomo(model: Any, dualise: Any = None) -> ToolMilp:
    """The active part of a Pyomo model. Fixed variables and parameters are numbers.

    Args:
        model: A `ConcreteModel`, or an instance of an abstract one.
        dualise: Constraints, indexed or not, or their names, with * and ? as wildcards.
            By default the blocks are detected.

    Raises:
        InputError: With its name, if a part is not linear.
    """
    if not hasattr(model, "component_data_objects"):
        raise InputError(f"from_pyomo needs a Pyomo model, not {type(model).__name__}")
    if not model.is_constructed():
        raise InputError("the model is abstract; give the result of create_instance()")
    from pyomo.common.gc_manager import PauseGC

    with PauseGC():
        bridge = _Bridge(model)
    return ToolMilp.over(bridge, dualise, model.name)


class _Bridge(Bridge):
    def __init__(self, model: Any) -> None:
        from pyomo.core import Constraint, Objective, maximize

        self._source = model
        _check_kinds(model)
        objectives = list(model.component_data_objects(Objective, active=True))
        if len(objectives) > 1:
            names = " and ".join(each.name for each in objectives[:2])
            raise InputError(
                f"several objectives are not supported, and {names} are active"
            )
        terms = Terms()
        if objectives:
            offset = _add_linear(terms, objectives[0].expr, objectives[0])
        else:
            offset = _add_linear(terms, 0, model)

        groups = list(model.component_objects(Constraint, active=True))
        constraints: list[Any] = []
        counts = []
        lower, upper, constants = [], [], []
        for group in groups:
            active = [each for each in group.values() if each.active]
            constraints += active
            counts.append(len(active))
            for constraint in active:
                least, body, most = constraint.to_bounded_expression(
                    evaluate_bounds=True
                )
                constants.append(_add_linear(terms, body, constraint))
                lower.append(least)
                upper.append(most)
        variables, costs, matrix = terms.arrays()
        self._constraints = constraints
        self._rows = {id(each): row for row, each in enumerate(constraints)}
        self._variables = variables
        # A constraint of every block of an indexed one has the same local name.
        stems, classes = np.unique(
            [each.local_name for each in groups], return_inverse=True
        )
        self.stems = stems.tolist(), classes.repeat(np.array(counts, np.int64))
        bounds = [each.bounds for each in variables]
        is_maximum = bool(objectives) and objectives[0].sense == maximize
        self.model = Model(
            costs=costs,
            matrix=matrix,
            row_lower=limits(lower, -np.inf) - constants,
            row_upper=limits(upper, np.inf) - constants,
            lower=limits((least for least, _ in bounds), -np.inf),
            upper=limits((most for _, most in bounds), np.inf),
            integer=np.array(list(map(_is_integer, variables)), dtype=bool),
            sense=Sense.MAX if is_maximum else Sense.MIN,
            offset=offset,
            row_names=LazyNames(len(constraints), lambda row: constraints[row].name),
            variable_names=LazyNames(len(variables), lambda j: variables[j].name),
        )

    def rows_of(self, constraint: Any) -> list[int] | None:
        from pyomo.core import Constraint

        if isinstance(constraint, str):
            is_pattern = "*" in constraint or "?" in constraint
            constraint = None if is_pattern else self._source.find_component(constraint)
        if not hasattr(constraint, "ctype"):
            return None
        members = constraint.values() if constraint.is_indexed() else [constraint]
        rows = [self._rows[id(each)] for each in members if id(each) in self._rows]
        if constraint.ctype is not Constraint or not rows:
            raise InputError(f"{constraint.name} is no active constraint of the model")
        return rows

    def prices(self, rows: Ints, multipliers: Floats) -> Mapping[Any, Any]:
        constraints = [self._constraints[row] for row in rows.tolist()]
        items = []
        by_index: dict[int, tuple[Any, str, dict[Any, float]]] = {}
        for constraint, price in zip(constraints, multipliers.tolist(), strict=True):
            items.append((constraint, constraint.name, price))
            if (group := constraint.parent_component()) is not constraint:
                own = by_index.setdefault(id(group), (group, group.name, {}))
                own[2][constraint.index()] = price
        return Prices(items, by_index.values())

    def load(self, values: Floats, objective: float, is_optimal: bool) -> None:
        for variable, value in zip(self._variables, values.tolist(), strict=True):
            variable.set_value(value, skip_validation=True)


def _check_kinds(model: Any) -> None:
    for kind in model.collect_ctypes(active=True):
        if kind.__name__ not in _HARMLESS:
            for part in model.component_data_objects(kind, active=True):
                raise InputError(
                    f"{part.name} is a {kind.__name__}, but only linear constraints "
                    "are supported; transform the model first"
                )


def _add_linear(terms: Terms, expression: Any, owner: Any) -> float:
    """Add an expression's terms, and return its constant."""
    from pyomo.repn import generate_standard_repn

    try:
        found = generate_standard_repn(expression, quadratic=False)
    except (ValueError, TypeError, ArithmeticError) as error:
        raise InputError(f"{owner.name} can't be evaluated: {error}") from None
    if found.nonlinear_expr is not None:
        raise InputError(f"{owner.name} is not linear")
    terms.add(found.linear_vars, found.linear_coefs)
    return float(found.constant)


def _is_integer(variable: Any) -> bool:
    if variable.is_continuous():
        return False
    if not variable.is_integer():
        raise InputError(
            f"{variable.name} has a domain that is neither real nor integer"
        )
    return True
