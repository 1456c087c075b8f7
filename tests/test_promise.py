"""The promise, for every method and start of the five packages, against HiGHS."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from independent import FAMILIES, dual_optimum, lagrangian, optimum

import lr_bundle
import lr_gnn
import lr_instances
from lr_bundle.choice import method_names
from lr_bundle.starts import loaded, start_names

METHODS = [*method_names(), "bundle:learned", "disaggregated:learned"]
STARTS = [*start_names(), "array", "saved"]
EXACT = "auto", "bundle", "disaggregated", "primal-dual", "kelley", "trust-region"
SPLITTING = "network", "fixed charge"


@pytest.fixture(scope="module")
def make_start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starts")
    (folder / "set").mkdir()
    lr_instances.write(
        lr_instances.random_network(5, 12, 6), folder / "set" / "network"
    )
    shipped = loaded("gnn"), loaded(f"knn:{folder / 'set'}")
    lr_gnn.save_model(
        lr_gnn.load_model(lr_gnn.__path__[0] + "/models/assignment.safetensors"),
        folder / "model",
    )
    general = loaded(f"gnn:{folder / 'model'}")

    def make(name, problem, seed):
        if name == "saved":
            lr_bundle.save(
                lr_bundle.solve(problem, "volume", "zero", max_iter=3), folder / "saved"
            )
        size = np.abs(problem.to_milp().costs).max()
        return {
            "gnn": general
            if isinstance(problem, lr_instances.BlockMilp | lr_instances.UnitCommitment)
            else shipped[0],
            "knn": shipped[1],
            "array": size
            * np.random.default_rng(seed).normal(size=len(problem.multiplier_names)),
            "saved": folder / "saved",
        }.get(name, name)

    return make


@pytest.mark.parametrize(
    ("family", "method"),
    [(f, m) for f in FAMILIES for m in METHODS if m != "primal-dual" or f in SPLITTING],
)
@settings(max_examples=max(settings().max_examples // 20, 2))
@given(st.integers(0, 10**6))
@example(1168)
def test_the_promise(make_start, family, method, first_seed):
    for seed, start in enumerate(STARTS, first_seed):
        problem, tol = FAMILIES[family](seed), [1e-6, 1e-4, 1e-2][seed % 3]
        limit = None if method in EXACT else 150
        check(
            problem,
            lr_bundle.solve(
                problem, method, make_start(start, problem, seed), tol, limit
            ),
            tol,
        )


@pytest.mark.parametrize("seed", [219, 445])
def test_wild_starts_on_models_with_rays(make_start, seed):
    """The first leaves HiGHS with a hopeless basis. The second's domain is a point."""
    problem = FAMILIES["milp"](seed)
    check(
        problem,
        lr_bundle.solve(problem, start=make_start("array", problem, seed), tol=1e-6),
        1e-6,
    )


def check(problem, result, tol):
    best = dual_optimum(problem)
    sign = problem.sense.sign
    size = np.abs(problem.to_milp().costs).max()
    is_exact = result.method in EXACT
    if sign * best == np.inf:
        assert result.status != "converged"
        assert result.status == "infeasible" or not is_exact
        return
    if sign * best == -np.inf:
        assert (result.bound, result.status != "converged") == (best, True)
        assert "unbounded" in result.message or not is_exact
        return
    assert result.error is None
    endings = ["converged"] if is_exact else ["converged", "iteration_limit", "stalled"]
    assert result.status in endings
    assert (result.status == "converged") == (result.relaxation_gap <= tol)
    for limit in best, optimum(problem.to_milp()):
        assert sign * (result.bound - limit) <= 1e-8 * (abs(best) + size)
    value = lagrangian(problem, result.multipliers)
    assert result.bound == pytest.approx(value, rel=1e-6, abs=1e-5 * size + 1e-9)
    again = lr_bundle.solve(problem, start=result.multipliers, max_iter=0)
    assert again.bound == pytest.approx(result.bound, rel=1e-8, abs=1e-8 * size)
    if result.relaxation_gap < np.inf:
        proven = result.relaxation_gap * abs(best)
        assert abs(result.bound - best) <= proven + 1e-8 * (abs(best) + size) + 1e-9
