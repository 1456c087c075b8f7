"""Answers found without the product's oracles or methods, and problems for them.

The order of the random draws fixes each seed's problem, and tests rely on those.
"""

import itertools
import math

import numpy as np
from scipy import optimize, sparse

from lr_instances import Assignment, BlockMilp, NetworkDesign, UnitCommitment


def _optimum(costs, matrix, row_lower, row_upper, lower, upper, integer):
    """The least cost: +∞ if there is no solution, −∞ if it is unbounded."""
    rows = ()
    if matrix.shape[0]:
        rows = optimize.LinearConstraint(matrix, row_lower, row_upper)
    lp = {"constraints": rows, "bounds": optimize.Bounds(lower, upper)}
    options = {"mip_rel_gap": 0, "presolve": False}
    unit = np.abs(costs).max() / 1000 or 1.0

    answer = optimize.milp(costs / unit, **lp, integrality=integer, options=options)
    is_solved = answer.status == 0
    if is_solved and np.any(integer):
        # HiGHS may call an unbounded MILP solved.
        is_solved = optimize.milp(costs / unit, **lp).status == 0
    if is_solved:
        return answer.fun * unit

    feasible = optimize.milp(0 * costs, **lp, integrality=integer, options=options)
    assert feasible.status in (0, 2), feasible.message
    return -math.inf if feasible.status == 0 else math.inf


def optimum(milp, relax=False):
    """The MILP's or its LP's optimum, in the user's sense."""
    sign = milp.sense.sign
    integer = milp.integer & (not relax)
    rows = milp.matrix, milp.row_lower, milp.row_upper
    least = _optimum(sign * milp.costs, *rows, milp.lower, milp.upper, integer)
    return sign * least + milp.offset


def enumerated_optimum(problem):
    """The optimum in the user's sense, by trying every choice of the integers."""
    milp = problem.to_milp()
    sign = milp.sense.sign
    matrix = milp.matrix.toarray()
    whole = milp.integer
    ranges = map(np.arange, np.ceil(milp.lower[whole]), milp.upper[whole] + 1e-9)
    choices = np.array(list(itertools.product(*ranges)))
    used = choices @ matrix[:, whole].T
    costs = sign * choices @ milp.costs[whole]
    lows, highs = milp.row_lower - used, milp.row_upper - used
    is_decided = ~matrix[:, ~whole].any(axis=1)
    fits = ((lows <= 1e-9) & (highs >= -1e-9))[:, is_decided].all(axis=1)
    costs[~fits] = math.inf
    if not whole.all():
        rest = sign * milp.costs[~whole], matrix[~is_decided][:, ~whole]
        box = milp.lower[~whole], milp.upper[~whole]
        for k in np.flatnonzero(fits):
            sides = lows[k, ~is_decided], highs[k, ~is_decided]
            costs[k] += _optimum(*rest, *sides, *box, 0)
    return sign * costs.min() + milp.offset


def lagrangian(problem, multipliers):
    """L(π) = opt c·x + π·(b − Ax) in the user's sense, by one MILP over all blocks."""
    milp = problem.to_milp()
    sign = milp.sense.sign
    dual = milp.dualised
    linking = milp.matrix[dual]
    reduced = milp.costs - linking.T @ multipliers
    # A cost that is only rounding would make an unbounded variable run away.
    terms = np.abs(milp.costs) + abs(linking).T @ np.abs(multipliers)
    reduced[np.abs(reduced) <= 1e-8 * terms] = 0

    rows = milp.matrix[~dual], milp.row_lower[~dual], milp.row_upper[~dual]
    least = _optimum(sign * reduced, *rows, milp.lower, milp.upper, milp.integer)
    sides = np.where(sign * multipliers > 0, milp.row_lower[dual], milp.row_upper[dual])
    is_priced = multipliers != 0
    return sign * least + milp.offset + multipliers[is_priced] @ sides[is_priced]


def dual_optimum(problem):
    """The best Lagrangian bound: the optimum over the blocks' convex hulls.

    A hull is Balas's union of one polyhedron for each choice of the block's integers.
    """
    if isinstance(problem, NetworkDesign):
        return optimum(problem.to_milp(strong=True), relax=True)
    milp = problem.to_milp()
    matrix = milp.matrix.toarray()
    # A row is its entries by variable, and its two sides.
    rows = [
        (dict(enumerate(matrix[row])), milp.row_lower[row], milp.row_upper[row])
        for row in np.flatnonzero(milp.dualised)
    ]
    bounds = list(zip(milp.lower, milp.upper, strict=True))
    for block in range(milp.blocks):
        _add_hull(milp, block, rows, bounds)

    row_entries, row_lower, row_upper = zip(*rows, strict=True)
    table = sparse.dok_array((len(rows), len(bounds)))
    for row, entries in enumerate(row_entries):
        for column, value in entries.items():
            table[row, column] = value
    sign = milp.sense.sign
    costs = np.r_[sign * milp.costs, np.zeros(len(bounds) - milp.costs.size)]
    lower, upper = zip(*bounds, strict=True)
    least = _optimum(costs, table.tocsr(), row_lower, row_upper, lower, upper, 0)
    return sign * least + milp.offset


