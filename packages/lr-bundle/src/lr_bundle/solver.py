"""From a problem or an oracle to a result."""

import math
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from lr_instances import InputError, Problem
from lr_instances.errors import printable
from lr_oracles.clock import Deadline
from lr_oracles.families import default_threads
from lr_oracles.options import BlockFunction, BlockOptions
from lr_oracles.protocols import Oracle

from .dual.driver import Callback
from .dual.eta import EtaRule
from .dual.loop import Method
from .dual.stopping import Criterion
from .result import Result
from .root import RootSolve, Settings, logger
from .starts import Start, loaded

if TYPE_CHECKING:
    from lr_instances import BlockMilp

    from .search.known import Known


def solve(
    problem: Problem | Oracle,
    method: str | Method = "auto",
    start: Start = "auto",
    tol: float = 1e-4,
    max_iter: int | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    feasible: bool = False,
    *,
    gap: float = 1e-6,
    known: "Known | None" = None,
    branching: str = "auto",
    convexified: bool = False,
    eta: str | float | EtaRule | None = None,
    target: float | None = None,
    callback: Callback | None = None,
    block_gap: float = 0.0,
    block_time_limit: float | None = None,
    block_solvers: Mapping[int, BlockFunction] | None = None,
    client: object = None,
) -> Result:
    """Find a tight, valid Lagrangian bound and, if asked, a solution with a proven gap.

    Once there is a bound, nothing loses it. Ctrl-C gives the status `interrupted`. An
    exception in the oracle, the method or the callback gives `stalled`, and is kept in
    `Result.error`.

    Args:
        problem: A problem, or any object with `lower`, `upper` and `evaluate` (see
            `lr_oracles.Oracle`).
        method: "auto", a method's name, or one with its options, as `Bundle(groups=8)`.
        start: "auto", "zero" or "lp". Or else a result, a saved result's path,
            multipliers, or a function from the problem to multipliers; these compete
            with "auto".
        tol: The proven gap to the best Lagrangian bound, relative, at which to stop.
        max_iter: The most oracle calls after the starts'. 0 evaluates the start only.
        time_limit: In seconds, compiling aside. The start is always evaluated.
        threads: The most to use; by default one a core. The bound doesn't depend on it.
        feasible: Also search for the optimum, by branch and bound. The root then gets
            at most half of `time_limit`, and the search the rest. With no limit the
            search takes up to 10 seconds, and with an infinite one it runs to its end.
        gap: The proven relative gap at which the search stops.
        known: A solution to begin with, which implies `feasible`: an array, a mapping
            from names to values, a solution, a result, or the path of either.
        branching: The rule that picks the variables: "auto".
        convexified: Also give the convexified solution, as `feasible` does.
        eta: The bundle's η rule, as an object or like "soft:reversal"; or another
            method's first step.
        target: A value that no bound can pass, such as a known solution's. The solve
            ends within `tol` of it.
        callback: Gets a `Progress` after each oracle call, and about ten times a second
            in the search. Returning True stops.
        block_gap: The relative gap at which a MIP block stops, and gives its bound.
        block_time_limit: The same, in seconds for each solve of a block.
        block_solvers: By block, counting from 0, a function that solves it:
            (costs, lower, upper) → (solutions, bound). See `lr_oracles.BlockOptions`.
        client: A Dask `distributed.Client`, whose workers then solve the root's MIP
            blocks, and subtrees.
    """
    began = time.perf_counter()
    if time_limit is not None and not time_limit >= 0:
        raise InputError(f"time_limit must be at least 0, not {time_limit}")
    if not 0 <= gap < math.inf:
        raise InputError(f"gap must be at least 0, not {gap}")
    if branching != "auto":
        raise InputError(f"the branching rule is auto, not {branching!r}")
    options = BlockOptions(block_gap, block_time_limit, None, block_solvers or {})
    criterion = Criterion(tol, max_iter, target)
    settings = Settings(
        method,
        loaded(start),
        eta,
        criterion,
        options,
        callback,
        client,
        began,
        time_limit is not None,
    )
    threads = default_threads() if threads is None else threads
    deadline = Deadline(time_limit)
    if hasattr(problem, "decomposition") and not block_solvers:
        _warn_of_giant_block(cast("BlockMilp", problem))
    if not (feasible or known is not None):
        return RootSolve(problem, settings, threads, deadline, convexified).run()
    from .search.stages import root_then_search

    return root_then_search(problem, settings, threads, deadline, gap, known)


def _warn_of_giant_block(milp: "BlockMilp") -> None:
    from lr_instances.detection.giants import giant_block

    if cause := giant_block(milp):
        logger.warning("warning: %s", printable(f"{milp.name}: {cause}"))
