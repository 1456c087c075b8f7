"""Models as safetensors files, with their settings and a format version.

Nothing is ever unpickled.
"""

import json
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import safetensors
import safetensors.torch
import torch

from lr_instances import InputError
from lr_instances.atomic import replacing
from lr_instances.errors import naming

FORMAT_VERSION = "1"
# Far above any useful size, and so low that a model file can't make its reader hang.
_LARGEST_SETTING = 4096


class Model(torch.nn.Module):
    """A module that its class and its `settings` rebuild.

    The names of a subclass's layers and parameters are the keys of its files, so they
    can't change.

    Args:
        settings: The subclass's arguments, which JSON must be able to hold.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        for name, value in settings.items():
            if type(value) is int and not 1 <= value <= _LARGEST_SETTING:
                raise InputError(
                    f"{name} must be from 1 to {_LARGEST_SETTING}, not {value}"
                )
        self.settings = settings


M = TypeVar("M", bound=Model)


def is_placeholder(weight: torch.Tensor) -> bool:
    """Whether a file's weight will replace this one, which then needs no first value.

    Arithmetic on a placeholder would load torch's compiler, which takes a second.
    """
    return weight.is_meta


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write a model file, which appears whole or not at all.

    Args:
        model: A network of `lr_gnn` or a policy of `lr_bundlenet`, on any device.
        path: The file. One that exists is replaced.
    """
    metadata = {
        "format_version": FORMAT_VERSION,
        "kind": type(model).__name__,
        "settings": json.dumps(model.settings),
    }
    weights = {name: weight.cpu() for name, weight in model.state_dict().items()}
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(safetensors.torch.save(weights, metadata))


def read_model(
    path: str | PathLike[str],
    kind_named: Callable[[str], type[M]],
    package: str,
    *,
    is_trusted: bool = False,
) -> M:
    """The model in a file, on the CPU and ready to run.

    Args:
        path: A file from `save_model`.
        kind_named: From a class's name to the class. It raises KeyError for any other.
        package: Whose model it should be, for the message if it isn't.
        is_trusted: Whether the user named the class. It is then built in full, since it
            may hold tensors that no file does.

    Raises:
        InputError: Unless every weight is there, fits, and is finite.
    """
    with naming(path):
        try:
            metadata, weights = _read_file(path)
            version = metadata["format_version"]
            if version != FORMAT_VERSION:
                raise InputError(
                    f"has format version {version}; this release reads {FORMAT_VERSION}"
                )
            kind = kind_named(metadata["kind"])
            # The sizes that the settings claim take no memory until the weights have
            # borne them out.
            with torch.device("cpu" if is_trusted else "meta"):
                model = kind(**json.loads(metadata["settings"]))
            model.load_state_dict(weights, assign=True)
        except InputError:
            raise
        except (
            safetensors.SafetensorError,
            KeyError,
            TypeError,
            ValueError,
            RuntimeError,
        ) as error:
            one_line = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(
                f"is no {package} model, or is damaged ({one_line[:200]})"
            ) from None

        for weight in weights.values():
            is_count = is_trusted and not weight.is_floating_point()
            if not (
                is_count or (weight.dtype == torch.float32 and weight.isfinite().all())
            ):
                raise InputError("is damaged: its weights are not all finite float32")
        return model.eval()


def _read_file(
    path: str | PathLike[str],
) -> tuple[dict[str, str], dict[str, torch.Tensor]]:
    # Python opens it first, since its errors say what is wrong with a path.
    with Path(path).open("rb"), safetensors.safe_open(path, "pt") as file:
        names = file.keys()
        # Copies, so that the model doesn't stay mapped to the file.
        weights = {name: file.get_tensor(name).clone() for name in names}
        return file.metadata() or {}, weights
