"""The examples, the benchmark, and the code in the README and the docs."""

import importlib
import inspect
import itertools
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import crew_paths
import facility_location
import numpy as np
import pytest
from depots import depots
from independent import lagrangian, optimum, strong_facility_lp
from learn_knapsack_values import make_data
from scipy import optimize
from unit_commitment import unit_commitment

from lr_bundle import solve
from lr_instances import read

ROOT = Path(__file__).parent.parent
PROGRAMS = Path(sys.executable).parent
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("packages/*/README.md")),
]


def printed_by(script, *arguments):
    """What an example prints, when it is run as a script."""
    path = str(ROOT / "examples" / script)
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(StringIO()) as output:
        patch.setattr(sys, "argv", [script, *map(str, arguments)])
        runpy.run_path(path, run_name="__main__")
    return output.getvalue()


def test_facility_location_prints_the_strong_lps_bound():
    shown = re.fullmatch(
        r"lower bound (\S+) \(converged, \d+ calls\)\n",
        printed_by("facility_location.py"),
    )
    expected = strong_facility_lp(facility_location.generate())
    assert float(shown[1]) == pytest.approx(expected, abs=1e-3 + 1e-7 * expected)


def test_unit_commitment_prints_bounds_and_the_prices_that_give_them():
    shown = re.fullmatch(
        r"LP bound +(\S+)\n"
        r"Lagrangian bound +(\S+) +\(converged, \d+ calls\)\n"
        r"Hourly prices +\[([^]]*)\]\n",
        printed_by("unit_commitment.py", 5, 8),
    )
    lp_bound = float(shown[1])
    bound = float(shown[2])
    prices = np.array(shown[3].split(), dtype=float)

    problem = unit_commitment(5, 8)
    assert lp_bound == pytest.approx(optimum(problem, relax=True), abs=0.01)
    assert 1.005 * lp_bound < bound <= optimum(problem)
    # The prices are printed to one decimal.
    assert lagrangian(problem, prices) == pytest.approx(bound, rel=1e-3)


def every_path(timetable, limit):
    """A row of zeros and ones for each path within the limit, by a plain search."""
    paths = []

    def extend(node, arcs):
        if node == timetable.heads.max():
            paths.append(np.bincount(arcs, minlength=timetable.heads.size))
        for arc in np.flatnonzero(timetable.tails == node):
            if timetable.minutes[[*arcs, arc]].sum() <= limit:
                extend(timetable.heads[arc], [*arcs, arc])

    extend(0, [])
    return np.array(paths)


def test_crew_paths_prints_the_path_lps_bound_and_a_best_schedule():
    shown = re.fullmatch(
        r"Lagrangian bound +(\S+) \(converged\)\nBest schedule +(\S+)\n(.*)",
        printed_by("crew_paths.py", 4, 14),
        re.DOTALL,
    )
    days = re.findall(r"Crew \d takes trips \[(.*)\]\n", shown[3])
    days = [[int(trip) for trip in re.findall(r"\d+", day)] for day in days]
    timetable = crew_paths.random_timetable(4, 14)
    problem = crew_paths.crew_model(timetable)

    # The LP with a variable for every path of every crew, and for every trip.
    paths = [every_path(timetable, limit) for limit in timetable.limits]
    crews = np.repeat(range(4), [len(each) for each in paths])
    paths = np.vstack(paths)
    covers = (timetable.heads == np.arange(1, 15)[:, None]) @ paths.T
    path_costs = (paths * timetable.costs[crews]).sum(axis=1)
    path_lp = optimize.linprog(
        np.append(path_costs, np.full(14, crew_paths.UNCOVERED_COST)),
        A_eq=np.block([[covers, np.eye(14)], [np.eye(4)[crews].T, np.zeros((4, 14))]]),
        b_eq=np.ones(18),
    )
    assert float(shown[1]) == pytest.approx(path_lp.fun, rel=1.1e-4)
    assert float(shown[1]) > 1.01 * optimum(problem, relax=True)

    pairs = list(zip(timetable.tails, timetable.heads, strict=True))
    taken = list(itertools.chain(*days))
    assert len(taken) == len(set(taken))
    cost = crew_paths.UNCOVERED_COST * (14 - len(taken))
    for day, costs, limit in zip(days, timetable.costs, timetable.limits, strict=True):
        arcs = [pairs.index(pair) for pair in itertools.pairwise([0, *day, 15])]
        assert timetable.minutes[arcs].sum() <= limit
        cost += costs[arcs].sum()
    assert cost == float(shown[2]) == pytest.approx(optimum(problem))


