"""HiGHS on the whole model, whose solutions are checked and whose bound counts.

It runs on a thread of its own, once the blocks have had a head start. On a general
model it has at least half of one core, and most of it for as long as they give no
better bound than its own. On a family's problem it has half at most.
"""

import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from lr_instances import BlockMilp
from lr_instances.arrays import Bools, Floats
from lr_oracles.blocks.block import whole_bounds
from lr_oracles.blocks.general.objective import CappedCosts
from lr_oracles.blocks.general.program import Program
from lr_oracles.blocks.general.tame_mip import Watcher, solve_tame_mip
from lr_oracles.clock import Deadline, now
from lr_oracles.highs import claim_thread, set_up_seconds, stop_overdue_models
from lr_oracles.magnitudes import usual_sizes
from lr_oracles.protocols import Fixable, offers
from lr_oracles.rows import Rows

from .incumbent import Incumbent
from .restriction import Restrictions
from .turns import Turn, Turns

# The seconds that the blocks have to themselves, which is enough for many models.
_HEAD_START = 0.25
# HiGHS can't be stopped while it sets a MIP up, which takes so many times as long as an
# LP. With less time left it would only be late.
_MIP_SET_UP = 3.0
# Nor can it be paused in its first LP. So a family's own oracle gets so many set-ups.
_FAMILY_HEAD_START = 4.0
# HiGHS's time over that of all else together; and its least weight, beside which the
# tree's is small unless the blocks lead.
_SHARE, _LEAST_WEIGHT = 1.2, 3.0
# Its share on a family's problem, unless its bound is the better.
_FAMILY_SHARE = 0.2
# The blocks lead if they close this share of HiGHS's gap. A root that is still rising
# is given so many seconds to do that.
_LEAD, _GRACE = 0.2, 1.0
# HiGHS begins again if penalties leave under this share of its integers free.
_SHRUNK = 0.5


class Penalties(NamedTuple):
    """A solution whose integer j is not `values[j]` costs at least `bounds[j]`."""

    values: Floats
    bounds: Floats


class WholeModel:
    """See the module. All values are those of a minimisation.

    Args:
        problem: As the user gave it, without copies, and with an integer variable.
        incumbent: Over its `to_milp()`. It gets the solutions and the bounds.
        turns: Shared with all other work, until its deadline.
        gap: The relative gap at which to stop.
        is_family: Whether the problem is of a family with an oracle of its own.

    Attributes:
        blocks_bound: Set by others: the best bound that the blocks have given.
        penalties: The root's, once it is solved.
        bound: HiGHS's own.
        seconds, dominant_seconds: Since it began, and of those, with most of the time.
    """

    def __init__(
        self,
        problem: BlockMilp,
        incumbent: Incumbent,
        turns: Turns,
        gap: float,
        is_family: bool,
    ) -> None:
        self._problem = problem
        self._incumbent = incumbent
        self._turns = turns
        self._gap = gap
        self._offset = problem.sense.sign * problem.offset
        self._is_family = is_family
        self._has_ended = threading.Event()
        self._set_up = _MIP_SET_UP * set_up_seconds(
            problem.entries, problem.matrix.shape
        )
        wait = _FAMILY_HEAD_START * self._set_up if is_family else 0.0
        self._begins = turns.began + max(_HEAD_START, wait)
        self.blocks_bound = self.bound = -math.inf
        self.penalties: Penalties | None = None
        self.seconds = self.dominant_seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run until the body ends, and then raise any failure."""
        with ThreadPoolExecutor(1, initializer=claim_thread) as pool:
            future = pool.submit(self._run)
            future.add_done_callback(lambda _: self._has_ended.set())
            try:
                yield
            finally:
                self._turns.deadline.halt()
                while not self._has_ended.wait(0.01):
                    stop_overdue_models()
            future.result()

    def wait(self) -> None:
        """Return once HiGHS has ended."""
        self._has_ended.wait()

    def take_root(
        self, oracle: object, multipliers: Floats | None, value: float
    ) -> None:
        """Take note that the root is solved, with φ at those multipliers."""
        values, losses = np.zeros((2, self._incumbent.milp.costs.size))
        if offers(oracle, Fixable) and multipliers is not None and value > -math.inf:
            values, losses = oracle.penalties(multipliers)
        self.penalties = Penalties(
            values, np.where(losses > 0, value + losses, -np.inf)
        )

    @property
    def has_taken_over(self) -> bool:
        """Whether it has had most of the time, for most of its run."""
        return self.dominant_seconds > max(self.seconds / 2, _HEAD_START)

    @property
    def blocks_lead(self) -> bool:
        """Whether their bound is well above HiGHS's, or may yet be."""
        is_early = self.penalties is None and self.seconds < _GRACE
        if self._is_family or self.bound == -math.inf or is_early:
            return True
        gap = min(self._incumbent.cost - self.bound, 0.1 * abs(self.bound))
        return self.blocks_bound > self.bound + _LEAD * gap

    def _run(self) -> None:
        while now() < self._begins:
            if self._turns.deadline.passed:
                return
            time.sleep(0.002)
        with self._turns.turn() as turn:
            while turn.goes_on() and self._turns.deadline.seconds_left > self._set_up:
                if not _Run(self, turn).has_been_outdated():
                    return


