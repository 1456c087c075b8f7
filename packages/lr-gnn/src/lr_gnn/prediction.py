"""Multipliers for one problem."""

import pkgutil
import re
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
from .networks.parts import Network

_SHIPPED = {
    "network design": "network.safetensors",
    "assignment": "assignment.safetensors",
}
# A file names its kind, but only one of these is ever imported for it.
_KINDS = {
    "Corrector": "corrector",
    "RowMlp": "row_mlp",
    "ThesisGnn": "thesis",
    "GasseGnn": "thesis",
    "NairGnn": "thesis",
}


def load_model(
    path: str | PathLike[str], kind: type[Network] | str | None = None
) -> Network:
    """The network in a model file, on the CPU and ready to predict.

    Args:
        path: From `save_model` or from training.
        kind: For a network of your own, its class, or that as "module.Class".

    Raises:
        InputError: If the file is missing, damaged, or of another kind.
    """
    named = _named_class(kind) if isinstance(kind, str) else kind

    def class_of(name: str) -> type[Network]:
        if named is not None:
            if named.__name__ != name:
                raise InputError(f"holds a {name[:80]!r}, not a {named.__name__}")
            return named
        if name not in _KINDS:
            raise InputError(
                f"is no lr-gnn model, but a {name[:80]!r}; if that class is yours, "
                "name it, as in gnn:PATH@module.Class or --model.network module.Class"
            )
        return _named_class(f"{__package__}.networks.{_KINDS[name]}.{name}")

    return read_model(path, class_of, "lr-gnn", is_trusted=named is not None)


def _named_class(path: str) -> type[Network]:
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"the class {path} can't be imported: {error}") from None
    if not (isinstance(found, type) and issubclass(found, Network)):
        raise InputError(f"{path} is no subclass of lr_gnn.Network")
    return found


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
    """The start `gnn`, `gnn:PATH` or `gnn:PATH@module.Class`."""
    if path is None:
        return candidates
    found = None if Path(path).exists() else re.fullmatch(r"(.+)@([\w.]+)", path)
    network = load_model(found[1], found[2]) if found else load_model(path)
    return partial(candidates, network=network)
