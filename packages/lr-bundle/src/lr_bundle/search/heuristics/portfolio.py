"""The heuristics for a model whose nodes are not compiled, the cheapest first."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from lr_instances.arrays import Floats, Ints
from lr_oracles.clock import Deadline
from lr_oracles.columns import Columns
from lr_oracles.lagrangian import Lagrangian
from lr_oracles.milp.oracle import MilpOracle
from lr_oracles.protocols import Fixable, offers

from ..incumbent import Incumbent
from ..restriction import Restrictions
from .columns import search_columns
from .cores import search_cores
from .regrets import Regrets, has_penalties
from .scenarios import search_first_stages

# Each but the last has this share of the time that is left, within these seconds.
_SHARE, _SHORTEST, _LONGEST = 0.25, 1.0, 30.0
_WHOLE = 1e-6


def search_restrictions(
    new_oracle: Callable[[], Lagrangian],
    twins: Sequence[Ints],
    multipliers: Floats,
    mix: Floats,
    layers: Columns | None,
    incumbent: Incumbent,
    deadline: Deadline,
    goes_on: Callable[[], bool],
) -> None:
    """Offer solutions until the deadline, or until nothing is left to try.

    Args:
        new_oracle: Makes a Lagrangian for this thread.
        twins: As from it.
        multipliers, mix, layers: The root's.
        incumbent: Gets the solutions.
        deadline: When to stop.
        goes_on: Called as often as may be.
    """
    milp = incumbent.milp
    restrictions = Restrictions(milp, goes_on)
    solutions = None if layers is None else layers.as_rows(mix.size)

    def share(factor: float = 1.0) -> Deadline:
        seconds = min(max(_SHARE * deadline.seconds_left, _SHORTEST), _LONGEST)
        return Deadline(factor * seconds, deadline)

    def lasts(own: Deadline) -> bool:
        return goes_on() and not own.passed

    def polish() -> None:
        if incumbent.values is not None and not milp.integer.all():
            restrictions.mend(incumbent.values, incumbent.offer, deadline)

    has_scenarios = milp.first_stage.size > 0
    if has_scenarios and solutions is not None:
        oracle = new_oracle()
        assert isinstance(oracle, MilpOracle)
        search_first_stages(
            oracle, mix, solutions, incumbent, partial(lasts, share(2.0))
        )
        polish()
    oracle = new_oracle()
    penalties = oracle.penalties(multipliers) if offers(oracle, Fixable) else None
    if penalties and has_penalties(milp, penalties[1]):
        regrets = Regrets(penalties, mix, solutions, incumbent)
        regrets.search(restrictions, deadline, goes_on)
        return
    is_whole = milp.integer & (np.abs(mix - mix.round()) <= _WHOLE)
    # The mix shares identical blocks' values out among them, so few may be whole.
    is_spread = twins and 2 * is_whole.sum() < milp.integer.sum()
    if not is_spread and goes_on():
        restrictions.solve(~is_whole, mix.round(), incumbent.offer, share())
    if solutions is not None and milp.blocks and not has_scenarios and goes_on():
        search_columns(milp, solutions, twins, incumbent.offer, share(0.5), goes_on)
        polish()
    search_cores(restrictions, multipliers, mix, incumbent, deadline, goes_on)
