"""When a method may say `converged`, and when it should give up."""

import math

from lr_instances.arrays import Floats
from lr_oracles.jit import summing_kernel

from .driver import Driver, Stop
from .result import Status

# The optimum is taken to lie within this many times the best point's own length of it.
REACH = 1.0


class Judge:
    """The stopping tests of one search. Lengths and slopes are in scaled units."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self._slope = driver, 0.0
        self._radius_at: tuple[float, float] = math.nan, 0.0

    def see(self, slope: Floats) -> None:
        """Note a subgradient. The first nonzero one sets the size of the rounding errors in φ."""
        self._slope = self._slope or math.sqrt(squared_length(slope))

    @property
    def radius(self) -> float:
        """How far from the best point, in scaled units, the optimum may still be."""
        driver = self._driver
        if self._radius_at[0] != driver.value:
            length = math.sqrt(squared_length(driver.multipliers / driver.scale))
            self._radius_at = driver.value, REACH * max(length, math.sqrt(driver.scale.size))
        return self._radius_at[1]

    @property
    def allowance(self) -> float:
        """The gap that `tol` allows, but no less than rounding leaves in a value near 0."""
        value, tol = self._driver.value, self._driver.tol
        if value == -math.inf:
            return 0.0
        allowance = tol * abs(value) / (1 + tol)
        return max(allowance, 1e-13 * self._slope * self.radius)

    def gap(self, height: float, slope: float) -> float:
        """The most that φ can pass the best value, given a cut of this height near the best point."""
        return height - self._driver.value + slope * self.radius

    def check_converged(self, height: float, slope: float) -> None:
        if self.gap(height, slope) <= self.allowance:
            raise Stop(Status.CONVERGED, "the bound is within tol of the best that this relaxation gives")

    def check_stalled(self, patience: int, advice: str) -> None:
        """Give up if the later half of the calls, and at least `patience` of them, gained too little."""
        calls, value = self._driver.calls, self._driver.value
        if calls > 2 * patience and not value - self._driver.value_after(calls // 2) > 0.5 * self.allowance:
            raise Stop(
                Status.STALLED, f"the bound has stopped rising, with no proof that it is the best; {advice}"
            )


@summing_kernel
def inner(first: Floats, second: Floats) -> float:
    """A dot product that, unlike BLAS, starts no threads."""
    total = 0.0
    for j in range(first.size):
        total += first[j] * second[j]
    return total


def squared_length(vector: Floats) -> float:
    return inner(vector, vector)
