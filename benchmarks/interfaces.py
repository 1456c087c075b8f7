"""Every command and public function, on a usual input and on one ten times its size.

uv run python benchmarks/interfaces.py [--only PATTERN]
"""

import contextlib
import fnmatch
import io
import os
import runpy
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import torch
import typer
from tables import milliseconds, print_row

import lr_bundle
import lr_bundlenet
import lr_gnn
import lr_instances
import lr_oracles
from lr_gnn.learner import Problems
from lr_instances.highs import to_highs
from lr_oracles import layers
from lr_oracles.batch import BatchedOracle

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
EXAMPLE = runpy.run_path(str(EXAMPLES / "unit_commitment.py"))
unit_commitment = EXAMPLE["unit_commitment"]

# By family: the makers of a usual problem, and of one with ten times the entries.
MAKERS = {
    "network": [
        partial(lr_instances.random_network, *size)
        for size in ((30, 520, 100), (60, 1300, 400))
    ],
    "assignment": [
        partial(lr_instances.random_assignment, *size)
        for size in ((20, 400), (50, 1600))
    ],
    "MILP": [partial(unit_commitment, plants, 12) for plants in (30, 300)],
}


def on_one_problem(family, make):
    problem = make()
    file = "problem.mps" if family == "MILP" else "problem.txt"
    result = cache(partial(lr_bundle.solve, problem, feasible=True, time_limit=6))
    oracle = lr_oracles.make_oracle(problem)
    lr_instances.write(problem, file)
    yield "generate", make
    yield "write", partial(lr_instances.write, problem, file)
    yield "read", partial(lr_instances.read, file)
    if family == "network":
        lr_instances.write(problem, "canad.txt", "canad")
        yield "write Canad", partial(lr_instances.write, problem, "canad.txt", "canad")
        yield "read Canad", partial(lr_instances.read, "canad.txt")
    if family != "MILP":
        lr_instances.write(problem, "model.mps")
        yield "to_milp", problem.to_milp
        yield "write MPS", partial(lr_instances.write, problem, "model.mps")
        yield "read MPS", partial(lr_instances.read, "model.mps")
        yield (
            "solve as a MILP",
            partial(lr_bundle.solve, problem.to_milp(), time_limit=30),
        )
    yield "vary", lambda: lr_instances.dataset(problem).train[0]
    milp = problem.to_milp()
    yield "from_highs", partial(lr_instances.from_highs, to_highs(milp), milp.dualised)
    yield "make_oracle", partial(lr_oracles.make_oracle, problem)
    yield "evaluate", partial(oracle.evaluate, oracle.start())
    yield "lp_relaxation", partial(lr_oracles.lp_relaxation, problem, 30)
    yield "solve", partial(lr_bundle.solve, problem)
    yield "solve, convexified", partial(lr_bundle.solve, problem, convexified=True)
    for method in (
        "bundle",
        "subgradient",
        "polyak",
        "adam",
        "volume",
        "kelley",
        "trust-region",
        "bundle:learned",
        "bundlenet",
    ):
        yield (
            f"20 steps of {method}",
            partial(lr_bundle.solve, problem, method, tol=0, max_iter=20),
        )
    yield "dual_optimum, cached", partial(lr_bundle.dual_optimum, problem)
    yield "save", lambda: lr_bundle.save(result(), "result.json")
    yield "load", lambda: lr_bundle.load("result.json")
    if family != "MILP":
        yield (
            "save_solution",
            lambda: lr_bundle.save_solution(result().solution, "solution.txt"),
        )
        yield (
            "plot_solution",
            lambda: lr_bundle.plot_solution(problem, result()).savefig(io.BytesIO()),
        )
        yield "predict", partial(lr_gnn.predict, problem)
    yield "plot", lambda: lr_bundle.plot(result()).savefig(io.BytesIO())
    yield "graph", partial(lr_gnn.Corrector().graph, problem)
    yield "training step, lr-gnn", partial(training_step, lr_gnn.BoundModule(), problem)
    yield (
        "training step, lr-bundlenet",
        partial(training_step, lr_bundlenet.PolicyModule(), problem),
    )
    yield "`lr-instances info`", command(f"lr-instances info {file}")
    yield (
        "`lr-instances convert`",
        command(f"lr-instances convert {file} converted.mps"),
    )
    yield "`lr-bundle solve`", command(f"lr-bundle solve {file}")
    if family != "MILP":
        yield (
            "`lr-bundle solve --start gnn`",
            command(f"lr-bundle solve {file} --start gnn"),
        )
        yield (
            "`lr-bundle solve --method bundlenet`",
            command(f"lr-bundle solve {file} --method bundlenet --max-iter 20"),
        )


