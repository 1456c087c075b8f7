"""A scale for an oracle that has none, so that the units of its costs don't matter."""

import math

import numpy as np

from lr_instances.arrays import Floats

from .driver import Driver
from .vectors import inner, squared_length

_GROWTH, _TRIES = 30.0, 12


def calibrate(driver: Driver, start: Floats) -> Floats:
    """Step along the start's subgradient until φ bends, and set the scale to where the two cuts meet.

    Return the best point seen.
    """
    first = driver.cuts(start)
    slope = driver.ascending(start, first.slopes[0])
    if (length := math.sqrt(squared_length(slope))) > 0:
        distance = 0.1 * abs(first.heights[0]) / length or 1.0
        for _ in range(_TRIES):
            move = (start + distance / length * slope).clip(driver.lower, driver.upper) - start
            cut = driver.cuts((start + move).clip(driver.lower, driver.upper))
            before, after = inner(first.slopes[0], move), inner(cut.slopes[0], move)
            reached = math.sqrt(squared_length(move))
            if after < before / 2:
                meeting = (cut.heights[0] - after - first.heights[0]) / (before - after)
                distance = reached * (meeting if meeting > 1e-12 else 0.1)
                break
            if reached < distance / _GROWTH:
                distance = reached
                break
            distance *= _GROWTH
        distance = max(distance, 0.01 * math.sqrt(squared_length(start)))
        driver.scale = np.full(start.size, distance / math.sqrt(start.size) or 1.0)
    return driver.multipliers
