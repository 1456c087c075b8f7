"""Results as strict JSON, one object a line."""

import json
import math
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from lr_instances import InputError, Sense
from lr_instances.arrays import Floats, floats, indices
from lr_instances.atomic import replacing
from lr_instances.errors import naming
from lr_instances.formats.text import MAX_BYTES, read_text
from lr_oracles.columns import Columns

from .result import History, Result, SavedColumns, SearchHistory, Solution, Status

FORMAT_VERSION = 1


def summary(result: Result) -> dict[str, object]:
    """What `--json` prints: a result without its arrays. Infinities are None."""
    record: dict[str, object] = {
        "name": result.name,
        "sense": result.sense,
        "method": result.method,
        "status": result.status,
        "message": result.message,
        "bound": _finite_or_none(result.bound),
        "relaxation_gap": _finite_or_none(result.relaxation_gap),
        "iterations": result.iterations,
        "oracle_calls": result.oracle_calls,
        "seconds": result.seconds,
    }
    if result.decomposition:
        record["decomposition"] = result.decomposition
    if result.solution is not None:
        record["objective"] = result.solution.objective
        record["solution_bound"] = _finite_or_none(result.solution.bound)
        record["gap"] = _finite_or_none(result.solution.gap)
        record["optimal"] = result.solution.optimal
        record["nodes"] = result.solution.nodes
        if result.solution.first_stage:
            record["first_stage"] = dict(result.solution.first_stage)
    return record


def save_solution(solution: Solution, path: str | PathLike[str]) -> None:
    """Write a solution in MIPLIB's format, which HiGHS reads as a start.

    Args:
        solution: Each of its variables gets a line, with its name and value.
        path: The file appears whole or not at all.
    """
    values = solution.values.tolist()
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8") as file:
        print("=obj=", solution.objective, file=file)
        for name, value in zip(solution.variable_names, values, strict=True):
            file.write(f"{name} {value!r}\n")


def load_values(path: str | PathLike[str]) -> dict[str, float]:
    """The variables' values, by name, in a file from `save_solution` or from `save`.

    Raises:
        InputError: If it holds anything else.
    """
    with naming(path):
        text = read_text(Path(path), max(MAX_BYTES, Path(path).stat().st_size))
        if not text.lstrip().startswith("{"):
            return dict(_named_values(text))
    solution = load(path).solution
    if solution is None:
        raise InputError(f"{path}: holds no solution")
    return dict(zip(solution.variable_names, solution.values.tolist(), strict=True))


def _named_values(text: str) -> Iterator[tuple[str, float]]:
    for number, line in enumerate(text.splitlines(), 1):
        words = line.strip().rsplit(maxsplit=1)
        if not words or words[0].lower() == "=obj=" or words[0].startswith("#"):
            continue
        try:
            yield words[0], float(words[1])
        except (IndexError, ValueError):
            raise InputError(f"line {number} is not a name and a value") from None


def save(results: Result | Iterable[Result], path: str | PathLike[str]) -> None:
    """Write results with their multipliers, history and any solution.

    Args:
        results: One or several. Each takes a line.
        path: The file appears whole or not at all.
    """
    if isinstance(results, Result):
        results = [results]
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8") as file:
        for result in results:
            print(json.dumps(_record(result), allow_nan=False), file=file)


def load(path: str | PathLike[str]) -> Result:
    """The one result in a file.

    Args:
        path: A file written by `save` or `--out`.

    Raises:
        InputError: If it holds several results, or anything else.
    """
    results = load_all(path)
    if len(results) > 1:
        raise InputError(
            f"{path}: holds {len(results)} results; read them with load_all"
        )
    return results[0]


def load_all(path: str | PathLike[str]) -> list[Result]:
    """Every result in a file, in order.

    Args:
        path: A file written by `save` or `--out`. It may since have been indented.

    Raises:
        InputError: If it holds anything else.
    """
    with naming(path):
        # However large a file `save` wrote, it is read whole.
        most_bytes = max(MAX_BYTES, Path(path).stat().st_size)
        text = read_text(Path(path), most_bytes).rstrip()
        try:
            return [_result(record) for record in _json_objects(text)]
        except InputError:
            raise
        except KeyError as error:
            raise InputError(f"is no saved result: {error} is missing") from None
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise InputError(f"is no saved result: {error}") from None


