"""Training one of the thesis's networks for a time."""

import logging
import warnings
from datetime import timedelta
from pathlib import Path

import torch
from lightning import Trainer

from lr_gnn import (
    BoundModule,
    GasseGnn,
    NairGnn,
    ProblemData,
    RowMlp,
    ThesisGnn,
    save_model,
)
from lr_gnn.learner import Learner
from lr_gnn.networks.parts import Network

from ..policy import Policy
from ..thesis.bundle_network import ThesisBundleNetwork
from ..thesis.eta_network import ThesisEtaNetwork
from ..training import PolicyModule
from .budget import Budget
from .cells import Training

_DECAY_STEPS = 100_000


def train(training: Training, budget: Budget, path: Path) -> tuple[int, bool]:
    """Leave the last model in a file. Return its steps, and whether it is finite."""
    torch.manual_seed(0)
    learner = _learner(training, budget)
    # Lightning would describe the machine, and give advice, once for each network.
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        trainer = Trainer(
            accelerator="cuda" if torch.cuda.is_available() else "cpu",
            devices=1,
            max_epochs=-1,
            max_time=timedelta(seconds=budget.seconds),
            gradient_clip_val=5,
            limit_val_batches=0,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(learner, ProblemData(training.dataset, batch_size=1))
    save_model(learner.models()[""], path)
    is_finite = all(weight.isfinite().all() for weight in learner.parameters())
    return trainer.global_step, is_finite


def _learner(training: Training, budget: Budget) -> Learner:
    if training.kind in ("bundle", "eta"):
        return PolicyModule(
            _policy(training, budget),
            unrolled_batches=None,
            zero_share=1,
            learning_rate=1e-5 * budget.haste,
            optimiser="adam",
            decay_steps=_DECAY_STEPS,
        )
    rate = 1e-5 if training.dataset.startswith("GA") else 1e-4
    return BoundModule(
        _network(training, budget),
        learning_rate=rate * budget.haste,
        decay_steps=_DECAY_STEPS,
    )


def _policy(training: Training, budget: Budget) -> Policy:
    if training.kind == "eta":
        return ThesisEtaNetwork(*map(budget.width, (64, 512, 128)))
    attention, sampling = training.variant.split()
    return ThesisBundleNetwork(
        budget.width(128), attention=attention, sampling=sampling
    )


def _network(training: Training, budget: Budget) -> Network:
    width = budget.width(250)
    if training.kind == "mlp":
        return RowMlp(width, as_written=True)
    if training.kind != "gnn":
        kind = NairGnn if training.kind == "nair" else GasseGnn
        return kind(width, training.depth, as_written=True)
    return ThesisGnn(
        width,
        budget.width(1000),
        training.depth,
        add_duals=training.variant != "sum",
        use_lp=training.variant != "cr",
        stochastic=training.variant != "sample",
        as_written=True,
    )