def _add_hull(milp, block, rows, bounds):
    """Append the rows and variables that keep a block within its convex hull.

    Each feasible choice of the integers gets a weight, and a copy of the continuous
    variables that lies in the choice's polyhedron, scaled by that weight.
    """
    own = np.flatnonzero(milp.variable_blocks == block)
    integers = own[milp.integer[own]]
    continuous = own[~milp.integer[own]]
    inside = milp.row_blocks == block
    matrix = milp.matrix[inside].toarray()
    # The polyhedra's rows: the block's, then one for each continuous variable's bounds.
    polyhedron = np.vstack([matrix[:, continuous], np.eye(continuous.size)])
    box = milp.lower[continuous], milp.upper[continuous]

    # Each variable is the sum of its shares in the choices, and the weights sum to 1.
    sums = {j: {j: -1.0} for j in own}
    convexity = {}
    ranges = [range(int(milp.lower[j]), int(milp.upper[j]) + 1) for j in integers]
    for choice in itertools.product(*ranges):
        used = matrix[:, integers] @ np.array(choice)
        sides = milp.row_lower[inside] - used, milp.row_upper[inside] - used
        is_broken = (sides[0] > 1e-9) | (sides[1] < -1e-9)
        if is_broken[~matrix[:, continuous].any(axis=1)].any():
            continue
        if not _is_feasible(matrix[:, continuous], *sides, *box):
            continue
        weight = len(bounds)
        copies = weight + 1 + np.arange(continuous.size)
        bounds += [(0, 1)] + [(-math.inf, math.inf)] * continuous.size
        convexity[weight] = 1.0
        for j, value in zip(integers, choice, strict=True):
            sums[j][weight] = value
        for j, copy in zip(continuous, copies, strict=True):
            sums[j][copy] = 1
        if not continuous.size:
            continue

        lows = np.r_[sides[0], box[0]]
        highs = np.r_[sides[1], box[1]]
        for coefficients, low, high in zip(polyhedron, lows, highs, strict=True):
            entries = dict(zip(copies, coefficients, strict=True))
            if math.isfinite(low):
                rows.append((entries | {weight: -low}, 0, math.inf))
            if math.isfinite(high):
                rows.append((entries | {weight: -high}, -math.inf, 0))
    rows += [(entries, 0, 0) for entries in sums.values()]
    rows.append((convexity, 1, 1))


def _is_feasible(matrix, row_lower, row_upper, lower, upper):
    """Whether an LP has a solution. It may have no variable."""
    if not lower.size:
        return (row_lower <= 1e-9).all() and (row_upper >= -1e-9).all()
    costs = np.zeros(lower.size)
    return _optimum(costs, matrix, row_lower, row_upper, lower, upper, 0) == 0


def small_network(seed):
    """Parallel arcs, loops, barred pairs, empty commodities and negative costs.

    It is often infeasible.
    """
    rng = np.random.default_rng(seed)
    nodes = rng.integers(2, 6)
    commodities = rng.integers(1, 6)
    arcs = rng.integers(2 * nodes, 6 * nodes)
    origins = rng.integers(nodes, size=commodities)
    pairs = arcs, commodities
    return NetworkDesign(
        nodes=nodes,
        tails=rng.integers(nodes, size=arcs),
        heads=rng.integers(nodes, size=arcs),
        capacities=rng.choice([0, 4, 7.5, 12, 30, np.inf], arcs),
        fixed_costs=rng.integers(-3, 60, arcs),
        unit_costs=rng.integers(-1, 9, pairs if seed % 2 else arcs),
        origins=origins,
        destinations=(origins + rng.integers(1, nodes, commodities)) % nodes,
        volumes=rng.choice([0, 1, 2.5, 6, 9], commodities),
        limits=None if seed % 3 else rng.choice([0, 2, 5, np.inf, np.inf], pairs),
    )


