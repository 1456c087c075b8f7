"""First prices, from a merit order that knows neither starts nor ramps."""

import numpy as np

from lr_instances import UnitCommitment
from lr_instances.arrays import Bools, Floats

from ..blocks.units.convex import SLOPE, X, Y
from ..blocks.units.fleet import OFF, Fleet
from ..magnitudes import is_penalty


def merit_order(
    day: UnitCommitment, fleet: Fleet, allowed: Bools
) -> tuple[Floats, float]:
    """By period, the price at which supply meets demand; and the usual size of prices.

    A unit offers nothing under its least average cost, unless it must run all day.
    """
    curves = fleet.curves
    lowest = day.power_output_minimum
    is_point = np.arange(curves.shape[1]) < fleet.wholes[:, 4:5]
    outputs = np.where(is_point, lowest[:, None] + curves[:, :, X], 0.0)
    averages = np.full(outputs.shape, np.inf)
    np.divide(curves[:, :, Y], outputs, out=averages, where=outputs > 0)
    is_forced = ~allowed[:, OFF].any(axis=1)
    entry = np.where(is_forced, -np.inf, averages.min(axis=1))

    amounts = np.diff(outputs, prepend=0.0).clip(min=0)
    slopes = np.insert(curves[:, :-1, SLOPE], 0, -np.inf, axis=1)
    offers = np.maximum(slopes, entry[:, None])
    left = day.demand - lowest[is_forced].sum()
    is_offer = (amounts > 0) & np.isfinite(offers)
    offers = offers[is_offer]
    amounts = amounts[is_offer]
    if not offers.size:
        return np.zeros(day.periods), 1.0

    order = np.argsort(offers)
    offers = offers[order]
    supply = amounts[order].cumsum()

    def clearing(wanted: Floats) -> Floats:
        return np.asarray(offers[np.searchsorted(supply[:-1], wanted)])

    # Renewables offer at 0.
    most = clearing(left - day.renewable_minimum.sum(axis=0))
    needed = left - day.renewable_maximum.sum(axis=0)
    least = np.where(needed > 0, clearing(needed), np.minimum(offers[0], 0.0))
    prices = np.clip(0.0, least, most)

    sizes = np.abs(offers[offers != 0])
    sizes = sizes[~is_penalty(sizes)]
    start_prices = np.abs(day.startup[:, -1, 1]).sum() / (
        day.power_output_maximum.sum()
    )
    usual = float(np.median(sizes)) if sizes.size else float(start_prices)
    return prices, usual or 1.0
