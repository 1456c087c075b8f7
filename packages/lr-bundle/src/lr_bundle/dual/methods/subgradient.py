"""Methods that step along subgradients and solve no master problem.

`eta` is the first step's length, as the root mean square over the multipliers in the
oracle's units. They keep no cuts, so they can prove only an exact optimum.
"""

import copy
import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lr_instances import InputError
from lr_instances.arrays import Floats
from lr_oracles.protocols import RAY

from ..driver import Driver, Visit
from ..loop import State
from ..vectors import inner, squared_length

_PATIENCE = 250


@dataclass(frozen=True)
class StepMethod:
    """A method whose `eta` is one number."""

    eta: float = 1.0

    def __post_init__(self) -> None:
        if not 0 < self.eta < math.inf:
            raise InputError(f"η must be positive and finite, not {self.eta}")


@dataclass(frozen=True)
class Subgradient(StepMethod):
    """Projected steps of one length, halved after `patience` steps without a gain.

    If not `normalised`, the length also varies with the subgradient's.
    """

    patience: int = 20
    normalised: bool = True

    def start(self, driver: Driver) -> State:
        return _SubgradientWalk(driver, self)


@dataclass(frozen=True)
class Polyak(StepMethod):
    """Projected steps to where the subgradient's plane meets a goal.

    The goal is the best value plus a margin that grows when it is met, and is halved
    after `patience` steps without a gain. It never passes the solve's `target`.
    """

    patience: int = 20

    def start(self, driver: Driver) -> State:
        return _PolyakWalk(driver, self.eta, self.patience)


@dataclass(frozen=True)
class Adam(StepMethod):
    """Coordinate-wise steps from the subgradients' moments (Kingma and Ba, 2014).

    The step is halved after `patience` steps without a gain.
    """

    eta: float = 0.3
    betas: tuple[float, float] = 0.9, 0.999
    patience: int = 20

    def start(self, driver: Driver) -> State:
        return _AdamWalk(driver, self)


@dataclass(frozen=True)
class Volume(StepMethod):
    """Steps from the best point along a mean subgradient (Barahona and Anbil, 2000).

    A new subgradient takes the share, from `weight`/10 to `weight`, that makes the mean
    shortest.
    """

    weight: float = 0.1
    patience: int = 20

    def start(self, driver: Driver) -> State:
        return _VolumeWalk(driver, self)


class _Walk(State):
    """A point of φ's domain, with φ's `height` and its scaled `slope` there.

    Subclasses replace their arrays and never write to them, so a shallow copy resumes.
    """

    def __init__(self, driver: Driver, eta: float, patience: int) -> None:
        self.driver = driver
        self.length = eta * math.sqrt(driver.lower.size)
        self._patience = patience
        self._failures = 0
        self._stand_at(driver.begin())

    def resumed(self, driver: Driver) -> Self:
        walk = copy.copy(self)
        walk.driver = driver
        driver.starts = [self.driver.multipliers]
        walk._stand_at(driver.begin())
        walk.forget_values()
        return walk

    def forget_values(self) -> None:
        """Drop what was known of φ's heights, since φ has changed."""

    def go(self, point: Floats, step: Floats) -> bool:
        """Take a scaled step from a point. Return whether the bound rose."""
        before = self.driver.value
        self._stand_at(self._visit(point, step))
        return self.driver.value > before

    def has_lost_patience(self, has_gained: bool) -> bool:
        """Count a step. True, once, after `patience` in a row without a gain."""
        self._failures = 0 if has_gained else self._failures + 1
        if self._failures < self._patience:
            return False
        self._failures = 0
        return True

    def direction(self) -> tuple[Floats, float]:
        """The unit vector of ascent within the box, and φ's slope along it."""
        slope = self.driver.ascending(self.point, self.slope)
        steepness = math.sqrt(squared_length(slope)) or 1.0
        return slope / steepness, steepness

    def _visit(self, point: Floats, step: Floats) -> Visit:
        self.driver.check_stalled(_PATIENCE, "the bundle method can go further")
        return self.driver.visit(point + self.driver.scale * step)

    def _stand_at(self, visit: Visit) -> None:
        """Stand at a point, once it is projected onto every ray that cuts it off."""
        driver = self.driver
        point, cuts, _ = visit
        while cuts.parts[-1] == RAY:
            inward = driver.ascending(point, cuts.slopes[-1] * driver.scale)
            distance = -cuts.heights[-1] / (squared_length(inward) or 1.0)
            point, cuts, _ = self._visit(point, distance * inward)
        self.point = point
        self.height = float(cuts.heights[0])
        self.slope = cuts.slopes[0] * driver.scale
        driver.prove_by_cut(point, self.height, cuts.slopes[0], np.abs(cuts.slopes[0]))


