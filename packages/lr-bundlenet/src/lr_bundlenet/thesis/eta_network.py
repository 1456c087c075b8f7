"""The thesis's learned η (§5.1.1), with its Gaussian head."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from lr_bundle.methods import Step
from lr_instances.arrays import Floats

from ..eta_policy import EtaPolicy, Tracker
from ..layers import Dense, Lstm
from .gaussian import gaussian
from .history import FEATURES, History

_SLOTS = 101
_LEAST_LOG_ETA = math.log(1e-6)
_GREATEST_LOG_ETA = math.log(1e4)


class ThesisEtaNetwork(EtaPolicy):
    """An LSTM and an MLP give a Gaussian, whose sample a second MLP turns into η.

    It reads the bundle's vectors and works in the multipliers' own units, so it is a
    method, and no rule for `eta`.

    Args:
        width: The size of the LSTM's state.
        first_hidden, second_hidden: The sizes of the first MLP's hidden layers.
    """

    def __init__(
        self, width: int = 64, first_hidden: int = 512, second_hidden: int = 128
    ) -> None:
        super().__init__(
            width=width, first_hidden=first_hidden, second_hidden=second_hidden
        )
        self.lstm = Lstm(FEATURES, width)
        self.encode = nn.Sequential(
            Dense(width, first_hidden),
            nn.Softplus(),
            Dense(first_hidden, second_hidden),
            nn.Softplus(),
            Dense(second_hidden, 2, gain=0.1),
        )
        self.decode = nn.Sequential(
            Dense(1, width), nn.Softplus(), Dense(width, 1, gain=0.1)
        )

    def tracker(self, learning: bool = False) -> Tracker:
        return _Tracker(self, learning)


class _Tracker(Tracker):
    is_scaled = False

    def __init__(self, network: ThesisEtaNetwork, learning: bool) -> None:
        super().__init__(learning)
        self._network = network

    def begin(self, eta: float) -> tuple[float, Callable[[Step], float]]:
        network = self._network
        self._hidden = network.lstm.gates.bias.new_zeros(
            1, 1, network.settings["width"]
        )
        self._cell = self._hidden
        self._unit = float(np.linalg.norm(self.slope)) or 1.0
        slope = self._tensor(self.slope / self._unit)
        size = slope.new_tensor([[self.slope.size]])
        self._history = History(torch.zeros_like(slope), size, _SLOTS)
        self._history.add_cut(self._tensor(0.0), slope, 1.0)
        return self._next_eta(), self._after

    def _after(self, step: Step) -> float:
        history = self._history
        history.point = history.centre + self._tensor(self.move)
        history.eta = self._tensor(step.eta * self._unit)
        history.direction = self._tensor(self.move / (step.eta * self._unit))
        history.aggregate_error = self._tensor(step.aggregate_error / self._unit)
        value = history.centre_value + step.gain / self._unit
        slope = self._tensor(self.slope / self._unit)
        history.add_cut(value, slope, float(step.serious))
        return self._next_eta()

    def _next_eta(self) -> float:
        """Advance the LSTM. The result is for φ itself, not for φ/‖g₀‖."""
        network = self._network
        with torch.set_grad_enabled(self.learning):
            features = self._history.features().nan_to_num()
            self._hidden, self._cell = network.lstm(features, self._hidden, self._cell)
            latent = gaussian(network.encode(self._hidden), self.learning)
            share = network.decode(latent).squeeze().sigmoid()
            chosen: Tensor = _LEAST_LOG_ETA + share * (
                _GREATEST_LOG_ETA - _LEAST_LOG_ETA
            )
        if self.learning:
            self.log_etas.append(chosen)
        return chosen.exp().item() / self._unit

    def _tensor(self, numbers: Floats | float) -> Tensor:
        return self._hidden.new_tensor(numbers).view(1, 1, -1)
