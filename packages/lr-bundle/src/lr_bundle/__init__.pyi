from . import methods
from .app.plots import plot, plot_gaps, plot_solution
from .comparison.table import compare
from .optima import dual_optimum
from .result import History, Progress, Result, SearchHistory, Solution, Status
from .solver import solve
from .storage import load, load_all, save, save_solution
from .tables import market, save_tables

__all__ = [
    "History",
    "Progress",
    "Result",
    "SearchHistory",
    "Solution",
    "Status",
    "compare",
    "dual_optimum",
    "load",
    "load_all",
    "market",
    "methods",
    "plot",
    "plot_gaps",
    "plot_solution",
    "save",
    "save_solution",
    "save_tables",
    "solve",
]
