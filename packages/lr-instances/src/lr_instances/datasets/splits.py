"""Datasets: problems in three disjoint splits, made or read when asked for."""

import itertools
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast, overload

import numpy as np

from ..content import fingerprint
from ..errors import InputError, naming
from ..files import File, read, read_all
from ..formats import pglib
from ..formats.packing import unpacked_name
from ..formats.text import read_text
from ..problem import Problem
from .recipes import RECIPES
from .variations import vary

SPLITS = "train", "validation", "test"
MAX_COUNT = 1_000_000
# How the names of files that are not problems start and end.
_OTHER_STARTS = ".", "readme", "licen"
_OTHER_ENDINGS = ".dec", ".blk", ".block", ".md", ".csv"

# Makes or reads one problem.
Maker = Callable[[], Problem]


class Split(Sequence[Problem]):
    """Problems that are made anew at each access, so a large set takes no memory."""

    def __init__(self, makers: Sequence[Maker]) -> None:
        self._makers = makers

    def __len__(self) -> int:
        return len(self._makers)

    @overload
    def __getitem__(self, index: int) -> Problem: ...
    @overload
    def __getitem__(self, index: slice) -> "Split": ...
    def __getitem__(self, index: int | slice) -> "Problem | Split":
        if isinstance(index, slice):
            return Split(self._makers[index])
        return self._makers[index]()


@dataclass(frozen=True)
class Dataset:
    """Problems in three splits, which share none.

    Attributes:
        name: The set's name, the folder's, or "like-" and that of the varied problem.
        train: A sequence of the problems to learn from.
        validation: Those to tune on and to choose a model by.
        test: Those to report on.
    """

    name: str
    train: Split
    validation: Split
    test: Split

    def split(self, name: str) -> Split:
        """The split called "train", "validation" or "test".

        Raises:
            InputError: If there is no such split, or it holds no problem.
        """
        if name not in SPLITS:
            raise InputError(f"the split is one of {', '.join(SPLITS)}, not {name!r}")
        split: Split = getattr(self, name)
        if not split:
            raise InputError(f"{self.name} has no problem in its {name} split")
        return split


def dataset(
    source: File | Problem,
    *,
    count: int = 2000,
    seed: int = 0,
    sense: str | None = None,
) -> Dataset:
    """A named set, a folder of files, or variations of a problem.

    Args:
        source: A set's name in any case, a folder, or a problem.
        count: How many problems a generated set has, in all splits together.
        seed: Problem i of a generated set, and its split, depend only on this and i.
        sense: "min" or "max", to override that of a folder's files.

    Raises:
        InputError: If the source is none of those, or a folder's file is bad.
    """
    if not 1 <= count <= MAX_COUNT or seed < 0:
        raise InputError(f"count must be from 1 to {MAX_COUNT:,}, and seed at least 0")
    if hasattr(source, "to_milp"):
        problem = cast(Problem, source)
        name = f"like-{problem.name}"
        generate = partial(_variation, problem, seed)
    elif is_dataset_name(source):
        name = str(source).upper()
        generate = partial(_from_recipe, name, seed)
    else:
        return _from_folder(Path(source), sense)
    makers = [partial(_numbered, generate, name, index) for index in range(count)]
    return _dealt_out(name, makers)


def is_dataset_name(source: object) -> bool:
    """Whether this names a set. A folder of the same name is reached as ./NAME."""
    return isinstance(source, str) and source.upper() in RECIPES


def _dealt_out(name: str, makers: Sequence[Maker]) -> Dataset:
    """Of every ten problems, the second is for validation and the third for testing."""
    train = [maker for index, maker in enumerate(makers) if index % 10 not in (1, 2)]
    return Dataset(name, Split(train), Split(makers[1::10]), Split(makers[2::10]))


def _from_recipe(name: str, seed: int, index: int) -> Problem:
    rng = np.random.default_rng([zlib.crc32(name.encode()), seed, index])
    return RECIPES[name](rng, seed)


def _variation(problem: Problem, seed: int, index: int) -> Problem:
    return vary(problem, np.random.default_rng([seed, index]))


def _numbered(generate: Callable[[int], Problem], name: str, index: int) -> Problem:
    """A set's problem, named after the set and its index."""
    problem: Any = generate(index)
    return cast(Problem, replace(problem, name=f"{name}-{index}"))


class _Stored(NamedTuple):
    """A problem in a file."""

    path: Path
    maker: Maker


def _from_folder(folder: Path, sense: str | None) -> Dataset:
    """The splits in their subfolders, or else dealt out in order of fingerprints."""
    if not folder.is_dir():
        raise InputError(
            f"{folder} is no folder, and none of the sets {', '.join(RECIPES)}"
        )
    name = folder.resolve().name
    if not any((folder / split).is_dir() for split in SPLITS):
        found = _distinct_problems(folder, sense)
        return _dealt_out(name, [found[key].maker for key in sorted(found)])

    contents = [_distinct_problems(folder / split, sense) for split in SPLITS]
    for first, second in itertools.combinations(contents, 2):
        if shared := first.keys() & second.keys():
            key = min(shared)
            raise InputError(
                f"{first[key].path} and {second[key].path} hold the same problem, "
                "in different splits"
            )
    splits = [Split([each.maker for each in found.values()]) for found in contents]
    return Dataset(name, *splits)


def _distinct_problems(folder: Path, sense: str | None) -> dict[str, _Stored]:
    """A folder's problems by their fingerprints, each in the first file that has it."""
    found: dict[str, _Stored] = {}
    for path in filter(_holds_problems, sorted(folder.glob("*"))):
        problems = read_all(path, sense=sense)
        for index, problem in enumerate(problems):
            maker: Maker = partial(read, path, sense=sense)
            if len(problems) > 1:
                # These are kept, since reading one of them means reading them all.
                maker = partial(problems.__getitem__, index)
            found.setdefault(fingerprint(problem), _Stored(path, maker))
    return found


def _holds_problems(path: Path) -> bool:
    name = unpacked_name(path).name.lower()
    is_other = name.startswith(_OTHER_STARTS) or name.endswith(_OTHER_ENDINGS)
    if is_other or not path.is_file():
        return False
    with naming(path):
        return not name.endswith(".json") or pglib.is_day(read_text(path))
