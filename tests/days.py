"""Awkward days as pglib-uc's JSON, and the published model of them, row by row."""

import json

import numpy as np
from scipy import sparse

from lr_instances import BlockMilp
from lr_instances.formats import pglib


def awkward_unit(rng):
    """Small whole numbers give ties. Limits bind, and curves need not be convex."""
    step = rng.choice([1, 0.1, np.pi])
    outputs = step * np.sort(rng.integers(0, 12, rng.integers(1, 5)))
    costs = rng.uniform(0, 3) + step * rng.integers(-2, 9, outputs.size).cumsum()
    down_time = int(rng.integers(1, 4))
    lags = down_time + np.append(0, rng.integers(1, 4, rng.integers(3)).cumsum())
    was_on = bool(rng.random() < 0.5)

    def limit(least):
        return 1e9 if rng.random() < 0.2 else least + step * int(rng.integers(0, 7))

    return {
        "must_run": int(was_on and rng.random() < 0.15),
        "power_output_minimum": float(outputs[0]),
        "power_output_maximum": float(outputs[-1]),
        "ramp_up_limit": float(limit(0)),
        "ramp_down_limit": float(limit(0)),
        "ramp_startup_limit": float(limit(max(outputs[0] - step, 0))),
        "ramp_shutdown_limit": float(limit(max(outputs[0] - step, 0))),
        "time_up_minimum": int(rng.choice([1, 1, 2, 3, 5, 30])),
        "time_down_minimum": down_time,
        "power_output_t0": was_on * float(rng.choice(outputs)),
        "unit_on_t0": int(was_on),
        "time_up_t0": was_on * int(rng.integers(1, 31)),
        "time_down_t0": (not was_on) * int(rng.integers(1, 7)),
        "startup": [
            {"lag": int(lag), "cost": float(cost)}
            for lag, cost in zip(lags, rng.uniform(0, 4, 3).cumsum(), strict=False)
        ],
        "piecewise_production": [
            {"mw": float(mw), "cost": float(cost)}
            for mw, cost in zip(outputs, costs, strict=True)
        ],
    }


def awkward_day(seed, units, periods):
    """The fields of a file. Some units are identical."""
    rng = np.random.default_rng(seed)
    kinds = [awkward_unit(rng) for _ in range(units)]
    fleet = [kinds[rng.integers(units)] for _ in range(units)]
    capacity = sum(unit["power_output_maximum"] for unit in fleet)
    wind = {
        "power_output_minimum": [0.0] * periods,
        "power_output_maximum": rng.uniform(0.2, 0.6, periods) * capacity,
    }
    day = {
        "time_periods": periods,
        "demand": rng.uniform(0.5, 0.6, periods) * capacity,
        "reserves": rng.integers(0, 2, periods) * 0.02 * capacity,
        "thermal_generators": {f"g{g}": unit for g, unit in enumerate(fleet)},
        "renewable_generators": {"wind": wind},
    }
    return json.loads(json.dumps(day, default=list))


def parsed(fields):
    return pglib.parse(json.dumps(fields))


class _Builder:
    def __init__(self):
        self.variables = []
        self.rows = []

    def new(self, count, cost=0.0, lower=0.0, upper=1.0, is_whole=False):
        """A dict from the periods, which count from 1, to new variables."""
        first = len(self.variables)
        columns = np.broadcast_arrays(np.zeros(count) + cost, lower, upper, is_whole)
        self.variables += zip(*columns, strict=True)
        return {t + 1: first + t for t in range(count)}

    def row(self, terms, lower=-np.inf, upper=np.inf):
        self.rows.append((terms, lower, upper))


