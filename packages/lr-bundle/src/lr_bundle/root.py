"""Maximising the Lagrangian of a whole problem."""

import logging
import math
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, cast

import lr_instances
from lr_instances import InputError, Problem, Sense
from lr_instances.arrays import Floats
from lr_instances.errors import printable
from lr_oracles.clock import Deadline
from lr_oracles.families import lagrangian
from lr_oracles.options import BlockOptions
from lr_oracles.protocols import Oracle, Recalling, offers

from .choice import choose
from .cluster import on_workers
from .dual.driver import Callback, Driver
from .dual.eta import EtaRule
from .dual.loop import Method, State, maximise
from .dual.stopping import Criterion
from .result import Progress, Result, SavedColumns, Status
from .starts import Start, earlier_result, set_starts
from .warm import columns_of

if TYPE_CHECKING:
    from lr_instances.families.recognition import Recast

logger = logging.getLogger("lr_bundle")


@dataclass(frozen=True)
class Settings:
    """The options of `solve` that bear on the root.

    Attributes:
        start: With any file or model loaded.
        criterion: With its target in the user's sense.
        began: When the solve did, by `time.perf_counter`.
    """

    method: str | Method
    start: Start
    eta: str | float | EtaRule | None
    criterion: Criterion
    options: BlockOptions
    callback: Callback | None
    client: object
    began: float
    has_time_limit: bool

    @property
    def has_default_method(self) -> bool:
        return self.method == "auto" and self.eta is None

    @property
    def is_default(self) -> bool:
        is_auto = isinstance(self.start, str) and self.start == "auto"
        return is_auto and self.has_default_method


def recast_of(problem: Problem | Oracle, options: BlockOptions) -> "Recast | None":
    """A MILP as the family's problem that it is, if it is one."""
    # Asking the families first spares them the loading of scipy.
    families = (
        lr_instances.NetworkDesign,
        lr_instances.Assignment,
        lr_instances.UnitCommitment,
    )
    if options.solvers or isinstance(problem, families):
        return None
    from lr_instances.families.recognition import recognise

    return recognise(problem) if isinstance(problem, lr_instances.BlockMilp) else None


class RootSolve:
    """One maximisation, set up and ready to run.

    Args:
        given: A problem or an oracle.
        settings, threads, deadline: The options.
        wants_mix: Whether to give the convexified solution.

    Attributes:
        found: With default settings, the family's problem that a MILP is, if any.
        recast: If a MILP is solved as a family's problem, since nothing would tell.
        driver: For that problem.
        state, mix: The method's last, and its mix over that problem, once it has run.
    """

    def __init__(
        self,
        given: Problem | Oracle,
        settings: Settings,
        threads: int,
        deadline: Deadline,
        wants_mix: bool,
    ) -> None:
        self._given = given
        self._settings = settings
        self._wants_mix = wants_mix
        self.found = recast_of(given, settings.options) if settings.is_default else None
        self.recast = self.found if self.found and self.found.is_exact else None
        solved = self.recast.problem if self.recast else given
        client = settings.client
        runner = None if client is None else partial(on_workers, client)
        options = replace(settings.options, runner=runner)
        self._problem, oracle = _problem_and_oracle(solved, threads, options, deadline)

        criterion = settings.criterion
        if criterion.target is not None:
            sign = Sense(getattr(oracle, "sense", Sense.MIN)).sign
            criterion = replace(criterion, target=sign * criterion.target)
        callback = settings.callback
        if self.recast and callback:
            callback = partial(_tell_in_users_rows, callback, self.recast)
        # Columns are worth saving where they are dear to find again.
        self._saves_columns = offers(oracle, Recalling) and getattr(
            oracle, "is_slow", False
        )
        keeps_columns = wants_mix or self._saves_columns
        self.driver = Driver(
            oracle, criterion, deadline, callback, keeps_columns=keeps_columns
        )
        self.driver.began = settings.began
        if wants_mix and not self.driver.recoverable:
            raise InputError("a solution needs a problem, not an oracle")
        self.state: State | None = None
        self.mix: Floats | None = None

    def run(self) -> Result:
        """The result, in the rows and variables that the user gave."""
        driver = self.driver
        problem = self._problem
        start = self._settings.start
        name, method = choose(self._settings.method, self._settings.eta, driver.oracle)
        names = (
            problem.to_milp().variable_names if problem and self._saves_columns else ()
        )
        if self._saves_columns and (earlier := earlier_result(start, problem)):
            driver.memory.earlier = columns_of(earlier, names)

        def begin(driver: Driver) -> State:
            set_starts(start, driver, problem)
            return method.start(driver)

        ending = maximise(begin, driver)
        if ending.error:
            logger.warning("The solve ended early, on %s", printable(ending.message))
        self.state = None if ending.error else ending.state
        self.mix = ending.convexified(driver) if self._wants_mix else None
        columns = driver.memory.columns() if self._saves_columns else None
        is_infeasible = ending.status is Status.INFEASIBLE
        result = Result(
            name=problem.name if problem else "oracle",
            sense=driver.sense,
            method=name,
            decomposition=getattr(self._given, "decomposition_name", ""),
            status=ending.status,
            message=ending.message,
            bound=driver.sense.sign * ending.bound(driver) + 0.0,
            relaxation_gap=math.inf if is_infeasible else driver.bracket.gap,
            iterations=driver.iterations,
            oracle_calls=driver.calls,
            multipliers=driver.users(driver.multipliers),
            multiplier_names=problem.multiplier_names if problem else (),
            history=driver.history(),
            error=ending.error,
            convexified=self.mix,
            columns=None if columns is None else SavedColumns(names, columns),
            seconds=driver.seconds,
        )
        if self.recast:
            return _in_users_terms(result, cast(Problem, self._given), self.recast)
        return result


def _tell_in_users_rows(
    callback: Callback, recast: "Recast", progress: Progress
) -> object:
    multipliers = recast.milp_multipliers(progress.multipliers)
    return callback(replace(progress, multipliers=multipliers))


def _in_users_terms(result: Result, milp: Problem, recast: "Recast") -> Result:
    mix = result.convexified
    return replace(
        result,
        multipliers=recast.milp_multipliers(result.multipliers),
        multiplier_names=milp.multiplier_names,
        convexified=None if mix is None else recast.milp_values(mix),
    )


def _problem_and_oracle(
    given: Problem | Oracle, threads: int, options: BlockOptions, deadline: Deadline
) -> tuple[Problem | None, Oracle]:
    if hasattr(given, "to_milp"):
        problem = cast(Problem, given)
        return problem, lagrangian(problem, threads, options, deadline)
    if not isinstance(given, Oracle):
        raise InputError(
            f"{type(given).__name__} is neither a problem, as from lr_instances.read, "
            "nor an oracle (lower, upper, evaluate)"
        )
    if options.solvers:
        raise InputError("block solvers need a problem, not an oracle")
    return None, given
