"""Seeded random problems that are always feasible."""

import numpy as np

from .assignment import Assignment
from .errors import InputError
from .network import NetworkDesign, check_size


def random_network(
    nodes: int,
    arcs: int,
    commodities: int,
    *,
    seed: int = 0,
    fixed_share: float = 0.3,
    tightness: float = 4.0,
) -> NetworkDesign:
    """A network on a ring through all nodes, with further arcs at random.

    An arc's mean capacity is the total volume over `tightness`, and its mean fixed cost is
    `fixed_share` times the cost of filling it. Capacities are then raised where needed to carry
    every commodity on a path of fewest arcs.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import shortest_path

    check_size(nodes, arcs, commodities)
    if not 2 <= nodes <= arcs <= nodes * (nodes - 1):
        raise InputError(f"{nodes} nodes take from {nodes} to {nodes * (nodes - 1)} arcs, and at least 2")
    rng = np.random.default_rng(seed)
    chords = rng.choice(nodes * (nodes - 2), arcs - nodes, replace=False)
    tails = np.concatenate([np.arange(nodes), chords % nodes])
    heads = (tails + np.concatenate([np.ones(nodes, dtype=np.int64), 2 + chords // nodes])) % nodes
    origins = rng.integers(nodes, size=commodities)
    destinations = (origins + rng.integers(1, nodes, size=commodities)) % nodes
    volumes = rng.integers(5, 26, size=commodities).astype(np.float64)

    arc_numbers = csr_array((np.arange(1, arcs + 1), (tails, heads)), (nodes, nodes))
    sources, source_of = np.unique(origins, return_inverse=True)
    before = shortest_path(arc_numbers, unweighted=True, indices=sources, return_predecessors=True)[1]
    loads, at = np.zeros(arcs), destinations.copy()
    while (moving := np.flatnonzero(at != origins)).size:
        previous = before[source_of[moving], at[moving]]
        np.add.at(loads, arc_numbers[previous, at[moving]] - 1, volumes[moving])
        at[moving] = previous

    capacity, unit_costs = volumes.sum() / tightness, rng.integers(5, 50, size=arcs).astype(np.float64)
    return NetworkDesign(
        nodes=nodes,
        tails=tails,
        heads=heads,
        capacities=np.maximum(np.ceil(capacity * rng.uniform(0.3, 1.7, arcs)), loads),
        fixed_costs=np.ceil(fixed_share * capacity * unit_costs.mean() * rng.uniform(0.2, 1.8, arcs)),
        unit_costs=unit_costs,
        origins=origins,
        destinations=destinations,
        volumes=volumes,
        name=f"network-{nodes}-{arcs}-{commodities}-{seed}",
    )


def random_assignment(agents: int, jobs: int, *, seed: int = 0, correlated: bool = True) -> Assignment:
    """A least-cost assignment with tight capacities.

    If `correlated`, light jobs are dear, which makes the knapsacks hard. Capacities are raised
    where needed to hold one assignment that deals the jobs out evenly.
    """
    if min(agents, jobs) < 1:
        raise InputError("an assignment needs at least one agent and one job")
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 101, (agents, jobs)).astype(np.float64)
    costs = 111 - weights + rng.integers(-10, 11, weights.shape) if correlated else rng.integers(10, 51, weights.shape)
    loads = np.zeros(agents)
    for job in weights.T:
        agent = (loads + 2 * job).argmin()
        loads[agent] += job[agent]
    return Assignment(
        costs=costs.astype(np.float64),
        weights=weights,
        capacities=np.maximum(np.floor(0.8 * weights.sum(axis=1) / agents), loads),
        name=f"assignment-{agents}-{jobs}-{seed}",
    )
