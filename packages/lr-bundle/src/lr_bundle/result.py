"""What a solve returns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from lr_instances import Sense
from lr_instances.arrays import Floats, Ints
from lr_oracles.columns import Columns

# A solution within this relative gap of its bound is optimal.
OPTIMAL_GAP = 1e-6


class Status(StrEnum):
    """Why a solve ended. The bound is valid whichever it is."""

    CONVERGED = "converged"
    ITERATION_LIMIT = "iteration_limit"
    TIME_LIMIT = "time_limit"
    INTERRUPTED = "interrupted"
    STALLED = "stalled"
    INFEASIBLE = "infeasible"
    SOLVED = "solved"


@dataclass(frozen=True, eq=False)
class History:
    """After each oracle call: the time and the calls so far, and the best bound."""

    seconds: Floats
    oracle_calls: Ints
    bound: Floats


@dataclass(frozen=True, eq=False)
class SearchHistory:
    """Samples of a search: the time, the nodes, the bound and the best objective.

    The objective is infinite until there is a solution.
    """

    seconds: Floats
    nodes: Ints
    bound: Floats
    objective: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """A solution that has been checked against the model.

    Attributes:
        objective: In the user's sense.
        bound: The best proven bound on the optimum, from the root, the tree or HiGHS.
            It is rounded to the next value that an objective can have.
        gap: The distance between the two, over the objective.
        optimal: Whether that is at most 1e-6.
        nodes: How many of the tree were solved.
        values, variable_names: By variable of `to_milp()`, but for any copies.
        first_stage: If the blocks are scenarios, the decision before them, by name.
        history: How the bound and the objective closed in.
    """

    objective: float
    bound: float
    gap: float
    optimal: bool
    nodes: int
    values: Floats = field(repr=False)
    variable_names: Sequence[str] = field(repr=False)
    first_stage: Mapping[str, float] = field(default_factory=dict, repr=False)
    history: SearchHistory = field(repr=False)


class SavedColumns(NamedTuple):
    """The blocks' solutions in a solve's last calls, with a column for each call."""

    variable_names: Sequence[str]
    columns: Columns


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """A valid bound, what is proven of it, and the work that it took.

    Attributes:
        name, sense, method: What was solved, and by which method.
        decomposition: Where a model's blocks came from: a file, a choice or detection.
        status, message: Why the solve ended.
        bound: L(multipliers) = opt c·x + multipliers·(b − Ax), rounded safely.
            It is a lower bound if `sense` is "min", and an upper bound if it is "max".
        relaxation_gap: How far `bound` may lie from the best Lagrangian bound, relative
            to either. It is proven, and ∞ without a proof.
        iterations, oracle_calls, seconds: Iterations are the calls after the starts'.
        multipliers, multiplier_names: By dualised row, in the user's units and sense.
        history: The bound after each call.
        error: The exception, if an oracle or a master problem failed.
        solution: The best one, if it was asked for and any was found.
        convexified: If it was asked for, the mix of the blocks' solutions that proves
            `relaxation_gap`. Without a proof it only nearly meets the dualised rows.
        columns: For a later start, if the blocks are dear to solve.
    """

    name: str
    sense: Sense
    method: str
    decomposition: str = ""
    status: Status
    message: str
    bound: float
    relaxation_gap: float = math.inf
    iterations: int
    oracle_calls: int
    seconds: float
    multipliers: Floats = field(repr=False)
    multiplier_names: Sequence[str] = field(repr=False)
    history: History = field(repr=False)
    error: Exception | None = None
    solution: Solution | None = None
    convexified: Floats | None = field(default=None, repr=False)
    columns: SavedColumns | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Progress:
    """What a callback sees after each oracle call, and then now and again in a search.

    Attributes:
        iterations, oracle_calls, seconds: As in `Result`, so far.
        bound: The best that is proven.
        multipliers: The best of the root.
        nodes: 0 until the search begins.
        objective, gap: As in `Solution`; None and ∞ until there is one.
    """

    iterations: int
    oracle_calls: int
    seconds: float
    bound: float
    multipliers: Floats = field(repr=False)
    nodes: int = 0
    objective: float | None = None
    gap: float = math.inf
