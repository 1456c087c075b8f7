"""The Bundle Network of the thesis's Algorithm 3."""

from collections import deque
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from lr_instances import InputError

from ..layers import Dense, Lstm, sparsemax
from ..stepper import Stepper
from .gaussian import gaussian
from .history import FEATURES, History, dot

# For each `sampling`, whether the latents of η, the key and the query are Gaussians.
_SAMPLED = {
    "none": (False, False, False),
    "eta": (True, False, False),
    "all": (True, True, True),
}


@dataclass
class _State:
    history: History
    lower: Tensor
    upper: Tensor
    hidden: Tensor
    cell: Tensor
    keys: deque[Tensor]


class ThesisBundleNetwork(Stepper[_State]):
    """An LSTM gives η, a key for the new cut, and a query that weighs all the cuts.

    The step is η times the weighted slopes, from a centre that a softmax moves.

    Args:
        width: The size of each of the three latents, and of a key.
        widening: How many times wider than that each decoder's hidden layer is.
        attention: "softmax" or "sparsemax".
        sampling: Which latents training draws from Gaussians: "none", "eta" or "all".
        slots: The most cuts. By default, all those of 100 iterations.
    """

    is_scaled = False

    def __init__(
        self,
        width: int = 128,
        widening: int = 48,
        attention: str = "softmax",
        sampling: str = "none",
        slots: int = 101,
    ) -> None:
        super().__init__(
            width=width,
            widening=widening,
            attention=attention,
            sampling=sampling,
            slots=slots,
        )
        if attention not in ("softmax", "sparsemax") or sampling not in _SAMPLED:
            raise InputError(
                "attention is softmax or sparsemax, and sampling is none, eta or all"
            )
        self._sampled = _SAMPLED[sampling]
        self._latents = [2 * width if each else width for each in self._sampled]
        self.lstm = Lstm(FEATURES, sum(self._latents))
        hidden = widening * width
        self.decoders = nn.ModuleList(
            nn.Sequential(Dense(width, hidden), nn.ReLU(), Dense(hidden, outputs))
            for outputs in (1, width, width)
        )

    def begin(self, lower: Tensor, upper: Tensor, sizes: Tensor, boxed: bool) -> _State:
        slots = self.settings["slots"]
        history = History(torch.zeros_like(lower), sizes, slots)
        memory = lower.new_zeros(*lower.shape[:-1], sum(self._latents))
        return _State(history, lower, upper, memory, memory, deque(maxlen=slots))

    def step(self, state: _State, value: Tensor, slope: Tensor) -> Tensor:
        history = state.history
        root = history.sizes.sqrt()
        slope = slope / root
        # This adds 0, and gives the value its gradient in the point.
        value = value * root + dot(slope, history.point - history.point.detach())
        history.add_cut(value, slope, (value - history.centre_value).sigmoid())

        eta_output, key, query = self._decode(state)
        state.keys.append(key)
        scores = (torch.stack(list(state.keys), -2) @ query[..., None])[..., 0]
        is_sparse = self.settings["attention"] == "sparsemax"
        weights = sparsemax(scores) if is_sparse else scores.softmax(-1)

        history.eta = nn.functional.softplus(eta_output)
        history.direction = (weights[..., None, :] @ history.slopes())[..., 0, :]
        history.aggregate_error = dot(weights, history.errors())
        point = history.centre + history.eta * history.direction
        history.point = point.clamp(state.lower, state.upper)
        return history.point

    def _decode(self, state: _State) -> list[Tensor]:
        """Advance the LSTM. Return the output for η, the key and the query."""
        features = state.history.features()
        state.hidden, state.cell = self.lstm(features, state.hidden, state.cell)
        latents = torch.split(state.hidden, self._latents, -1)
        return [
            decoder(gaussian(latent, self.training) if is_sampled else latent)
            for decoder, latent, is_sampled in zip(
                self.decoders, latents, self._sampled, strict=True
            )
        ]
