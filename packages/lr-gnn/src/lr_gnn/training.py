"""Training on the bound itself, which needs no labels."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from lr_bundle.comparison.runs import relative_gap
from lr_instances import Problem
from lr_oracles.batch import BatchedOracle

from .learner import Learner, Problems
from .model_files import Model
from .networks.corrector import Corrector
from .networks.parts import Network, summed
from .prediction import load_model


class BoundModule(Learner):
    """Raises the Lagrangian bound at a network's multipliers. Logs gaps in percent.

    Args:
        network: The network to train. By default, a new `Corrector`.
        file: In its place, a model file to test or to train further. For a class of
            your own, `network` must name that class too.
        learning_rate: The peak rate.
        optimiser: "radam" or "adam".
        decay_steps: Cut the rate by a tenth after each so many steps. By default it
            falls along a cosine.
    """

    def __init__(
        self,
        network: Network | None = None,
        file: Path | None = None,
        learning_rate: float = 1.5e-3,
        optimiser: str = "radam",
        decay_steps: int | None = None,
    ) -> None:
        super().__init__(learning_rate, optimiser, decay_steps)
        if file:
            network = load_model(file, type(network) if network else None).train()
        self.network = network or Corrector()

    def graph(self, problem: Problem) -> Any:
        return self.network.graph(problem)

    def models(self) -> dict[str, Model]:
        return {"": self.network}

    def training_step(self, batch: Problems) -> Tensor:
        """Minus a weighted mean of φ over the network's scored rounds and the batch."""
        oracle = BatchedOracle(batch.problems)
        points = self.network(batch.graph)
        # A GPU is far faster in single precision, and training proves no bound.
        values = oracle(points.float() if points.is_cuda else points)
        units = _value_units(oracle, batch.graph.scale.to(values))
        # A later round counts more.
        weights = torch.arange(1, len(values) + 1).to(values) ** 2
        return -(weights / weights.sum() @ (values / units)).mean()

    def measure(self, batch: Problems) -> dict[str, float]:
        oracle = BatchedOracle(batch.problems)
        bounds = oracle(self.network(batch.graph)).amax(0)
        gaps = relative_gap(bounds.cpu().numpy(), batch.optima.numpy())
        return {"gap": 100 * float(gaps.mean())}


def _value_units(oracle: BatchedOracle, scale: Tensor) -> Tensor:
    """By instance, Σ scale·|b|: what moving its multipliers is worth.

    In these units, problems of any size and scale of costs count alike.
    """
    sides = [torch.from_numpy(abs(each.rhs)) for each in oracle.oracles]
    rhs = torch.cat(sides).to(scale)
    # A row whose side is 0 counts a little, so that no unit is 0.
    floor = 1e-3 * (rhs.mean() + (rhs.sum() == 0))
    owners = oracle.owners.to(scale.device)
    return summed(owners, scale * (rhs + floor), len(oracle))
