"""Models from Pyomo, PuLP and linopy, and results back into them."""

import pickle

import linopy
import numpy as np
import pandas as pd
import pulp
import pyomo.environ as pyo
import pytest
import xarray as xr
from independent import dual_optimum, lagrangian, optimum
from pyomo.gdp import Disjunction

from lr_bundle import solve
from lr_instances import BlockMilp, InputError, from_linopy, from_pulp, from_pyomo
from lr_instances import random_assignment as generate

SOURCE = generate(3, 7, seed=2)
AGENTS = ["north", "south east", "west"]
JOBS = range(10, 17)
PAIRS = [(agent, job) for agent in AGENTS for job in JOBS]
COSTS = dict(zip(PAIRS, SOURCE.costs.ravel().tolist(), strict=True))
WEIGHTS = dict(zip(PAIRS, SOURCE.weights.ravel().tolist(), strict=True))
ROOM = dict(zip(AGENTS, SOURCE.capacities.tolist(), strict=True))


def in_pyomo(sign):
    model = pyo.ConcreteModel("jobs")
    model.x = x = pyo.Var(PAIRS, domain=pyo.Binary)
    model.room = pyo.Param(AGENTS, initialize=ROOM, mutable=True)
    model.capacity = pyo.Constraint(
        AGENTS,
        rule=lambda m, i: m.room[i] >= sum(WEIGHTS[i, j] * x[i, j] for j in JOBS),
    )
    model.job = pyo.Constraint(JOBS, rule=lambda _, j: sum(x[:, j]) + 2 == 3)
    cost = sum(COSTS[pair] * x[pair] for pair in PAIRS)
    model.cost = pyo.Objective(expr=sign * cost, sense=sign)

    def prices(found):
        assert list(found[model.job]) == list(JOBS)
        assert found["job[11]"] == found[model.job][11]
        return [found[model.job[j]] for j in JOBS]

    choices = model.job, "job", "job[*", list(model.job.values())
    return from_pyomo, model, choices, prices, lambda: [x[pair].value for pair in PAIRS]


def in_pulp(sign):
    model = pulp.LpProblem("jobs", sign)
    x = {
        pair: model.add_variable(f"x{n}", cat="Binary") for n, pair in enumerate(PAIRS)
    }
    model += sign * pulp.lpSum(COSTS[pair] * x[pair] for pair in PAIRS)
    for i in AGENTS:
        model += pulp.lpSum(WEIGHTS[i, j] * x[i, j] for j in JOBS) <= ROOM[i]
    jobs = {j: pulp.lpSum(x[i, j] for i in AGENTS) + 2 == 3 for j in JOBS}
    for j, constraint in jobs.items():
        model += constraint, f"job_{j}"

    def prices(found):
        assert found["job_11"] == found[jobs[11]]
        return [found[jobs[j]] for j in JOBS]

    choices = jobs, "job_*", [f"job_{j}" for j in JOBS]
    return (
        from_pulp,
        model,
        choices,
        prices,
        lambda: [x[pair].value() for pair in PAIRS],
    )


def in_linopy(sign):
    model = linopy.Model()
    axes = [pd.Index(AGENTS, name="agent"), pd.Index(JOBS, name="job")]
    x = model.add_variables(coords=axes, binary=True, name="x")
    load = (xr.DataArray(SOURCE.weights, axes) * x).sum("job")
    model.add_constraints(
        load <= xr.DataArray(SOURCE.capacities, axes[:1]), name="room"
    )
    jobs = model.add_constraints(x.sum("agent") == 1, name="done", scaling=8)
    cost = (sign * xr.DataArray(SOURCE.costs, axes) * x).sum()
    model.add_objective(cost, sense="min" if sign > 0 else "max")

    def prices(found):
        assert found["done"].equals(found[jobs])
        return [found["done"].sel(job=j).item() for j in JOBS]

    halves = [jobs.sel(job=JOBS[:3]), jobs.sel(job=JOBS[3:])]
    choices = jobs, "done", "done[1?]", halves, model.constraints[["done"]]
    return from_linopy, model, choices, prices, lambda: x.solution.values.ravel()


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("build", [in_pyomo, in_pulp, in_linopy])
def test_there_and_back(build, sign):
    convert, model, choices, prices, values = build(sign)
    for dualise in *choices, None:
        problem = convert(model, dualise)
        assert problem.dualised.tolist() == [False] * 3 + [True] * 7
    result = solve(problem, tol=1e-8, feasible=True)
    assert result.decomposition.startswith("detected: 3 blocks, 7 dualised rows")
    best_bound = dual_optimum(SOURCE)
    found = sign * np.array(prices(problem.prices(result)))
    assert lagrangian(SOURCE, found) == pytest.approx(best_bound)
    problem.load(result)
    assert SOURCE.costs.ravel() @ values() == optimum(SOURCE.to_milp())
    assert np.reshape(values(), (3, 7)).sum(axis=0).tolist() == [1] * 7

    copy = pickle.loads(pickle.dumps(problem))
    assert type(copy) is BlockMilp
    assert copy.multiplier_names == list(result.multiplier_names)
    with pytest.raises(InputError, match="needs feasible=True"):
        problem.load(solve(problem))
    for bad in "nothing", 3:
        with pytest.raises(InputError, match=r"no row's name|no constraint"):
            convert(model, bad)
    with pytest.raises(InputError, match="needs a"):
        convert("model.mps")


