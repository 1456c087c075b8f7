"""The one place that calls the oracle, and so the one recorder of bounds."""

import math
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lr_instances import Sense
from lr_instances.arrays import Floats, floats, require
from lr_oracles.clock import Deadline
from lr_oracles.columns import ColumnPool, Columns, Mix
from lr_oracles.protocols import (
    EXACT,
    Capped,
    Cuts,
    Demand,
    Fixable,
    OnDemand,
    Oracle,
    Recalling,
    Recoverable,
    Scaled,
    Separable,
    Sized,
    Witnessed,
    offers,
)

from ..result import History, Progress, Status
from .calibration import RowUnits, calibrate
from .memory import Memory, leading, whole_solution
from .plain_oracle import OracleError, only_cut
from .stopping import Bracket, Criterion, Stop, rise_within_box
from .vectors import inner

Callback = Callable[[Progress], object]

# A value counts as 0 if it is under this share of the objective's usual terms.
_ZERO = 1e-10
# Where an oracle doesn't know its rows' sizes, a row that all the cuts of a mix meet
# but for rounding is measured by this share of its largest subgradient.
_LEAST_SPREAD = 1e-4


class Visit(NamedTuple):
    """One call of the oracle. `columns` holds one for each cut, if they were wanted."""

    point: Floats
    cuts: Cuts
    columns: Columns | None = None


def _has_gap(cuts: Cuts) -> bool:
    height = cuts.heights[leading(cuts)].sum()
    return bool(height - cuts.value > 1e-10 * abs(cuts.value))


