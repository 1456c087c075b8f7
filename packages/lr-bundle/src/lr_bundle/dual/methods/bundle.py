"""The proximal bundle method, aggregated or by block."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lr_instances import InputError
from lr_instances.arrays import Floats
from lr_oracles.clock import Deadline
from lr_oracles.columns import ColumnPool
from lr_oracles.lagrangian import Lagrangian
from lr_oracles.protocols import Demand, Repairable, offers

from ...result import Status
from ..driver import Driver, Visit
from ..eta import EtaRule, EtaStrategy, ShortTerm, Step
from ..loop import State
from ..master.model import CutMix, Model, Trial
from ..recall import recall
from ..stopping import Stop
from ..vectors import inner, squared_length

# A step is serious if it gains this share of what the model predicted.
_SERIOUS = 0.001
# With many parts the last pivots of a master problem are most of its work, and save no
# calls. This is under 1 − _SERIOUS, so a null step's cuts still enter.
_SLACK = 0.6
_FEW_MULTIPLIERS = 500
# Above this many parts × multipliers, η is not raised early in the first so many calls.
_LARGE_MODEL = 50_000
_SHORT_STEPS = 150
# η is raised by this factor, at most so many times, for a step that is worth a call.
_RAISE = 4.0
_MOST_RAISES = 50
# A multiplier of this many times its scale loses digits that a tight tol needs.
_HUGE = 1e5
# A subgradient of this many times the rows' usual sizes comes from a far solution.
_FAR_CUT = 1e5


def default_eta(disaggregated: bool) -> EtaStrategy:
    """The η rule that suits a bundle.

    An aggregated model improves slowly, so null steps say little about η. One by block
    reacts at once.
    """
    if not disaggregated:
        return EtaStrategy()
    return EtaStrategy(
        short_term=ShortTerm.PLAIN,
        increase=2.0,
        decrease=0.85,
        null_steps=1,
        earned=0.25,
    )


def _cuts_for_proof(driver: Driver) -> int:
    """A flat mix may take a cut for each multiplier, which pays if they are few."""
    return driver.lower.size if driver.lower.size <= _FEW_MULTIPLIERS else 0


def _worth_repairing(driver: Driver) -> Repairable | None:
    oracle = driver.oracle
    return oracle if offers(oracle, Repairable) and oracle.repair_pays else None


def _default_capacity(driver: Driver, parts: int) -> int:
    """Room for the cuts of a flat mix. Merged cuts seldom give one."""
    if few := _cuts_for_proof(driver):
        return max(200, few + 100) + 30 * parts
    return 200 + 30 * parts + min(driver.lower.size // 2, 60 * (parts - 1), 2500)


def _least_gain(driver: Driver, parts: int) -> float:
    """The promised gain under which η is raised.

    A raise makes a flat mix out of the cuts at hand. In a large model they don't
    suffice, and those that are lacking lie near the centre, so steps stay short.
    """
    least = driver.allowance / 10
    is_large = not _cuts_for_proof(driver) and parts * driver.lower.size > _LARGE_MODEL
    if is_large and driver.calls < _SHORT_STEPS:
        return min(least, max(1e-9 * abs(driver.value), 1e-4 * least))
    return least


@dataclass(frozen=True)
class Bundle:
    """Maximise a cutting-plane model of φ near a centre, which moves when φ rises.

    Attributes:
        eta: The rule for the weight of the step. By default, `default_eta`.
        groups: The most sums of blocks to model apart; 1 is the aggregated method.
        capacity: The most cuts to hold.
        patience: The steps after which a cut without weight is dropped.
    """

    eta: EtaRule | None = None
    groups: int = 1
    capacity: int | None = None
    patience: int = 20

    def __post_init__(self) -> None:
        if self.groups < 1 or self.patience < 1:
            raise InputError("groups and patience must be at least 1")

    def start(self, driver: Driver) -> "BundleState":
        parts, _ = self.sizes(driver)
        if _worth_repairing(driver) and driver.recoverable:
            driver.pool = ColumnPool(driver.recoverable.variables())
        visit = driver.begin(parts, with_columns=True)
        return BundleState(self, driver, [visit, *recall(driver, visit, parts)])

    def sizes(self, driver: Driver) -> tuple[int, int]:
        """How many parts the model has, and how many cuts fit."""
        groups = min(self.groups, driver.separable.blocks()) if driver.separable else 1
        parts = groups + 1 if groups > 1 else 1
        capacity = self.capacity or _default_capacity(driver, parts)
        if capacity < 3 * parts:
            raise InputError(
                f"capacity must be at least {3 * parts}, three cuts for each part"
            )
        return parts, capacity


class BundleState(State):
    """A bundle, its centre and its η.

    Args:
        method: The options.
        driver: Its starts have been evaluated.
        visits: Calls in the method's parts, to begin with. The first is the centre.

    Attributes:
        model: The bundle.
        trial: The master problem's last answer.
    """

    def __init__(self, method: Bundle, driver: Driver, visits: Sequence[Visit]) -> None:
        self._method = method
        self._driver = driver
        self._parts, capacity = method.sizes(driver)
        patience = method.patience + len(visits) - 1
        box = driver.lower, driver.upper
        self.model = Model(*box, driver.scale, self._parts, capacity, patience)
        if driver.row_sizes is not None:
            usual = squared_length(driver.row_sizes * driver.scale)
            self.model.longest = _FAR_CUT * math.sqrt(usual) or math.inf
        centre = visits[0]
        if all(visit.columns is not None for visit in visits):
            self.model.columns = driver.pool
        for visit in visits[1:]:
            self.model.add(visit.cuts, visit.point, visit.columns)
        # Until a point of φ's domain is found, the centre has no value to compare with.
        height = self.model.add(centre.cuts, centre.point, centre.columns)
        self._has_value = height > -math.inf
        self.model.recentre(centre.point, centre.cuts.value)
        self._begin_rule()
        self._eta_star = 0.0
        self._repairable = _worth_repairing(driver)
        self._next_repair = 0
        self._next_lp = 100
        self._has_retreated = False
        self.trial: Trial | None = None

    def _begin_rule(self) -> None:
        rule = self._method.eta or default_eta(self._parts > 1)
        steepness = squared_length(self.model.last_slope)
        size = max(self._driver.lower.size, 1)
        unit_step = math.sqrt(size / (steepness or 1.0))
        self._eta, self._next_eta = rule.begin(unit_step)

    def resumed(self, driver: Driver) -> "BundleState":
        """It keeps the centre, η, and the cuts whose columns meet the new bounds."""
        driver.starts = [self.model.centre]
        state = self._method.start(driver)
        state._eta = self._eta
        oracle = driver.oracle
        pool = self.model.columns
        same_parts = (
            isinstance(oracle, Lagrangian)
            and isinstance(self._driver.oracle, Lagrangian)
            and oracle.blocks() == self._driver.oracle.blocks()
        )
        if pool and state.model.columns and same_parts:
            assert isinstance(oracle, Lagrangian)
            # A node takes few steps, so cuts would pile up faster than they age.
            handed_on = 2 * (self._parts + driver.lower.size)
            slots = pool.solutions(self.model.best_slots(handed_on))
            columns = pool.get(slots)
            kept = oracle.admits(columns, self.model.parts(slots), self._parts)
            state.model.adopt(self.model, slots[kept], pool.get(slots[kept]))
        return state

    def step(self) -> Step | None:
        """One call of the oracle. Return what it showed, unless φ was −∞ there."""
        driver = self._driver
        model = self.model
        if driver.scale is not model.scale:
            model.rescale(driver.scale)
        trial = model.solve(self._eta, _SLACK if self._parts > 1 else 0.0)
        if self._has_value:
            trial = self._worthwhile(trial)
        self.trial = trial
        with_columns = model.columns is not None
        target = model.level + _SERIOUS * trial.predicted
        point, cuts, columns = driver.visit(
            model.point(trial),
            self._parts,
            with_columns,
            Demand(target if self._has_value else -math.inf),
        )
        gain = model.add(cuts, point, columns) - model.level
        step = None
        if gain > -math.inf:
            serious = gain >= _SERIOUS * trial.predicted or not self._has_value
            step = self._learn_from(trial, gain, serious)
            if serious:
                model.recentre(point, cuts.value)
                self._has_value = True
        # The LP is tried each time that the calls have doubled without a gain.
        if driver.calls >= self._next_lp:
            self._next_lp = 2 * driver.calls
            if driver.value - driver.value_after(driver.calls // 2) <= driver.allowance:
                self._prove_by_lp()
        advice = "a larger capacity or another method may go further"
        driver.check_stalled(200 + 10 * _cuts_for_proof(driver), advice)
        return step

    def _learn_from(self, trial: Trial, gain: float, serious: bool) -> Step:
        slope = self.model.last_slope
        if serious:
            self._eta_star = 100 * trial.eta
        step = Step(
            eta=trial.eta,
            eta_star=self._eta_star,
            serious=serious,
            gain=gain,
            aggregate_error=trial.error,
            zz=trial.slope_squared,
            zg=inner(trial.step, slope) / trial.eta,
            gg=squared_length(slope),
        )
        self._eta = self._next_eta(step)
        return step

    def _worthwhile(self, trial: Trial) -> Trial:
        """Raise η until the model promises a gain worth a call, or proves none."""
        driver = self._driver
        if trial.predicted <= driver.allowance and driver.calls >= self._next_repair:
            self._repair(driver.deadline)
            self._next_repair = int(1.2 * driver.calls) + 1
        for _ in range(_MOST_RAISES):
            if trial.predicted > driver.allowance / 10:
                return trial
            ceiling = self._prove_by(self.model.flattest_mix())
            driver.check()
            if trial.predicted > _least_gain(driver, self._parts):
                return trial
            if ceiling - self.model.level <= driver.allowance / 10:
                break
            trial = self.model.solve(_RAISE * trial.eta)
        self._prove_by_lp()
        driver.check()
        # At huge multipliers the bound is rounded down by much, so moderate ones are
        # tried once, as a new centre.
        centre = self.model.centre / self.model.scale
        if not self._has_retreated and np.abs(centre).max(initial=0.0) > _HUGE:
            self._has_retreated = True
            self._has_value = False
            self._begin_rule()
            step = np.where(np.abs(centre) > _HUGE, -centre, 0.0)
            return trial._replace(step=step, eta=self._eta)
        raise Stop(
            Status.STALLED,
            "the model promises no more gain, but the bound is not proven within tol",
        )

    def _prove_by(self, mix: CutMix) -> float:
        """Offer the driver a mix of the model's cuts. Return its ceiling."""
        model = self.model
        weights = None if model.columns is None else mix.weights
        return self._driver.prove_by_cut(
            model.centre, mix.height, mix.slope, mix.spread, weights
        )

    def _prove_by_lp(self) -> None:
        """The dear way, for where the master problem has run out of digits."""
        driver = self._driver
        if _cuts_for_proof(driver):
            self._prove_by(self.model.lowest_mix(driver.deadline))

    def _repair(self, deadline: Deadline) -> None:
        driver = self._driver
        if self._repairable and (point := self.estimate()) is not None:
            mix = self._repairable.repair(point, driver.multipliers, deadline)
            if mix is not None:
                driver.prove(mix)

    def prove(self) -> None:
        # A search that is out of time may take a moment more.
        deadline = Deadline(max(self._driver.deadline.seconds_left, 0.03))
        self._repair(deadline)
        eta = self._eta
        for _ in range(6):
            if not self._has_value or deadline.passed:
                break
            self.model.solve(eta)
            if self._prove_by(self.model.flattest_mix()) < math.inf:
                break
            eta *= _RAISE**2

    def estimate(self) -> Floats | None:
        if self.model.columns is None:
            return None
        return self._driver.mix(self.model.weights)
