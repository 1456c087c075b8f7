"""Splitting a domain in two, without the symmetry of identical blocks.

Of K blocks that are identical under a domain, either at least m have x ≥ t, or at least
K − m + 1 have x < t. The blocks can be put in any order, so the first child may raise
the bounds of the first m, and the second lower those of the last K − m + 1. These are
Vanderbeck's (2011) component bounds. Later splits within the new sets of identical
blocks keep pairs of items together or apart, as Ryan and Foster's do.
"""

import math
from collections.abc import Sequence

import numpy as np

from lr_instances.arrays import Floats, Ints

from .nodes.protocol import Domain

_WHOLE = 1e-6


class Splitter:
    """Knows which variables play the same part in identical blocks.

    Args:
        variables: Those that are branched on, as in `Integers`.
        twins: As from `Lagrangian.twins`.
    """

    def __init__(self, variables: Ints, twins: Sequence[Ints]) -> None:
        self._tables: list[Ints] = []
        # By variable: its set's table of variables or −1, and its row and column there.
        self._homes = np.full((variables.size, 3), -1)
        if not twins:
            return
        size = max(
            int(blocks.max()) for blocks in (variables[None], *twins) if blocks.size
        )
        # The last entry is for the −1 of any variable that stands for none.
        numbers = np.full(size + 2, -1)
        numbers[variables] = np.arange(variables.size)
        for blocks in twins:
            table = numbers[blocks]
            table = table[:, (table >= 0).all(axis=0)]
            self._homes[table, 0] = len(self._tables)
            self._homes[table, 1:] = np.moveaxis(np.indices(table.shape), 0, 2)
            self._tables.append(table)

    def raised(self, domain: Domain, values: Floats, variables: Ints) -> Domain:
        """The domain with some variables rounded up.

        Identical blocks share their values, and can't all have what each wants. So of
        each set's variables only the first is raised, as in its upper child.
        """
        sets = self._homes[variables, 0]
        for place in np.unique(sets, return_index=True)[1]:
            if sets[place] >= 0:
                domain = self.split(domain, values, int(variables[place]))[1]
        domain = domain.copy()
        domain[0, variables[sets < 0]] = np.ceil(values[variables[sets < 0]])
        return domain

    def split(
        self, domain: Domain, values: Floats, variable: int
    ) -> tuple[Domain, Domain]:
        """The lower and the upper child. Each is narrower, if `variable` is free."""
        down = domain.copy()
        up = domain.copy()
        number, row, column = self._homes[variable]
        if number < 0:
            below = _last_below(domain, variable, values[variable])
            down[1, variable] = below
            up[0, variable] = below + 1
            return down, up

        table = self._tables[number]
        bounds = domain[:, table]
        orbit = table[(bounds == bounds[:, row, None]).all(axis=(0, 2)), column]
        # The blocks that have most of the variable already are the ones to be raised.
        orbit = orbit[np.argsort(-values[orbit], kind="stable")]
        mean = float(values[orbit].mean())
        below = _last_below(domain, variable, mean)
        raised = math.ceil((mean - below) * orbit.size - _WHOLE)
        raised = min(max(raised, 1), orbit.size)
        down[1, orbit[raised - 1 :]] = below
        up[0, orbit[:raised]] = below + 1
        return down, up


def _last_below(domain: Domain, variable: int, value: float) -> float:
    lower, upper = domain[:, variable].tolist()
    return float(min(max(math.floor(value), lower), upper - 1))
