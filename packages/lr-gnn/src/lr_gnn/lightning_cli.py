"""LightningCLI, with our data, defaults and outputs."""

import math
import warnings
from pathlib import Path
from typing import Any

import torch
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.plugins import TorchCheckpointIO

from lr_instances import InputError
from lr_instances.atomic import replacing
from lr_instances.errors import printable

from .data import ProblemData
from .learner import BestModel, Learner, is_url

# An option finds a class by its bare name only once that class is imported.
from .networks import row_mlp, thesis  # noqa: F401


class WholeCheckpoints(TorchCheckpointIO):
    """Writes a local checkpoint whole or not at all.

    Lightning copies its own from the temporary folder, so a kill can leave half of one.
    """

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        if is_url(path):
            super().save_checkpoint(checkpoint, path, storage_options)
            return
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with replacing(Path(path)) as scratch:
            torch.save(checkpoint, scratch)


_TRAINER = {
    # Lightning would also take Apple's MPS, which has no float64.
    "accelerator": "cpu" if torch.backends.mps.is_available() else "auto",
    "max_epochs": 5,
    "gradient_clip_val": 1.0,
    "num_sanity_val_steps": 0,
    "log_every_n_steps": 10,
    "enable_model_summary": False,
    "plugins": {"class_path": f"{__name__}.WholeCheckpoints"},
}


class _Command(LightningCLI):
    @staticmethod
    def subcommands() -> dict[str, set[str]]:
        return {name: LightningCLI.subcommands()[name] for name in ("fit", "test")}

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_lightning_class_args(BestModel, "best")
        parser.add_lightning_class_args(ModelCheckpoint, "checkpoint")
        parser.set_defaults(
            {"checkpoint.filename": "last", "checkpoint.save_on_train_epoch_end": False}
        )

    def instantiate_classes(self) -> None:
        try:
            super().instantiate_classes()
        except ValueError as error:
            # jsonargparse lists an error for every type that it tried for an option.
            # The first is ours.
            errors = str(error).partition("Errors:")[2]
            cause = errors.strip("\n -").partition("\n")[0]
            raise InputError(cause or str(error)) from None

    def _parse_ckpt_path(self) -> None:
        """Refuse a bad checkpoint. Torch's own message would advise unpickling it."""
        try:
            super()._parse_ckpt_path()
        except Exception:
            raise InputError(
                "--ckpt_path names no checkpoint, or a damaged one; "
                "a model goes in --model.file"
            ) from None

    def before_test(self) -> None:
        if not (self.config.test.model.file or self.config.test.ckpt_path):
            raise InputError("name the model to test, with --model.file")

    def after_fit(self) -> None:
        if not self.trainer.is_global_zero:
            return
        for best in self.trainer.callbacks:  # type: ignore[attr-defined]
            if isinstance(best, BestModel) and best.state_dict():
                which = f"The best model, with a validation gap of {best.gap:.3g}%,"
                if best.gap == math.inf:
                    which = "The last model, which was not validated,"
                print(f"{which} is {printable(best.path)}")


def run_lightning(learner: type[Learner], words: list[str]) -> None:
    """Fit or test.

    Args:
        learner: The module whose arguments are the options `--model.*`.
        words: "fit" or "test", and then the options.
    """
    # Nothing that a user could act on: how we call Lightning, how it calls torch, that
    # it logs to CSV, and its doubts about resuming, which our sampler answers.
    warnings.filterwarnings(
        "ignore",
        "LightningCLI's args parameter|.*LeafSpec|.*`tensorboardX` has been removed"
        "|You're resuming from a checkpoint that ended before",
    )
    try:
        _Command(
            learner,
            ProblemData,
            args=words,
            seed_everything_default=0,
            trainer_defaults=_TRAINER,
        )
    except MisconfigurationException as error:
        raise InputError(str(error)) from None
