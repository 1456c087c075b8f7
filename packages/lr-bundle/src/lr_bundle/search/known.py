"""A solution that the user already has."""

from collections.abc import Mapping
from os import PathLike
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lr_instances import BlockMilp, InputError, Problem
from lr_instances.arrays import Floats, floats
from lr_oracles.clock import Deadline

from ..result import Result, Solution
from ..storage import load_values
from .incumbent import TOLERANCE, Incumbent
from .restriction import Restrictions

Known: TypeAlias = (
    Result | Solution | Mapping[str, float] | str | PathLike[str] | ArrayLike
)


def checked_solution(known: Known, problem: Problem, deadline: Deadline) -> Floats:
    """Its values over `to_milp()`. If they miss a row, only its integers are kept.

    Raises:
        InputError: If that gives no solution either.
    """
    milp = problem.to_milp()
    own = problem if isinstance(problem, BlockMilp) else milp
    values = _values(known, own)[own.originals]
    nearest = np.where(milp.integer, values.round(), values).clip(
        milp.lower, milp.upper
    )
    is_off = milp.integer & (np.abs(values - nearest) > TOLERANCE)
    if is_off.any():
        j = int(is_off.argmax())
        raise InputError(
            f"in the known solution {milp.variable_names[j]} is {values[j]:g}, "
            "which is no whole number within its bounds"
        )
    incumbent = Incumbent(milp, 0.0, Deadline())
    if not incumbent.offer(nearest):
        Restrictions(milp).mend(nearest, incumbent.offer, deadline)
    if incumbent.values is None:
        row = milp.row_names[int(incumbent.broken_rows(nearest).argmax())]
        raise InputError(f"the known solution breaks the row {row}")
    return incumbent.values


def _values(known: Known, milp: BlockMilp) -> Floats:
    if isinstance(known, str | PathLike):
        known = load_values(known)
    if isinstance(known, Result):
        if known.solution is None:
            raise InputError("the result that is given as known holds no solution")
        known = known.solution
    if isinstance(known, Solution):
        known = dict(zip(known.variable_names, known.values.tolist(), strict=True))
    if not isinstance(known, Mapping):
        return floats("the known solution", known, (milp.costs.size,))
    places = {name: place for place, name in enumerate(milp.variable_names)}
    if strangers := [name for name in known if name not in places]:
        raise InputError(
            f"the known solution has {strangers[0]}, which is no variable of the model"
        )
    values = np.zeros(milp.costs.size)
    given = floats("the known solution", list(known.values()), (None,))
    values[[places[name] for name in known]] = given
    return values
