"""What each row of a model looks like, whatever its name, order and scale."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..model import Model

# Rows of one shape are told apart where their sorted lengths leap by this factor.
_LEAP = 2.5
_INDEX = re.compile(r"[_.#,-]*[\d(\[{@].*")


class Shape(IntEnum):
    BOUND = 0
    COPY = 1
    VARIABLE_BOUND = 2
    PARTITIONING = 3
    PACKING = 4
    COVERING = 5
    FLOW = 6
    EQUATION = 7
    KNAPSACK = 8
    CAPACITY = 9


class RowShapes:
    """Arrays by row, but for the last two. A row of several entries is seen as ≤ or =.

    Attributes:
        lengths: Its number of entries.
        firsts: Its first variable, or 0 if it has none.
        is_equation, is_ranged: Whether it has one value, or two sides that differ.
        is_unit: Whether all its entries have one size.
        shapes: Its `Shape`.
        signatures: Equal for rows that also agree in their kinds of variables and
            signs.
        is_binary, is_switch: By variable. A switch is the y of some row x ≤ u·y.
    """

    def __init__(self, model: Model) -> None:
        matrix = model.matrix
        self.lengths: Ints = np.diff(matrix.indptr).astype(np.int64)
        self._is_used = self.lengths > 0
        self._starts = matrix.indptr[:-1][self._is_used]
        self.firsts: Ints = np.zeros(model.rows, np.int64)
        self.firsts[self._is_used] = matrix.indices[self._starts]
        has_upper = np.isfinite(model.row_upper)
        self.is_equation: Bools = model.row_lower == model.row_upper
        self.is_ranged: Bools = (
            np.isfinite(model.row_lower) & has_upper & ~self.is_equation
        )
        self.is_binary: Bools = model.integer & (model.lower >= 0) & (model.upper <= 1)

        sizes = np.abs(matrix.data)
        largest = self._by_row(np.maximum, sizes)
        self.is_unit: Bools = self._by_row(np.minimum, sizes) == largest
        sides = np.abs(np.where(has_upper, model.row_upper, model.row_lower))

        # Six bits say which kinds of variables occur with each sign.
        kinds = np.where(self.is_binary, 1, np.where(model.integer, 2, 4)).astype(
            np.uint8
        )
        bits = kinds[matrix.indices] << np.uint8(3) * (matrix.data < 0)
        found = self._by_row(np.bitwise_or, bits).astype(np.int64)
        turned = found >> 3 | (found & 7) << 3
        is_turned = np.where(self.is_equation, turned < found, ~has_upper)
        found = np.where(is_turned, turned, found)
        self.shapes = self._shapes(found, sides == 0, sides == largest)
        self.signatures: Ints = (
            found + 64 * self.is_unit + 128 * self.lengths.clip(max=3)
        )

        links = np.flatnonzero(self.shapes == Shape.VARIABLE_BOUND)
        places = matrix.indptr[links]
        places = places + ((matrix.data[places] < 0) == is_turned[links])
        self.is_switch: Bools = np.zeros(model.variables, dtype=bool)
        self.is_switch[matrix.indices[places]] = True

    def _by_row(self, operation: np.ufunc, values: np.ndarray) -> Floats:
        result = np.zeros(self.lengths.size, values.dtype)
        result[self._is_used] = operation.reduceat(values, self._starts)
        return result

    def _shapes(self, bits: Ints, has_no_side: Bools, has_unit_side: Bools) -> Ints:
        positive = bits & 7
        negative = bits >> 3
        is_equation = self.is_equation
        is_homogeneous_pair = (
            (self.lengths == 2) & has_no_side & (positive * negative > 0)
        )
        is_choice = self.is_unit & has_unit_side
        tests = {
            Shape.BOUND: self.lengths <= 1,
            Shape.COPY: is_homogeneous_pair & is_equation & self.is_unit,
            Shape.VARIABLE_BOUND: is_homogeneous_pair
            & (negative == 1)
            & ~(is_equation | self.is_ranged),
            Shape.PARTITIONING: is_choice & is_equation & (bits == 1),
            Shape.PACKING: is_choice & (bits == 1),
            Shape.COVERING: is_choice & (bits == 8),
            Shape.FLOW: is_equation & self.is_unit,
            Shape.EQUATION: is_equation,
            Shape.KNAPSACK: (positive | negative) < 4,
        }
        return np.select(list(tests.values()), list(tests), Shape.CAPACITY)

    def with_leaps(self, classes: Ints) -> Ints:
        """Classes of rows, each split where its rows' lengths leap."""
        stride = int(self.lengths.max(initial=0)) + 1
        keys, places = np.unique(classes * stride + self.lengths, return_inverse=True)
        owners, lengths = np.divmod(keys, stride)
        is_new = (np.diff(owners) > 0) | (lengths[1:] > _LEAP * lengths[:-1])
        split: Ints = np.append(0, is_new.cumsum())[places]
        return split


def name_stems(names: Sequence[str]) -> tuple[list[str], Ints]:
    """The names without their indices, and which of those each name has."""
    text = _INDEX.sub("", "\0".join(names).replace("\n", " ").replace("\0", "\n"))
    stems = text.split("\n")[: len(names)]
    numbers = {stem: number for number, stem in enumerate(dict.fromkeys(stems))}
    return list(numbers), np.fromiter(map(numbers.get, stems), np.int64, len(stems))
