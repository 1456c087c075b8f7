"""The nodes of any model: the root's dual method, resumed under narrower bounds."""

import math
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lr_instances import BlockMilp
from lr_instances.arrays import Floats, Ints
from lr_oracles.clock import Deadline
from lr_oracles.lagrangian import Lagrangian
from lr_oracles.protocols import Fixable, Guiding, InfeasibleError, offers
from lr_oracles.relaxation import Relaxation, solve_relaxation
from lr_oracles.rows import Rows, propagate

from ...choice import choose
from ...dual.driver import Driver
from ...dual.loop import State, maximise
from ...dual.master.model import MasterError
from ...dual.stopping import Criterion
from ...result import Status
from ..restriction import Restrictions
from .protocol import Domain, Effort, Integers, Relaxed

_CRITERIA = {
    Effort.TRIAL: Criterion(tol=1e-4, max_iter=5),
    Effort.NODE: Criterion(tol=1e-5, max_iter=30),
    Effort.ROOT: Criterion(tol=1e-6, max_iter=50),
    Effort.EXACT: Criterion(tol=1e-9, max_iter=500),
}
# A method's whole state is large, so only the latest few are kept to be resumed.
_KEPT_STATES = 4
_FRACTIONAL = 0.01


@dataclass(frozen=True, eq=False)
class Multipliers:
    """The start of a node whose parent's state is gone."""

    values: Floats

    @property
    def nbytes(self) -> int:
        return self.values.nbytes