def test_crew_paths_labels_keep_to_forced_and_barred_arcs():
    timetable = crew_paths.random_timetable(1, 10)
    paths = every_path(timetable, 250)
    rng = np.random.default_rng(0)
    feasible = 0
    for _ in range(100):
        costs = rng.normal(size=paths.shape[1])
        lower = rng.random(costs.size) < 0.03
        upper = lower | (rng.random(costs.size) < 0.8)
        allowed = paths[((lower <= paths) & (paths <= upper)).all(axis=1)]
        found, bound = crew_paths.shortest_paths(timetable, 250, costs, lower, upper)
        assert bound == pytest.approx(min(allowed @ costs, default=np.inf))
        assert bound == pytest.approx(min(found @ costs, default=np.inf))
        assert set(map(tuple, found)) <= set(map(tuple, allowed))
        feasible += len(allowed) > 0
    assert 20 < feasible < 90


def test_depots_writes_different_models_whose_lp_is_weak(tmp_path):
    folder = tmp_path / "models"
    assert printed_by("depots.py", folder, 2) == f"Wrote 2 models to {folder}\n"
    first, second = (read(path) for path in sorted(folder.glob("*.mps")))
    assert first.blocks == 20
    assert first.dualised.sum() == 100
    assert np.array_equal(first.costs, depots(0).costs)
    assert not np.array_equal(first.costs, second.costs)

    small = depots(0, sites=10, customers=20)
    bound = solve(small, tol=1e-3).bound
    assert 1.01 * optimum(small, relax=True) < bound <= optimum(small) + 1e-6


def test_learning_on_decisions_prints_less_regret_than_least_squares():
    shown = re.fullmatch(
        r"least squares +test regret (\S+)%\nSPO\+ +test regret (\S+)%\n",
        printed_by("learn_knapsack_values.py"),
    )
    assert 0 < float(shown[2]) < 0.8 * float(shown[1])

    # The regret of least squares again, by NumPy and a plain table of best values.
    weights, capacity, features, values = make_data(800, 20)
    inputs = np.column_stack([features, np.ones(800)])
    fitted = np.linalg.lstsq(inputs[:400], values[:400].numpy(), rcond=None)[0]
    truth = values[400:].numpy()
    reached = value_of_decisions(inputs[400:] @ fitted, truth, weights, capacity)
    best = value_of_decisions(truth, truth, weights, capacity)
    assert float(shown[1]) == pytest.approx(100 * (1 - reached / best), abs=0.02)


def value_of_decisions(believed, true, weights, capacity):
    """The true value in all of the 0-1 knapsacks that are best by believed values."""
    tables = np.zeros((2, len(true), int(capacity) + 1))
    for item, weight in enumerate(weights.int().tolist()):
        gains = np.stack([believed[:, item], true[:, item]])[..., None]
        with_item = tables[..., :-weight] + gains
        is_better = with_item[0] > tables[0, :, weight:]
        tables[..., weight:] = np.where(is_better, with_item, tables[..., weight:])
    return tables[1, :, -1].sum()


