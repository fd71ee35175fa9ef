"""Which samples each step takes, and how a step makes one gradient of theirs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, Self, TypeVar, cast

import numpy as np

from excelnn.maths.axes import Axes, Axis, indices
from excelnn.maths.blocks import Block, Floats, Fold, Ints, dot
from excelnn.maths.evaluate import Program
from excelnn.maths.optimizers import Train

Batch = Sequence[int]  # the numbers of a step's samples
Number = TypeVar("Number", bound=Any)  # a whole number, an array of them, or a formula that gives one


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

    def epoch(self, step: Number) -> Number:
        return cast(Number, step // self.per_epoch)

    def first_turn(self, step: Number) -> Number:
        """The place at which the step's batch starts in its epoch's order."""
        return cast(Number, step % self.per_epoch * self.batch_size)

    def size_from(self, turn: Number, least: Callable[..., Number]) -> Number:
        """Of the batch that starts there."""
        return least(self.batch_size, self.samples - turn)

    def turns(self, step: int) -> range:
        first = self.first_turn(step)
        return range(first, first + self.size_from(first, min))

    def batch(self, step: int) -> Batch:
        turns = self.turns(step)
        if self.seed is None:
            return turns
        return _order(self.seed, self.epoch(step), self.samples)[turns.start : turns.stop]

    def batches(self) -> list[Batch]:
        return list(map(self.batch, range(self.steps)))

    def seen_before(self, step: int) -> int:
        """How many samples went through the network in all the earlier steps."""
        return self.epoch(step) * self.samples + self.first_turn(step)


@lru_cache(maxsize=1)
def _order(seed: int, epoch: int, samples: int) -> list[int]:
    return list(np.random.default_rng([seed, epoch, 1]).permutation(samples).tolist())


def batch_starts(batches: Sequence[Batch]) -> Ints:
    """Where each batch starts when all stand side by side, and where the last one ends."""
    return np.cumsum([0, *map(len, batches)])


class BatchMean:
    """Of a block with these axes. A short batch has 0 in its empty places, and counts by its real size.

    Padded samples count `by_length`.
    """

    def __init__(self, axes: Axes, places: int, *, by_length: bool = False) -> None:
        along = (Axis("member", places),)
        self.members = Block("members", "input", (*axes, *along))
        self.size, self.lengths = Block("size", "input", ()), Block("lengths", "input", along)
        at = indices(axes, along)
        terms, lengths = self.members.at(*at), self.lengths.at(at[-1])
        self.expr = (
            dot(terms, lengths) / Fold("SUM", lengths) if by_length else Fold("SUM", terms) / self.size
        )


@lru_cache
def _mean_of_one_cell(places: int, by_length: bool) -> Callable[[Floats, Floats], Floats]:
    mean = BatchMean((), places, by_length=by_length)
    program = Program([result := Block("mean", "gradient", (), mean.expr)])
    size = {mean.size: np.array([float(places)])}
    return lambda members, lengths: program({mean.members: members, mean.lengths: lengths} | size)[result]


def batch_means(values: Floats, starts: Ints, lengths: Floats | None = None) -> Floats:
    members = values.reshape(-1, values.shape[-1]).T
    by = members if lengths is None else lengths[:, np.newaxis]
    means = [
        _mean_of_one_cell(end - start, lengths is not None)(members[start:end], by[start:end])
        for start, end in pairwise(starts.tolist())
    ]
    return np.transpose(means).reshape(*values.shape[:-1], -1)
