"""What `lr-instances detect` does."""

from pathlib import Path

from .atomic import check_writable
from .detection.search import Detection
from .drawing import draw_matrix
from .errors import InputError, naming, printable
from .figures import check_picture, new_figure, save_figure
from .files import companions, dec_paths, read_model, write_files
from .formats import dec
from .milp import BlockMilp

_MOST_LISTED = 5


def detect(
    path: Path, pick: int | None, out: Path | None, picture: Path | None
) -> None:
    """List a model's best decompositions, and write and draw one.

    Args:
        path: An MPS or LP file.
        pick: Which to take, counting from 1. By default the first, if it is of use.
        out: Its .dec file. By default that is beside the model, unless one is there.
        picture: Where to draw it.
    """
    if picture:
        check_picture(picture, "lr-instances")
        check_writable(picture, [path, *companions(path), *filter(None, [out])])
    if out:
        check_writable(out, [path])
    model = read_model(path)
    detection = Detection(model, is_thorough=True)
    listed = detection.candidates[:_MOST_LISTED]
    if pick is not None and pick not in range(1, len(listed) + 1):
        raise InputError(f"{path}: --pick is {pick}, but {len(listed)} were found")

    _say(f"{path.name}: {model.rows:,} rows, {model.variables:,} variables")
    for number, candidate in enumerate(listed, 1):
        solvers = ", ".join(f"{n:,} {kind}" for kind, n in candidate.solvers.items())
        blocks = f"{candidate.decomposition.blocks:,} blocks ({solvers})"
        links = detection.links(candidate)
        _say(f"  {number}. score {candidate.score:.2f}: {blocks}, {links}")
    chosen = listed[pick - 1].decomposition if pick else detection.decomposition()
    milp = BlockMilp.from_parts(model, chosen)
    if not milp.blocks:
        _say("No useful blocks were found, so `solve` leaves the search to HiGHS.")
    elif target := out or _free_place(path):
        with naming(target):
            text = dec.spell(milp)
        write_files({target: text.encode()})
        _say(f"Wrote number {pick or 1} to {target}.")
    if picture:
        figure = new_figure(8, 8)
        axes = figure.subplots()
        draw_matrix(milp, axes)
        axes.set_title(
            printable(f"{path.name}: {milp.blocks:,} blocks"), parse_math=False
        )
        save_figure(figure, picture)


def _free_place(model: Path) -> Path | None:
    """Beside the model, unless a block file is there or none can be written."""
    target = dec_paths(model)[0]
    try:
        if existing := companions(model):
            raise InputError(
                f"{existing[0]} lies beside the model, and `solve` reads it"
            )
        check_writable(target, [model])
    except InputError as obstacle:
        _say(f"Wrote nothing: {obstacle}. Name a file with --out.")
        return None
    return target


def _say(line: str) -> None:
    print(printable(line))
