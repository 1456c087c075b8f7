"""The cutting-plane model of a dual function, and its proximal step."""

import math
from typing import NamedTuple

import numpy as np

from lr_instances.arrays import Floats, Ints
from lr_oracles.clock import Deadline
from lr_oracles.columns import ColumnPool, Columns
from lr_oracles.protocols import Cuts

from ..vectors import inner
from . import passes
from .active_set import minimise
from .base import Base, refactor
from .box import Box, minimise_in_box
from .cuts import FREE, combine, empty_store, insert, renew_products, with_room


class MasterError(Exception):
    """The master problem has no answer."""


class Trial(NamedTuple):
    """A step d from the centre, in scaled units, and the aggregate cut behind it.

    Throughout the box, φ(centre + u) ≤ level + error + (d/η)·u.

    Attributes:
        step, eta: d and η.
        error: The aggregate's linearisation error, with the bounds' share of it.
        slope_squared: ‖d/η‖².
    """

    step: Floats
    eta: float
    error: float
    slope_squared: float

    @property
    def predicted(self) -> float:
        """The rise of the model at the trial point."""
        return self.error + self.eta * self.slope_squared


class CutMix(NamedTuple):
    """A convex combination of each part's cuts, plus some rays, in the oracle's units.

    Attributes:
        weights: By the cuts' numbers.
        height: At the point that it was asked for.
        slope, spread: The mix of the cuts' slopes, and of their absolute values.
    """

    weights: Floats
    height: float
    slope: Floats
    spread: Floats


