"""The Lagrangian of a `BlockMilp`."""

import copy
import math
from typing import NamedTuple

import numpy as np

from lr_instances import BlockMilp, InputError
from lr_instances.arrays import Floats, Ints

from ..blocks.block import distinct_blocks, whole_bounds
from ..blocks.hulls.model import Hulls, Switched
from ..blocks.hulls.working_set import WorkingSet
from ..blocks.knapsacks import Knapsacks, KnapsackSolver, pack
from ..blocks.loose import LooseSolver
from ..blocks.protocol import BlockSolver, Forcing, Pricing, Query
from ..blocks.registry import block_solvers
from ..clock import Deadline
from ..columns import FEASIBILITY, Columns, Mix
from ..lagrangian import Lagrangian, Priced
from ..options import BlockOptions
from ..protocols import EXACT, Demand, InfeasibleError, offers
from ..relaxation import solve_relaxation
from ..rounding import rounding_error
from .checks import broken_rows, mended
from .cutting import Cutter, Minimum
from .far import NUDGED_REACH, nudged, terms_of_value
from .hulls import milp_hulls, milp_switches
from .linking import Linking
from .stars import Stars
from .units import Units

# With fewer multipliers than this, the bundle's master problem is cheap, and beats the
# primal-dual method.
_MANY_MULTIPLIERS = 100
# With more distinct blocks than this, a dense bundle has to sum too many of them.
_MANY_BLOCKS = 200
# With more matrix entries than this, the LP takes longer than the primal-dual method.
_LARGE_LP = 50_000
# Multipliers of this many times their scale may be on their way to infinity.
_DIVERGING = 1e6


class _Group(NamedTuple):
    """A solver, and how many identical blocks each of its blocks stands for."""

    solver: BlockSolver
    copies: Floats


