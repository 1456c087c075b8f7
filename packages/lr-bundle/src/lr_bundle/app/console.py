"""What the command shows a person. Users' text is never read as markup."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from numba.core import event

from lr_instances import Problem, Sense
from lr_instances.atomic import check_writable
from lr_instances.errors import printable
from lr_instances.figures import check_picture
from lr_instances.files import companions

from ..result import Progress, Result

# A bound under this share of the problem's smaller costs is marked as practically 0.
_NEGLIGIBLE = 1e-10
# The most values of a first stage that the summary shows.
_MOST_SHOWN = 20


def describe(problem: Problem, result: Result) -> str:
    """The lines that `lr-bundle solve` prints for a problem's result."""
    is_minimum = result.sense is Sense.MIN
    fields = {"blocks": result.decomposition} if result.decomposition else {}
    side = "lower bound" if is_minimum else "upper bound"
    if found := result.solution:
        verdict = f"within {100 * found.gap:.3g}% of the best"
        if found.optimal:
            verdict = "optimal"
        fields["solution"] = f"{found.objective:.10g} ({verdict})"
        if found.first_stage:
            fields["first stage"] = _decision(found.first_stage)
        nodes = _counted(found.nodes, "node")
        fields[side] = f"{_bound(problem, found.bound)}, after {nodes}"
    fields["root bound" if found else side] = _bound(problem, result.bound)
    if math.isfinite(result.bound):
        fields["tightness"] = _tightness(result.relaxation_gap)
    fields["status"] = f"{result.status}: {result.message}"
    calls = _counted(result.oracle_calls, "oracle call")
    calls += " and the search" if found else ""
    fields["work"] = f"{calls} in {result.seconds:.3g} s ({result.method})"

    lines = [f"{result.name} ({'minimise' if is_minimum else 'maximise'})"]
    lines += [f"  {label:<13}{text}" for label, text in fields.items()]
    return "\n".join(map(printable, lines))


def _decision(values: Mapping[str, float]) -> str:
    nonzeros = [f"{name} = {value:.8g}" for name, value in values.items() if value]
    words = nonzeros[:_MOST_SHOWN]
    if len(nonzeros) > _MOST_SHOWN:
        words.append(f"and {len(nonzeros) - _MOST_SHOWN} more, which --json gives")
    elif len(nonzeros) < len(values):
        words.append("the rest 0" if nonzeros else "all 0")
    return ", ".join(words)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _bound(problem: Problem, bound: float) -> str:
    """Rounding to the safe side turns a bound of 0 into one like −4.7e-15."""
    size = abs(bound)
    # The first test spares most problems the building of their MILP.
    if 0 < size < 1 and size < _NEGLIGIBLE * problem.to_milp().cost_unit():
        return f"{bound:.2g} (practically 0)"
    return f"{bound:.10g}"


def _tightness(relaxation_gap: float) -> str:
    if relaxation_gap == 0:
        return "proven the best Lagrangian bound, but for rounding"
    if relaxation_gap == math.inf:
        return "unproven: the bound is valid, but may be far from the best"
    return f"proven within {relaxation_gap:.2g} (relative) of the best Lagrangian bound"


def describe_progress(progress: Progress) -> str:
    """The text of the live line during a solve."""
    seconds = f"{progress.seconds:.1f} s"
    if not progress.nodes:
        return f"bound {progress.bound:.10g}, {progress.oracle_calls} calls, {seconds}"
    found = "no solution yet"
    if progress.objective is not None:
        found = f"solution {progress.objective:.8g}, gap {100 * progress.gap:.3g}%"
    nodes = _counted(progress.nodes, "node")
    return f"{nodes}, bound {progress.bound:.8g}, {found}, {seconds}"


@contextmanager
def live_line(name: str) -> Iterator[Callable[[str], None] | None]:
    """Keep one line of standard error up to date, and erase it at the end.

    Args:
        name: What the line starts with.

    Yields:
        A function that sets the rest of it, or None if there is no terminal.
    """
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    latest = "starting"

    def update(text: str) -> None:
        nonlocal latest
        latest = text

    def line() -> Text:
        return Text(printable(f"{name}: {latest}"))

    with Live(
        console=Console(stderr=True),
        get_renderable=line,
        transient=True,
        redirect_stdout=False,
    ):
        yield update


def _existing(paths: Iterable[Path]) -> list[Path]:
    # `Path.is_file` would raise where a folder can't be entered, or a name is too long.
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113


def named_files(*options: str | None) -> list[Path]:
    """The existing files that the values of some options may name.

    Args:
        options: Such as `saved.json`, `gnn:MODEL@CLASS` or `bundle:learned:MODEL`.
    """
    paths: list[Path] = []
    for text in filter(None, options):
        # A file's name may hold colons too, so each ending is tried.
        names = [text.split(":", prefixes)[-1] for prefixes in range(3)]
        paths += map(Path, names + [name.rpartition("@")[0] for name in names])
    return _existing(paths)


def check_outputs(
    inputs: Sequence[Path], data: Sequence[Path | None], picture: Path | None
) -> None:
    """Refuse outputs that can't be written, or would overwrite inputs or each other.

    Args:
        inputs: The files that the command reads. Those read along with them count too.
        data: The outputs, with None for those that weren't asked for.
        picture: One more, whose name must end in a type of picture.
    """
    taken = list(inputs)
    for path in _existing(inputs):
        taken += companions(path)
    if picture:
        check_picture(picture)
    for output in filter(None, [*data, picture]):
        check_writable(output, taken)
        taken.append(output)


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said:
            self.said = True
            print(
                "Compiling kernels for this machine, and caching them for later runs.",
                file=sys.stderr,
                flush=True,
            )

    def on_end(self, event: event.Event) -> None:
        """Nothing to add."""


@contextmanager
def compile_notice() -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled."""
    with event.install_listener("numba:compile", _CompileNotice()):
        yield
