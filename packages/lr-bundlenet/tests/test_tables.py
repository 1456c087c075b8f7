import math

import pytest
from typer.testing import CliRunner

import lr_bundle
import lr_instances
from lr_bundlenet.cli import app
from lr_bundlenet.tables.budget import Budget
from lr_bundlenet.tables.cells import Cell, published, training_for
from lr_bundlenet.tables.findings import FINDINGS
from lr_bundlenet.tables.reproduction import Reproduction
from lr_gnn import BoundModule
from lr_instances import InputError

TINY = Budget(seconds=0.01, shrink=64, problems=1)
CELLS = [
    Cell("4.1", "GA-10-100", "CR", "gap"),
    Cell("4.1", "GA-10-100", "LR(CR)", "gap"),
    Cell("4.1", "GA-10-100", "ours", "gap"),
    Cell("4.6", "GA-10-100", "3", "ours"),
    Cell("5.2", "MC-SML-40", "constant", "10"),
    Cell("5.2", "MC-SML-40", "Bundle Network", "10"),
    Cell("5.8", "MC-SML-40", "MC-SML-40", "10"),
]


def test_a_run_resumes_and_trains_each_network_once(tmp_path):
    work = []
    Reproduction(tmp_path, TINY, work.append).fill(CELLS[:3])
    resumed = Reproduction(tmp_path, TINY, work.append)
    resumed.fill(CELLS)
    assert len(work) == len(set(work)) == len(CELLS) + 2

    figures = resumed.figures
    problem = lr_instances.dataset("GA-10-100").test[0]
    bound = lr_bundle.solve(problem, start="lp", max_iter=0).bound
    optimum = lr_bundle.solve(problem, tol=1e-6).bound
    assert figures[CELLS[1]] == pytest.approx(100 * (bound / optimum - 1), abs=1e-3)
    assert figures[CELLS[1]] < figures[CELLS[0]]
    assert figures[CELLS[4]._replace(column="100")] < figures[CELLS[4]] < 100
    assert figures[CELLS[5]] == figures[CELLS[6]]
    text = resumed.page.read_text(encoding="utf-8")
    assert f"| GA-10-100 | CR | {figures[CELLS[0]]:.4g} (1.91) |" in text
    assert "| The Bundle Network beats the baselines | 0 of 4 |" in text

    with pytest.raises(InputError, match="was begun with"):
        Reproduction(tmp_path, Budget(), print)


def test_a_network_that_diverges_does_not_end_the_run(tmp_path, monkeypatch):
    def diverge(network, *_):
        for weight in network.parameters():
            weight.data.fill_(math.nan)

    monkeypatch.setattr(BoundModule, "on_train_end", diverge)
    Reproduction(tmp_path, TINY, print).fill(CELLS[2:3])
    resumed = Reproduction(tmp_path, TINY, print)
    resumed.fill(CELLS[3:4])
    assert resumed.figures == dict.fromkeys(CELLS[2:4], math.inf)


def test_every_finding_mostly_holds_in_the_thesis():
    for finding in FINDINGS:
        held, made = finding.tally(published())
        assert held > made / 2, finding.claim


def test_each_network_has_its_own_file():
    trainings = set(map(training_for, published())) - {None}
    assert len({training.name for training in trainings}) == len(trainings) == 111


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "holds other files"),
        (["--table=9"], "4.1, 4.2"),
        (["--shrink=0"], "positive"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(words, message, tmp_path):
    (tmp_path / "tables.md").write_text("mine")
    result = CliRunner().invoke(app, ["tables", str(tmp_path), *words])
    assert result.exit_code == 2
    assert message in result.output
    assert (tmp_path / "tables.md").read_text() == "mine"
