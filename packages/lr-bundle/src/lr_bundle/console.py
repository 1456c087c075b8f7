"""What the command shows a person. Users' text is never read as markup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event

from lr_instances import Sense

from .driver import Callback
from .result import Progress, Result


def describe(result: Result) -> str:
    verb, side = ("minimise", "lower") if result.sense is Sense.MIN else ("maximise", "upper")
    return (
        f"{result.name} ({verb})\n"
        f"  {side} bound  {result.bound:.10g}\n"
        f"  status       {result.status}: {result.message}\n"
        f"  work         {result.oracle_calls} oracle calls in {result.seconds:.3g} s ({result.method})"
    )


@contextmanager
def live_progress(name: str) -> Iterator[Callback | None]:
    """On a terminal, give a callback that keeps one line of standard error up to date."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    latest: list[Progress] = []

    def line() -> Text:
        now = [f"bound {p.bound:.10g}, {p.oracle_calls} calls, {p.seconds:.1f} s" for p in latest]
        return Text(f"{name}: {now[0] if now else 'starting'}")

    def remember(progress: Progress) -> None:
        latest[:] = [progress]

    with Live(console=Console(stderr=True), get_renderable=line, transient=True, redirect_stdout=False):
        yield remember


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said:
            self.said = True
            print("Compiling kernels for this machine. Later runs skip this.", file=sys.stderr, flush=True)

    def on_end(self, event: event.Event) -> None:
        """Nothing to add."""


@contextmanager
def compile_notice() -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled."""
    with event.install_listener("numba:compile", _CompileNotice()):
        yield
