import dataclasses
import itertools
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from independent import FAMILIES, optimum, two_row_knapsacks
from scipy import sparse

from lr_bundle import solve
from lr_gnn import Corrector, GasseGnn, NairGnn, RowMlp, ThesisGnn, predict, to_graph
from lr_gnn.geometric import Batch, as_data
from lr_gnn.networks.cores import core_shares
from lr_instances import random_assignment, random_network
from lr_oracles import make_oracle
from lr_oracles.lagrangian import Lagrangian

PROBLEMS = [
    random_network(7, 25, 6),
    random_assignment(4, 20),
    two_row_knapsacks(3, 10),
]
SMALL = {"width": 8, "hidden": 8, "depth": 2}
KINDS = {
    "corrector": lambda: Corrector(rounds=4),
    "thesis": lambda: ThesisGnn(**SMALL),
    "-max": lambda: ThesisGnn(**SMALL, samples=1),
    "-sum": lambda: ThesisGnn(**SMALL, add_duals=False),
    "-cr": lambda: ThesisGnn(**SMALL, use_lp=False),
    "-sample": lambda: ThesisGnn(**SMALL, stochastic=False),
    "gasse": lambda: GasseGnn(8, 2, stochastic=False),
    "nair": lambda: NairGnn(8, 2, stochastic=False),
    "mlp": lambda: RowMlp(8),
    "thesis as written": lambda: ThesisGnn(**SMALL, as_written=True),
    "gasse as written": lambda: GasseGnn(8, 2, as_written=True),
    "nair as written": lambda: NairGnn(8, 2, as_written=True),
    "mlp as written": lambda: RowMlp(8, as_written=True),
}


def build(kind):
    torch.manual_seed(0)
    return KINDS[kind]().eval()


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=15)
@given(st.sampled_from(list(FAMILIES)), st.integers(0, 10**6))
def test_predictions_are_finite_and_in_the_box(kind, family, seed):
    problem = FAMILIES[family](seed)
    # Hypothesis counts only the feasible problems, and fails if it finds none.
    assume(solve(problem).status != "infeasible")
    point = problem.sense.sign * predict(problem, build(kind))
    oracle = make_oracle(problem)
    assert point.shape == oracle.lower.shape
    assert np.isfinite(point).all()
    assert ((oracle.lower <= point) & (point <= oracle.upper)).all()


@pytest.mark.parametrize("kind", ["corrector", "-sample", "gasse", "nair", "mlp"])
def test_a_batch_gives_what_its_problems_give_alone(kind):
    network = build(kind)
    graphs = [network.graph(problem) for problem in PROBLEMS]
    alone = torch.cat([network(graph) for graph in graphs], 1)
    batch = Batch.from_data_list(list(map(as_data, graphs)))
    assert torch.allclose(network(batch), alone, rtol=1e-3, atol=1e-3)


def test_the_graph_holds_the_model():
    problem = PROBLEMS[1]
    milp = problem.to_milp()
    graph = to_graph(problem)
    assert graph.validate()
    for kind, flips in ("in", False), ("has", True):
        ends = graph[kind].edge_index.numpy()
        entries = graph[kind].edge_attr[:, 0].sinh().numpy()
        matrix = sparse.coo_array((entries, tuple(ends if flips else ends[::-1])))
        assert matrix.toarray() == pytest.approx(milp.matrix.toarray(), rel=1e-5)
    costs, values = graph["variable"].x[:, :2].double().sinh().T
    assert float(costs @ values) == pytest.approx(optimum(milp, relax=True), rel=1e-5)
    assert graph["constraint"].dualised.tolist() == milp.dualised.tolist()


