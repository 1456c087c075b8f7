"""The batched oracle: numba kernels for CPU tensors, and Triton's for CUDA tensors."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lr_instances import InputError, Problem
from lr_instances.arrays import Floats

from ..families import default_threads, make_oracle
from ..lagrangian import Lagrangian
from ..threads import Threads

if TYPE_CHECKING:
    from .device import DeviceBatch

# A tensor that is made in inference mode can never take part in training.
_for_any_mode = torch.inference_mode(False)


class Evaluations(NamedTuple):
    """What a batch gives at multipliers of shape (..., size).

    Attributes:
        values: φ, of shape (..., instances).
        subgradients: In the shape of the multipliers.
    """

    values: Tensor
    subgradients: Tensor


@cache
def has_kernels(device_type: str) -> bool:
    """Whether Triton's serve there. Torch brings Triton on Linux only."""
    return device_type == "cuda" and find_spec("triton") is not None


def _joined(arrays: Iterable[Floats]) -> Tensor:
    return torch.from_numpy(np.concatenate(list(arrays)))


class BatchedOracle:
    """The concave duals φ of several problems, which may differ in size and family.

    Multipliers lie end to end in a tensor of shape (..., size), and leading dimensions
    hold further vectors for every instance. As for one oracle, the user's bound is
    `signs` · φ, at `signs` · multipliers. Float32 is for training; only a float64 value
    is a valid bound.

    Args:
        problems: The instances, or their oracles.
        threads: The most threads to use for CPU tensors.

    Attributes:
        oracles: By instance.
        offsets: Instance i has the multipliers from offsets[i] up to offsets[i + 1].
    """

    def __init__(
        self, problems: Sequence[Problem | Lagrangian], threads: int | None = None
    ) -> None:
        if not problems:
            raise InputError("a batch needs a problem")
        self.oracles = [
            each if isinstance(each, Lagrangian) else make_oracle(each, 1)
            for each in problems
        ]
        sizes = [oracle.lower.size for oracle in self.oracles]
        self.offsets = list(itertools.accumulate(sizes, initial=0))
        self._threads = default_threads() if threads is None else threads
        self._devices: dict[tuple[torch.device, torch.dtype], DeviceBatch] = {}

    def __len__(self) -> int:
        return len(self.oracles)

    @property
    def size(self) -> int:
        """How many multipliers the instances have together."""
        return self.offsets[-1]

    @cached_property
    @_for_any_mode
    def signs(self) -> Tensor:
        """By instance: 1 to minimise, −1 to maximise."""
        signs = [oracle.sense.sign for oracle in self.oracles]
        return torch.tensor(signs, dtype=torch.float64)

    @cached_property
    @_for_any_mode
    def lower(self) -> Tensor:
        """By multiplier: its lower bound, or −inf."""
        return _joined(oracle.lower for oracle in self.oracles)

    @cached_property
    @_for_any_mode
    def upper(self) -> Tensor:
        """By multiplier: its upper bound, or inf."""
        return _joined(oracle.upper for oracle in self.oracles)

    @cached_property
    @_for_any_mode
    def scale(self) -> Tensor:
        """By multiplier: the size of a typical change."""
        return _joined(oracle.scale() for oracle in self.oracles)

    @cached_property
    @_for_any_mode
    def owners(self) -> Tensor:
        """By multiplier: its instance."""
        return torch.from_numpy(np.repeat(np.arange(len(self)), np.diff(self.offsets)))

    def evaluate(self, multipliers: Tensor) -> Evaluations:
        """Values and subgradients, with no gradient.

        Args:
            multipliers: Of shape (..., size), in float32 or float64, and within `lower`
                and `upper`.

        Returns:
            Both on the multipliers' device, and in their type.
        """
        is_real = multipliers.dtype in (torch.float32, torch.float64)
        if multipliers.shape[-1:] != (self.size,) or not is_real:
            raise InputError(
                f"need float32 or float64 of shape (..., {self.size}), "
                f"not {tuple(multipliers.shape)}"
            )
        leading = multipliers.shape[:-1]
        points = multipliers.detach().reshape(leading.numel(), self.size).contiguous()
        if has_kernels(points.device.type):
            with torch.cuda.device(points.device):
                values, subgradients = self.evaluate_with_triton(points)
        else:
            values, subgradients = self._on_cpu(points, range(len(self)))
        return Evaluations(
            values.to(points).reshape(*leading, len(self)),
            subgradients.to(points).reshape(multipliers.shape),
        )

    def __call__(self, multipliers: Tensor) -> Tensor:
        """The values of `evaluate`, as a function whose gradient is the subgradient."""
        return self.attach(multipliers, *self.evaluate(multipliers))

    def attach(
        self, multipliers: Tensor, values: Tensor, subgradients: Tensor
    ) -> Tensor:
        """Make the values that `evaluate` gave differentiable in the multipliers.

        This is for a caller that needs the subgradients too.
        """
        if not (multipliers.requires_grad and torch.is_grad_enabled()):
            return values
        if has_kernels(multipliers.device.type):
            # A new copy from the CPU would wait for the device.
            owners = self.on_device(multipliers).owners
        else:
            owners = self.owners.to(multipliers.device)
        attached: Tensor = _Dual.apply(multipliers, values, subgradients, owners)
        return attached

    def evaluate_with_triton(self, points: Tensor) -> Evaluations:
        """`evaluate` on a GPU, or on the CPU in Triton's interpreter.

        Args:
            points: Contiguous, of shape (samples, size).

        Returns:
            Values in float64, and subgradients in the points' type.
        """
        batch = self.on_device(points)
        values, subgradients = batch.evaluate(points)
        if batch.left_out:
            cpu_values, cpu_subgradients = self._on_cpu(points, batch.left_out)
            for instance in batch.left_out:
                own = self._multipliers_of(instance)
                values[:, instance] = cpu_values[:, instance]
                subgradients[:, own] = cpu_subgradients[:, own]
        return Evaluations(values, subgradients)

    @_for_any_mode
    def on_device(self, like: Tensor) -> "DeviceBatch":
        """The instances' data on a tensor's device and in its type. It is sent once."""
        # CPU tensors don't need Triton.
        from .device import DeviceBatch

        key = like.device, like.dtype
        if key not in self._devices:
            self._devices[key] = DeviceBatch(
                self.oracles, self.offsets, self.owners, like.device, like.dtype
            )
        return self._devices[key]

    def _multipliers_of(self, instance: int) -> slice:
        return slice(self.offsets[instance], self.offsets[instance + 1])

    @cached_property
    def _pool(self) -> Threads:
        worthwhile = any(oracle.is_slow for oracle in self.oracles)
        return Threads(self._threads if worthwhile else 1, len(self))

    def _on_cpu(self, points: Tensor, chosen: Sequence[int]) -> Evaluations:
        """Evaluate the chosen instances. The entries of the others mean nothing."""
        rows = points.cpu().numpy()
        values = np.zeros((len(rows), len(self)))
        subgradients = np.empty_like(rows)

        def evaluate_range(first: int, stop: int) -> None:
            # The pool's ranges are of all instances, so they shrink to the chosen ones.
            first = first * len(chosen) // len(self)
            stop = stop * len(chosen) // len(self)
            for instance in chosen[first:stop]:
                oracle = self.oracles[instance]
                own = self._multipliers_of(instance)
                for sample, row in enumerate(rows):
                    value, subgradient = oracle.evaluate(row[own])
                    values[sample, instance] = value
                    subgradients[sample, own] = subgradient

        self._pool.run(evaluate_range)
        return Evaluations(torch.from_numpy(values), torch.from_numpy(subgradients))


class _Dual(torch.autograd.Function):
    """Known values, whose gradient in the multipliers is a known subgradient."""

    @staticmethod
    def forward(
        ctx: Any,
        multipliers: Tensor,
        values: Tensor,
        subgradients: Tensor,
        owners: Tensor,
    ) -> Tensor:
        ctx.save_for_backward(subgradients, owners)
        return values.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        subgradients, owners = ctx.saved_tensors
        return gradients[0].index_select(-1, owners) * subgradients, None, None, None
