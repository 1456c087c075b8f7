"""From the units' schedules to cuts, and to columns over the MILP's variables."""

from typing import NamedTuple

import numpy as np

from lr_instances import UnitCommitment
from lr_instances.arrays import Floats, Ints

from ..blocks.units.convex import X, piece_at
from ..blocks.units.fleet import ENERGY, RESERVE, Fleet, unit_of
from ..blocks.units.schedules import IS_OFF, Schedules
from ..columns import Columns
from ..jit import allocating_kernel, kernel

# A period of a unit has at most: on, a start and its category, two outputs, two points.
_MOST_NONZEROS = 7


class _Deal(NamedTuple):
    """The part of each unit and of each period's renewables; and the units by part."""

    units: Ints
    periods: Ints
    order: Ints


class Cutter:
    """Deals the units, and the renewables by period, out to the parts of φ.

    Args:
        day, fleet: The units.
        classes: By unit, the first that is identical to it. They share a part.

    Attributes:
        blocks: How many summands φ has.
    """

    def __init__(self, day: UnitCommitment, fleet: Fleet, classes: Ints) -> None:
        self._day = day
        self._fleet = fleet
        self._classes = np.unique(classes, return_inverse=True)[1]
        self._distinct = int(self._classes.max()) + 1
        self._flexible = (day.renewable_minimum < day.renewable_maximum).any(axis=0)
        self.blocks = self._distinct + int(self._flexible.sum())
        self._deals: dict[int, _Deal] = {}
        layout = day.layout
        x = layout.indices()
        points = x.point[layout.points.cumsum() - layout.points]
        categories = x.category[layout.categories.cumsum() - layout.categories]
        self._firsts = np.column_stack(
            [each[:, 0] for each in (*x[:5], points, categories)]
        )
        self._renewables = x.renewable.copy()
        ranges = day.renewable_minimum, day.renewable_maximum
        self._totals = np.sum(ranges, axis=1)
        # Reserve that is worth nothing is held only so far, or 1e9 would swamp the
        # cuts.
        self._enough = float(np.abs(day.demand).max() + day.reserves.max())

    def _deal(self, parts: int) -> _Deal:
        if parts not in self._deals:
            groups = parts - 1
            flexible = self.blocks - self._distinct
            for_periods = min(flexible, max(groups - self._distinct, groups // 8))
            for_units = groups - for_periods
            units = self._classes % max(for_units, 1)
            ranks = self._flexible.cumsum() - 1
            periods = for_units + ranks * for_periods // max(flexible, 1)
            periods[~self._flexible] = groups
            self._deals[parts] = _Deal(units, periods, np.argsort(units, kind="stable"))
        return self._deals[parts]

    def variable_parts(self, parts: int) -> Ints:
        day = self._day
        deal = self._deal(parts)
        owners = day.layout.row_owners().clip(max=day.units - 1)
        result: Ints = deal.units[owners].repeat(day.periods)
        day.layout.tables(result).renewable[:] = deal.periods
        return result

    def renewable_output(self, prices: Floats) -> Floats:
        """By period, what all the renewables give at those prices."""
        return np.asarray(np.where(prices[ENERGY] > 0, *self._totals[::-1]))

    def cuts(
        self, prices: Floats, schedules: Schedules, sources: Ints, parts: int
    ) -> tuple[Floats, Floats]:
        """The slopes and the heights. `sources` is by unit, the one solved for it."""
        day = self._day
        deal = self._deal(parts)
        slopes = np.zeros((parts, 2, day.periods))
        _hold_less(prices, schedules, sources, self._enough)
        _subtract_units(self._fleet, schedules, sources, deal.units, slopes)
        heights = np.bincount(deal.units, schedules.costs[sources], parts)
        renewable = self.renewable_output(prices)
        slopes[deal.periods, ENERGY, np.arange(day.periods)] -= renewable
        heights -= np.bincount(deal.periods, prices[ENERGY] * renewable, parts)
        slopes[-1] += day.demand, day.reserves
        heights[-1] += prices[ENERGY] @ day.demand + prices[RESERVE] @ day.reserves
        return slopes.reshape(parts, -1), heights.astype(np.float64)

    def columns(
        self, prices: Floats, schedules: Schedules, sources: Ints, parts: int
    ) -> Columns:
        """The solution behind each of `cuts`."""
        day = self._day
        deal = self._deal(parts)
        is_paid = prices[ENERGY] > 0
        renewable = np.where(is_paid, day.renewable_maximum, day.renewable_minimum)
        size = _MOST_NONZEROS * schedules.states.size + renewable.size
        columns = Columns(
            np.zeros(parts + 1, np.int64), np.empty(size, np.int64), np.empty(size)
        )
        renewables = self._renewables, renewable
        _list_all(
            self._fleet, self._firsts, schedules, sources, *renewables, deal, columns
        )
        starts, variables, values = columns
        return Columns(starts, variables[: starts[-1]], values[: starts[-1]])


@kernel
def _hold_less(
    prices: Floats, schedules: Schedules, sources: Ints, most: float
) -> None:
    for unit in sources:
        for period in range(prices.shape[1]):
            if schedules.reserve[unit, period] > most and prices[RESERVE, period] == 0:
                schedules.reserve[unit, period] = most


@allocating_kernel
def _subtract_units(
    fleet: Fleet, schedules: Schedules, sources: Ints, parts: Ints, slopes: Floats
) -> None:
    for unit in range(sources.size):
        source = sources[unit]
        minimum = unit_of(fleet, source).minimum
        slope = slopes[parts[unit]]
        for period in range(slope.shape[1]):
            if schedules.states[source, period] != IS_OFF:
                slope[ENERGY, period] -= minimum + schedules.above[source, period]
                slope[RESERVE, period] -= schedules.reserve[source, period]


@kernel
def _append(columns: Columns, count: int, variable: int, value: float) -> int:
    if value == 0:
        return count
    columns.variables[count] = variable
    columns.values[count] = value
    return count + 1


@kernel
def _list_all(
    fleet: Fleet,
    firsts: Ints,
    schedules: Schedules,
    sources: Ints,
    renewables: Ints,
    outputs: Floats,
    deal: _Deal,
    columns: Columns,
) -> None:
    count = place = 0
    for part in range(columns.starts.size - 1):
        while place < deal.order.size and deal.units[deal.order[place]] == part:
            unit = deal.order[place]
            count = _list_unit(
                fleet, firsts[unit], schedules, sources[unit], columns, count
            )
            place += 1
        for period in range(deal.periods.size):
            if deal.periods[period] == part:
                for row in range(len(outputs)):
                    variable = renewables[row, period]
                    count = _append(columns, count, variable, outputs[row, period])
        columns.starts[part + 1] = count


@allocating_kernel
def _list_unit(
    fleet: Fleet,
    firsts: Ints,
    schedules: Schedules,
    source: int,
    columns: Columns,
    count: int,
) -> int:
    """Append a schedule's nonzeros, given the unit's first variable of each kind."""
    on, start, stop, above, reserve, point, category = firsts
    unit = unit_of(fleet, source)
    states = schedules.states[source]
    periods = states.size
    was_on = unit.was_on
    for period in range(periods):
        if states[period] == IS_OFF:
            count = _append(columns, count, stop + period, 1.0 * was_on)
            was_on = False
            continue
        was_on = True
        output = schedules.above[source, period]
        count = _append(columns, count, on + period, 1.0)
        count = _append(columns, count, above + period, output)
        count = _append(
            columns, count, reserve + period, schedules.reserve[source, period]
        )
        if states[period] >= 0:
            count = _append(columns, count, start + period, 1.0)
            paid = category + states[period] * periods + period
            count = _append(columns, count, paid, 1.0)
        piece = piece_at(unit.curve, output, 0)
        share = 0.0
        if output > unit.curve[piece, X]:
            length = unit.curve[piece + 1, X] - unit.curve[piece, X]
            share = (output - unit.curve[piece, X]) / length
            upper = point + fleet.points[source, piece + 1] * periods + period
            count = _append(columns, count, upper, share)
        lower = point + fleet.points[source, piece] * periods + period
        count = _append(columns, count, lower, 1 - share)
    return count
