from .data import ProblemData
from .learner import BestModel
from .lp_graphs import to_graph
from .model_files import save_model
from .networks.corrector import Corrector
from .networks.parts import Network
from .networks.row_mlp import RowMlp
from .networks.thesis import GasseGnn, NairGnn, ThesisGnn
from .prediction import load_model, predict
from .training import BoundModule

__all__ = [
    "BestModel",
    "BoundModule",
    "Corrector",
    "GasseGnn",
    "NairGnn",
    "Network",
    "ProblemData",
    "RowMlp",
    "ThesisGnn",
    "load_model",
    "predict",
    "save_model",
    "to_graph",
]
