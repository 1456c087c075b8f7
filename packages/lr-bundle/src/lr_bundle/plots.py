"""Pictures of results. They need the `plot` extra."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lr_instances import InputError, Sense
from lr_instances.atomic import replacing

from .result import Result

try:
    from matplotlib.axes import Axes
    from matplotlib.backend_bases import FigureCanvasBase
    from matplotlib.figure import Figure
except ModuleNotFoundError:
    raise InputError(
        "plots need matplotlib: run `pip install matplotlib`, or add `--extra plot` to `uv run --package lr-bundle`"
    ) from None

_MAX_LEGEND = 10


def plot(results: Result | Sequence[Result], axes: Sequence[Axes] | None = None) -> Figure:
    """Draw the best bound against time and against oracle calls, on two axes or in a new figure.

    The bounds of different problems are each drawn as a share of their last value.
    """
    results = [results] if isinstance(results, Result) else results
    by_time, by_calls = Figure((10, 4), layout="constrained").subplots(1, 2, sharey=True) if axes is None else axes
    several = len({result.name for result in results}) > 1
    lines, labels = [], []
    for result in results:
        history = result.history
        bounds = np.where(np.isfinite(history.bound), history.bound, np.nan)
        if several and bounds.size and bounds[-1]:
            bounds = bounds / bounds[-1]
        for axis, along in (by_time, history.seconds), (by_calls, history.oracle_calls):
            (line,) = axis.step(along, bounds, where="post", marker="o", markevery=[-1] if bounds.size else None)
        lines.append(line)
        labels.append(f"{result.name} ({result.sense}), {result.method}: {result.bound:.8g}, {result.status}")
    side = "upper" if results and results[0].sense is Sense.MAX else "lower"
    by_time.set(xlabel="seconds", ylabel="bound / last bound" if several else f"{side} bound")
    by_calls.set(xlabel="oracle calls")
    if len(results) > 1:
        by_time.set_xscale("log")
    for axis in by_time, by_calls:
        axis.ticklabel_format(axis="y", useOffset=False)
        axis.grid(alpha=0.3)
    if 0 < len(lines) <= _MAX_LEGEND:
        for text in by_calls.legend(lines, labels, fontsize="small").get_texts():
            text.set_parse_math(False)
    figure = by_time.get_figure(root=True)
    assert figure is not None
    return figure


def check_picture(path: Path) -> None:
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path}: a plot's name must end in its type, such as .png, .svg or .pdf")


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=130)
