"""Pictures of results. They need the `plot` extra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lr_instances import InputError, Problem, Sense, UnitCommitment
from lr_instances.drawing import draw_prices, draw_solution
from lr_instances.errors import printable
from lr_instances.figures import new_figure

from ..comparison.runs import After
from ..comparison.table import Row
from ..optima import TOL
from ..result import Result, SearchHistory, Solution

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_LEGEND = 16


def _two_axes(axes: Sequence[Axes] | None) -> tuple[Figure, Axes, Axes]:
    if axes is None:
        axes = new_figure(10, 4).subplots(1, 2, sharey=True)
    left, right = axes
    left.grid(alpha=0.3)
    right.grid(alpha=0.3)
    figure = left.get_figure(root=True)
    assert figure is not None
    return figure, left, right


def _add_legend(axis: Axes, labels: list[str], beside: bool = False) -> None:
    """Label the latest lines, unless there are too many to tell apart."""
    if not 0 < len(labels) <= _MAX_LEGEND:
        return
    lines = axis.lines[-len(labels) :]
    texts = [printable(label) for label in labels]
    legend = axis.legend(
        lines, texts, fontsize="small", loc=(1.02, 0) if beside else "best"
    )
    # A problem's name may hold dollar signs.
    for text in legend.get_texts():
        text.set_parse_math(False)


def plot(
    results: Result | Sequence[Result], axes: Sequence[Axes] | None = None
) -> Figure:
    """Draw the best bound against time and against oracle calls.

    Args:
        results: One or several. If they are of different problems, each bound is drawn
            as a share of its last value.
        axes: Two to draw on, for time and for calls; by default those of a new figure.

    Returns:
        The figure that holds them.
    """
    results = [results] if isinstance(results, Result) else results
    figure, by_time, by_calls = _two_axes(axes)
    is_relative = len({result.name for result in results}) > 1
    labels = []
    for result in results:
        history = result.history
        bounds = np.where(np.isfinite(history.bound), history.bound, np.nan)
        if is_relative and bounds.size and bounds[-1]:
            bounds = bounds / bounds[-1]
        marked = [-1] if bounds.size else None
        for axis, along in (by_time, history.seconds), (by_calls, history.oracle_calls):
            axis.step(along, bounds, where="post", marker="o", markevery=marked)
        labels.append(
            f"{result.name} ({result.sense}), {result.method}: "
            f"{result.bound:.8g}, {result.status}"
        )

    side = "upper" if results and results[0].sense is Sense.MAX else "lower"
    quantity = "bound / last bound" if is_relative else f"{side} bound"
    by_time.set(xlabel="seconds", ylabel=quantity)
    by_time.set_xscale("log" if len(results) > 1 else "linear")
    by_time.ticklabel_format(axis="y", useOffset=False)
    by_calls.set(xlabel="oracle calls")
    _add_legend(by_calls, labels)
    return figure


def has_picture(problem: Problem, result: Result) -> bool:
    """Whether `plot_solution` has anything to draw."""
    return result.solution is not None or isinstance(problem, UnitCommitment)


def plot_solution(problem: Problem, result: Result) -> Figure:
    """Draw the bound and the best objective closing in, beside the solution.

    A design is shown by its open arcs and their loads, an assignment by the agents'
    loads, and a day by its prices and its dispatch.

    Args:
        problem: What was solved.
        result: From a solve that found a solution. A day's prices need none.

    Returns:
        A new figure.
    """
    if not has_picture(problem, result):
        raise InputError(
            f"{result.name} has no solution to draw; solve it with feasible=True"
        )
    is_day = isinstance(problem, UnitCommitment)
    has_four = is_day and result.solution is not None
    figure = new_figure(13, 8.5) if has_four else new_figure(15, 4.6)
    panels = figure.subplots(*((2, 2) if has_four else (1, 3)), squeeze=False).ravel()
    if is_day:
        draw_prices(result.multipliers, panels[2])
    if result.solution is None:
        plot(result, list(panels[:2]))
    else:
        _draw_search(result, result.solution, *panels[:2])
        draw_solution(problem, result.solution.values, panels[-1])
    return figure


def _draw_search(
    result: Result, solution: Solution, by_time: Axes, by_nodes: Axes
) -> None:
    by_nodes.sharey(by_time)
    _two_axes([by_time, by_nodes])
    history = solution.history
    if not history.seconds.size:
        # A result of release 0.1.0 has only the end.
        ends = result.seconds, 1, solution.bound, solution.objective
        history = SearchHistory(*np.array(ends)[:, None])
    for axis, along in (by_time, history.seconds), (by_nodes, history.nodes):
        for values in history.bound, history.objective:
            shown = np.where(np.isfinite(values), values, np.nan)
            axis.step(along, shown, where="post", marker="o", markevery=[-1])
    # A poor first solution would flatten all that follows.
    span = solution.objective - history.bound[0]
    first = history.objective[np.isfinite(history.objective).argmax()]
    if 0 < 2 * abs(span) < abs(first - solution.objective):
        by_time.set_ylim(*np.sort(solution.objective + span * np.array([-1.1, 2.0])))
    title = f"solution {solution.objective:.8g}, gap {100 * solution.gap:.3g}%"
    by_time.set(title=title, xlabel="seconds", ylabel="objective")
    by_time.ticklabel_format(axis="y", useOffset=False)
    by_nodes.set(xlabel="nodes")
    side = "upper" if result.sense is Sense.MAX else "lower"
    _add_legend(by_nodes, [f"{side} bound", f"best solution of {result.name}"])


def plot_gaps(rows: Sequence[Row], axes: Sequence[Axes] | None = None) -> Figure:
    """Draw a comparison's mean gaps, against iterations and against their mean time.

    Args:
        rows: From `compare`. Each gives a curve.
        axes: Two to draw on, for iterations and for time; by default a new figure's.

    Returns:
        The figure that holds them.
    """
    figure, by_iterations, by_time = _two_axes(axes)
    for number, row in enumerate(rows):
        iterations = range(max(run.gaps.size for run in row.runs))
        cells = [After(count).cell(row.runs) for count in iterations]
        seconds = [cell.seconds for cell in cells]
        # The optima are known only to TOL, so a smaller gap means nothing.
        gaps = [100 * max(cell.gap, TOL) for cell in cells]
        # The colours repeat after ten curves.
        style = "--" if number // 10 % 2 else "-"
        by_iterations.plot(iterations, gaps, style, marker="o", markevery=[-1])
        by_time.plot(seconds, gaps, style, marker="o", markevery=[-1])

    by_iterations.set(xlabel="iterations", ylabel="mean gap, %", yscale="log")
    by_time.set(xlabel="seconds", xscale="log")
    by_time.tick_params("x", which="minor", labelbottom=False)
    labels = [f"{row.method} from {row.start}" for row in rows]
    _add_legend(by_time, labels, beside=True)
    return figure
