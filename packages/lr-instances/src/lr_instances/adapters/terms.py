"""Rows from linear expressions, whose variables are Python objects."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats


class Terms:
    """Collects an objective and then the rows."""

    def __init__(self) -> None:
        self._variables: list[Any] = []
        self._entries: list[float] = []
        self._starts = [0]

    def add(self, variables: Iterable[Any], entries: Iterable[float]) -> None:
        self._variables += variables
        self._entries += entries
        self._starts.append(len(self._entries))

    def arrays(self) -> tuple[list[Any], Floats, sparse.csr_array]:
        """The variables in the order that they came, their costs, and the matrix."""
        identities = np.fromiter(map(id, self._variables), np.int64, len(self._entries))
        _, firsts, columns = np.unique(
            identities, return_index=True, return_inverse=True
        )
        order = np.argsort(firsts)
        entries = np.array(self._entries, np.float64)
        layout = entries, np.argsort(order)[columns], self._starts
        table = sparse.csr_array(layout, (len(self._starts) - 1, firsts.size))
        variables = [self._variables[place] for place in firsts[order].tolist()]
        return variables, table[:1].toarray()[0], table[1:]


def limits(values: Iterable[float | None], absent: float) -> Floats:
    """Bounds in which None stands for none."""
    return np.array(
        [absent if value is None else value for value in values], np.float64
    )
