"""What blocks, their rows and their panels are called."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from excelnn.lesson import Lesson
from excelnn.maths.blocks import Block
from excelnn.maths.layers import Activated, Dense, Flatten
from excelnn.maths.network import Stage
from excelnn.words import Words

_SYMBOLS = {
    "sample": "x",
    "scaled": "x′",
    "target": "y",
    "rate": "η",
    "loss": "L",
    "kernel": "W",
    "bias": "b",
    "z": "z",
    "a": "a",
    "delta": "δ",
    "back": "δ′",
    "error": "δ′",
    "kernel_gradient": "dW",
    "bias_gradient": "db",
    "kernel_mean": "dW",
    "kernel_change": "ΔW",
    "kernel_m": "m",
    "kernel_v": "v",
    "kernel_m_new": "m",
    "kernel_v_new": "v",
    "kernel_new": "W",
}
# The order in which a block's cells are listed: map by map, filter by filter, unit by unit.
LISTING = {0: (), 1: (0,), 2: (1, 0), 3: (2, 0, 1), 4: (3, 2, 0, 1)}


class Names:
    def __init__(self, lesson: Lesson, words: Words) -> None:
        self.words, self.network = words, lesson.network
        data, model = lesson.data, lesson.model
        self._stages = {stage.layer.name: stage for stage in self.network.stages}
        self._after = cache(self._names_after)
        self.pictures = len(model.input) == 3
        count = max(model.outputs, 2)
        self.classes = list(data.classes) or [words("name.class", number=at) for at in range(count)]
        self.features = list(data.features) or self._numbered("name.feature", model.input[-1])
        if self.network.classifies:
            self.outputs = self.classes[-model.outputs :]
        else:
            self.outputs = list(data.outputs) or self._numbered("name.output", model.outputs)

    def _numbered(self, key: str, count: int) -> list[str]:
        return [self.words(key, number=at + 1) for at in range(count)]

    def stage(self, block: Block) -> Stage | None:
        return self._stages.get(block.name.rpartition(".")[0])

    def plain(self, block: Block) -> str:
        """The block's name in everyday words."""
        stage, part = self.stage(block), block.part
        if not stage:
            kind = "picture" if self.pictures else "row"
            special = [
                f"block.{kind}.{part}",
                f"block.{'labelled' * self.network.labelled}.{part}",
                f"block.{self.network.model.loss}.{part}",
            ]
            return self.words(
                self.words.first(*special, f"block.{'best' if part.endswith('_best') else part}")
            )
        if part.startswith("bias_"):  # named as the kernel's are, but for the symbol
            part = part.replace("bias_", "kernel_")
        if part.endswith("_best"):
            return self.words("block.best")
        activation = stage.layer.activation if isinstance(stage.layer, Activated) else ""
        special = [f"block.{activation}.{part}", f"block.{stage.layer.type}.{part}"]
        return self.words(self.words.first(*special, f"block.{part}"))

    def symbol(self, block: Block) -> str:
        stage = self.stage(block)
        if stage and block.part in ("z", "a") and not isinstance(stage.layer, Activated):
            return ""
        if block is self.network.output and self.network.model.last_activation in ("softmax", "sigmoid"):
            return "p"
        like_kernel = _SYMBOLS.get(block.part.replace("bias_", "kernel_"), "")
        return like_kernel.replace("W", "b") if block.part.startswith("bias_") else like_kernel

    def caption(self, block: Block) -> str:
        return f"{self.plain(block)} {self.symbol(block)}".strip()

    def full(self, block: Block) -> str:
        stage = self.stage(block)
        return f"{stage.layer.name} · {self.caption(block)}" if stage else self.caption(block)

    def entries(self, block: Block) -> list[str]:
        """A name for each entry along the block's last axis."""
        stages, stage = self.network.stages, self.stage(block)
        if not stage:
            return self._after(
                -1
                if block in (self.network.sample, self.network.x, *self.network.input_scaling)
                else len(stages) - 1
            )
        before = block.part in ("back", "padded", "won")
        return self._after(stages.index(stage) - before)

    def channels(self, kernel: Block) -> list[str]:
        stage = self.stage(kernel)
        if stage and stage.parts.input is self.network.x:
            return self._after(-1)
        return self._numbered("name.channel", kernel.shape[2])

    def _names_after(self, at: int) -> list[str]:
        """The names of what stage `at` gives out; -1 is the input."""
        shapes = self.network.model.shapes
        shape = shapes[at + 1]
        if at < 0 and not self.pictures:
            return self.features
        if at < 0:
            colours = [self.words(f"name.{colour}") for colour in ("red", "green", "blue")]
            return colours if shape[2] == 3 else self._numbered("name.channel", shape[2])
        layers = self.network.model.layers
        if len(shape) == 1 and all(layer.type == "activation" for layer in layers[at + 1 :]):
            return self.outputs
        if isinstance(layers[at], Dense):
            return self._numbered("name.unit", shape[0])
        if layers[at].type == "conv2d":
            return self._numbered("name.filter", shape[2])
        before = self._after(at - 1)
        if isinstance(layers[at], Flatten) and len(shapes[at]) == 3:
            maps = before if len(before) > 1 else [""]
            return [
                f"{maps[map_]} ({row + 1}, {column + 1})".strip()
                for row, column, map_ in np.ndindex(shapes[at])
            ]
        return before

    def axes(self, block: Block) -> Sequence[str]:
        """The word for each of the block's axes."""
        stage, rank = self.stage(block), len(block.shape)
        if rank in (0, 2, 4):
            keys = {0: (), 2: ("input", "unit"), 4: ("row", "column", "channel", "filter")}[rank]
        elif rank == 3:
            filtered = self.entries(block)[0] == self.words("name.filter", number=1)
            keys = ("row", "column", "filter" if filtered else "channel")
        elif block.part == "back" or block in (self.network.sample, self.network.x):
            keys = ("input",)
        else:
            keys = ("filter" if stage and stage.layer.type in ("conv2d", "global_average_pool") else "unit",)
        return [self.words(f"axis.{key}") for key in keys]

    def cells(self, block: Block, order: Sequence[int]) -> list[str]:
        """A name for every cell, with the axes in this order."""
        words = self.axes(block)
        along = [
            [f"{words[axis]} {at + 1}" for at in range(block.shape[axis])]
            for axis in order
            if block.shape[axis] > 1
        ]
        start = self.full(block)
        return [f"{start}: {place}" for place in map(", ".join, product(*along))] if along else [start]