class Driver:
    """A method's only way to the oracle. It keeps the best bound, and the best proof.

    Everything here is in the oracle's terms, so φ is to be maximised. A call raises
    `Stop` before it is made, never after, so that a method's state has taken in all
    that the oracle said.

    Args:
        oracle: The function.
        criterion: When to stop.
        deadline: When to stop in any case. The starts are evaluated all the same.
        callback: Told of every call. Returning True stops the search.
        keeps_columns: Whether methods should fill `pool`. It needs a `Recoverable`.

    Attributes:
        starts: The points for `begin` to try.
        reserve: From the best value of those, to one more point or None.
        between_calls: Called before each call but those for the starts.
        memory: The blocks' solutions in the latest calls that gave their columns.
        lower, upper: The box.
        scale: The unit of each multiplier. The array is replaced if it changes.
        row_sizes: The usual size of each dualised row, if the oracle knows them.
        bracket: The best value and the best ceiling so far.
        multipliers: Where that value was found.
        pool: The columns behind the method's cuts, if they are kept.
    """

    def __init__(
        self,
        oracle: Oracle,
        criterion: Criterion,
        deadline: Deadline | None = None,
        callback: Callback | None = None,
        *,
        keeps_columns: bool = False,
    ) -> None:
        self.began = time.perf_counter()
        self.oracle = oracle
        self.criterion = criterion
        self.deadline = deadline or Deadline()
        self.sense = Sense(getattr(oracle, "sense", Sense.MIN))
        self.lower = floats("the oracle's lower", oracle.lower, (None,), infinite=True)
        shape = self.lower.shape
        self.upper = floats("the oracle's upper", oracle.upper, shape, infinite=True)
        is_ordered = self.lower <= self.upper
        require(is_ordered, "the oracle's lower", self.lower, "must not pass its upper")
        self.is_boxed = bool(np.isfinite([self.lower, self.upper]).any())
        self.separable = oracle if offers(oracle, Separable) else None
        self.recoverable = oracle if offers(oracle, Recoverable) else None
        self._on_demand = oracle if offers(oracle, OnDemand) else None
        self._remembers = offers(oracle, Recalling) or offers(oracle, Fixable)
        self.pool = None
        if keeps_columns and self.recoverable:
            self.pool = ColumnPool(self.recoverable.variables())

        self.multipliers = np.zeros(shape).clip(self.lower, self.upper)
        self.starts: Sequence[Floats] = [self.multipliers]
        self.reserve: Callable[[float], Floats | None] = lambda _: None
        self.between_calls: Callable[[], object] = bool
        self.memory = Memory()
        self.bracket = Bracket()
        self.row_sizes = None
        if offers(oracle, Sized):
            self.bracket = Bracket(zero=_ZERO * oracle.value_size())
            self.row_sizes = floats("the oracle's row sizes", oracle.row_sizes(), shape)
        self.scale = np.ones(shape)
        self._needs_scale = True
        if offers(oracle, Scaled):
            self._needs_scale = False
            self.scale = floats(
                "the oracle's scale", oracle.scale(), shape, infinite=True
            )
            is_positive = (self.scale > 0) & (self.scale < np.inf)
            require(is_positive, "the oracle's scale", self.scale, "must be positive")
        knows_units = not self._needs_scale and self.row_sizes is not None
        self._row_units = None if knows_units else RowUnits(shape[0])
        # For an oracle without a scale: scale × row units, once that is known.
        self._distance: float | None = None
        self._callback = callback
        self._is_halted = False
        # Whether the best value may be under φ, since no more was demanded.
        self._is_rough = False
        self._proof: Callable[[], Floats] | None = None
        self._log: list[tuple[float, float]] = []

    @property
    def value(self) -> float:
        """The best φ so far."""
        return self.bracket.value

    @property
    def allowance(self) -> float:
        """How far above `value` a ceiling may lie, and still prove convergence."""
        return self.criterion.allowance(self.bracket)

    @property
    def calls(self) -> int:
        return len(self._log)

    @property
    def iterations(self) -> int:
        """The calls after those for the starts."""
        return max(self.calls - len(self.starts), 0)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.began

    def forgo_scale(self) -> None:
        """Give every multiplier the unit 1. A method may ask this before it begins."""
        self.scale = np.ones_like(self.scale)
        self._needs_scale = False

    def value_after(self, calls: int) -> float:
        """The best value after that many calls."""
        return self._log[calls - 1][1]

    def begin(
        self, parts: int = 1, *, with_columns: bool = False, demand: Demand = EXACT
    ) -> Visit:
        """A method's first call: evaluate every start, and give the best visit."""
        visits = [self.visit(each, parts, with_columns, demand) for each in self.starts]
        if (reserve := self.reserve(self.value)) is not None:
            self.starts = [*self.starts, reserve]
            visits.append(self.visit(reserve, parts, with_columns, demand))
        if offers(self.oracle, Witnessed) and (mix := self.oracle.witness()):
            self.prove(mix)
        if self._needs_scale and self._row_units:

            def probe(point: Floats) -> tuple[Floats, Cuts]:
                visits.append(self.visit(point, parts, with_columns))
                return visits[-1][:2]

            point, cuts, _ = max(visits, key=lambda visit: visit.cuts.value)
            units = self._row_units.units
            self._distance = calibrate(point, cuts, units, self.ascending, probe)
            self.scale = self._distance / self._row_units.units
        return max(visits, key=lambda visit: visit.cuts.value)

    def visit(
        self,
        point: Floats,
        parts: int = 1,
        with_columns: bool = False,
        demand: Demand = EXACT,
    ) -> Visit:
        """Call the oracle at the nearest point of the box.

        Args:
            point: The multipliers.
            parts: How many summands to get cuts for; 1 unless the oracle is separable.
            with_columns: Whether to get their columns too, if there is a `pool`.
            demand: What an oracle that can save work has to tell.
        """
        if self.calls >= len(self.starts):
            self.between_calls()
            self.check()
        if self.is_boxed:
            point = point.clip(self.lower, self.upper)
        columns = None
        with_columns = with_columns and self.pool is not None
        if self._on_demand:
            cuts, get_columns = self._on_demand.price_for(point, parts, demand)
            columns = get_columns() if with_columns else None
        elif with_columns and self.recoverable:
            cuts, columns = self.recoverable.price(point, parts)
        elif self.separable:
            cuts = self.separable.cuts(point, parts)
        else:
            cuts = only_cut(self.oracle, point)
        if cuts.value > self.value:
            self._is_rough = (
                bool(self._on_demand) and demand != EXACT and _has_gap(cuts)
            )
        self._record(point, cuts)
        if cuts.heights[0] == math.inf:
            self.check()
            raise Stop(Status.TIME_LIMIT, "the blocks' time limit was reached")
        if columns is not None and self._remembers:
            self.memory.add(whole_solution(cuts, columns))
        return Visit(point, cuts, columns)

    def sharpen(self) -> None:
        """Make the best value φ itself, if there is time. It counts as no call."""
        if self._is_rough and self._on_demand and not self.deadline.passed:
            value = self._on_demand.price_for(self.multipliers, 1, EXACT)[0].value
            self.bracket = self.bracket._replace(value=max(value, self.value))
            self._log[-1] = self.seconds, self.value
            self._is_rough = False

    def _record(self, point: Floats, cuts: Cuts) -> None:
        if not cuts.value < math.inf:
            shown = "NaN" if math.isnan(cuts.value) else cuts.value
            raise OracleError(f"the oracle's value is {shown}")
        if cuts.value > self.value or not self._log:
            self.multipliers = point.copy()
            self.bracket = Bracket(cuts.value, *self.bracket[1:])
        seconds = self.seconds
        self._log.append((seconds, self.value))
        if self._row_units:
            units = self._row_units.units
            self._row_units.see(cuts.slopes)
            if self._distance and self._row_units.units is not units:
                self.scale = self._distance / self._row_units.units
        if self._callback:
            bound = self.sense.sign * self.value
            best = self.users(self.multipliers)
            reply = self._callback(
                Progress(self.iterations, self.calls, seconds, bound, best)
            )
            self._is_halted |= reply is True or reply is np.True_

    def prove(self, mix: Mix) -> None:
        """Take note of a mix that has been checked to meet the dualised rows."""
        recoverable = self.recoverable
        assert recoverable is not None
        self._lower_ceiling(
            mix.cost, lambda: mix.point.mix(np.ones(1), recoverable.variables())
        )

    def prove_by_cut(
        self,
        point: Floats,
        height: float,
        slope: Floats,
        spread: Floats,
        weights: Floats | None = None,
    ) -> float:
        """Take note of a mix of cuts. It is a proof if its solutions meet the rows.

        Args:
            point: Any within the box; best one near the optimum.
            height, slope: The mix's, at that point.
            spread: By row, the same mix of the cuts' absolute slopes.
            weights: Those of the columns in the pool, if the method has put any there.

        Returns:
            The ceiling that it proves, which is +∞ if it proves none.
        """
        sizes = self._sizes_in_mix(point, height, spread)
        ceiling = height + rise_within_box(point, slope, sizes, self.lower, self.upper)
        if ceiling < self.bracket.ceiling:
            if self.row_sizes is None:
                terms = inner(sizes, np.abs(point) + self.scale)
                self.bracket = self.bracket._replace(zero=0.1 * _ZERO * terms)
            # The pool's columns may be gone by the time that the mix is asked for.
            mixed = None if weights is None else self.mix(weights)
            self._lower_ceiling(ceiling, None if mixed is None else lambda: mixed)
        return ceiling

    def _sizes_in_mix(self, point: Floats, height: float, spread: Floats) -> Floats:
        """Each row's own size in a mix of cuts.

        Far solutions that cancel have a wide spread, although their mix is small. So
        the spread counts only as far as the objective bears it out.
        """
        if self.row_sizes is not None:
            usual = self.row_sizes
        else:
            assert self._row_units is not None
            usual = self._row_units.smallest
            spread = np.maximum(spread, _LEAST_SPREAD * self._row_units.largest)
        borne_out = abs(height) / (np.abs(point) + self.scale)
        return np.maximum(usual, np.minimum(spread, borne_out))

    def _lower_ceiling(
        self, ceiling: float, proof: Callable[[], Floats] | None
    ) -> None:
        if ceiling < self.bracket.ceiling:
            self.bracket = self.bracket._replace(ceiling=ceiling)
            self._proof = proof

    def mix(self, weights: Floats) -> Floats | None:
        """The pool's columns under those weights, over the variables of `to_milp()`."""
        if not (self.pool and self.recoverable):
            return None
        return self.recoverable.completed(self.pool.mix(weights))

    def proven_mix(self) -> Floats | None:
        """The mix behind the ceiling, if its columns are known."""
        return self._proof() if self._proof else None

    def check(self) -> None:
        """Raise `Stop` if the search should end."""
        self.check_feasible()
        stop = self.criterion.convergence(self.bracket)
        if stop is None and self._is_halted:
            stop = Stop(Status.INTERRUPTED, "the callback asked to stop")
        stop = stop or self.criterion.exhaustion(self.iterations, self.deadline.passed)
        if stop:
            raise stop

    def check_feasible(self) -> None:
        """Raise `Stop` if the problem is proven to have no solution."""
        if self.value > self._dearest_cost:
            cause = "passes the cost of the dearest"
            if self.sense is Sense.MAX:
                cause = "is under the profit of the poorest"
            message = f"the bound {cause} possible solution, so there is none"
            raise Stop(Status.INFEASIBLE, message)

    @cached_property
    def _dearest_cost(self) -> float:
        if not offers(self.oracle, Capped):
            return math.inf
        if obstacle := self.oracle.obstacle():
            raise Stop(Status.INFEASIBLE, obstacle)
        return self.oracle.ceiling()

    def check_stalled(self, patience: int, advice: str) -> None:
        """Give up if the later half of the calls, `patience` or more, gain little."""
        if self.calls <= 2 * patience:
            return
        if not self.value - self.value_after(self.calls // 2) > 0.5 * self.allowance:
            self.check()
            cause = "the bound has stopped rising, with no proof that it is within tol"
            raise Stop(Status.STALLED, f"{cause}; {advice}")

    def ascending(self, multipliers: Floats, slope: Floats) -> Floats:
        """A slope without the entries that push against the box."""
        if not self.is_boxed:
            return slope
        is_free = np.where(
            slope > 0, multipliers < self.upper, multipliers > self.lower
        )
        return np.where(is_free, slope, 0.0)

    def users(self, multipliers: Floats) -> Floats:
        """Turn multipliers from the oracle's sense to the user's, or back."""
        return self.sense.sign * multipliers + 0.0

    def history(self) -> History:
        seconds, values = np.array(self._log).reshape(-1, 2).T
        calls = np.arange(1, self.calls + 1)
        return History(seconds.copy(), calls, self.sense.sign * values)