class _SubgradientWalk(_Walk):
    def __init__(self, driver: Driver, method: Subgradient) -> None:
        super().__init__(driver, method.eta, method.patience)
        self._first_steepness = None if method.normalised else self.direction()[1]

    def step(self) -> None:
        direction, steepness = self.direction()
        length = self.length
        if self._first_steepness:
            length *= steepness / self._first_steepness
        if self.has_lost_patience(self.go(self.point, length * direction)):
            self.length /= 2


class _PolyakWalk(_Walk):
    def __init__(self, driver: Driver, eta: float, patience: int) -> None:
        super().__init__(driver, eta, patience)
        self._margin = self.length * self.direction()[1]
        self.forget_values()

    def forget_values(self) -> None:
        self._record = -math.inf

    def step(self) -> None:
        self._record = max(self._record, self.height)
        target = self.driver.criterion.target
        goal = min(self._record + self._margin, math.inf if target is None else target)
        direction, steepness = self.direction()
        has_gained = self.go(self.point, (goal - self.height) / steepness * direction)
        is_impatient = self.has_lost_patience(has_gained)
        if self.height > self._record + 0.9 * self._margin:
            self._margin *= 1.5
        elif is_impatient:
            self._margin /= 2


class _AdamWalk(_Walk):
    def __init__(self, driver: Driver, method: Adam) -> None:
        super().__init__(driver, method.eta, method.patience)
        self._eta = method.eta
        self._betas = method.betas
        self._steps = 0
        self._mean = np.zeros(self.point.size)
        self._square = np.zeros(self.point.size)

    def step(self) -> None:
        first, second = self._betas
        self._steps += 1
        self._mean = first * self._mean + (1 - first) * self.slope
        self._square = second * self._square + (1 - second) * self.slope**2
        mean = self._mean / (1 - first**self._steps)
        size = np.sqrt(self._square / (1 - second**self._steps))
        step = self._eta * mean / (size + (1e-8 * size.max() or 1.0))
        if self.has_lost_patience(self.go(self.point, step)):
            self._eta /= 2


class _VolumeWalk(_Walk):
    def __init__(self, driver: Driver, method: Volume) -> None:
        super().__init__(driver, method.eta, method.patience)
        self._weight = method.weight
        self._mean = self.slope
        self._factor = self.length / self.direction()[1]
        self.forget_values()

    def forget_values(self) -> None:
        self._centre = self.point
        self._level = self.height

    def step(self) -> None:
        self.go(self._centre, self._factor * self._mean)
        change = self._mean - self.slope
        agrees = inner(self._mean, self.slope) >= 0
        free_mean = self.driver.ascending(self._centre, self._mean)
        share = inner(free_mean, change) / (squared_length(change) or 1.0)
        share = min(max(share, self._weight / 10), self._weight)
        self._mean = self._mean - share * change
        has_gained = self.height > self._level
        if has_gained:
            self._centre = self.point
            self._level = self.height
            self._factor *= 1.1 if agrees else 1.0
        if self.has_lost_patience(has_gained):
            self._factor *= 0.66
