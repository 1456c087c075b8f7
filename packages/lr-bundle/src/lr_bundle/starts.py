"""Where a search begins."""

from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

import lr_oracles
from lr_instances import InputError, Problem
from lr_instances.arrays import Floats, floats
from lr_instances.errors import naming

from .driver import Driver
from .result import Result
from .storage import load_all

Start = str | PathLike[str] | Result | ArrayLike
NAMED_STARTS = "auto", "zero", "lp"


def first_point(start: Start, driver: Driver, problem: Problem | None) -> Floats:
    """The start in the oracle's sense, moved into its box."""
    try:
        point = _named_or_given(start, driver, problem)
    except lr_oracles.InfeasibleError:
        # Where one block is to blame for an infeasible LP, the oracle names it.
        driver.oracle.evaluate(driver.multipliers)
        driver.check_feasible()
        raise
    return floats("start", point, driver.lower.shape).clip(driver.lower, driver.upper)


def _named_or_given(start: Start, driver: Driver, problem: Problem | None) -> Floats:
    size = driver.lower.size
    name = start if isinstance(start, str) else None
    if name == "auto" and isinstance(driver.oracle, lr_oracles.Startable):
        point = driver.oracle.start()
    elif name in ("auto", "zero"):
        point = np.zeros(size)
    elif name == "lp":
        if problem is None:
            raise InputError("the start 'lp' needs a problem, not an oracle")
        relaxation = lr_oracles.lp_relaxation(problem, driver.seconds_left)
        point = np.zeros(size) if relaxation is None else driver.users(relaxation.multipliers)
    elif isinstance(start, str | PathLike):
        point = driver.users(_from_file(Path(start), size, problem))
    elif isinstance(start, Result):
        point = driver.users(_from_result(start, size, problem))
    else:
        point = driver.users(floats("start", start, (None,)))
    return point


def _from_file(path: Path, size: int, problem: Problem | None) -> Floats:
    if not path.exists():
        raise InputError(f"the start is {', '.join(NAMED_STARTS)} or a saved result, but there is no file {path}")
    results = load_all(path)
    with naming(path):
        name = problem.name if problem else "oracle"
        if len(results) > 1 and len(results := [each for each in results if each.name == name]) != 1:
            raise InputError(f"holds several results, and {len(results)} of them are named {name}")
        return _from_result(results[0], size, problem)


def _from_result(result: Result, size: int, problem: Problem | None) -> Floats:
    """A result's multipliers, put in this problem's order if it has the same rows in another."""
    multipliers = floats("the start", result.multipliers, (size,))
    places = {name: place for place, name in enumerate(result.multiplier_names)}
    if problem is not None and len(places) == size and places.keys() == set(names := problem.multiplier_names):
        return multipliers[[places[name] for name in names]]
    return multipliers
