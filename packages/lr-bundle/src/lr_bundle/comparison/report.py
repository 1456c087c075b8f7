"""A comparison as text and as CSV."""

from collections.abc import Sequence
from pathlib import Path

from lr_instances.errors import printable

from ..tables import write_csv
from .runs import After, Cell, Column
from .table import Row


def as_text(rows: Sequence[Row]) -> str:
    """One row or more as a Markdown table, with aligned columns."""
    table = [["method", "start", *map(str, rows[0].cells)]]
    for row in rows:
        cells = [_cell_text(column, cell) for column, cell in row.cells.items()]
        table.append([row.method, row.start, *cells])
    table = [[printable(text).replace("|", "\\|") for text in line] for line in table]

    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    lines = [" | ".join(map(str.ljust, line, widths)) for line in table]
    return "\n".join(f"| {line} |" for line in lines)


def save_csv(source: str, rows: Sequence[Row], path: Path) -> None:
    """Write a line for each cell.

    Args:
        source: The name of the problems, for the first field.
        rows: From `compare`.
        path: The file appears whole or not at all.
    """
    header = ["source", "method", "start", "iterations", "goal", "eta", *Cell._fields]
    lines: list[Sequence[object]] = [header]
    for row in rows:
        names = source, row.method, row.start
        for column, cell in row.cells.items():
            iterations = column.iterations if isinstance(column, After) else ""
            goal = "" if isinstance(column, After) else column.gap
            lines.append([*names, iterations, goal, row.etas[column], *cell])
    write_csv(lines, path)


def _cell_text(column: Column, cell: Cell) -> str:
    time = f"{cell.seconds:.3g} s"
    # Any longer time would round to 1e+03 ms.
    if cell.seconds < 0.9995:
        time = f"{1000 * cell.seconds:.3g} ms"
    if isinstance(column, After):
        gap = f"{100 * cell.gap:.3g}%" if cell.gap >= 1e-6 else "<0.0001%"
        return f"{gap}, {time}"
    text = f"{cell.calls:.0f} calls, {time}"
    if cell.reached < 1:
        text += f" ({cell.reached:.0%} reach it)"
    return text
