"""What a solve returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from lr_instances import Sense
from lr_instances.arrays import Floats, Ints


class Status(StrEnum):
    """Why a solve ended. The bound is valid whichever it is."""

    CONVERGED = "converged"
    ITERATION_LIMIT = "iteration_limit"
    TIME_LIMIT = "time_limit"
    INTERRUPTED = "interrupted"
    STALLED = "stalled"
    INFEASIBLE = "infeasible"


@dataclass(frozen=True, eq=False)
class History:
    """One entry an oracle call: the time since the solve began, the calls so far, the best bound so far."""

    seconds: Floats
    oracle_calls: Ints
    bound: Floats


@dataclass(frozen=True, eq=False)
class Solution:
    """A checked solution, over the variables of `to_milp()` without any copies of shared ones.

    `gap` is its distance from the bound, over its objective. It is `optimal` if the two meet, once the
    bound is rounded where every objective is a whole number.
    """

    objective: float
    gap: float
    optimal: bool
    values: Floats = field(repr=False)
    variable_names: Sequence[str] = field(repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """`bound` is L(multipliers) = opt c·x + multipliers·(b − Ax), in the user's units and sense.

    It is a lower bound when `sense` is "min", and an upper bound when it is "max". `message` says why
    the solve ended, and `error` holds the exception if an oracle or a master problem failed.
    `convexified` is a mix of the blocks' solutions that nearly meets the dualised rows, if it was asked for.
    """

    name: str
    sense: Sense
    method: str
    status: Status
    message: str
    bound: float
    iterations: int
    oracle_calls: int
    seconds: float
    multipliers: Floats = field(repr=False)
    multiplier_names: Sequence[str] = field(repr=False)
    history: History = field(repr=False)
    error: Exception | None = None
    solution: Solution | None = None
    convexified: Floats | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Progress:
    """What a callback sees after each oracle call. `bound` is the best so far, at `multipliers`."""

    iterations: int
    oracle_calls: int
    seconds: float
    bound: float
    multipliers: Floats = field(repr=False)
