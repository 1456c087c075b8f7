"""Models as safetensors files, with their settings and a format version. Nothing is ever unpickled."""

import json
from os import PathLike
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from lr_instances import InputError
from lr_instances.atomic import replacing
from lr_instances.errors import naming

from .networks.corrector import Corrector
from .networks.parts import Network

FORMAT_VERSION = "1"


def _kind(name: str) -> type[Network]:
    if name == Corrector.__name__:
        return Corrector
    from .networks.thesis import RowMlp, ThesisGnn

    return {ThesisGnn.__name__: ThesisGnn, RowMlp.__name__: RowMlp}[name]  # type: ignore[return-value]


def save_model(network: Network, path: str | PathLike[str]) -> None:
    """The file appears whole or not at all."""
    facts = {"format_version": FORMAT_VERSION, "kind": type(network).__name__, "settings": json.dumps(network.settings)}
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(safetensors.torch.save({k: v.cpu() for k, v in network.state_dict().items()}, facts))


def load_model(path: str | PathLike[str]) -> Network:
    """The network, on the CPU and ready to predict. Every weight must be there, fit, and be finite."""
    with naming(path):
        try:
            with safetensors.safe_open(path, "pt") as file:
                facts = file.metadata() or {}
                weights = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            if facts["format_version"] != FORMAT_VERSION:
                raise InputError(f"has format version {facts['format_version']}; this release reads {FORMAT_VERSION}")
            # Sizes that the settings claim take no memory until the weights have borne them out.
            with torch.device("meta"):
                network = _kind(facts["kind"])(**json.loads(facts["settings"]))
            network.load_state_dict(weights, assign=True)
        except InputError:
            raise
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            raise InputError(f"is no lr-gnn model, or is damaged ({cause})") from None
        if not all(weight.dtype == torch.float32 and weight.isfinite().all() for weight in weights.values()):
            raise InputError("is damaged: its weights are not all finite float32")
        return network.eval()
