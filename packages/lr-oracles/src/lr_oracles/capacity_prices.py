"""A start for assignment: nearly the LP's duals, from an ascent over one price for each agent.

With capacity priced at λ, every job goes to the agent of least cost + λ·weight, and the LP's dual is
Σⱼ minᵢ (costs[i, j] + λᵢ·weights[i, j]) − λ·capacities.
"""

import numpy as np

from lr_instances.arrays import Bools, Floats

from .jit import kernel, summing_kernel

_STEPS = 100
FR = 0.5
EX = 0.0


def job_prices(
    costs: Floats, weights: Floats, capacities: Floats, fits: Bools, every_job: bool
) -> tuple[Floats, Floats]:
    """Multipliers, and their scale.

    Any multiplier between a job's two best offers is optimal in the LP. One well inside keeps the
    knapsacks from being indifferent, so that they are quick and their integrality counts.
    """
    spread = float(costs.std()) or float(np.abs(costs).max()) or 1.0
    offers = np.where(fits, costs, np.inf)
    # A job's offer when no agent takes it. It must be finite even if the problem is infeasible.
    unassigned = float(costs.max()) + 1e6 * spread if every_job else 0.0
    sizes = np.where(fits, weights, 0.0).mean(axis=1)
    sizes[sizes == 0] = 1.0
    prices = np.zeros(len(costs))
    _ascend(offers, weights, capacities, unassigned, sizes, spread, prices)
    offers += prices[:, None] * weights
    best, second = np.partition(np.vstack([offers, np.full(offers.shape[1], unassigned)]), 1, axis=0)[:2]
    best[best == unassigned] = 0.0
    regrets = np.where(second == unassigned, 0.0, second - best) if every_job else second - best
    typical = float(np.median(regrets)) or float(regrets.mean()) or spread
    return best + FR * np.minimum(regrets, typical * CL), (
        typical * ((regrets / typical + 0.3).clip(max=5)) ** EX
    )


CL = 1.0


@summing_kernel
def _dual(
    offers: Floats,
    weights: Floats,
    capacities: Floats,
    unassigned: float,
    prices: Floats,
    best: Floats,
    excess: Floats,
) -> float:
    """Return the LP's dual at `prices`, and set each agent's load beyond its capacity."""
    agents, jobs = offers.shape
    least, winners = best[0], best[1]
    for j in range(jobs):
        least[j], winners[j] = unassigned, -1.0
    for i in range(agents):
        price = prices[i]
        for j in range(jobs):
            offer = offers[i, j] + price * weights[i, j]
            winners[j] = i if offer < least[j] else winners[j]
            least[j] = offer if offer < least[j] else least[j]
    value = 0.0
    for i in range(agents):
        excess[i] = -capacities[i]
        value -= prices[i] * capacities[i]
    for j in range(jobs):
        value += least[j]
        if winners[j] >= 0:
            excess[int(winners[j])] += weights[int(winners[j]), j]
    return value


@kernel
def _ascend(
    offers: Floats,
    weights: Floats,
    capacities: Floats,
    unassigned: float,
    sizes: Floats,
    spread: float,
    result: Floats,
) -> None:
    """Normalised subgradient steps with momentum, in units of each agent's mean weight.

    The step grows while it keeps gaining, and then shrinks geometrically.
    """
    agents = len(offers)
    best = np.empty((2, offers.shape[1]))
    prices, excess, momentum = np.zeros(agents), np.empty(agents), np.zeros(agents)
    record, step = -np.inf, 0.1 * spread
    for _ in range(_STEPS):
        value = _dual(offers, weights, capacities, unassigned, prices, best, excess)
        norm = agreement = 0.0
        for i in range(agents):
            slope = excess[i] / sizes[i] if prices[i] > 0 or excess[i] > 0 else 0.0
            agreement += slope * momentum[i]
            momentum[i] = 0.6 * momentum[i] + slope
            norm += momentum[i] ** 2
            if value > record:
                result[i] = prices[i]
        step = min(step * (1.4 if value > record and agreement > 0 else 0.85), 1e3 * spread)
        record = max(record, value)
        if norm == 0:
            return
        for i in range(agents):
            prices[i] = max(prices[i] + step * momentum[i] / np.sqrt(norm) / sizes[i], 0.0)
