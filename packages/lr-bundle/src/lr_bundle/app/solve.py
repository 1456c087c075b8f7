"""Solving the problems of many files, so that a bad file loses no other's result."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from lr_instances import InputError, Problem
from lr_instances.command import BAD_INPUT, FAILURE, INTERRUPTED, complain
from lr_instances.errors import naming
from lr_instances.figures import save_figure

from ..cluster import connect, spread
from ..result import Progress, Result, Status
from ..storage import save, save_solution, summary
from ..tables import TABLES, save_tables
from .console import (
    check_outputs,
    compile_notice,
    describe,
    describe_progress,
    live_line,
)

# `lr_bundle.solve`, with the command's options as its keywords.
Solve = partial[Result]


class Batch:
    """Prints each result as it comes, and writes them all at the end.

    Args:
        inputs: The files that the command reads, which no output may overwrite.
        as_json: Whether to print JSON in place of the summary.
        out, picture, solution: Where to save the results, a plot and the solution.
        folder: Where to save the tables.

    Attributes:
        code: The exit status.
    """

    def __init__(
        self,
        inputs: Sequence[Path],
        as_json: bool,
        out: Path | None,
        picture: Path | None,
        solution: Path | None,
        folder: Path | None,
    ) -> None:
        tables = [folder / name for name in TABLES] if folder else []
        if folder:
            with naming(folder):
                folder.mkdir(parents=True, exist_ok=True)
        check_outputs(inputs, [out, solution, *tables], picture)
        self._folder = folder
        self._as_json = as_json
        self._out = out
        self._picture = picture
        self._solution = solution
        self._last: Problem | None = None
        self._results: list[Result] = []
        self.code = 0

    def run(
        self,
        files: Sequence[Path],
        read: Callable[[Path], list[Problem]],
        solve: Solve,
        scheduler: str | None,
    ) -> None:
        """Solve, print and save every problem of some files.

        Args:
            files: In the order of the results.
            read: From a file to its problems.
            solve: From a problem to its result.
            scheduler: A Dask scheduler's address. Its workers take the problems if
                there are several, or else the one problem's blocks.
        """
        try:
            cluster = connect(scheduler) if scheduler else nullcontext()
            with compile_notice(), cluster as client:
                problems = self._problems(files, read)
                for problem, job in self._jobs(problems, solve, client):
                    self._report(problem, job)
                    if self.code == INTERRUPTED:
                        break
        except KeyboardInterrupt:
            self.code = INTERRUPTED
        finally:
            self._write()

    def _problems(
        self, files: Sequence[Path], read: Callable[[Path], list[Problem]]
    ) -> Iterator[Problem]:
        for file in files:
            try:
                yield from read(file)
            except InputError as error:
                self._complain(BAD_INPUT, str(error))
            except MemoryError:
                message = f"{file}: there is not enough memory to read it"
                self._complain(FAILURE, message)

    def _jobs(
        self, problems: Iterable[Problem], solve: Solve, client: object
    ) -> Iterable[tuple[Problem, Callable[[], Result]]]:
        """Each problem, with what gives its result. Files are read only when needed."""
        if self._solution or self._folder or client:
            problems = list(problems)
            if len(problems) > 1 and (self._solution or self._folder):
                option = "--solution" if self._solution else "--csv"
                raise InputError(
                    f"{option} holds one problem's solution; "
                    "--out holds those of several"
                )
            if len(problems) > 1:
                jobs = spread(client, solve, problems, solve.keywords["time_limit"])
                return zip(problems, jobs, strict=True)
        return ((each, partial(_solve_here, solve, each, client)) for each in problems)

    def _report(self, problem: Problem, job: Callable[[], Result]) -> None:
        try:
            result = job()
        except InputError as error:
            self._complain(BAD_INPUT, f"{problem.name}: {error}")
            return
        except Exception as error:
            self._complain(FAILURE, f"{problem.name}: {type(error).__name__}: {error}")
            return
        if self._out or self._picture or self._solution or self._folder:
            self._results.append(result)
            self._last = problem
        if self._as_json:
            print(json.dumps(summary(result)), flush=True)
        else:
            print(describe(problem, result), flush=True)
        has_answer = math.isfinite(result.bound) or result.status is Status.INFEASIBLE
        if result.status is Status.INTERRUPTED:
            self.code = INTERRUPTED
        elif result.error or not has_answer:
            self.code = max(self.code, FAILURE)

    def _complain(self, code: int, message: str) -> None:
        complain(message)
        self.code = max(self.code, code)

    def _write(self) -> None:
        results = self._results
        if results and self._out:
            save(results, self._out)
        found = results[0].solution if len(results) == 1 else None
        if found and self._solution:
            save_solution(found, self._solution)
        problem = self._last
        is_alone = len(results) == 1 and results[0].status is not Status.INFEASIBLE
        if problem and is_alone and self._folder:
            save_tables(problem, results[0], self._folder)
        if problem and self._picture:
            from .plots import has_picture, plot, plot_solution

            if is_alone and has_picture(problem, results[0]):
                figure = plot_solution(problem, results[0])
            else:
                figure = plot(results)
            save_figure(figure, self._picture)


def _solve_here(solve: Solve, problem: Problem, client: object) -> Result:
    with live_line(problem.name) as update:
        if update is None:
            return solve(problem, client=client)

        def show(progress: Progress) -> None:
            update(describe_progress(progress))

        return solve(problem, callback=show, client=client)