def small_assignment(seed):
    """Either sense, whole or fractional weights, and jobs that may be optional."""
    rng = np.random.default_rng(seed)
    agents = rng.integers(1, 5)
    shape = agents, rng.integers(1, 8)
    if seed % 3:
        weights = rng.integers(0, 20, shape)
    else:
        weights = rng.uniform(0, 20, shape).round(1)
    return Assignment(
        costs=rng.integers(-5, 30, shape),
        weights=weights,
        capacities=(weights.sum(axis=1) / agents * rng.uniform(0.7, 1.6) + 4).round(),
        sense=rng.choice(["min", "max"]),
        every_job=bool(rng.random() < 0.6),
    )


def small_milp(seed):
    """Rows of every kind around a known solution.

    Its variables may be free, negative, in no block or in several.
    """
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, 5, rng.integers(1, 4))
    count = widths.sum() + rng.integers(0, 3)
    integer = rng.random(count) < rng.choice([0, 0.5, 0.8, 1])
    lower = rng.integers(-2, 2, count).astype(float)
    upper = lower + rng.integers(0, 3, count) + ~integer * rng.integers(0, 4, count)
    known = np.where(
        integer, rng.integers(lower, upper + 1), rng.uniform(lower, upper).round(1)
    )
    lower[~integer & (rng.random(count) < 0.1)] = -np.inf
    upper[~integer & (rng.random(count) < 0.25)] = np.inf

    rows = []
    blocks = []
    for block, (stop, width) in enumerate(zip(widths.cumsum(), widths, strict=True)):
        for _ in range(rng.choice([1, 1, 2, 3])):
            row = np.zeros(count)
            row[stop - width : stop] = rng.choice([-7, -3, -1, 1, 2, 2.5, 3, 5], width)
            # Now and then the first variable is shared.
            row[0] += rng.random() < 0.1
            rows.append(row)
            blocks.append(block)
    for _ in range(rng.integers(1, 5)):
        rows.append(rng.integers(-3, 6, count) * (rng.random(count) < 0.6))
        blocks.append(-1)

    activity = np.array(rows) @ known
    # "r" is a ranged row.
    kinds = rng.choice(list("<<<>>=r"), len(rows))
    below, above = rng.uniform(0, 3, (2, len(rows))).round(1) * (kinds != "=")
    return BlockMilp(
        costs=rng.integers(-9, 10, count) * rng.choice([1, 1, 1e8, 1e-5]),
        matrix=np.array(rows),
        row_lower=np.where(kinds == "<", -np.inf, activity - below),
        row_upper=np.where(kinds == ">", np.inf, activity + above),
        lower=lower,
        upper=upper,
        integer=integer,
        dualised=np.array(blocks) < 0,
        row_blocks=blocks,
        sense=rng.choice(["min", "max"]),
        offset=rng.choice([0, 0, 17.5]),
    )


def _fixed_charge_block(rng, width, kind):
    """A continuous knapsack over `width` flows.

    Kind 0 has a switch y in its capacity row, 1 has only the links x ≤ u·y, 2 has both,
    and 3 has no switch.

    Returns:
        Its matrix, its rows' upper sides, and a line for each variable: whether it is
        an integer, its upper bound, its value in a solution, its cost, and its four
        entries in the dualised rows.
    """
    sizes = rng.choice([0.5, 1, 3], width)
    most = rng.choice([1, 2, 6], width)
    capacity = rng.choice([2, 5, 20])
    unit = rng.choice([1, 1, 50])
    knapsack = np.r_[sizes, -capacity][None]
    links = np.c_[np.eye(width), -most]
    matrix = unit * [knapsack, links, np.r_[knapsack, links], sizes[None]][kind]
    sides = np.full(len(matrix), unit * capacity * (kind == 3))

    flows = most * rng.random(width) * min(1, capacity / (sizes @ most))
    is_unbounded = kind in (1, 2) and rng.random() < 0.5
    upper = np.where(is_unbounded, np.inf, most)
    switches = np.ones((int(kind < 3), 3))
    lines = np.r_[np.c_[np.zeros(width), upper, flows], switches]
    costs = rng.integers(-9, 10, len(lines))
    linking = rng.integers(-2, 4, (len(lines), 4)).clip(min=-1)
    return matrix, sides, np.c_[lines, costs, linking]


