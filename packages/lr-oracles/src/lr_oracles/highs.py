"""The one place that runs HiGHS. It owns the threads, time limits and interruption.

HiGHS ties a count of threads to the thread that first runs it, and fails there on
any other count. So it runs only on threads of ours, each with a count of 1, and the
caller's own use of HiGHS neither disturbs it nor is disturbed.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar, cast

import highspy
import numpy as np

from lr_instances.arrays import Bools, Floats
from lr_instances.highs import quiet_highs

from .clock import Deadline
from .rows import Rows

T = TypeVar("T")
Outcome = highspy.HighsModelStatus

_SET_UP_SECONDS = 2e-6

_this_thread = threading.local()
_running: dict[highspy.Highs, Deadline] = {}


def claim_thread() -> None:
    """Let HiGHS run on this thread, which must be a new one."""
    _this_thread.is_ours = True


class Workers:
    """Threads on which HiGHS may run, while the caller's stays free for Ctrl-C."""

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, initializer=claim_thread)

    def run(
        self,
        tasks: Sequence[Callable[[], T]],
        deadline: Deadline,
        watch: Callable[[], None] | None = None,
    ) -> list[T]:
        """The tasks' results, in order.

        A failure or Ctrl-C halts `deadline`, which the tasks must obey, and is raised
        once they have all ended. Meanwhile this thread calls any `watch`, ever less
        often, up to ten times a second. One task stays on a thread that is ours.
        """
        if len(tasks) == 1 and not watch and getattr(_this_thread, "is_ours", False):
            return [tasks[0]()]
        # Ctrl-C within `submit` would lose a task's future, so none begins before all
        # have one.
        gate: Future[None] = Future()

        def begin(task: Callable[[], T]) -> T:
            gate.result()
            return task()

        futures = []
        try:
            for task in tasks:
                futures.append(self._pool.submit(begin, task))
            gate.set_result(None)
            pause = 0.005
            while True:
                timeout = pause if watch else None
                done, running = wait(futures, timeout, "FIRST_EXCEPTION")
                for future in done:
                    future.result()
                if not (running and watch):
                    return [future.result() for future in futures]
                watch()
                stop_overdue_models()
                pause = min(1.2 * pause, 0.1)
        except BaseException:
            deadline.halt()
            gate.cancel()
            started = [future for future in futures if not future.cancel()]
            while wait(started, timeout=0.01).not_done:
                stop_overdue_models()
            raise


def stop_overdue_models() -> None:
    """A callback would slow each simplex iteration, so the limit is lowered instead."""
    for model, deadline in _running.copy().items():
        if deadline.passed:
            model.setOptionValue("time_limit", 0.0)


def new_model(
    rows: Rows, lower: Floats, upper: Floats, integer: Bools | None = None
) -> highspy.Highs:
    """A model to minimise, with costs of 0. Without `integer` it is an LP."""
    model = quiet_highs()
    model.passModel(
        lower.size,
        rows.lower.size,
        rows.entries.size,
        int(highspy.MatrixFormat.kRowwise),
        int(highspy.ObjSense.kMinimize),
        0.0,
        np.zeros(lower.size),
        lower,
        upper,
        rows.lower,
        rows.upper,
        rows.starts.astype(np.int32),
        rows.columns.astype(np.int32),
        rows.entries,
        np.zeros(lower.size, np.int32) if integer is None else integer.astype(np.int32),
    )
    # Its simplex methods can cycle.
    pivots = 10_000 + 100 * (lower.size + rows.lower.size)
    if integer is None:
        model.setOptionValue("simplex_iteration_limit", min(pivots, 2**31 - 1))
    return model


def set_up_seconds(entries: int, shape: tuple[int, ...]) -> float:
    """About how long HiGHS can't be stopped at the start of an LP of that size."""
    return _SET_UP_SECONDS * (entries + sum(shape))


def run_lp(model: highspy.Highs, deadline: Deadline) -> Outcome:
    """Solve a linear program, from its last basis if it has one."""
    outcome = _run(model, deadline)
    if outcome in _LOST:
        # The last basis can mislead the simplex method.
        model.clearSolver()
        outcome = _run(model, deadline)
    return outcome


def run_mip(model: highspy.Highs, deadline: Deadline) -> Outcome:
    """Solve a model that has not been run before, and may have integers."""
    model.cbMipInterrupt.subscribe(lambda event: event.interrupt(deadline.passed))
    return _run(model, deadline)


def set_sides(model: highspy.Highs, lower: Floats, upper: Floats) -> None:
    """Change the sides of all rows."""
    rows = np.arange(lower.size, dtype=np.int32)
    # highspy's stubs lack this method, and those for the rays.
    cast(Any, model).changeRowsBounds(rows.size, rows, lower, upper)


def solution(model: highspy.Highs) -> Floats | None:
    """The point that HiGHS takes for feasible, if it has one."""
    feasible = highspy.SolutionStatus.kSolutionStatusFeasible
    if model.getInfo().primal_solution_status != feasible:
        return None
    return np.array(model.getSolution().col_value)


def infeasibility_ray(model: highspy.Highs, deadline: Deadline) -> Floats | None:
    """The row duals that HiGHS offers as proof that an LP has no solution."""
    # Finding them may solve the LP again.
    _, found, ray = _on_our_thread(cast(Any, model).getDualRay, model, deadline)
    return ray if found else None


def unbounded_ray(model: highspy.Highs, deadline: Deadline) -> Floats | None:
    """The direction that HiGHS offers as proof that an LP is unbounded."""
    _, found, ray = _on_our_thread(cast(Any, model).getPrimalRay, model, deadline)
    # From the basis that it ended with, HiGHS may call a bounded LP unbounded too.
    model.clearSolver()
    return ray if found and ray.any() else None


def _run(model: highspy.Highs, deadline: Deadline) -> Outcome:
    _on_our_thread(model.run, model, deadline)
    return model.getModelStatus()


def _on_our_thread(
    work: Callable[[], T], model: highspy.Highs, deadline: Deadline
) -> T:
    if not getattr(_this_thread, "is_ours", False):
        own = Deadline(parent=deadline)
        return Workers(1).run([lambda: _on_our_thread(work, model, own)], own)[0]
    # The limit counts all the runs of a model.
    limit = model.getRunTime() + max(deadline.seconds_left, 0.0)
    model.setOptionValue("time_limit", limit)
    model.setOptionValue("threads", 1)
    _running[model] = deadline
    try:
        return work()
    finally:
        del _running[model]


_LOST = Outcome.kUnknown, Outcome.kSolveError, Outcome.kNotset
