"""Taking a model from Pyomo, PuLP and linopy, beside each tool's own export to a file.

uv run python benchmarks/tools.py
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import linopy
import numpy as np
import pulp
import pyomo.environ as pyo
import xarray as xr
from tables import milliseconds, print_head, print_row

import lr_instances


def in_pyomo(costs, capacity):
    sites, customers = map(range, costs.shape)
    model = pyo.ConcreteModel()
    model.x = x = pyo.Var(sites, customers, bounds=(0, 1))
    model.y = y = pyo.Var(sites, domain=pyo.Binary)
    model.served = pyo.Constraint(
        customers, rule=lambda _, j: sum(x[i, j] for i in sites) == 1
    )
    model.room = pyo.Constraint(
        sites, rule=lambda _, i: sum(x[i, j] for j in customers) <= capacity * y[i]
    )
    model.link = pyo.Constraint(sites, customers, rule=lambda _, i, j: x[i, j] <= y[i])
    terms = (float(costs[pair]) * x[pair] for pair in x)
    model.cost = pyo.Objective(expr=sum(terms) + sum(y.values()))
    return partial(lr_instances.from_pyomo, model), model.served, model.write


def in_pulp(costs, capacity):
    sites, customers = map(range, costs.shape)
    model = pulp.LpProblem()
    x = model.add_variable_matrix("x", (sites, customers), 0, 1)
    y = model.add_variable_matrix("y", sites, cat="Binary")
    served = [pulp.lpSum(x[i][j] for i in sites) == 1 for j in customers]
    rooms = [pulp.lpSum(x[i]) <= capacity * y[i] for i in sites]
    for row in *served, *rooms, *(x[i][j] <= y[i] for i in sites for j in customers):
        model += row
    model += pulp.lpDot(costs.tolist(), x) + pulp.lpSum(y)
    return partial(lr_instances.from_pulp, model), served, model.writeLP


def in_linopy(costs, capacity):
    axes = {"site": np.arange(len(costs)), "customer": np.arange(costs.shape[1])}
    costs = xr.DataArray(costs, axes)
    model = linopy.Model()
    x = model.add_variables(0, 1, coords=costs.coords)
    y = model.add_variables(coords=[costs.indexes["site"]], binary=True)
    served = model.add_constraints(x.sum("site") == 1)
    model.add_constraints(x.sum("customer") - capacity * y <= 0)
    model.add_constraints(x - y <= 0)
    model.add_objective((costs * x).sum() + y.sum())
    export = partial(model.to_file, progress=False)
    return partial(lr_instances.from_linopy, model), served, export


def least_seconds(work, *arguments):
    times = []
    for _ in range(3):
        began = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - began)
    return min(times)


def main():
    print_head("tool", "variables", "LP export, ms", "ours, ms", "with detection, ms")
    for build in in_pyomo, in_pulp, in_linopy:
        for shape in (10, 50), (100, 1000):
            costs = np.random.default_rng(0).uniform(1, 9, shape)
            convert, served, export = build(costs, shape[1] // 4)
            with tempfile.TemporaryDirectory() as folder:
                theirs = least_seconds(export, str(Path(folder, "model.lp")))
            times = theirs, least_seconds(convert, served), least_seconds(convert)
            name = build.__name__.removeprefix("in_")
            print_row(name, f"{costs.size + shape[0]:,}", *map(milliseconds, times))


if __name__ == "__main__":
    main()
