"""Continuous and 0-1 knapsacks, for any non-negative real weights."""

import numpy as np

from lr_instances.arrays import Bools, Floats, Ints

from . import heap
from .jit import kernel, summing_kernel

# The most states that a 0-1 knapsack may hold at once before it settles for a proven bound.
MAX_STATES = 2**17
_FIRST_STATES = 2**9
# Each state's history is a chain of nodes; there is room for this many nodes a state.
_NODES = 32
# Weights that fit on paper (0.1 + 0.2 ≤ 0.3) must fit after rounding, or the bound would be invalid.
ROUNDING = 1e-13


@kernel
def critical_ratio(ratios: Floats, weights: Floats, count: int, capacity: float) -> float:
    """The ratio at which items, taken by falling ratio, first overflow the capacity; 0 if they all fit.

    It is the price of capacity in the continuous knapsack, found by selection in expected linear
    time. The first `count` entries of both arrays are the items, and are overwritten.
    """
    price = 0.0
    while count > 0:
        a, b, c = ratios[count >> 2], ratios[count >> 1], ratios[(3 * count) >> 2]
        pivot = max(min(a, b), min(max(a, b), c))
        above, level = _weights_around(ratios, weights, count, pivot)
        if above > capacity:
            side = 1.0
        elif above + level > capacity:
            return pivot
        else:
            side = -1.0
            capacity -= above + level
        if side > 0:
            price = pivot
        kept = np.uint64(0)
        for i in range(count):
            ratio = ratios[i]
            ratios[kept], weights[kept] = ratio, weights[i]
            kept += np.uint64(side * ratio > side * pivot)
        count = int(kept)
    return price


@summing_kernel
def _weights_around(ratios: Floats, weights: Floats, count: int, pivot: float) -> tuple[float, float]:
    above = level = 0.0
    for i in range(count):
        weight = weights[i]
        above += weight if ratios[i] > pivot else 0.0
        level += weight if ratios[i] == pivot else 0.0
    return above, level


@kernel
def workspace(items: int) -> tuple[Floats, Ints, Floats, Ints]:
    """Scratch arrays for `solve`, for a kernel to make once and use for all its knapsacks."""
    return np.empty((2, items + 1)), np.empty(items + 1, np.int64), *_state_space(_FIRST_STATES)


@kernel
def _state_space(states: int) -> tuple[Floats, Ints]:
    return np.empty((2, states + 1, 3)), np.empty((_NODES * states, 2), np.int64)


@kernel
def solve(
    profits: Floats,
    weights: Floats,
    capacity: float,
    chosen: Bools,
    scratch: tuple[Floats, Ints, Floats, Ints],
) -> tuple[float, float]:
    """Maximise the profit of the `chosen` items. Return it, and a proven upper bound.

    The two are equal unless MAX_STATES was reached, which takes many items of nearly equal ratio
    whose weights have no common unit.
    """
    reals, items, states, nodes = scratch
    capacity *= 1 + ROUNDING
    ratios, sizes = reals[0], reals[1]
    count = np.uint64(0)
    for i in range(profits.size):
        ratios[count], sizes[count] = profits[i] / weights[i], weights[i]
        count += np.uint64((profits[i] > 0) & (weights[i] <= capacity))
    price = critical_ratio(ratios, sizes, int(count), capacity)
    while True:
        profit, bound = _search_core(profits, weights, capacity, price, chosen, ratios, items, states, nodes)
        if profit == bound or states.shape[1] > MAX_STATES:
            return profit, bound
        states, nodes = _state_space(16 * (states.shape[1] - 1))


@summing_kernel
def _round_down(
    profits: Floats, weights: Floats, capacity: float, price: float, chosen: Bools
) -> tuple[float, float]:
    """Choose the items whose ratio is above the price. Return their profit and the room left."""
    total = load = 0.0
    for i in range(profits.size):
        profit, weight = profits[i], weights[i]
        take = _above(profit, weight, price) & (weight <= capacity)
        chosen[i] = take
        total += profit if take else 0.0
        load += weight if take else 0.0
    return total, max(capacity - load, 0.0)


@kernel
def _above(profit: float, weight: float, price: float) -> bool:
    return profit / weight > price


@kernel
def _search_core(
    profits: Floats,
    weights: Floats,
    capacity: float,
    price: float,
    chosen: Bools,
    losses: Floats,
    items: Ints,
    states: Floats,
    nodes: Ints,
) -> tuple[float, float]:
    """Dynamic programming outward from the rounded-down continuous solution.

    Flipping an item lowers the continuous bound by its loss |profit − price·weight|. Items are tried
    by rising loss until the loss alone closes the gap, so only a small core is ever touched.
    A state is (weight added, profit added, last node); a node is (item flipped, node before).
    """
    base, room = _round_down(profits, weights, capacity, price, chosen)
    waiting, heaviest = 0, 0.0
    for i in range(profits.size):
        loss = abs(profits[i] - price * weights[i])
        if (loss < price * room) & (profits[i] > 0) & (weights[i] <= capacity):
            waiting = heap.push(losses, items, waiting, loss, i)
            heaviest = max(heaviest, weights[i])

    old, new = states[0], states[1]
    old[0, 0], old[0, 1], old[0, 2] = 0.0, 0.0, -1.0
    count, used = 1, 0
    best, best_node, bound = 0.0, -1, 0.0
    negligible = 1e-15 * base
    while waiting > 0 and count > 0:
        if 2 * count >= len(old) or used + count > len(nodes):
            for s in range(count):
                bound = max(bound, old[s, 1] + price * (room - old[s, 0]) - losses[0])
            break
        item = items[0]
        waiting = heap.pop(losses, items, waiting)
        next_loss = losses[0] if waiting > 0 else price * room
        # No later flip moves weight for less than this a unit, and unused room costs the price.
        over_rate = next_loss / heaviest
        under_rate = min(over_rate, price)
        sign = -1.0 if chosen[item] else 1.0
        weight, profit = sign * weights[item], sign * profits[item]

        # Merge the states with their flipped copies by weight, keeping those that gain profit.
        old[count, 0] = np.inf
        plain = flipped = kept = 0
        top = -np.inf
        for _ in range(2 * count):
            flip = old[flipped, 0] + weight < old[plain, 0]
            source = flipped if flip else plain
            flipped += flip
            plain += not flip
            w, p, node = old[source, 0] + flip * weight, old[source, 1] + flip * profit, int(old[source, 2])
            if p <= top:
                continue
            top, spare = p, room - w
            improves = spare >= 0 and p > best
            least_loss = max(next_loss, under_rate * spare, -over_rate * spare)
            alive = p + price * spare - least_loss > max(best, p if improves else best) + negligible
            if flip and (improves or alive):
                nodes[used, 0], nodes[used, 1] = item, node
                node = used
                used += 1
            if improves:
                best, best_node = p, node
            if alive:
                kept -= kept > 0 and new[kept - 1, 0] == w
                new[kept, 0], new[kept, 1], new[kept, 2] = w, p, node
                kept += 1
        old, new, count = new, old, kept

    while best_node >= 0:
        chosen[nodes[best_node, 0]] = not chosen[nodes[best_node, 0]]
        best_node = nodes[best_node, 1]
    return base + best, base + max(best, bound)
