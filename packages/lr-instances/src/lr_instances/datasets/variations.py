"""Variations of one problem, which are feasible if it is."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..families.assignment import Assignment
from ..families.commitment.problem import UnitCommitment
from ..families.network import NetworkDesign
from ..problem import Problem
from .commitments import smooth_noise

SPREAD = 0.2


def vary(problem: Problem, rng: Generator) -> Problem:
    """A problem with the same multipliers, and other numbers.

    Each cost changes by up to a fifth. Each volume, weight or reserve falls by up to a
    fifth, and so does the demand that is left to a day's thermal units.

    Args:
        problem: Unless it is of a built-in family, only its costs change, and the
            variation is a `BlockMilp`.
        rng: The source of the changes.
    """
    if isinstance(problem, NetworkDesign):
        return replace(
            problem,
            unit_costs=_perturbed(problem.unit_costs, rng),
            fixed_costs=_perturbed(problem.fixed_costs, rng),
            volumes=_reduced(problem.volumes, rng),
        )
    if isinstance(problem, Assignment):
        costs = _perturbed(problem.costs, rng)
        return replace(problem, costs=costs, weights=_reduced(problem.weights, rng))
    if isinstance(problem, UnitCommitment):
        return _varied_day(problem, rng)
    milp = problem.to_milp()
    return replace(milp, costs=_perturbed(milp.costs, rng))


def _varied_day(day: UnitCommitment, rng: Generator) -> UnitCommitment:
    """Less demand might be too little. So a further renewable offers to meet some."""
    # A unit's costs change together, as with the price of its fuel.
    factors = np.ones((day.units, 1, 2))
    factors[:, 0, 1] = _perturbed(np.ones(day.units), rng)
    shares = SPREAD * (rng.random() + (1 + smooth_noise(rng, day.periods)) / 2) / 2
    offered = shares * np.abs(day.demand)
    name = max(day.renewable_names, key=len, default="renewable") + "+"
    return replace(
        day,
        piecewise_production=day.piecewise_production * factors,
        startup=day.startup * factors,
        reserves=day.reserves * rng.uniform(1 - SPREAD, 1),
        renewable_minimum=np.vstack([day.renewable_minimum, 0 * offered]),
        renewable_maximum=np.vstack([day.renewable_maximum, offered]),
        renewable_names=[*day.renewable_names, name],
    )


def _perturbed(values: Floats, rng: Generator) -> Floats:
    return values * rng.uniform(1 - SPREAD, 1 + SPREAD, values.shape)


def _reduced(values: Floats, rng: Generator) -> Floats:
    reduced = values * rng.uniform(1 - SPREAD, 1, values.shape)
    if (values % 1 == 0).all():
        # Whole weights keep the knapsacks quick. Rounding at random keeps small ones
        # varied.
        return np.floor(reduced + rng.random(values.shape))
    return reduced
