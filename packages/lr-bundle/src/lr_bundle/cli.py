"""The `lr-bundle` command. Solvers load inside the commands, so that `--help` is quick."""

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
    new_app,
    refusing_bad_input,
)

app = new_app("Tight, valid Lagrangian bounds for block-structured MILPs.")


@app.command()
def solve(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Problem files, gzipped or not.")],
    dec: DecOption = None,
    dualise: DualiseOption = None,
    problem: ProblemOption = None,
    sense: SenseOption = None,
    method: Annotated[
        str,
        Option(
            metavar="M",
            help="auto, bundle, disaggregated, primal-dual, subgradient, polyak, adam, volume, kelley or trust-region.",
        ),
    ] = "auto",
    start: Annotated[str, Option(metavar="S", help="auto, zero, lp, or a file saved by --out.")] = "auto",
    eta: Annotated[
        str | None, Option(metavar="E", help="The bundle's η rule, such as hard:reversal, or a step length.")
    ] = None,
    tol: Annotated[float, Option(metavar="T", help="Stop within this relative gap of the best bound.")] = 1e-4,
    target: Annotated[
        float | None, Option(metavar="V", help="Stop within tol of this value, such as a known solution's.")
    ] = None,
    max_iter: Annotated[int | None, Option(metavar="N", help="0 evaluates the start only.")] = None,
    time_limit: Annotated[float | None, Option(metavar="S", help="Seconds for each problem.")] = None,
    threads: Annotated[int | None, Option(metavar="N", help="By default, one a core.")] = None,
    block_gap: Annotated[float, Option(metavar="G", help="Stop each MIP block at this relative gap.")] = 0.0,
    block_time_limit: Annotated[float | None, Option(metavar="S", help="Seconds for each solve of a block.")] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="A Dask scheduler, whose workers take the problems or the blocks."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object for each problem.")] = False,
    out: Annotated[Path | None, Option(metavar="F", help="Save the results, with multipliers and history.")] = None,
    plot: Annotated[Path | None, Option(metavar="F", help="Draw the bound against time and calls.")] = None,
) -> None:
    """Bound every problem in the files."""
    from lr_instances.files import dec_paths

    from .batch import Batch

    with refusing_bad_input():
        decs = [dec] if dec else [beside for file in files for beside in dec_paths(file) if beside.exists()]
        batch = Batch([*files, *decs, Path(start)], as_json, out, plot)
        batch.run(
            files,
            partial(lr_instances.read_all, dec=dec, problem=problem, sense=sense, dualise=dualise or ()),
            partial(
                lr_bundle.solve,
                method=method,
                start=start,
                eta=eta,
                tol=tol,
                target=target,
                max_iter=max_iter,
                time_limit=time_limit,
                threads=threads,
                block_gap=block_gap,
                block_time_limit=block_time_limit,
            ),
            scheduler,
        )
    raise Exit(batch.code)