def small_fixed_charge(seed):
    """Continuous knapsacks, most with a switch, weak or strong, and some twice.

    It has variables in no block too, and dualised rows of every kind.
    """
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, 4, 3)
    block_kinds = rng.integers(4, size=rng.integers(1, 4))
    blocks = [
        _fixed_charge_block(rng, width, kind)
        for width, kind in zip(widths, block_kinds, strict=False)
    ]
    if rng.random() < 0.3:
        blocks.append(blocks[0])
    matrices, sides, lines = zip(*blocks, strict=True)
    sides = np.concatenate(sides)
    loose_lines = [
        [0, 2, 0.5, -3, 1, -1, 0, 2],
        [1, 3, 1, 2, 0, 1, 1, 0],
        [0, np.inf, 0, 7, 1, 0, 0, 0],
    ]
    loose_lines = loose_lines[: rng.integers(4)]
    integer, upper, known, costs, *linking = np.vstack([*lines, *loose_lines]).T
    block_rows = sparse.block_diag([*matrices, sparse.coo_array((0, len(loose_lines)))])

    linking = np.array(linking[: rng.integers(1, 5)])
    activity = linking @ known
    kinds = rng.choice(list("<>=r"), len(linking))
    below, above = rng.uniform(0, 2, (2, len(linking))) * (kinds != "=")
    linking_lower = np.where(kinds == "<", -np.inf, activity - below)
    linking_upper = np.where(kinds == ">", np.inf, activity + above)
    sense = rng.choice(["min", "max"])
    return BlockMilp(
        costs=costs * rng.choice([1, 1, 1e6, 1e-4]) * (1 if sense == "min" else -1),
        matrix=sparse.vstack([linking, block_rows]),
        row_lower=np.r_[linking_lower, np.full(sides.size, -np.inf)],
        row_upper=np.r_[linking_upper, sides],
        lower=0,
        upper=upper,
        integer=integer,
        dualised=range(len(linking)),
        sense=sense,
        offset=rng.choice([0, 17.5]),
    )


def small_day(seed):
    """Two units for two periods. Ramps bind, and some days can't be served."""
    rng = np.random.default_rng(seed)
    outputs = np.sort(rng.integers(1, 9, (2, 3)))
    outputs[0, 0] = 0
    was_on = rng.random(2) < 0.5
    return UnitCommitment(
        demand=rng.integers(2, 9, 2),
        reserves=rng.integers(0, 2, 2),
        piecewise_production=np.stack([outputs, rng.integers(1, 30, (2, 3))], axis=2),
        startup=[[(1, cost)] for cost in rng.integers(0, 20, 2)],
        ramp_up_limit=rng.integers(1, 6, 2),
        ramp_down_limit=rng.integers(1, 6, 2),
        ramp_shutdown_limit=rng.integers(3, 9, 2),
        time_up_minimum=rng.integers(1, 3, 2),
        unit_on_t0=was_on,
        power_output_t0=was_on * outputs[:, 1],
        renewable_maximum=rng.integers(0, 5, (1, 2)),
    )


FAMILIES = {
    "network": small_network,
    "assignment": small_assignment,
    "milp": small_milp,
    "fixed charge": small_fixed_charge,
    "day": small_day,
}


def two_row_knapsacks(agents, jobs, seed=0):
    """The most profit from jobs that go to at most one agent each.

    An agent has two capacities, so its block is a real MIP.
    """
    rng = np.random.default_rng(seed)
    weights = rng.integers(5, 60, (agents, 2, jobs))
    capacities = (weights.sum(axis=2) / (agents + 0.5)).round()
    once = np.tile(np.eye(jobs), agents)
    loads = sparse.block_diag([sparse.coo_array(each) for each in weights])
    return BlockMilp(
        costs=(weights.sum(axis=1) + rng.integers(0, 20, (agents, jobs))).ravel(),
        matrix=sparse.vstack([once, loads]),
        row_lower=-np.inf,
        row_upper=np.r_[np.ones(jobs), capacities.ravel()],
        lower=0,
        upper=1,
        integer=True,
        dualised=range(jobs),
        sense="max",
    )


def strong_facility_lp(facility):
    """The LP of facility location with the rows x ≤ y."""
    sites, customers = facility.costs.shape
    spread = np.kron(np.eye(sites), np.ones((customers, 1)))
    matrix = np.block(
        [
            [-np.tile(np.eye(customers), sites), np.zeros((customers, sites))],
            [np.kron(np.eye(sites), facility.demands), -np.diag(facility.capacities)],
            [np.eye(sites * customers), -spread],
        ]
    )
    limits = np.r_[-np.ones(customers), np.zeros(sites + sites * customers)]
    costs = np.r_[facility.costs.ravel(), facility.fixed_costs]
    return _optimum(costs, matrix, -np.inf, limits, lower=0, upper=1, integer=False)