class MilpOracle(Lagrangian):
    """φ(π) = offset + π·b + Σ min (c − Aᵀπ)·x, over blocks and loose variables.

    Args:
        milp: The model. Variables that blocks share are copied into each.
        threads: The most to use.
        options: How the blocks are solved.
        deadline: After it, blocks give whatever bound they have at once.
        ranks: By variable, the order within its block. By default it is the model's,
            with each copy in the place of its original.
    """

    family = "block MILP"

    def __init__(
        self,
        milp: BlockMilp,
        threads: int,
        options: BlockOptions,
        deadline: Deadline,
        ranks: Ints | None = None,
    ) -> None:
        self._arguments = threads, options, deadline
        self._deadline = deadline
        self._milp = milp.to_milp()
        self._ranks = milp.originals if ranks is None else ranks
        linking = self._linking = Linking(self._milp)
        self._units = Units(self._milp, linking)
        self._bounds = linking.variable_lower, linking.variable_upper
        self._is_far = bool((self._units.far_below | self._units.far_above).any())
        # The LP's duals and its bound, which φ is at least there.
        self._lp: tuple[Floats, float] | None = None
        self._lp_solution: Floats | None = None
        self.sense = milp.sense
        self.lower = linking.lower
        self.upper = linking.upper
        self.rhs = linking.rhs

        _check_numbers(options, milp.blocks)
        sizes = self._units.variables
        blocks = distinct_blocks(
            self._milp, linking.columns, sizes, self._ranks, options.solvers, deadline
        )
        found = block_solvers(blocks, options, threads, deadline)
        self._groups = [
            _Group(solver, np.array([1.0 + len(block.twins) for block in taken]))
            for solver, taken in found
        ]
        blocks = blocks[: sum(len(taken) for _, taken in found)]
        self._cutter = Cutter(linking, blocks, self._milp.costs.size)
        self._twins = [np.array([b.variables, *b.twins]) for b in blocks if b.twins]
        solvers = [group.solver for group in self._groups]
        knapsacks = [each for each in solvers if isinstance(each, KnapsackSolver)]
        self._knapsacks = knapsacks[0] if knapsacks else None
        self.is_slow = len(knapsacks) < len(solvers)
        # Blocks for which time ran out still can't beat their variables' bounds.
        loose = np.append(linking.loose, self._cutter.left_out)
        if loose.size:
            solver = LooseSolver(loose, sizes[loose])
            self._groups.append(_Group(solver, np.ones(loose.size)))
        self.is_slow |= bool(self._cutter.left_out.size)

        are_simple = all(each.has_simple_hulls for each in knapsacks)
        self._splits = are_simple and not (self.is_slow or linking.has_rays)
        # A model of mostly loose variables is nearly its LP, which suits the bundle.
        in_blocks = sum(each.items for each in knapsacks) >= linking.loose.size
        is_large = self.lower.size >= _MANY_MULTIPLIERS
        self.splitting_pays = self._splits and in_blocks and is_large
        self.may_switch = self._splits and bool(self.lower.size)
        self.may_switch &= not (self._twins or self._is_far)
        self._has_scenarios = is_large and len(blocks) > 2 and milp.first_stage.size > 0
        is_plain = not (linking.has_rays or self._is_far or self._cutter.left_out.size)
        has_many = len(blocks) > _MANY_BLOCKS and is_large
        self.by_block_pays = is_plain and (has_many or self._has_scenarios)

    @property
    def milp(self) -> BlockMilp:
        """The model, with its copies and under this oracle's bounds."""
        return self._milp

    def blocks(self) -> int:
        return self._cutter.blocks

    def variables(self) -> int:
        return self._milp.costs.size

    def twins(self) -> list[Ints]:
        return self._twins

    def variable_parts(self, parts: int) -> Ints:
        return self._cutter.variable_parts(parts)

    def variable_bounds(self) -> tuple[Floats, Floats]:
        lower, upper = self._bounds
        return lower[: self.variables()], upper[: self.variables()]

    def with_bounds(self, lower: Floats, upper: Floats) -> "MilpOracle":
        old_lower, old_upper = self.variable_bounds()
        lower, upper = whole_bounds(
            self._milp.integer,
            np.maximum(lower, old_lower),
            np.minimum(upper, old_upper),
        )
        milp = self._milp.within(lower, upper)
        sources = self._cutter.sources
        splits_twins = ((lower != lower[sources]) | (upper != upper[sources])).any()
        # A loose variable's infinite bound may be what limits a multiplier.
        closed = (np.isinf(lower) != np.isinf(old_lower)) | (
            np.isinf(upper) != np.isinf(old_upper)
        )
        if splits_twins or closed[milp.variable_blocks < 0].any():
            return MilpOracle(milp, *self._arguments, self._ranks)
        narrowed = copy.copy(self)
        narrowed._milp = milp
        narrowed._linking = linking = self._linking.within(lower, upper)
        narrowed._bounds = linking.variable_lower, linking.variable_upper
        return narrowed

    def scale(self) -> Floats:
        return self._units.multipliers.copy()

    def row_sizes(self) -> Floats:
        return self._units.rows

    def value_size(self) -> float:
        """The objective's usual terms, and those by which a nudge lowers φ."""
        units = self._units
        if not self._is_far:
            return units.value
        _, link_terms, _ = self._cutter.reduced_costs(
            self._linking.costs, np.zeros(self.lower.size), units.multipliers
        )
        terms = link_terms * units.variables * self._cutter.copies
        is_far = units.far_below | units.far_above
        return units.value + NUDGED_REACH * float(terms[is_far].sum())

    def completed(self, mixed: Floats) -> Floats:
        return self._linking.completed(mixed)

    def penalties(self, multipliers: Floats) -> tuple[Floats, Floats]:
        """See `Fixable`."""
        reduced, _, terms = self._cutter.reduced_costs(
            self._linking.costs, multipliers, self._units.multipliers
        )
        query = Query(reduced, terms, *self._bounds, self._deadline)
        x, losses = np.zeros((2, reduced.size))
        for solver, _ in self._groups:
            if offers(solver, Forcing):
                solver.forcing(query, x, losses)
        return x[self._cutter.sources], losses[self._cutter.sources]

    def _price(self, multipliers: Floats, parts: int) -> Priced:
        return self.price_for(multipliers, parts, EXACT)

    def price_for(self, multipliers: Floats, parts: int, demand: Demand) -> Priced:
        """See `OnDemand`."""
        multipliers = multipliers.astype(np.float64, copy=False)
        linking = self._linking
        minimum = self._minimise(linking.costs, linking.offset, multipliers, demand)
        value = minimum.value
        if self._lp is not None and np.array_equal(multipliers, self._lp[0]):
            value = max(value, self._lp[1])
        is_diverging = np.abs(multipliers) > _DIVERGING * self._units.multipliers
        if value > -math.inf and is_diverging.any():
            self._check_divergence(multipliers)
        return self._cutter.cuts(minimum._replace(value=value), multipliers, parts)

    def _minimise(
        self, costs: Floats, offset: float, multipliers: Floats, demand: Demand = EXACT
    ) -> Minimum:
        """Solve every block for the reduced costs, and sum their bounds safely."""
        units = self._units
        reduced, link_terms, terms = self._cutter.reduced_costs(
            costs, multipliers, units.multipliers
        )
        asked, allowance = reduced, 0.0
        if self._is_far:
            layout = self._linking.loose, self._bounds, self._cutter.copies
            asked, allowance = nudged(reduced, link_terms, units, *layout)
        query = Query(asked, terms, *self._bounds, self._deadline)

        linear = multipliers * self.rhs
        value = offset + float(linear.sum())
        x = np.zeros(costs.size)
        rays = []
        spares: list[Columns] = []
        is_complete = not self._cutter.left_out.size
        pricings = self._pricings(query, demand, value)
        for (_, copies), pricing in zip(self._groups, pricings, strict=True):
            value += float((pricing.bounds * copies).sum())
            x[pricing.best.variables] = pricing.best.values
            spares += pricing.spares
            is_complete &= pricing.is_complete
            if pricing.rays.variables.size:
                rays.append(pricing.rays)
        count, magnitude = terms_of_value(
            x, terms, link_terms, units.variables, self._cutter.copies
        )
        magnitude += abs(offset) + float(np.abs(linear).sum())
        allowance += rounding_error(count + linear.size, magnitude)
        value = -math.inf if rays else value - allowance
        return Minimum(value, reduced, x, spares, rays, is_complete)

    def _pricings(self, query: Query, demand: Demand, constant: float) -> list[Pricing]:
        """Cheap answers, if their solutions are under the target; or else better."""
        is_cheap = demand.target > -math.inf
        query = query._replace(is_cheap=is_cheap, tolerance=demand.tolerance)
        pricings = [group.solver.solve(query) for group in self._groups]
        if all(pricing.is_open is None for pricing in pricings):
            return pricings
        costs = query.costs * self._cutter.copies
        height = constant
        for _, variables, values in (pricing.best for pricing in pricings):
            height += float((costs[variables] * values).sum())
        if height < demand.target:
            return pricings
        tolerance = max(demand.tolerance, demand.gap * abs(height))
        query = query._replace(is_cheap=False, tolerance=tolerance)
        return [
            cheap
            if cheap.is_open is None
            else solver.solve(query._replace(earlier=cheap))
            for (solver, _), cheap in zip(self._groups, pricings, strict=True)
        ]

    def _check_divergence(self, multipliers: Floats) -> None:
        """Farkas's lemma: if π·(b − Ax) > 0 throughout the blocks, no x has Ax = b."""
        # A multiplier that stays behind is held by a cost, and would be a ray without.
        distances = np.abs(multipliers) / self._units.multipliers
        direction = np.where(distances < FEASIBILITY * distances.max(), 0, multipliers)
        no_costs = np.zeros(self._linking.costs.size)
        margin = FEASIBILITY * (np.abs(direction) * self._units.rows).sum()
        if self._minimise(no_costs, 0.0, direction).value > margin:
            raise InfeasibleError(
                "no solutions of the blocks, nor any mix of them, "
                "meet the dualised rows"
            )

    def start(self) -> Floats:
        """The LP's duals, so that the bound is never weaker than the LP's.

        It is 0 where the LP would take longer than the solve, or half the time left.
        Many scenarios share their first stage's costs equally.
        """
        zeros = np.zeros(self.lower.size)
        if self._has_scenarios and self._milp.integer.any():
            spread = Stars.of(self._milp).spreading(self._linking.costs, zeros.size)
            return spread.clip(self.lower, self.upper)
        if self.splitting_pays and self._milp.entries > _LARGE_LP:
            return zeros.clip(self.lower, self.upper)
        deadline = Deadline(self._deadline.seconds_left / 2, self._deadline)
        sizes = self._units.variables[: self.variables()]
        relaxation = solve_relaxation(self._milp, deadline, sizes)
        if relaxation is None:
            return zeros.clip(self.lower, self.upper)
        duals = self.sense.sign * relaxation.multipliers
        self._lp = duals, self.sense.sign * relaxation.value
        self._lp_solution = relaxation.solution
        return duals.clip(self.lower, self.upper)

    def witness(self) -> Mix | None:
        """See `Witnessed`. It is the LP's solution, if that is one of every block."""
        milp = self._milp
        if self._lp_solution is None:
            return None
        is_rounded = milp.integer & (milp.variable_blocks >= 0)
        x = np.where(is_rounded, self._lp_solution.round(), self._lp_solution)
        x = x.clip(*self.variable_bounds())
        sizes = self._units.variables[: x.size]
        if broken_rows(milp, sizes, x, is_rounded).any():
            return None
        cost = float((self._linking.costs[: x.size] * x).sum()) + self._linking.offset
        return Mix(cost, Columns.single(x))

    def recall(
        self, multipliers: Floats, parts: int, x: Floats, solution: Floats
    ) -> Priced:
        """See `Recalling`."""
        costs = self._linking.costs
        x = mended(self._milp, self._units.variables[: x.size], x, solution)
        reduced, *_ = self._cutter.reduced_costs(
            costs, multipliers, self._units.multipliers
        )
        slacks = np.clip(0.0, *self._bounds)[x.size :]
        minimum = Minimum(-math.inf, reduced, np.append(x, slacks), [], [], True)
        return self._cutter.cuts(minimum, multipliers, parts)

    def splitting(self) -> WorkingSet | None:
        """See `Proximal`."""
        if not (self._splits and self.lower.size):
            return None
        return WorkingSet(self._hulls(self._packed()))

    def switched(self) -> Switched | None:
        """See `Switchable`."""
        if not self.may_switch:
            return None
        knapsacks = self._packed()
        # A shut block must hold nothing at all, or its hull would give no bound.
        is_switched = knapsacks.wholes > 0
        shutters = knapsacks.weights[knapsacks.firsts[:-1][is_switched]]
        if (shutters < knapsacks.capacities[is_switched]).any():
            return None
        return milp_switches(self._milp, self._hulls(knapsacks))

    def _packed(self) -> Knapsacks:
        if self._knapsacks:
            return self._knapsacks.packed(*self._bounds)
        return pack([], self._linking.costs.size)

    def _hulls(self, knapsacks: Knapsacks) -> Hulls:
        parts = self._linking, knapsacks, self._cutter, self._units
        return milp_hulls(self._milp, *parts)

    def ceiling(self) -> float:
        """See `Capped`."""
        costs = self._linking.costs
        lower, upper = self._bounds
        dearest = costs * np.where(costs > 0, upper, np.where(costs < 0, lower, 0.0))
        prices = (self._units.multipliers * self._units.rows).sum()
        margin = 1e-3 * (np.abs(dearest).sum() + prices + (self._units.value or 1.0))
        return float(self._linking.offset + dearest.sum() + margin)

    def obstacle(self) -> str | None:
        """See `Capped`."""
        milp = self._milp
        lower, upper = self.variable_bounds()
        if (is_empty := lower > upper).any():
            name = milp.variable_names[int(is_empty.argmax())]
            return f"no value lies within the bounds of {name}"
        excludes_zero = (milp.row_lower > 0) | (milp.row_upper < 0)
        has_no_entry = np.diff(milp.matrix.indptr) == 0
        is_broken = (milp.row_lower > milp.row_upper) | (has_no_entry & excludes_zero)
        if is_broken.any():
            return f"nothing meets the row {milp.row_names[int(is_broken.argmax())]}"
        return None


def _check_numbers(options: BlockOptions, blocks: int) -> None:
    for number in options.solvers:
        if number not in range(blocks):
            raise InputError(
                f"a solver is given for block {number!r}, "
                f"but the model has {blocks} blocks, counted from 0"
            )