def test_every_example_is_checked_by_a_test():
    scripts = list(ROOT.glob("examples/*.py"))
    tests = {*ROOT.glob("tests/test_*.py"), *ROOT.glob("packages/*/tests/test_*.py")}
    tests.remove(ROOT / "tests/test_released.py")
    text = "".join(path.read_text("utf-8") for path in tests)
    assert len(scripts) >= 5
    for script in scripts:
        assert script.stem in text, f"no test names {script.name}"


def test_the_benchmark_needs_no_outside_data(capsys):
    import speed

    speed.main(only="network/20-*", method=["auto", "bundle"], repeats=1)
    table = capsys.readouterr().out
    for method in "auto", "bundle":
        # It has a time and a count of calls for the first gaps.
        assert re.search(rf"\| 20-230-40 \| {method}( \| \S+ \(\d+\)){{2}}", table)
    assert "FALSE" not in table


def shortened(words):
    """The same command, with fewer problems and steps."""
    if words[1] == "fit":
        steps = (
            "max_epochs=1",
            "limit_train_batches=1",
            "val_check_interval=1.0",
            "accelerator=cpu",
        )
        return [
            *words,
            "--data.validation_count=1",
            *(f"--trainer.{each}" for each in steps),
        ]
    return ["3" if word == "200" else word for word in words]


def code_blocks(page):
    """The language and the code of every block that is marked python or sh."""
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```(python|sh)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def links(page):
    """The file and the anchor of every link within the project."""
    text = page.read_text(encoding="utf-8")
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)


def name_of(page):
    return str(page.relative_to(ROOT))


PAGES_WITH_CODE = [page for page in PAGES if code_blocks(page)]
PAGES_WITH_LINKS = [page for page in [*PAGES, ROOT / "CHANGELOG.md"] if links(page)]


def test_the_pages_code_and_links_are_found():
    assert len(PAGES_WITH_CODE) >= 15
    assert len(PAGES_WITH_LINKS) >= 10
    # A block under any other mark would never be run.
    for page in PAGES:
        marks = re.findall(r"^\s*```(\w+)", page.read_text("utf-8"), re.MULTILINE)
        assert not {"py", "python3", "bash", "shell", "console"} & set(marks), page


@pytest.mark.filterwarnings("ignore:::lightning")
@pytest.mark.parametrize("page", PAGES_WITH_CODE, ids=name_of)
def test_a_pages_code_runs(page, tmp_path, monkeypatch):
    """All of it runs, but for the command that runs these tests."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "packages").symlink_to(ROOT / "packages")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    monkeypatch.setenv("MASTER_ADDR", "127.0.0.1")
    names = {}
    for language, code in code_blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            without_uv = re.sub(r"^uv run (--\w+ \S+ )*", "", line)
            words = shlex.split(without_uv, comments=True)
            if words != ["nox"]:
                program, *rest = shortened(words)
                subprocess.run([PROGRAMS / program, *rest], check=True)


@pytest.mark.parametrize("page", PAGES_WITH_LINKS, ids=name_of)
def test_every_link_leads_somewhere(page):
    for file, anchor in links(page):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            text = target.read_text(encoding="utf-8").lower()
            headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
            assert anchor in anchors


def test_the_readme_shows_real_output():
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    shown = float(re.search(r"root bound +(\S+)", text)[1])
    result = solve(read(ROOT / "examples/network.dow"))
    assert shown == pytest.approx(result.bound, rel=1e-4)


def test_the_api_page_has_every_public_name_with_its_parameters():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    sections = re.split(r"^## `(.*)`$", page, flags=re.MULTILINE)
    assert len(sections) == 13
    for name, text in zip(sections[1::2], sections[2::2], strict=True):
        module = importlib.import_module(name)
        first_cells = " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))
        listed = dict(re.findall(r"`(\w+)(\(.*?\))?`", first_cells))
        assert sorted(listed) == sorted(module.__all__)
        for public, written in listed.items():
            if written:
                parameters = inspect.signature(getattr(module, public)).parameters
                assert re.findall(r"\w+", written) == list(parameters)
