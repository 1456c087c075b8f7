"""Multipliers for one problem."""

from functools import cache, partial
from os import PathLike
from pathlib import Path

import psutil
import torch

from lr_bundle.starts import Predictor
from lr_instances import InputError, Problem
from lr_instances.arrays import Floats
from lr_oracles.batch import BatchedOracle

from .model_files import read_model
from .networks.corrector import Corrector
from .networks.parts import Network
from .networks.thesis import RowMlp, ThesisGnn

_SHIPPED = {
    "network design": "network.safetensors",
    "assignment": "assignment.safetensors",
}
_KINDS: dict[str, type[Network]] = {
    kind.__name__: kind for kind in (Corrector, ThesisGnn, RowMlp)
}


def load_model(path: str | PathLike[str]) -> Network:
    """The network in a model file, on the CPU and ready to predict.

    Raises:
        InputError: If the file is missing, damaged, or of another kind.
    """
    return read_model(path, _KINDS.__getitem__, "lr-gnn")


@cache
def _shipped(family: str) -> Network:
    if family not in _SHIPPED:
        raise InputError(
            f"no model is shipped for the family {family!r}; "
            "train one with `lr-gnn fit`, and give it as gnn:PATH"
        )
    return load_model(Path(__file__).parent / "models" / _SHIPPED[family])


def _check_memory(needed: int, device: torch.device) -> None:
    if device.type == "cuda":
        free, _ = torch.cuda.mem_get_info(device)
    else:
        free = psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"the graph needs about {needed / 1e9:.1f} GB of memory, "
            f"and {free / 1e9:.1f} GB are free; use the start 'auto'"
        )


def candidates(problem: Problem, network: Network | None = None) -> Floats:
    """A network's predictions, without calling the oracle.

    Args:
        problem: Whose multipliers to predict.
        network: By default, the shipped one for the problem's family.

    Returns:
        An array of shape (candidates, multipliers), in the user's units and sense.
    """
    network = network or _shipped(str(problem.describe()["family"]))
    device = next(network.parameters()).device
    _check_memory(network.bytes_per_entry() * problem.entries, device)

    was_training = network.training
    try:
        network.eval()
        with torch.inference_mode():
            points: Floats = network(network.graph(problem).to(device)).cpu().numpy()
    finally:
        network.train(was_training)
    return problem.sense.sign * points


def predict(
    problem: Problem, model: Network | str | PathLike[str] | None = None
) -> Floats:
    """Predict a problem's multipliers.

    Args:
        problem: Any problem that the model serves.
        model: A network or a model file. By default, the shipped model for network
            design or assignment.

    Returns:
        A vector in the user's units and sense. Of a network that samples, it is the
        sample with the best bound.
    """
    if model is not None and not isinstance(model, Network):
        model = load_model(model)
    points = candidates(problem, model)
    best = 0
    if len(points) > 1:
        oracle = BatchedOracle([problem])
        best = int(oracle(torch.from_numpy(problem.sense.sign * points)).argmax())
    multipliers: Floats = points[best]
    return multipliers


def predictor(path: str | None) -> Predictor:
    """The start `gnn`, or `gnn:PATH`."""
    return partial(candidates, network=None if path is None else load_model(path))
