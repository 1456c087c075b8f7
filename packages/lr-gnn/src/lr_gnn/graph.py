"""A network's input: named tensors."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lr_instances import Problem
from lr_instances.arrays import Floats
from lr_oracles import make_oracle


class Graph(SimpleNamespace):
    """Tensors by name.

    A field whose name ends in a kind of node holds indices of such nodes: `entry_row`
    points into `row_features`. That tells a batch which fields to shift.
    """

    def to(self, device: torch.device) -> "Graph":
        """The same graph on a device."""
        return Graph(**{name: field.to(device) for name, field in vars(self).items()})


def float32(array: NDArray[Any]) -> Tensor:
    """An array as a tensor of the precision that networks compute in."""
    return torch.from_numpy(array.astype(np.float32))


def box_fields(problem: Problem, start: Floats | None = None) -> dict[str, Tensor]:
    """The fields that every graph has, by multiplier and in the oracle's sense.

    Args:
        problem: Whose multipliers they are.
        start: The point that a network corrects. By default, the classical start.

    Returns:
        `start`, moved into the box; `scale`; and the box, as `lower` and `upper`. All
        are in float64.
    """
    oracle = make_oracle(problem, 1)
    if start is None:
        start = oracle.start()
    fields = {
        "start": start.clip(oracle.lower, oracle.upper),
        "scale": oracle.scale(),
        "lower": oracle.lower,
        "upper": oracle.upper,
    }
    return {name: torch.from_numpy(array) for name, array in fields.items()}
