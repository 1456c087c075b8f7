"""An LSTM that sets the η of the classical bundle method."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from lr_bundle.methods import EtaStrategy, Step

from .eta_policy import EtaPolicy, Tracker
from .layers import Dense, Lstm

_FEATURES = 9


def _features(step: Step, count: int, first_eta: float) -> list[float]:
    """What the LSTM sees of the `count`th step: ratios and logarithms, within ±3."""
    # Where a denominator is 0, the ratio is taken as 0.
    predicted = abs(step.predicted) or math.inf
    norms = (step.zz * step.gg) ** 0.5 or math.inf
    squared_norm = step.gg or math.inf
    numbers = (
        2.0 * step.serious - 1,
        step.gain / predicted,
        math.log1p(abs(step.linearisation_error) / predicted) - 1,
        4 * step.aggregate_error / predicted - 2,
        3 * step.zg / norms,
        math.log(step.zz / squared_norm + 1e-9) / 2 + 1,
        math.log(step.eta / first_eta) / 2,
        math.log(count) - 3,
        3 / count,
    )
    return [number / (1 + abs(number) / 3) for number in numbers]


class EtaNetwork(EtaPolicy):
    """Our learned η rule, after Demelas (2025), chapter 5.

    After each step it multiplies η by a factor that it reads from its state. Untrained,
    that is about 1.

    Args:
        width: The size of the LSTM's state.
    """

    def __init__(self, width: int = 6) -> None:
        super().__init__(width=width)
        self.lstm = Lstm(_FEATURES, width)
        self.decode = Dense(width + _FEATURES, 2, gain=0.01)

    def begin(self, eta: float) -> tuple[float, Callable[[Step], float]]:
        """See `lr_bundle.methods.EtaRule`."""
        return self.tracker().begin(eta)

    def tracker(self, learning: bool = False) -> Tracker:
        return _Tracker(self, learning)


class _Tracker(Tracker):
    def __init__(self, network: EtaNetwork, learning: bool) -> None:
        super().__init__(learning)
        self._network = network
        self._hidden = network.decode.bias.new_zeros(1, network.settings["width"])
        self._cell = torch.zeros_like(self._hidden)
        self._count = 0
        self._first_eta = 1.0

    def begin(self, eta: float) -> tuple[float, Callable[[Step], float]]:
        self._first_eta = EtaStrategy.initial * eta
        # The first η has an output of its own, with a wider reach.
        change = 2.0 * self._outputs([0.0] * _FEATURES)[1]
        return self._changed(self._first_eta, change), self._after

    def _after(self, step: Step) -> float:
        self._count += 1
        change = 0.3 * self._outputs(_features(step, self._count, self._first_eta))[0]
        return self._changed(step.eta, change)

    def _outputs(self, features: list[float]) -> Tensor:
        """Advance the LSTM, and decode its two outputs."""
        network = self._network
        with torch.set_grad_enabled(self.learning):
            inputs = self._hidden.new_tensor([features])
            self._hidden, self._cell = network.lstm(inputs, self._hidden, self._cell)
            outputs: Tensor = network.decode(torch.cat([self._hidden, inputs], -1))
            return outputs[0]

    def _changed(self, eta: float, log_change: Tensor) -> float:
        if self.learning:
            previous = self.log_etas[-1] if self.log_etas else 0.0
            self.log_etas.append(previous + log_change)
        eta *= math.exp(min(log_change.item(), 3.0))
        return min(max(eta, 1e-9 * self._first_eta), 1e9 * self._first_eta)
