"""From a day to its prices, schedule and uplifts."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from days import awkward_day, parsed, published_milp
from hypothesis import given, settings
from hypothesis import strategies as st
from independent import lagrangian, optimum
from typer.testing import CliRunner

import lr_bundle
import lr_instances
from lr_bundle import market, solve
from lr_bundle.cli import app
from lr_instances import InputError, UnitCommitment, random_commitment


@settings(max_examples=settings().max_examples // 2)
@given(st.integers(0, 10**6))
def test_the_optimum_and_its_uplifts(seed):
    fields = awkward_day(seed, 4, 6)
    day = parsed(fields)
    milp = published_milp(fields)
    best = optimum(milp)
    result = solve(day, tol=1e-7, feasible=True, time_limit=np.inf, threads=1)
    if best == np.inf:
        assert result.status == "infeasible"
        return
    solution = result.solution
    assert solution.optimal
    assert solution.objective == pytest.approx(best, rel=2e-6, abs=1e-5)
    assert result.bound == pytest.approx(lagrangian(milp, result.multipliers), abs=1e-5)
    found = market(day, result)
    lost = found.uplifts.sum() + found.surplus_value
    assert lost == pytest.approx(solution.objective - result.bound, abs=1e-5)
    assert found.schedule.output.sum(axis=0) == pytest.approx(day.demand, abs=1e-6)
    assert found.schedule.costs.sum() == pytest.approx(solution.objective)


def test_a_textbook_market():
    """A block of 50 sets the price at its average cost, although it stays off."""
    curves = [[(10, 500), (50, 2500)], [(50, 500)]]
    day = UnitCommitment(demand=[35], piecewise_production=curves, must_run=[1, 0])
    found = market(day, solve(day, tol=1e-9, feasible=True))
    assert found.energy_prices == pytest.approx([10])
    assert found.uplifts == pytest.approx([1000, 0], abs=1e-5)


@pytest.mark.parametrize("price", [1e4, 1e9])
def test_a_unit_that_stands_for_lost_load_changes_no_price(price):
    day = random_commitment(6, 12)
    size = 1e9 if price < 1e9 else 1e4
    fields = {
        "demand": day.demand,
        "renewable_maximum": day.renewable_maximum,
        "piecewise_production": list(day.piecewise_production),
    }
    expected = solve(UnitCommitment(**fields), tol=1e-7, feasible=True)
    fields["piecewise_production"].append([(0, 0), (size, size * price)])
    result = solve(UnitCommitment(**fields), tol=1e-7, feasible=True)
    assert result.status == "converged"
    assert result.bound == pytest.approx(expected.bound, rel=2e-7)
    assert result.solution.optimal
    assert result.solution.objective == pytest.approx(expected.solution.objective)


@pytest.mark.parametrize(
    ("demand", "reserves", "message"),
    [
        (
            [50, 50, 201],
            0,
            "period 3 .* demand is 201 and the most that can be made 200",
        ),
        ([50, 50, 200.001], 0, "period 3 "),
        ([50, 190, 50], [0, 20, 0], "period 2 .* demand and reserve are 210"),
        ([50, 5, 50], 0, "period 2 .* needs a further unit"),
        ([50, 50, 50], [0, 0, 165], "period 3 "),
        ([150, 150, 150], 0, "period 1 .* ramps"),
        ([100.01, 110, 110], 0, "period 1 .* ramps"),
        ([50, 50, 50, 50, 170, 50], 0, "periods (4, 5|5, 6|4, 5, 6) .* ramps"),
    ],
)
def test_the_period_that_cannot_be_served_is_named(demand, reserves, message):
    day = UnitCommitment(
        demand=demand,
        reserves=reserves,
        piecewise_production=[[(20, 30), (100, 150)], [(20, 50), (100, 250)]],
        ramp_up_limit=30,
        ramp_down_limit=30,
        unit_on_t0=True,
    )
    result = solve(day, feasible=True)
    assert result.status == "infeasible"
    with pytest.raises(InputError, match=message):
        market(day, result)


def test_a_unit_that_must_run_and_cannot_is_named():
    day = replace(
        random_commitment(3, 4), must_run=[0, 1, 0], unit_on_t0=0, time_down_t0=0
    )
    result = solve(day)
    assert result.status == "infeasible"
    assert "unit 'unit_2'" in result.message


def test_the_command_writes_the_tables(tmp_path):
    day = replace(random_commitment(3, 5), unit_names=["=A1", "b,c", "d"])
    lr_instances.write(day, tmp_path / "day.json")
    options = ["--feasible", "--csv", tmp_path / "out", "--out", tmp_path / "saved"]
    run = CliRunner().invoke(
        app, ["solve", *map(str, [tmp_path / "day.json", *options])]
    )
    assert run.exit_code == 0

    def column(name, field):
        with (tmp_path / "out" / name).open(newline="") as file:
            return [line[field] for line in csv.DictReader(file)]

    result = lr_bundle.load(tmp_path / "saved")
    found = market(day, result)
    prices = column("prices.csv", "energy_price") + column(
        "prices.csv", "reserve_price"
    )
    assert list(map(float, prices)) == result.multipliers.tolist()
    assert column("uplifts.csv", "unit") == ["'=A1", "b,c", "d", "wind"]
    assert list(map(float, column("uplifts.csv", "uplift"))) == found.uplifts.tolist()
    outputs = np.array(column("schedule.csv", "output"), float).reshape(4, 5)
    assert outputs.sum(axis=0) == pytest.approx(day.demand)


def test_any_problem_has_tables(tmp_path):
    problem = lr_instances.random_assignment(2, 4)
    result = solve(problem, feasible=True)
    lr_bundle.save_tables(problem, result, tmp_path)
    lines = (tmp_path / "prices.csv").read_text().splitlines()
    assert lines[:2] == ["row,price", f"job_1,{result.multipliers[0]}"]
    assert (tmp_path / "solution.csv").read_text().count(",1.0") == 4
