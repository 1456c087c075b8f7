import csv
import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import fsspec
import numpy as np
import pytest
import torch
from lightning import Trainer
from lightning.pytorch.callbacks import LambdaCallback, ModelCheckpoint

import lr_instances
from lr_bundle.starts import loaded
from lr_gnn import (
    BestModel,
    BoundModule,
    Corrector,
    GasseGnn,
    NairGnn,
    ProblemData,
    RowMlp,
    ThesisGnn,
    load_model,
    predict,
    save_model,
)

# Lightning gives much advice by warning.
pytestmark = pytest.mark.filterwarnings("ignore:::lightning")
CONFIGS = sorted((Path(__file__).parent.parent / "configs").glob("*.yaml"))
QUIET = {
    "logger": False,
    "enable_checkpointing": False,
    "enable_progress_bar": False,
    "enable_model_summary": False,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("networks")
    for seed in range(40):
        lr_instances.write(
            lr_instances.random_network(8, 35, 8, seed=seed), folder / str(seed)
        )
    return str(folder)


@pytest.mark.parametrize(
    ("make", "share"),
    [
        (lambda: Corrector(rounds=4, core=None), 0.7),
        (lambda: ThesisGnn(24, 24, 3, 0.0), 0.95),
        (lambda: GasseGnn(24, 2), 0.97),
        (lambda: NairGnn(24, 2), 0.95),
        (lambda: RowMlp(32), 0.97),
    ],
)
def test_the_gap_falls(make, share, folder):
    torch.manual_seed(0)
    module = BoundModule(make(), learning_rate=1e-2)
    data = ProblemData(folder, batch_size=2)
    trainer = Trainer(
        max_epochs=12, gradient_clip_val=1, check_val_every_n_epoch=12, **QUIET
    )
    before = trainer.test(module, data, verbose=False)[0]["test_gap"]
    trainer.fit(module, data)
    assert trainer.test(module, data, verbose=False)[0]["test_gap"] < share * before


def command(*words, cwd):
    """The installed command, with process groups on loopback and `cwd` importable."""
    extra = {
        "GLOO_SOCKET_IFNAME": "lo",
        "MASTER_ADDR": "127.0.0.1",
        "OMP_NUM_THREADS": "1",
        "PYTHONPATH": os.pathsep.join([str(cwd), os.environ.get("PYTHONPATH", "")]),
    }
    program = Path(sys.executable).parent / "lr-gnn"
    options = {
        "cwd": cwd,
        "env": os.environ | extra,
        "capture_output": True,
        "text": True,
        "timeout": 300,
    }
    return subprocess.run([program, *map(str, words)], check=False, **options)


def fit(folder, *words, cwd):
    small = (
        "--model.network",
        "Corrector",
        "--model.network.rounds",
        2,
        "--trainer.accelerator",
        "cpu",
    )
    shown = command(
        "fit", "--data.source", folder, *small, "--best.path", "best", *words, cwd=cwd
    )
    assert shown.returncode == 0, shown.stderr
    return shown


def logged(run):
    rows = csv.DictReader((run / "metrics.csv").read_text().splitlines())
    return {int(row["epoch"]): float(row["validation_gap"]) for row in rows}


def test_fit_resume_and_test(folder, tmp_path):
    fit(folder, "--trainer.max_epochs", 2, cwd=tmp_path)
    runs = tmp_path / "lightning_logs"
    shown = fit(
        folder,
        "--trainer.max_epochs",
        4,
        "--ckpt_path",
        runs / "version_0/checkpoints/last.ckpt",
        cwd=tmp_path,
    )
    first = logged(runs / "version_0")
    second = logged(runs / "version_1")
    assert list(first) == [0, 1]
    assert list(second) == [2, 3]
    best = min((first | second).values())
    assert f"{best:.3g}%" in shown.stdout
    kept = Trainer(**QUIET).validate(
        BoundModule(file=tmp_path / "best"), ProblemData(folder), verbose=False
    )
    assert kept[0]["validation_gap"] == pytest.approx(best, rel=1e-3)

    assert (
        "test_gap"
        in command(
            "test", "--data.source", folder, "--model.file", "best", cwd=tmp_path
        ).stdout
    )
    again = command("fit", "--data.source", folder, "--best.path", "best", cwd=tmp_path)
    assert again.returncode == 2
    assert "exists already" in again.stderr


SPY = """
import lightning, lr_gnn

class Spy(lightning.Callback):
    def on_train_batch_start(self, trainer, module, batch, index):
        with open(f"seen{trainer.global_rank}", "a") as file:
            print(*(problem.name for problem in batch.problems), file=file)

    def on_train_end(self, trainer, module):
        lr_gnn.save_model(module.network, f"weights{trainer.global_rank}")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_share_the_data_and_agree_on_the_weights(folder, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    fit(
        folder,
        "--trainer.devices",
        2,
        "--trainer.max_epochs",
        1,
        "--trainer.callbacks+=spy.Spy",
        cwd=tmp_path,
    )
    first, second = (
        {*(tmp_path / f"seen{rank}").read_text().split()} for rank in (0, 1)
    )
    assert len(first) == 16
    assert len(second) == 16
    assert first & second == set()
    weights = [
        load_model(tmp_path / name).state_dict()
        for name in ("weights0", "weights1", "best")
    ]
    assert all(
        np.array_equal(weights[0][key], other[key])
        for other in weights[1:]
        for key in weights[0]
    )
    assert weights[0]["stages"].abs().sum() > 0


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("steps", [3, 8, 11])
def test_a_run_that_is_cut_short_and_resumed_sees_what_a_whole_one_does(
    folder, tmp_path, steps, workers
):
    """An epoch has eight steps."""

    def run(name, checkpoint=None, **limits):
        seen = []
        spy = LambdaCallback(
            on_train_batch_start=lambda _, __, batch, ___: seen.append(
                [problem.name for problem in batch.problems]
            )
        )
        saver = ModelCheckpoint(tmp_path / name, "last", save_on_train_epoch_end=False)
        callbacks = [spy, saver, BestModel(tmp_path / name / "best")]
        options = QUIET | limits | {"enable_checkpointing": True}
        data = ProblemData(folder, batch_size=4, validation_count=1, workers=workers)
        module = BoundModule(Corrector(rounds=1, core=None))
        trainer = Trainer(max_epochs=2, callbacks=callbacks, **options)
        trainer.fit(module, data, ckpt_path=checkpoint)
        assert load_model(tmp_path / name / "best").settings["rounds"] == 1
        return seen

    whole = run("whole")
    first = run("first", max_steps=steps)
    assert first + run("second", tmp_path / "first" / "last.ckpt") == whole
    assert len(first) == steps
    assert whole[:8] != whole[8:]


def test_a_run_without_validation_leaves_its_model(folder, tmp_path):
    best = BestModel(tmp_path / "best")
    trainer = Trainer(max_steps=1, limit_val_batches=0, callbacks=best, **QUIET)
    trainer.fit(BoundModule(Corrector(rounds=1)), ProblemData(folder))
    assert load_model(tmp_path / "best").settings["rounds"] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_count_each_problem_once(folder, tmp_path):
    torch.manual_seed(0)
    save_model(Corrector(rounds=2), tmp_path / "model")
    words = "--data.source", "GA-10-100", "--data.count", 30, "--model.file", "model"
    options = "--data.batch_size=1", "--trainer.devices=2", "--trainer.accelerator=cpu"
    shown = command("test", *words, *options, cwd=tmp_path)
    module = BoundModule(file=tmp_path / "model")
    alone = Trainer(**QUIET).test(module, ProblemData("GA-10-100", 30), verbose=False)
    gap = float(re.search(r"test_gap\W+([\d.]+)", shown.stdout)[1])
    assert gap == pytest.approx(alone[0]["test_gap"], rel=1e-4)


@pytest.mark.parametrize("precision", ["bf16-mixed", "64-true"])
def test_another_precision_is_refused(folder, precision):
    trainer = Trainer(precision=precision, max_steps=1, **QUIET)
    with pytest.raises(lr_instances.InputError, match="must be 32-true"):
        trainer.fit(BoundModule(), ProblemData(folder))


def test_a_url_never_becomes_a_folder(folder, tmp_path, monkeypatch):
    from lr_gnn.cli import app

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["lr-gnn"])
    words = ["fit", f"--data.source={folder}", "--trainer.max_steps=1"]
    assert not app(
        [*words, "--checkpoint.dirpath=memory://runs"], standalone_mode=False
    )
    assert fsspec.filesystem("memory").exists("/runs/last.ckpt")
    assert app([*words, "--best.path=memory://best"], standalone_mode=False) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["lightning_logs"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_network_of_the_users_own(folder, tmp_path, monkeypatch):
    from lr_gnn.cli import app

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["lr-gnn"])
    words = f"--data.source={folder}", "--model.network=own_network.Sage"
    short = "--trainer.max_steps=2", "--model.network.width=6", "--best.path=sage"
    if sys.version_info >= (3, 15):
        with pytest.raises(lr_instances.InputError, match="stock convolutions"):
            importlib.import_module("own_network").Sage()
        return
    assert not app(["fit", *words, *short], standalone_mode=False)
    assert not app(["test", *words, "--model.file=sage"], standalone_mode=False)
    network = load_model("sage", "own_network.Sage")
    assert network.settings == {"width": 6}
    problem = lr_instances.random_network(8, 35, 8)
    predicted = loaded("gnn:sage@own_network.Sage")(problem)
    assert predicted[0].tolist() == predict(problem, network).tolist()

    monkeypatch.delitem(sys.modules, "own_network")
    with pytest.raises(lr_instances.InputError, match="'Sage'; if that class is yours"):
        load_model("sage")
    assert "own_network" not in sys.modules
    with pytest.raises(lr_instances.InputError, match="holds a 'Sage', not a RowMlp"):
        load_model("sage", RowMlp)


def test_the_configs_are_found():
    assert len(CONFIGS) >= 4


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.name)
def test_the_committed_configs_run(config, folder, tmp_path, monkeypatch):
    from lr_gnn.cli import app

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["lr-gnn"])
    short = (
        "--trainer.max_epochs=1",
        "--trainer.limit_train_batches=2",
        "--trainer.val_check_interval=1.0",
    )
    assert not app(
        [
            "fit",
            f"--config={config}",
            f"--data.source={folder}",
            "--data.workers=0",
            *short,
        ],
        standalone_mode=False,
    )
    assert load_model(tmp_path / "lightning_logs/version_0/model.safetensors").settings
