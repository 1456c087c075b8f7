from .assignment import Assignment
from .errors import InputError
from .files import read, read_all, write
from .generators import random_assignment, random_network
from .highs import from_highs
from .milp import BlockMilp
from .network import NetworkDesign
from .problem import Problem
from .sense import Sense

__all__ = [
    "Assignment",
    "BlockMilp",
    "InputError",
    "NetworkDesign",
    "Problem",
    "Sense",
    "from_highs",
    "random_assignment",
    "random_network",
    "read",
    "read_all",
    "write",
]
