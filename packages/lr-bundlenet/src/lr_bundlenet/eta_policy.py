"""Networks that set the η of the classical bundle method, and their gradient."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.func import functional_call

from lr_bundle import solve
from lr_bundle.dual.driver import Driver
from lr_bundle.dual.loop import State
from lr_bundle.dual.master.model import Trial
from lr_bundle.dual.methods.bundle import BundleState
from lr_bundle.methods import Bundle, Step
from lr_bundle.result import Status
from lr_bundle.starts import Alone
from lr_instances.arrays import Floats
from lr_oracles.batch import BatchedOracle
from lr_oracles.lagrangian import Lagrangian

from .policy import Policy

# What a null step counts for in the unrolled loss, beside a serious one.
_NULL_WEIGHT = 1e-5


class Tracker(ABC):
    """A network's state through one search, as an `EtaRule`.

    Attributes:
        learning: Whether to fill `log_etas`.
        log_etas: Each step's log η, up to a constant, with its gradient.
        move: The last step from the centre.
        slope: The last subgradient.
    """

    # Whether the bundle works in units of the oracle's scale.
    is_scaled = True

    def __init__(self, learning: bool) -> None:
        self.learning = learning
        self.log_etas: list[Tensor] = []
        self.move = np.zeros(0)
        self.slope = np.zeros(0)

    @abstractmethod
    def begin(self, eta: float) -> tuple[float, Callable[[Step], float]]:
        """See `lr_bundle.methods.EtaRule`."""


class EtaPolicy(Policy):
    """A learned η rule. As a method, it is the aggregated bundle under that rule."""

    @abstractmethod
    def tracker(self, learning: bool = False) -> Tracker:
        """The state of a new search."""

    def start(self, driver: Driver) -> State:
        return _Recorder(self.tracker()).start(driver)

    def forward(self, oracle: Lagrangian, start: Floats, steps: int) -> Floats:
        """Run the bundle method under this rule.

        Args:
            oracle: One instance.
            start: Its first multipliers, in the oracle's sense.
            steps: The most iterations.

        Returns:
            The best φ so far, at the start and after each step: shape (steps + 1,).
        """
        sign = oracle.sense.sign
        result = solve(
            oracle,
            _Recorder(self.tracker(), proves=False),
            Alone(sign * start),
            tol=1e-7,
            max_iter=steps,
        )
        _raise_if_cut_short(result.error, result.status)
        # A search that has ended early keeps its last value.
        missing = steps + 1 - result.oracle_calls
        return np.pad(sign * result.history.bound, (0, missing), mode="edge")

    def values(
        self,
        batch: BatchedOracle,
        starts: Tensor,
        steps: int,
        variants: Mapping[str, Tensor],
    ) -> Tensor:
        members = [
            dict(zip(variants, weights, strict=True))
            for weights in zip(*variants.values(), strict=True)
        ]
        instances = _instances(batch, starts)
        runs = [
            [
                functional_call(self, member, (oracle, start, steps))
                for oracle, start in instances
            ]
            for member in members or [{}]
        ]
        return torch.from_numpy(np.array(runs)).permute(2, 0, 1)

    def unrolled_loss(
        self, batch: BatchedOracle, starts: Tensor, steps: int, discount: float
    ) -> Tensor:
        """See `Policy`. Only the gradient of this loss has a meaning."""
        loss = next(self.parameters()).new_zeros(())
        for oracle, start in _instances(batch, starts):
            tracker = self.tracker(learning=True)
            trace: list[_TracedStep] = []
            result = solve(
                oracle,
                _Recorder(tracker, proves=False, trace=trace),
                Alone(oracle.sense.sign * start),
                tol=1e-7,
                max_iter=steps,
            )
            _raise_if_cut_short(result.error, result.status)
            gain = _linearised_gain(tracker.log_etas, trace, discount)
            loss = loss - gain / (steps * len(batch))
        return loss


class _TracedStep(NamedTuple):
    """A step, the subgradient at its trial point, and that point's derivative in η."""

    step: Step
    subgradient: Floats
    tangent: Floats


def _linearised_gain(
    log_etas: list[Tensor], trace: list[_TracedStep], discount: float
) -> Tensor | float:
    """Σ log η · ∂(the discounted values) / ∂ log η, over the steps of one search.

    A trial point is the start, plus the serious steps before it, plus its own step.
    Each step depends on its η through the master problem's analytic derivative.
    """
    steps = list(zip(log_etas, trace, strict=False))
    if not steps:
        return 0.0
    size = trace[0].subgradient.size
    unit = (trace[0].step.zz * size) ** 0.5 or 1.0

    total: Tensor | float = 0.0
    later_gradients = np.zeros(size)
    for age, (log_eta, (step, subgradient, tangent)) in enumerate(reversed(steps)):
        weight = discount**age * (1.0 if step.serious else _NULL_WEIGHT)
        own_gradient = weight * subgradient
        # Only a serious step moves the later trial points.
        gradient = own_gradient + step.serious * later_gradients
        total = total + log_eta * float(step.eta * tangent @ gradient / unit)
        later_gradients += own_gradient
    return total


def _instances(batch: BatchedOracle, starts: Tensor) -> list[tuple[Lagrangian, Floats]]:
    own_starts = np.split(starts.detach().cpu().numpy(), batch.offsets[1:-1])
    return list(zip(batch.oracles, own_starts, strict=True))


def _raise_if_cut_short(error: Exception | None, status: Status) -> None:
    """`solve` reports these in its result, and training must not go on after them."""
    if error:
        raise error
    if status is Status.INTERRUPTED:
        raise KeyboardInterrupt


@dataclass(frozen=True)
class _Recorder:
    """The aggregated bundle under a tracker's rule.

    Attributes:
        tracker: The rule.
        proves: Whether it looks for a proof at the end, which training has no use for.
        trace: If given, it gets each step.
    """

    tracker: Tracker
    proves: bool = True
    trace: list[_TracedStep] | None = None

    def start(self, driver: Driver) -> State:
        if not self.tracker.is_scaled:
            driver.forgo_scale()
        return _RecordingState(self, driver)


class _RecordingState(BundleState):
    def __init__(self, recorder: _Recorder, driver: Driver) -> None:
        self._recorder = recorder
        super().__init__(Bundle(recorder.tracker), driver, [driver.begin()])

    def resumed(self, driver: Driver) -> BundleState:
        driver.starts = [self.model.centre]
        state = self._recorder.start(driver)
        assert isinstance(state, BundleState)
        return state

    def _begin_rule(self) -> None:
        self._recorder.tracker.slope = self.model.last_slope
        super()._begin_rule()

    def _learn_from(self, trial: Trial, gain: float, serious: bool) -> Step:
        self._recorder.tracker.move = trial.step
        self._recorder.tracker.slope = self.model.last_slope
        return super()._learn_from(trial, gain, serious)

    def step(self) -> Step | None:
        step = super().step()
        trace = self._recorder.trace
        if step and self.trial and trace is not None:
            subgradient = self.model.last_slope.copy()
            trace.append(_TracedStep(step, subgradient, self.model.tangent(self.trial)))
        return step

    def prove(self) -> None:
        if self._recorder.proves:
            super().prove()
