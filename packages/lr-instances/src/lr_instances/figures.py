"""Making and saving matplotlib's figures, which need the `plot` extra."""

from pathlib import Path
from typing import TYPE_CHECKING

from .atomic import replacing
from .errors import InputError, missing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float, package: str = "lr-bundle") -> "Figure":
    """A figure of so many inches, or else advice to install that package's extra."""
    try:
        from matplotlib.figure import Figure
    except ModuleNotFoundError:
        raise InputError(missing("plots need matplotlib", f"{package}[plot]")) from None
    return Figure((width, height), layout="constrained")


def check_picture(path: Path, package: str = "lr-bundle") -> None:
    """Refuse a name whose ending is no type that matplotlib can write."""
    types = new_figure(1, 1, package).canvas.get_supported_filetypes()
    if path.suffix[1:].lower() not in types:
        raise InputError(
            f"{path}: a plot's name must end in its type, such as .png, .svg or .pdf"
        )


def save_figure(figure: "Figure", path: Path) -> None:
    """Write the type that the name ends in. The file appears whole or not at all."""
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=130)
