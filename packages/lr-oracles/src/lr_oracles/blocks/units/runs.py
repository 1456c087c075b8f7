"""When a unit runs: a shortest path through its starts and stops."""

from typing import NamedTuple

import numpy as np

from lr_instances.arrays import Bools, Floats, Ints

from ...jit import allocating_kernel, kernel
from .convex import X, Y, copy, is_under, lowest_point, put
from .fleet import ENERGY, OFF, ON, RESERVE, START, STOP, Unit
from .stages import advance, growth, limits, net_cost

# In place of a period: before the first.
INITIAL = -1


class Path(NamedTuple):
    """The least costs of the periods before each. All have one entry past the last.

    Attributes:
        stopped, run_start: If it is the first without the unit; and when that run
            began.
        idle, idle_since: If the unit has been off for long enough to start.
        earliest: The earliest stop since which the unit may have been off.
        start_stop: The stop before the best start.
        running: Scratch, by start.
    """

    stopped: Floats
    idle: Floats
    running: Floats
    run_start: Ints
    idle_since: Ints
    earliest: Ints
    start_stop: Ints


@allocating_kernel
def new_path(periods: int) -> Path:
    reals = np.empty((3, periods + 1))
    wholes = np.empty((4, periods + 1), np.int64)
    return Path(
        reals[0], reals[1], reals[2], wholes[0], wholes[1], wholes[2], wholes[3]
    )


@kernel
def _begin(unit: Unit, allowed: Bools, path: Path) -> None:
    for period in range(path.stopped.size):
        path.stopped[period] = np.inf
    if unit.was_on and allowed[STOP, 0]:
        path.stopped[0] = 0.0
    path.run_start[0] = path.idle_since[0] = INITIAL
    path.idle[0] = np.inf if unit.was_on else 0.0
    path.earliest[0] = 0


@kernel
def _offer_stop(path: Path, period: int, cost: float, start: int) -> None:
    if cost < path.stopped[period]:
        path.stopped[period] = cost
        path.run_start[period] = start


@kernel
def _wait(unit: Unit, allowed: Bools, path: Path, period: int) -> None:
    """Carry the idle unit through a period."""
    if not allowed[OFF, period]:
        path.idle[period + 1] = np.inf
        path.earliest[period + 1] = period + 1
        return
    path.idle[period + 1] = path.idle[period]
    path.idle_since[period + 1] = path.idle_since[period]
    path.earliest[period + 1] = path.earliest[period]
    stop = period + 1 - unit.down_time
    if stop >= path.earliest[period] and path.stopped[stop] < path.idle[period]:
        path.idle[period + 1] = path.stopped[stop]
        path.idle_since[period + 1] = stop


@kernel
def category_of(unit: Unit, stop: int, start: int) -> int:
    """The cheapest category of a start, after a stop or INITIAL."""
    best = len(unit.categories) - 1
    for category in range(best):
        end = unit.categories[category + 1, 0]
        if start + 1 < end:
            # The window reaches back before the day, so the initial state decides.
            applies = start + unit.time_down < end
        else:
            applies = (
                stop != INITIAL and unit.categories[category, 0] <= start - stop < end
            )
        if applies and unit.categories[category, 1] < unit.categories[best, 1]:
            best = category
    return best


@kernel
def start_cost(unit: Unit, stop: int, start: int) -> float:
    return float(unit.categories[category_of(unit, stop, start), 1])


@kernel
def best_start(unit: Unit, allowed: Bools, path: Path, period: int) -> float:
    """The least cost of all before a start, and of that start."""
    idle = path.idle[period]
    if idle == np.inf or not (allowed[START, period] and allowed[ON, period]):
        return np.inf
    least = idle + start_cost(unit, INITIAL, period)
    path.start_stop[period] = path.idle_since[period]
    first_warm = max(period + 1 - int(unit.categories[-1, 0]), path.earliest[period])
    for stop in range(first_warm, period + 1 - unit.down_time):
        if path.stopped[stop] < np.inf:
            cost = path.stopped[stop] + start_cost(unit, stop, period)
            if cost < least:
                least = cost
                path.start_stop[period] = stop
    return float(least)


@kernel
def may_stop(allowed: Bools, period: int) -> bool:
    """Whether a period of the day may be the first without the unit."""
    is_within = period < allowed.shape[1]
    return bool(is_within and allowed[STOP, period] and allowed[OFF, period])


@kernel
def _finish(path: Path) -> tuple[float, int]:
    """The least cost of the day, and its last stop, which may be the day's end."""
    periods = path.stopped.size - 1
    least = path.idle[periods]
    last = path.idle_since[periods]
    for stop in range(path.earliest[periods], periods + 1):
        if path.stopped[stop] < least:
            least = path.stopped[stop]
            last = stop
    return float(least), int(last)


@kernel
def _free_cost(
    unit: Unit,
    prices: Floats,
    period: int,
    wanted: float,
    is_first: bool,
    is_last: bool,
) -> float:
    cap, top = limits(unit, is_first, is_last)
    above = min(wanted, top)
    return np.inf if cap < 0 else net_cost(unit, prices, period, above, cap - above)


