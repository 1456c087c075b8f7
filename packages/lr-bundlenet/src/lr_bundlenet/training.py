"""Training a learned method: unrolled at first, then by evolution strategies."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lr_bundle.comparison.runs import relative_gap
from lr_gnn import load_model
from lr_gnn.graph import Graph
from lr_gnn.learner import Learner, Problems
from lr_gnn.model_files import Model
from lr_instances import InputError, Problem
from lr_oracles.batch import BatchedOracle

from .bundle_network import BundleNetwork
from .method import load_policy
from .policy import Policy
from .stepper import Stepper

# The iterations after which the gap is logged.
_REPORTED = 10, 25, 50, 100
# A gap under this is as good as closed.
_FLOOR = 2e-6


class PolicyModule(Learner):
    """Trains a Bundle Network or an η network, ours or the thesis's.

    The unrolled gradient is cheap but short-sighted, so later batches estimate the true
    one from trials, by the evolution strategies of Salimans et al. (2017).

    `validation_gap` is the geometric mean of the gap in percent over the horizon, from
    the tenth iteration on.

    Args:
        policy: The method to train. By default, a new `BundleNetwork`.
        file: In its place, a model file to test or to train further.
        unrolled_batches: How many batches take the unrolled loss, before evolution
            strategies. With None, all do.
        unrolled_steps: The iterations that it unrolls.
        discount: What an iteration counts for in that loss, beside the next.
        horizon: The iterations that evolution strategies and validation look at.
        population: The trials for each batch, in opposite pairs.
        noise: The standard deviation of a trial's weights.
        zero_share: The share of training batches that start from 0. If it is 1, so do
            validation and tests.
        gnn: An lr-gnn model file to start from, in place of the classical start.
        tune_gnn: Whether to train that too, on the unrolled loss. It is saved beside
            the policy.
        learning_rate: The peak rate.
        optimiser: "radam" or "adam".
        decay_steps: Cut the rate by a tenth after each so many steps. By default it
            falls along a cosine.
    """

    def __init__(
        self,
        policy: Policy | None = None,
        file: Path | None = None,
        unrolled_batches: int | None = 50,
        unrolled_steps: int = 10,
        discount: float = 0.999,
        horizon: int = 100,
        population: int = 48,
        noise: float = 0.05,
        zero_share: float = 0.0,
        gnn: Path | None = None,
        tune_gnn: bool = False,
        learning_rate: float = 0.02,
        optimiser: str = "radam",
        decay_steps: int | None = None,
    ) -> None:
        super().__init__(learning_rate, optimiser, decay_steps)
        if (policy is not None and file is not None) or (tune_gnn and gnn is None):
            raise InputError(
                "give a policy or a model file, not both; and tune_gnn needs gnn"
            )
        if min(unrolled_steps, horizon, population // 2) < 1 or not noise > 0:
            raise InputError(
                "unrolled_steps, horizon and noise must be positive, "
                "and population at least 2"
            )
        if file:
            policy = load_policy(file).train()
        self.policy = policy or BundleNetwork()
        self.gnn = load_model(gnn).requires_grad_(tune_gnn) if gnn else None
        if tune_gnn and not isinstance(self.policy, Stepper):
            raise InputError(
                "only a BundleNetwork can be trained together with its start"
            )
        # Only evolution strategies need the training problems' optima.
        self.trains_on_optima = unrolled_batches is not None
        self._unrolled_batches = (
            math.inf if unrolled_batches is None else unrolled_batches
        )
        self._unrolled_steps = unrolled_steps
        self._discount = discount
        self._horizon = horizon
        self._pairs = population // 2
        self._noise = noise
        self._zero_share = zero_share
        self._tune_gnn = tune_gnn

    def graph(self, problem: Problem) -> Any:
        return self.gnn.graph(problem) if self.gnn else Graph()

    def models(self) -> dict[str, Model]:
        models: dict[str, Model] = {"": self.policy}
        if self.gnn and self._tune_gnn:
            models["-gnn"] = self.gnn
        return models

    def parameter_groups(self) -> list[tuple[torch.nn.Module, float]]:
        groups: list[tuple[torch.nn.Module, float]] = [(self.policy, 1.0)]
        if self.gnn and self._tune_gnn:
            # It is only nudged, since its gradient is exact and it is trained already.
            groups.append((self.gnn, 0.01))
        return groups

    def training_step(self, batch: Problems) -> Tensor:
        oracle = BatchedOracle(batch.problems)
        # Seeded by step and rank, so no resumed run or other device repeats a draw.
        seed = [torch.initial_seed(), self.global_step, self.global_rank]
        rng = np.random.default_rng(seed)
        from_zero = rng.random() < self._zero_share
        starts = self._starts(batch, oracle) * (0.0 if from_zero else 1.0)
        starts = starts.clamp(
            oracle.lower.to(self.device), oracle.upper.to(self.device)
        )

        # Every weight enters the loss, as DDP requires.
        trained = [weight for weight in self.parameters() if weight.requires_grad]
        loss = torch.stack([0 * weight.sum() for weight in trained]).sum()
        if self.global_step < self._unrolled_batches:
            return loss + self._unrolled_loss(oracle, starts)
        if self._tune_gnn:
            # From here on, only the start learns from the unrolled loss.
            self.policy.requires_grad_(False)
            loss = loss + self._unrolled_loss(oracle, starts)
            self.policy.requires_grad_(True)
        return loss + self._evolution_loss(batch, oracle, starts, rng)

    def measure(self, batch: Problems) -> dict[str, float]:
        oracle = BatchedOracle(batch.problems)
        gaps = self._gaps(batch, oracle, self._starts(batch, oracle), {})
        measures = {"gap": 100 * float(self._log_gap(gaps).exp().mean())}
        for steps in _REPORTED:
            if steps <= self._horizon:
                measures[f"gap_{steps}"] = 100 * float(gaps[steps].mean())
        return measures

    def _starts(self, batch: Problems, oracle: BatchedOracle) -> Tensor:
        if self._zero_share >= 1:
            zeros = torch.zeros_like(oracle.lower)
            return zeros.clamp(oracle.lower, oracle.upper).to(self.device)
        if self.gnn:
            predicted: Tensor = self.gnn.eval()(batch.graph)[-1]
            return predicted
        classical = np.concatenate([each.start() for each in oracle.oracles])
        return torch.from_numpy(classical).to(self.device)

    def _unrolled_loss(self, oracle: BatchedOracle, starts: Tensor) -> Tensor:
        return self.policy.unrolled_loss(
            oracle, starts, self._unrolled_steps, self._discount
        )

    def _evolution_loss(
        self,
        batch: Problems,
        oracle: BatchedOracle,
        starts: Tensor,
        rng: np.random.Generator,
    ) -> Tensor:
        """A loss whose gradient points from each pair's better trial to its worse."""
        weights = dict(self.policy.named_parameters())
        noises = {}
        variants = {}
        for name, weight in weights.items():
            noise = weight.new_tensor(rng.normal(size=(self._pairs, *weight.shape)))
            noises[name] = noise
            variants[name] = weight.detach() + self._noise * torch.cat([noise, -noise])

        scores = self._log_gap(self._gaps(batch, oracle, starts, variants)).mean(1)
        differences = scores[: self._pairs] - scores[self._pairs :]
        # Each batch counts alike, and a trial that fails outright can't outweigh the
        # rest.
        utilities = torch.tanh(differences / (2 * differences.abs().median() + 1e-9))
        utilities = utilities.to(self.device, torch.float32)
        terms = [
            (torch.tensordot(utilities, noise, 1) * weights[name]).sum()
            for name, noise in noises.items()
        ]
        return torch.stack(terms).sum() / self._pairs

    def _gaps(
        self,
        batch: Problems,
        oracle: BatchedOracle,
        starts: Tensor,
        variants: dict[str, Tensor],
    ) -> Tensor:
        """The best gap so far, of shape (horizon + 1, population, instances)."""
        starts = starts.detach()
        with torch.no_grad():
            values = self.policy.values(oracle, starts, self._horizon, variants).cpu()
        # A trial that has broken down gains nothing more.
        values = values.nan_to_num(nan=-torch.inf, posinf=-torch.inf)
        best = values.cummax(0).values.minimum(batch.optima)
        return torch.from_numpy(relative_gap(best.numpy(), batch.optima.numpy()))

    def _log_gap(self, gaps: Tensor) -> Tensor:
        """The mean log gap over time, of shape (population, instances).

        Each doubling of the iterations has the same weight.
        """
        first = min(10, self._horizon)
        weights = 1 / torch.arange(first, self._horizon + 1, dtype=torch.float64)
        logs = (gaps[first:] + _FLOOR).log()
        return torch.einsum("t,tpi->pi", weights / weights.sum(), logs)
