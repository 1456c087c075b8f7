"""Each unit's best schedule at given prices."""

from typing import NamedTuple

import numpy as np

from lr_instances.arrays import Bools, Floats, Ints

from ...jit import allocating_kernel, kernel
from ...rounding import rounding_error
from .convex import X, lowest_point, put
from .fleet import ENERGY, RESERVE, Fleet, Unit, unit_of
from .runs import INITIAL, Path, category_of, new_path, plan_freely, plan_with_ramps
from .stages import advance, limits, net_cost, new_functions

# The states of a unit in a period, beside the number of the category of a start.
IS_OFF, STAYS_ON = -2, -1


class Schedules(NamedTuple):
    """A row for each unit.

    Attributes:
        states: By period: IS_OFF, STAYS_ON, or the category of a start.
        above, reserve: By period, where the unit is on.
        costs: The schedule's cost less its earnings.
        bounds: A proven bound on that of any schedule, or +∞ if there is none.
    """

    states: Ints
    above: Floats
    reserve: Floats
    costs: Floats
    bounds: Floats

    @classmethod
    def empty(cls, units: int, periods: int) -> "Schedules":
        states = np.empty((units, periods), np.int64)
        return cls(states, *np.empty((2, units, periods)), *np.empty((2, units)))


@allocating_kernel
def schedule_units(
    first: int,
    stop: int,
    order: Ints,
    fleet: Fleet,
    allowed: Bools,
    prices: Floats,
    schedules: Schedules,
) -> None:
    """Set the schedules of the units order[first:stop].

    Most units' best runs don't depend on their ramps. So the runs are first chosen
    without, and chosen again only if they then cost more with them.
    """
    periods = prices.shape[1]
    path = new_path(periods)
    functions = new_functions(fleet, periods)
    for number in order[first:stop]:
        unit = unit_of(fleet, number)
        for has_ramps in range(2):
            if has_ramps:
                bound, last = plan_with_ramps(unit, prices, allowed[number], path)
            else:
                bound, last = plan_freely(unit, prices, allowed[number], path)
            schedules.bounds[number] = bound
            if bound == np.inf:
                break
            cost, size = _trace(unit, prices, path, last, functions, schedules, number)
            error = rounding_error(4 * periods, size)
            schedules.costs[number] = cost
            schedules.bounds[number] = min(bound, cost) - error
            if cost < np.inf and cost <= bound + error:
                break


@kernel
def _trace(
    unit: Unit,
    prices: Floats,
    path: Path,
    stop: int,
    functions: Floats,
    schedules: Schedules,
    number: int,
) -> tuple[float, float]:
    """Set a unit's schedule to the runs of a path, from its last stop backwards.

    Returns:
        Its cost less its earnings, or +∞ if the ramps forbid it; and its terms' size.
    """
    states = schedules.states[number]
    above = schedules.above[number]
    reserve = schedules.reserve[number]
    for period in range(states.size):
        states[period] = IS_OFF
    cost = size = 0.0
    while stop > 0:
        start = path.run_start[stop]
        if not _dispatch(unit, prices, start, stop, functions, above, reserve):
            return np.inf, 0.0
        for period in range(max(start, 0), stop):
            states[period] = STAYS_ON
            net = net_cost(unit, prices, period, above[period], reserve[period])
            cost += net
            price = abs(prices[ENERGY, period]) + prices[RESERVE, period]
            size += abs(net) + price * (unit.minimum + above[period])
            size += prices[RESERVE, period] * reserve[period]
        if start == INITIAL:
            break
        stop = path.start_stop[start]
        states[start] = category = category_of(unit, stop, start)
        cost += unit.categories[category, 1]
        size += abs(unit.categories[category, 1])
    return cost, size


@kernel
def _dispatch(
    unit: Unit,
    prices: Floats,
    start: int,
    stop: int,
    functions: Floats,
    above: Floats,
    reserve: Floats,
) -> bool:
    """Set the best output and reserve of one run. Return whether it has any."""
    first = max(start, 0)
    stops = stop < above.size
    before = unit.initial if start == INITIAL else 0.0
    function = functions[0]
    if min(unit.up + min(before, 0.0), unit.down) >= unit.span:
        for period in range(first, stop):
            tilt = prices[ENERGY, period] - prices[RESERVE, period]
            above[period] = unit.curve[lowest_point(unit.curve, tilt), X]
    else:
        put(function, 0, before, 0.0, 0.0)
        count = 1
        for period in range(first, stop):
            ends = period == start, stops and period == stop - 1
            tables = function[:count], functions[1], function
            count, bottom = advance(unit, prices, period, *ends, *tables)
            if count == 0:
                return False
            if period > first:
                above[period - 1] = bottom
        above[stop - 1] = function[lowest_point(function[:count], 0.0), X]
        for period in range(stop - 1, first, -1):
            wanted = max(above[period - 1], above[period] - unit.up)
            above[period - 1] = min(wanted, above[period] + unit.down)
    for period in range(first, stop):
        cap, top = limits(unit, period == start, stops and period == stop - 1)
        above[period] = min(max(above[period], 0.0), top)
        reserve[period] = max(min(cap, before + unit.up) - above[period], 0.0)
        before = above[period]
    return True
