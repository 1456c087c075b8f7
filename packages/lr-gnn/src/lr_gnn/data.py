"""Datasets of problems as Lightning data."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, cast

import torch
from lightning import LightningDataModule
from torch.utils.data import ConcatDataset, Dataset, Sampler

import lr_bundle
import lr_instances
from lr_instances import InputError, Problem

from .geometric import Batch, DataLoader, as_data
from .learner import Learner, Problems
from .samplers import ResumingShuffle, Shard


class _Items(Dataset[Any]):
    """Each graph is built when it is asked for, so a dataset need not fit in memory.

    It also holds its `problem`, its `optimum` in the oracle's sense, and whether it
    `is_padding` that only evens the devices' shares out.
    """

    def __init__(
        self,
        parts: Sequence[Sequence[Problem]],
        graph: Callable[[Problem], Any],
        with_optima: bool,
    ) -> None:
        self._problems: ConcatDataset[Problem] = ConcatDataset(cast(Any, parts))
        self._graph = graph
        self._with_optima = with_optima

    def __len__(self) -> int:
        return len(self._problems)

    def __getitem__(self, index: int) -> Any:
        problem = self._problems[index % len(self)]
        optimum = math.nan
        if self._with_optima:
            optimum = problem.sense.sign * lr_bundle.dual_optimum(problem)
        item = as_data(self._graph(problem))
        item.problem = problem
        item.optimum = torch.tensor([optimum], dtype=torch.float64)
        item.is_padding = torch.tensor([index >= len(self)])
        return item


class ProblemData(LightningDataModule):
    """The splits of one or more datasets, with the graphs that the model reads.

    Args:
        source: A named set or a folder, or a list of them.
        count: How many problems each named set has.
        seed: The named sets' seed.
        sense: Overrides the sense of a folder's files.
        batch_size: Problems in a step, on each device.
        validation_count: The most problems of each source to validate on.
        workers: Processes that build graphs, for each device.
    """

    def __init__(
        self,
        source: str | list[str],
        count: int = 2000,
        seed: int = 0,
        sense: str | None = None,
        batch_size: int = 2,
        validation_count: int = 50,
        workers: int = 0,
    ) -> None:
        super().__init__()
        if not source or batch_size < 1 or validation_count < 1 or workers < 0:
            raise InputError(
                "data needs a source, and a batch_size and validation_count of at "
                "least 1"
            )
        self._sources = [source] if isinstance(source, str) else source
        self._count = count
        self._seed = seed
        self._sense = sense
        self._batch_size = batch_size
        self._validation_count = validation_count
        self._workers = workers

    @cached_property
    def _datasets(self) -> list[lr_instances.Dataset]:
        return [
            lr_instances.dataset(
                source, count=self._count, seed=self._seed, sense=self._sense
            )
            for source in self._sources
        ]

    def _loader(self, split: str, most: int | None = None) -> Any:
        assert self.trainer is not None
        learner = self.trainer.lightning_module
        assert isinstance(learner, Learner)
        with_optima = split != "train" or learner.trains_on_optima
        parts = [data.split(split)[:most] for data in self._datasets]
        items = _Items(parts, learner.graph, with_optima)
        sampler: Sampler[int] = Shard(items, self.trainer)
        if split == "train":
            sampler = ResumingShuffle(items, self.trainer, self._batch_size)
        return DataLoader(
            items,
            batch_size=self._batch_size,
            sampler=sampler,
            num_workers=self._workers,
        )

    def train_dataloader(self) -> Any:
        return self._loader("train")

    def val_dataloader(self) -> Any:
        return self._loader("validation", self._validation_count)

    def test_dataloader(self) -> Any:
        return self._loader("test")

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Problems:
        """Only the graph moves. An oracle sends its own data when it is called."""
        count = int((~batch.is_padding).sum())
        if 0 < count < batch.num_graphs:
            batch = Batch.from_data_list(batch[:count])
        problems = batch.problem
        optima = batch.optimum
        del batch.problem
        return Problems(problems, batch.to(device), optima, count)
