"""A day of power plants and demand, with the fields of pglib-uc."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ...arrays import (
    LARGEST,
    Bools,
    Floats,
    Ints,
    floats,
    indices,
    mask,
    require,
    store,
)
from ...errors import EntryError, InputError
from ...names import GridNames
from ...sense import Sense
from .layout import Layout

MOST_PERIODS = 1_000
MOST_POINTS = 100
MOST_ENTRIES = 200_000_000
# Outputs that agree on paper may differ by this share of their size.
ON_PAPER = 1e-12
# Files round their cost curves, whose ends may miss the output's by this share.
_ROUNDING = 1e-6
_LONGEST_TIME = 2**53

RAMPS = "ramp_up_limit", "ramp_down_limit", "ramp_startup_limit", "ramp_shutdown_limit"
TIMES = "time_up_minimum", "time_down_minimum", "time_up_t0", "time_down_t0"
# Stands for a field that is worked out from the others.
_DEFAULT: Any = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Day:
    """The data of a `UnitCommitment`, which it checks and copies."""

    sense: ClassVar[Sense] = Sense.MIN

    demand: Floats
    reserves: Floats = _DEFAULT
    piecewise_production: Floats
    startup: Floats = _DEFAULT
    power_output_minimum: Floats = _DEFAULT
    power_output_maximum: Floats = _DEFAULT
    ramp_up_limit: Floats = _DEFAULT
    ramp_down_limit: Floats = _DEFAULT
    ramp_startup_limit: Floats = _DEFAULT
    ramp_shutdown_limit: Floats = _DEFAULT
    time_up_minimum: Ints = _DEFAULT
    time_down_minimum: Ints = _DEFAULT
    must_run: Bools = _DEFAULT
    unit_on_t0: Bools = _DEFAULT
    power_output_t0: Floats = _DEFAULT
    time_up_t0: Ints = _DEFAULT
    time_down_t0: Ints = _DEFAULT
    renewable_minimum: Floats = _DEFAULT
    renewable_maximum: Floats = _DEFAULT
    unit_names: Sequence[str] = ()
    renewable_names: Sequence[str] = ()
    name: str = "unit commitment"

    def __post_init__(self) -> None:
        with self._naming_entries():
            self._store_system()
            self._store_curves()
            self._store_limits()
            self._store_initial_state()
        if self.entries > MOST_ENTRIES:
            raise InputError(
                f"its MILP would have about {self.entries:,} entries, "
                f"but the limit is {MOST_ENTRIES:,}"
            )

    def _given(self, name: str, default: object) -> Any:
        value = getattr(self, name)
        return default if value is None else value

    @contextmanager
    def _naming_entries(self) -> Iterator[None]:
        """Say which unit and period a bad entry is of."""
        try:
            yield
        except EntryError as error:
            name = error.field
            first = error.index[0]
            if name in ("demand", "reserves"):
                place = f"{name} in period {first + 1}"
            elif name.startswith("renewable"):
                name = name.replace("renewable", "power_output")
                place = f"{name} in period {error.index[1] + 1}"
                place = f"renewable {self.renewable_names[first]!r}: {place}"
            else:
                place = f"unit {self.unit_names[first]!r}: {name}"
            raise InputError(f"{place} {error.cause}") from None

    def _store_system(self) -> None:
        demand = floats("demand", self.demand, (None,))
        check_periods(demand.size)
        highest = self._given("renewable_maximum", np.empty((0, demand.size)))
        for kind, rows in ("unit", self.piecewise_production), ("renewable", highest):
            store(self, **{f"{kind}_names": self._checked_names(kind, rows)})
        if not self.unit_names:
            raise InputError("unit commitment needs at least one thermal unit")
        shape = len(self.renewable_names), demand.size
        highest = floats("renewable_maximum", highest, shape)
        lowest = floats("renewable_minimum", self._given("renewable_minimum", 0), shape)
        require(lowest <= highest, "renewable_minimum", lowest, "passes the maximum")
        reserves = self._given("reserves", 0)
        store(
            self,
            demand=demand,
            reserves=floats("reserves", reserves, demand.shape, signed=False),
            renewable_minimum=lowest,
            renewable_maximum=highest,
        )

    def _checked_names(self, kind: str, rows: Any) -> tuple[str, ...]:
        if not np.iterable(rows):
            raise InputError(f"the {kind}s need a table each, not {rows!r}")
        count = len(list(rows))
        names = getattr(self, f"{kind}_names")
        names = tuple(map(str, names if len(names) else GridNames(**{kind: (count,)})))
        if len(set(names)) != count or len(names) != count:
            raise InputError(f"{kind}_names needs {count} different names")
        return names

    def _store_curves(self) -> None:
        curves = self._padded("piecewise_production", self.piecewise_production)
        outputs = curves[:, :, 0]
        cause = "must not be under the point before"
        is_rising = np.diff(outputs) >= 0
        require(is_rising, "an mw of piecewise_production", outputs[:, 1:], cause)
        for end, point, side in (0, "first", "minimum"), (-1, "last", "maximum"):
            name = f"power_output_{side}"
            given = self._given(name, outputs[:, end])
            output = floats(name, given, (self.units,), signed=False)
            agrees = np.abs(output - outputs[:, end]) <= _ROUNDING * (1 + output)
            cause = f"must be the mw of the {point} point of piecewise_production"
            require(agrees, name, output, cause)
            store(self, **{name: output})
        lowest = self.power_output_minimum
        cause = "passes power_output_maximum"
        require(self.spans >= 0, "power_output_minimum", lowest, cause)

        free = np.broadcast_to([[1.0, 0.0]], (self.units, 1, 2))
        startup = self._padded("startup", self._given("startup", free))
        lags = startup[:, :, 0]
        is_whole = (lags % 1 == 0) & (lags >= 0) & (lags < _LONGEST_TIME)
        require(is_whole, "a lag of startup", lags, "must be a whole number from 0")
        is_padding = np.arange(1, lags.shape[1]) >= _lengths(startup)[:, None]
        is_rising = (np.diff(lags) > 0) | is_padding
        cause = "must be longer than the one before"
        require(is_rising, "a lag of startup", lags[:, 1:], cause)
        store(self, piecewise_production=curves, startup=startup)

    def _padded(self, name: str, tables: Any) -> Floats:
        """Each unit's pairs, with the last repeated to make them all as many."""
        if not np.iterable(tables) or len(tables := list(tables)) != self.units:
            raise InputError(f"{name} needs a table for each of {self.units} units")
        checked = []
        for unit, table in enumerate(tables):
            try:
                pairs = np.asarray(table, np.float64)
            except (TypeError, ValueError):
                pairs = np.empty(0)
            if pairs.shape[1:] != (2,) or not 1 <= len(pairs) <= MOST_POINTS:
                cause = f"must hold from 1 to {MOST_POINTS} pairs of numbers"
                raise EntryError(name, (unit,), cause)
            checked.append(pairs)
        counts = np.array([len(pairs) for pairs in checked])
        places = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
        padded = np.concatenate(checked)[(counts.cumsum() - counts)[:, None] + places]
        padded = padded[:, : _lengths(padded).max()]
        return floats(f"a number of {name}", padded, padded.shape)

    def _store_limits(self) -> None:
        shape = (self.units,)
        for name in RAMPS:
            given = self._given(name, np.inf)
            limits = floats(name, given, shape, signed=False, infinite=True)
            limits = np.where(limits < LARGEST, limits, self.power_output_maximum)
            store(self, **{name: floats(name, limits, shape)})
        self._store_times(time_up_minimum=1, time_down_minimum=1)
        for name in "must_run", "unit_on_t0":
            store(self, **{name: mask(name, self._given(name, False), self.units)})

    def _store_times(self, **defaults: object) -> None:
        for name, default in defaults.items():
            times = indices(name, self._given(name, default), self.units, _LONGEST_TIME)
            store(self, **{name: times})

    def _store_initial_state(self) -> None:
        is_on = self.unit_on_t0
        cold = np.maximum(self.time_down_minimum, self.startup[:, -1, 0])
        self._store_times(
            time_up_t0=is_on * self.time_up_minimum, time_down_t0=~is_on * cold
        )
        name = "power_output_t0"
        given = self._given(name, is_on * self.power_output_minimum)
        output = floats(name, given, (self.units,), signed=False)
        store(self, power_output_t0=output)
        above = self.initial_above
        cause = "passes power_output_maximum"
        require(above <= self.spans + self.slacks, name, output, cause)
        cause = "is more than ramp_up_limit under power_output_minimum"
        require(above + self.ramp_up_limit >= -self.slacks, name, output, cause)

    @property
    def units(self) -> int:
        """The number of thermal units."""
        return len(self.unit_names)

    @property
    def renewables(self) -> int:
        """The number of renewable generators."""
        return len(self.renewable_names)

    @property
    def periods(self) -> int:
        """The number of periods."""
        return self.demand.size

    @property
    def spans(self) -> Floats:
        """By unit, its maximum less its minimum."""
        return self.power_output_maximum - self.power_output_minimum

    @property
    def initial_above(self) -> Floats:
        """By unit, its output above the minimum before the first period."""
        return self.unit_on_t0 * (self.power_output_t0 - self.power_output_minimum)

    @property
    def slacks(self) -> Floats:
        """By unit, how far rounding may carry its output past a limit."""
        return ON_PAPER * (self.power_output_t0 + self.power_output_minimum)

    @cached_property
    def layout(self) -> Layout:
        """Where each kind of variable lies in `to_milp()`."""
        counts = _lengths(self.piecewise_production), _lengths(self.startup)
        return Layout(self.periods, self.renewables, *counts)

    @property
    def multiplier_names(self) -> GridNames:
        """demand_1, demand_2, …, reserve_1, …"""
        return GridNames(demand=(self.periods,), reserve=(self.periods,))

    @property
    def entries(self) -> int:
        """About how many entries the matrix of `to_milp()` has."""
        times = self.time_up_minimum, self.time_down_minimum, self.startup[:, -1, 0]
        windows = int(np.minimum(times, self.periods).sum())
        return 3 * self.layout.size + windows * self.periods

    def describe(self) -> dict[str, str | int]:
        """The family and its sizes."""
        ramps = np.minimum(self.ramp_up_limit, self.ramp_down_limit)
        return {
            "family": "unit commitment",
            "periods": self.periods,
            "thermal units": self.units,
            "must-run units": int(self.must_run.sum()),
            "units that ramps limit": int((ramps < self.spans).sum()),
            "renewables": self.renewables,
        }

    def variable_bounds(self) -> tuple[Floats, Floats]:
        """The bounds of `to_milp()`, which hold the initial state and `must_run`."""
        layout = self.layout
        lower = np.zeros(layout.size)
        upper = np.ones(layout.size)
        low = layout.tables(lower)
        high = layout.tables(upper)
        period = np.arange(self.periods)
        was_on = self.unit_on_t0[:, None]
        stays_on = period < (self.time_up_minimum - self.time_up_t0)[:, None]
        stays_off = period < (self.time_down_minimum - self.time_down_t0)[:, None]
        low.on[:] = self.must_run[:, None] | (was_on & stays_on)
        high.on[:] = was_on | ~stays_off
        last_output = np.minimum(
            self.ramp_shutdown_limit - self.power_output_minimum, self.ramp_down_limit
        )
        may_stop = self.initial_above <= last_output + self.slacks
        high.stop[:, 0] = self.unit_on_t0 & may_stop
        high.above[:] = high.reserve[:] = self.spans[:, None]
        low.renewable[:] = self.renewable_minimum
        high.renewable[:] = self.renewable_maximum

        # Until a category's window fits within the day, the initial state decides it.
        owners, ranks = layout.category_owners()
        is_coldest = ranks == layout.categories[owners] - 1
        ends = self.startup[owners, np.where(is_coldest, ranks, ranks + 1), :1]
        has_cooled = period + self.time_down_t0[owners, None] >= ends
        high.category[:] = is_coldest[:, None] | ~has_cooled | (period + 1 >= ends)
        return lower, upper

    def thermal_output(self, values: Floats) -> Floats:
        """By unit and period, its output with the minimum, in a solution."""
        x = self.layout.tables(values)
        return np.asarray(x.on * self.power_output_minimum[:, None] + x.above)

    def variable_costs(self) -> Floats:
        """The costs of `to_milp()`."""
        layout = self.layout
        costs = np.zeros(layout.size)
        tables = layout.tables(costs)
        curves = self.piecewise_production
        owners, ranks = layout.point_owners()
        tables.on[:] = curves[:, :1, 1]
        tables.point[:] = (curves[owners, ranks, 1] - curves[owners, 0, 1])[:, None]
        tables.category[:] = self.startup[layout.category_owners()][:, 1:]
        return costs


def check_periods(periods: int) -> None:
    """Refuse a horizon that is empty, or too long."""
    if not 1 <= periods <= MOST_PERIODS:
        raise InputError(
            f"has {periods:,} periods, but needs from 1 to {MOST_PERIODS:,}"
        )


def _lengths(padded: Floats) -> Ints:
    """By unit, how many pairs its table has before the last is repeated."""
    differs = (padded[:, 1:] != padded[:, :-1]).any(axis=2)
    ends = differs * np.arange(1, padded.shape[1])
    return np.asarray(1 + ends.max(axis=1, initial=0))
