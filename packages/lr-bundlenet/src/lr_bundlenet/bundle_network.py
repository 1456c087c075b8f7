"""Our Bundle Network, after Demelas (2025), chapter 5.

An LSTM and attention over the cuts take the place of the master problem. `state`
explains the units and the shapes.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from lr_instances import InputError

from .layers import Dense, Lstm, sparsemax
from .state import DIRECT_FEATURES, FEATURES, State, squashed
from .stepper import Stepper

# The size of what the LSTM tells the network over the coordinates.
_CONTEXT = 3
_COORDINATE_FEATURES = 7


class _Controls(NamedTuple):
    """The numbers by which the LSTM steers one step. Untrained, each is about 0."""

    # Changes of log η: one that lasts, and one for this step alone.
    eta_growth: Tensor
    eta_boost: Tensor
    # How much the step takes of the new slope, and of the point's lead on the centre.
    slope_weight: Tensor
    lead_weight: Tensor
    # The aggregate cut's bonus in the attention, and the logarithms of the penalties
    # for a cut's error at the centre and at the point.
    aggregate_bonus: Tensor
    centre_penalty: Tensor
    point_penalty: Tensor
    # The logarithm of the steepness of the soft test for a serious step, and its bias.
    serious_steepness: Tensor
    serious_bias: Tensor


class BundleNetwork(Stepper[State]):
    """Each step goes from a soft centre, along a mix of the cuts' slopes.

    Attention weighs the cuts. A small network over the coordinates then gives each its
    own step length and momentum. Untrained, the weights fall with the linearisation
    error, and the step with the root of the iteration.

    Args:
        width: The size of the LSTM's state.
        keys: The size of a key and of a query.
        slots: The most cuts in the bundle, the aggregate among them.
        coordinate_width: The hidden size of the network over the coordinates.
        attention: "softmax" or "sparsemax".
        sampling: Whether training samples the LSTM's output from a Gaussian.
    """

    def __init__(
        self,
        width: int = 8,
        keys: int = 2,
        slots: int = 8,
        coordinate_width: int = 8,
        attention: str = "softmax",
        sampling: bool = False,
    ) -> None:
        super().__init__(
            width=width,
            keys=keys,
            slots=slots,
            coordinate_width=coordinate_width,
            attention=attention,
            sampling=sampling,
        )
        if attention not in ("softmax", "sparsemax") or slots < 2:
            raise InputError(
                "attention is softmax or sparsemax, and there are at least 2 slots"
            )
        self._outputs = [len(_Controls._fields), _CONTEXT, keys, keys]
        self.lstm = Lstm(FEATURES, width)
        self.decode = Dense(width + len(DIRECT_FEATURES), sum(self._outputs), gain=0.01)
        self.deviate = Dense(width, width, gain=0.01) if sampling else None
        # The network over the coordinates: its first layer, that layer's bias from the
        # context, and its last layer. The first and the last are applied from the left,
        # so their two sizes are swapped, and their own biases are unused.
        self.sense = Dense(coordinate_width, _COORDINATE_FEATURES)
        self.steer = Dense(_CONTEXT, coordinate_width)
        self.adjust = Dense(4, coordinate_width, gain=0.01)

    def begin(self, lower: Tensor, upper: Tensor, sizes: Tensor, boxed: bool) -> State:
        return State(
            lower,
            upper,
            sizes,
            self.settings["slots"],
            self.settings["width"],
            self.settings["keys"],
            boxed,
        )

    def step(self, state: State, value: Tensor, slope: Tensor) -> Tensor:
        features, errors = state.add_cut(value, slope)
        outputs = self._advance(state, features)
        numbers, context, key, query = torch.split(outputs, self._outputs, -1)
        controls = _Controls(*torch.split(numbers, 1, -1))

        weights = self._attend(state, controls, key, query, errors)
        aggregate = _aggregate(state, weights, errors)
        _move_centre(state, controls, value)

        state.log_eta = 0.97 * state.log_eta + 0.1 * controls.eta_growth
        log_eta = state.log_eta + controls.eta_boost - 0.5 * math.log1p(state.steps)
        eta = log_eta.clamp(-20, 5).exp()
        direction = state.projected(state.centre, aggregate)
        slope = state.projected(state.point, slope)
        move = self._move(state, controls, context, slope, direction, eta)
        point = state.centre + move

        state.point = point.clamp(state.lower, state.upper) if state.boxed else point
        state.direction = direction.detach()
        # A tenth of the last prediction stays, so that the yardstick can't collapse.
        predicted = (eta * state.mean(direction.square())).detach()
        state.predicted_gain = predicted + 0.1 * state.predicted_gain + 1e-9
        state.steps += 1
        return state.point

    def _advance(self, state: State, features: Tensor) -> Tensor:
        """Advance the LSTM, and decode its outputs."""
        state.hidden, state.cell = self.lstm(features, state.hidden, state.cell)
        latent = state.hidden
        if self.deviate is not None and self.training:
            sigmas = (self.deviate(latent) - 3).exp()
            latent = latent + torch.randn_like(latent) * sigmas
        inputs = torch.cat([latent, features[..., DIRECT_FEATURES]], -1)
        outputs: Tensor = self.decode(inputs)
        return outputs

    def _attend(
        self,
        state: State,
        controls: _Controls,
        key: Tensor,
        query: Tensor,
        errors: Tensor,
    ) -> Tensor:
        """The cuts' weights, on the simplex, as a master problem would give them."""
        # The backward pass needs the keys as earlier steps saw them.
        state.keys = state.keys.clone()
        state.keys[:, :, state.newest] = key
        scores = (state.keys[:, :, : state.filled] * query[..., None, :]).sum(-1)
        scores = scores - 0.5 * controls.centre_penalty.exp() * errors[..., 0, :]
        scores = scores - 0.2 * controls.point_penalty.exp() * errors[..., 1, :]
        aggregate_score = scores[..., :1] + controls.aggregate_bonus + 1
        scores = torch.cat([aggregate_score, scores[..., 1:]], -1)
        if self.settings["attention"] == "sparsemax":
            return sparsemax(scores / 4)
        return scores.softmax(-1)

    def _move(
        self,
        state: State,
        controls: _Controls,
        context: Tensor,
        slope: Tensor,
        direction: Tensor,
        eta: Tensor,
    ) -> Tensor:
        """The step from the centre, with a length and a mix for each coordinate."""
        rate = max(0.1, 0.7 / (1 + state.steps))
        state.mean_square = torch.lerp(state.mean_square, slope.square(), rate)
        normaliser = (state.mean_square + 0.01).rsqrt()
        lead = state.point - state.centre

        new = slope * normaliser
        old = state.momentum * normaliser
        aggregate = direction.detach() * normaliser
        ahead = (lead / (eta * state.log_steps.exp())).detach().tanh()
        # Signed terms appear only in products, so a multiplier's sign doesn't matter.
        features = [
            new * old,
            new * aggregate,
            old * aggregate,
            new * ahead,
            old.square(),
            normaliser.log() - 1,
            state.log_steps.detach(),
        ]
        hidden = self.sense.weight.unsqueeze(-3) @ torch.stack(features, -2)
        hidden = (hidden + self.steer(context)[..., None]).relu()
        outputs = self.adjust.weight.unsqueeze(-3) @ hidden
        growth, slope_weight, momentum_weight, lead_weight = outputs.unbind(-2)

        state.momentum = torch.lerp(state.momentum, slope, 0.25)
        state.log_steps = (0.95 * state.log_steps + 0.3 * growth).clamp(-4, 4)
        mix = (
            direction
            + 0.3 * (controls.slope_weight + slope_weight) * slope
            + 0.3 * momentum_weight * state.momentum
        )
        move = eta * state.log_steps.exp() * (mix * normaliser.sqrt())
        # A third of a squashed number is within ±1, so the lead can't feed itself.
        inertia = squashed(controls.lead_weight + lead_weight)
        return torch.addcmul(move, inertia, lead, value=1 / 3)


def _aggregate(state: State, weights: Tensor, errors: Tensor) -> Tensor:
    """Put the weighted mean of the cuts in slot 0, and return its slope."""
    slope = (weights[..., None, :] @ state.slopes[:, :, : state.filled])[..., 0, :]
    intercepts = state.intercepts[:, :, : state.filled].clone()
    state.store(0, slope, (weights * intercepts).sum(-1, keepdim=True))
    error = (weights * errors[..., 0, :]).sum(-1, keepdim=True)
    state.aggregate_error = error.detach() * state.predicted_gain
    return slope


def _move_centre(state: State, controls: _Controls, value: Tensor) -> None:
    """A soft serious step: the more the point gained, the nearer the centre comes.

    The centre is never evaluated. By concavity its value is a lower estimate, but it is
    never reported as a bound.
    """
    gain = value - state.centre_value
    steepness = controls.serious_steepness.exp()
    logit = gain / state.predicted_gain * 2 * steepness + controls.serious_bias
    share = torch.sigmoid(logit)
    state.centre = torch.lerp(state.centre, state.point, share)
    state.centre_value = state.centre_value + share * gain
