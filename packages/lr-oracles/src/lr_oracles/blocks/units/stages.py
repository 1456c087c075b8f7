"""One period of a unit that is on."""

import numpy as np

from lr_instances.arrays import Floats

from ...jit import allocating_kernel, kernel
from .convex import X, add, piece_at, ramp, value_on
from .fleet import ENERGY, RESERVE, Fleet, Unit


@kernel
def limits(unit: Unit, is_first: bool, is_last: bool) -> tuple[float, float]:
    """The most output and reserve together, and the most output, in a period of a run.

    Both are negative if the unit can't do that at all.
    """
    cap = min(unit.start_cap, unit.up) if is_first else unit.span
    if is_last:
        cap = min(cap, unit.stop_cap)
    if cap < 0 <= cap + unit.slack:
        cap = 0.0
    return cap, min(cap, unit.down if is_last else np.inf, unit.curve[-1, X])


@kernel
def running_cost(unit: Unit, above: float) -> float:
    return value_on(unit.curve, piece_at(unit.curve, above, 0), above)


@kernel
def net_cost(
    unit: Unit, prices: Floats, period: int, above: float, reserve: float
) -> float:
    """A period's cost, less what its output and its reserve earn."""
    earned = prices[ENERGY, period] * (unit.minimum + above)
    return float(running_cost(unit, above) - earned - prices[RESERVE, period] * reserve)


@kernel
def advance(
    unit: Unit,
    prices: Floats,
    period: int,
    is_first: bool,
    is_last: bool,
    before: Floats,
    scratch: Floats,
    result: Floats,
) -> tuple[int, float]:
    """From the least cost by output in the period before, to that in this one.

    Returns:
        How many rows of `result` are set, or 0 if no output is possible; and the best
        output in the period before, but for the ramps. There are at most `growth` more
        rows than `before` has.
    """
    cap, top = limits(unit, is_first, is_last)
    if cap < 0:
        return 0, 0.0
    price = prices[ENERGY, period]
    reward = prices[RESERVE, period]
    count, bottom = ramp(before, reward, cap, unit.up, unit.down, scratch)
    earned = price * unit.minimum
    reached = scratch[:count]
    count = add(reached, unit.curve, price - reward, -earned, top, unit.slack, result)
    return count, bottom


@kernel
def growth(unit: Unit) -> int:
    return len(unit.curve) + 3


@allocating_kernel
def new_functions(fleet: Fleet, periods: int) -> Floats:
    """Room for three functions of any run."""
    return np.empty((3, (periods + 1) * (fleet.curves.shape[1] + 3), 3))
