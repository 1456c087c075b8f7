"""Unit commitment, as a problem."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from .data import Day

if TYPE_CHECKING:
    from ...milp import BlockMilp


@dataclass(frozen=True, eq=False, kw_only=True)
class UnitCommitment(Day):
    """Switch thermal units on and off, to meet demand and reserves at the least cost.

    The multipliers are the demand rows by period, and then the reserve rows. A vector
    by unit may be one number for all. A limit that is infinite is kept as the unit's
    maximum.

    Attributes:
        demand: By period, what the units and the renewables must give in all.
        reserves: By period, how much more the units must be able to give; by default 0.
        piecewise_production: By unit, its points (output, cost of a period). They run
            from its minimum to its maximum, and their lower convex hull counts.
        startup: By unit, its categories (lag, cost), the hottest first. One applies
            from `lag` periods after a shutdown. By default starts are free.
            Both tables are kept with shape (units, most, 2), each last row repeated.
        power_output_minimum, power_output_maximum: By unit, while it is on. By default,
            the ends of its curve.
        ramp_up_limit, ramp_down_limit: The most that its output above the minimum moves
            between periods. Upwards, its reserve counts too. By default, any amount.
        ramp_startup_limit, ramp_shutdown_limit: Its most output and reserve together,
            in a run's first period and in its last.
        time_up_minimum, time_down_minimum: In periods; by default 1.
        must_run: Whether it is on in every period.
        unit_on_t0, power_output_t0: Its state before the first period. By default it is
            off; or if on, at its minimum.
        time_up_t0, time_down_t0: For how long it has been so; by default, long enough.
        renewable_minimum, renewable_maximum: Shape (renewables, periods). They cost
            nothing, and hold no reserve.
        unit_names, renewable_names: By default unit_1, … and renewable_1, …
        name: What results call the problem.

    Raises:
        InputError: With the unit and the field, if one is bad.
    """

    def to_milp(self) -> "BlockMilp":
        """The problem as a MILP, with a block for each unit. See `Tables`."""
        return self._milp

    @cached_property
    def _milp(self) -> "BlockMilp":
        from .formulation import formulate

        return formulate(self)
