"""The examples, the benchmark, and the code in the README and the docs."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import facility_location
import pytest
from independent import optimum, strong_facility_lp
from unit_commitment import unit_commitment

from lr_bundle import solve

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("packages/*/README.md"))]


def test_facility_location_reaches_the_strong_lp():
    oracle = facility_location.generate()
    result = solve(oracle, tol=1e-7)
    assert (result.status, result.bound) == ("converged", pytest.approx(strong_facility_lp(oracle), rel=1e-7))


def test_unit_commitment_lies_between_its_lp_and_its_optimum():
    problem = unit_commitment(5, 8)
    result = solve(problem)
    assert result.status == "converged"
    assert 1.005 * optimum(problem, relax=True) < result.bound <= optimum(problem)


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_scripts_run(script, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [script.name])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


def test_the_benchmark_needs_no_outside_data(capsys):
    import speed

    speed.main(only="network/20-*", method=["auto", "bundle"], repeats=1)
    table = capsys.readouterr().out
    assert "| 20-230-40 | bundle |" in table
    assert "FALSE" not in table


@pytest.mark.parametrize("page", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_a_pages_code_runs(page, tmp_path, monkeypatch):
    """Every block marked python or sh runs, and every link leads somewhere."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            command, *words = shlex.split(re.sub(r"^uv run (--\w+ \S+ )*", "", line), comments=True)
            if command.startswith("lr-"):
                assert subprocess.run([Path(sys.executable).parent / command, *words], check=False).returncode == 0
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
