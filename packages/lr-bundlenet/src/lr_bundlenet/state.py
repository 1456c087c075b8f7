"""The Bundle Network's memory of a batch of searches.

`stepper` gives the shapes and the units. Points are in units of the oracle's scale, so
nothing depends on the objective's scale, or on the problem's size.
"""

import math

import torch
from torch import Tensor

FEATURES = 24
# The features that bypass the LSTM: the gain, the cosine of the new slope with the last
# direction, and the age of the search.
DIRECT_FEATURES = [0, -3, -1]
_TINY = 1e-12


def squashed(values: Tensor) -> Tensor:
    """Near the identity at 0, and within ±3."""
    return values / (1 + values.abs() / 3)


class State:
    """Slot 0 of the bundle holds the last aggregate cut, and the others the newest.

    Args:
        lower, upper, sizes, boxed: As for `Stepper.begin`.
        slots: The most cuts in the bundle.
        width: The size of the LSTM's state.
        keys: The size of a cut's key.
    """

    def __init__(
        self,
        lower: Tensor,
        upper: Tensor,
        sizes: Tensor,
        slots: int,
        width: int,
        keys: int,
        boxed: bool,
    ) -> None:
        self.lower = lower
        self.upper = upper
        self.sizes = sizes
        self.boxed = boxed
        self.steps = 0
        population, instances, length = lower.shape

        def zeros(*shape: int) -> Tensor:
            return lower.new_zeros(population, instances, *shape)

        # By multiplier. `direction` is the last aggregate slope, and `momentum` and
        # `mean_square` are running means of the slopes and of their squares.
        self.point = zeros(length)
        self.centre = zeros(length)
        self.direction = zeros(length)
        self.momentum = zeros(length)
        self.mean_square = torch.ones_like(lower)
        self.log_steps = zeros(length)

        # By search. The gain that the last step predicted is the yardstick for gains
        # and linearisation errors.
        self.centre_value = zeros(1)
        self.best_value = zeros(1)
        self.log_eta = zeros(1)
        self.aggregate_error = zeros(1)
        self.predicted_gain = torch.ones_like(self.log_eta)
        self.hidden = zeros(width)
        self.cell = zeros(width)

        # By cut. `points` are where the cuts were made.
        self.slopes = zeros(slots, length)
        self.points = zeros(slots, length)
        self.intercepts = zeros(slots)
        self.keys = zeros(slots, keys)

    @property
    def filled(self) -> int:
        """How many slots hold a cut, once this step's is in."""
        return min(self.steps + 2, self.intercepts.shape[-1])

    @property
    def newest(self) -> int:
        """The slot of this step's cut, which takes the oldest one's place."""
        return 1 + self.steps % (self.intercepts.shape[-1] - 1)

    def mean(self, values: Tensor) -> Tensor:
        """The mean over each instance's multipliers, where the padding is 0."""
        return values.sum(-1, keepdim=True) / self.sizes

    def projected(self, point: Tensor, slope: Tensor) -> Tensor:
        """The slope without the entries that push against the box at the point."""
        if not self.boxed:
            return slope
        return slope * torch.where(slope > 0, point < self.upper, point > self.lower)

    def store(self, slot: int, slope: Tensor, intercept: Tensor) -> None:
        """Put a cut in a slot. No gradient flows through it."""
        if torch.is_grad_enabled():
            # The backward pass needs the slopes as earlier steps saw them.
            self.slopes = self.slopes.clone()
        self.slopes[:, :, slot] = slope.detach()
        self.intercepts[:, :, slot, None] = intercept.detach()

    def add_cut(self, value: Tensor, slope: Tensor) -> tuple[Tensor, Tensor]:
        """Take in the oracle's answer at `point`.

        Args:
            value: Of shape (population, instances, 1).
            slope: In the shape of `point`.

        Returns:
            The features of the search, of shape (population, instances, FEATURES). They
            are those of Demelas (2025, §5.2.1), as logarithms and ratios.

            The cuts' errors, of shape (population, instances, 2, filled): how far each
            lies above the lowest, at the centre and at the point, in predicted gains.
        """
        point = self.point.detach()
        intercept = value - self.mean(slope * point)
        self.store(self.newest, slope, intercept)
        if self.steps == 0:
            self.store(0, slope, intercept)
        self.points[:, :, self.newest] = point
        self.best_value = torch.maximum(self.best_value, value)

        # These are stacked so that one product of matrices gives many inner products.
        vectors = torch.stack([self.centre.detach(), point, slope, self.direction], -2)
        slopes = self.slopes[:, :, : self.filled]
        products = vectors[..., :3, :] @ slopes.mT / self.sizes[..., None]
        cut_values = products[..., :2, :] + self.intercepts[:, :, None, : self.filled]
        above_lowest = cut_values - cut_values.amin(-1, keepdim=True)
        errors = above_lowest / self.predicted_gain[..., None]

        features = [
            *self._value_features(value, errors[..., 0, self.newest, None]),
            *self._vector_features(vectors, products[..., 2:, :]),
            self.log_eta.detach(),
            torch.full_like(value, math.log1p(self.steps) - 3),
        ]
        return squashed(torch.cat(features, -1)), errors

    def _value_features(self, value: Tensor, new_error: Tensor) -> list[Tensor]:
        """Gains and linearisation errors, beside the predicted gain."""
        error = self.aggregate_error
        predicted = self.predicted_gain
        gains = [value - self.centre_value.detach(), value - self.best_value, error]
        return [
            torch.cat(gains, -1) / predicted,
            new_error,
            (error < predicted).to(value) - 0.5,
            error / (100 * predicted + error.abs()),
        ]

    def _vector_features(self, vectors: Tensor, slope_products: Tensor) -> list[Tensor]:
        """Lengths, extreme entries and angles.

        Args:
            vectors: The centre, the point, the new slope and the last direction.
            slope_products: The new slope's mean product with each cut's.
        """
        sizes = self.sizes[..., None]
        gram = vectors @ vectors.mT / sizes
        squares = gram.diagonal(dim1=-2, dim2=-1) + _TINY
        magnitudes = torch.cat([squares, self.predicted_gain], -1)
        logs = magnitudes.clamp(min=1e-6).log() / 3

        point_and_slope = vectors[..., 1:3, :]
        lengths = squares[..., 1:3].sqrt()
        # The clamps make the result the same with and without padding.
        least = point_and_slope.amin(-1).clamp(max=0)
        greatest = point_and_slope.amax(-1).clamp(min=0)
        means = point_and_slope.sum(-1) / self.sizes
        entries = torch.cat([least, greatest, means], -1)

        # How like the bundle's slopes the new one is, and likewise for the points.
        point_products = vectors[..., 1:2, :] @ self.points[:, :, : self.filled].mT
        products = torch.cat([slope_products, point_products / sizes], -2)
        likeness = torch.cat(products.aminmax(dim=-1), -1) / squares[..., [2, 1, 2, 1]]

        norms = (squares[..., 2, None] * squares[..., 3, None]).sqrt()
        cosine = gram[..., 2, 3, None] / norms
        return [logs, entries / (3 * lengths.repeat(1, 1, 3)), likeness, cosine]
