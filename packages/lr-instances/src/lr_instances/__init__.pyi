from .adapters.highs import from_highs
from .adapters.linopy import from_linopy
from .adapters.pulp import from_pulp
from .adapters.pyomo import from_pyomo
from .datasets.assignments import random_assignment
from .datasets.commitments import random_commitment
from .datasets.networks import random_network
from .datasets.splits import Dataset, dataset
from .errors import InputError
from .families.assignment import Assignment
from .families.commitment.problem import UnitCommitment
from .families.network import NetworkDesign
from .families.stochastic import two_stage
from .files import read, read_all, write
from .milp import BlockMilp
from .model import Model
from .problem import Problem
from .sense import Sense

__all__ = [
    "Assignment",
    "BlockMilp",
    "Dataset",
    "InputError",
    "Model",
    "NetworkDesign",
    "Problem",
    "Sense",
    "UnitCommitment",
    "dataset",
    "from_highs",
    "from_linopy",
    "from_pulp",
    "from_pyomo",
    "random_assignment",
    "random_commitment",
    "random_network",
    "read",
    "read_all",
    "two_stage",
    "write",
]
