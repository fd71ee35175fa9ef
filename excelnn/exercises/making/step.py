"""One training step of a lesson's network, in numbers that suit a pocket calculator."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from excelnn import limits
from excelnn.exercises.key import PLACES
from excelnn.lesson import Lesson
from excelnn.maths import starts
from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Block, Floats, operands
from excelnn.maths.evaluate import Program, Values
from excelnn.maths.optimizers import Train
from excelnn.maths.settings import SETTINGS
from excelnn.maths.tasks import Numbers

_MULTIPLICATIONS = 1_000_000  # finding good numbers takes hundreds of steps
_TOGETHER = 16  # steps of a small network, which take hardly longer than one
_RATES = (0.2, 0.3, 0.4)  # large enough to move a weight in its second decimal
_LARGEST_INPUT = 10


class _Draw(Numbers):
    """One of the steps that were worked out together. Most are given up after a look at a block or two."""

    def __init__(self, together: Values, at: int) -> None:
        self._together, self._at = together, at

    def __contains__(self, block: object) -> bool:
        return block in self._together

    def __missing__(self, block: Block) -> Floats:
        array = self._together[block]
        return self.setdefault(block, array[..., self._at % array.shape[-1]])


class PracticeStep:
    """Plain gradient descent on one scaled sample, whatever the lesson's optimizer and batches."""

    def __init__(self, lesson: Lesson) -> None:
        remedy = "Give a smaller lesson, such as rabbit or digits: students do these sums by hand."
        limits.within(
            lesson.model.multiplications, _MULTIPLICATIONS, "Multiplications for one sample", remedy
        )
        self._data = lesson.data
        self._together = min(_TOGETHER, _MULTIPLICATIONS // max(lesson.model.multiplications, 1))
        off = {name: SETTINGS[name].practised for name, value in lesson.settings().items() if not value}
        self.lesson = replace(
            lesson,
            model=lesson.model.set_to(off),
            train=lesson.train and Train(epochs=0),
            data=replace(lesson.data, scaling=None, target_scaling=None),
        )
        self.network = self.lesson.network
        self._safeguards = {block for stage in self.network.stages for block in stage.safeguards}
        self._programs = {
            block: Program([block], operands(block.expr))
            for block in self.network.blocks.values()
            if block.expr
        }

    def draws(self, random: np.random.Generator) -> Iterator[Numbers]:
        """Each block is rounded before the next reads it, so that the numbers shown are the ones used."""
        while True:
            values = self._givens(random)
            with np.errstate(all="ignore"):
                for block, program in self._programs.items():
                    if block in self._safeguards:
                        values[block] = np.zeros((*block.shape, 1))
                    else:
                        values[block] = program(values)[block].round(PLACES) + 0.0
            yield from (_Draw(values, at) for at in range(self._together))

    def _sample(self, random: np.random.Generator) -> tuple[Floats, Floats]:
        network, data = self.network, self._data
        at = random.integers(len(data.samples))
        x = data.samples.x[at]
        if data.scaling:
            x = (x - data.scaling.offset) / data.scaling.spread
        # A row of switches would turn the first layer's products into copying.
        switches = not network.sample.is_picture and set(x.flat) <= {-1, 0, 1}
        if not network.model.vocabulary and (switches or not 0.1 <= np.abs(x).max() <= _LARGEST_INPUT):
            x = random.uniform(0.1, 1, x.shape)
        answer = np.zeros(network.answer.shape) if data.samples.y is None else np.asarray(data.samples.y[at])
        if data.target_scaling:
            answer = (answer - data.target_scaling.offset) / data.target_scaling.spread
        return x.round(1) + 0.0, answer.round(1) + 0.0

    def _givens(self, random: np.random.Generator) -> Values:
        network, count, weights = self.network, self._together, {}
        samples, answers = zip(*(self._sample(random) for _ in range(count)), strict=True)
        for stage in network.stages:
            for weight, start in stage.weights.items():
                summed = len(weight.axes) > 1
                weights[weight] = _weights(random, weight.shape, count, summed)
                if start is starts.zeros and not summed and stage.output.is_picture:
                    # Every other filter shuts some gates even after pooling; the rest leave numbers to pool.
                    weights[weight] = np.abs(weights[weight])
                    weights[weight][::2] *= -1
        for block in network.dice:
            weights[block] = random.integers(100, size=(*block.shape, count)) / 100
        return weights | {
            network.sample: np.stack(samples, -1),
            network.answer: np.stack(answers, -1),
            network.rate: random.choice(_RATES, count),
        }


def _weights(random: np.random.Generator, one: Shape, count: int, summed: bool) -> Floats:
    """Never 0. Those that are not summed have a second decimal, so that sums do not look like weights."""
    shape = (*one, count)
    if not summed:
        sizes = random.integers(1, 6, shape) / 10 + random.integers(1, 10, shape) / 100
    else:
        bound = min(0.9, 2.5 / math.sqrt(math.prod(one[:-1])))
        scale = 10 if bound >= 0.3 else 100
        sizes = random.integers(1, max(int(bound * scale), 1), shape, endpoint=True) / scale
    return np.asarray(sizes * (2 * random.integers(2, size=shape) - 1)).round(PLACES)
