"""The oracle for each family of problems."""

import numba

import lr_instances
from lr_instances import InputError, Problem

from .parts import BlockOracle


def make_oracle(problem: Problem, threads: int | None = None) -> BlockOracle:
    """The Lagrangian function of a problem, turned so that it is concave.

    It uses up to `threads` threads where they pay, by default one a core. Values don't depend on it.
    """
    if threads is None:
        threads = int(numba.config.NUMBA_DEFAULT_NUM_THREADS)  # type: ignore[attr-defined]
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    # A family's modules load only when it is met, so that a short run doesn't pay for the others.
    if isinstance(problem, lr_instances.NetworkDesign):
        from .network.oracle import NetworkOracle

        return NetworkOracle(problem, threads)
    if isinstance(problem, lr_instances.Assignment):
        from .assignment import AssignmentOracle

        return AssignmentOracle(problem, threads)
    raise InputError(f"{type(problem).__name__} is no problem that has an oracle")