def published_milp(fields, fixed=()):
    """`fixed` has tuples (unit, "u", "v" or "w", period from 0, value)."""
    model = _Builder()
    count = fields["time_periods"]
    supply = {t: [] for t in range(1, count + 1)}
    held = {t: [] for t in supply}
    for t in supply:
        model.row(supply[t], fields["demand"][t - 1], fields["demand"][t - 1])
    for t in supply:
        model.row(held[t], fields["reserves"][t - 1])
    for number, unit in enumerate(fields["thermal_generators"].values()):
        own = _add_unit(model, unit, count)
        for t in supply:
            supply[t] += [(own["p"][t], 1), (own["u"][t], unit["power_output_minimum"])]
            held[t].append((own["r"][t], 1))
        for _, kind, period, value in (each for each in fixed if each[0] == number):
            model.row([(own[kind][period + 1], 1)], value, value)
    for wind in fields["renewable_generators"].values():
        limits = wind["power_output_minimum"], wind["power_output_maximum"]
        for t, variable in model.new(count, 0, *limits).items():
            supply[t].append((variable, 1))

    matrix = sparse.dok_array((len(model.rows), len(model.variables)))
    for row, (terms, _, _) in enumerate(model.rows):
        for variable, entry in terms:
            matrix[row, variable] += entry
    costs, lower, upper, integer = zip(*model.variables, strict=True)
    return BlockMilp(
        costs=costs,
        matrix=matrix,
        row_lower=[row[1] for row in model.rows],
        row_upper=[row[2] for row in model.rows],
        lower=lower,
        upper=upper,
        integer=integer,
        dualised=np.arange(2 * count),
    )


def _add_unit(model, unit, count):
    points = unit["piecewise_production"]
    lags = [category["lag"] for category in unit["startup"]]
    most = unit["power_output_maximum"]
    span = most - unit["power_output_minimum"]
    was_on = unit["unit_on_t0"]
    before = was_on * (unit["power_output_t0"] - unit["power_output_minimum"])
    up = min(unit["time_up_minimum"], count)
    down = min(unit["time_down_minimum"], count)
    lost_at_start = max(most - unit["ramp_startup_limit"], 0)
    lost_at_stop = max(most - unit["ramp_shutdown_limit"], 0)
    u = model.new(count, points[0]["cost"], unit["must_run"], is_whole=True)
    v, w = (model.new(count, is_whole=True) for _ in range(2))
    p, r = (model.new(count, upper=np.inf) for _ in range(2))
    weights = [model.new(count, each["cost"] - points[0]["cost"]) for each in points]
    paid = [model.new(count, each["cost"], is_whole=True) for each in unit["startup"]]

    state = "up" if was_on else "down"
    left = unit[f"time_{state}_minimum"] - unit[f"time_{state}_t0"]
    model.row([(w[1], lost_at_stop)], upper=span * was_on - before + 1e-12)
    for t in u:
        if t <= left:
            model.row([(u[t], 1)], was_on, was_on)
        last_on = [(u[t - 1], -1)] if t > 1 else []
        side = was_on * (t == 1)
        model.row([(u[t], 1), *last_on, (v[t], -1), (w[t], 1)], side, side)
        if t >= up:
            model.row([(v[t - i], 1) for i in range(up)] + [(u[t], -1)], upper=0)
        if t >= down:
            model.row([(w[t - i], 1) for i in range(down)] + [(u[t], 1)], upper=1)
        for s in range(len(lags) - 1):
            if t >= lags[s + 1]:
                stops = [(w[t - i], -1) for i in range(lags[s], lags[s + 1])]
                model.row([(paid[s][t], 1), *stops], upper=0)
            elif t >= lags[s + 1] - unit["time_down_t0"] + 1:
                model.row([(paid[s][t], 1)], upper=0)
        model.row([(each[t], 1) for each in paid] + [(v[t], -1)], 0, 0)

        used = [(p[t], 1), (r[t], 1)]
        model.row([*used, (u[t], -span), (v[t], lost_at_start)], upper=0)
        if t < count:
            model.row([*used, (u[t], -span), (w[t + 1], lost_at_stop)], upper=0)
        last = [(p[t - 1], -1)] if t > 1 else []
        side = before * (t == 1)
        model.row(used + last, upper=unit["ramp_up_limit"] + side)
        model.row([(p[t], 1), *last], lower=side - unit["ramp_down_limit"])
        curve = zip(weights, points, strict=True)
        terms = [(each[t], point["mw"] - points[0]["mw"]) for each, point in curve]
        model.row([*terms, (p[t], -1)], 0, 0)
        model.row([(each[t], 1) for each in weights] + [(u[t], -1)], 0, 0)
    return {"u": u, "v": v, "w": w, "p": p, "r": r}
