"""The six classical methods that the thesis compares with (§5.2)."""

import math
from dataclasses import dataclass

from lr_bundle.dual.driver import Driver
from lr_bundle.dual.eta import EtaStrategy, LongTerm, ShortTerm
from lr_bundle.dual.loop import Method, State
from lr_bundle.methods import Adam, Bundle, Subgradient
from lr_instances import InputError

BASELINES = "hard", "balancing", "soft", "constant", "descent", "adam"
ETA_STAR = 1e4
# A step is halved after more than two in a row without a gain.
_PATIENCE = 3
# The thesis doesn't say how many steps of one kind its middle level waits for.
_STREAK = 2


@dataclass(frozen=True)
class ThesisBaseline:
    """A classical method on φ/‖g₀‖, in the multipliers' own units.

    Attributes:
        name: A long-term rule of the aggregated bundle, "descent" or "adam".
        eta: η₀, the length of the first step. Adam moves each multiplier that far.
    """

    name: str
    eta: float = 10.0

    def __post_init__(self) -> None:
        if self.name not in BASELINES or not 0 < self.eta < math.inf:
            raise InputError(
                f"a baseline is one of {', '.join(BASELINES)}, with a positive η"
            )

    def start(self, driver: Driver) -> State:
        driver.forgo_scale()
        return self._method(max(driver.lower.size, 1)).start(driver)

    def _method(self, size: int) -> Method:
        if self.name == "adam":
            return Adam(self.eta, patience=_PATIENCE)
        # Our lengths are root mean squares.
        unit = 1 / math.sqrt(size)
        if self.name == "descent":
            return Subgradient(self.eta * unit, _PATIENCE, normalised=False)
        rule = EtaStrategy(
            LongTerm(self.name),
            ShortTerm.PLAIN,
            initial=self.eta * unit,
            increase=1.1,
            decrease=0.9,
            serious_steps=_STREAK,
            null_steps=_STREAK,
            eta_star=ETA_STAR * unit,
        )
        return Bundle(rule)
