"""Which samples each step takes, and how a step makes one gradient of theirs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from excelnn.maths.blocks import Floats, Ints
from excelnn.maths.optimizers import Train


@dataclass(frozen=True)
class Schedule:
    """Steps count from 0 here, and from 1 on the sheets."""

    samples: int
    batch_size: int = 1
    epochs: int = 0

    @classmethod
    def of(cls, train: Train | None, samples: int) -> Self:
        if not train or not train.epochs:
            return cls(samples)
        return cls(samples, min(train.batch_size, samples), train.epochs)

    @property
    def per_epoch(self) -> int:
        return -(-self.samples // self.batch_size)

    @property
    def steps(self) -> int:
        return self.per_epoch * self.epochs

    def batch(self, step: int) -> range:
        first = step % self.per_epoch * self.batch_size
        return range(first, min(first + self.batch_size, self.samples))

    def batches(self, first: int = 0) -> list[range]:
        return list(map(self.batch, range(first, self.steps)))

    def seen_before(self, step: int) -> int:
        """How many samples went through the network in all the earlier steps."""
        return step // self.per_epoch * self.samples + self.batch(step).start


def batch_starts(batches: list[range]) -> Ints:
    """Where each batch starts when all stand side by side, and where the last one ends."""
    return np.cumsum([0, *map(len, batches)])


def batch_means(values: Floats, starts: Ints) -> Floats:
    """A short last batch is averaged over its real size."""
    return np.asarray(np.add.reduceat(values, starts[:-1], -1) / (starts[1:] - starts[:-1]))
