from .families import make_oracle
from .milp.runners import BlockOptions
from .protocols import (
    RAY,
    Capped,
    Cuts,
    Evaluation,
    InfeasibleError,
    Oracle,
    Proximal,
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
    "InfeasibleError",
    "Oracle",
    "Proximal",
    "Relaxation",
    "Scaled",
    "Separable",
    "Splitting",
    "Startable",
    "lp_relaxation",
    "make_oracle",
]
