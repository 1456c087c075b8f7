"""A day's prices, and what a schedule earns and loses at them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lr_instances import UnitCommitment
from lr_instances.arrays import Bools, Floats

from ..lagrangian import Lagrangian


class Schedule(NamedTuple):
    """A row for each generator, the thermal units first, and a column for each period.

    Attributes:
        on: Whether it runs. A renewable does if its output isn't 0.
        output, reserve: In all, with the minimum.
        costs: Of running, and of any start.
    """

    on: Bools
    output: Floats
    reserve: Floats
    costs: Floats

    @classmethod
    def of(cls, day: UnitCommitment, values: Floats) -> "Schedule":
        """From a solution over the variables of `to_milp()`."""
        x = day.layout.tables(values)
        output = np.vstack([day.thermal_output(values), x.renewable])
        costs = np.zeros(output.shape)
        terms = (day.variable_costs() * values).reshape(-1, day.periods)
        np.add.at(costs, day.layout.row_owners(), terms)
        on = np.vstack([x.on > 0.5, x.renewable != 0])
        return cls(on, output, np.vstack([x.reserve, 0 * x.renewable]) + 0.0, costs)

    def profits(self, energy: Floats, reserve: Floats) -> Floats:
        """By generator, what it earns at those prices, less its costs."""
        earned = self.output @ energy + self.reserve @ reserve
        return np.asarray(earned - self.costs.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Market:
    """Convex-hull prices and, if there is a schedule, its uplifts.

    Σ uplifts + surplus_value = the schedule's cost − the Lagrangian bound.

    Attributes:
        names: The thermal units' and then the renewables'.
        energy_prices, reserve_prices: By period.
        best_profits: By generator, the most that it could earn at those prices.
        schedule: The one that was found.
        profits: By generator, what it earns in that.
        uplifts: By generator, its lost opportunity: the best profit less its own.
        surplus_value: Of the reserve that the schedule holds beyond what is asked.
    """

    names: tuple[str, ...]
    energy_prices: Floats
    reserve_prices: Floats
    best_profits: Floats
    schedule: Schedule | None = None
    profits: Floats | None = None
    uplifts: Floats | None = None
    surplus_value: float | None = None


def settle(
    day: UnitCommitment, oracle: Lagrangian, multipliers: Floats, values: Floats | None
) -> Market:
    """The market at some multipliers of the day's oracle, with any solution."""
    _, columns = oracle.price(multipliers, 1)
    best = columns.take(np.array([0])).mix(np.ones(1), day.layout.size)
    energy, reserve = multipliers.reshape(2, -1).copy()
    best_profits = Schedule.of(day, best).profits(energy, reserve)
    names = *day.unit_names, *day.renewable_names
    if values is None:
        return Market(names, energy, reserve, best_profits)
    schedule = Schedule.of(day, values)
    profits = schedule.profits(energy, reserve)
    # A schedule that is a unit's best may seem better than that, by rounding.
    uplifts = (best_profits - profits).clip(min=0)
    surplus = (schedule.reserve.sum(axis=0) - day.reserves).clip(min=0)
    settled = schedule, profits, uplifts, float(surplus @ reserve)
    return Market(names, energy, reserve, best_profits, *settled)
