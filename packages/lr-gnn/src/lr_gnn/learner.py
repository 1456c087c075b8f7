"""What all training shares: the optimiser, the logged gaps, and the best model."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor

from lr_instances import InputError, Problem
from lr_instances.atomic import check_writable

from .model_files import Model, save_model

_OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "radam": torch.optim.RAdam,
    "adam": torch.optim.Adam,
}


def is_url(path: object) -> bool:
    """Whether it begins with a scheme, even if `Path` has since merged its slashes."""
    return bool(re.match(r"[a-zA-Z][\w+.-]+:[/\\]", str(path)))


@dataclass
class Problems:
    """A batch.

    Attributes:
        problems: The instances.
        graph: Their graphs, as a batch of torch-geometric.
        optima: Their dual optima in the oracles' sense; NaN in training without them.
        count: How many it counts for in a mean, which is 0 for one of padding.
    """

    problems: Sequence[Problem]
    graph: Any
    optima: Tensor
    count: int


class Learner(LightningModule, ABC):
    """Trains at a rate that falls along a cosine to a hundredth of its peak.

    Args:
        learning_rate: That peak.
        optimiser: "radam" or "adam".
        decay_steps: In place of the cosine, the rate falls by a tenth after each so
            many steps, to no less than 1e-10. The optimiser then has its usual betas.
    """

    # Whether training batches need their optima, which cost a solve for each problem.
    trains_on_optima = False

    def __init__(
        self,
        learning_rate: float,
        optimiser: str = "radam",
        decay_steps: int | None = None,
    ) -> None:
        super().__init__()
        if optimiser not in _OPTIMISERS or (
            decay_steps is not None and decay_steps < 1
        ):
            raise InputError(
                "the optimiser is radam or adam, and decay_steps is at least 1"
            )
        self._optimiser = _OPTIMISERS[optimiser]
        self._decay_steps = decay_steps
        self._learning_rate = learning_rate
        # Of the problems that this device has measured so far.
        self._count = 0
        self._sums: dict[str, float] = {}

    @abstractmethod
    def graph(self, problem: Problem) -> Any:
        """What a batch holds for each problem, beside the problem itself."""

    @abstractmethod
    def models(self) -> dict[str, Model]:
        """What is being trained, each under the ending of its file's name."""

    @abstractmethod
    def measure(self, batch: Problems) -> dict[str, float]:
        """Means over the batch, in percent. The one named "gap" picks the model."""

    def parameter_groups(self) -> list[tuple[torch.nn.Module, float]]:
        """Modules, each with its share of the learning rate."""
        return [(self, 1.0)]

    def setup(self, stage: str) -> None:
        """Refuse what would fail later, and less clearly."""
        if self.trainer.precision != "32-true":
            raise InputError(
                f"the precision must be 32-true, not {self.trainer.precision}: "
                "networks compute in float32, and their multipliers in float64"
            )
        if self.trainer.strategy.root_device.type == "mps":
            raise InputError("Apple's MPS has no float64; take the accelerator cpu")

    def on_train_batch_end(self, *_: object) -> None:
        # A run that is asked to stop is validated and saved, but one at `max_steps`
        # isn't.
        if self.global_step == self.trainer.max_steps:
            self.trainer.should_stop = True

    def validation_step(self, batch: Problems) -> None:
        self._count += batch.count
        for name, value in self.measure(batch).items():
            self._sums[name] = self._sums.get(name, 0.0) + batch.count * value

    def test_step(self, batch: Problems) -> None:
        self.validation_step(batch)

    def on_validation_epoch_end(self) -> None:
        self._log_means("validation")

    def on_test_epoch_end(self) -> None:
        self._log_means("test")

    def _log_means(self, stage: str) -> None:
        """Lightning's own mean is wrong where the devices' counts differ."""
        own = torch.tensor([self._count, *self._sums.values()], device=self.device)
        count, *sums = self.trainer.strategy.reduce(own, reduce_op="sum").tolist()
        for name, total in zip(self._sums, sums, strict=True):
            self.log(f"{stage}_{name}", total / count, prog_bar=True, sync_dist=True)
        self._count = 0
        self._sums = {}

    def configure_optimizers(self) -> OptimizerLRScheduler:
        groups = [
            {"params": part.parameters(), "lr": share * self._learning_rate}
            for part, share in self.parameter_groups()
        ]
        betas = (0.9, 0.999) if self._decay_steps else (0.9, 0.99)
        optimiser = self._optimiser(groups, betas=betas, foreach=True)

        def share_of_peak(step: int) -> float:
            if self._decay_steps:
                return max(
                    0.9 ** (step // self._decay_steps), 1e-10 / self._learning_rate
                )
            # Asking for the steps starts the loader, which must wait for any
            # checkpoint.
            progress = step and min(step / self.trainer.estimated_stepping_batches, 1)
            return 0.01 + 0.99 * (1 + math.cos(math.pi * progress)) / 2

        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_peak)
        return {
            "optimizer": optimiser,
            "lr_scheduler": {"scheduler": schedule, "interval": "step"},
        }


class BestModel(Callback):
    """Keeps the model of least validation gap as a model file.

    Args:
        path: Where. By default, model.safetensors in the run's log folder. A new run
            won't overwrite a file.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = Path(path) if path else None
        self.gap = math.inf
        self._owns_file = False

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        """Refuse a path that can't be written, before any data is read.

        An existing file is refused only later, since a resumed run has not yet said
        which file is its own.
        """
        if stage == "fit" and self.path:
            self._check_writable(pl_module)

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.path is None:
            folder = trainer.log_dir or trainer.default_root_dir
            self.path = Path(folder, "model.safetensors")
        if not trainer.is_global_zero:
            return
        self._check_writable(pl_module)
        for path in self._files(pl_module):
            if path.exists() and not self._owns_file:
                raise InputError(
                    f"{path}: exists already; choose another path, or resume its run"
                )

    def _check_writable(self, module: LightningModule) -> None:
        if is_url(self.path):
            raise InputError(f"{self.path}: the best model needs a local --best.path")
        for path in self._files(module):
            path.parent.mkdir(parents=True, exist_ok=True)
            check_writable(path)

    def _files(self, module: LightningModule) -> dict[Path, Model]:
        assert isinstance(module, Learner)
        assert self.path is not None
        return {
            self.path.with_stem(self.path.stem + ending): model
            for ending, model in module.models().items()
        }

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.state.fn != "fit" or trainer.sanity_checking:
            return
        gap = float(trainer.callback_metrics["validation_gap"])
        # The first model is kept whatever its gap, so that a run always leaves one.
        if gap < self.gap or not self._owns_file:
            self.gap = gap
            self._save(trainer, pl_module)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """A run that was never validated leaves its last model."""
        if not self._owns_file:
            self._save(trainer, pl_module)

    def _save(self, trainer: Trainer, module: LightningModule) -> None:
        self._owns_file = True
        if trainer.is_global_zero:
            for path, model in self._files(module).items():
                save_model(model, path)

    def state_dict(self) -> dict[str, Any]:
        return {"path": str(self.path), "gap": self.gap} if self._owns_file else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """A resumed run goes on with its file, unless it is given another."""
        saved = Path(state_dict["path"])
        if self.path in (None, saved) and saved.exists():
            self.path = saved
            self.gap = state_dict["gap"]
            self._owns_file = True
