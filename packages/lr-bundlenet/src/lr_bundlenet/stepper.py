"""Networks that take the place of the master problem, and their unrolling.

Tensors have shape (population, instances, …), with multipliers padded to the longest.
Points are measured from the start. Slopes are in units of the first subgradient's root
mean square. Values are measured from the start's, in the units of the mean over the
multipliers of slope times point.
"""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Generic, TypeVar

import torch
from torch import Tensor
from torch.func import functional_call

from lr_oracles.batch import BatchedOracle

from .policy import Policy

S = TypeVar("S")


class _Padding:
    """Between multipliers end to end, and padded to (population, instances, length)."""

    def __init__(self, sizes: Tensor, population: int, device: torch.device) -> None:
        length = int(sizes.max())
        is_multiplier = torch.arange(length) < sizes[:, None]
        self._places = is_multiplier.flatten().nonzero()[:, 0].to(device)
        self._shape = (population, len(sizes), length)

    def pad(self, flat: Tensor) -> Tensor:
        """In float32, and with no gradient."""
        padded = flat.new_zeros(self._shape, dtype=torch.float32)
        rows = flat.detach().float().expand(len(padded), -1)
        padded.flatten(1).index_copy_(1, self._places, rows)
        return padded

    def unpad(self, padded: Tensor) -> Tensor:
        return padded.flatten(1)[:, self._places]


class Stepper(Policy, Generic[S]):
    """From each answer of the oracle to the next point, with a state of the type S."""

    # Whether points are in units of the oracle's scale, or in the multipliers' own.
    is_scaled = True

    @abstractmethod
    def begin(self, lower: Tensor, upper: Tensor, sizes: Tensor, boxed: bool) -> S:
        """The state of new searches, whose point is 0.

        Args:
            lower: The points' lower bounds, of shape (population, instances, length).
            upper: Their upper bounds.
            sizes: Each instance's number of multipliers, of shape (instances, 1).
            boxed: Whether any bound is finite.
        """

    @abstractmethod
    def step(self, state: S, value: Tensor, slope: Tensor) -> Tensor:
        """Take in the oracle's answer at the state's point, and move that on.

        Args:
            state: From `begin`. It is updated.
            value: φ at the point, of shape (population, instances, 1).
            slope: The subgradient there, in the shape of the point.

        Returns:
            The next point, within the box.
        """

    def forward(
        self, batch: BatchedOracle, starts: Tensor, steps: int, population: int = 1
    ) -> tuple[Tensor, Tensor]:
        """Call the oracle and the network in turn, with a gradient through all steps.

        Args:
            batch: The instances.
            starts: Their multipliers, end to end, in float64 and the oracles' sense.
                The search runs on their device.
            steps: How many are taken.
            population: How many variants of the weights the network has.

        Returns:
            φ at the start and after each step, of shape (steps + 1, population,
            instances); and each instance's unit of value.
        """
        device = starts.device
        sizes = torch.tensor(batch.offsets).diff()
        padding = _Padding(sizes, population, device)
        sizes = sizes[:, None].float().to(device)
        boxed = bool(batch.lower.isfinite().any() or batch.upper.isfinite().any())
        scale = batch.scale.to(device)
        if not self.is_scaled:
            scale = torch.ones_like(scale)
        lower = batch.lower.to(device)
        upper = batch.upper.to(device)
        state = self.begin(
            padding.pad((lower - starts) / scale),
            padding.pad((upper - starts) / scale),
            sizes,
            boxed,
        )

        points = starts.expand(population, -1)
        value, subgradients = batch.evaluate(points)
        values = [batch.attach(points, value, subgradients)]
        first_value = value
        first_slope = padding.pad(subgradients * scale)
        mean_square = first_slope.square().sum(-1, keepdim=True) / sizes
        slope_unit = mean_square.sqrt().clamp(min=1e-30)
        value_unit = slope_unit * sizes

        for _ in range(steps):
            gain = (value - first_value)[..., None].float() / value_unit
            slope = padding.pad(subgradients * scale) / slope_unit
            points = starts + scale * padding.unpad(self.step(state, gain, slope))
            if boxed:
                # The network's box is rounded to float32.
                points = points.clamp(lower, upper)
            value, subgradients = batch.evaluate(points)
            values.append(batch.attach(points, value, subgradients))
        return torch.stack(values), value_unit[0, :, 0]

    def unrolled_loss(
        self, batch: BatchedOracle, starts: Tensor, steps: int, discount: float
    ) -> Tensor:
        values, units = self.forward(batch, starts, steps)
        gains = (values - values[0].detach())[:, 0] / units
        weights = discount ** torch.arange(steps, -1, -1).to(values)
        return -(weights / weights.sum() @ gains).mean()

    def values(
        self,
        batch: BatchedOracle,
        starts: Tensor,
        steps: int,
        variants: Mapping[str, Tensor],
    ) -> Tensor:
        population = max((len(variant) for variant in variants.values()), default=1)
        arguments = batch, starts, steps, population
        values: Tensor = functional_call(self, dict(variants), arguments)[0]
        return values
