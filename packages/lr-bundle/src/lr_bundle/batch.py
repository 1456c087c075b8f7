"""Solving the problems of many files for the command, so that one bad file loses no other's result."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from lr_instances import InputError, Problem
from lr_instances.atomic import check_writable

from .console import compile_notice, describe, live_progress
from .result import Result, Status
from .storage import save, summary

FAILURE, BAD_INPUT, INTERRUPTED = 1, 2, 130


class Batch:
    """Prints each result as it comes, and writes them all at the end. `code` is the exit status."""

    def __init__(self, inputs: Sequence[Path], as_json: bool, out: Path | None, picture: Path | None) -> None:
        self._as_json, self._out, self._picture = as_json, out, picture
        self._results: list[Result] = []
        self.code = 0
        if out:
            check_writable(out, inputs)
        if picture:
            from .plots import check_picture

            check_picture(picture)
            check_writable(picture, [*inputs, *([out] if out else [])])

    def run(
        self, files: Sequence[Path], read: Callable[[Path], list[Problem]], solve: Callable[..., Result]
    ) -> None:
        try:
            with compile_notice():
                for problem in self._problems(files, read):
                    self._solve(problem, solve)
                    if self.code == INTERRUPTED:
                        break
        except KeyboardInterrupt:
            self.code = INTERRUPTED
        finally:
            self._write()

    def _problems(self, files: Sequence[Path], read: Callable[[Path], list[Problem]]) -> Iterator[Problem]:
        for file in files:
            try:
                yield from read(file)
            except InputError as error:
                self._complain(BAD_INPUT, str(error))

    def _solve(self, problem: Problem, solve: Callable[..., Result]) -> None:
        try:
            with live_progress(problem.name) as callback:
                result = solve(problem, callback=callback)
        except InputError as error:
            return self._complain(BAD_INPUT, f"{problem.name}: {error}")
        except Exception as error:
            return self._complain(FAILURE, f"{problem.name}: {type(error).__name__}: {error}")
        if self._out or self._picture:
            self._results.append(result)
        print(json.dumps(summary(result)) if self._as_json else describe(result), flush=True)
        if result.status is Status.INTERRUPTED:
            self.code = INTERRUPTED
        elif result.error or not (math.isfinite(result.bound) or result.status is Status.INFEASIBLE):
            self.code = max(self.code, FAILURE)
        return None

    def _complain(self, code: int, message: str) -> None:
        print(f"error: {message}", file=sys.stderr)
        self.code = max(self.code, code)

    def _write(self) -> None:
        if self._results and self._out:
            save(self._results, self._out)
        if self._results and self._picture:
            from .plots import plot, save_figure

            save_figure(plot(self._results), self._picture)
