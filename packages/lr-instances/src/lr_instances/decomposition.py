"""Which rows of a model are dualised, and which block each other row is in."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Ints, indices, mask, require, store
from .errors import InputError

if TYPE_CHECKING:
    from scipy import sparse

    from .model import Model

NO_BLOCK = -1
# Labels are checked as float64, which holds every whole number below this.
_LABEL_LIMIT = 2**53


class Memberships(NamedTuple):
    """Where a model's variables lie: each is in the blocks of the rows that hold it.

    Attributes:
        first_blocks: By variable, the first block that holds it, or NO_BLOCK.
        shared_variables: The variables in several blocks, in order, each once for
            every block after its first.
        later_blocks: Those blocks, rising for each variable.
    """

    first_blocks: Ints
    shared_variables: Ints
    later_blocks: Ints


@dataclass(frozen=True, eq=False)
class Decomposition:
    """A split of a model's rows into blocks and dualised rows.

    It holds nothing of the model, so it serves every model with as many rows.

    Attributes:
        row_blocks: By row, any label from 0 for its block, or NO_BLOCK to dualise it.
            It is kept with the blocks numbered from 0, in the order of their labels.
        name: What outputs call it, such as the file that it is from.
    """

    row_blocks: Ints
    name: str = ""

    def __post_init__(self) -> None:
        labels = _checked_labels(self.row_blocks, None)
        kept = labels != NO_BLOCK
        row_blocks = np.full(labels.size, NO_BLOCK)
        row_blocks[kept] = _ranks(labels[kept])
        row_blocks.flags.writeable = False
        store(self, row_blocks=row_blocks)

    @classmethod
    def from_rows(
        cls, model: "Model", dualised: ArrayLike, row_blocks: Ints | Sequence[int] = ()
    ) -> Self:
        """The decomposition that dualises the given rows.

        Args:
            model: Whose rows they are.
            dualised: A mask of shape (rows,), or row indices.
            row_blocks: By row, its block's label, which counts for nothing where the
                row is dualised. By default the blocks are the connected components of
                the other rows, in the order of their first rows.
        """
        dualised = _row_mask(dualised, model.rows)
        if len(row_blocks):
            labels = _checked_labels(row_blocks, model.rows)
            cause = "a row that is not dualised needs a block"
            require(dualised | (labels != NO_BLOCK), "row_blocks", labels, cause)
            return cls(np.where(dualised, NO_BLOCK, labels))
        labels = np.full(model.rows, NO_BLOCK)
        labels[~dualised] = _row_components(model.matrix[~dualised])
        return cls(labels)

    @classmethod
    def from_choice(
        cls, model: "Model", dualise: str | Sequence[str] | ArrayLike
    ) -> Self:
        """Dualise the rows that a user chose. The blocks are connected components.

        Args:
            model: Whose rows they are.
            dualise: A mask, row indices, or row names with * and ? as wildcards.

        Raises:
            InputError: If a name or pattern matches no row.
        """
        choice = np.atleast_1d(np.asarray(dualise))
        if choice.dtype.kind != "U":
            return cls.from_rows(model, choice)
        patterns = choice.tolist()
        found = cls.from_rows(model, _matching_rows(patterns, model.row_names))
        shown = ", ".join(patterns[:3]) + ", …" * (len(patterns) > 3)
        return replace(found, name=f"dualising {shown}")

    @cached_property
    def dualised(self) -> Bools:
        """By row, whether it is dualised."""
        dualised: Bools = self.row_blocks == NO_BLOCK
        dualised.flags.writeable = False
        return dualised

    @cached_property
    def blocks(self) -> int:
        """The number of blocks. Each holds a row."""
        return int(self.row_blocks.max(initial=NO_BLOCK)) + 1

    def check_fits(self, model: "Model") -> None:
        """Raise `InputError` unless the model has as many rows as this."""
        if self.row_blocks.size != model.rows:
            raise InputError(
                f"the decomposition has {self.row_blocks.size} rows, "
                f"but the model has {model.rows}"
            )

    def memberships(self, model: "Model") -> Memberships:
        """The blocks that hold each variable of a model with these rows."""
        self.check_fits(model)
        entry_blocks = np.repeat(self.row_blocks, np.diff(model.matrix.indptr))
        # A pair (variable, block) is sorted as one number.
        stride = max(self.blocks, 1)
        pairs = model.matrix.indices.astype(np.int64) * stride + entry_blocks
        pairs = np.unique(pairs[entry_blocks != NO_BLOCK])
        variables, blocks = np.divmod(pairs, stride)

        is_first = np.diff(variables, prepend=-1) > 0
        first_blocks = np.full(model.variables, NO_BLOCK)
        first_blocks[variables[is_first]] = blocks[is_first]
        first_blocks.flags.writeable = False
        return Memberships(first_blocks, variables[~is_first], blocks[~is_first])


def _checked_labels(labels: ArrayLike, rows: int | None) -> Ints:
    return indices("row_blocks", labels, rows, _LABEL_LIMIT, first=NO_BLOCK)


def _ranks(labels: Ints) -> Ints:
    """For each label, how many distinct labels are smaller."""
    if labels.max(initial=0) > 2 * labels.size:
        return np.unique(labels, return_inverse=True)[1]
    # Small labels, the usual ones, need no sorting.
    ranks: Ints = np.cumsum(np.bincount(labels) > 0) - 1
    return ranks[labels]


def _row_mask(dualised: ArrayLike, rows: int) -> Bools:
    if np.asarray(dualised).dtype == bool:
        return mask("dualised", dualised, rows)
    chosen = np.zeros(rows, dtype=bool)
    chosen[indices("dualised", dualised, None, rows)] = True
    return chosen


def _matching_rows(patterns: list[str], names: Sequence[str]) -> Bools:
    """By row, whether its name matches a pattern. A row's own name is no pattern."""
    known = set(names)
    chosen = known.intersection(patterns)
    for pattern in patterns:
        if pattern in known:
            continue
        # Brackets are common in names, so they stand for themselves.
        expression = re.compile(fnmatch.translate(pattern.replace("[", "[[]")))
        found = set(filter(expression.match, names))
        if not found:
            raise InputError(
                f"no row's name matches {pattern!r}; "
                f"the first are {', '.join(names[:3])}"
            )
        chosen |= found
    return np.array([name in chosen for name in names], dtype=bool)


def _row_components(matrix: "sparse.csr_array") -> Ints:
    """Label the rows, so that those joined by a chain of variables share a label."""
    # The formats of plain numbers import this module, and do without scipy.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # The graph has a node for each row, then one for each variable.
    rows, variables = matrix.shape
    nodes = rows + variables
    entries = matrix.tocoo()
    graph = coo_array((entries.data, (entries.row, rows + entries.col)), (nodes, nodes))
    _, labels = connected_components(graph, directed=False)
    return labels[:rows].astype(np.int64)
