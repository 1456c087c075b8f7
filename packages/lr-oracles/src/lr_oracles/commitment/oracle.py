"""The Lagrangian of unit commitment."""

import copy
from functools import cached_property

import numpy as np

from lr_instances import UnitCommitment
from lr_instances.arrays import Floats, Ints

from ..blocks.protocol import COST_ERROR
from ..blocks.units.fleet import ENERGY, OFF, ON, RESERVE, Fleet, allowed_moves
from ..blocks.units.forcing import force_units
from ..blocks.units.schedules import Schedules, schedule_units
from ..columns import FEASIBILITY, Columns
from ..lagrangian import Lagrangian, Priced, equal_rows
from ..protocols import Cuts, InfeasibleError
from ..rounding import rounding_error
from ..threads import Threads
from .cutting import Cutter
from .merit_order import merit_order
from .shortages import shortage, unmet_periods

# A thread is worth waking for this many periods of units.
_PERIODS_PER_THREAD = 5_000
# Multipliers of this many times their scale may be on their way to infinity.
_DIVERGING = 1e4
# What branching on a start or a stop gains, beside branching on a period of the run.
_SWITCH_WEIGHT = 0.3
# The periods that a heuristic lets go together.
_SPELL = 6


class CommitmentOracle(Lagrangian):
    """φ(λ, μ) = λ·demand + μ·reserves − the profits of all units and renewables.

    Its blocks are the sets of identical units, and then each period's renewables. Of
    narrower bounds it keeps those on the integers.

    Args:
        day: One for which `suits_kernels` holds.
        threads: The most to use.
    """

    family = "unit commitment"
    tightening_pays = False
    is_slow = True

    def __init__(self, day: UnitCommitment, threads: int) -> None:
        self.problem = day
        self.sense = day.sense
        self.rhs = np.concatenate([day.demand, day.reserves])
        self.lower = np.repeat([-np.inf, 0.0], day.periods)
        self.upper = np.full(self.rhs.size, np.inf)
        self._fleet = Fleet.of(day)
        self._most_threads = threads
        self._is_narrowed = False
        self._bounds = day.variable_bounds()
        self._allowed = allowed_moves(day, *map(day.layout.tables, self._bounds))
        given = day.piecewise_production, day.startup
        self._twins = equal_rows(_by_unit(*self._fleet[:2], *given, self._allowed))
        self._choose_units()
        self._cutter = Cutter(day, self._fleet, self._sources)
        self._prices, self._usual_price = merit_order(day, self._fleet, self._allowed)
        self._ceiling = self._dearest_cost()

    def _choose_units(self) -> None:
        """Of identical units that are allowed the same, only the first is solved."""
        day = self.problem
        self._sources = np.arange(day.units)
        for twins in self._twins:
            for same in equal_rows(_by_unit(self._allowed[twins])):
                self._sources[twins[same]] = twins[same[0]]
        solved = np.flatnonzero(self._sources == np.arange(day.units))
        threads = min(
            self._most_threads, solved.size * day.periods // _PERIODS_PER_THREAD
        )
        # Files list units by kind, and some kinds take far longer.
        self._order = solved[np.argsort(solved % max(threads, 1), kind="stable")]
        self._threads = Threads(threads, solved.size)

    def blocks(self) -> int:
        return self._cutter.blocks

    def variables(self) -> int:
        return self.problem.layout.size

    def variable_parts(self, parts: int) -> Ints:
        return self._cutter.variable_parts(parts)

    def twins(self) -> list[Ints]:
        layout = self.problem.layout
        variables = np.arange(layout.size).reshape(-1, self.problem.periods)
        owners = layout.row_owners()
        return [
            np.array([variables[owners == unit].ravel() for unit in units])
            for units in self._twins
        ]

    def variable_bounds(self) -> tuple[Floats, Floats]:
        return self._bounds

    def with_bounds(self, lower: Floats, upper: Floats) -> "CommitmentOracle":
        day = self.problem
        integers = slice(3 * day.units * day.periods)
        low, high = (bounds.copy() for bounds in self._bounds)
        low[integers] = np.maximum(low[integers], np.ceil(lower[integers]))
        high[integers] = np.minimum(high[integers], np.floor(upper[integers]))
        narrowed = copy.copy(self)
        narrowed._is_narrowed = True
        narrowed._bounds = low, high
        narrowed._allowed = allowed_moves(day, *map(day.layout.tables, (low, high)))
        narrowed._choose_units()
        return narrowed

    def _schedules(self, fleet: Fleet, prices: Floats) -> Schedules:
        """Those of the units that are solved, at prices of shape (2, periods)."""
        day = self.problem
        schedules = Schedules.empty(day.units, day.periods)
        task = self._order, fleet, self._allowed, prices, schedules
        self._threads.run(schedule_units, *task)
        is_stuck = schedules.bounds[self._sources] == np.inf
        if is_stuck.any():
            raise InfeasibleError(
                f"unit {day.unit_names[int(is_stuck.argmax())]!r} has no schedule that "
                "meets its initial state, its limits and must_run"
            )
        return schedules

    def penalties(self, multipliers: Floats) -> tuple[Floats, Floats]:
        """See `Fixable`. They are given for whether each unit is on."""
        day = self.problem
        prices = self._as_prices(self._checked(multipliers, 1))
        costs = np.full((day.units, 2, day.periods), np.inf)
        task = self._order, self._fleet, self._allowed, prices, costs
        self._threads.run(force_units, *task)
        costs = costs[self._sources]
        least = costs.min(axis=1)
        earnings = np.abs(prices).sum() * day.power_output_maximum[:, None]
        rises = (costs.max(axis=1) - least) * (1 - COST_ERROR)
        rises -= COST_ERROR * (np.abs(least) + earnings)
        x, losses = np.zeros((2, self.variables()))
        day.layout.tables(x).on[:] = costs[:, ON] < costs[:, OFF]
        day.layout.tables(losses).on[:] = rises.clip(min=0)
        return x, losses

    def guide(self) -> tuple[Floats, Ints]:
        """See `Guiding`. Dear starts matter most. A place is a unit or a spell."""
        day = self.problem
        weights = np.zeros(self.variables())
        tables = day.layout.tables(weights)
        least_cost = 0.1 * self._usual_price * day.power_output_maximum
        tables.on[:] = np.sqrt(np.abs(day.startup[:, 0, 1]) + least_cost)[:, None]
        tables.start[:] = tables.stop[:] = _SWITCH_WEIGHT * tables.on
        owners = day.layout.row_owners()
        spells = owners.max() + 1 + np.arange(day.periods) // _SPELL
        return weights, np.array(
            [owners.repeat(day.periods), np.tile(spells, owners.size)]
        )

    def _as_prices(self, multipliers: Floats) -> Floats:
        prices = multipliers.astype(np.float64).reshape(2, -1)
        prices[RESERVE] = prices[RESERVE].clip(min=0)
        return prices

    def _value(self, prices: Floats, schedules: Schedules) -> float:
        linear = prices.ravel() * self.rhs
        bounds = schedules.bounds[self._sources]
        renewables = -prices[ENERGY] * self._cutter.renewable_output(prices)
        terms = np.concatenate([linear, bounds, renewables])
        error = rounding_error(terms.size, float(np.abs(terms).sum()))
        return float(terms.sum()) - error

    def _price(self, multipliers: Floats, parts: int) -> Priced:
        prices = self._as_prices(multipliers)
        schedules = self._schedules(self._fleet, prices)
        value = self._value(prices, schedules)
        is_far = np.abs(prices).max() > _DIVERGING * self._usual_price
        if not self._is_narrowed and (is_far or value > self._ceiling):
            self._check_divergence(prices)
        found = prices, schedules, self._sources, parts
        slopes, heights = self._cutter.cuts(*found)

        def columns() -> Columns:
            return self._cutter.columns(*found)

        return Cuts(value, slopes, heights, np.arange(parts)), columns

    def _check_divergence(self, prices: Floats) -> None:
        """Farkas's lemma: without costs, φ > 0 shows that no mix meets the rows."""
        fleet = self._fleet.without_costs()

        def is_unmet(direction: Floats) -> bool:
            margin = FEASIBILITY * np.abs(direction.ravel()) @ self.row_sizes()
            return bool(
                self._value(direction, self._schedules(fleet, direction)) > margin
            )

        if cause := unmet_periods(prices, is_unmet):
            raise InfeasibleError(cause)

    def start(self) -> Floats:
        return np.append(self._prices, np.zeros(self._prices.size))

    def scale(self) -> Floats:
        return np.full(self.rhs.size, 0.1 * self._usual_price)

    def row_sizes(self) -> Floats:
        return self._row_sizes

    @cached_property
    def _row_sizes(self) -> Floats:
        day = self.problem
        highest = day.power_output_maximum
        least = float(np.median(highest[highest > 0])) if highest.any() else 1.0
        return np.maximum(np.abs(self.rhs), min(least, np.abs(self.rhs).max() or least))

    def value_size(self) -> float:
        return float(self._usual_price * self.row_sizes().sum())

    def _dearest_cost(self) -> float:
        day = self.problem
        tables = day.piecewise_production, day.startup
        dearest = sum(table[:, :, 1].max(axis=1).clip(min=0).sum() for table in tables)
        return float(1.001 * dearest * day.periods + 1e-3 * self.value_size())

    def ceiling(self) -> float:
        """See `Capped`."""
        return self._ceiling

    def obstacle(self) -> str | None:
        """See `Capped`."""
        return shortage(self.problem, self._allowed, is_whole=not self._is_narrowed)


def _by_unit(*arrays: np.ndarray) -> Floats:
    """Arrays whose first axis is the units', as one table."""
    return np.hstack([array.reshape(len(array), -1) for array in arrays])
