"""Diving: round the most wanted variables up, relax again, and so on to a solution."""

from collections.abc import Callable

import numpy as np

from lr_instances.arrays import Floats, Ints

from ..branching import WHOLE, Brancher, Node
from ..nodes.protocol import Domain, Effort, Relaxed

# Each level rounds this share of the fractional variables, and all above the second.
_SHARE, _SURE = 0.1, 0.95
# A variable that is used less than this may be barred.
_HARDLY = 0.25
# After a dead end, a level is tried again with this many times fewer.
_CAUTION = 4


def dive(
    node: Node,
    brancher: Brancher,
    rng: np.random.Generator,
    goes_on: Callable[[], bool],
) -> Floats | None:
    """Dive from a node. Return the last values that it has come to, if any.

    Whole ones are offered if they may be the best. Worse ones still guide
    neighbourhoods, so no cutoff ends a dive.
    """
    ceiling = brancher.incumbent.ceiling
    domain = node.domain.copy()
    relaxed = brancher.solver.relax(domain, node.start, ceiling, Effort.NODE)
    while relaxed.values is not None and relaxed.start is not None and goes_on():
        ranked = _most_wanted(domain, relaxed.values, rng)
        if not ranked.size:
            if relaxed.estimate < brancher.incumbent.cutoff:
                brancher.offer(relaxed.values, relaxed.start, Effort.NODE)
            break
        barred = _least_wanted(domain, relaxed.values, rng, brancher.solver.barring)
        if (deeper := _descend(domain, relaxed, ranked, barred, brancher)) is None:
            break
        domain, relaxed = deeper
    return relaxed.values


def _most_wanted(domain: Domain, values: Floats, rng: np.random.Generator) -> Ints:
    """The variables to round up next, the surest first."""
    unfixed = np.flatnonzero(domain[0] < domain[1])
    fractions = values[unfixed] - np.floor(values[unfixed])
    is_fractional = (fractions > WHOLE) & (fractions < 1 - WHOLE)
    fractions = fractions[is_fractional]
    order = np.argsort(-fractions * rng.uniform(0.8, 1, fractions.size))
    is_chosen = fractions[order] > _SURE
    is_chosen[: 1 + int(_SHARE * order.size)] = True
    return unfixed[is_fractional][order[is_chosen]]


def _least_wanted(
    domain: Domain, values: Floats, rng: np.random.Generator, share: float
) -> Ints:
    """A share of the variables that are hardly used, and of those that are unused."""
    if not share:
        return np.empty(0, np.int64)
    unfixed = np.flatnonzero(domain[0] < domain[1])
    uses = values[unfixed] - domain[0, unfixed]
    is_unused = uses <= WHOLE
    is_barred = is_unused & (rng.random(uses.size) < share)
    used = np.flatnonzero(~is_unused & (uses < 1 - WHOLE))
    least = used[np.argsort(uses[used])[: int(share * used.size)]]
    is_barred[least] = uses[least] < _HARDLY
    return np.asarray(unfixed[is_barred])


def _descend(
    domain: Domain, relaxed: Relaxed, ranked: Ints, barred: Ints, brancher: Brancher
) -> tuple[Domain, Relaxed] | None:
    """Round up and bar; at a dead end, round fewer up; and at last one down."""
    values = relaxed.values
    assert values is not None
    ceiling = brancher.incumbent.ceiling
    splitter = brancher.splitter
    count = ranked.size
    barred = barred[~np.isin(barred, ranked)]
    while True:
        if count:
            child = splitter.raised(domain, values, ranked[:count])
        else:
            child = splitter.split(domain, values, int(ranked[0]))[0]
        child[1, barred] = child[0, barred]
        deeper = brancher.solver.relax(child, relaxed.start, ceiling, Effort.NODE)
        if deeper.bound < ceiling:
            return child, deeper
        if count == 0:
            return None
        count = max(count // _CAUTION, 1) if count > 1 or barred.size else 0
        barred = barred[:0]
