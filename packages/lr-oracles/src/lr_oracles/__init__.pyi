from .families import make_oracle
from .milp.runners import BlockOptions
from .protocols import (
    RAY,
    Capped,
    Cuts,
    Evaluation,
    Hunt,
    Hunter,
    InfeasibleError,
    Oracle,
    Proximal,
    Recoverable,
    Scaled,
    Separable,
    Splitting,
    Startable,
)
from .relaxation import Relaxation, lp_relaxation

__all__ = [
    "RAY",
    "BlockOptions",
    "Capped",
    "Cuts",
    "Evaluation",
    "Hunt",
    "Hunter",
    "InfeasibleError",
    "Oracle",
    "Proximal",
    "Recoverable",
    "Relaxation",
    "Scaled",
    "Separable",
    "Splitting",
    "Startable",
    "lp_relaxation",
    "make_oracle",
]
