"""What the root, the tree, the heuristics and HiGHS share while they run."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from lr_instances import BlockMilp, Problem
from lr_oracles.clock import Deadline

from .incumbent import Incumbent
from .turns import Turns

if TYPE_CHECKING:
    from .whole_model import WholeModel

# Once the optimum is proven, a root has these seconds more to converge.
_LAST_SECONDS = 0.6
# A root ends once its bound has trailed HiGHS's for these seconds.
_PATIENCE = 3.0
# The tree's weight while its bound trails HiGHS's.
_TRAILING = 0.15


class WatchedDeadline(Deadline):
    """Long work looks at its deadline often, and so can take its turns there."""

    on_look: Callable[[], object] = bool

    @property
    def seconds_left(self) -> float:
        self.on_look()
        return super().seconds_left


class Contest(ExitStack):
    """A context in which HiGHS may run. Leaving it stops HiGHS.

    Args:
        problem: What is searched.
        gap: The relative gap at which to stop.
        threads: The most activities that run at once.
        deadline: When to stop in any case.

    Attributes:
        deadline: It is halted once the gap is closed.
        incumbent: Over the variables of `to_milp()`.
        highs: HiGHS on the whole model, once it has been started.
        has_cut_root: Whether the root was ended for trailing it.
    """

    def __init__(
        self, problem: Problem, gap: float, threads: int, deadline: Deadline
    ) -> None:
        super().__init__()
        self.problem = problem
        self.threads = threads
        self._gap = gap
        self.deadline = Deadline(parent=deadline)
        self.incumbent = Incumbent(problem.to_milp(), gap, self.deadline)
        self.turns = Turns(threads, self.deadline)
        self.has_cut_root = False
        self.highs: WholeModel | None = None

    def start_highs(self) -> None:
        """Unless it runs already, or the model is an LP."""
        from .whole_model import WholeModel

        milp = self.incumbent.milp
        if self.highs is None and milp.integer.any():
            own = self.problem if isinstance(self.problem, BlockMilp) else milp
            shared = self.incumbent, self.turns, self._gap
            self.highs = WholeModel(own, *shared, is_family=own is not self.problem)
            self.enter_context(self.highs.running())

    def tell_bound(self, bound: float) -> None:
        """Take note of a bound that the blocks have proven."""
        self.incumbent.raise_floor(bound)
        if self.highs:
            self.highs.blocks_bound = max(self.highs.blocks_bound, bound)

    @property
    def blocks_weight(self) -> float:
        """What the weights of the root and the tree are multiplied by."""
        return 1.0 if self.highs is None or self.highs.blocks_lead else _TRAILING

    @contextmanager
    def beside_root(
        self, deadline: WatchedDeadline, bound: Callable[[], float]
    ) -> Iterator[None]:
        """Run HiGHS beside the body, which solves the root to that deadline."""
        told = -math.inf

        def on_look() -> None:
            nonlocal told
            if bound() > told:
                told = bound()
                self.tell_bound(told)
            if self.incumbent.is_proven:
                deadline.shorten(_LAST_SECONDS)
                return
            if self.highs and self.highs.dominant_seconds > _PATIENCE:
                self.has_cut_root = True
                deadline.halt()
            if self.threads == 1:
                turn.weight = math.sqrt(self.blocks_weight)
                turn.goes_on()

        with self.turns.turn() as turn:
            self.start_highs()
            deadline.on_look = on_look
            try:
                yield
            finally:
                deadline.on_look = bool
