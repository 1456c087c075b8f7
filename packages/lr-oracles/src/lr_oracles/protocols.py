"""What an oracle is, and the further things that some oracles can do.

An oracle is a concave function φ to maximise over a box. For a minimisation,
φ(π) = min c·x + π·(b − Ax) over the blocks. For a maximisation c is negated, so that
the user's Lagrangian is L(π) = −φ(−π).
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple, Protocol, TypeGuard, TypeVar, runtime_checkable

from lr_instances.arrays import Floats, Ints

from .clock import Deadline
from .columns import Columns, Mix

RAY = -1

P = TypeVar("P")


def offers(oracle: object, protocol: Callable[..., P]) -> TypeGuard[P]:
    """Like `isinstance`, which on Python 3.11 takes a tenth of a small solve."""
    return all(getattr(oracle, name, None) is not None for name in _members(protocol))


@cache
def _members(protocol: Callable[..., object]) -> tuple[str, ...]:
    return tuple(name for name in dir(protocol) if not name.startswith("_"))


class InfeasibleError(Exception):
    """The problem is proven to have no solution. The message gives the reason."""


class Evaluation(NamedTuple):
    """φ(π), and a subgradient b − Ax. A block cut short gives a lower value, or −∞."""

    value: float
    subgradient: Floats


class Cuts(NamedTuple):
    """What one call at π reveals about φ = Σ φₚ.

    Attributes:
        value: As in `Evaluation`.
        slopes, heights: Row i says φₚ(π′) ≤ heights[i] + slopes[i]·(π′ − π). The
            heights are +∞ if time ran out before every block had a solution.
        parts: By row, its p. Every part has a run of rows, its lowest first. Any rows
            after those have RAY, and say that φ(π′) = −∞ unless that expression is ≥ 0.
    """

    value: float
    slopes: Floats
    heights: Floats
    parts: Ints


@runtime_checkable
class Oracle(Protocol):
    """A concave function on the box lower ≤ π ≤ upper, whose sides may be infinite."""

    @property
    def lower(self) -> Floats: ...

    @property
    def upper(self) -> Floats: ...

    def evaluate(self, multipliers: Floats) -> tuple[float, Floats]:
        """The value and a subgradient."""


@runtime_checkable
class Startable(Protocol):
    def start(self) -> Floats:
        """Good multipliers, found for little work."""


@runtime_checkable
class Scaled(Protocol):
    def scale(self) -> Floats:
        """For each multiplier, a length on which φ bends: the unit of steps."""


@runtime_checkable
class Sized(Protocol):
    """An oracle that knows its usual numbers, by which rounding errors are judged."""

    def row_sizes(self) -> Floats:
        """For each dualised row, the usual size of its side or of a term."""

    def value_size(self) -> float:
        """The usual size of the objective's terms together, penalties aside."""


@runtime_checkable
class Capped(Protocol):
    """An oracle that can prove its problem infeasible."""

    def ceiling(self) -> float:
        """A value above every solution's cost. φ passes it only if there is none."""

    def obstacle(self) -> str | None:
        """Why there is no solution, if a glance shows it."""


@runtime_checkable
class Separable(Protocol):
    """An oracle that is a sum over blocks, and gives a cut for each."""

    def blocks(self) -> int: ...

    def cuts(self, multipliers: Floats, parts: int) -> Cuts:
        """Split φ into `parts` summands, from 1 to blocks() + 1.

        The last part holds the linear term π·b, and the others share out the blocks.
        """