@kernel
def plan_freely(
    unit: Unit, prices: Floats, allowed: Bools, path: Path
) -> tuple[float, int]:
    """Fill `path` as if no ramp bound within a run. Return as `_finish`."""
    periods = prices.shape[1]
    _begin(unit, allowed, path)
    # The best run that is long enough to stop. Those begun from `young` on are not.
    mature = 0.0 if unit.was_on else np.inf
    mature_start = INITIAL
    young = 0
    for period in range(periods):
        started = best_start(unit, allowed, path, period)
        _wait(unit, allowed, path, period)
        if not allowed[ON, period]:
            mature = np.inf
            young = period + 1
            continue
        if young < period and period + 1 - young >= unit.up_time:
            if path.running[young] < mature:
                mature = path.running[young]
                mature_start = young
            young += 1
        tilt = prices[ENERGY, period] - prices[RESERVE, period]
        wanted = unit.curve[lowest_point(unit.curve, tilt), X]
        if may_stop(allowed, period + 1):
            cost = _free_cost(unit, prices, period, wanted, False, True)
            _offer_stop(path, period + 1, mature + cost, mature_start)
            if unit.up_time == 1:
                cost = _free_cost(unit, prices, period, wanted, True, True)
                _offer_stop(path, period + 1, started + cost, period)
        cost = _free_cost(unit, prices, period, wanted, False, False)
        mature += cost
        running = path.running[young:period]
        for place in range(running.size):
            running[place] += cost
        if started < np.inf:
            started += _free_cost(unit, prices, period, wanted, True, False)
        path.running[period] = started
    _offer_stop(path, periods, mature, mature_start)
    for start in range(young, periods):
        _offer_stop(path, periods, path.running[start], start)
    return _finish(path)


@allocating_kernel
def plan_with_ramps(
    unit: Unit, prices: Floats, allowed: Bools, path: Path
) -> tuple[float, int]:
    """Fill `path` exactly, with a function of the output for each run that may be best.

    Returns:
        As `_finish`.
    """
    periods = prices.shape[1]
    _begin(unit, allowed, path)
    # The runs are in the order of their starts. Run k has the rows of `functions` from
    # ends[k] to ends[k + 1]. The last two tables are for the next period, and scratch.
    functions = np.empty((3, 64 * growth(unit), 3))
    starts = np.empty(periods + 1, np.int64)
    ends = np.zeros(periods + 2, np.int64)
    runs = int(unit.was_on)
    starts[0] = INITIAL
    ends[1] = 1
    put(functions[0], 0, unit.initial, 0.0, 0.0)
    for period in range(periods):
        needed = ends[runs] + (runs + 2) * growth(unit)
        if needed > functions.shape[1]:
            larger = np.empty((3, 2 * needed, 3))
            copy(functions[0][: ends[runs]], larger[0])
            functions = larger
        started = best_start(unit, allowed, path, period)
        _wait(unit, allowed, path, period)
        if started < np.inf:
            put(functions[0], ends[runs], 0.0, started, 0.0)
            starts[runs] = period
            ends[runs + 1] = ends[runs] + 1
            runs += 1
        if not allowed[ON, period]:
            runs = 0
        if may_stop(allowed, period + 1):
            _stop_runs(unit, prices, period, functions, starts[:runs], ends, path)
        runs = _extend_runs(unit, prices, period, functions, starts[:runs], ends)
    for run in range(runs):
        function = functions[0][ends[run] : ends[run + 1]]
        _offer_stop(
            path, periods, function[lowest_point(function, 0.0), Y], starts[run]
        )
    return _finish(path)


@kernel
def is_long_enough(unit: Unit, start: int, period: int) -> bool:
    """The initial run's minimum time is in what the unit is allowed."""
    return start == INITIAL or period + 1 - start >= unit.up_time


@kernel
def _stop_runs(
    unit: Unit,
    prices: Floats,
    period: int,
    functions: Floats,
    starts: Ints,
    ends: Ints,
    path: Path,
) -> None:
    """Offer each run with `period` as its last."""
    last = functions[1]
    for run in range(starts.size):
        if not is_long_enough(unit, starts[run], period):
            break
        before = functions[0][ends[run] : ends[run + 1]]
        is_first = starts[run] == period
        count, _ = advance(
            unit, prices, period, is_first, True, before, functions[2], last
        )
        if count:
            cost = last[lowest_point(last[:count], 0.0), Y]
            _offer_stop(path, period + 1, cost, starts[run])


@kernel
def _extend_runs(
    unit: Unit, prices: Floats, period: int, functions: Floats, starts: Ints, ends: Ints
) -> int:
    """Take the runs through a period, and return how many are left.

    A run is dropped if another is nowhere dearer, and may stop as soon.
    """
    extended = functions[1]
    kept = first = 0
    for run in range(starts.size):
        before = functions[0][first : ends[run + 1]]
        first = ends[run + 1]
        is_first = starts[run] == period
        own = extended[ends[kept] :]
        count, _ = advance(
            unit, prices, period, is_first, False, before, functions[2], own
        )
        own = own[:count]
        if count == 0 or (kept and _is_beaten(own, extended, ends, kept)):
            continue
        if is_long_enough(unit, starts[run], period + 1):
            while kept and is_under(own, extended[ends[kept - 1] : ends[kept]]):
                kept -= 1
            copy(own, extended[ends[kept] :])
        starts[kept] = starts[run]
        ends[kept + 1] = ends[kept] + count
        kept += 1
    copy(extended[: ends[kept]], functions[0])
    return kept


@kernel
def _is_beaten(own: Floats, functions: Floats, ends: Ints, runs: int) -> bool:
    """Whether the oldest or the youngest of some earlier runs is nowhere dearer."""
    if is_under(functions[ends[runs - 1] : ends[runs]], own):
        return True
    return runs > 1 and is_under(functions[: ends[1]], own)
