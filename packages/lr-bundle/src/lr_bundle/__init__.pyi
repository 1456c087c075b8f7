from .comparison.table import compare
from .eta import EtaRule, EtaStrategy, Step
from .methods.bundle import Bundle
from .methods.cutting_planes import Kelley, TrustRegion
from .methods.primal_dual import PrimalDual
from .methods.subgradient import Adam, Polyak, Subgradient, Volume
from .optima import dual_optimum
from .plots import plot, plot_gaps, plot_solution
from .result import History, Progress, Result, Solution, Status
from .solver import solve
from .storage import load, load_all, save, save_solution

__all__ = [
    "Adam",
    "Bundle",
    "EtaRule",
    "EtaStrategy",
    "History",
    "Kelley",
    "Polyak",
    "PrimalDual",
    "Progress",
    "Result",
    "Solution",
    "Status",
    "Step",
    "Subgradient",
    "TrustRegion",
    "Volume",
    "compare",
    "dual_optimum",
    "load",
    "load_all",
    "plot",
    "plot_gaps",
    "plot_solution",
    "save",
    "save_solution",
    "solve",
]