def on_many_problems(count):
    data = lr_instances.dataset("MC-SML-40", count=count)
    problems = list(data.train)
    generate = command(f"lr-instances generate MC-SML-40 --count {count} --out set")
    batch = BatchedOracle(problems)
    rows = cache(lambda: list(lr_bundle.compare(problems, ["bundle", "auto"])))
    files = " ".join(f"set/train/{number:05}.txt.gz" for number in range(len(problems)))
    subprocess.run(generate.args[0], check=True, capture_output=True)
    yield "dataset", lambda: list(lr_instances.dataset("MC-SML-40", count=count).train)
    yield "`lr-instances generate`", lambda: (shutil.rmtree("set"), generate())
    yield "dataset from a folder", partial(lr_instances.dataset, "set")
    yield "BatchedOracle", partial(BatchedOracle, problems)
    yield "BatchedOracle.evaluate", partial(batch.evaluate, torch.zeros(batch.size))
    yield "compare", rows.__wrapped__
    yield "plot_gaps", lambda: lr_bundle.plot_gaps(rows()).savefig(io.BytesIO())
    yield "`lr-bundle solve --out`", command(f"lr-bundle solve {files} --out all.json")
    yield (
        "`lr-bundle solve --start all.json`",
        command(f"lr-bundle solve {files} --start all.json"),
    )
    yield "`lr-bundle compare`", command("lr-bundle compare set --tune 2")
    for package in lr_gnn, lr_bundlenet:
        name = package.__name__.replace("_", "-")
        model = Path(package.__file__).parent / "models/network.safetensors"
        yield (
            f"`{name} fit`, one epoch",
            command(f"{name} fit --data.source set --trainer.max_epochs 1"),
        )
        yield (
            f"`{name} test`",
            command(
                f"{name} test --data.source set --model.file {shlex.quote(str(model))}"
            ),
        )


def on_layers(items):
    generator = torch.Generator().manual_seed(0)
    weights = torch.randint(1, 30, (items,), generator=generator).numpy()
    predicted, costs = torch.rand(2, 32, items, generator=generator)
    solver = layers.Knapsack(weights, weights.sum() // 3)
    bounds = {"row_lower": 0, "row_upper": weights.sum() // 3, "lower": 0, "upper": 1}
    milp = lr_instances.BlockMilp(
        costs=0, matrix=[weights], **bounds, integer=True, dualised=[], sense="max"
    )
    functions = {
        "spo_plus": lambda c: layers.spo_plus(solver, c, costs),
        "spo_plus with HighsSolver": partial(
            layers.spo_plus, layers.HighsSolver(milp, relaxed=True), costs=costs
        ),
        "fenchel_young": lambda c: layers.fenchel_young(solver, c, solver(costs)),
        "BlackBox": layers.BlackBox(solver),
        "Perturbed": layers.Perturbed(solver),
        "SmoothedLp": layers.SmoothedLp(milp),
    }
    for name, function in functions.items():
        yield (
            name,
            lambda function=function: (
                function(predicted.clone().requires_grad_()).sum().backward()
            ),
        )


def on_nothing():
    for name in "lr-instances", "lr-bundle", "lr-gnn", "lr-bundlenet":
        yield f"`{name} --help`", command(f"{name} --help")


def command(line):
    program, *words = shlex.split(line)
    return partial(
        subprocess.run,
        [Path(sys.executable).parent / program, *words],
        check=True,
        capture_output=True,
    )


def training_step(module, problem):
    module.training_step(
        Problems([problem], module.graph(problem), torch.zeros(1), 1)
    ).backward()


def seconds(work):
    """The median of as many calls as fit in a second, after one that loads the code.

    A first call that takes ten seconds counts by itself.
    """
    times = []
    while len(times) < 12 and sum(times) < (1 if len(times) > 1 else 10):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:] or times)


def main(only: str = "*"):
    groups = {
        family: [partial(on_one_problem, family, make) for make in makers]
        for family, makers in MAKERS.items()
    }
    groups["20 networks"] = [partial(on_many_problems, count) for count in (20, 200)]
    groups["32 knapsacks"] = [partial(on_layers, items) for items in (50, 500)]
    groups["start-up"] = [on_nothing]
    group_pattern, _, name_pattern = only.partition("/")
    for group, sizes in groups.items():
        if not fnmatch.fnmatch(group, group_pattern):
            continue
        times = {}
        for jobs in sizes:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                os.environ["LR_CACHE"] = folder
                for name, work in jobs():
                    if fnmatch.fnmatch(name, name_pattern or "*"):
                        times.setdefault(name, []).append(seconds(work))
        for name, each in times.items():
            print_row(group, name, " → ".join(milliseconds(s, 2) for s in each))


if __name__ == "__main__":
    typer.run(main)
