"""Names of rows and variables, spelt out only when asked for."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import overload

import numpy as np


class GridNames(Sequence[str]):
    """`GridNames(x=(2, 3), y=(2,))` is x_1_1, x_1_2, …, x_2_3, y_1, y_2."""

    def __init__(self, **grids: tuple[int, ...]) -> None:
        self._grids = grids

    def __len__(self) -> int:
        return sum(map(math.prod, self._grids.values()))

    def __iter__(self) -> Iterator[str]:
        for prefix, shape in self._grids.items():
            counters = (map(str, range(1, length + 1)) for length in shape)
            yield from map("_".join, itertools.product([prefix], *counters))

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(self)[index]
        index = range(len(self))[index]
        for prefix, shape in self._grids.items():
            if index < math.prod(shape):
                counters = [str(i + 1) for i in np.unravel_index(index, shape)]
                return "_".join([prefix, *counters])
            index -= math.prod(shape)
        raise IndexError(index)


class LazyNames(Sequence[str]):
    """So many names, each spelt by a function of its index. They pickle as a tuple."""

    def __init__(self, count: int, spell: Callable[[int], str]) -> None:
        self._indices = range(count)
        self._spell = spell

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[str]:
        return map(self._spell, self._indices)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(map(self._spell, self._indices[index]))
        return self._spell(self._indices[index])

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return tuple, (list(self),)
