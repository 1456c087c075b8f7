from .data import ProblemData
from .model_files import load_model, save_model
from .networks.corrector import Corrector
from .networks.thesis import RowMlp, ThesisGnn
from .prediction import predict
from .training import BestModel, BoundModule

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
