"""A batch's data on a device, laid out for the Triton kernels, and their launches."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import triton
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from ..assignment.oracle import AssignmentOracle
from ..knapsack.binary import ROUNDING
from ..lagrangian import Lagrangian
from ..network.oracle import NetworkOracle
from . import kernels

# The widest rows that a kernel keeps in registers: an arc's commodities, or an agent's
# capacity plus 1.
MAX_WIDTH = 4096
# A program takes arcs until it has this many pairs.
_TILE = 512
# Agents whose choices would need more than this are launched in several turns.
_SCRATCH_BYTES = 2**28
# With a product fused into a sum, the halves of a warp round differently, and could
# disagree on whether an arc opens.
OPTIONS = {"enable_fp_fusion": False}

# Joins arrays end to end, and puts them on the device.
Send = Callable[[Sequence[NDArray[Any]]], Tensor]


class Member(NamedTuple):
    """An instance: its number in the batch, its first multiplier, and its oracle."""

    number: int
    offset: int
    oracle: Any


def _width(count: int) -> int:
    """Triton's blocks are powers of two, and a warp has 32 threads."""
    return max(32, int(triton.next_power_of_2(count)))


def _layout(*columns: ArrayLike) -> NDArray[Any]:
    """A row for each block, in the order of columns that `kernels` names."""
    return np.column_stack(np.broadcast_arrays(*columns))


class _Arcs:
    """The arcs of the networks whose commodities fit one width."""

    @staticmethod
    def width(oracle: NetworkOracle) -> int:
        return _width(oracle.arcs.costs.shape[1])

    def __init__(self, members: list[Member], width: int, send: Send) -> None:
        layouts = []
        pairs = 0
        for number, offset, oracle in members:
            arcs = oracle.arcs
            count, commodities = arcs.costs.shape
            first_pairs = pairs + commodities * np.arange(count)
            tails = offset + commodities * arcs.tails
            heads = offset + commodities * arcs.heads
            layouts.append(_layout(first_pairs, commodities, number, tails, heads))
            pairs += arcs.costs.size
        self._width = width
        self._layout = send(layouts)

        networks = [member.oracle.arcs for member in members]
        self._capacities = send([arcs.capacities for arcs in networks])
        self._fixed_costs = send([arcs.fixed_costs for arcs in networks])
        self._costs = send([arcs.costs.ravel() for arcs in networks])
        self._bounds = send([arcs.bounds.ravel() for arcs in networks])

    def launch(self, points: Tensor, values: Tensor, subgradients: Tensor) -> None:
        samples, size = points.shape
        arcs = len(self._layout)
        rows = max(1, _TILE // self._width)
        kernels.arc_knapsacks[(triton.cdiv(arcs, rows) * samples,)](
            points,
            values,
            subgradients,
            size,
            values.shape[1],
            samples,
            self._layout,
            self._capacities,
            self._fixed_costs,
            self._costs,
            self._bounds,
            arcs,
            rows=rows,
            width=self._width,
            **OPTIONS,
        )


class _Agents:
    """The agents of the assignments whose whole capacities fit one width."""

    @staticmethod
    def width(oracle: AssignmentOracle) -> int:
        problem = oracle.problem
        # A table needs whole weights.
        if (problem.weights % 1).any():
            return MAX_WIDTH + 1
        loads = np.minimum(problem.capacities, problem.weights.sum(axis=1))
        return _width(int(loads.max()) + 1)

    def __init__(self, members: list[Member], width: int, send: Send) -> None:
        layouts = []
        weights = []
        pairs = 0
        for number, offset, oracle in members:
            problem = oracle.problem
            first_pairs = pairs + problem.jobs * np.arange(problem.agents)
            stretched = problem.capacities * (1 + ROUNDING)
            rooms = np.minimum(stretched, width - 1).astype(np.int64)
            layouts.append(_layout(first_pairs, problem.jobs, number, offset, rooms))
            # A weight of `width` fits nowhere, and a greater one might overflow int32.
            weights.append(np.minimum(problem.weights, width).astype(np.int32).ravel())
            pairs += problem.costs.size
        self._width = width
        self._layout = send(layouts)
        self._weights = send(weights)
        self._costs = send([member.oracle.costs.ravel() for member in members])

        most_jobs = max(member.oracle.problem.jobs for member in members)
        self._choices_each = triton.cdiv(most_jobs, kernels.WORD.value) * width

    def launch(self, points: Tensor, values: Tensor, subgradients: Tensor) -> None:
        samples, size = points.shape
        programs = len(self._layout) * samples
        bytes_each = torch.int16.itemsize * self._choices_each
        at_once = min(programs, max(1, _SCRATCH_BYTES // bytes_each))
        choices = torch.empty(
            at_once * self._choices_each, dtype=torch.int16, device=points.device
        )
        for first in range(0, programs, at_once):
            kernels.agent_knapsacks[(min(at_once, programs - first),)](
                points,
                values,
                subgradients,
                size,
                values.shape[1],
                samples,
                self._layout,
                self._costs,
                self._weights,
                choices,
                self._choices_each,
                first,
                width=self._width,
                num_warps=min(8, max(1, self._width // 256)),
                **OPTIONS,
            )


_GROUP_KINDS: dict[type, Any] = {NetworkOracle: _Arcs, AssignmentOracle: _Agents}


class DeviceBatch:
    """One launch for the linear terms, and one for each family and width.

    Args:
        oracles: By instance.
        offsets: Where each instance's multipliers begin, and then where the last end.
        owners: By multiplier, its instance.
        device: Where the data is sent.
        dtype: The type of its floating-point numbers.

    Attributes:
        owners: As given, on the device.
        left_out: The instances that no kernel takes, which the caller must evaluate.
    """

    def __init__(
        self,
        oracles: Sequence[Lagrangian],
        offsets: list[int],
        owners: Tensor,
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        def send(arrays: Sequence[NDArray[Any]]) -> Tensor:
            tensor = torch.from_numpy(np.concatenate(arrays))
            return tensor.to(device, dtype if tensor.is_floating_point() else None)

        groups: dict[tuple[Any, int], list[Member]] = defaultdict(list)
        self.left_out: list[int] = []
        for number, oracle in enumerate(oracles):
            kind = _GROUP_KINDS.get(type(oracle))
            width = kind.width(oracle) if kind else MAX_WIDTH + 1
            if width <= MAX_WIDTH:
                groups[kind, width].append(Member(number, offsets[number], oracle))
            else:
                self.left_out.append(number)
        self._groups = [
            kind(members, width, send) for (kind, width), members in groups.items()
        ]
        self._offsets = send([np.array(offsets)])
        self._rhs = send([oracle.rhs for oracle in oracles])
        self.owners = owners.to(device)

    def evaluate(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Launch the kernels. Nothing here waits for the device.

        Args:
            points: Contiguous, of shape (samples, multipliers).

        Returns:
            The values, of shape (samples, instances) and summed in float64; and the
            subgradients, in the shape and type of the points.
        """
        samples, size = points.shape
        instances = len(self._offsets) - 1
        values = points.new_empty((samples, instances), dtype=torch.float64)
        subgradients = torch.empty_like(points)
        if values.numel():
            kernels.linear_terms[(values.numel(),)](
                points,
                values,
                subgradients,
                size,
                instances,
                self._offsets,
                self._rhs,
                width=1024,
                **OPTIONS,
            )
            for group in self._groups:
                group.launch(points, values, subgradients)
        return values, subgradients
