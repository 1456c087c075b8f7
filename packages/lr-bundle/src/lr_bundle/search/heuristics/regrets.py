"""A heuristic for blocks with penalties: HiGHS on the choices that are cheap to change.

A solution's gap to the Lagrangian bound is the sum of its blocks' regrets, so a good
one differs from the blocks' own solutions only where the penalties are small.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lr_instances import BlockMilp
from lr_instances.arrays import Bools, Floats
from lr_oracles.clock import Deadline

from ..incumbent import Incumbent
from ..restriction import Restrictions

# How many integers with a penalty are freed at first, and HiGHS's seconds for each try.
_FIRST_SIZE, _FIRST_SECONDS = 60.0, 1.0
# A try may end this share of the gap short of its best.
_ALLOWANCE = 0.03
_SAME = 1e-6


@dataclass
class _Kind:
    """How the choices are picked, and how that has fared.

    Attributes:
        floor: Penalties under this share of the gap count as about the same.
        noise: The deviation of the logarithm of each block's factor on its penalties.
        size, seconds: The number of choices, and HiGHS's time.
    """

    floor: float
    noise: float
    size: float = _FIRST_SIZE
    seconds: float = _FIRST_SECONDS


def has_penalties(milp: BlockMilp, losses: Floats) -> bool:
    """Whether nearly all the blocks with integers give them."""
    blocks = milp.variable_blocks
    deciding = np.unique(blocks[milp.integer & (milp.lower < milp.upper)])
    return bool(np.isin(deciding, blocks[losses > 0]).sum() > 0.9 * deciding.size)


class Regrets:
    """Solves one restriction after another, each as large as HiGHS can finish.

    Args:
        penalties: The root's, as from `Fixable`.
        mix: The root's convexified solution.
        solutions: A row for each of the blocks' latest solutions.
        incumbent: Gets the solutions.
    """

    def __init__(
        self,
        penalties: tuple[Floats, Floats],
        mix: Floats,
        solutions: sparse.csr_array | None,
        incumbent: Incumbent,
    ) -> None:
        milp = self._milp = incumbent.milp
        self._incumbent = incumbent
        self._mix = mix
        self._choices = np.flatnonzero(milp.integer & (penalties[1] > 0))
        self._wanted, self._losses = (each[self._choices] for each in penalties)
        self._is_fractional = milp.integer & (np.abs(mix - mix.round()) > _SAME)
        self._is_steady = np.zeros(mix.size, dtype=bool)
        if solutions is not None:
            means = solutions.sum(axis=0) / solutions.shape[0]
            self._is_steady = np.abs(means - mix) <= _SAME * np.abs(mix)
        self._rng = np.random.default_rng(0)

    def search(
        self,
        restrictions: Restrictions,
        deadline: Deadline,
        goes_on: Callable[[], bool],
    ) -> None:
        """Offer solutions until the deadline, or until a try has freed every choice."""
        incumbent = self._incumbent
        kinds = [_Kind(floor=0.02, noise=0.7), _Kind(floor=0.1, noise=2.0, size=120)]
        while goes_on():
            kind = kinds[0]
            best = incumbent.values
            cost = incumbent.cost
            room = 0.0 if best is None else cost - incumbent.floor
            rounded = np.where(self._milp.integer, self._mix.round(), self._mix)
            values = rounded if best is None else best
            free = self._free(kind, values, room)
            has_finished = restrictions.solve(
                free,
                values,
                incumbent.offer,
                deadline,
                is_start=best is not None,
                allowance=_ALLOWANCE * room,
                seconds=kind.seconds,
            )
            if has_finished and kind.size >= self._choices.size:
                return
            if incumbent.values is None:
                if kind.size >= self._choices.size and not has_finished:
                    return
                kind.size *= 2
                kind.seconds *= 1.5
                continue
            if has_finished:
                kind.size *= 1.3
            elif incumbent.cost == cost:
                kind.size *= 0.8
                kind.seconds *= 1.1
            kinds.reverse()

    def _free(self, kind: _Kind, values: Floats, room: float) -> Bools:
        """The cheapest choices, and all in their blocks that has no penalty.

        In other blocks, only continuous variables that have moved with the multipliers.
        """
        milp = self._milp
        choices = self._choices
        blocks = milp.variable_blocks
        factors = np.exp(kind.noise * self._rng.normal(size=milp.blocks + 1))
        losses = np.where(values[choices] == self._wanted, self._losses, 0.0)
        scores = (losses + kind.floor * room) * factors[blocks[choices]]
        freed = choices[np.argsort(scores)[: round(kind.size)]]
        if self._incumbent.values is None:
            freed = np.union1d(freed, np.flatnonzero(self._is_fractional))

        # The last entry stands for the variables in no block.
        is_open = np.arange(milp.blocks + 1) == milp.blocks
        is_open[blocks[freed]] = is_open[blocks[self._is_fractional]] = True
        is_still = self._is_steady & (np.abs(values - self._mix) <= _SAME)
        free: Bools = is_open[blocks] | ~(milp.integer | is_still)
        free[choices] = False
        free[freed] = True
        return free
