"""Random days of unit commitment."""

import numpy as np
from numpy.random import Generator

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..families.commitment.data import check_periods
from ..families.commitment.problem import UnitCommitment

# A row for base load, mid-merit and peaking units. The columns are their share of the
# fleet; their megawatts; their minimum and their ramp, as shares of those; their
# minimum times; their cost of a megawatt-hour; and their start's cost, by megawatt.
_KINDS = np.array(
    [
        [0.2, 350, 0.45, 0.2, 8, 18, 90],
        [0.35, 170, 0.35, 0.4, 4, 28, 45],
        [0.45, 50, 0.25, 1.0, 1, 55, 12],
    ]
)
_POINTS = 4
_MOST_UNITS = 100_000


def random_commitment(
    units: int, periods: int = 48, *, seed: int = 0
) -> UnitCommitment:
    """Hours of a fleet with wind, whose demand is that of a schedule, so it can be met.

    Args:
        units: How many thermal units, of base load, mid-merit and peaking kinds.
        periods: How many hours.
        seed: The same seed gives the same fleet, whatever the periods.
    """
    check_periods(periods)
    if not 1 <= units <= _MOST_UNITS or seed < 0:
        raise InputError(
            f"units must be from 1 to {_MOST_UNITS:,}, and seed at least 0"
        )
    rng = np.random.default_rng([seed, units])
    kinds = _KINDS[rng.choice(len(_KINDS), units, p=_KINDS[:, 0]), 1:]
    varied = (kinds * rng.uniform(0.7, 1.3, kinds.shape)).T
    sizes, least_shares, ramp_shares, hours, prices, start_prices = varied
    highest = sizes.round()
    lowest = (least_shares * highest).round()
    ramps = (ramp_shares * highest).round()
    times = hours.round().astype(np.int64)

    shares = np.linspace(0, 1, _POINTS)
    outputs = (lowest[:, None] + np.outer(highest - lowest, shares)).round(1)
    loads = outputs / highest[:, None]
    costs = (prices * highest)[:, None] * (0.12 + 0.76 * loads + 0.12 * loads**2)
    start_costs = np.outer(start_prices * highest, [1.0, 1.6])
    lags = np.column_stack([times, 2 * times + 2])

    hour = np.arange(-1, periods)
    load = 0.58 - 0.2 * np.cos(2 * np.pi * (hour - 3) / 24)
    load += 0.05 * smooth_noise(rng, hour.size)
    order = np.argsort(prices)
    before = np.empty(units)
    before[order] = (highest[order].cumsum() - highest[order]) / highest.sum()
    on, above = _schedule(1.15 * load > before[:, None], highest - lowest, ramps, times)
    thermal = (on * lowest[:, None] + above)[:, 1:].sum(axis=0)
    limits = np.minimum((highest - lowest)[:, None], above[:, :-1] + ramps[:, None])
    is_running = on[:, 1:] & on[:, :-1] & np.roll(on, -1, axis=1)[:, 1:]
    headroom = (is_running * (limits - above[:, 1:])).sum(axis=0)
    wind = (0.08 * highest.sum() * (1 + smooth_noise(rng, periods))).round(1)
    return UnitCommitment(
        demand=(thermal + 0.7 * wind).round(2),
        reserves=np.floor(np.minimum(0.05 * thermal, headroom)),
        piecewise_production=np.stack([outputs, costs.round(2)], axis=2),
        startup=np.stack([lags, start_costs.round(2)], axis=2),
        ramp_up_limit=ramps,
        ramp_down_limit=ramps,
        ramp_startup_limit=lowest + ramps // 2,
        ramp_shutdown_limit=lowest + ramps // 2,
        time_up_minimum=times,
        time_down_minimum=times,
        unit_on_t0=on[:, 0],
        power_output_t0=on[:, 0] * lowest + above[:, 0],
        renewable_maximum=wind[None],
        renewable_names=["wind"],
        name=f"commitment-{units}-{periods}-{seed}",
    )


def smooth_noise(rng: Generator, periods: int) -> Floats:
    """By period, a number from −1 to 1 that changes over about six of them."""
    knots = rng.uniform(-1, 1, periods // 6 + 2)
    return np.interp(np.arange(periods) / 6, np.arange(knots.size), knots)


def _schedule(
    is_wanted: Bools, spans: Floats, ramps: Floats, times: Ints
) -> tuple[Bools, Floats]:
    """Follow a merit order as the limits allow. The first column is the initial state.

    Returns:
        By unit and period: whether it is on, and its output above the minimum.
    """
    on = is_wanted.copy()
    usual = np.floor(0.75 * spans)
    above = np.where(on, usual[:, None], 0.0)
    ages = times.copy()
    for period in range(1, on.shape[1]):
        was_on = on[:, period - 1]
        before = above[:, period - 1]
        may_switch = (ages >= times) & (before == 0)
        on[:, period] = np.where(may_switch, is_wanted[:, period], was_on)
        target = usual * (is_wanted[:, period] & was_on)
        above[:, period] = target.clip(before - ramps, before + ramps)
        ages = np.where(on[:, period] == was_on, ages + 1, 1)
    return on, above
