"""The `lr-bundle` command.

Solvers are imported inside the commands, so that `--help` is quick.
"""

import atexit
import gc
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import lr_bundle
import lr_instances
from lr_instances.command import (
    DecOption,
    DualiseOption,
    ProblemOption,
    SenseOption,
    ending_cleanly,
    new_app,
)

app = new_app("lr-bundle", "Proven optima and bounds for block-structured MILPs.")


def _skip_last_collection() -> None:
    """Collecting garbage at exit takes longer than most solves."""
    # Triton reports leaks if the collection is skipped.
    if "triton" not in sys.modules:
        gc.freeze()


@app.command()
def solve(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Problem files, compressed or not."),
    ],
    dec: DecOption = None,
    dualise: DualiseOption = None,
    problem: ProblemOption = None,
    sense: SenseOption = None,
    method: Annotated[
        str,
        Option(
            metavar="M",
            help="auto, bundle, disaggregated, by-block, primal-dual, subgradient, "
            "polyak, adam, volume, kelley, trust-region or bundlenet[:MODEL].",
        ),
    ] = "auto",
    start: Annotated[
        str,
        Option(
            metavar="S", help="auto, zero, lp, gnn[:MODEL], or a file saved by --out."
        ),
    ] = "auto",
    eta: Annotated[
        str | None,
        Option(
            metavar="E",
            help="The bundle's η rule, such as hard or learned, or a step length.",
        ),
    ] = None,
    tol: Annotated[
        float,
        Option(
            metavar="T",
            help="Stop once the bound is proven this near the best, relative.",
        ),
    ] = 1e-4,
    target: Annotated[
        float | None,
        Option(
            metavar="V",
            help="Stop within tol of this value, such as a known solution's.",
        ),
    ] = None,
    max_iter: Annotated[
        int | None, Option(metavar="N", help="0 evaluates the start only.")
    ] = None,
    time_limit: Annotated[
        float | None,
        Option(metavar="S", help="Seconds for each problem. Compiling doesn't count."),
    ] = None,
    threads: Annotated[
        int | None, Option(metavar="N", help="By default, one a core.")
    ] = None,
    feasible: Annotated[
        bool, Option("--feasible", help="Also search for the optimum, and prove it.")
    ] = False,
    gap: Annotated[
        float | None,
        Option(
            metavar="G",
            help="Search until the proven gap is this, relative. By default 1e-6.",
        ),
    ] = None,
    known: Annotated[
        Path | None,
        Option(
            metavar="F", help="Search from a solution saved by --solution or --out."
        ),
    ] = None,
    branching: Annotated[
        str, Option(metavar="RULE", help="How the search picks its variables: auto.")
    ] = "auto",
    solution: Annotated[
        Path | None,
        Option(
            metavar="F",
            help="Search for a solution, and save it as HiGHS reads a start.",
        ),
    ] = None,
    block_gap: Annotated[
        float, Option(metavar="G", help="Stop each MIP block at this relative gap.")
    ] = 0.0,
    block_time_limit: Annotated[
        float | None, Option(metavar="S", help="Seconds for each solve of a block.")
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="A Dask scheduler, whose workers take the problems, or the blocks "
            "and subtrees of one.",
        ),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print one JSON object for each problem.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(metavar="F", help="Save the results, with multipliers and history."),
    ] = None,
    csv: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Save the prices and any solution as tables; for a day, with uplifts.",
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="F", help="Draw the bound and any solution against time."),
    ] = None,
) -> None:
    """Bound every problem in the files, and solve it if asked."""
    from .app.console import named_files
    from .app.solve import Batch
    from .choice import named_method
    from .result import OPTIMAL_GAP
    from .starts import loaded
    from .storage import load_values

    atexit.register(_skip_last_collection)
    with ending_cleanly():
        inputs = [*files, *named_files(start, method, eta)]
        inputs += filter(None, [dec, known])
        batch = Batch(inputs, as_json, out, plot, solution, csv)
        if method != "auto":
            named_method(method)  # A bad name is refused once, before any file is read.
        read = partial(
            lr_instances.read_all,
            dec=dec,
            problem=problem,
            sense=sense,
            dualise=dualise or (),
        )
        solve_one = partial(
            lr_bundle.solve,
            method=method,
            start=loaded(start),
            eta=eta,
            tol=tol,
            target=target,
            max_iter=max_iter,
            time_limit=time_limit,
            threads=threads,
            feasible=feasible or solution is not None or gap is not None,
            gap=OPTIMAL_GAP if gap is None else gap,
            known=known and load_values(known),
            branching=branching,
            block_gap=block_gap,
            block_time_limit=block_time_limit,
        )
        batch.run(files, read, solve_one, scheduler)
    raise Exit(batch.code)


def _list_names(wanted: bool) -> None:
    if wanted:
        from .choice import method_names
        from .starts import start_names

        print("methods:", *method_names())
        print("starts:", *start_names())
        raise Exit


@app.command()
def compare(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...", help="A named dataset, a folder, or problem files."
        ),
    ],
    method: Annotated[
        list[str] | None,
        Option(
            metavar="M",
            help="NAME or NAME:ETA; may be repeated. "
            "By default, the classical ones and auto.",
        ),
    ] = None,
    start: Annotated[
        list[str] | None, Option(metavar="S", help="May be repeated. By default, auto.")
    ] = None,
    iterations: Annotated[
        str, Option(metavar="N,...", help="Show the gap after these.")
    ] = "10,25,50,100",
    gaps: Annotated[
        str,
        Option(metavar="G,...", help="Instead, show the calls and time to these gaps."),
    ] = "",
    max_iter: Annotated[
        int, Option(metavar="N", help="The most iterations towards a gap.")
    ] = 2000,
    split: Annotated[
        str, Option(metavar="NAME", help="train, validation or test.")
    ] = "test",
    count: Annotated[
        int | None, Option(metavar="N", help="Take only the first problems.")
    ] = None,
    tune: Annotated[
        int, Option(metavar="N", help="Validation problems to tune each first step on.")
    ] = 20,
    sense: SenseOption = None,
    csv: Annotated[Path | None, Option(metavar="F", help="Save the table.")] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="F", help="Draw the gap against iterations and time."),
    ] = None,
    _: Annotated[
        bool,
        Option(
            "--list",
            callback=_list_names,
            is_eager=True,
            help="Name the installed methods and starts.",
        ),
    ] = False,
) -> None:
    """Compare methods and starts by their mean gap to the best bound."""
    from .app import compare as command
    from .app.console import named_files
    from .comparison import table

    with ending_cleanly():
        rows = partial(
            table.compare,
            methods=method or table.CLASSICAL,
            starts=start or ["auto"],
            iterations=command.numbers(iterations, int),
            gaps=command.numbers(gaps, float),
            max_iter=max_iter,
        )
        inputs = named_files(*(method or ()), *(start or ()))
        source = command.find_source(sources, split, count, tune, sense)
        command.show(source, rows, inputs, csv, plot)
