"""Bounds on the multipliers: a second active set, over the coordinates.

The step is d = clip(η·z) for the aggregate slope z. With the clamped coordinates held, the master is
the plain QP over the others. Its answer is a Newton step for the whole dual master, which is convex
and piecewise quadratic, so a line search on it keeps the passes from cycling.
"""

from typing import NamedTuple

import numpy as np

from lr_instances.arrays import Floats, Ints
from lr_oracles.jit import kernel, summing_kernel

from .active_set import minimise
from .base import Base, refactor
from .pool import Pool, combine, products, shift_gram

_PASSES = 60


class Box(NamedTuple):
    """The bounds on the step from the centre. `clamped` is −1 or 1 where the step lies on one."""

    lower: Floats
    upper: Floats
    clamped: Ints


@kernel
def minimise_in_box(
    pool: Pool, base: Base, box: Box, errors: Floats, eta: float, slack: float, slope: Floats
) -> bool:
    """Solve the dual master and set its aggregate `slope`. False if the rays leave no feasible step."""
    lower, upper, clamped = box
    held, changes, anchor = np.empty(slope.size), np.empty(slope.size), np.empty(slope.size)
    shifted = np.empty(errors.size)
    anchor_error = 0.0
    for attempt in range(_PASSES):
        for j in range(slope.size):
            held[j] = 0.0 if clamped[j] == 0 else lower[j] if clamped[j] < 0 else upper[j]
        products(pool, held, shifted)
        for slot in range(errors.size):
            shifted[slot] += errors[slot]
        solved = minimise(base, pool.gram, pool.parts, shifted, eta, slack)
        combine(pool, base.weights, slope)
        error, settled = 0.0, True
        for slot in range(errors.size):
            error += base.weights[slot] * errors[slot]
        for j in range(slope.size):
            settled &= _side(box, j, eta * slope[j]) == clamped[j]
        if solved and settled:
            return True
        share = _line_search(box, eta, anchor, slope, error - anchor_error) if attempt > 0 else 1.0
        anchor_error += share * (error - anchor_error)
        changed = False
        for j in range(slope.size):
            anchor[j] = anchor[j] + share * (slope[j] - anchor[j]) if attempt > 0 else slope[j]
            # With coordinates held, rays may conflict that don't once all are free.
            side = _side(box, j, eta * anchor[j]) if solved else 0
            changes[j] = abs(clamped[j]) - abs(side)
            changed |= side != clamped[j]
            clamped[j] = side
        if not changed:
            return solved
        shift_gram(pool, changes)
        refactor(base, pool.gram, pool.parts)
    return True


@kernel
def _side(box: Box, j: int, step: float) -> int:
    return -1 if step < box.lower[j] else 1 if step > box.upper[j] else 0


@summing_kernel
def _line_search(box: Box, eta: float, start: Floats, end: Floats, error_change: float) -> float:
    """The share of the way from one aggregate to another that just passes the dual master's minimum."""
    lower, upper, _ = box
    low, high = 0.0, 1.0
    for _ in range(40):
        share, derivative = (low + high) / 2, error_change
        for j in range(start.size):
            change = end[j] - start[j]
            derivative += change * min(max(eta * (start[j] + share * change), lower[j]), upper[j])
        low, high = (share, high) if derivative < 0 else (low, share)
    return high
