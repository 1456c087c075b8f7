"""Reading and writing problems, in whichever format."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from .atomic import replacing
from .decomposition import Decomposition
from .errors import InputError, naming
from .families.assignment import Assignment
from .families.commitment.problem import UnitCommitment
from .families.network import NetworkDesign
from .formats import block, canad, multigen, orlib, pglib
from .formats import dec as dec_format
from .formats.detect import model_kind, parse_numbers
from .formats.packing import ENDINGS, packed, unpacked_name
from .formats.smps.files import find_files
from .formats.text import read_text
from .problem import Problem
from .sense import Sense

if TYPE_CHECKING:
    from .milp import BlockMilp
    from .model import Model

File = str | PathLike[str]
_Parsed: TypeAlias = "NetworkDesign | Assignment | UnitCommitment | BlockMilp"

_BLOCK_FILES = {
    ".dec": dec_format.parse,
    ".blk": dec_format.parse_variables,
    ".block": block.parse,
}


def read(
    path: File,
    dec: File | None = None,
    problem: int | None = None,
    sense: str | None = None,
    *,
    dualise: str | Sequence[str] = (),
) -> Problem:
    """The problem in a file, compressed or not. The content decides the format.

    Args:
        path: The file. That of a stochastic program is its core, or a .smps list.
        dec: The .dec, .blk or .block file of a model. By default it is the one beside
            it, and if there is none the blocks are detected.
        problem: Which of the file's problems, counting from 1.
        sense: "min" or "max", to override the file's own.
        dualise: In place of a .dec file, the names of the rows to dualise, with * and
            ? as wildcards. The blocks are the connected components of the other rows.

    Returns:
        A `NetworkDesign`, an `Assignment`, a `UnitCommitment` or a `BlockMilp`, named
        after the file.

    Raises:
        InputError: If the file is bad, or holds several problems and none is picked.
    """
    problems = read_all(path, dec, problem, sense, dualise=dualise)
    if len(problems) > 1:
        raise InputError(
            f"{path}: holds {len(problems)} problems; "
            "pick one with problem=N (--problem N)"
        )
    return problems[0]


def read_all(
    path: File,
    dec: File | None = None,
    problem: int | None = None,
    sense: str | None = None,
    *,
    dualise: str | Sequence[str] = (),
) -> list[Problem]:
    """Every problem in a file, unless `problem` picks one. The arguments are `read`'s.

    Returns:
        The problems in order. If the file holds several, they are named FILE#1, …

    Raises:
        InputError: With the file, the line and the cause, if the file is bad.
    """
    path = Path(path)
    with naming(path):
        found = _parse_file(path, dec, dualise)
        if problem is not None and problem not in range(1, len(found) + 1):
            raise InputError(
                f"has no problem {problem}; it holds {len(found)}, counted from 1"
            )
        problems = []
        for number, each in enumerate(found, 1):
            if problem in (None, number):
                name = f"{path.name}#{number}" if len(found) > 1 else path.name
                problems.append(_with_name_and_sense(each, name, sense))
        return problems


def dec_paths(model: Path) -> list[Path]:
    """Where a model's block file may lie. The first is where one is written."""
    plain = unpacked_name(model)
    return [
        model.parent / (stem + ending)
        for suffix in _BLOCK_FILES
        for stem in (plain.stem, plain.name)
        for ending in (suffix, *(suffix + each for each in ENDINGS), suffix.upper())
    ]


def companions(path: Path) -> list[Path]:
    """The existing files that may be read along with one."""
    with suppress(InputError, OSError):
        if files := find_files(path):
            return list(files)
    # `Path.is_file` would raise where a folder can't be entered, or a name is too long.
    return list(filter(os.path.isfile, dec_paths(path)))


def _parse_file(
    path: Path, dec: File | None, dualise: str | Sequence[str]
) -> Sequence[_Parsed]:
    # Rows to dualise make a plain model of a core file.
    if not (dec or dualise) and path.exists() and (files := find_files(path)):
        from .formats.smps.reader import read

        return [read(files, path.name)]
    text = read_text(path)
    is_json = pglib.is_json(text)
    kind = None if is_json else model_kind(text)
    if kind is None:
        problems = [pglib.parse(text)] if is_json else parse_numbers(text)
        if dec or dualise:
            raise InputError(
                "only an MPS or LP model takes a .dec file or rows to dualise"
            )
        return problems

    from .milp import BlockMilp

    model = _parse_model(text, kind)
    decomposition = _decomposition(model, path, dec, dualise)
    return [BlockMilp.from_parts(model, decomposition, path.name)]