def _record(result: Result) -> dict[str, object]:
    history = result.history
    record = {
        "format_version": FORMAT_VERSION,
        **summary(result),
        "multipliers": result.multipliers.tolist(),
        "multiplier_names": list(result.multiplier_names),
        "history": {
            "seconds": history.seconds.tolist(),
            "oracle_calls": history.oracle_calls.tolist(),
            "bound": [_finite_or_none(bound) for bound in history.bound.tolist()],
        },
    }
    if result.solution is not None:
        record["values"] = result.solution.values.tolist()
        record["variable_names"] = list(result.solution.variable_names)
        record["search_history"] = {
            name: [_finite_or_none(number) for number in array.tolist()]
            for name, array in vars(result.solution.history).items()
        }
    if result.convexified is not None:
        record["convexified"] = result.convexified.tolist()
    if result.columns is not None:
        names, columns = result.columns
        arrays = {name: each.tolist() for name, each in columns._asdict().items()}
        record["columns"] = {"variable_names": list(names), **arrays}
    return record


def _finite_or_none(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _number(value: Any, null: float) -> float:
    """Undo `_finite_or_none`, given the infinity that null stands for."""
    return null if value is None else float(value)


def _json_objects(text: str) -> Iterator[Any]:
    """The objects that follow one another in a text, on any number of lines."""
    decoder = json.JSONDecoder(parse_constant=_refuse)
    place = 0
    while place < len(text):
        start = max(text.find("{", place), place)
        record, place = decoder.raw_decode(text, start)
        yield record


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not strict JSON")


def _result(record: Any) -> Result:
    version = record["format_version"]
    if version != FORMAT_VERSION:
        raise InputError(
            f"has format version {version!r}; this release reads {FORMAT_VERSION}"
        )
    sense = Sense(record["sense"])
    status = Status(record["status"])
    # A null bound says nothing, unless it is the proof that there is no solution.
    no_bound = -sense.sign * math.inf
    null_bound = -no_bound if status is Status.INFEASIBLE else no_bound
    multipliers = floats("multipliers", record["multipliers"], (None,), infinite=True)
    convexified = None
    if "convexified" in record:
        convexified = np.array(record["convexified"], dtype=np.float64)
    return Result(
        name=str(record["name"]),
        sense=sense,
        method=str(record["method"]),
        decomposition=str(record.get("decomposition", "")),
        status=status,
        message=str(record["message"]),
        bound=_number(record["bound"], null_bound),
        # Files from release 0.1.0 have no such field, and hold no proof.
        relaxation_gap=_number(record.get("relaxation_gap"), math.inf),
        iterations=int(record["iterations"]),
        oracle_calls=int(record["oracle_calls"]),
        seconds=float(record["seconds"]),
        multipliers=multipliers.copy(),
        multiplier_names=[str(name) for name in record["multiplier_names"]],
        solution=_solution(record, no_bound) if "values" in record else None,
        convexified=convexified,
        columns=_columns(record["columns"]) if "columns" in record else None,
        history=_history(record["history"], no_bound),
    )


def _columns(record: Any) -> SavedColumns:
    names = [str(name) for name in record["variable_names"]]
    values = floats("the columns' values", record["values"], (None,))
    variables = indices(
        "the columns' variables", record["variables"], values.size, len(names)
    )
    starts = indices("the columns' starts", record["starts"], None, values.size + 1)
    if starts.size < 2 or (np.diff(starts) < 0).any():
        raise ValueError("the columns' starts must rise")
    return SavedColumns(names, Columns(starts, variables, values))


def _solution(record: Any, no_bound: float) -> Solution:
    names = [str(name) for name in record["variable_names"]]
    # Release 0.1.0 had no tree, and measured the gap to the root's bound.
    samples = record.get("search_history", {})

    def sampled(name: str, null: float) -> Floats:
        return np.array([_number(each, null) for each in samples.get(name, [])])

    return Solution(
        objective=float(record["objective"]),
        bound=_number(record.get("solution_bound", record["bound"]), no_bound),
        gap=_number(record["gap"], math.inf),
        optimal=bool(record["optimal"]),
        nodes=int(record.get("nodes", 0)),
        values=floats("values", record["values"], (len(names),)),
        variable_names=names,
        first_stage={
            name: float(value)
            for name, value in dict(record.get("first_stage", {})).items()
        },
        history=SearchHistory(
            seconds=sampled("seconds", 0.0),
            nodes=sampled("nodes", 0.0).astype(np.int64),
            bound=sampled("bound", no_bound),
            objective=sampled("objective", -no_bound),
        ),
    )


def _history(record: Any, no_bound: float) -> History:
    bounds = [_number(bound, no_bound) for bound in record["bound"]]
    return History(
        seconds=np.array(record["seconds"], dtype=np.float64),
        oracle_calls=np.array(record["oracle_calls"], dtype=np.int64),
        bound=np.array(bounds, dtype=np.float64),
    )
