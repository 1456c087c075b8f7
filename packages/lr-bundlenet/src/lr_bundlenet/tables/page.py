"""The figures beside the thesis's, in Markdown."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from .budget import Budget
from .cells import Cell, published
from .findings import FINDINGS

_CAPTIONS = {
    "4.1": "The gap of one prediction. The row `ours` is the thesis's GNN.",
    "4.2": "The bundle's iterations from each start, to a gap in %.",
    "4.3": "The GNN's ablations.",
    "4.4": "Trained on MC-BIG-VAR, and tested with more commodities.",
    "4.5": "Three networks by their number of layers, with one sample.",
    "5.2": "The gap after some iterations from 0.",
    "5.3": "The Bundle Network's attention, and which latents its training samples.",
    "5.8": "The Bundle Network, by the set that it was trained on.",
}


def page(
    figures: Mapping[Cell, float], budget: Budget, steps: Mapping[str, int]
) -> str:
    """The whole text.

    Args:
        figures: The cells that have been measured.
        budget: What they were measured with.
        steps: For each network, how many steps its training took.
    """
    theirs = published()
    lines = [
        "# The thesis's tables",
        "",
        "Mean gaps in %, with those of Demelas (2025) in brackets. The sets are "
        f"regenerated, and {budget.problems} problems of each are tested on.",
    ]
    if steps:
        lines.append(
            f"Each of {len(steps)} networks trained for {budget.seconds:g} s, "
            f"which was {min(steps.values())} to {max(steps.values())} steps, "
            f"with 1/{budget.shrink} of the thesis's widths "
            f"and {budget.haste:g} times its learning rates."
        )
    lines += [
        "",
        "## Findings",
        "",
        "The comparisons of two cells in which each holds.",
        "",
    ]
    rows = []
    for finding in FINDINGS:
        tallies = finding.tally(figures), finding.tally(theirs)
        if tallies[0][1]:
            rows.append(
                [finding.claim, *(f"{held} of {made}" for held, made in tallies)]
            )
    lines += _table(["finding", "here", "in the thesis"], rows)

    measured = [cell for cell in theirs if cell in figures]
    for table, cells in groupby(measured, lambda cell: cell.table):
        # A table with no caption of its own is like the last that has one.
        caption = _CAPTIONS[max(each for each in _CAPTIONS if each <= table)]
        texts = {cell: _shown(figures[cell], theirs[cell]) for cell in cells}
        lines += ["", f"## Table {table}", "", caption, "", *_grid(texts)]
    return "\n".join(lines) + "\n"


def _shown(ours: float, theirs: float | None) -> str:
    return f"{ours:.4g}" if theirs is None else f"{ours:.4g} ({theirs:g})"


def _grid(texts: Mapping[Cell, str]) -> Iterator[str]:
    columns = list(dict.fromkeys(cell.column for cell in texts))
    rows = [
        [
            dataset,
            row,
            *(texts.get(Cell(table, dataset, row, each), "") for each in columns),
        ]
        for table, dataset, row in dict.fromkeys(cell[:3] for cell in texts)
    ]
    return _table(["set", "", *columns], rows)


def _table(header: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    for row in header, ["---"] * len(header), *rows:
        yield f"| {' | '.join(row)} |"
