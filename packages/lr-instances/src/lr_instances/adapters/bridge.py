"""A problem that leads back to the modelling tool's model that it was made from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, Self

import numpy as np

from ..arrays import Floats, Ints
from ..decomposition import Decomposition
from ..detection.search import Detection, Stems
from ..errors import InputError
from ..milp import BlockMilp
from ..model import Model

_Price = tuple[Any, str, Any]


class Solved(Protocol):
    """What is needed of a result of `lr_bundle.solve`."""

    @property
    def message(self) -> str: ...
    @property
    def multipliers(self) -> Floats: ...
    @property
    def solution(self) -> Any: ...


class Bridge(ABC):
    """One tool's model, and how its parts lie in ours.

    Attributes:
        model: Ours, with a row for each of the tool's constraints.
        stems: The tool's own classes of rows, if it has any.
    """

    model: Model
    stems: Stems | None = None

    @abstractmethod
    def rows_of(self, constraint: Any) -> Sequence[int] | Ints | None:
        """The rows of a constraint or a group of them, by itself or its name."""

    @abstractmethod
    def prices(self, rows: Ints, multipliers: Floats) -> Mapping[Any, Any]:
        """The multipliers of those rows, in the tool's terms."""

    @abstractmethod
    def load(self, values: Floats, objective: float, is_optimal: bool) -> None:
        """Give the tool's variables their values."""


class ToolMilp(BlockMilp):
    """A `BlockMilp` from Pyomo, PuLP or linopy. A pickle of it is a plain one."""

    _bridge: Bridge

    @classmethod
    def over(cls, bridge: Bridge, dualise: Any, name: str) -> Self:
        """With those constraints dualised; or for None, with detected blocks."""
        model = bridge.model
        if dualise is None:
            decomposition = Detection(model, bridge.stems).decomposition()
        else:
            rows = np.concatenate([np.empty(0, np.int64), *_rows(bridge, dualise)])
            blocks = Decomposition.from_rows(model, rows).row_blocks
            decomposition = Decomposition(blocks, "dualising the given constraints")
        milp = cls.from_parts(model, decomposition, name)
        object.__setattr__(milp, "_bridge", bridge)
        return milp

    def prices(self, result: Solved) -> Mapping[Any, Any]:
        """The multipliers of the dualised constraints: the bound's rise for each side.

        They go by constraint, or by its name. Pyomo's indexed constraint gives a dict
        by index, and linopy's a DataArray with its coordinates, NaN where not dualised.
        """
        if result.multipliers.size != self.to_milp().dualised.sum():
            raise InputError(f"the result is not one for {self.name}")
        rows = np.flatnonzero(self.dualised)
        return self._own_bridge().prices(rows, result.multipliers[: rows.size])

    def load(self, result: Solved) -> None:
        """Put a result's solution into the tool's model, as its own solvers would."""
        solution = result.solution
        if solution is None:
            raise InputError(
                "the result has no solution, which needs feasible=True; "
                f"it ended so: {result.message}"
            )
        if solution.values.size != self.costs.size:
            raise InputError(f"the result is not one for {self.name}")
        self._own_bridge().load(solution.values, solution.objective, solution.optimal)

    def _own_bridge(self) -> Bridge:
        if not hasattr(self, "_bridge"):
            raise InputError(
                "a changed copy of a problem doesn't lead back to its tool"
            )
        return self._bridge

    def __reduce__(self) -> tuple[Callable[..., BlockMilp], tuple[object, ...]]:
        return BlockMilp.from_parts, (self.model, self.decomposition, self.name)


def _rows(bridge: Bridge, given: Any) -> Iterator[Ints]:
    """The rows of constraints and names, however they are nested."""
    if (rows := bridge.rows_of(given)) is not None:
        yield np.asarray(rows, np.int64)
    elif isinstance(given, str):
        yield np.flatnonzero(Decomposition.from_choice(bridge.model, given).dualised)
    elif isinstance(given, Iterable):
        for each in given.values() if isinstance(given, Mapping) else given:
            yield from _rows(bridge, each)
    else:
        raise InputError(
            f"dualise holds {given!r}, which is no constraint of the model"
        )


class Prices(Mapping[Any, Any]):
    """By constraint. Its name finds it too.

    Args:
        items: Triples (constraint, name, price). Tools' constraints overload ==, or
            can't be hashed, so they are told apart by identity.
        groups: More triples, which can be looked up but are not listed.
    """

    def __init__(self, items: Iterable[_Price], groups: Iterable[_Price] = ()) -> None:
        self._items = list(items)
        self._prices: dict[object, Any] = {}
        for constraint, name, price in *self._items, *groups:
            self._prices[id(constraint)] = self._prices[name] = price

    def __getitem__(self, constraint: Any) -> Any:
        key = constraint if isinstance(constraint, str) else id(constraint)
        if key not in self._prices:
            name = getattr(constraint, "name", constraint)
            raise KeyError(f"{name} is no dualised constraint")
        return self._prices[key]

    def __iter__(self) -> Iterator[Any]:
        return (constraint for constraint, _, _ in self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr({name: price for _, name, price in self._items})
