"""A day's thermal units, as the kernels take them."""

from typing import NamedTuple

import numpy as np

from lr_instances import UnitCommitment
from lr_instances.arrays import Bools, Floats, Ints
from lr_instances.families.commitment.layout import Tables

from ...jit import allocating_kernel, kernel
from .convex import SLOPE, X, Y, put

# The rows of a unit's table of what it may do in each period.
ON, OFF, START, STOP = 0, 1, 2, 3
# The rows of the prices.
ENERGY, RESERVE = 0, 1


class Unit(NamedTuple):
    """One unit. All outputs but the minimum are measured from it.

    Attributes:
        minimum, span: Its output while it is on.
        up, down: Its ramps.
        start_cap, stop_cap: The most output and reserve in a run's first and last
            period.
        initial: Its output before the first period.
        slack: How far rounding may carry its output past a limit.
        up_time, down_time: Its minimum times, at least 1.
        was_on, time_down: Its state before the first period.
        curve: The cost of a period, as a convex function.
        categories: A row (lag, cost) for each.
    """

    minimum: float
    span: float
    up: float
    down: float
    start_cap: float
    stop_cap: float
    initial: float
    slack: float
    up_time: int
    down_time: int
    was_on: bool
    time_down: int
    curve: Floats
    categories: Floats


class Fleet(NamedTuple):
    """A row of each array for each unit.

    Attributes:
        reals, wholes: The numbers of `Unit`; then the lengths of its two tables.
        curves, categories: Those tables, padded.
        points: By breakpoint of a curve, which of the unit's given points it is.
    """

    reals: Floats
    wholes: Ints
    curves: Floats
    categories: Floats
    points: Ints

    @classmethod
    def of(cls, day: UnitCommitment) -> "Fleet":
        spans = day.spans
        lowest = day.power_output_minimum
        # A ramp of 1e9 would cost the functions their digits.
        longest = day.power_output_maximum
        reals = [
            lowest,
            spans,
            np.minimum(day.ramp_up_limit, longest),
            np.minimum(day.ramp_down_limit, longest),
            np.minimum(day.ramp_startup_limit - lowest, spans),
            np.minimum(day.ramp_shutdown_limit - lowest, spans),
            np.minimum(day.initial_above, spans),
            day.slacks,
        ]
        given = day.piecewise_production.copy()
        curves = np.zeros((*given.shape[:2], 3))
        points = np.zeros(given.shape[:2], np.int64)
        lengths = np.zeros(day.units, np.int64)
        _lower_hulls(given, curves, points, lengths)
        wholes = [
            day.time_up_minimum.clip(1, day.periods + 1),
            day.time_down_minimum.clip(1, day.periods + 1),
            day.unit_on_t0,
            day.time_down_t0,
            lengths,
            day.layout.categories,
        ]
        tables = np.column_stack(reals), np.column_stack(wholes)
        return cls(*tables, curves, day.startup.copy(), points)

    def without_costs(self) -> "Fleet":
        return self._replace(
            curves=self.curves * [1, 0, 0], categories=self.categories * [1, 0]
        )


def suits_kernels(day: UnitCommitment) -> bool:
    """Whether the cost of every start follows from the last shutdown alone.

    In the MILP any shutdown within a category's window allows it. An earlier one can
    matter only if a colder start is cheaper, or if the last is too recent for any.
    """
    lags, costs = day.startup.transpose(2, 0, 1)
    down_times = day.time_down_minimum.clip(min=1)
    is_odd = (lags[:, 0] > down_times) | (np.diff(costs) < 0).any(axis=1)
    two_fit = 2 * down_times + day.time_up_minimum.clip(min=1) < lags[:, -1]
    return not (is_odd & two_fit & (day.layout.categories > 1)).any()


def allowed_moves(day: UnitCommitment, lower: Tables, upper: Tables) -> Bools:
    """What bounds on the integers leave each unit, with shape (units, 4, periods)."""
    starts = lower.start > 0
    stops = lower.stop > 0
    on = (upper.on >= 1) & ~stops
    off = (lower.on <= 0) & ~starts
    on[:, :-1] &= ~starts[:, 1:]
    off[:, :-1] &= ~stops[:, 1:]
    on[:, 0] &= ~(starts[:, 0] & day.unit_on_t0)
    off[:, 0] &= ~(stops[:, 0] & ~day.unit_on_t0)
    return np.stack([on, off, upper.start >= 1, upper.stop >= 1], axis=1)


@allocating_kernel
def unit_of(fleet: Fleet, number: int) -> Unit:
    """It returns arrays, so its callers must count references as it does."""
    reals = fleet.reals[number]
    wholes = fleet.wholes[number]
    return Unit(
        reals[0],
        reals[1],
        reals[2],
        reals[3],
        reals[4],
        reals[5],
        reals[6],
        reals[7],
        wholes[0],
        wholes[1],
        wholes[2] != 0,
        wholes[3],
        fleet.curves[number][: wholes[4]],
        fleet.categories[number][: wholes[5]],
    )


@kernel
def _lower_hulls(given: Floats, curves: Floats, points: Ints, lengths: Ints) -> None:
    """Andrew's monotone chain, on points (output, cost) in the order of output."""
    for unit in range(len(given)):
        curve = curves[unit]
        count = 0
        for point in range(given.shape[1]):
            x = given[unit, point, 0] - given[unit, 0, 0]
            y = given[unit, point, 1]
            if count and x == curve[count - 1, X]:
                if y >= curve[count - 1, Y]:
                    continue
                count -= 1
            while count:
                slope = (y - curve[count - 1, Y]) / (x - curve[count - 1, X])
                if count == 1 or slope > curve[count - 2, SLOPE]:
                    curve[count - 1, SLOPE] = slope
                    break
                count -= 1
            put(curve, count, x, y, 0.0)
            points[unit, count] = point
            count += 1
        lengths[unit] = count
