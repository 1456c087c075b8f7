"""The benchmarks' problems: public files with recorded figures, or generated ones."""

import csv
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

import lr_instances


@dataclass(frozen=True)
class Case:
    """A problem, and what is known of it.

    Attributes:
        name: Its family's folder, its file, and after "#" its number in that file.
        load: Reads or makes it.
        optimum: The best Lagrangian bound.
        cpp: By gap, the recorded seconds of Frangioni's C++ bundle code, as text:
            "0.2", or ">2" if it had not got there by then.
        recorded_highs: HiGHS's seconds for the strong LP, on the machine of `cpp`.
        best: The objective of the best known solution.
        posta: The recorded seconds of Posta's C code to the optimum, as `cpp`'s are.
    """

    name: str
    load: Callable[[], lr_instances.Problem]
    optimum: float | None = None
    cpp: dict[float, str] = field(default_factory=dict)
    recorded_highs: float | None = None
    best: float | None = None
    posta: str = ""


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def case_name(row):
    """The name of the case that a row of one of the tables is of."""
    return f"{row['file']}#{row['problem']}" if row["problem"] else row["file"]


def public_cases(folder: Path) -> list[Case]:
    """Every problem of `reference.csv` whose dual optimum is a number."""
    baselines = rows(folder / "baselines.csv")
    cases = []
    for row in rows(folder / "reference.csv"):
        if row["dual_optimum"] in ("", "infeasible"):
            continue
        name = case_name(row)
        recorded = [line for line in baselines if case_name(line) == name]
        highs = [line["highs_seconds"] for line in recorded if line["highs_seconds"]]
        number = int(row["problem"]) if row["problem"] else None
        path = folder / row["file"]
        case = Case(
            name=name,
            load=partial(lr_instances.read, path, problem=number, sense=row["sense"]),
            optimum=float(row["dual_optimum"]),
            cpp={float(line["gap"]): line["cpp_bundle_seconds"] for line in recorded},
            recorded_highs=float(highs[0]) if highs else None,
        )
        cases.append(case)
    return cases


def optimum_cases(folder: Path) -> list[Case]:
    """The problems of `optima.csv`, and all other models that have blocks."""
    listed = rows(folder / "optima.csv")
    known = {row["file"] for row in listed}
    for pattern in "milp/*.lp", "milp/*.mps", "stochastic/*.cor":
        for path in sorted(folder.glob(pattern)):
            file = path.relative_to(folder).as_posix()
            if file not in known:
                listed.append(dict.fromkeys(listed[0], "") | {"file": file})
    cases = []
    for row in listed:
        path = folder / row["file"]
        number = int(row["problem"]) if row["problem"] else None
        load = partial(lr_instances.read, path, problem=number, dualise=row["dualise"])
        with suppress(lr_instances.InputError):
            load()
            best = float(row["solution"] or 0)
            cases.append(
                Case(case_name(row), load, best=best, posta=row["posta_seconds"])
            )
    return cases


def small_blocks(count: int, links: int) -> lr_instances.BlockMilp:
    """Blocks of seven binaries and three shares in three rows, with resources."""
    rng = np.random.default_rng(0)
    size = 10 * count
    weights = rng.integers(1, 20, (count, 3, 10))
    columns = np.arange(size).reshape(count, 1, 10).repeat(3, axis=1)
    own = sparse.csr_array(
        (weights.ravel(), columns.ravel(), 10 * np.arange(3 * count + 1))
    )
    places = rng.integers(links, size=size), np.arange(size)
    linking = sparse.csr_array((rng.integers(1, 10, size), places), (links, size))
    return lr_instances.BlockMilp(
        costs=rng.integers(5, 50, size),
        matrix=sparse.vstack([linking, own]),
        row_lower=-np.inf,
        row_upper=np.r_[linking.sum(axis=1) / 4, own.sum(axis=1) // 2],
        lower=0,
        upper=1,
        integer=np.arange(size) % 10 < 7,
        dualised=range(links),
        sense="max",
        name=f"{count} small blocks, {links} dualised rows",
    )


def generated_cases() -> list[Case]:
    networks = (20, 230, 40), (30, 520, 100), (30, 680, 400), (100, 2000, 1500)
    assignments = (10, 100), (20, 400), (20, 1600), (40, 8000)
    return [
        Case("/".join([family, "-".join(map(str, size))]), partial(make, *size))
        for family, make, sizes in [
            ("network", lr_instances.random_network, networks),
            ("assignment", lr_instances.random_assignment, assignments),
        ]
        for size in sizes
    ]
