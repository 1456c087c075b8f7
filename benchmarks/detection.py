"""Detected blocks beside known ones, on models with shuffled rows and no names.

uv run python benchmarks/detection.py [--data FOLDER] [--only PATTERN] [--seconds 20]

With --seconds 0 nothing is solved.
"""

import fnmatch
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import typer
from cases import Case, generated_cases
from tables import milliseconds, print_head, print_row

import lr_bundle
import lr_instances
from lr_instances import BlockMilp
from lr_instances.decomposition import Decomposition
from lr_instances.detection.search import Detection
from lr_instances.files import companions, read_model
from lr_instances.formats.mps.writer import spell

# The rows to dualise in the public models that come with no block file.
PATTERNS = {"G57.mps.gz": "cap_*"}
FILES = "network/*", "assignment/*", "facility/*", "milp/*", "models/*", "power/*.gz"


def public_cases(folder):
    """The first problem of each file that has known blocks."""
    for pattern in *FILES, "stochastic/*.smps", "stochastic/*.cor":
        for path in sorted(folder.glob(pattern)):
            dualise = PATTERNS.get(path.name, ())
            is_model = ".mps" in path.suffixes or ".lp" in path.suffixes
            if not is_model or dualise or companions(path):
                load = partial(lr_instances.read, path, problem=1, dualise=dualise)
                yield Case(f"{path.parent.name}/{path.name}", load)
            if path.parent.name == "stochastic":
                yield Case(f"stochastic/{path.stem} with copies", partial(split, path))


def split(path):
    return lr_instances.read(path).to_milp()


def disguised(problem):
    milp = problem if isinstance(problem, BlockMilp) else problem.to_milp()
    order = np.random.default_rng(0).permutation(milp.dualised.size)
    model = replace(
        milp.model,
        matrix=milp.matrix[order],
        row_lower=milp.row_lower[order],
        row_upper=milp.row_upper[order],
        row_names=(),
        variable_names=(),
    )
    return BlockMilp.from_parts(model, Decomposition(milp.row_blocks[order]))


def timed(work, *arguments, **options):
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


def reading_seconds(known):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.mps")
        path.write_text(spell(known))
        return timed(read_model, path)[1]


def is_same(known, found):
    """With the same dualised rows and copies, finer blocks change no bound."""
    has_same_rows = np.array_equal(known.dualised, found.dualised)
    return has_same_rows and np.array_equal(known.originals, found.originals)


def main(data: Path | None = None, only: str = "*", seconds: float = 20):
    titles = "known blocks", "detected", "bound", "time"
    print_head("model", "reading, ms", "detection, ms", *titles)
    met = []
    for case in public_cases(data) if data else generated_cases():
        if not fnmatch.fnmatch(case.name, only):
            continue
        try:
            known = disguised(case.load())
        except lr_instances.InputError:
            continue
        if known.blocks < 2:
            continue
        detection, detecting = timed(Detection, known.model)
        found = BlockMilp.from_parts(known.model, detection.decomposition())
        reading = reading_seconds(known)
        is_known = is_same(known, found)
        name = found.decomposition_name.removeprefix("detected: ")
        cells = ["the same" if is_known else name, "", ""]
        met.append(is_known and detecting <= reading)
        if seconds and not met[-1]:
            solve = partial(lr_bundle.solve, threads=1, time_limit=seconds)
            solve(found, max_iter=0)
            theirs = solve(known)
            ours = theirs if is_known else solve(found)
            gain = (
                known.sense.sign * (ours.bound - theirs.bound) / abs(theirs.bound or 1)
            )
            ratio = (ours.seconds + reading + detecting) / (theirs.seconds + reading)
            met[-1] = gain >= -1e-3 and ratio <= 2
            cells[1:] = f"{gain:+.2%}", f"{ratio:.2g}×"
        sizes = f"{known.blocks:,} blocks, {known.dualised.sum():,} rows"
        print_row(
            case.name, milliseconds(reading), milliseconds(detecting), sizes, *cells
        )
    print(
        f"\n{sum(met)} of {len(met)} reach the known bound in at most twice the time."
    )


if __name__ == "__main__":
    typer.run(main)
