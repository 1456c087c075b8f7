"""The `lr-bundlenet` command."""

from lightning.pytorch.cli import ArgsType

from lr_gnn.cli import run_command

from .training import PolicyModule


def main(args: ArgsType = None) -> None:
    run_command(PolicyModule, args)
