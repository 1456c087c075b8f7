"""A heuristic for any model: HiGHS on a core of the variables, which widens."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lr_instances import BlockMilp, Sense
from lr_instances.arrays import Floats
from lr_oracles.blocks.block import whole_bounds
from lr_oracles.clock import Deadline
from lr_oracles.protocols import InfeasibleError
from lr_oracles.relaxation import solve_relaxation

from ..incumbent import Incumbent
from ..restriction import Restrictions

# No core is given longer, or one that HiGHS can't finish would be the last.
_MOST_SECONDS = 20.0


def search_cores(
    restrictions: Restrictions,
    multipliers: Floats,
    mix: Floats,
    incumbent: Incumbent,
    deadline: Deadline,
    goes_on: Callable[[], bool],
) -> None:
    """Offer solutions until the deadline, or until the core is the whole model.

    A core holds what the convexified solution or the incumbent uses, and the variables
    of least reduced cost. The others stay at their lower bounds.

    Args:
        restrictions: Of the model.
        multipliers, mix: The root's, in the sense of a minimisation.
        incumbent: Gets the solutions.
        deadline: When to stop.
        goes_on: Called as often as HiGHS allows.
    """
    milp = incumbent.milp
    floor, top = whole_bounds(milp.integer, milp.lower, milp.upper)
    is_fixed = top <= floor
    is_used = mix > floor + 1e-9
    order = None
    rejected: list[Floats] = []

    def offer(values: Floats) -> None:
        if not incumbent.offer(values):
            rejected[:] = [values]

    extra = 0
    while goes_on():
        best = incumbent.values
        cost_before = incumbent.cost
        free = is_used.copy() if best is None else is_used | (best > floor)
        if extra:
            if order is None:
                costs = _reduced_costs(milp, multipliers, deadline)
                order = np.argsort(np.where(is_used | is_fixed, np.inf, costs))
            free[order[:extra]] = True
        if (free | is_fixed).all():
            return
        start = np.where(free, 0.0, floor) if best is None else best
        share = min(max(deadline.seconds_left / 3, 1.0), _MOST_SECONDS)
        has_finished = restrictions.solve(
            free, start, offer, Deadline(share, deadline), is_start=best is not None
        )
        if rejected:
            restrictions.mend(rejected.pop(), incumbent.offer, deadline)
        if has_finished or incumbent.cost == cost_before:
            growth = 4 if incumbent.values is None else 1
            extra = growth * max(2 * extra, int(is_used.sum()) // 4, 16)


def _reduced_costs(milp: BlockMilp, multipliers: Floats, deadline: Deadline) -> Floats:
    """What raising each variable costs, in the blocks' LP at the Lagrangian costs."""
    linking = milp.matrix[milp.dualised]
    costs: Floats = milp.sense.sign * milp.costs - linking.T @ multipliers
    blocks = replace(
        milp,
        costs=costs,
        row_lower=np.where(milp.dualised, -np.inf, milp.row_lower),
        row_upper=np.where(milp.dualised, np.inf, milp.row_upper),
        sense=Sense.MIN,
    )
    share = Deadline(deadline.seconds_left / 5, deadline)
    try:
        relaxation = solve_relaxation(blocks, share)
    except InfeasibleError:
        relaxation = None
    return costs if relaxation is None else costs - milp.matrix.T @ relaxation.row_duals
