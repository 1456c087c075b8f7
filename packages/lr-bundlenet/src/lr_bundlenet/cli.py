"""The `lr-bundlenet` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lr_gnn.cli import training_app
from lr_instances.command import ending_cleanly
from lr_instances.errors import printable

from .tables.budget import Budget

app = training_app(
    "lr-bundlenet",
    "Train and test learned bundle methods.",
    "lr_bundlenet.training:PolicyModule",
)


@app.command()
def tables(
    folder: Annotated[
        Path, Argument(help="For the networks, the figures and the page.")
    ],
    table: Annotated[
        list[str] | None,
        Option(metavar="N", help="Only this table, such as 4.3. May be repeated."),
    ] = None,
    seconds: Annotated[
        float, Option(help="The training time of each network.")
    ] = Budget.seconds,
    shrink: Annotated[int, Option(help="Divides the thesis's widths.")] = Budget.shrink,
    haste: Annotated[
        float, Option(help="Multiplies its learning rates.")
    ] = Budget.haste,
    problems: Annotated[
        int, Option(help="How many of each set to test on.")
    ] = Budget.problems,
) -> None:
    """Make the tables of Demelas's thesis again. The same command resumes a run."""
    with ending_cleanly():
        budget = Budget(seconds, shrink, haste, problems)

        from .tables.cells import published
        from .tables.reproduction import Reproduction

        cells = published(table)
        reproduction = Reproduction(
            folder, budget, lambda work: print(work, flush=True)
        )
        reproduction.fill(cells)
        print(f"The tables are in {printable(reproduction.page)}")
