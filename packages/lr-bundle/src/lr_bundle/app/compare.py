"""What `lr-bundle compare` does with its arguments."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import lr_instances
from lr_instances import InputError, Problem
from lr_instances.datasets.splits import is_dataset_name
from lr_instances.errors import printable
from lr_instances.figures import save_figure

from ..comparison.report import as_text, save_csv
from ..comparison.table import Row
from .console import check_outputs, compile_notice, live_line

T = TypeVar("T")


class Source(NamedTuple):
    """The problems of a comparison.

    Attributes:
        name: For the table's title.
        problems: Those to compare on.
        tune_on: Others, to tune first steps on.
        files: Where they were read from, which no output may overwrite.
    """

    name: str
    problems: Sequence[Problem]
    tune_on: Sequence[Problem]
    files: list[Path]


def numbers(text: str, kind: Callable[[str], T]) -> list[T]:
    """Read a list such as "10,25,50", with `kind` being `int` or `float`."""
    try:
        return [kind(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(
            f"{text!r} is no list of numbers of the right kind, such as 10,25,50"
        ) from None


def find_source(
    names: Sequence[str], split: str, count: int | None, tune: int, sense: str | None
) -> Source:
    """Read the problems that the command's arguments name.

    Args:
        names: One dataset's name or folder, or any number of files. Files have no
            validation split, so nothing is tuned on them.
        split: Which of a dataset's splits to compare on.
        count: The most problems to take, or None for all.
        tune: The most validation problems to take.
        sense: "min" or "max", for files that don't say.
    """
    if tune < 0 or (count is not None and count < 1):
        raise InputError("--count must be at least 1, and --tune at least 0")
    paths = [Path(name) for name in names]
    if len(names) == 1 and (is_dataset_name(names[0]) or paths[0].is_dir()):
        data = lr_instances.dataset(names[0], sense=sense)
        files = [] if is_dataset_name(names[0]) else list(paths[0].rglob("*"))
        tested = data.split(split)[:count]
        return Source(data.name, tested, data.validation[:tune], files)

    problems: list[Problem] = []
    for name in names:
        problems += lr_instances.read_all(name, sense=sense)
    title = " ".join(path.name for path in paths)
    return Source(title, problems[:count], [], paths)


def show(
    source: Source,
    compare: Callable[..., Iterator[Row]],
    inputs: list[Path],
    table: Path | None,
    picture: Path | None,
) -> None:
    """Print and save a comparison. An error or Ctrl-C keeps the finished rows.

    Args:
        source: The problems.
        compare: `lr_bundle.compare`, with the command's options as its keywords.
        inputs: Other files that the command reads, which no output may overwrite.
        table, picture: Where to save the CSV and the plot.
    """
    check_outputs([*source.files, *inputs], [table], picture)
    rows: list[Row] = []
    try:
        with compile_notice(), live_line(source.name) as update:
            on_run = update or (lambda _: None)
            for row in compare(source.problems, tune_on=source.tune_on, on_run=on_run):
                rows.append(row)
    finally:
        if rows:
            _report(source, rows, table, picture)


def _report(
    source: Source, rows: Sequence[Row], table: Path | None, picture: Path | None
) -> None:
    title = f"{printable(source.name)}: means over {len(source.problems)} problems"
    if any(eta for row in rows for eta in row.etas.values()):
        title += f", first steps tuned on {len(source.tune_on)} others"
    print(f"{title}\n\n{as_text(rows)}")
    if table:
        save_csv(source.name, rows, table)
    if picture:
        from .plots import plot_gaps

        save_figure(plot_gaps(rows), picture)
