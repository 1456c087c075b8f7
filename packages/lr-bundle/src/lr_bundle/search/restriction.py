"""A model with most of its variables fixed, in HiGHS."""

import math
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lr_instances import BlockMilp
from lr_instances.arrays import Bools, Floats
from lr_oracles import highs
from lr_oracles.blocks.block import whole_bounds
from lr_oracles.clock import Deadline
from lr_oracles.highs import Outcome
from lr_oracles.rows import Rows, propagate, with_tight_coefficients

# Models whose numbers are all under this go to HiGHS as they are.
_MODERATE = 1e5


def _tamed(milp: BlockMilp) -> tuple[Rows, tuple[Floats, Floats]]:
    """The same solutions, with huge bounds and big Ms cut down by the rows."""
    rows = Rows.of(milp.matrix, milp.row_lower, milp.row_upper)
    lower, upper = whole_bounds(milp.integer, milp.lower, milp.upper)
    numbers = np.abs(np.concatenate([lower, upper, rows.entries]))
    if numbers.max(where=numbers < np.inf, initial=0.0) < _MODERATE:
        return rows, (lower, upper)
    low = lower.copy()
    high = upper.copy()
    if propagate(rows, milp.integer.copy(), low, high):
        lower = np.where(lower < -_MODERATE, np.floor(low).clip(min=lower), lower)
        upper = np.where(upper > _MODERATE, np.ceil(high).clip(max=upper), upper)
    return with_tight_coefficients(rows, milp.integer, lower, upper), (lower, upper)


class Restrictions:
    """Solves restrictions of one model. What HiGHS finds is only a proposal.

    Args:
        milp: The model.
        pause: Called as often as HiGHS allows.
    """

    def __init__(self, milp: BlockMilp, pause: Callable[[], object] = bool) -> None:
        self._milp = milp
        self._pause = pause
        rows, self._bounds = _tamed(milp)
        self._sides = rows.lower, rows.upper
        layout = rows.entries, rows.columns, rows.starts
        self._columns: sparse.csc_array = sparse.csr_array(
            layout, milp.matrix.shape
        ).tocsc()
        self._unit = milp.sense.sign * milp.cost_unit() / 16

    def solve(
        self,
        free: Bools,
        values: Floats,
        offer: Callable[[Floats], object],
        deadline: Deadline,
        *,
        is_start: bool = False,
        allowance: float = 0.0,
        seconds: float = math.inf,
    ) -> bool:
        """Optimise some variables, with the others fixed.

        Args:
            free: By variable, whether it is optimised.
            values: By variable, the value of one that isn't.
            offer: Gets each solution, over all the variables.
            deadline: When to stop.
            is_start: Whether `values` is a solution, for HiGHS to begin from.
            allowance: How much worse than the best a solution may be.
            seconds: About how long HiGHS may work, without the time that it pauses.

        Returns:
            Whether HiGHS finished.
        """
        milp = self._milp
        if not free.any():
            offer(values)
            return True
        fixed = self._columns @ np.where(free, 0.0, values)
        matrix = self._columns[:, free].tocsr()
        least, most = (side - fixed for side in self._sides)
        kept = (np.diff(matrix.indptr) > 0) | (least > 0) | (most < 0)
        rows = Rows.of(matrix[kept], least[kept], most[kept])
        size = rows.entries.size, (rows.lower.size, matrix.shape[1])
        if deadline.seconds_left < highs.set_up_seconds(*size):
            return False
        lower, upper = (bounds[free] for bounds in self._bounds)
        model = highs.new_model(rows, lower, upper, milp.integer[free])
        columns = np.arange(lower.size, dtype=np.int32)
        model.changeColsCost(columns.size, columns, milp.costs[free] / self._unit)
        model.setOptionValue("mip_rel_gap", 0.0)
        model.setOptionValue("mip_abs_gap", max(allowance / abs(self._unit), 1e-6))

        def report(solution: ArrayLike) -> None:
            whole = values.copy()
            whole[free] = solution
            offer(whole)

        deadline = Deadline(parent=deadline)
        began = math.inf

        def pause(_: object) -> None:
            nonlocal began
            began = min(began, time.thread_time())
            if time.thread_time() > began + seconds:
                deadline.halt()
            self._pause()

        model.cbMipImprovingSolution.subscribe(
            lambda event: report(event.data_out.mip_solution)
        )
        model.cbMipInterrupt.subscribe(pause)
        if is_start:
            model.setSolution(columns.size, columns, values[free])
        outcome = highs.run_mip(model, deadline)
        if (solution := highs.solution(model)) is not None:
            report(solution)
        return outcome in (Outcome.kOptimal, Outcome.kInfeasible)

    def mend(
        self, values: Floats, offer: Callable[[Floats], object], deadline: Deadline
    ) -> None:
        """Solve for the continuous variables, with a proposal's integers made whole.

        HiGHS takes 1e-7 for a whole 0, and a big M lets flow through that. So the
        integers are also tried rounded away from the nearest whole number.
        """
        integer = self._milp.integer
        nearest = np.where(integer, values.round(), values)
        self.solve(~integer, nearest, offer, deadline)
        if (values != nearest).any():
            away = nearest + np.sign(values - nearest)
            self.solve(~integer, away, offer, deadline)
