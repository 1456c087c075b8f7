"""The units' dynamic programme, against HiGHS on the published model."""

import numpy as np
import pytest
from days import awkward_day, parsed, published_milp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from independent import lagrangian

from lr_instances import random_commitment
from lr_oracles import InfeasibleError, make_oracle
from lr_oracles.commitment.oracle import CommitmentOracle

seeds = st.integers(0, 10**6)


def random_prices(rng, periods):
    energy = rng.normal(rng.uniform(0, 3), 4, periods)
    reserve = rng.normal(0, rng.choice([0.2, 3]), periods).clip(min=0)
    prices = np.append(energy, reserve)
    return prices.round() if rng.random() < 0.3 else prices


def fixing(day, fixed):
    lower, upper = day.variable_bounds()
    for unit, kind, period, value in fixed:
        variable = day.layout.indices()["uvw".index(kind)][unit, period]
        lower[variable] = max(lower[variable], value)
        upper[variable] = min(upper[variable], value)
    return lower, upper


@settings(max_examples=2 * settings().max_examples)
@given(seeds, st.integers(1, 14), st.integers(0, 4))
def test_a_unit_is_solved_exactly_under_any_fixings(seed, periods, fixings):
    rng = np.random.default_rng(seed)
    fields = awkward_day(seed, 1 + seed % 2, periods)
    day = parsed(fields)
    fixed = [
        (0, rng.choice(list("uuuvw")), rng.integers(periods), rng.integers(2))
        for _ in range(fixings)
    ]
    prices = random_prices(rng, periods)
    expected = lagrangian(published_milp(fields, fixed), prices)
    lower, upper = fixing(day, fixed)
    oracle = make_oracle(day).with_bounds(lower, upper)
    assert isinstance(oracle, CommitmentOracle)
    if expected == np.inf:
        with pytest.raises(InfeasibleError, match="unit 'g0'"):
            oracle.evaluate(prices)
        return

    cuts, columns = oracle.price(prices, 1)
    # HiGHS now and then misses the optimum. A better value is shown by its schedule.
    assert cuts.value <= expected + 1e-6
    milp = day.to_milp()
    x = columns.mix(np.ones(1), milp.costs.size)
    assert x == pytest.approx(x.clip(lower, upper), abs=1e-12)
    activity = milp.matrix @ x
    within = activity.clip(milp.row_lower, milp.row_upper)
    assert activity[2 * periods :] == pytest.approx(within[2 * periods :], abs=1e-9)
    assert cuts.slopes[0] == pytest.approx(oracle.rhs - activity[: 2 * periods])
    assert milp.costs @ x + prices @ cuts.slopes[0] == pytest.approx(
        cuts.value, abs=1e-9
    )


@given(seeds, st.integers(1, 12))
def test_the_milp_is_the_published_one(seed, periods):
    fields = awkward_day(seed, 2, periods)
    prices = random_prices(np.random.default_rng(seed), periods)
    expected = lagrangian(published_milp(fields), prices)
    assert lagrangian(parsed(fields), prices) == pytest.approx(expected, abs=1e-6)


@given(seeds, st.integers(1, 14))
def test_a_penalty_is_what_switching_the_unit_costs(seed, periods):
    day = parsed(awkward_day(seed, 1, periods))
    oracle = make_oracle(day)
    prices = random_prices(np.random.default_rng(seed), periods)
    value = oracle.evaluate(prices).value
    x, losses = oracle.penalties(prices)
    for period in range(periods):
        other = oracle.with_bounds(*fixing(day, [(0, "u", period, 1 - x[period])]))
        try:
            rise = other.evaluate(prices).value - value
        except InfeasibleError:
            rise = np.inf
        assert losses[period] == pytest.approx(rise, abs=1e-5)
        assert losses[period] <= max(rise, 0)


@settings(max_examples=settings().max_examples // 4)
@given(seeds)
def test_starts_that_an_earlier_stop_can_make_cheaper(seed):
    rng = np.random.default_rng(seed)
    fields = awkward_day(seed, 1, 12)
    unit = fields["thermal_generators"]["g0"]
    unit.update(time_up_minimum=1, time_down_minimum=1, must_run=0)
    lags = np.sort(rng.choice(8, 3, replace=False) + 1).tolist()
    unit["startup"] = [{"lag": lag, "cost": rng.uniform(0, 9)} for lag in lags]
    prices = random_prices(rng, 12)
    expected = lagrangian(published_milp(fields), prices)
    assume(expected < np.inf)
    value = make_oracle(parsed(fields)).evaluate(prices).value
    assert value == pytest.approx(expected, abs=1e-5)


def test_a_slow_unit_over_a_long_horizon():
    """Many runs stay in question, each with many breakpoints."""
    fields = awkward_day(0, 1, 70)
    points = [{"mw": 10 + 9 * k, "cost": 20 + 5 * k + k * k} for k in range(11)]
    fields["thermal_generators"]["g0"].update(
        piecewise_production=points,
        power_output_minimum=10,
        power_output_maximum=100,
        power_output_t0=10,
        ramp_up_limit=1.7,
        ramp_down_limit=2.3,
        ramp_startup_limit=40,
        ramp_shutdown_limit=40,
    )
    prices = np.append(2.2 + 2 * np.sin(np.arange(70) / 5), np.full(70, 0.3))
    value = make_oracle(parsed(fields)).evaluate(prices).value
    assert value == pytest.approx(lagrangian(published_milp(fields), prices))


def test_identical_units_are_one_block():
    fields = awkward_day(3, 1, 6)
    fields["renewable_generators"] = {}
    units = fields["thermal_generators"]
    units.update(g1=units["g0"], g2=units["g0"])
    oracle = make_oracle(parsed(fields))
    assert oracle.blocks() == 1
    assert [len(twins) for twins in oracle.twins()] == [3]


def test_threads_change_nothing():
    day = random_commitment(400)
    one, three = make_oracle(day, 1), make_oracle(day, 3)
    answers = one.cuts(one.start(), 9), three.cuts(one.start(), 9)
    for first, second in zip(*answers, strict=True):
        assert np.array_equal(first, second)