class _Run(Watcher):
    """One run of HiGHS, with the integers that penalties fix at its start."""

    def __init__(self, whole: WholeModel, turn: Turn) -> None:
        self._whole = whole
        self._turn = turn
        self._incumbent = whole._incumbent
        self._deadline = Deadline(parent=whole._turns.deadline)
        problem = self._problem = whole._problem
        rows = Rows.of(problem.matrix, problem.row_lower, problem.row_upper)
        bounds = whole_bounds(problem.integer, problem.lower, problem.upper)
        sizes = usual_sizes(rows, problem.integer, *bounds)
        self._program = Program(rows, *bounds, problem.integer, sizes)
        self._told_cost = self._incumbent.cost
        self._rejected: Floats | None = None
        self._looked_at = now()
        self._penalties = whole.penalties
        self._cutoff = self._incumbent.cutoff
        self._fixed = self._fixable()
        self._excluded = self._cutoff if self._fixed.any() else math.inf
        self._is_outdated = False

    def _fixable(self) -> Bools:
        program = self._program
        is_free = program.integer & (program.lower < program.upper)
        if self._penalties is None:
            return np.zeros(is_free.size, dtype=bool)
        return np.asarray(
            is_free & (self._penalties.bounds[: is_free.size] >= self._cutoff)
        )

    def has_been_outdated(self) -> bool:
        """Run to the end. Return whether that came because much more can be fixed."""
        program = self._program
        problem = self._problem
        bounds = np.array([program.lower, program.upper])
        start = self._own(self._incumbent.values)
        if self._penalties:
            fixed = np.flatnonzero(self._fixed)
            bounds[:, fixed] = self._penalties.values[fixed]
            if start is not None:
                # The best solution stays, so that HiGHS can prune by it.
                bounds[0, fixed] = np.minimum(bounds[0], start)[fixed]
                bounds[1, fixed] = np.maximum(bounds[1], start)[fixed]
        costs = problem.sense.sign * problem.costs * program.units
        # HiGHS doesn't see the offset, by which a relative gap is measured too.
        gap = 0.0 if problem.offset else 0.99 * self._whole._gap
        capped = CappedCosts(costs, np.abs(costs))
        bound, point, _ = solve_tame_mip(
            program, capped, bounds[0], bounds[1], start, gap, self._deadline, self
        )
        self.see(bound, point)
        if self._rejected is not None and self._turn.goes_on():
            restrictions = Restrictions(problem, self._turn.goes_on)
            restrictions.mend(self._rejected, self._offer, self._deadline)
        return self._is_outdated

    def _own(self, values: Floats | None) -> Floats | None:
        units = self._program.units
        return None if values is None else values[: units.size] / units

    def _offer(self, values: Floats) -> bool:
        return self._incumbent.offer(values[self._problem.originals])

    def see(self, bound: float, point: Floats | None) -> None:
        incumbent = self._incumbent
        whole = self._whole
        if point is not None:
            before = incumbent.cost
            if not self._offer(point * self._program.units):
                self._rejected = point * self._program.units
            elif incumbent.cost < before:
                self._told_cost = incumbent.cost
        bound = min(bound + whole._offset, self._excluded)
        # A bound above a solution that HiGHS could have found is shown to be wrong.
        if bound <= incumbent.cost + 1e-7 * abs(incumbent.cost):
            incumbent.raise_floor(bound)
            whole.bound = max(whole.bound, bound)
        self._share_time()

    def _share_time(self) -> None:
        whole = self._whole
        leads = whole.blocks_lead
        passed = now() - self._looked_at
        self._looked_at += passed
        whole.seconds += passed
        whole.dominant_seconds += 0.0 if leads else passed
        others = whole._turns.weight - self._turn.weight
        self._turn.weight = max(_SHARE * others, 1.0 if leads else _LEAST_WEIGHT)
        if whole._is_family:
            share = 1.0 if whole.bound > whole.blocks_bound else _FAMILY_SHARE
            self._turn.weight = share * (others or 1.0)
        is_news = (whole.penalties, self._incumbent.cutoff)
        if leads and (is_news[0] is not self._penalties or is_news[1] < self._cutoff):
            self._penalties, self._cutoff = is_news
            free = self._program.integer.sum()
            if free - self._fixable().sum() < _SHRUNK * (free - self._fixed.sum()):
                self._is_outdated = True
                self._deadline.halt()
        self._turn.goes_on()

    def advice(self) -> Floats | None:
        if self._incumbent.cost >= self._told_cost:
            return None
        self._told_cost = self._incumbent.cost
        return self._own(self._incumbent.values)
