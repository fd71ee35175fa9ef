"""Which samples each step takes, and how a step makes one gradient of theirs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from excelnn.maths.blocks import Floats, Ints
from excelnn.maths.optimizers import Train

Batch = Sequence[int]  # the numbers of a step's samples


@dataclass(frozen=True)
class Schedule:
    """Steps count from 0 here, and from 1 on the sheets."""

    samples: int
    batch_size: int = 1
    epochs: int = 0
    seed: int | None = None  # of each epoch's order, if the samples are shuffled

    @classmethod
    def of(cls, train: Train | None, samples: int, seed: int = 0) -> Self:
        if not train or not train.epochs:
            return cls(samples)
        return cls(samples, min(train.batch_size, samples), train.epochs, seed if train.shuffle else None)

    @property
    def per_epoch(self) -> int:
        return -(-self.samples // self.batch_size)

    @property
    def steps(self) -> int:
        return self.per_epoch * self.epochs

    @property
    def shuffles(self) -> bool:
        return self.seed is not None

    def turns(self, step: int) -> range:
        """The places that the step's samples have in their epoch's order."""
        first = step % self.per_epoch * self.batch_size
        return range(first, min(first + self.batch_size, self.samples))

    def batch(self, step: int) -> Batch:
        turns = self.turns(step)
        if self.seed is None:
            return turns
        return _order(self.seed, step // self.per_epoch, self.samples)[turns.start : turns.stop]

    def batches(self, first: int = 0) -> list[Batch]:
        return list(map(self.batch, range(first, self.steps)))

    def seen_before(self, step: int) -> int:
        """How many samples went through the network in all the earlier steps."""
        return step // self.per_epoch * self.samples + self.turns(step).start


@lru_cache(maxsize=1)
def _order(seed: int, epoch: int, samples: int) -> list[int]:
    return list(np.random.default_rng([seed, epoch, 1]).permutation(samples).tolist())


def batch_starts(batches: Sequence[Batch]) -> Ints:
    """Where each batch starts when all stand side by side, and where the last one ends."""
    return np.cumsum([0, *map(len, batches)])


def batch_means(values: Floats, starts: Ints) -> Floats:
    """A short last batch is averaged over its real size."""
    return np.asarray(np.add.reduceat(values, starts[:-1], -1) / (starts[1:] - starts[:-1]))