def test_pyomos_own_notions():
    """Blocks, ranges, fixed variables, inactive rows and a constant."""
    model = pyo.ConcreteModel()
    model.part = pyo.Block([1, 2])
    for part in model.part.values():
        part.x = pyo.Var(domain=pyo.NonNegativeIntegers, bounds=(None, 9))
        part.y = pyo.Var(bounds=(-2, None))
        part.span = pyo.Constraint(expr=pyo.inequality(1.5, part.x + part.y, 4))
    first, second = model.part.values()
    model.factor = pyo.Var()
    model.factor.fix(3)
    model.total = pyo.Constraint(expr=model.factor * first.x + second.x >= 7)
    model.dropped = pyo.Constraint(expr=first.x**2 <= 0)
    model.dropped.deactivate()
    model.cost = pyo.Objective(expr=5 + 2 * first.x + 3 * second.x + first.y + second.y)
    problem = from_pyomo(model, model.total)
    result = solve(problem, feasible=True)
    problem.load(result)
    assert result.solution.objective == pytest.approx(5 + 6 - 1.5 + 1.5)
    assert pyo.value(model.cost) == pytest.approx(result.solution.objective)
    assert problem.prices(result)[model.total] == pytest.approx(1 / 3, abs=1e-3)
    assert "part[2].span" in list(problem.row_names)
    with pytest.raises(InputError, match="dropped is no active constraint"):
        from_pyomo(model, model.dropped)


@pytest.mark.parametrize(
    "extra",
    [
        lambda x: pyo.Constraint([4], rule=lambda *_: x[0] * x[1] <= 1),
        lambda x: pyo.Constraint(expr=pyo.exp(x[0]) <= 1),
        lambda x: pyo.SOSConstraint(var=x, sos=1),
        lambda x: Disjunction(expr=[[x[0] <= 0], [x[1] <= 0]]),
        lambda x: pyo.Objective(expr=x[0]),
    ],
)
def test_pyomos_other_parts_are_refused_by_name(extra):
    model = pyo.ConcreteModel()
    model.x = pyo.Var([0, 1], bounds=(0, 1))
    model.cost = pyo.Objective(expr=model.x[1])
    model.odd = extra(model.x)
    with pytest.raises(InputError, match="odd"):
        from_pyomo(model)


def test_a_model_without_constraints():
    first = pyo.ConcreteModel()
    first.x = pyo.Var(bounds=(2, 5))
    first.cost = pyo.Objective(expr=first.x)
    second = pulp.LpProblem()
    second += second.add_variable("x", 2, 5)
    third = linopy.Model()
    third.add_objective(1 * third.add_variables(2, 5))
    for problem in from_pyomo(first), from_pulp(second), from_linopy(third):
        result = solve(problem, feasible=True)
        assert result.solution.objective == 2
        assert not problem.prices(result)


def test_pulps_special_ordered_sets_are_refused_by_name():
    _, model, *_ = in_pulp(1)
    model.sos1["odd"] = dict.fromkeys(model.variables()[:2], 1)
    with pytest.raises(InputError, match="odd is a special ordered set"):
        from_pulp(model)


@pytest.mark.filterwarnings("ignore::linopy.config.LinopySemanticsWarning")
def test_linopys_masks_and_scaling():
    model = linopy.Model()
    hours = pd.date_range("2030-01-01", periods=3, freq="h", name="hour")
    is_used = xr.DataArray([True, False, True], [hours])
    x = model.add_variables(0, 9, coords=[hours], name="x", mask=is_used, scaling=100)
    y = model.add_variables(0, 9, coords=[hours], name="y")
    model.add_constraints(y >= 2, name="need", mask=~is_used, scaling=0.1, freeze=True)
    model.add_constraints(x.sum() + y.sum() >= 13, name="total")
    model.add_objective(2 * x.sum() + (5 * y).sum(), scaling=7)
    problem = from_linopy(model, ["need", "total"])
    result = solve(problem, feasible=True)
    problem.load(result)
    assert model.objective.value == pytest.approx(2 * 11 + 5 * 2)
    assert x.solution.sum() == pytest.approx(11)
    prices = problem.prices(result)
    assert prices["total"].item() == pytest.approx(2)
    assert prices["need"].values == pytest.approx([np.nan, 3, np.nan], nan_ok=True)

    model.add_variables(1, 5, name="odd", semi_continuous=True)
    with pytest.raises(InputError, match="odd is semi-continuous"):
        from_linopy(model)
