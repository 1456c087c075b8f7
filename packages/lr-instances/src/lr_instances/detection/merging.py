"""Decompositions from classes of rows, each of which is dualised or kept as a whole.

Keeping a class merges the variables of each of its rows. Classes are kept in turn,
those of short rows first, unless that would merge most of the model. The search then
strays from that order, for as long as its budget lasts.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..arrays import Bools, Ints
from ..model import Model

# A block may hold at most this share of the variables.
_GIANT = 0.75
# Any call of numpy or scipy takes about as long as this many entries.
OVERHEAD = 5000


class Split(NamedTuple):
    """A decomposition in the making.

    Attributes:
        groups: By variable, a label from 0 that it shares with those of its block.
        kept: By row, whether it is in a block. Its variables then share a label.
        shared: By variable, whether it is copied into each block that has it, if any
            is.
    """

    groups: Ints
    kept: Bools
    shared: Bools | None = None


class Budget:
    """The work that is left, in entries visited. Unlike time, it never varies."""

    def __init__(self, work: float) -> None:
        self.left = work

    def spend(self, work: float) -> None:
        self.left -= work + OVERHEAD


class _State(NamedTuple):
    groups: Ints
    sizes: np.ndarray
    classes: tuple[int, ...]


def row_edges(matrix: sparse.csr_array) -> tuple[Ints, Ints]:
    """Pairs of variables that chain each row's together, and by row how many."""
    counts = (np.diff(matrix.indptr) - 1).clip(min=0)
    is_inner = np.ones(matrix.nnz + 1, dtype=bool)
    is_inner[matrix.indptr] = False
    places = np.flatnonzero(is_inner)
    return np.array([matrix.indices[places - 1], matrix.indices[places]]), counts


def components(edges: Ints, nodes: int) -> Ints:
    """By node, a label that it shares with all that the edges lead to."""
    order = np.argsort(edges[0], kind="stable")
    starts = np.append(0, np.bincount(edges[0], minlength=nodes).cumsum())
    graph = sparse.csr_array(
        (np.ones(order.size), edges[1, order], starts), (nodes, nodes)
    )
    return np.asarray(connected_components(graph, directed=False)[1])


class Merger:
    """Searches the unions of some classes.

    Args:
        model: Whose rows they are.
        classes: By row, a small number.
        budget: Shared with other searches.
    """

    def __init__(self, model: Model, classes: Ints, budget: Budget) -> None:
        self._budget = budget
        self._classes = classes
        budget.spend(model.matrix.nnz / 2 + model.rows)
        counts = np.bincount(classes)
        entries = np.bincount(classes, np.diff(model.matrix.indptr))
        present = np.flatnonzero(counts)
        self._order: list[int] = present[
            np.argsort(entries[present] / counts[present], kind="stable")
        ].tolist()
        self._edges = {
            each: row_edges(model.matrix[classes == each])[0] for each in self._order
        }
        size = model.variables
        # Before each class in turn, and after the last.
        self._chain = [_State(np.arange(size), np.ones(size), ())]
        for each in self._order:
            self._chain.append(self._with(self._chain[-1], each) or self._chain[-1])

    def greedy(self) -> Iterator[Split]:
        """With all the classes kept that can be, in order."""
        yield self._split(self._chain[-1])

    def seeded(self) -> Iterator[Split]:
        """With a class kept first that the greedy order dualises."""
        for seed in self._order:
            if seed not in self._chain[-1].classes:
                state = self._with(self._chain[0], seed)
                if state:
                    yield self._completed(state, [c for c in self._order if c != seed])

    def without_one(self) -> Iterator[Split]:
        """With a class dualised that the greedy order keeps, the longest first."""
        for place in reversed(range(len(self._order))):
            before, after = self._chain[place : place + 2]
            if after.sizes.size < before.sizes.size:
                yield self._completed(before, self._order[place + 1 :])

    def prefixes(self) -> Iterator[Split]:
        """With all the classes dualised from some length on."""
        for state in reversed(self._chain[1:-1]):
            yield self._split(state)

    def _completed(self, state: _State, classes: Sequence[int]) -> Split:
        for each in classes:
            state = self._with(state, each) or state
        return self._split(state)

    def _split(self, state: _State) -> Split:
        is_kept = np.zeros(max(self._order) + 1, dtype=bool)
        is_kept[list(state.classes)] = True
        return Split(state.groups, is_kept[self._classes])

    def _with(self, state: _State, added: int) -> _State | None:
        """The state with one more class kept, unless that makes a giant block."""
        edges = state.groups[self._edges[added]]
        self._budget.spend(edges.shape[1] / 4)
        edges = edges[:, edges[0] != edges[1]]
        classes = *state.classes, added
        if not edges.size:
            return state._replace(classes=classes)
        self._budget.spend(
            edges.shape[1] + state.sizes.size / 2 + state.groups.size / 10
        )
        labels = components(edges, state.sizes.size)
        sizes = np.bincount(labels, state.sizes)
        if sizes.max() > _GIANT * state.groups.size:
            return None
        return _State(labels[state.groups], sizes, classes)
