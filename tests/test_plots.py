"""The plots show the numbers of the results."""

import dataclasses

import pytest
from typer.testing import CliRunner

import lr_bundle
import lr_instances
from lr_bundle.cli import app
from lr_instances.drawing import draw_matrix
from lr_instances.figures import new_figure


def test_the_plot_shows_the_history_and_keeps_names_as_text(tmp_path):
    result = lr_bundle.solve(
        dataclasses.replace(lr_instances.random_network(6, 15, 5), name=r"_$\oops$")
    )
    figure = lr_bundle.plot(result)
    by_time, by_calls = figure.axes
    assert by_time.lines[0].get_xdata().tolist() == result.history.seconds.tolist()
    assert by_calls.lines[0].get_ydata().tolist() == result.history.bound.tolist()
    figure.savefig(tmp_path / "plot.svg")
    assert r"_$\oops$" in (tmp_path / "plot.svg").read_text()


def test_the_command_draws_or_refuses_first(tmp_path):
    lr_instances.write(lr_instances.random_assignment(2, 9), tmp_path / "jobs")
    words = ["solve", str(tmp_path / "jobs"), str(tmp_path / "jobs"), "--plot"]
    assert CliRunner().invoke(app, [*words, str(tmp_path / "plot.png")]).exit_code == 0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    refused = CliRunner().invoke(app, [*words, str(tmp_path / "plot.txt")])
    assert refused.exit_code == 2
    assert refused.stdout == ""


def test_gap_curves():
    rows = list(
        lr_bundle.compare(
            [lr_instances.random_network(6, 15, 5)], ["adam", "bundle"], iterations=[5]
        )
    )
    assert len(rows) == 2
    by_iterations, _ = lr_bundle.plot_gaps(rows).axes
    assert [line.get_ydata().tolist() for line in by_iterations.lines] == [
        (100 * r.runs[0].gaps).tolist() for r in rows
    ]


def test_solutions_are_drawn():
    network = lr_instances.random_network(5, 12, 4)
    jobs = lr_instances.random_assignment(3, 9)
    design, loads = (
        lr_bundle.solve(problem, feasible=True) for problem in (network, jobs)
    )
    arrows = [
        text
        for text in lr_bundle.plot_solution(network, design).axes[2].texts
        if not text.get_text()
    ]
    assert len(arrows) == design.solution.values[-12:].sum() > 0
    bars = [
        bar.get_height() for bar in lr_bundle.plot_solution(jobs, loads).axes[2].patches
    ]
    assert bars == [
        *jobs.capacities,
        *(loads.solution.values.reshape(3, 9) * jobs.weights).sum(axis=1),
    ]


def test_a_day_shows_its_prices_and_its_dispatch():
    day = lr_instances.random_commitment(4, 6)
    prices = lr_bundle.solve(day)
    energy, reserve = lr_bundle.plot_solution(day, prices).axes[2].patches
    drawn = [*energy.get_data().values, *reserve.get_data().values]
    assert drawn == prices.multipliers.tolist()
    result = lr_bundle.solve(day, feasible=True)
    *_, renewables, _ = lr_bundle.plot_solution(day, result).axes[3].patches
    assert renewables.get_data().values == pytest.approx(day.demand)


def test_a_matrix_is_drawn_by_block():
    axes = new_figure(4, 4).subplots()
    draw_matrix(lr_instances.random_assignment(2, 3).to_milp(), axes)
    brightness = axes.images[0].get_array().sum(axis=2)
    assert (brightness[:3] == 0).sum() == 6
    assert (brightness[3:] < 3).tolist() == [[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]
