"""What the thesis's two networks remember of a search, and its features (§5.2.1).

Tensors have shape (population, instances, …), with multipliers padded to the longest.
The function is φ/‖g₀‖ in the multipliers' own units. Points and values are measured
from the start's, which in the thesis are both 0.
"""

from collections import deque

import torch
from torch import Tensor

from .baselines import ETA_STAR

FEATURES = 29


def dot(left: Tensor, right: Tensor) -> Tensor:
    """The inner product along the last dimension, which stays with the size 1."""
    return (left * right).sum(-1, keepdim=True)


class History:
    """The latest cuts, the centre, and the last step.

    Args:
        zeros: In the shape of a point.
        sizes: Each instance's number of multipliers, of shape (instances, 1).
        slots: The most cuts to keep.

    Attributes:
        point: The trial point.
        eta, direction, aggregate_error: Of the step that led there.
    """

    def __init__(self, zeros: Tensor, sizes: Tensor, slots: int) -> None:
        self.sizes = sizes
        self._is_padding = torch.arange(zeros.shape[-1], device=zeros.device) >= sizes
        zero = zeros.new_zeros(*zeros.shape[:-1], 1)
        self.point = zeros
        self.eta = zero
        self.direction = zeros
        self.aggregate_error = zero
        self.centre = zeros
        self.centre_value = zero
        self._centre_slope = zeros
        self._centre_intercept = zero
        self._value = zero
        self._steps = 0
        self._slopes: deque[Tensor] = deque(maxlen=slots)
        self._intercepts: deque[Tensor] = deque(maxlen=slots)
        self._points: deque[Tensor] = deque(maxlen=slots)

    def add_cut(self, value: Tensor, slope: Tensor, share: Tensor | float) -> None:
        """Take in the answer at `point`, and move the centre that share of the way.

        The centre's own cut is mixed in the same shares. The first point is the centre.
        """
        intercept = (value - dot(slope, self.point)).detach()
        if not self._slopes:
            share = 1.0
        else:
            self._steps += 1
        self._value = value
        self._slopes.append(slope)
        self._intercepts.append(intercept)
        self._points.append(self.point.detach())
        self.centre = torch.lerp(self.centre, self.point, share)
        self.centre_value = torch.lerp(self.centre_value, value, share)
        self._centre_slope = torch.lerp(self._centre_slope, slope, share)
        self._centre_intercept = torch.lerp(self._centre_intercept, intercept, share)

    def slopes(self) -> Tensor:
        """The cuts' slopes, oldest first: (population, instances, cuts, length)."""
        return torch.stack(list(self._slopes), -2)

    def errors(self) -> Tensor:
        """Their linearisation errors at the centre: (population, instances, cuts)."""
        rises = (self.slopes() @ self.centre[..., None])[..., 0]
        return torch.cat(list(self._intercepts), -1) + rises - self.centre_value

    @torch.no_grad()
    def features(self) -> Tensor:
        """Of shape (population, instances, FEATURES), in the thesis's order."""
        slope = self._slopes[-1]
        quadratic = dot(self.direction, self.direction)
        linear = self.aggregate_error
        of_step = [
            self.eta,
            quadratic,
            self.eta * quadratic,
            linear,
            (quadratic > linear).to(linear),
            (ETA_STAR * quadratic > linear).to(linear),
            torch.full_like(linear, self._steps),
        ]
        centre_cut = self._centre_intercept + dot(self._centre_slope, self.centre)
        vectors = self.point, self.centre, self._centre_slope
        of_points = [
            self._value,
            self.centre_value,
            centre_cut - self.centre_value,
            self.errors()[..., -1:],
            *(vector.norm(dim=-1, keepdim=True) for vector in vectors),
            *self._statistics(slope),
            *self._statistics(self.point),
        ]
        points = torch.stack(list(self._points), -2)
        of_bundle = [
            *(self.slopes() @ slope[..., None]).aminmax(dim=-2),
            *(points @ self.point[..., None]).aminmax(dim=-2),
            dot(slope, self.direction),
        ]
        return torch.cat([*of_step, *of_points, *of_bundle], -1)

    def _statistics(self, vector: Tensor) -> list[Tensor]:
        """The squared norm, and the entries' mean, variance, least and greatest."""
        square = dot(vector, vector)
        mean = vector.sum(-1, keepdim=True) / self.sizes
        return [
            square,
            mean,
            square / self.sizes - mean**2,
            vector.masked_fill(self._is_padding, torch.inf).amin(-1, keepdim=True),
            vector.masked_fill(self._is_padding, -torch.inf).amax(-1, keepdim=True),
        ]
