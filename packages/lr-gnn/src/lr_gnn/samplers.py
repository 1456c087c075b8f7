"""Which problems each device takes, and in what order."""

import os
from collections.abc import Iterator, Sized
from typing import Any, cast

from lightning import Trainer
from torch.utils.data import DistributedSampler


class Shard(DistributedSampler[int]):
    """A device's share of the problems, in order.

    All devices get as many. So the last index may lie past the end, and is then
    padding.
    """

    def __init__(self, problems: Sized, trainer: Trainer) -> None:
        ranks = trainer.world_size, trainer.global_rank
        super().__init__(cast(Any, problems), *ranks, shuffle=False)

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.rank, self.total_size, self.num_replicas))


class ResumingShuffle(DistributedSampler[int]):
    """A device's share of an order that depends only on the seed and the epoch.

    It begins after the batches that the trainer has done, so a run that is resumed
    within an epoch sees exactly the rest.
    """

    def __init__(self, problems: Sized, trainer: Trainer, batch_size: int) -> None:
        ranks = trainer.world_size, trainer.global_rank
        seed = int(os.environ.get("PL_GLOBAL_SEED", 0))
        super().__init__(cast(Any, problems), *ranks, seed=seed)
        self._trainer = trainer
        self._batch_size = batch_size

    def __iter__(self) -> Iterator[int]:
        # Lightning makes its first iterator before it tells a sampler the epoch.
        progress: Any = self._trainer.fit_loop.epoch_loop.batch_progress
        done = progress.current.processed * self._batch_size
        is_over = progress.is_last_batch or done >= len(self)
        self.set_epoch(self._trainer.current_epoch + is_over)
        return iter(list(super().__iter__())[0 if is_over else done :])
