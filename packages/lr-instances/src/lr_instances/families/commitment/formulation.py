"""The MILP of pglib-uc (Morales-España et al., 2013; Sridhar et al., 2013).

Conditions on one variable are bounds, and rows that can't bind are left out.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ...arrays import Bools, Floats, Ints
from ...decomposition import NO_BLOCK
from ...milp import BlockMilp
from ...names import GridNames
from .data import Day
from .layout import Tables


class _Rows:
    """Collects tables of rows, each with a column for each period."""

    def __init__(self, periods: int) -> None:
        self._periods = periods
        self._count = 0
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.blocks: list[Ints] = []
        self.lower: list[Floats] = []
        self.upper: list[Floats] = []
        self.terms: list[list[np.ndarray]] = []

    def new(self, name: str, blocks: Ints, lower: ArrayLike, upper: ArrayLike) -> Ints:
        """Add a table with a row for each of `blocks`, and return its numbers."""
        shape = blocks.size, self._periods
        self.shapes[name] = shape
        self.blocks.append(blocks.repeat(self._periods))
        self.lower.append(np.broadcast_to(np.asarray(lower, float), shape).ravel())
        self.upper.append(np.broadcast_to(np.asarray(upper, float), shape).ravel())
        numbers = self._count + np.arange(blocks.size * self._periods).reshape(shape)
        self._count += numbers.size
        return numbers

    def add(self, rows: Ints, variables: Ints, factors: ArrayLike = 1.0) -> None:
        """Add terms. A vector of factors has one for each row of the tables."""
        columns = np.reshape(np.asarray(factors, float), (-1, 1))
        terms = np.broadcast_arrays(rows, variables, columns)
        self.terms.append([each.ravel() for each in terms])

    def add_window(
        self, rows: Ints, variables: Ints, first: Ints, stop: Ints, factor: float
    ) -> None:
        """Add the variables from `first` to `stop` − 1 periods earlier, by row."""
        for lag in range(min(int(stop.max(initial=0)), self._periods)):
            has_lag: Bools = (first <= lag) & (lag < stop)
            earlier = variables[has_lag, : self._periods - lag]
            self.add(rows[has_lag, lag:], earlier, factor)

    def matrix(self, variables: int) -> sparse.csr_array:
        rows, columns, entries = map(np.concatenate, zip(*self.terms, strict=True))
        return sparse.csr_array((entries, (rows, columns)), (self._count, variables))


def formulate(day: Day) -> BlockMilp:
    """See `UnitCommitment.to_milp`."""
    layout = day.layout
    x = layout.indices()
    rows = _Rows(day.periods)
    _add_system(day, x, rows)
    _add_switching(day, x, rows)
    _add_categories(day, x, rows)
    _add_output(day, x, rows)
    _add_ramps(day, x, rows)
    lower, upper = day.variable_bounds()
    blocks = np.concatenate(rows.blocks)
    return BlockMilp(
        costs=day.variable_costs(),
        matrix=rows.matrix(layout.size),
        row_lower=np.concatenate(rows.lower),
        row_upper=np.concatenate(rows.upper),
        lower=lower,
        upper=upper,
        integer=np.arange(layout.size) <= x.stop[-1, -1],
        dualised=blocks == NO_BLOCK,
        row_blocks=blocks,
        row_names=GridNames(**rows.shapes),
        variable_names=layout.names(),
        name=day.name,
    )


def _add_system(day: Day, x: Tables, rows: _Rows) -> None:
    dualised = np.array([NO_BLOCK])
    demand = rows.new("demand", dualised, day.demand, day.demand)
    rows.add(demand, x.on, day.power_output_minimum)
    rows.add(demand, x.above)
    rows.add(demand, x.renewable)
    rows.add(rows.new("reserve", dualised, day.reserves, np.inf), x.reserve)
    rows.shapes.update(demand=(day.periods,), reserve=(day.periods,))


def _in_first_period(values: Floats | Bools, periods: int) -> Floats:
    return np.outer(values, np.arange(periods) == 0).astype(np.float64)


def _add_switching(day: Day, x: Tables, rows: _Rows) -> None:
    units = np.arange(day.units)
    before = _in_first_period(day.unit_on_t0, day.periods)
    switch = rows.new("switch", units, before, before)
    rows.add(switch, x.on)
    rows.add(switch[:, 1:], x.on[:, :-1], -1)
    rows.add(switch, x.start, -1)
    rows.add(switch, x.stop)

    now = np.zeros(day.units, np.int64)
    stays_up = rows.new("up_time", units, -np.inf, 0)
    rows.add(stays_up, x.on, -1)
    rows.add_window(stays_up, x.start, now, day.time_up_minimum.clip(min=1), 1)
    stays_down = rows.new("down_time", units, -np.inf, 1)
    rows.add(stays_down, x.on)
    rows.add_window(stays_down, x.stop, now, day.time_down_minimum.clip(min=1), 1)


def _add_categories(day: Day, x: Tables, rows: _Rows) -> None:
    owners, ranks = day.layout.category_owners()
    paid = rows.new("start_cost", np.arange(day.units), 0, 0)
    rows.add(paid, x.start, -1)
    rows.add(paid[owners], x.category)

    is_warm = ranks < day.layout.categories[owners] - 1
    owners = owners[is_warm]
    lags = day.startup[:, :, 0].astype(np.int64)
    first = lags[owners, ranks[is_warm]]
    stop = lags[owners, ranks[is_warm] + 1]
    # While the window reaches back before the day, the category's bound decides.
    is_early = np.arange(1, day.periods + 1) < stop[:, None]
    warmth = rows.new("warmth", owners, -np.inf, is_early)
    rows.add(warmth, x.category[is_warm])
    rows.add_window(warmth, x.stop[owners], first, stop, -1)


def _add_output(day: Day, x: Tables, rows: _Rows) -> None:
    units = np.arange(day.units)
    owners, ranks = day.layout.point_owners()
    outputs = day.piecewise_production[:, :, 0]
    curve = rows.new("curve", units, 0, 0)
    rows.add(curve, x.above, -1)
    rows.add(curve[owners], x.point, outputs[owners, ranks] - outputs[owners, 0])
    weights = rows.new("weights", units, 0, 0)
    rows.add(weights, x.on, -1)
    rows.add(weights[owners], x.point)

    def headroom(name: str, chosen: Ints) -> Ints:
        numbers = rows.new(name, chosen, -np.inf, 0)
        rows.add(numbers, x.above[chosen])
        rows.add(numbers, x.reserve[chosen])
        rows.add(numbers, x.on[chosen], -day.spans[chosen])
        return numbers

    lost = (day.power_output_maximum - day.ramp_startup_limit).clip(min=0)
    rows.add(headroom("start_limit", units), x.start, lost)
    lost = day.power_output_maximum - day.ramp_shutdown_limit
    chosen = np.flatnonzero(lost > 0)
    rows.add(headroom("stop_limit", chosen)[:, :-1], x.stop[chosen, 1:], lost[chosen])


def _add_ramps(day: Day, x: Tables, rows: _Rows) -> None:
    before = _in_first_period(day.initial_above, day.periods)
    limits = day.ramp_up_limit[:, None] + before
    chosen = np.flatnonzero(np.minimum(limits[:, 0], day.ramp_up_limit) < day.spans)
    rise = rows.new("ramp_up", chosen, -np.inf, limits[chosen].clip(min=0))
    rows.add(rise, x.above[chosen])
    rows.add(rise, x.reserve[chosen])
    rows.add(rise[:, 1:], x.above[chosen, :-1], -1)

    limits = day.ramp_down_limit[:, None] - before
    chosen = np.flatnonzero(day.ramp_down_limit < day.spans)
    fall = rows.new("ramp_down", chosen, -np.inf, limits[chosen])
    rows.add(fall, x.above[chosen], -1)
    rows.add(fall[:, 1:], x.above[chosen, :-1])
