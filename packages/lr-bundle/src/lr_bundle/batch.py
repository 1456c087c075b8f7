"""Solving the problems of many files for the command, so that one bad file loses no other's result."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from lr_instances import InputError, Problem

from .cluster import connect
from .console import check_outputs, compile_notice, describe, describe_progress, live_line
from .result import Result, Status
from .storage import save, summary

FAILURE, BAD_INPUT, INTERRUPTED = 1, 2, 130

Solve = Callable[..., Result]


class Batch:
    """Prints each result as it comes, and writes them all at the end. `code` is the exit status."""

    def __init__(self, inputs: Sequence[Path], as_json: bool, out: Path | None, picture: Path | None) -> None:
        self._as_json, self._out, self._picture = as_json, out, picture
        self._results: list[Result] = []
        self.code = 0
        check_outputs(inputs, out, picture)

    def run(
        self,
        files: Sequence[Path],
        read: Callable[[Path], list[Problem]],
        solve: Solve,
        scheduler: str | None,
    ) -> None:
        """With a scheduler, several problems are spread over its workers, and so are one problem's blocks."""
        try:
            with compile_notice(), connect(scheduler) if scheduler else nullcontext() as client:
                problems: Iterable[Problem] = self._problems(files, read)
                if client and len(problems := list(problems)) > 1:
                    jobs: Iterable[tuple[str, Callable[[], Result]]] = [
                        (each.name, client.submit(partial(solve, each, threads=1), pure=False).result)
                        for each in problems
                    ]
                else:
                    jobs = ((each.name, partial(_solve_here, solve, each, client)) for each in problems)
                for name, job in jobs:
                    self._report(name, job)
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
            except MemoryError:
                self._complain(FAILURE, f"{file}: there is not enough memory to read it")

    def _report(self, name: str, job: Callable[[], Result]) -> None:
        try:
            result = job()
        except InputError as error:
            self._complain(BAD_INPUT, f"{name}: {error}")
            return
        except Exception as error:
            self._complain(FAILURE, f"{name}: {type(error).__name__}: {error}")
            return
        if self._out or self._picture:
            self._results.append(result)
        print(json.dumps(summary(result)) if self._as_json else describe(result), flush=True)
        if result.status is Status.INTERRUPTED:
            self.code = INTERRUPTED
        elif result.error or not (math.isfinite(result.bound) or result.status is Status.INFEASIBLE):
            self.code = max(self.code, FAILURE)

    def _complain(self, code: int, message: str) -> None:
        print(f"error: {message}", file=sys.stderr)
        self.code = max(self.code, code)

    def _write(self) -> None:
        if self._results and self._out:
            save(self._results, self._out)
        if self._results and self._picture:
            from .plots import plot, save_figure

            save_figure(plot(self._results), self._picture)


def _solve_here(solve: Solve, problem: Problem, client: object) -> Result:
    with live_line(problem.name) as update:
        return solve(problem, callback=(lambda now: update(describe_progress(now))) if update else None, client=client)
