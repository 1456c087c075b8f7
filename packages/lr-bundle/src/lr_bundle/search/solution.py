"""From a bound to a solution: run the search, and report what it has proven."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from lr_instances import BlockMilp, Problem
from lr_instances.arrays import Floats
from lr_instances.families.recognition import Recast
from lr_oracles.clock import Deadline
from lr_oracles.options import BlockOptions

from ..dual.driver import Callback
from ..result import OPTIMAL_GAP, Progress, Result, SearchHistory, Solution, Status
from .contest import Contest
from .incumbent import Incumbent
from .restriction import Restrictions
from .schedule import Root, Search

# The search ends this share of its time early, or at most these seconds, since HiGHS
# takes a moment to stop and the flows are still to be polished.
_SPARE_SHARE, _MOST_SPARE = 0.02, 2.0
# Making the LP that polishes takes about this long for each entry of the matrix.
_POLISH_SECONDS = 5e-8
# The history gets a line at most each time that the seconds grow by this factor.
_HISTORY_GROWTH = 1.01


@dataclass(frozen=True)
class Request:
    """What a search is asked for. The fields are as in `solve`.

    Attributes:
        began: When the solve did, by `time.perf_counter`.
        known: Checked, and over `to_milp()`.
        deadline: When to be done.
    """

    gap: float
    options: BlockOptions
    callback: Callback | None
    client: object
    began: float
    known: Floats | None
    deadline: Deadline


def with_solution(
    problem: Problem,
    result: Result,
    root: Root,
    recast: Recast | None,
    contest: Contest,
    request: Request,
) -> Result:
    """The result with the best solution found. Ctrl-C and failures keep what there is.

    Args:
        problem, result: What was solved, and its bound.
        root: What is known of the contest's problem.
        recast: If that is a family's form of a MILP.
        contest: It is left here.
        request: The options.
    """
    incumbent = contest.incumbent
    if incumbent.is_proven and result.status is Status.TIME_LIMIT:
        message = "the search ended before the root had converged"
        result = replace(result, status=Status.SOLVED, message=message)
    elif result.status is Status.TIME_LIMIT and contest.has_cut_root:
        result = replace(
            result, message="the root's bound trailed HiGHS's, so it was cut short"
        )
    contest.tell_bound(result.sense.sign * result.bound)
    left = request.deadline.seconds_left
    contest.deadline.shorten(left - min(_SPARE_SHARE * left, _MOST_SPARE))
    watcher = _Watcher(contest, result, request)
    try:
        with contest:
            if not contest.deadline.passed:
                _search(contest, root, request, watcher)
        _polish(incumbent.milp, incumbent, request.deadline)
    except KeyboardInterrupt:
        result = replace(result, status=Status.INTERRUPTED, message="stopped by Ctrl-C")
    except Exception as error:
        message = f"{result.message}; then {type(error).__name__}: {error}"
        result = replace(result, error=error, message=message)
    if watcher.has_stopped:
        message = "the callback asked to stop"
        result = replace(result, status=Status.INTERRUPTED, message=message)
    if contest.highs and contest.highs.has_taken_over:
        note = "the blocks gained little over HiGHS, which had most of the time"
        result = replace(result, message=f"{result.message}; {note}")
    watcher.record()
    if recast:
        incumbent = _in_users_model(problem.to_milp(), incumbent, recast, request)
    return _reported(problem, result, incumbent, watcher.nodes, watcher.history())


def _search(
    contest: Contest, root: Root, request: Request, watcher: "_Watcher"
) -> None:
    search = watcher.search = Search(contest, request.options.one_at_a_time())
    helpers = []
    if request.client is not None and not request.options.solvers:
        from . import remote

        task = contest.problem, request.options, request.gap
        helpers = remote.helpers(request.client, search, *task)
    if not contest.deadline.passed:
        search.run(root, watcher.watch, helpers)


def _polish(milp: BlockMilp, incumbent: Incumbent, deadline: Deadline) -> None:
    """Make the flows of a first-order method exact, by an LP on those in use."""
    values = incumbent.values
    if values is not None and deadline.seconds_left > _POLISH_SECONDS * milp.entries:
        free = ~milp.integer & (values != milp.lower)
        if free.any():
            Restrictions(milp).solve(free, values, incumbent.offer, deadline)


def _in_users_model(
    milp: BlockMilp, found: Incumbent, recast: Recast, request: Request
) -> Incumbent:
    """A family's solution and bound, checked again in the MILP that it came from."""
    incumbent = Incumbent(milp, request.gap, Deadline())
    incumbent.cap(found.ceiling)
    if request.known is not None:
        incumbent.offer(request.known)
    if found.values is not None:
        incumbent.offer(recast.milp_values(found.values))
    incumbent.raise_floor(min(found.floor, found.cost))
    return incumbent


def _reported(
    problem: Problem,
    result: Result,
    incumbent: Incumbent,
    nodes: int,
    history: SearchHistory,
) -> Result:
    if incumbent.values is None:
        if incumbent.is_proven:
            message = "the search has shown that there is no solution"
            return replace(result, status=Status.INFEASIBLE, message=message)
        message = f"{result.message}; no feasible solution was found"
        return replace(result, message=message)
    # Copies of shared variables are no part of the user's model.
    own = problem if isinstance(problem, BlockMilp) else incumbent.milp
    sign = result.sense.sign
    values = incumbent.values[: own.costs.size]
    first = own.first_stage.tolist() if own is problem else []
    solution = Solution(
        first_stage={own.variable_names[j]: float(values[j]) for j in first},
        objective=sign * incumbent.cost + 0.0,
        bound=sign * incumbent.bound + 0.0,
        gap=incumbent.gap,
        optimal=incumbent.gap <= OPTIMAL_GAP,
        nodes=nodes,
        values=values,
        variable_names=own.variable_names,
        history=history,
    )
    return replace(result, solution=solution)


class _Watcher:
    """Keeps the history of a search, and tells the callback of it."""

    def __init__(self, contest: Contest, root: Result, request: Request) -> None:
        self._contest = contest
        self.search: Search | None = None
        self._root = root
        self._request = request
        self._lines: list[tuple[float, int, float, float]] = []
        self.has_stopped = False
        self.record()

    @property
    def nodes(self) -> int:
        return self.search.nodes if self.search else 1

    def _line(self) -> tuple[float, int, float, float]:
        incumbent = self._contest.incumbent
        sign = self._root.sense.sign
        seconds = time.perf_counter() - self._request.began
        return (seconds, self.nodes, sign * incumbent.bound, sign * incumbent.cost)

    def record(self) -> None:
        self._lines.append(self._line())

    def watch(self) -> None:
        seconds, nodes, bound, objective = self._line()
        last = self._lines[-1]
        if seconds >= _HISTORY_GROWTH * last[0] or objective != last[3]:
            self.record()
        if self._request.callback is None or self.has_stopped:
            return
        root = self._root
        progress = Progress(
            root.iterations,
            root.oracle_calls,
            seconds,
            bound,
            root.multipliers,
            nodes,
            objective if math.isfinite(objective) else None,
            self._contest.incumbent.gap,
        )
        reply = self._request.callback(progress)
        if reply is True or reply is np.True_:
            self.has_stopped = True
            self._contest.deadline.halt()

    def history(self) -> SearchHistory:
        seconds, nodes, bound, objective = np.array(self._lines).T.copy()
        return SearchHistory(seconds, nodes.astype(np.int64), bound, objective)
