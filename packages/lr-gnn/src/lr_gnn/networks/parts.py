"""What the networks are built from."""

from abc import ABC, abstractmethod
from functools import wraps
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from lr_instances import InputError, Problem

from ..lp_graphs import to_graph
from ..model_files import Model


class Network(Model, ABC):
    """From a batch of graphs to multipliers, in the oracles' sense and in their boxes.

    A subclass passes its own arguments on to this `__init__`, by name, and defines
    `forward`. The result is float64, of shape (rows, multipliers). In training every
    row is scored; otherwise the rows are candidates, of which the best counts.
    """

    def __init_subclass__(cls) -> None:
        """Explain the failure of torch-geometric's inspector, however one is built."""
        super().__init_subclass__()
        build = cls.__init__

        @wraps(build)
        def explaining(self: Any, *arguments: Any, **settings: Any) -> None:
            try:
                build(self, *arguments, **settings)
            except TypeError as error:
                if "_eval_type" not in str(error):
                    raise
                raise InputError(
                    "torch-geometric's MessagePassing, and so its stock convolutions, "
                    "fail on this Python; take an older one, or build on its scatter"
                ) from error

        cls.__init__ = explaining  # type: ignore[method-assign]

    def graph(self, problem: Problem) -> Any:
        """The input for one problem. Among its fields are those of `box_fields`."""
        return to_graph(problem)

    def bytes_per_entry(self) -> int:
        """About how much memory a prediction takes for each entry of the matrix."""
        return 300

    @abstractmethod
    def forward(self, graph: Any) -> Tensor:
        """The multipliers."""

    @staticmethod
    def multipliers(
        graph: Any, deviations: Tensor, base: Tensor | None = None, beta: float = 5
    ) -> Tensor:
        """base + deviations in the oracle's units, kept within the box by softplus.

        Args:
            graph: The input.
            deviations: Of shape (multipliers,) or (rows, multipliers).
            base: By default the graph's `start`.
            beta: The sharpness of the softplus.
        """
        point = graph.start if base is None else base
        point = point + graph.scale * (
            deviations[None] if deviations.ndim == 1 else deviations
        )
        for bound, inward in (graph.lower, 1.0), (graph.upper, -1.0):
            # An infinite bound would put NaN in the gradient, even where it isn't
            # chosen.
            edge = torch.where(bound.isfinite(), bound, 0.0)
            depth = functional.softplus(
                inward * (point - edge) / graph.scale, beta=beta
            )
            inside = edge + inward * graph.scale * depth
            point = torch.where(bound.isfinite(), inside, point)
        boxed: Tensor = point.clamp(graph.lower, graph.upper)
        return boxed


def summed(index: Tensor, values: Tensor, count: int) -> Tensor:
    """For each i under `count`, the sum of the rows of `values` whose index is i."""
    return values.new_zeros(count, *values.shape[1:]).index_add_(0, index, values)


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """A perceptron with one hidden layer, of these sizes."""
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs)
    )


class Residual(nn.Module):
    """h + dropout(layer(normalise(h), …))."""

    def __init__(self, width: int, layer: nn.Module, dropout: float = 0.0) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.layer = layer
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, *context: Tensor) -> Tensor:
        change: Tensor = self.dropout(self.layer(self.norm(states), *context))
        return states + change