class Model:
    """Cuts of φ = Σ φₚ around a centre. It works on u = multipliers / scale.

    Args:
        lower, upper: The box of the multipliers.
        scale: The unit of each.
        parts: How many summands there are.
        capacity: The most cuts to hold.
        patience: The calls of `add` after which a cut without weight is dropped.

    Attributes:
        centre: Multipliers.
        level: The model's value there as last solved: φ for an exact oracle, or more.
        last_slope: The scaled subgradient of the last call that was added.
        longest: The scaled length above which a cut is that of a far solution.
        columns: Where the cuts' columns are kept, under their slots, if anywhere.
    """

    def __init__(
        self,
        lower: Floats,
        upper: Floats,
        scale: Floats,
        parts: int,
        capacity: int,
        patience: int,
    ) -> None:
        self._lower = lower
        self._upper = upper
        self._patience = patience
        self._is_boxed = bool(np.isfinite(lower).any() or np.isfinite(upper).any())
        slots = capacity + 1
        self._store = empty_store(slots, 16 * scale.size)
        self._base = Base(
            weights=np.zeros(slots),
            keys=np.full(parts + 1, FREE),
            members=np.empty(slots + 1, dtype=np.int64),
            size=np.zeros(1, dtype=np.int64),
            factor=np.empty((slots, slots)),
        )
        self._box = Box(
            lower.copy(), upper.copy(), np.zeros(scale.size, dtype=np.int64)
        )
        self._errors = np.zeros(slots)
        self._idle = np.zeros(slots, dtype=np.int64)
        self._vectors = np.zeros((2, scale.size))
        self._scaled_centre = np.zeros(scale.size)
        self._centre_value = -math.inf
        self.scale = scale
        self.centre = np.zeros(scale.size)
        self.level = -math.inf
        self.last_slope: Floats = self._vectors[0]
        self.longest = math.inf
        self.columns: ColumnPool | None = None
        # The rays' key is a zero cut, in slot 0.
        self._used = 1
        self._store.parts[0] = parts
        self._store.extent[0] = 1
        self._store.gram[0, 0] = 0.0
        self._base.keys[parts] = 0
        self._base.weights[0] = 1.0

    @property
    def weights(self) -> Floats:
        """The last master's, by slot."""
        return self._base.weights

    def best_slots(self, count: int) -> Ints:
        """So many cuts that are no rays: the heaviest, and then the last in use."""
        parts = self._store.parts
        slots = np.flatnonzero((parts != FREE) & (parts < self._base.keys.size - 1))
        return slots[np.lexsort((self._idle[slots], -self.weights[slots]))[:count]]

    def parts(self, slots: Ints) -> Ints:
        """The part of each cut."""
        return self._store.parts[slots]

    def add(self, cuts: Cuts, point: Floats, columns: Columns | None = None) -> float:
        """Take in one call's cuts. Return φ's height, or −∞ if a ray cuts it off."""
        passes.age_cuts(self._store, self._base.weights, self._idle, self._patience)
        return self._add(cuts, point, columns, self._vectors)

    def _add(
        self, cuts: Cuts, point: Floats, columns: Columns | None, vectors: Floats
    ) -> float:
        incoming = cuts.heights.size
        if self._used + incoming > self._errors.size:
            self._make_room(incoming)
        self._store = with_room(self._store, cuts.slopes.size)
        slots = np.empty(incoming, dtype=np.int64)
        bundle = self._store, self._base, self._box.clamped, self._idle
        height, self._used = passes.add_cuts(
            *bundle, self.scale, point, *cuts[1:], vectors, slots
        )
        if self.columns and columns is not None:
            self.columns.put(slots, columns)
        return height

    def adopt(self, other: "Model", slots: Ints, columns: Columns) -> None:
        """Take over cuts of a model with the same parts, while there is room."""
        store = other._store
        count = min(slots.size, self._errors.size - self._used)
        slots = slots[:count]
        slopes = np.zeros((count, self.scale.size))
        for slope, (start, stop) in zip(slopes, store.spans[slots], strict=True):
            slope[store.coordinates[start:stop]] = store.values[start:stop]
        heights = store.intercepts[slots]
        cuts = Cuts(-math.inf, slopes / other.scale, heights, store.parts[slots])
        origin = np.zeros(self.scale.size)
        columns = columns.take(np.arange(count))
        self._add(cuts, origin, columns, np.empty_like(self._vectors))

    def recentre(self, point: Floats, value: float = -math.inf) -> None:
        """Move the centre to multipliers at which φ is at least `value`."""
        self.centre = point
        self._centre_value = value
        self._scaled_centre = point / self.scale
        if self._is_boxed:
            np.divide(self._lower - point, self.scale, out=self._box.lower)
            np.divide(self._upper - point, self.scale, out=self._box.upper)

    def rescale(self, scale: Floats) -> None:
        """Change the multipliers' units. The cuts and their weights stay."""
        store = self._store
        used = slice(store.extent[1])
        store.values[used] *= (scale / self.scale)[store.coordinates[used]]
        self.scale = scale
        for slot in np.flatnonzero(store.parts != FREE).tolist():
            renew_products(store, slot, self._box.clamped, self._vectors[1])
        refactor(self._base, store.gram, store.parts)
        self.recentre(self.centre, self._centre_value)

    def solve(self, eta: float, slack: float = 0.0) -> Trial:
        """Maximise model − ‖step‖²/2η over the box.

        Without bounds, the model at the step may fall short of the predicted gain by
        the share `slack` of it.
        """
        store = self._store
        base = self._base
        errors = self._errors[: store.extent[0]]
        step = np.empty(self.scale.size)
        if self.longest < math.inf:
            passes.restart_from_short_cuts(store, base, self.longest)
        level = passes.linearisation_errors(
            store, self._scaled_centre, base.keys.size, errors
        )
        if self._is_boxed:
            is_solved, error = minimise_in_box(
                store, base, self._box, errors, eta, step
            )
        else:
            is_solved = minimise(base, store.gram, store.parts, errors, eta, 1.0, slack)
            combine(store, base.weights, step)
            error = inner(base.weights[: errors.size], errors)
        # A ray that no multiplier bears on has merged with the rays' key.
        if not is_solved or store.intercepts[0] < 0:
            raise MasterError(
                "no multipliers give a finite bound: "
                "the problem is unbounded, or has no solution"
            )
        # A far solution's cut is so steep that rounding may put it under φ here.
        self.level = max(level, self._centre_value)
        error -= self.level - level
        error, slope_squared = passes.slope_to_step(
            error, self._box.lower, self._box.upper, eta, step
        )
        if not math.isfinite(error + slope_squared):
            raise MasterError("the master problem overflowed")
        return Trial(step, eta, error, slope_squared)

    def point(self, trial: Trial) -> Floats:
        """The multipliers that a step leads to."""
        point = self.centre + self.scale * trial.step
        return point.clip(self._lower, self._upper) if self._is_boxed else point

    def flattest_mix(self) -> CutMix:
        """The last master's mix as it would be for an infinite η, at the centre."""
        weights = self._base.weights.copy()
        slope = self._vectors[1]
        # The second round takes away the rounding errors of the first.
        for _ in range(2):
            combine(self._store, weights, slope)
            passes.subtract_projection(
                self._store, self._base, self._box.clamped, slope, weights
            )
        return self._mix(weights)

    def lowest_mix(self, deadline: Deadline) -> CutMix:
        """The mix of all the cuts that gives the model's maximum, at the centre."""
        from .restricted import lowest_weights

        groups = self._base.keys.size
        centre = self._scaled_centre
        lower = self._lower / self.scale - centre
        upper = self._upper / self.scale - centre
        sizes = self._mix(self._base.weights.copy()).spread * self.scale
        weights = lowest_weights(
            self._store, groups, centre, sizes, lower, upper, deadline
        )
        return self._mix(weights)

    def _mix(self, weights: Floats) -> CutMix:
        slope, spread = np.empty((2, self.scale.size))
        groups = self._base.keys.size
        intercept = passes.mix_cuts(self._store, groups, weights, slope, spread)
        height = intercept + inner(slope, self._scaled_centre)
        return CutMix(weights, height, slope / self.scale, spread / self.scale)

    def tangent(self, trial: Trial) -> Floats:
        """The last step's derivative in η, while the base stays (Demelas, 2025, 5.3).

        It is the aggregate slope, less its projection on the base.
        """
        clamped = self._box.clamped
        slope = trial.step / trial.eta
        changes = np.zeros(self._errors.size)
        passes.subtract_projection(self._store, self._base, clamped, slope, changes)
        change = np.empty(slope.size)
        combine(self._store, changes, change)
        return np.where(clamped == 0, slope + change, 0.0)

    def _make_room(self, incoming: int) -> None:
        """Drop the cuts that have been idle longest, and then merge the lightest."""
        parts = self._store.parts
        lacking = int((parts != FREE).sum()) + incoming - self._errors.size
        idle = np.flatnonzero((parts != FREE) & (self._base.weights == 0))
        idlest = idle[np.argsort(-self._idle[idle], kind="stable")]
        parts[idlest[: max(lacking, 0)]] = FREE
        if lacking > idle.size:
            self._merge_lightest(lacking - idle.size + 1 + self._errors.size // 10)
        if (parts != FREE).sum() + incoming > self._errors.size:
            raise MasterError(f"the bundle has no room for {incoming} new cuts")

    def _merge_lightest(self, count: int) -> None:
        """Merge that many members into the next lightest of their parts."""
        base = self._base
        parts = self._store.parts
        members = base.members[: base.size[0]]
        light = members[np.argsort(base.weights[members], kind="stable")[:count]]
        staying = np.setdiff1d(members, light).tolist()
        rays = base.keys.size - 1
        for part in np.unique(parts[light]):
            group = light[parts[light] == part]
            heavier = [slot for slot in staying if parts[slot] == part]
            if heavier:
                partner = min(heavier, key=base.weights.__getitem__)
                staying.remove(partner)
                group = np.append(group, partner)
            elif part != rays:
                group = np.append(group, base.keys[part])
            slot, weight = self._merge(group, part)
            if base.keys[part] in group:
                base.keys[part] = slot
            elif base.weights[slot] == 0:
                staying.append(slot)
            base.weights[slot] += weight
        base.members[: len(staying)] = staying
        base.size[0] = len(staying)
        refactor(base, self._store.gram, parts)

    def _merge(self, group: Ints, part: int) -> tuple[int, float]:
        """Replace some cuts by their mix. Return its slot, and the weight they had."""
        weights = self._base.weights
        total = float(weights[group].sum())
        shares = np.zeros(weights.size)
        shares[group] = weights[group] / total
        slope = self._vectors[1]
        combine(self._store, shares, slope)
        intercept = float((shares * self._store.intercepts).sum())
        self._store.parts[group] = FREE
        weights[group] = 0.0
        self._store = with_room(self._store, slope.size)
        slot = insert(self._store, slope, intercept, part, self._box.clamped)
        if self.columns and self._store.intercepts[slot] == intercept:
            self.columns.merge(shares, slot)
        self._idle[slot] = 0
        return slot, total