class GeneralNodes:
    """See `NodeSolver`.

    Args:
        milp: The problem's `to_milp()`.
        oracle: Its Lagrangian.
        deadline: When to give what there is.
        variables: The integers, if some of the model's are fixed and left out.
    """

    reliability = 1
    first_room = math.inf
    barring = 0.0

    def __init__(
        self,
        milp: BlockMilp,
        oracle: Lagrangian,
        deadline: Deadline,
        variables: Ints | None = None,
    ) -> None:
        self._milp = milp
        self._oracle = oracle
        self._deadline = deadline
        self._rows = Rows.of(milp.matrix, milp.row_lower, milp.row_upper)
        self._integer = milp.integer.copy()
        self._bounds = np.array(oracle.variable_bounds())
        self._states: OrderedDict[object, State] = OrderedDict()
        if variables is None:
            variables = np.flatnonzero(milp.integer)
        self._variables = variables
        self._is_first = np.isin(variables, milp.first_stage)
        sizes = np.abs(milp.costs[variables]) + milp.cost_unit()
        blocks = milp.variable_blocks[variables] + 1
        self.integers = Integers(variables, np.sqrt(sizes), np.array([blocks, blocks]))
        if offers(oracle, Guiding):
            weights, places = oracle.guide()
            self.integers = Integers(
                variables, weights[variables], places[:, variables]
            )
            self.reliability = 0

    def root(
        self, multipliers: Floats, mix: Floats | None
    ) -> tuple[Domain, Multipliers]:
        return self._bounds[:, self._variables].copy(), Multipliers(multipliers)

    def relax(
        self, domain: Domain, start: Multipliers, cutoff: float, effort: Effort
    ) -> Relaxed:
        if self._oracle.tightening_pays and not self._propagate(domain):
            return Relaxed(math.inf)
        try:
            if (domain[0] == domain[1]).all() and (lp := self._leaf(domain[0])):
                bound = self._milp.sense.sign * lp.value
                return Relaxed(bound, bound, values=domain[0].copy(), start=start)
            return self._maximise(domain, start, cutoff, effort)
        except InfeasibleError:
            return Relaxed(math.inf)

    def keep_state(self, start: object, state: State) -> None:
        """Resume that state wherever a node has that start."""
        self._states[start] = state
        if len(self._states) > _KEPT_STATES:
            self._states.popitem(last=False)

    def _limits(self, domain: Domain) -> Floats:
        """The lower and upper bounds of all variables."""
        bounds = self._bounds.copy()
        bounds[:, self._variables] = domain
        return bounds

    def _propagate(self, domain: Domain) -> bool:
        """Narrow a domain by all the rows. Return whether it may hold a solution."""
        bounds = self._limits(domain)
        may_hold = propagate(self._rows, self._integer, bounds[0], bounds[1])
        domain[:] = bounds[:, self._variables]
        return may_hold and bool((domain[0] <= domain[1]).all())

    def _leaf(self, values: Floats) -> Relaxation | None:
        """The LP that is left once every integer is fixed."""
        lower, upper = self._limits(np.array([values, values]))
        fixed = self._milp.within(lower, upper)
        return solve_relaxation(fixed, self._deadline, is_leaf=True)

    def _maximise(
        self, domain: Domain, start: Multipliers, cutoff: float, effort: Effort
    ) -> Relaxed:
        oracle = self._oracle.with_bounds(*self._limits(domain))
        sign = oracle.sense.sign
        driver = Driver(
            oracle,
            _CRITERIA[effort],
            self._deadline,
            lambda progress: sign * progress.bound >= cutoff,
            keeps_columns=True,
        )
        if start in self._states:
            self._states.move_to_end(start)
            begin = self._states[start].resumed
        else:
            driver.starts = [start.values.clip(driver.lower, driver.upper)]
            begin = choose("auto", None, oracle)[1].start
        ending = maximise(begin, driver, proves=False)
        if ending.error and not isinstance(ending.error, MasterError):
            raise ending.error
        bound = math.inf if ending.status is Status.INFEASIBLE else driver.value
        if bound >= cutoff:
            return Relaxed(bound)

        excluded = math.inf
        may_fix = oracle.tightening_pays and math.isfinite(cutoff - bound)
        if may_fix and offers(oracle, Fixable):
            x, penalties = np.array(oracle.penalties(driver.multipliers))[
                :, self._variables
            ]
            is_fixed = (bound + penalties >= cutoff) & (domain[0] < domain[1])
            domain[:, is_fixed] = x[is_fixed]
            excluded = bound + float(penalties[is_fixed].min(initial=math.inf))

        end = Multipliers(driver.multipliers)
        if ending.state and not ending.error:
            self.keep_state(end, ending.state)
        mix = ending.convexified(driver)
        values = np.zeros(self._variables.size) if mix is None else mix[self._variables]
        # The tree branches on the first stage for as long as that is fractional.
        first = values[self._is_first].clip(*domain[:, self._is_first])
        if (np.abs(first - first.round()) > _FRACTIONAL).any():
            values = np.where(self._is_first, values, values.round())
        return Relaxed(bound, bound, excluded, values.clip(*domain), end)

    def complete(
        self, values: Floats, start: Multipliers, cutoff: float, effort: Effort
    ) -> Floats | None:
        if values.size == self._integer.size:
            return values
        if effort is not Effort.EXACT:
            return self._proposal(values)
        try:
            lp = self._leaf(values)
        except InfeasibleError:
            return None
        return lp.solution if lp else None

    @cached_property
    def _restrictions(self) -> Restrictions:
        return Restrictions(self._milp)

    def _proposal(self, values: Floats) -> Floats | None:
        """Far quicker than `_leaf`, which has to prove its answer."""
        found: list[Floats] = []
        lower, upper = self._limits(np.array([values, values]))
        self._restrictions.solve(lower < upper, lower, found.append, self._deadline)
        return found[-1] if found else None

    def propose(
        self, values: Floats, start: Multipliers, goes_on: Callable[[], bool]
    ) -> Floats | None:
        # Such an oracle's dives take less time than an LP, and rounding seldom fits.
        if offers(self._oracle, Guiding):
            return None
        for whole in values.round(), np.ceil(values - 1e-6):
            solution = self.complete(whole, start, math.inf, Effort.NODE)
            if solution is not None:
                return solution
        return None

    def values_of(self, solution: Floats) -> Floats:
        return solution[self._variables]
