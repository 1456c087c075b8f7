"""The `lr-gnn` command."""

import sys

from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.cli import ArgsType, LightningArgumentParser, LightningCLI

from lr_instances import InputError

from .data import ProblemData
from .learner import BestModel, Learner
from .training import BoundModule

_TRAINER = {"max_epochs": 5, "gradient_clip_val": 1.0, "num_sanity_val_steps": 0, "log_every_n_steps": 10}


class _Command(LightningCLI):
    @staticmethod
    def subcommands() -> dict[str, set[str]]:
        return {name: LightningCLI.subcommands()[name] for name in ("fit", "test")}

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_lightning_class_args(BestModel, "best")
        parser.add_lightning_class_args(ModelCheckpoint, "checkpoint")
        parser.set_defaults({"checkpoint.filename": "last", "checkpoint.save_on_train_epoch_end": False})

    def before_test(self) -> None:
        if not (self.config.test.model.file or self.config.test.ckpt_path):
            raise InputError("name the model to test, with --model.file")

    def after_fit(self) -> None:
        for best in self.trainer.callbacks:  # type: ignore[attr-defined]
            if isinstance(best, BestModel) and self.trainer.is_global_zero and best.state_dict():
                print(f"The best model, with a validation gap of {best.gap:.3g}%, is {best.path}")


def run_command(learner: type[Learner], args: ArgsType) -> None:
    try:
        _Command(learner, ProblemData, args=args, seed_everything_default=0, trainer_defaults=_TRAINER)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def main(args: ArgsType = None) -> None:
    run_command(BoundModule, args)
