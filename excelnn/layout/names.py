"""What blocks, and the entries along their axes, are called."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from excelnn.lesson import Lesson
from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block, Floats
from excelnn.maths.stage import Stage
from excelnn.words import Words
from excelnn.xlsx.live import clean
from excelnn.xlsx.texts import Texts, encoded, spliced


class Names:
    def __init__(self, lesson: Lesson, words: Words) -> None:
        self.words, self.network = words, lesson.network
        self._builtin, self._vocabulary = lesson.builtin, lesson.data.vocabulary
        data, network = lesson.data, self.network
        inputs, outputs = network.sample.axes[-1], network.output.axes[-1]
        self.pictures = network.sample.is_picture
        self.classes = list(data.classes) or [
            words("name.class", number=at) for at in range(lesson.model.classes)
        ]
        self.features = list(data.features) or self._numbered(inputs.kind, inputs.size)
        if inputs.kind == "channel" and inputs.size == 3:
            self.features = [words(f"name.{colour}") for colour in ("red", "green", "blue")]
        self.outputs = list(data.outputs) or self._numbered("output", outputs.size)
        if network.has_classes:
            self.outputs = self.classes[-outputs.size :]
        # Labels that are their own numbers, such as digits, need no formula behind them.
        self.has_class_names = network.labelled and any(
            name != str(at) for at, name in enumerate(data.classes)
        )
        self._given = {outputs: self.outputs, inputs: self.features}
        # Words are numbered from 0, as they are typed.
        for axis in (axis for weight in network.weights for axis in weight.axes if axis.kind == "word"):
            numbered = [f"{words('axis.word')} {at}" for at in range(axis.size)]
            self._given[axis] = list(data.vocabulary) or numbered
        # What a residual adds to a row of traits is named like it.
        for stage in (stage for stage in network.stages if stage.held):
            own, added = stage.input.axes[-1], stage.held[-1].output.axes[-1]
            if own.kind == "feature" and added.kind == "unit":
                self._given[added] = self._labels(own)
        self.labels = cache(self._labels)

    def _numbered(self, kind: str, count: int) -> list[str]:
        return [f"{self.words(f'axis.{kind}')} {at + 1}" for at in range(count)]

    def _labels(self, axis: Axis) -> list[str]:
        if axis in self._given:
            return self._given[axis]
        if axis.parts:
            return [f"{part} {at + 1}" for part in axis.parts for at in range(axis.size // len(axis.parts))]
        if not axis.merged:
            return self._numbered(axis.kind, axis.size) if axis.kind != "whole" else [""]
        *others, last = axis.merged
        names = self.labels(last) if last.size > 1 else [""]
        if [each.size for each in others if each.spatial] == [2, 2]:
            corners = self.words.under("name.corner").values()
            return [f"{name}, {corner}".removeprefix(", ") for corner in corners for name in names]
        places = [", ".join(map(str, at)) for at in product(*(range(1, each.size + 1) for each in others))]
        return [f"{name} ({place})".strip() for place in places for name in names]

    def entry(self, block: Block, at: int, entry: int, sample: Floats) -> str:
        """Along one axis of the block. A position has the word of this sample, too."""
        label = self.labels(axis := block.axes[at])[entry]
        has_word = self._vocabulary and axis.counts_positions and self.follows_sentence(block)
        return f"{label} ({self._vocabulary[int(sample[entry])]})" if has_word else label

    def follows_sentence(self, block: Block) -> bool:
        """A weight for each position, and all that changes it, serves every sentence alike."""
        return block.role not in ("weight", "gradient")

    def entries(self, block: Block) -> list[str]:
        """A name for each entry along the block's last axis."""
        return self.labels(block.axes[-1])

    def layer(self, stage: Stage) -> str:
        """In plain words, unless the lesson has given the layer a name of its own."""
        layer = stage.layer
        if (own := f"lessons.{self._builtin}.layers.{layer.name}") in self.words:
            return self.words(own)
        numbered = re.fullmatch(r"(\D+)(\d+)", layer.name)
        if not numbered or not layer.type.startswith(numbered[1]):
            return layer.name
        name = self.words(f"layer.{layer.type}.name")
        alike = sum(each.layer.type == layer.type for each in self.network.stages)
        return f"{name} {numbered[2]}" if alike > 1 else name

    def first_key(self, *keys: str) -> str:
        """Of those that the wording has; else empty. A built-in lesson's own come first."""
        own = [f"lessons.{self._builtin}.{key.partition('.')[2]}" for key in keys]
        return next((key for key in (*own, *keys) if key in self.words), "")

    def key(self, block: Block, ending: str = "") -> str:
        """The block's own entry in the wording, with this ending. Empty if it has none."""
        return self.first_key(*(key + ending for key in block.wording or [f"block.{block.name}"]))

    def plain(self, block: Block) -> str:
        if block.role == "delta" and block.of:
            return self.words("block.delta")
        return self.words(self.key(block) or block.wording[0])

    def symbol(self, block: Block) -> str:
        if own := self.key(block, "_symbol"):  # where a lesson shows several results side by side
            return self.words(own)
        return "p" if block is self.network.output and self.network.gives_chances else block.symbol

    def caption(self, block: Block) -> str:
        if block.role == "delta" and block.of:
            return self.words("block.delta_of", symbol=block.symbol, name=self.plain(block.of))
        return f"{self.plain(block)} {self.symbol(block)}".strip()

    def full(self, block: Block) -> str:
        stage = self.network.stage_of(block)
        return f"{self.layer(stage)} · {self.caption(block)}" if stage else self.caption(block)

    def axes(self, block: Block) -> list[str]:
        """The word for each of the block's axes. Of two that are alike, the first is what goes in."""
        kinds = [axis.kind for axis in block.axes]
        return [
            self.words(f"axis.{'input' if kind in kinds[at + 1 :] else kind}")
            for at, kind in enumerate(kinds)
        ]

    def cells(self, block: Block, order: Sequence[int]) -> Texts:
        """A name for every cell, with the axes in this order."""
        words, start = self.axes(block), self.full(block)
        along = [
            self.labels(block.axes[axis])
            if block.axes[axis] in self._given or block.axes[axis].merged or block.axes[axis].parts
            else [f"{words[axis]} {at + 1}" for at in range(block.shape[axis])]
            for axis in order
            if block.shape[axis] > 1
        ]
        parts = np.meshgrid(*(encoded(list(map(clean, each))) for each in along), indexing="ij", copy=False)
        pieces = [piece for at, part in enumerate(parts) for piece in (", " if at else ": ", part)]
        return spliced(clean(start), *pieces, shape=tuple(map(len, along))).ravel()
