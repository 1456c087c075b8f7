"""How kernels are compiled.

Kernels fill arrays that they are given and never return one: boxing an array runs Python code,
where a pending Ctrl-C would surface as a SystemError.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def _compiled(function: F, fastmath: bool | set[str]) -> F:
    options = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(F, cast(Any, numba.njit)(function, fastmath=fastmath, **options))


def kernel(function: F) -> F:
    """Compile with strict IEEE arithmetic."""
    return _compiled(function, False)


def summing_kernel(function: F) -> F:
    """Compile with leave to reorder sums, which lets them use vector instructions."""
    return _compiled(function, {"reassoc", "contract", "nsz"})
