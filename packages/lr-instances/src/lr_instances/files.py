"""Reading and writing problems, in whichever format."""

import gzip
from dataclasses import replace
from os import PathLike
from pathlib import Path

from .assignment import Assignment
from .atomic import replacing
from .errors import InputError, naming
from .formats import canad, multigen, orlib
from .formats.detect import parse_numbers
from .formats.text import read_text
from .network import NetworkDesign
from .problem import Problem
from .sense import Sense

File = str | PathLike[str]


def read(path: File, problem: int | None = None, sense: str | None = None) -> Problem:
    """The problem in a file, gzipped or not. The content decides the format.

    `problem` picks one of several, counting from 1. `sense` overrides the file's own.
    """
    problems = read_all(path, problem, sense)
    if len(problems) > 1:
        raise InputError(f"{path}: holds {len(problems)} problems; pick one with problem=N (--problem N)")
    return problems[0]


def read_all(path: File, problem: int | None = None, sense: str | None = None) -> list[Problem]:
    """Like `read`, but gives every problem of the file unless `problem` picks one."""
    path = Path(path)
    with naming(path):
        found = parse_numbers(read_text(path))
        if problem is not None and problem not in range(1, len(found) + 1):
            raise InputError(f"has no problem {problem}; it holds {len(found)}, counted from 1")
        return [
            _labelled(each, f"{path.name}#{number}" if len(found) > 1 else path.name, sense)
            for number, each in enumerate(found, 1)
            if problem in (None, number)
        ]


def _labelled(problem: NetworkDesign | Assignment, name: str, sense: str | None) -> Problem:
    if sense is None or Sense(sense) is problem.sense:
        return replace(problem, name=name)
    if isinstance(problem, NetworkDesign):
        raise InputError("network design minimises cost, so the sense can't be 'max'")
    return replace(problem, name=name, sense=Sense(sense))


def write(problem: Problem, path: File, format: str | None = None) -> None:
    """Write a problem, whole or not at all, and gzipped if the name ends in .gz.

    `format` is "multigen", "canad" or "orlib". The default is the first that holds the problem.
    """
    path = Path(path)
    with replacing(path) as scratch:
        content = _spell(problem, format).encode()
        scratch.write_bytes(gzip.compress(content, 6, mtime=0) if path.suffix.lower() == ".gz" else content)


def _spell(problem: Problem, format: str | None) -> str:
    match problem, format:
        case NetworkDesign(), "multigen":
            return multigen.spell(problem)
        case NetworkDesign(), "canad":
            return canad.spell(problem)
        case NetworkDesign(), None:
            return multigen.spell(problem) if multigen.holds(problem) else canad.spell(problem)
        case Assignment(), "orlib" | None:
            return orlib.spell(problem)
    raise InputError(f"{problem.describe()['family']} can't be written in the format {format!r}")