def read_model(path: File) -> "Model":
    """The model in an MPS or LP file, whatever lies beside it."""
    with naming(path):
        text = read_text(Path(path))
        if (kind := model_kind(text)) is None:
            raise InputError(
                "is no MPS or LP model; other formats have their own blocks"
            )
        return _parse_model(text, kind)


def _parse_model(text: str, kind: str) -> "Model":
    # These load scipy, which the formats of plain numbers do without.
    if kind == "mps":
        from .formats.mps.reader import parse
    else:
        from .formats.lp.reader import parse
    return parse(text)


def _decomposition(
    model: "Model", path: Path, dec: File | None, dualise: str | Sequence[str]
) -> Decomposition:
    """The one that the user gave, or that beside the model's file, or one detected."""
    if dec and dualise:
        raise InputError("give a .dec file or rows to dualise, not both")
    if dualise:
        return Decomposition.from_choice(model, dualise)
    dec = dec or next(filter(Path.exists, dec_paths(path)), None)
    if dec is None:
        from .detection.search import Detection

        return Detection(model).decomposition()
    with naming(dec):
        suffix = unpacked_name(Path(dec)).suffix.lower()
        found = _BLOCK_FILES.get(suffix, dec_format.parse)(read_text(Path(dec)), model)
    return replace(found, name=Path(dec).name)


def _with_name_and_sense(problem: _Parsed, name: str, sense: str | None) -> Problem:
    if sense is None or Sense(sense) is problem.sense:
        return problem if problem.name == name else replace(problem, name=name)
    if isinstance(problem, NetworkDesign | UnitCommitment):
        family = problem.describe()["family"]
        raise InputError(f"{family} minimises cost, so the sense can't be 'max'")
    return replace(problem, name=name, sense=Sense(sense))


def write(problem: Problem, path: File, format: str | None = None) -> None:
    """Write a problem, whole or not at all.

    Args:
        problem: Any problem.
        path: The file, which is compressed if its name ends in .gz, .bz2 or .xz.
        format: "multigen", "canad", "orlib", "pglib" or "mps", which also writes a
            .dec file beside the model. The default is "mps" for a name that ends so,
            and otherwise the first that holds the problem.

    Raises:
        InputError: If the format can't hold the problem, or the file can't be written.
    """
    write_files(spell_files(problem, Path(path), format))


def spell_files(problem: Problem, path: Path, format: str | None) -> dict[Path, bytes]:
    """The content of each file that `write` makes, before any compression."""
    name = unpacked_name(path).name.lower()
    with naming(path):
        if name.endswith((".lp", ".cor", ".smps", *_BLOCK_FILES)):
            raise InputError(
                "a model is written as MPS, with its .dec beside it; "
                "end the name in .mps"
            )
        chosen = format.lower() if format else _default_format(problem, name)
        match problem, chosen:
            case NetworkDesign(), "multigen":
                return {path: multigen.spell(problem).encode()}
            case NetworkDesign(), "canad":
                return {path: canad.spell(problem).encode()}
            case Assignment(), "orlib":
                return {path: orlib.spell(problem).encode()}
            case UnitCommitment(), "pglib":
                return {path: pglib.spell(problem).encode()}
            case _, "mps":
                from .formats.mps.writer import spell

                milp = problem.to_milp()
                return {
                    path: spell(milp).encode(),
                    dec_paths(path)[0]: dec_format.spell(milp).encode(),
                }
        family = problem.describe()["family"]
        raise InputError(f"{family} can't be written in the format {format!r}")


def _default_format(problem: Problem, file_name: str) -> str:
    if file_name.endswith(".mps"):
        return "mps"
    if isinstance(problem, NetworkDesign):
        return "multigen" if multigen.holds(problem) else "canad"
    if isinstance(problem, UnitCommitment):
        return "pglib"
    return "orlib" if isinstance(problem, Assignment) else "mps"


def write_files(files: dict[Path, bytes]) -> None:
    """Write contents by path, compressed by name. None appears before all are whole."""
    with ExitStack() as stack:
        for path, content in files.items():
            scratch = stack.enter_context(replacing(path))
            scratch.write_bytes(packed(content, path))
