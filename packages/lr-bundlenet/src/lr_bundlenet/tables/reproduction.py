"""A folder that holds a run's networks, figures and page, so that it can resume."""

import json
import math
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path

from lr_instances import InputError
from lr_instances.atomic import replacing

from .budget import Budget
from .cells import Cell, Training, training_for
from .measures import measure
from .page import page
from .trainings import train

_FORMAT_VERSION = 1


class Reproduction:
    """Each training and each row is saved as it ends, and is never done again.

    Args:
        folder: A new one, or that of an earlier run with the same budget.
        budget: The run's.
        report: Told of each piece of work as it begins.

    Attributes:
        figures: The cells that have been measured.
        page: The file that shows them.
    """

    def __init__(
        self, folder: Path, budget: Budget, report: Callable[[str], object]
    ) -> None:
        self._folder = folder
        self._budget = budget
        self._report = report
        self._record = folder / "figures.json"
        self._steps: dict[str, int] = {}
        self._diverged: list[str] = []
        self.figures: dict[Cell, float] = {}
        self.page = folder / "tables.md"
        if self._record.exists():
            self._load()
        elif folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder}: holds other files; choose a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        self._save()

    def fill(self, cells: Iterable[Cell]) -> None:
        """Measure those that are lacking, and train the networks that they need."""
        for cell in cells:
            if cell in self.figures:
                continue
            training = training_for(cell)
            model = self._model(training) if training else None
            self._report(f"table {cell.table}: {cell.row} on {cell.dataset}")
            row = {cell.column: math.inf}
            if not (training and training.name in self._diverged):
                row = measure(cell, model, self._budget.problems)
            for column, figure in row.items():
                self.figures[cell._replace(column=column)] = figure
            self._save()

    def _model(self, training: Training) -> Path:
        path = self._folder / f"{training.name}.safetensors"
        if not (training.name in self._steps and path.exists()):
            self._report(f"training {training.name}")
            steps, is_finite = train(training, self._budget, path)
            self._steps[training.name] = steps
            if not is_finite:
                self._diverged.append(training.name)
            self._save()
        return path

    def _load(self) -> None:
        try:
            record = json.loads(self._record.read_bytes())
            version = record["format_version"]
            budget = record["budget"]
            self._steps = dict(record["steps"])
            self._diverged = list(record["diverged"])
            self.figures = {
                Cell(*each[:4]): float(each[4]) for each in record["figures"]
            }
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{self._record}: is damaged") from None
        if version != _FORMAT_VERSION:
            raise InputError(
                f"{self._record}: has the unknown format version {version}"
            )
        if budget != asdict(self._budget):
            raise InputError(
                f"{self._folder}: was begun with {budget}; "
                "give the same, or choose a new folder"
            )

    def _save(self) -> None:
        record = {
            "format_version": _FORMAT_VERSION,
            "budget": asdict(self._budget),
            "steps": self._steps,
            "diverged": self._diverged,
            "figures": [[*cell, figure] for cell, figure in self.figures.items()],
        }
        texts = {
            self._record: json.dumps(record),
            self.page: page(self.figures, self._budget, self._steps),
        }
        for path, text in texts.items():
            with replacing(path) as scratch:
                scratch.write_text(text, encoding="utf-8")
