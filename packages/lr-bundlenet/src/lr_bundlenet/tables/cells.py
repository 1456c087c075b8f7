"""The cells of the thesis's tables, and the network that each one needs."""

import csv
from pathlib import Path
from typing import NamedTuple

from lr_instances import InputError

from ..thesis.baselines import BASELINES


class Cell(NamedTuple):
    """A place in a table. `dataset` is the one that it is tested on."""

    table: str
    dataset: str
    row: str
    column: str


class Training(NamedTuple):
    """A network to train.

    Attributes:
        dataset: What it is trained on.
        kind: "gnn", "nair", "gasse", "mlp", "bundle" or "eta".
        variant: An ablation of "gnn", or the attention and the sampling of "bundle".
        depth: The layers of a graph network, and otherwise 0.
    """

    dataset: str
    kind: str
    variant: str = ""
    depth: int = 0

    @property
    def name(self) -> str:
        """One that a file can have."""
        return "_".join(str(part) for part in self if part).replace(" ", "_")


def published(tables: list[str] | None = None) -> dict[Cell, float | None]:
    """The thesis's figure for each cell of some tables, or of all, if it prints one."""
    text = Path(__file__).with_name("published.csv").read_text(encoding="utf-8")
    _, *lines = csv.reader(text.splitlines())
    figures = {Cell(*line[:4]): float(line[4]) if line[4] else None for line in lines}
    known = list(dict.fromkeys(cell.table for cell in figures))
    if unknown := set(tables or ()) - set(known):
        raise InputError(f"a table is one of {', '.join(known)}, not {min(unknown)!r}")
    return {
        cell: each for cell, each in figures.items() if cell.table in (tables or known)
    }


def training_for(cell: Cell) -> Training | None:
    """None for a classical method."""
    table, dataset, row, column = cell
    if table in ("4.5", "4.6"):
        kind = "gnn" if column == "ours" else column.lower()
        return Training(dataset, kind, depth=int(row))
    if table.startswith("4"):
        return _predictor("MC-BIG-VAR" if table == "4.4" else dataset, row)
    if row in BASELINES:
        return None
    if row == "learned η":
        return Training(dataset, "eta")
    variant = "softmax none" if table in ("5.2", "5.8") else row
    return Training(row if table == "5.8" else dataset, "bundle", variant)


def _predictor(dataset: str, row: str) -> Training | None:
    depth = 3 if dataset.startswith("GA") else 5
    # The ablation −max only draws fewer samples from the same network.
    if row in ("ours", "-max"):
        return Training(dataset, "gnn", depth=depth)
    if row.startswith("-"):
        return Training(dataset, "gnn", row.removeprefix("-"), depth)
    return Training(dataset, "mlp") if row == "LR(MLP)" else None
