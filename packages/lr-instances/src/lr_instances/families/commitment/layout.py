"""The variables of unit commitment's MILP."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Ints
from ...names import GridNames


class Tables(NamedTuple):
    """A vector over the variables, by kind. Each table has a column for each period.

    Attributes:
        on, start, stop: By unit. A stop is in the first period without it.
        above, reserve: By unit, its output above the minimum, and its reserve.
        renewable: By renewable, its output.
        point: By point of every unit's cost curve, its weight.
        category: By start-up category of every unit, whether it is paid. These are
            whole if the first three are, so they aren't marked as integers.
    """

    on: NDArray[Any]
    start: NDArray[Any]
    stop: NDArray[Any]
    above: NDArray[Any]
    reserve: NDArray[Any]
    renewable: NDArray[Any]
    point: NDArray[Any]
    category: NDArray[Any]


class Layout:
    """The tables end to end, each row by row.

    Attributes:
        points, categories: By unit, how many it has.
        size: The number of variables.
    """

    def __init__(
        self, periods: int, renewables: int, points: Ints, categories: Ints
    ) -> None:
        self._periods = periods
        self.points = points
        self.categories = categories
        own = [points.size] * 5
        self._heights = [*own, renewables, int(points.sum()), int(categories.sum())]
        self.size = periods * sum(self._heights)

    def tables(self, vector: NDArray[Any]) -> Tables:
        """Views of a vector over the variables."""
        rows = vector.reshape(-1, self._periods)
        return Tables(*np.split(rows, np.cumsum(self._heights[:-1])))

    def indices(self) -> Tables:
        """Each variable's number."""
        return self.tables(np.arange(self.size))

    def names(self) -> GridNames:
        """on_1_1, …: the kind, the row and the period, counting from 1."""
        shapes = [(height, self._periods) for height in self._heights]
        return GridNames(**dict(zip(Tables._fields, shapes, strict=True)))

    def point_owners(self) -> tuple[Ints, Ints]:
        """By row of `point`: its unit, and its place among that unit's."""
        return _owners(self.points)

    def category_owners(self) -> tuple[Ints, Ints]:
        """The same by row of `category`."""
        return _owners(self.categories)

    def row_owners(self) -> Ints:
        """By row of all the tables, its unit. Renewables are numbered after those."""
        units = np.arange(self.points.size)
        renewables = units.size + np.arange(self._heights[5])
        others = self.point_owners()[0], self.category_owners()[0]
        return np.concatenate([np.tile(units, 5), renewables, *others])


def _owners(counts: Ints) -> tuple[Ints, Ints]:
    owners = np.arange(counts.size).repeat(counts)
    return owners, np.arange(owners.size) - (counts.cumsum() - counts)[owners]