class Splitting(Protocol):
    """The convexified problem min c·x + offset, Ax = b, x ∈ X, for primal-dual steps.

    x is a vector over a working set of the variables; the rest are 0. `start` or
    `resume` chooses the first working set, and comes before all else.
    """

    @property
    def offset(self) -> float: ...

    @property
    def costs(self) -> Floats:
        """c."""

    @property
    def weights(self) -> Floats:
        """The diagonal of the primal metric W."""

    @property
    def dual_steps(self) -> Floats:
        """The diagonal of a matrix S for which the norm of S^½ A W^−½ is at most 1."""

    def start(self, multipliers: Floats) -> Floats:
        """Choose the working set for those multipliers, and return a first x."""

    def resume(self, earlier: "Splitting", multipliers: Floats, x: Floats) -> Floats:
        """`start` from an x of the same problem under wider bounds. It may leave X."""

    def refresh(self, multipliers: Floats, points: Floats) -> Floats:
        """Choose the working set anew, and return `points`, one x a row, over it.

        It keeps every variable that is nonzero in a point.
        """

    def step(
        self,
        x: Floats,
        multipliers: Floats,
        tau: float,
        result: Floats,
        violation: Floats,
    ) -> None:
        """Take the proximal step.

        Args:
            x, multipliers: Where from.
            tau: The step size τ. 0 projects x onto X.
            result: Set to the r of X that minimises (c − Aᵀπ)·r + ‖r − x‖²_W / 2τ.
            violation: Set to b − A·r.
        """

    def without_costs(self) -> "Splitting":
        """The same working set with c = 0, for steps alone."""

    def solution(self, x: Floats) -> Floats:
        """x over all the variables of `to_milp()`."""

    def repair(self, x: Floats, multipliers: Floats, deadline: Deadline) -> Mix | None:
        """A checked mix near x, guided by good multipliers; or None."""

    def finish(
        self, multipliers: Floats, deadline: Deadline
    ) -> Iterator[tuple[Floats, Mix | None]]:
        """Solve the problem by LPs. Yields each one's multipliers, and any checked mix.

        Raises:
            InfeasibleError: If it is proven that no point of X meets the rows.
        """


@runtime_checkable
class Proximal(Protocol):
    """An oracle whose blocks may have a cheap proximal step."""

    @property
    def splitting_pays(self) -> bool:
        """Whether they have, and a primal-dual method then beats a bundle."""

    def splitting(self) -> Splitting | None:
        """A new one, if they have."""


@runtime_checkable
class Recoverable(Protocol):
    """An oracle that gives the blocks' solutions, over the variables of `to_milp()`."""

    def variables(self) -> int:
        """How many variables there are."""

    def price(self, multipliers: Floats, parts: int) -> tuple[Cuts, Columns]:
        """`Separable.cuts`, with the solution or the ray behind each cut."""

    def completed(self, mixed: Floats) -> Floats:
        """A mix of those columns, with whatever the cuts leave out."""


class Demand(NamedTuple):
    """How much a method needs to know of φ at a point.

    Attributes:
        target: Any cuts will do whose heights sum to less, with any value.
        tolerance: Otherwise the value may lie this far under that sum.
        gap: Or that share of it, if `target` is finite.
    """

    target: float = -math.inf
    tolerance: float = 0.0
    gap: float = 0.0


EXACT = Demand()


class OnDemand(Protocol):
    """An oracle that saves work where φ is low (de Oliveira and Sagastizábal, 2014)."""

    def price_for(
        self, multipliers: Floats, parts: int, demand: Demand
    ) -> tuple[Cuts, Callable[[], Columns]]:
        """`Recoverable.price`, with a function that gives the columns."""


class Recalling(Protocol):
    """An oracle that can make cuts of earlier solutions, without solving its blocks."""

    def recall(
        self, multipliers: Floats, parts: int, x: Floats, solution: Floats
    ) -> tuple[Cuts, Callable[[], Columns]]:
        """The cuts of `x`. In a block of which that is no solution, `solution` is."""


class Witnessed(Protocol):
    """An oracle whose start may have turned up a proof."""

    def witness(self) -> Mix | None:
        """A checked mix, if one is at hand."""


class Fixable(Protocol):
    """An oracle that gives Lagrangian penalties."""

    def penalties(self, multipliers: Floats) -> tuple[Floats, Floats]:
        """Two vectors x and p over the variables of `to_milp()`.

        A solution whose integer j differs from xⱼ costs at least φ + pⱼ.
        """


class Guiding(Protocol):
    """An oracle that knows enough of its integers for a tree to need no trials."""

    def guide(self) -> tuple[Floats, Ints]:
        """Two arrays over the variables of `to_milp()`.

        Returns:
            How much branching on each matters, relative to the others; and two rows of
            labels, which a variable shares with those that should change with it.
        """


@runtime_checkable
class Repairable(Protocol):
    """An oracle that can make a mix meet the dualised rows, if it nearly does."""

    @property
    def repair_pays(self) -> bool:
        """Whether a bundle gains more by it than keeping its columns costs."""

    def repair(
        self, point: Floats, multipliers: Floats, deadline: Deadline
    ) -> Mix | None:
        """A cheap mix near a dense one, guided by good multipliers; or None."""
