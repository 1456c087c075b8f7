"""What all the commands share: exit codes, errors, and options to read a file."""

import gc
import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from .errors import InputError, printable
from .sense import Sense

DecOption = Annotated[
    Path | None,
    Option(
        metavar="F",
        help="The .dec file of an MPS or LP model. By default the one beside it, or "
        "else the blocks are detected.",
    ),
]
DualiseOption = Annotated[
    list[str] | None,
    Option(
        metavar="PATTERN",
        help="In place of a .dec: the rows to dualise, with * and ?. May be repeated.",
    ),
]
ProblemOption = Annotated[
    int | None,
    Option(metavar="N", help="Take only this problem of a file, counting from 1."),
]
SenseOption = Annotated[
    Sense | None,
    Option(
        case_sensitive=False,
        help="Override the file's sense. Assignment files minimise.",
    ),
]

# Exit codes.
FAILURE = 1
BAD_INPUT = 2
INTERRUPTED = 130


def new_app(package: str, summary: str) -> typer.Typer:
    """A command with `--version`, to which subcommands can be added.

    Args:
        package: The distribution whose version is shown.
        summary: The first line of the help.
    """
    # Plain help loads several times faster than rich's.
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )

    def show_version(wanted: bool) -> None:
        if wanted:
            from importlib.metadata import version

            print(package, version(package))
            raise typer.Exit

    @app.callback(help=summary)
    def begin(
        _: Annotated[
            bool, Option("--version", callback=show_version, help="Show the version.")
        ] = False,
    ) -> None:
        # Collecting garbage among what numba and torch load, as they load, is a fifth
        # of a short run.
        gc.set_threshold(50_000)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")

    return app


def complain(message: object) -> None:
    """Print an error as one line on the standard error."""
    print(f"error: {printable(message)}", file=sys.stderr)


def _interrupt(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    raise KeyboardInterrupt


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """End the command with one line on bad input or a lack of memory.

    A first SIGTERM in the body counts as Ctrl-C.
    """
    previous_handler = signal.signal(signal.SIGTERM, _interrupt)
    try:
        yield
    except InputError as error:
        complain(error)
        raise typer.Exit(BAD_INPUT) from None
    except OSError as error:
        if error.filename is None:
            raise
        complain(f"{error.filename}: {error.strerror}")
        raise typer.Exit(BAD_INPUT) from None
    except MemoryError:
        complain("there is not enough memory")
        raise typer.Exit(FAILURE) from None
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
