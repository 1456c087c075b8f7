"""Convex piecewise-linear functions of a unit's output.

A function is an array with a row (X, Y, SLOPE) for each breakpoint, from the left. The
slope is that to the right of it. Outside its breakpoints a function is +∞.
"""

import numpy as np

from lr_instances.arrays import Floats

from ...jit import kernel

X, Y, SLOPE = 0, 1, 2


@kernel
def put(function: Floats, row: int, x: float, y: float, slope: float) -> None:
    function[row, X] = x
    function[row, Y] = y
    function[row, SLOPE] = slope


@kernel
def piece_at(function: Floats, x: float, first: int) -> int:
    """The last breakpoint from `first` that isn't to the right of x."""
    while first + 1 < len(function) and function[first + 1, X] <= x:
        first += 1
    return first


@kernel
def value_on(function: Floats, piece: int, x: float) -> float:
    return float(function[piece, Y] + function[piece, SLOPE] * (x - function[piece, X]))


@kernel
def lowest_point(function: Floats, tilt: float) -> int:
    """The first breakpoint at which function(x) − tilt·x is least."""
    row = 0
    while row + 1 < len(function) and function[row, SLOPE] < tilt:
        row += 1
    return row


@kernel
def ramp(
    function: Floats, reward: float, cap: float, up: float, down: float, result: Floats
) -> tuple[int, float]:
    """The least function(x) − reward·min(cap, x + up) from which q is within a ramp.

    The falling part of that sum moves left by `down`, and its rising part right by
    `up`.

    Returns:
        How many rows of `result` are set, at most two more than `function` has; and the
        x at which the sum is least.
    """
    kink = cap - up if reward > 0 else -np.inf
    x = function[0, X]
    y = function[0, Y] - reward * min(cap, x + up)
    bottom = np.inf
    count = piece = 0
    while True:
        is_last = piece == len(function) - 1
        slope = 0.0 if is_last else function[piece, SLOPE] - reward * (x < kink)
        if slope >= 0 and bottom == np.inf:
            bottom = x
            put(result, count, x - down, y, 0.0)
            count += 1
        put(result, count, x - down if bottom == np.inf else x + up, y, slope)
        count += 1
        if is_last:
            return count, bottom
        end = function[piece + 1, X]
        if x < kink < end:
            end = kink
        else:
            piece += 1
        y += slope * (end - x)
        x = end


@kernel
def add(
    function: Floats,
    curve: Floats,
    tilt: float,
    constant: float,
    top: float,
    slack: float,
    result: Floats,
) -> int:
    """function(q) + curve(q) − tilt·q + constant, for q from 0 to `top`.

    Returns:
        How many rows of `result` are set. It is 0 if the function's domain misses that
        range by more than `slack`.
    """
    x = max(function[0, X], 0.0)
    end = min(function[-1, X], top)
    if x > end + slack:
        return 0
    end = max(end, 0.0)
    x = min(x, end)
    count = own = other = 0
    while True:
        own = piece_at(function, x, own)
        other = piece_at(curve, x, other)
        y = value_on(function, own, x) + value_on(curve, other, x) - tilt * x + constant
        put(result, count, x, y, function[own, SLOPE] + curve[other, SLOPE] - tilt)
        count += 1
        if x >= end:
            return count
        x = end
        if own + 1 < len(function):
            x = min(x, function[own + 1, X])
        if other + 1 < len(curve):
            x = min(x, curve[other + 1, X])


@kernel
def is_under(one: Floats, other: Floats) -> bool:
    """Whether `one` is nowhere higher. It is convex, so the other's points tell."""
    if one[0, X] > other[0, X] or one[-1, X] < other[-1, X]:
        return False
    piece = 0
    for row in range(len(other)):
        piece = piece_at(one, other[row, X], piece)
        if value_on(one, piece, other[row, X]) > other[row, Y]:
            return False
    return True


@kernel
def copy(function: Floats, result: Floats) -> None:
    """Row by row from the first, so `result` may overlap it from the left."""
    for row in range(len(function)):
        put(result, row, function[row, X], function[row, Y], function[row, SLOPE])
