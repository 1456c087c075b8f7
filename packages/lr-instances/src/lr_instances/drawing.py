"""Pictures of solutions and matrices, on matplotlib axes that the caller makes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Floats
from .families.assignment import Assignment
from .families.commitment.problem import UnitCommitment
from .families.network import NetworkDesign
from .problem import Problem

if TYPE_CHECKING:
    from .milp import BlockMilp

# A matrix is drawn with at most this many pixels a side.
_MAX_PIXELS = 700
# With more nodes than this, their numbers would overlap.
_MAX_NUMBERED_NODES = 60
# A dispatch sums its units into at most this many bands.
_MAX_BANDS = 40


def draw_solution(problem: Problem, values: Floats, axes: Any) -> None:
    """Draw open arcs, agents' loads, a day's dispatch, or else the variables' values.

    Args:
        problem: Its family decides the picture.
        values: A solution, in the order of the variables of `problem.to_milp()`.
        axes: The matplotlib axes to draw on.
    """
    if isinstance(problem, NetworkDesign):
        _draw_design(problem, values, axes)
    elif isinstance(problem, Assignment):
        _draw_loads(problem, values, axes)
    elif isinstance(problem, UnitCommitment):
        _draw_dispatch(problem, values, axes)
    else:
        axes.plot(np.flatnonzero(values) + 1, values[values != 0], ".")
        axes.set(xlabel="variable", ylabel="value, where not 0")


def draw_matrix(milp: "BlockMilp", axes: Any) -> None:
    """Draw the entries by block, after the dualised rows and any shared columns."""
    from matplotlib import color_sequences

    column_blocks = milp.variable_blocks.copy()
    column_blocks[milp.decomposition.memberships(milp.model).shared_variables] = -1
    entries = milp.matrix.tocoo()
    pixels = []
    for blocks, indices in (milp.row_blocks, entries.row), (column_blocks, entries.col):
        places = np.argsort(np.argsort(blocks, kind="stable"))
        pixels.append(places[indices] * min(blocks.size, _MAX_PIXELS) // blocks.size)
    image = np.ones((*np.minimum(entries.shape, _MAX_PIXELS).clip(min=1), 3))
    blocks = np.minimum(milp.row_blocks[entries.row], column_blocks[entries.col])
    colours = np.array(color_sequences["tab10"])
    image[pixels[0], pixels[1]] = colours[blocks % len(colours)]
    image[pixels[0][blocks < 0], pixels[1][blocks < 0]] = 0.0
    rows, variables = entries.shape
    extent = 0, variables, max(rows, 1), 0
    axes.imshow(image, aspect="auto", interpolation="none", extent=extent)
    axes.set(xlabel="variables, by block", ylabel="rows, by block; black links them")


def draw_prices(multipliers: Floats, axes: Any) -> None:
    """Draw a day's prices of energy and of reserve, by period."""
    energy, reserve = multipliers.reshape(2, -1)
    edges = np.arange(energy.size + 1) + 0.5
    axes.stairs(energy, edges, baseline=None, label="energy", linewidth=2)
    axes.stairs(reserve, edges, baseline=None, label="reserve", linewidth=2)
    axes.set(title="convex-hull prices", xlabel="period", ylabel="price")
    axes.locator_params("x", integer=True)
    axes.grid(alpha=0.3)
    axes.legend()


def _draw_dispatch(day: UnitCommitment, values: Floats, axes: Any) -> None:
    """The units are stacked, the cheapest lowest, under the renewables."""
    x = day.layout.tables(values)
    outputs = day.thermal_output(values)
    running = np.flatnonzero(outputs.any(axis=1))
    costs = day.piecewise_production[running, -1, 1] / day.power_output_maximum[running]
    order = np.argsort(costs)
    edges = np.arange(day.periods + 1) + 0.5
    colour_scale = axes.scatter([], [], c=[], cmap="plasma")
    colour_scale.set_clim(*np.quantile(costs if costs.size else [0.0], [0.05, 0.95]))
    below = np.zeros(day.periods)
    for band in filter(np.size, np.array_split(order, _MAX_BANDS)):
        top = below + outputs[running[band]].sum(axis=0)
        colour = colour_scale.to_rgba(np.median(costs[band]))
        axes.stairs(top, edges, baseline=below, fill=True, color=colour)
        below = top
    if day.renewables:
        style = {"fill": True, "color": "mediumseagreen", "label": "renewables"}
        axes.stairs(below + x.renewable.sum(axis=0), edges, baseline=below, **style)
    axes.stairs(day.demand, edges, baseline=None, color="black", label="demand")
    axes.set(
        title=f"dispatch of {running.size} units", xlabel="period", ylabel="output"
    )
    axes.locator_params("x", integer=True)
    axes.legend(loc="lower right")
    axes.figure.colorbar(colour_scale, ax=axes, label="average cost at full output")


def _draw_loads(problem: Assignment, values: Floats, axes: Any) -> None:
    loads = (values.reshape(problem.costs.shape) * problem.weights).sum(axis=1)
    agents = np.arange(1, problem.agents + 1)
    axes.bar(agents, problem.capacities, color="0.85", label="capacity")
    axes.bar(agents, loads, width=0.5, label="load")
    axes.set(xlabel="agent", ylim=(0, 1.25 * problem.capacities.max() or 1))
    axes.locator_params("x", integer=True)
    axes.legend(ncols=2)


def _draw_design(network: NetworkDesign, values: Floats, axes: Any) -> None:
    """Nodes lie on a circle. An arc's width is its load, and its colour how full."""
    flows = values[: -network.arcs].reshape(network.arcs, network.commodities)
    is_open = values[-network.arcs :] > 0.5
    loads = flows.sum(axis=1)
    arcs = np.flatnonzero(is_open & (loads > 0))

    # Points of the plane are complex numbers.
    points = np.exp(2j * np.pi * np.arange(network.nodes) / network.nodes)
    colour_scale = axes.scatter([], [], c=[], cmap="viridis", vmin=0, vmax=100)
    colours = colour_scale.to_rgba(100 * loads[arcs] / network.capacities[arcs])
    largest_load = loads.max()
    for arc, colour in zip(arcs, colours, strict=True):
        tail = points[network.tails[arc]]
        head = points[network.heads[arc]]
        _draw_arc(tail, head, colour, 0.5 + 2.5 * loads[arc] / largest_load, axes)

    axes.scatter(points.real, points.imag, s=30, color="0.2", zorder=5)
    if network.nodes <= _MAX_NUMBERED_NODES:
        style = {"ha": "center", "va": "center", "fontsize": "small"}
        for number, point in enumerate(1.12 * points, 1):
            axes.text(point.real, point.imag, str(number), **style)
    axes.set(aspect="equal", xlim=(-1.2, 1.2), ylim=(-1.2, 1.2))
    axes.set_title(f"{arcs.size} open arcs; width is load")
    axes.set_axis_off()
    axes.figure.colorbar(colour_scale, ax=axes, label="% of capacity", shrink=0.8)


def _draw_arc(
    tail: complex, head: complex, colour: object, width: float, axes: Any
) -> None:
    # Each arc keeps to its right, so that opposite ones don't hide each other.
    shift = 0.012j * np.exp(1j * np.angle(tail - head))
    start = tail + shift
    end = head + shift
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": width, "shrinkB": 7}
    axes.annotate("", (end.real, end.imag), (start.real, start.imag), arrowprops=style)
