"""The learned methods as `lr-bundle` runs them."""

from collections import deque
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from lr_bundle.dual.driver import Driver
from lr_bundle.dual.loop import Method, State
from lr_bundle.dual.methods.bundle import Bundle, BundleState
from lr_bundle.dual.stopping import Stop
from lr_bundle.result import Status
from lr_gnn.model_files import read_model
from lr_instances import InputError
from lr_instances.arrays import Floats
from lr_oracles.protocols import RAY

from .bundle_network import BundleNetwork
from .eta_network import EtaNetwork
from .eta_policy import EtaPolicy
from .policy import Policy
from .stepper import Stepper
from .thesis.baselines import BASELINES, ThesisBaseline
from .thesis.bundle_network import ThesisBundleNetwork
from .thesis.eta_network import ThesisEtaNetwork

P = TypeVar("P", bound=Policy)
_KINDS: dict[str, type[Policy]] = {
    kind.__name__: kind
    for kind in (BundleNetwork, EtaNetwork, ThesisBundleNetwork, ThesisEtaNetwork)
}
_HANDED_CUTS = 50


def load_policy(path: str | PathLike[str]) -> Policy:
    """The network in a model file, on the CPU and ready to run."""
    return read_model(path, _KINDS.__getitem__, "lr-bundlenet")


@cache
def _shipped(name: str) -> Policy:
    return load_policy(Path(__file__).parent / "models" / f"{name}.safetensors")


def _of_kind(kind: type[P], name: str) -> P:
    if name == "untrained":
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return kind().eval()
    if not isinstance(policy := load_policy(name), kind):
        is_thesis = isinstance(policy, ThesisBundleNetwork | ThesisEtaNetwork)
        raise InputError(
            f"{name}: holds a {type(policy).__name__}, "
            f"where a {kind.__name__} is needed"
            + ("; run it by --method thesis:PATH" if is_thesis else "")
        )
    return policy


@dataclass(frozen=True)
class LearnedBundle:
    """The Bundle Network, on any oracle.

    The network proves nothing. Once it has stopped gaining, the classical bundle takes
    over its best point and its last cuts.

    Attributes:
        network: By default, the shipped one for the oracle's family.
        handover: Without it, the search stalls where the bundle would take over.
        patience: The network has stopped once this many calls gained under `tol`.
    """

    network: Stepper[Any] | None = None
    handover: bool = True
    patience: int = 25

    def start(self, driver: Driver) -> State:
        return _NetworkState(self, driver)


class _NetworkState(State):
    """The network's memory and the last calls, until there is a classical bundle."""

    def __init__(self, method: LearnedBundle, driver: Driver) -> None:
        is_network = getattr(driver.oracle, "family", "") == "network design"
        network = method.network or _shipped("network" if is_network else "assignment")
        assert isinstance(network, Stepper)
        if not network.is_scaled:
            driver.forgo_scale()
        self._network = network
        self._device = next(network.parameters()).device
        self._method = method
        self._driver = driver
        self._first = driver.begin(with_columns=True)
        self._best = self._first
        self._recent = deque([self._first], maxlen=_HANDED_CUTS)
        self._bundle: BundleState | None = None
        # The network works in these units throughout, around the first point.
        self._scale = driver.scale
        start = self._first.point
        steepness = float(np.linalg.norm(self._first.cuts.slopes[0] * self._scale))
        self._unit = steepness / max(start.size, 1) ** 0.5
        with torch.inference_mode():
            lower = self._tensor((driver.lower - start) / self._scale)
            upper = self._tensor((driver.upper - start) / self._scale)
            size = self._tensor(np.array([start.size]))[0]
            self._memory = network.begin(lower, upper, size, driver.is_boxed)

    def resumed(self, driver: Driver) -> State:
        if self._bundle:
            return self._bundle.resumed(driver)
        driver.starts = [self._best.point]
        return self._method.start(driver)

    def step(self) -> None:
        if self._bundle:
            self._bundle.step()
        elif (point := self._proposal()) is not None:
            visit = self._driver.visit(point, with_columns=True)
            self._recent.append(visit)
            self._best = max(self._best, visit, key=lambda each: each.cuts.value)
        elif self._method.handover:
            self._bundle = BundleState(
                Bundle(), self._driver, [self._best, *self._recent]
            )
        else:
            message = "the network has stopped gaining, and can prove nothing"
            raise Stop(Status.STALLED, message)

    def prove(self) -> None:
        if self._bundle:
            self._bundle.prove()

    def estimate(self) -> Floats | None:
        return self._bundle.estimate() if self._bundle else None

    @torch.inference_mode()
    def _proposal(self) -> Floats | None:
        """The network's next point, or None if it has done what it can."""
        start, first, _ = self._first
        cuts = self._recent[-1].cuts
        if not self._unit or cuts.parts[-1] == RAY or self._has_stopped_gaining():
            return None
        value = (cuts.heights[:1] - first.heights[0]) / (self._unit * start.size)
        slope = cuts.slopes[0] * self._scale / self._unit
        step = self._network.step(
            self._memory, self._tensor(value), self._tensor(slope)
        )
        place = step.cpu().numpy().ravel()
        return start + self._scale * place if np.isfinite(place).all() else None

    def _has_stopped_gaining(self) -> bool:
        """With nobody to hand over to, it goes on for as long as it gains anything."""
        driver = self._driver
        patience = self._method.patience
        if not self._method.handover:
            patience = max(4 * patience, driver.calls // 2)
        if driver.calls <= patience:
            return False
        gain = driver.value - driver.value_after(driver.calls - patience)
        return not gain > driver.allowance

    def _tensor(self, array: Floats) -> torch.Tensor:
        return (
            torch.from_numpy(array.astype(np.float32)).view(1, 1, -1).to(self._device)
        )


def with_handover(model: str | None) -> LearnedBundle:
    """The method `bundlenet[:MODEL]`."""
    return LearnedBundle(_of_kind(BundleNetwork, model) if model else None)


def alone(model: str | None) -> LearnedBundle:
    """The method `bundlenet-alone[:MODEL]`."""
    return LearnedBundle(with_handover(model).network, handover=False)


def as_method(policy: Policy) -> Method:
    """Any learned network on its own, with nothing to hand over to."""
    if isinstance(policy, Stepper):
        return LearnedBundle(policy, handover=False)
    assert isinstance(policy, EtaPolicy)
    return policy


def thesis(argument: str | None) -> Method:
    """The method `thesis[:BASELINE[:ETA]]` or `thesis:MODEL`."""
    argument = argument or "constant"
    name, _, eta = argument.partition(":")
    if name not in BASELINES:
        return as_method(load_policy(argument))
    try:
        return ThesisBaseline(name, float(eta or ThesisBaseline.eta))
    except ValueError:
        raise InputError(f"η is a positive number, not {eta!r}") from None


def eta_rule(model: str | None) -> Policy:
    """The rule `learned[:MODEL]`."""
    return _of_kind(EtaNetwork, model) if model else _shipped("eta")
