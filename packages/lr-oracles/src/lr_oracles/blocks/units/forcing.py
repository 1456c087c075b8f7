"""What a unit costs at best if it is on in a period, and if it is off.

The forward pass gives the least cost before each run and each rest. A backward pass
here gives that of the run or rest itself, and of all that follows.
"""

import numpy as np

from lr_instances.arrays import Bools, Floats, Ints

from ...jit import allocating_kernel, kernel
from .convex import Y, lowest_point, put
from .fleet import OFF, ON, START, Fleet, Unit, unit_of
from .runs import (
    INITIAL,
    best_start,
    is_long_enough,
    may_stop,
    new_path,
    plan_with_ramps,
    start_cost,
)
from .stages import advance, new_functions


@allocating_kernel
def force_units(
    first: int,
    stop: int,
    order: Ints,
    fleet: Fleet,
    allowed: Bools,
    prices: Floats,
    costs: Floats,
) -> None:
    """Lower `costs`, of shape (units, ON or OFF, periods), for order[first:stop]."""
    periods = prices.shape[1]
    path = new_path(periods)
    functions = new_functions(fleet, periods)
    # By period: the least cost from a start there, or from a stop; and scratch.
    from_start, from_stop, totals = np.zeros((3, periods + 1))
    for number in order[first:stop]:
        unit = unit_of(fleet, number)
        own = allowed[number]
        plan_with_ramps(unit, prices, own, path)
        for period in range(periods - 1, -1, -1):
            before = best_start(unit, own, path, period)
            from_start[period] = np.inf
            if own[START, period] and before < np.inf:
                _runs(unit, prices, own, period, functions, from_stop, totals)
                from_start[period] = _cover(costs[number, ON], period, before, totals)
            _rests(unit, own, period, from_start, totals)
            before = path.stopped[period]
            from_stop[period] = _cover(costs[number, OFF], period, before, totals)
        if unit.was_on:
            _runs(unit, prices, own, INITIAL, functions, from_stop, totals)
        else:
            _rests(unit, own, INITIAL, from_start, totals)
        _cover(costs[number, ON if unit.was_on else OFF], 0, 0.0, totals)


@kernel
def _cover(costs: Floats, first: int, before: float, totals: Floats) -> float:
    """Offer each period the best of `totals` that ends after it. Return the best."""
    least = np.inf
    for period in range(costs.size - 1, first - 1, -1):
        least = min(least, totals[period + 1])
        costs[period] = min(costs[period], before + least)
    return least


@kernel
def _runs(
    unit: Unit,
    prices: Floats,
    allowed: Bools,
    start: int,
    functions: Floats,
    from_stop: Floats,
    totals: Floats,
) -> None:
    """Set `totals`, by stop, to the least cost of a run from `start` and the rest."""
    periods = prices.shape[1]
    function = functions[0]
    last = functions[1]
    put(function, 0, unit.initial if start == INITIAL else 0.0, 0.0, 0.0)
    count = 1
    for period in range(max(start, 0), periods):
        totals[period + 1] = np.inf
        if not (count and allowed[ON, period]):
            count = 0
            continue
        stage = unit, prices, period, period == start
        if may_stop(allowed, period + 1) and is_long_enough(unit, start, period):
            size, _ = advance(*stage, True, function[:count], functions[2], last)
            if size:
                cost = last[lowest_point(last[:size], 0.0), Y]
                totals[period + 1] = cost + from_stop[period + 1]
        count, _ = advance(*stage, False, function[:count], functions[2], function)
    if count:
        totals[periods] = function[lowest_point(function[:count], 0.0), Y]


@kernel
def _rests(
    unit: Unit, allowed: Bools, stop: int, from_start: Floats, totals: Floats
) -> None:
    """Set `totals`, by the next start, to the least cost of all after `stop`."""
    periods = totals.size - 1
    may_rest = True
    for start in range(max(stop, 0) + 1, periods + 1):
        may_rest &= allowed[OFF, start - 1]
        totals[start] = 0.0 if may_rest and start == periods else np.inf
        has_rested = stop == INITIAL or start - stop >= unit.down_time
        if may_rest and has_rested and start < periods:
            totals[start] = start_cost(unit, stop, start) + from_start[start]
