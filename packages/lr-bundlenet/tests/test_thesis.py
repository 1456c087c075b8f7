"""The thesis's methods, against its formulas in plain numpy."""

import numpy as np
import pytest
import torch

from lr_bundle import solve
from lr_bundle.methods import EtaStrategy, Step
from lr_bundle.starts import Alone
from lr_bundlenet import ThesisBaseline, ThesisBundleNetwork, ThesisEtaNetwork
from lr_bundlenet.method import thesis
from lr_bundlenet.thesis.history import FEATURES, History
from lr_gnn import save_model
from lr_instances import InputError, random_assignment, random_network
from lr_oracles import make_oracle
from lr_oracles.batch import BatchedOracle

PROBLEM = random_network(7, 25, 6)
SIZE = make_oracle(PROBLEM).lower.size


def evaluate(point):
    values, slopes = BatchedOracle([PROBLEM]).evaluate(torch.from_numpy(point)[None])
    return values.item(), slopes[0].numpy()


def bounds(method, steps, problem=PROBLEM):
    return solve(problem, method, Alone("zero"), max_iter=steps).history.bound


def test_descent_follows_its_formula():
    # At 0, rounding would break the many ties in different ways.
    start = np.random.default_rng(0).normal(size=SIZE)
    point = start
    best, slope = evaluate(point)
    eta = 300 / np.linalg.norm(slope)
    expected = [best]
    failures = 0
    for _ in range(25):
        point = point + eta * slope
        value, slope = evaluate(point)
        failures = 0 if value > best else failures + 1
        if failures > 2:
            eta /= 2
            failures = 0
        best = max(best, value)
        expected.append(best)
    result = solve(PROBLEM, thesis("descent:300"), Alone(start), max_iter=25)
    assert result.history.bound == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["hard", "balancing", "soft", "constant"])
def test_a_bundles_first_step_has_the_length_eta(name):
    _, slope = evaluate(np.zeros(SIZE))
    value, _ = evaluate(3 * slope / np.linalg.norm(slope))
    assert value > 0
    assert bounds(ThesisBaseline(name, 3), 1)[1] == pytest.approx(value)


def test_the_features_are_those_of_the_text_whatever_the_padding():
    rng = np.random.default_rng(0)
    first, second, point = 1 + rng.random((3, 4))

    def padded(vector):
        return torch.tensor([[[*vector, 0.0]]])

    def number(value):
        return torch.tensor([[[value]]], dtype=torch.float64)

    history = History(padded(0 * point), torch.tensor([[4.0]]), 10)
    history.add_cut(number(0.0), padded(first), 0.0)
    history.point = padded(point)
    history.eta = number(2.0)
    history.direction = padded(first)
    history.aggregate_error = number(50.0)
    history.add_cut(number(-1.0), padded(second), 0.0)

    def statistics(vector):
        return vector @ vector, vector.mean(), vector.var(), vector.min(), vector.max()

    square = first @ first
    products = sorted([first @ second, second @ second])
    expected = [
        *(2, square, 2 * square, 50, 0, 1, 1),
        *(-1, 0, 0, -1 - second @ point, (point @ point) ** 0.5, 0, square**0.5),
        *statistics(second),
        *statistics(point),
        *(*products, 0, point @ point, second @ first),
    ]
    assert len(expected) == FEATURES
    assert history.features().ravel().tolist() == pytest.approx(expected)


def test_the_bundle_network_follows_algorithm_3(tmp_path):
    """With no weights every cut counts alike, and η comes from one bias."""
    network = ThesisBundleNetwork(2, 1).eval()
    for weight in network.parameters():
        weight.data.zero_()
    network.decoders[0][2].bias.data.fill_(np.log(np.expm1(10)))
    centre = np.zeros(SIZE)
    level, slope = evaluate(centre)
    unit = np.linalg.norm(slope)
    slopes = [slope]
    expected = [level]
    for _ in range(5):
        point = centre + 10 * np.mean(slopes, axis=0) / unit
        value, slope = evaluate(point)
        share = 1 / (1 + np.exp((level - value) / unit))
        centre = centre + share * (point - centre)
        level += share * (value - level)
        slopes.append(slope)
        expected.append(value)

    values, _ = network(BatchedOracle([PROBLEM]), torch.zeros(SIZE).double(), 5)
    assert values.ravel().tolist() == pytest.approx(expected, rel=1e-4, abs=1e-4)
    save_model(network, tmp_path / "model")
    solved = bounds(thesis(str(tmp_path / "model")), 5)
    assert solved == pytest.approx(np.maximum.accumulate(expected), rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    "build",
    [
        lambda: ThesisBundleNetwork(4, 8),
        lambda: ThesisBundleNetwork(4, 8, "sparsemax", "all"),
        lambda: ThesisEtaNetwork(4, 8, 4),
    ],
)
def test_the_unrolled_loss_trains_them(build, tmp_path):
    torch.manual_seed(0)
    policy = build()
    batch = BatchedOracle([PROBLEM, random_network(6, 20, 4)])
    starts = torch.zeros(batch.offsets[-1]).double()

    def reached():
        return policy.eval().values(batch, starts, 5, {}).amax(0).sum().item()

    before = reached()
    optimiser = torch.optim.Adam(policy.train().parameters(), 0.02)
    for _ in range(20):
        optimiser.zero_grad()
        policy.unrolled_loss(batch, starts, 5, 0.999).backward()
        optimiser.step()
    assert reached() > 1.5 * before > 0

    save_model(policy, tmp_path / "model")
    boxed = random_assignment(4, 20)
    assert (
        bounds(thesis(str(tmp_path / "model")), 8, boxed)[-1] <= solve(boxed).bound + 1
    )


@pytest.mark.parametrize("sampling", ["none", "eta", "all"])
def test_only_training_samples(sampling):
    network = ThesisBundleNetwork(4, 2, "sparsemax", sampling)
    arguments = BatchedOracle([PROBLEM]), torch.zeros(SIZE).double(), 3

    def repeats():
        return torch.equal(network(*arguments)[0], network(*arguments)[0])

    assert repeats() == (sampling == "none")
    network.eval()
    assert repeats()


@pytest.mark.parametrize("text", ["soft:x", "adam:-1", "no-such-file"])
def test_a_bad_name_is_refused(text):
    with pytest.raises((InputError, FileNotFoundError)):
        thesis(text)


@pytest.mark.parametrize(("eta_star", "expected"), [(None, 1.0), (1e4, 1.1)])
def test_a_fixed_eta_star_overrules_the_bundles(eta_star, expected):
    rule = EtaStrategy("hard", initial=1, increase=1.1, eta_star=eta_star)
    eta, after = rule.begin(1.0)
    null_step = Step(eta, 2.0, False, -1.0, 0.0, zz=1.0, zg=-2.0, gg=5.0)
    assert after(null_step) == expected