def test_the_shipped_start_does_without_torch_geometric():
    code = (
        "import sys, lr_gnn, lr_instances;"
        "lr_gnn.predict(lr_instances.random_assignment(2, 5));"
        "sys.exit('torch_geometric' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_best_of_the_samples_is_taken():
    network = build("thesis")
    problem = PROBLEMS[1]
    bounds = [
        make_oracle(problem).evaluate(row).value
        for row in network(network.graph(problem)).detach().numpy()
    ]
    assert len(set(bounds)) == 5
    assert solve(problem, start=predict(problem, network), max_iter=0).bound == max(
        bounds
    )


def general_model():
    """Its costs are in general position: its LP has one dual, and no items tie."""
    model = two_row_knapsacks(3, 10)
    return dataclasses.replace(
        model, costs=model.costs + np.random.default_rng(0).random(30)
    )


@pytest.mark.parametrize("factor", [1e-5, 3e4])
def test_the_scale_of_costs_changes_nothing(factor):
    network = build("corrector")
    routes, jobs, _ = PROBLEMS
    model = general_model()
    jobs = dataclasses.replace(
        jobs, costs=jobs.costs + np.random.default_rng(0).random(jobs.costs.shape)
    )
    for problem, fields in (
        (routes, ["unit_costs", "fixed_costs"]),
        (jobs, ["costs"]),
        (model, ["costs"]),
    ):
        scaled = dataclasses.replace(
            problem, **{field: factor * getattr(problem, field) for field in fields}
        )
        expected = predict(problem, network)
        assert predict(scaled, network) / factor == pytest.approx(
            expected, abs=2e-3 * np.abs(expected).max()
        )


def test_the_scale_and_order_of_rows_and_variables_change_nothing():
    network = build("corrector")
    model = general_model()
    rng = np.random.default_rng(1)
    rows = rng.permutation(16)
    variables = rng.permutation(30)
    factors = 10 ** rng.uniform(-2, 2, 16)
    changed = dataclasses.replace(
        model,
        costs=model.costs[variables],
        matrix=(sparse.diags_array(factors) @ model.matrix)[rows][:, variables],
        row_upper=(factors * model.row_upper)[rows],
        dualised=model.dualised[rows],
        row_blocks=model.row_blocks[rows],
    )
    order = rows[model.dualised[rows]]
    assert predict(changed, network) * factors[order] == pytest.approx(
        predict(model, network)[order], abs=0.02
    )


def test_the_default_network_solves_no_lp_and_calls_no_oracle(monkeypatch):
    monkeypatch.setattr("highspy.Highs.run", None)
    for call in "cuts", "price":
        monkeypatch.setattr(Lagrangian, call, None)
    assert [predict(problem, build("corrector")).size for problem in PROBLEMS[:2]] == [
        42,
        20,
    ]


def test_core_shares_are_the_chances_over_fitting_subsets():
    weights = np.array([1.0, 2.0, 1.5, 0.5])
    profits = np.array([2.0, 3.0, 2.5, 0.2])
    subsets = np.array(
        [s for s in itertools.product([0, 1], repeat=4) if weights @ s <= 3]
    )
    odds = np.exp(subsets @ profits / 0.7)
    by_entry = torch.tensor(weights), torch.tensor(profits - 1.2 * weights)
    by_row = (
        torch.tensor([0.0, value], dtype=torch.float64) for value in (1.2, 3.0, 0.7)
    )
    assert core_shares(
        torch.ones(4, dtype=int), *by_entry, *by_row, 6
    ).numpy() == pytest.approx(odds @ subsets / odds.sum())


def test_the_convolution_as_written_is_the_normalised_adjacency():
    problem = random_assignment(3, 5)
    network = ThesisGnn(4, 4, 1, as_written=True).eval()
    convolution = network.convolutions[0].layer
    seen = []
    convolution.register_forward_hook(
        lambda _, inputs, out: seen.extend([inputs[0], out])
    )
    graph = network.graph(problem)
    network(graph)

    milp = problem.to_milp()
    assert graph["variable"].x[:, 0].tolist() == milp.costs.tolist()
    adjacency = sparse.block_array(
        [[None, milp.matrix.T], [milp.matrix, None]]
    ).toarray()
    norms = np.count_nonzero(adjacency, axis=1) ** -0.5
    mixing = torch.tensor(norms[:, None] * adjacency * norms).float()
    assert torch.allclose(seen[1], convolution.linear(mixing @ seen[0]), atol=1e-3)
