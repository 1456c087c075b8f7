"""Unit commitment: the time to prices and to a schedule, beside HiGHS's.

uv run python benchmarks/days.py [--data FOLDER] [--only PATTERN] [--seconds 30]
    [--threads 1]
"""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import typer
from solutions import highs_run, our_run
from tables import print_head, print_row

import lr_bundle
import lr_instances
from lr_instances.highs import to_highs

WEEK = 168
# A fleet with more units is searched to 0.1% on two threads.
LARGE = 200


def as_week(day):
    """The same hours, repeated."""
    hours = np.arange(WEEK) % day.periods
    return replace(
        day,
        demand=day.demand[hours],
        reserves=day.reserves[hours],
        renewable_minimum=day.renewable_minimum[:, hours],
        renewable_maximum=day.renewable_maximum[:, hours],
    )


def pricing(day):
    """The median seconds of three solves, and one's result."""
    results = [lr_bundle.solve(day, tol=1e-6, threads=1) for _ in range(3)]
    assert results[0].status == "converged"
    return median(result.seconds for result in results), results[0]


def lp_seconds(day, limit):
    """The better of HiGHS's simplex and interior-point methods, or else the limit."""
    milp = day.to_milp()
    for solver in "simplex", "ipm":
        highs = to_highs(replace(milp, integer=False))
        options = {"threads": 1, "solver": solver, "time_limit": float(limit)}
        for option, value in (options | {"run_crossover": "off"}).items():
            highs.setOptionValue(option, value)
        began = time.perf_counter()
        with ThreadPoolExecutor(1) as pool:
            pool.submit(highs.run).result()
        limit = min(limit, time.perf_counter() - began)
    return limit


def main(
    data: Path | None = None, only: str = "*", seconds: float = 30, threads: int = 1
):
    small = lr_instances.random_commitment(10, 24)
    lr_bundle.solve(small, feasible=True, time_limit=1)
    days = [lr_instances.random_commitment(units) for units in (50, 500)]
    if data:
        days = list(map(lr_instances.read, sorted(data.glob(f"power/{only}.json*"))))
    titles = "bound", "calls", "prices", "HiGHS's LP", f"{WEEK} periods"
    print_head("day", *titles, "schedule", "HiGHS")
    for day in days:
        ours, result = pricing(day)
        lp = lp_seconds(day, seconds)
        limits = (1e-3, seconds, 2) if day.units > LARGE else (1e-6, seconds, threads)
        gap = limits[0]
        print_row(
            day.name.partition(".")[0],
            f"{result.bound:,.2f}",
            str(result.oracle_calls),
            f"{ours:.2g} s",
            f"{'>' * (lp == seconds)}{lp:.2g} s",
            f"{pricing(as_week(day))[0] / ours:.1f}×",
            our_run(lambda day=day: replace(day), *limits)[0].cell(gap),
            highs_run(day.to_milp(), *limits).cell(gap),
        )


if __name__ == "__main__":
    typer.run(main)
