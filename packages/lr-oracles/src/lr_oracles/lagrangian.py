"""What the Lagrangian functions of all families have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from lr_instances import InputError, Sense
from lr_instances.arrays import Bools, Floats, Ints

from .columns import Columns
from .jit import kernel
from .protocols import RAY, Cuts, Evaluation

# One call's cuts, and a function that gives their columns if they are wanted.
Priced = tuple[Cuts, Callable[[], Columns]]


@kernel
def part_of(block: int, blocks: int, parts: int) -> int:
    """Blocks are dealt in runs to all parts but the last, or lie in the only one."""
    return block * (parts - 1) // blocks


def block_parts(blocks: int, parts: int) -> Ints:
    """`part_of` for every block."""
    return np.arange(blocks) * (parts - 1) // blocks


def equal_rows(table: Floats) -> list[Ints]:
    """The numbers of each set of two or more equal rows."""
    sets: dict[bytes, list[int]] = {}
    for number, row in enumerate(table):
        sets.setdefault(row.tobytes(), []).append(number)
    return [np.array(numbers) for numbers in sets.values() if len(numbers) > 1]


@kernel
def _admit(
    starts: Ints,
    variables: Ints,
    values: Floats,
    bounds: Floats,
    needed: Ints,
    admitted: Bools,
) -> None:
    """A column must hold the `needed` variables of its part that can't be 0."""
    for column in range(admitted.size):
        is_inside = True
        present = 0
        for place in range(starts[column], starts[column + 1]):
            lower = bounds[0, variables[place]]
            upper = bounds[1, variables[place]]
            is_inside &= lower <= values[place] <= upper
            present += lower > 0 or upper < 0
        admitted[column] = is_inside and present == needed[column]


class Lagrangian(ABC):
    """φ(π) = π·b + Σ min (c − Aᵀπ)·x, summed over the blocks of a problem.

    Its value is rounded down by as much as floats can have added to it. It follows all
    the protocols that its methods name.

    Attributes:
        lower, upper: The box of the multipliers.
        sense: The problem's, which turns φ back into the user's bound.
        family: The problem's, as text.
        rhs: b.
        is_slow: Whether calls take long enough for several to gain from threads.
        tightening_pays: Whether a node gains more from propagation and penalties than
            from the calls that take as long.
    """

    lower: Floats
    upper: Floats
    sense: Sense
    family: str
    rhs: Floats
    is_slow: bool
    tightening_pays = True

    @abstractmethod
    def start(self) -> Floats:
        """See `Startable`."""

    @abstractmethod
    def scale(self) -> Floats:
        """See `Scaled`."""

    @abstractmethod
    def row_sizes(self) -> Floats:
        """See `Sized`."""

    @abstractmethod
    def value_size(self) -> float:
        """See `Sized`."""

    @abstractmethod
    def blocks(self) -> int:
        """See `Separable`."""

    @abstractmethod
    def variables(self) -> int:
        """See `Recoverable`."""

    @abstractmethod
    def variable_parts(self, parts: int) -> Ints:
        """The part of each variable of `to_milp()`, when φ is split into that many."""

    @abstractmethod
    def twins(self) -> list[Ints]:
        """For each set of identical blocks, their variables, with a row for each block.

        Exchanging two rows' values turns a solution into one of the same cost.
        """

    @abstractmethod
    def ceiling(self) -> float:
        """See `Capped`."""

    @abstractmethod
    def variable_bounds(self) -> tuple[Floats, Floats]:
        """The bounds on the variables of `to_milp()` that the blocks keep to."""

    @abstractmethod
    def with_bounds(self, lower: Floats, upper: Floats) -> "Lagrangian":
        """The Lagrangian of the same problem, under narrower bounds on its variables.

        It has the same multipliers and variables, and this one stays as it is.
        """

    @abstractmethod
    def _price(self, multipliers: Floats, parts: int) -> Priced:
        """Solve the blocks, at checked multipliers."""

    def cuts(self, multipliers: Floats, parts: int) -> Cuts:
        """See `Separable`."""
        return self._price(self._checked(multipliers, parts), parts)[0]

    def price(self, multipliers: Floats, parts: int) -> tuple[Cuts, Columns]:
        """See `Recoverable`."""
        cuts, columns = self._price(self._checked(multipliers, parts), parts)
        return cuts, columns()

    def evaluate(self, multipliers: Floats) -> Evaluation:
        """See `Oracle`. Where φ is −∞, the subgradient points towards its domain."""
        value, slopes, _, parts = self.cuts(multipliers, 1)
        if parts[-1] == RAY:
            return Evaluation(value, slopes[parts == RAY].sum(axis=0))
        return Evaluation(value, slopes[0])

    def completed(self, mixed: Floats) -> Floats:
        """See `Recoverable`."""
        return mixed

    def admits(self, columns: Columns, column_parts: Ints, parts: int) -> Bools:
        """By column: whether it lies within the variables' bounds.

        Args:
            columns: Solutions, from before the bounds were narrowed.
            column_parts: The part that each is a solution of.
            parts: How many parts there are.
        """
        lower, upper = self.variable_bounds()
        is_forced = (lower > 0) | (upper < 0)
        needed = np.bincount(self.variable_parts(parts)[is_forced], minlength=parts)
        admitted = np.empty(column_parts.size, dtype=np.bool_)
        bounds = np.array([lower, upper])
        _admit(*columns, bounds, needed[column_parts], admitted)
        return admitted

    def _checked(self, multipliers: Floats, parts: int) -> Floats:
        # Kernels check no indices. They read float32 as it is, and compute in float64.
        is_single = getattr(multipliers, "dtype", None) == np.float32
        array = np.ascontiguousarray(multipliers, None if is_single else np.float64)
        if array.shape != self.lower.shape or parts < 1:
            raise InputError(
                f"need {self.lower.size} multipliers and a part, "
                f"not {array.shape} and {parts}"
            )
        return array
