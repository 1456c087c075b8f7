"""The proximal bundle method, aggregated or by block."""

import math
from dataclasses import dataclass, field
from typing import NoReturn

from lr_instances import InputError
from lr_instances.arrays import Floats

from ..driver import Driver, Stop
from ..eta import EtaRule, EtaStrategy, Step
from ..master.model import Model, Trial
from ..result import Status
from ..stopping import Judge, inner, squared_length

P = dict(first=1.0, serious=0.001, star=100.0, slack=0.0, probe=0.5)


@dataclass(frozen=True)
class Bundle:
    """Maximise a cutting-plane model of φ near a centre, and move the centre when φ rises enough.

    The blocks are modelled in `groups` separate sums; 1 is the aggregated method. The bundle holds at
    most `capacity` cuts (by default enough for the problem), and drops those idle for `patience` steps.
    """

    eta: EtaRule = field(default_factory=EtaStrategy)
    groups: int = 1
    capacity: int | None = None
    patience: int = 20

    def __post_init__(self) -> None:
        if self.groups < 1 or self.patience < 1:
            raise InputError("groups and patience must be at least 1")

    def search(self, driver: Driver, start: Floats) -> NoReturn:
        groups = min(self.groups, driver.separable.blocks()) if driver.separable else 1
        parts = groups + 1 if groups > 1 else 1
        capacity = self.capacity or 200 + 30 * parts
        if capacity < 3 * parts:
            raise InputError(f"capacity must be at least {3 * parts}, three cuts for each part")
        cuts = driver.cuts(start, parts)
        model = Model(driver.lower, driver.upper, driver.scale, parts, capacity, self.patience)
        anchored = model.add(cuts, start) > -math.inf
        model.recentre(start)
        slope = math.sqrt(squared_length(model.last_slope))
        judge = Judge(driver)
        judge.see(model.last_slope)
        eta, next_eta = self.eta.begin(P["first"] * math.sqrt(start.size) / (slope or 1.0))
        predicted = 0.0
        while True:
            trial = model.solve(eta, P["slack"] * predicted / parts)
            if anchored and trial.predicted <= P["probe"] * judge.allowance:
                trial = _look_further(model, trial, judge)
            predicted = trial.predicted
            point = model.point(trial)
            gain = model.add(driver.cuts(point, parts), point) - model.level
            serious = gain >= P["serious"] * predicted if anchored else gain > -math.inf
            if serious:
                model.recentre(point)
                anchored = True
            if gain > -math.inf:
                g = model.last_slope
                zg = inner(trial.step, g) / trial.eta
                eta_star = P["star"] * trial.eta
                step = Step(
                    trial.eta,
                    eta_star,
                    serious,
                    gain,
                    trial.error,
                    trial.slope_squared,
                    zg,
                    squared_length(g),
                )
                eta = next_eta(step)
            judge.check_stalled(100, "try another method")


def _look_further(model: Model, trial: Trial, judge: Judge) -> Trial:
    """Raise η until the model promises a gain worth a call, or shows that there is none."""
    for _ in range(30):
        judge.check_converged(model.level + trial.error, math.sqrt(trial.slope_squared))
        if trial.predicted > P["probe"] * judge.allowance:
            return trial
        trial = model.solve(4 * trial.eta)
    raise Stop(Status.STALLED, "the model promises no more gain, but the bound is not proven within tol")
