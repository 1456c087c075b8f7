"""Why a day's demand can't be met, and in which periods."""

from collections.abc import Callable

import numpy as np

from lr_instances import UnitCommitment
from lr_instances.arrays import Bools, Floats

from ..blocks.units.fleet import OFF, ON
from ..columns import FEASIBILITY

# The most periods that a message lists.
_MOST_NAMED = 8


def shortage(day: UnitCommitment, allowed: Bools, *, is_whole: bool) -> str | None:
    """The first period that the units' sizes rule out, whatever their ramps.

    Unless `is_whole`, it must be ruled out for mixes of schedules too.
    """
    may_run = allowed[:, ON]
    must_run = may_run & ~allowed[:, OFF]
    lowest = day.power_output_minimum
    highest = day.power_output_maximum
    wind = day.renewable_maximum.sum(axis=0)
    most = highest @ may_run + wind
    least = lowest @ must_run + day.renewable_minimum.sum(axis=0)
    headroom = day.spans @ may_run
    # Either the units that must run will do, or one more has to fit.
    most_forced = highest @ must_run + wind
    smallest = np.where(may_run & ~must_run, lowest[:, None], np.inf).min(axis=0)

    demand = day.demand
    wanted = demand + day.reserves
    margin = FEASIBILITY * (np.abs(demand) + day.reserves + np.abs(least))
    causes = [
        (demand - most, "its demand is {0} and the most that can be made {1}"),
        (wanted - most, "its demand and reserve are {2}, and the capacity {1}"),
        (least - demand, "its demand is {0} and the least that must be made {3}"),
        (
            day.reserves - headroom,
            "its reserve is {4} and the most that can be held {5}",
        ),
        (
            np.minimum(demand - most_forced, least + smallest - demand).clip(
                max=np.inf if is_whole else 0
            ),
            "its demand of {0} needs a further unit, and leaves no room for one",
        ),
    ]
    is_broken = np.array([excess > margin for excess, _ in causes])
    if not is_broken.any():
        return None
    period = int(is_broken.any(axis=0).argmax())
    numbers = demand, most, wanted, least, day.reserves, headroom
    cause = causes[is_broken[:, period].argmax()][1]
    cause = cause.format(*(f"{each[period]:.10g}" for each in numbers))
    return f"period {period + 1} (counting from 1) can't be served: {cause}"


def unmet_periods(prices: Floats, is_unmet: Callable[[Floats], bool]) -> str | None:
    """Name as few periods as can be shown to have no solution together, if any can.

    Args:
        prices: Shape (2, periods). They are on their way to infinity.
        is_unmet: Whether such a direction proves that there is no solution.
    """
    order = np.argsort(-np.abs(prices).sum(axis=0))
    for count in *range(1, _MOST_NAMED + 1), order.size:
        periods = np.sort(order[:count])
        direction = np.zeros(prices.shape)
        direction[:, periods] = prices[:, periods]
        if not is_unmet(direction):
            continue
        cause = "within the units' ramps and minimum times"
        if count > _MOST_NAMED:
            worst = f"period {order[0] + 1} (counting from 1) is the hardest"
            return f"the periods can't all be served {cause}; {worst}"
        named = ", ".join(str(period + 1) for period in periods)
        if periods.size == 1:
            return f"period {named} (counting from 1) can't be served {cause}"
        return f"periods {named} (counting from 1) can't all be served {cause}"
    return None
