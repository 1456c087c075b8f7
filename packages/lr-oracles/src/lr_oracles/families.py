"""The Lagrangian for each family of problems."""

import numba

import lr_instances
from lr_instances import InputError, Problem

from .clock import Deadline
from .lagrangian import Lagrangian
from .options import BlockOptions


def default_threads() -> int:
    """One for each core that this process may use."""
    return int(numba.config.NUMBA_DEFAULT_NUM_THREADS)  # type: ignore[attr-defined]


def make_oracle(
    problem: Problem,
    threads: int | None = None,
    blocks: BlockOptions | None = None,
    time_limit: float | None = None,
) -> Lagrangian:
    """The Lagrangian function of a problem, turned so that it is concave.

    Args:
        problem: Of any family.
        threads: The most to use; by default one a core. Values don't depend on it.
        blocks: How the blocks of a MILP are solved.
        time_limit: The seconds after which MIP blocks give whatever bound they have.
    """
    return lagrangian(problem, threads, blocks or BlockOptions(), Deadline(time_limit))


def lagrangian(
    problem: Problem, threads: int | None, options: BlockOptions, deadline: Deadline
) -> Lagrangian:
    """`make_oracle`, with a deadline that the caller shares."""
    if threads is None:
        threads = default_threads()
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    # A family's modules load only when it is met, so that a short run stays short.
    # Its own Lagrangian fuses the reduced costs with its blocks' kernel.
    if isinstance(problem, lr_instances.NetworkDesign) and not options.solvers:
        from .network.oracle import NetworkOracle

        return NetworkOracle(problem, threads)
    if isinstance(problem, lr_instances.Assignment) and not options.solvers:
        from .assignment.oracle import AssignmentOracle

        return AssignmentOracle(problem, threads)
    if isinstance(problem, lr_instances.UnitCommitment) and not options.solvers:
        from .blocks.units.fleet import suits_kernels
        from .commitment.oracle import CommitmentOracle

        if suits_kernels(problem):
            return CommitmentOracle(problem, threads)
    from .milp.oracle import MilpOracle

    milp = problem if isinstance(problem, lr_instances.BlockMilp) else problem.to_milp()
    return MilpOracle(milp, threads, options, deadline)
