"""Training on the bound itself, which needs no labels."""

import math
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor

from lr_bundle.comparison.runs import relative_gap
from lr_instances import InputError
from lr_instances.atomic import check_writable
from lr_oracles.batch import BatchedOracle

from .data import Problems
from .model_files import load_model, save_model
from .networks.corrector import Corrector
from .networks.parts import Network


class BoundModule(LightningModule):
    """Raises the Lagrangian bound at a network's multipliers. Logs gaps in percent.

    Args:
        network: The network to train. By default, a new `Corrector`.
        file: In its place, a model file to test or to train further.
        learning_rate: RAdam's peak rate. It falls along a cosine to a hundredth of this.
    """

    def __init__(self, network: Network | None = None, file: Path | None = None, learning_rate: float = 3e-3) -> None:
        super().__init__()
        if network is not None and file is not None:
            raise InputError("give a network or a model file, not both")
        self.network = load_model(file).train() if file else network or Corrector()
        self._learning_rate = learning_rate

    def training_step(self, batch: Problems) -> Tensor:
        oracle, points = BatchedOracle(batch.problems), self.network(batch.graph)
        values = oracle(points.float() if points.is_cuda else points)
        # A problem counts in units of what its multipliers are worth, and a later row counts more.
        rhs = torch.cat([torch.from_numpy(abs(each.rhs)) for each in oracle.oracles]).to(values)
        worth = batch.graph.scale.to(values) * (rhs + 1e-3 * (rhs.mean() + (rhs.sum() == 0)))
        units = values.new_zeros(len(oracle)).index_add_(0, oracle.owners.to(self.device), worth)
        weights = torch.arange(1, len(values) + 1).to(values) ** 2
        return -(weights / weights.sum() @ (values / units)).mean()

    def _log_gap(self, name: str, batch: Problems) -> None:
        bounds = BatchedOracle(batch.problems)(self.network(batch.graph)).amax(0)
        gap = 100 * relative_gap(bounds.cpu().numpy(), batch.optima.numpy()).mean()
        self.log(name, float(gap), batch_size=len(batch.problems), prog_bar=True, sync_dist=True)

    def validation_step(self, batch: Problems) -> None:
        self._log_gap("validation_gap", batch)

    def test_step(self, batch: Problems) -> None:
        self._log_gap("test_gap", batch)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimiser = torch.optim.RAdam(self.parameters(), self._learning_rate, betas=(0.9, 0.99), foreach=True)
        steps = self.trainer.estimated_stepping_batches
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: 0.01 + 0.99 * (1 + math.cos(math.pi * min(step / steps, 1))) / 2
        )
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


class BestModel(Callback):
    """Keeps the network of least validation gap as a model file.

    Args:
        path: Where. By default, model.safetensors in the run's log folder. A new run won't overwrite a file.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path, self.gap = path, math.inf
        self._ours = False

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.path = self.path or Path(trainer.log_dir or trainer.default_root_dir, "model.safetensors")
        if trainer.is_global_zero:
            if self.path.exists() and not self._ours:
                raise InputError(f"{self.path}: exists already; choose another path, or resume its run")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            check_writable(self.path)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        gap = float(trainer.callback_metrics["validation_gap"])
        if trainer.state.fn == "fit" and not trainer.sanity_checking and (gap < self.gap or not self._ours):
            self.gap, self._ours = gap, True
            if trainer.is_global_zero:
                assert self.path is not None
                assert isinstance(pl_module, BoundModule)
                save_model(pl_module.network, self.path)

    def state_dict(self) -> dict[str, Any]:
        return {"path": str(self.path), "gap": self.gap} if self._ours else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """A resumed run goes on with its file, unless it is given another."""
        if self.path in (None, saved := Path(state_dict["path"])) and saved.exists():
            self.path, self.gap, self._ours = saved, state_dict["gap"], True
