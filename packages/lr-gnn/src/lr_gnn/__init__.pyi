from .data import ProblemData
from .learner import BestModel
from .model_files import save_model
from .networks.corrector import Corrector
from .networks.thesis import RowMlp, ThesisGnn
from .prediction import load_model, predict
from .training import BoundModule

__all__ = [
    "BestModel",
    "BoundModule",
    "Corrector",
    "ProblemData",
    "RowMlp",
    "ThesisGnn",
    "load_model",
    "predict",
    "save_model",
]
