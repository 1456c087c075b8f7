"""The public instances, read from the folder that LR_PUBLIC_DATA names."""

import os
from collections import Counter
from pathlib import Path

import facility_location
import pytest
from cases import case_name, public_cases, rows
from independent import strong_facility_lp

import lr_instances
from lr_bundle import solve
from lr_instances.detection.search import Detection

pytestmark = pytest.mark.skipif(
    "LR_PUBLIC_DATA" not in os.environ, reason="LR_PUBLIC_DATA is not set"
)
DATA = Path(os.environ.get("LR_PUBLIC_DATA", ""))
CASES = public_cases(DATA) if "LR_PUBLIC_DATA" in os.environ else []
BY_NAME = {case.name: case for case in CASES}
MILPS = [case for case in CASES if case.name.startswith("milp/")]
OTHERS = [case for case in CASES if not case.name.startswith("milp/")]


def test_every_family_has_its_cases():
    """With no case, a test that takes them as parameters would only be skipped."""
    counts = Counter(case.name.partition("/")[0] for case in CASES)
    assert counts["network"] >= 28
    assert counts["assignment"] >= 26
    assert counts["milp"] >= 6


def gap(result, case):
    """The relative gap, once the bound is seen to be valid."""
    share = result.sense.sign * (case.optimum - result.bound) / abs(case.optimum)
    assert share >= (-1e-6 if case.name.startswith("assignment") else -1e-8)
    return share


def gap_at_start(case, start):
    return gap(solve(case.load(), start=start, max_iter=0), case)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_default_converges_truly(case):
    problem = case.load()
    for tol in [1e-4] if case.name.startswith("milp") else [1e-2, 1e-4, 1e-6]:
        result = solve(problem, tol=tol)
        assert result.status == "converged"
        assert gap(result, case) <= tol


@pytest.mark.parametrize("case", OTHERS, ids=lambda case: case.name)
def test_the_aggregated_bundle(case):
    result = solve(case.load(), "bundle")
    assert result.error is None
    may_lag = case.name.startswith("network") and result.status == "stalled"
    assert gap(result, case) <= (1e-3 if may_lag else 1e-4)


def test_the_bundle_needs_no_more_calls_than_the_cpp_code():
    parts = "assignment", "c33", "c36", "c43"
    recorded = [row for row in rows(DATA / "baselines.csv") if row["gap"] == "1e-4"]
    for part in parts:
        chosen = [row for row in recorded if part in row["file"]]
        assert chosen, part
        for row in chosen:
            case = BY_NAME[case_name(row)]
            iterations = int(row["cpp_bundle_calls"]) - 1
            result = solve(case.load(), "bundle", max_iter=iterations)
            assert gap(result, case) <= 1e-4, case.name


@pytest.mark.parametrize("method", ["auto", "bundle"])
@pytest.mark.parametrize("name", ["r01.7.dow", "r03.8.dow"])
def test_infeasible_networks(name, method):
    assert (
        solve(lr_instances.read(DATA / "network" / name), method).status == "infeasible"
    )


def test_both_senses_of_gap1_respect_the_known_solutions():
    references = rows(DATA / "reference.csv")
    chosen = [row for row in references if row["file"].endswith("gap1.txt")]
    assert {row["sense"] for row in chosen} == {"min", "max"}
    for row in chosen:
        problem = lr_instances.read(
            DATA / row["file"], problem=int(row["problem"]), sense=row["sense"]
        )
        result = solve(problem)
        distance = result.sense.sign * (float(row["best_solution"]) - result.bound)
        assert -1e-9 <= distance < 3


def test_the_facility_example_on_cap41():
    oracle = facility_location.read(DATA / "facility" / "cap41.txt")
    bound = solve(oracle, tol=1e-7).bound
    assert bound == pytest.approx(strong_facility_lp(oracle), rel=1e-7)
    assert bound <= 1040444.375 * (1 + 1e-12)


def test_the_shipped_model_on_networks_that_it_never_saw():
    names = [f"network/c{number}.dow" for number in (33, 36, 37, 45, 49, 52, 57, 62)]
    gaps = [gap_at_start(BY_NAME[name], "gnn") for name in names]
    assert sum(gaps) / len(gaps) < 0.03


@pytest.mark.parametrize("name", ["gapc.txt#3", "gapd.txt#5", "e10100"])
def test_the_shipped_model_on_assignments_that_it_never_saw(name):
    case = BY_NAME[f"assignment/{name}"]
    assert gap_at_start(case, "gnn") < gap_at_start(case, "auto")


@pytest.mark.parametrize("case", MILPS, ids=lambda case: case.name)
def test_every_model_gets_a_solution(case):
    result = solve(case.load(), feasible=True, time_limit=6)
    excess = result.sense.sign * (result.solution.objective - case.optimum)
    assert excess >= -1e-8 * abs(case.optimum)


@pytest.mark.parametrize("path", sorted(DATA.glob("power/*.gz")), ids=str)
def test_a_days_prices(path):
    result = solve(lr_instances.read(path), tol=1e-6)
    assert result.status == "converged"
    for row in rows(DATA / "optima.csv"):
        if row["file"] == f"power/{path.name}" and row["dual_optimum"]:
            assert result.bound == pytest.approx(float(row["dual_optimum"]), rel=1e-6)


@pytest.mark.parametrize(("name", "items"), [("pp08a", 8), ("set1ch", 20)])
def test_lot_sizing_is_detected(name, items):
    model = lr_instances.read(DATA / "models" / f"{name}.mps.gz").model
    assert Detection(model).candidates[0].solvers == {"lot sizing": items}


def test_a_warehouse_file_has_its_published_optimum():
    result = solve(lr_instances.read(DATA / "facility" / "cap41.txt"), feasible=True)
    assert result.solution.objective == pytest.approx(1040444.375)
