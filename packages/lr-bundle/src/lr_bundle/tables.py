"""A result's prices and solution as tables, and tables as CSV files."""

import csv
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import lr_instances
import lr_oracles
from lr_instances import InputError, Problem
from lr_instances.atomic import replacing
from lr_instances.errors import naming, printable

from .result import Result, Status

if TYPE_CHECKING:
    from lr_oracles.commitment.market import Market

TABLES = "prices.csv", "solution.csv", "schedule.csv", "uplifts.csv"
Table = Iterable[Sequence[object]]


def market(day: "lr_instances.UnitCommitment", result: Result) -> "Market":
    """A day's prices by period and, if the result has a schedule, the uplifts.

    Args:
        day: What was solved.
        result: From `solve`, or from `load`.
    """
    from lr_oracles.commitment.market import settle

    if not isinstance(day, lr_instances.UnitCommitment):
        raise InputError(f"a market needs a UnitCommitment, not {type(day).__name__}")
    if result.status is Status.INFEASIBLE:
        raise InputError(f"{result.name} has no prices, since {result.message}")
    values = result.solution.values if result.solution else None
    fits = result.multipliers.size == 2 * day.periods
    if not fits or (values is not None and values.size != day.layout.size):
        raise InputError(f"the result for {result.name} is not one for {day.name}")
    return settle(day, lr_oracles.make_oracle(day), result.multipliers, values)


def save_tables(problem: Problem, result: Result, folder: str | PathLike[str]) -> None:
    """Write prices.csv and, if there is a solution, its tables.

    Args:
        problem, result: What was solved, and how that ended.
        folder: It is made if need be. A day's solution goes to schedule.csv and
            uplifts.csv, and any other's to solution.csv.
    """
    tables: dict[str, Table]
    if isinstance(problem, lr_instances.UnitCommitment):
        tables = _market_tables(market(problem, result))
    else:
        prices = result.multiplier_names, result.multipliers.tolist()
        tables = {"prices.csv": [("row", "price"), *zip(*prices, strict=True)]}
        if solution := result.solution:
            values = zip(solution.variable_names, solution.values.tolist(), strict=True)
            tables["solution.csv"] = [("variable", "value"), *values]
    with naming(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_csv(table, Path(folder, name))


def _market_tables(found: "Market") -> dict[str, Table]:
    periods = range(1, found.energy_prices.size + 1)
    prices = periods, found.energy_prices.tolist(), found.reserve_prices.tolist()
    header = "period", "energy_price", "reserve_price"
    tables: dict[str, Table] = {"prices.csv": [header, *zip(*prices, strict=True)]}
    if found.schedule is None or found.profits is None or found.uplifts is None:
        return tables
    lines: list[Sequence[object]] = [
        ("unit", "period", "on", "output", "reserve", "cost")
    ]
    for name, on, *amounts in zip(found.names, *found.schedule, strict=True):
        columns = (each.tolist() for each in (on.astype(int), *amounts))
        lines += [(name, *line) for line in zip(periods, *columns, strict=True)]
    tables["schedule.csv"] = lines
    amounts = [
        each.tolist() for each in (found.profits, found.best_profits, found.uplifts)
    ]
    tables["uplifts.csv"] = [
        ("unit", "profit", "best_profit", "uplift"),
        *zip(found.names, *amounts, strict=True),
    ]
    return tables


def write_csv(table: Table, path: Path) -> None:
    """Write a file whole or not at all. Its texts stay texts in a spreadsheet."""
    with (
        replacing(path) as scratch,
        scratch.open("w", newline="", encoding="utf-8") as file,
    ):
        csv.writer(file).writerows(map(_as_plain, line) for line in table)


def _as_plain(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if cell.lstrip().startswith(("=", "+", "-", "@")) else text
