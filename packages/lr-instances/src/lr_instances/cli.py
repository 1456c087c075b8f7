"""The `lr-instances` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import lr_instances

from .atomic import check_writable, filling
from .command import (
    DecOption,
    DualiseOption,
    ProblemOption,
    SenseOption,
    ending_cleanly,
    new_app,
)
from .errors import InputError, printable

app = new_app(
    "lr-instances", "Inspect, convert and generate block-structured problems."
)


@app.command()
def info(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Problem files, compressed or not."),
    ],
    dec: DecOption = None,
    dualise: DualiseOption = None,
    problem: ProblemOption = None,
    sense: SenseOption = None,
    as_json: Annotated[
        bool, Option("--json", help="Print one JSON object for each problem.")
    ] = False,
) -> None:
    """Show the family, sense and size of every problem in the files."""
    exit_code = 0
    for file in files:
        try:
            with ending_cleanly():
                problems = lr_instances.read_all(
                    file, dec, problem, sense, dualise=dualise or ()
                )
        except Exit as refusal:
            # A bad file doesn't keep the others from being shown.
            exit_code = refusal.exit_code
            continue
        for each in problems:
            _print_facts(each, as_json)
    raise Exit(exit_code)


def _print_facts(problem: "lr_instances.Problem", as_json: bool) -> None:
    facts = {"sense": problem.sense, **problem.describe()}
    if as_json:
        record = {key.replace(" ", "_"): fact for key, fact in facts.items()}
        print(json.dumps({"name": problem.name, **record}))
        return
    print(printable(problem.name))
    for key, fact in facts.items():
        print(f"  {key:<28} {fact}")


@app.command()
def detect(
    model: Annotated[Path, Argument(help="An MPS or LP file, compressed or not.")],
    pick: Annotated[
        int | None,
        Option(metavar="N", help="Take this one of the list, not the first."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="F",
            help="The .dec file. By default beside the model, unless one is there.",
        ),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="F", help="Draw the matrix, ordered by block.")
    ] = None,
) -> None:
    """List a model's best decompositions, and write one as a .dec file."""
    from . import detect_command

    with ending_cleanly():
        detect_command.detect(model, pick, out, plot)


@app.command()
def convert(
    source: Annotated[Path, Argument(help="The file to read.")],
    target: Annotated[
        Path, Argument(help="The file to write; .gz, .bz2 or .xz compresses it.")
    ],
    format: Annotated[
        str | None,
        Option(
            metavar="F",
            help="multigen, canad, orlib, pglib or mps. By default, mps for a name "
            "that ends so, else the first that fits.",
        ),
    ] = None,
    dec: DecOption = None,
    dualise: DualiseOption = None,
    problem: ProblemOption = None,
    sense: SenseOption = None,
) -> None:
    """Write a problem in another format. An MPS file gets its .dec beside it."""
    from .files import companions, spell_files, write_files

    with ending_cleanly():
        check_writable(target, [source])
        found = lr_instances.read(source, dec, problem, sense, dualise=dualise or ())
        files = spell_files(found, target, format)
        input_decs = [dec] if dec else companions(source)
        for path in files:
            check_writable(path, input_decs)
        write_files(files)


@app.command()
def generate(
    out: Annotated[
        Path,
        Option(
            metavar="FOLDER",
            help="A new folder, which gets train, validation and test.",
        ),
    ],
    name: Annotated[
        str | None,
        Argument(
            help="MC-SML-40, MC-SML-VAR, MC-BIG-40, MC-BIG-VAR, MC-BIG-160, "
            "MC-BIG-200, MC-CANADN, GA-10-100, GA-20-400, MIXED-NETWORK or "
            "MIXED-ASSIGNMENT."
        ),
    ] = None,
    like: Annotated[
        Path | None,
        Option(metavar="FILE", help="In place of a name: vary this problem."),
    ] = None,
    count: Annotated[
        int, Option(metavar="N", help="How many problems, in all splits together.")
    ] = 2000,
    seed: Annotated[int, Option(metavar="S")] = 0,
    dec: DecOption = None,
    dualise: DualiseOption = None,
    problem: ProblemOption = None,
    sense: SenseOption = None,
) -> None:
    """Write a dataset as compressed files.

    Commands that take a named set make it on demand, and need no files.
    """
    with ending_cleanly():
        if (name is None) == (like is None):
            raise InputError("give either a set's name or --like FILE")
        source: lr_instances.Problem | str = str(name)
        if like:
            source = lr_instances.read(like, dec, problem, sense, dualise=dualise or ())
        data = lr_instances.dataset(source, count=count, seed=seed)
        with filling(out) as folder:
            _write_dataset(data, folder)


def _write_dataset(data: "lr_instances.Dataset", folder: Path) -> None:
    from rich.console import Console
    from rich.progress import track

    from .datasets.splits import SPLITS

    console = Console(stderr=True)
    for split in SPLITS:
        (folder / split).mkdir()
        problems = getattr(data, split)
        shown = track(problems, split, console=console, disable=not console.is_terminal)
        for number, problem in enumerate(shown):
            name = f"{number:05}.{_ending(problem)}.gz"
            lr_instances.write(problem, folder / split / name)


def _ending(problem: "lr_instances.Problem") -> str:
    if isinstance(problem, lr_instances.UnitCommitment):
        return "json"
    return "mps" if isinstance(problem, lr_instances.BlockMilp) else "txt"
