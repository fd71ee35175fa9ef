"""The `[model]` of a lesson: a chain of layers that is known to fit together."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.maths.axes import Axes, Shape, spell
from excelnn.maths.blocks import Block, Floats, Fold, needed, nodes
from excelnn.maths.layers import Activated, AnyLayer, Holder, Layer
from excelnn.maths.losses import LOSSES, LossName
from excelnn.maths.options import Count, Options
from excelnn.maths.settings import Setup, for_last_layer
from excelnn.maths.stage import SMALLER, Stage, Start

Weights = dict[str, Floats]  # by block name, such as "conv1.kernel", in Keras's layouts


def chain(layers: tuple[Layer, ...], x: Block, setup: Setup) -> list[Stage]:
    stages, padding = [], None
    for at, layer in enumerate(layers, 1):
        stages.append(Stage(layer, x, setup if at < len(layers) else setup.for_last_layer, padding))
        x, padding = stages[-1].output, stages[-1].padding
    return stages


@lru_cache(maxsize=8)
def _trial(layers: tuple[Layer, ...], shape: Shape) -> list[Stage]:
    return chain(layers, layers[0].sample_of(shape), Setup())


def _all_within(layers: tuple[Layer, ...]) -> Iterator[Layer]:
    for layer in layers:
        yield layer
        yield from _all_within(layer.layers) if isinstance(layer, Holder) else ()


class Model(Options):
    input: tuple[Count, ...]
    layers: Annotated[tuple[AnyLayer, ...], Field(min_length=1)]
    loss: LossName | None = None

    @field_validator("layers")
    @classmethod
    def _name_layers(cls, layers: tuple[AnyLayer, ...]) -> tuple[AnyLayer, ...]:
        every = list(_all_within(layers))
        limits.within(len(every), limits.LAYERS, "Layers in model.layers", "Use fewer layers.")
        taken = Counter(layer.name for layer in every if layer.name)
        if repeated := [name for name, count in taken.items() if count > 1]:
            raise ExcelnnError(f"model.layers: two layers are named {repeated[0]}. Rename one.")
        seen: Counter[str] = Counter()

        def named(layer: Layer) -> Layer:
            stem = layer.type.removesuffix("2d")
            seen[stem] += 1
            while not layer.name and f"{stem}{seen[stem]}" in taken:
                seen[stem] += 1
            name = layer.name or f"{stem}{seen[stem]}"
            inner = {"layers": tuple(map(named, layer.layers))} if isinstance(layer, Holder) else {}
            return layer.model_copy(update={"name": name, **inner})

        return tuple(map(named, layers))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.input) not in (1, 2, 3):
            raise ExcelnnError(
                f"model.input is {list(self.input)}. Give [features] for a table, "
                "[positions] for words, [positions, features] for a series, or "
                "[rows, columns, channels] for pictures, such as [5, 5, 1]."
            )
        if len(self.input) == 3:
            side = max(self.input[:2])
            limits.within(side, limits.PICTURE_SIDE, "A side of model.input", "Use smaller pictures.")
        limits.within(sum(self.input), limits.LAYER_OUTPUTS, "Numbers in model.input", SMALLER)
        if self.axes[0].kind == "position":
            limits.within(
                self.input[0], limits.POSITIONS, "Positions in model.input", "Use shorter sequences."
            )
        stages = [inner for stage in self.stages for inner in stage.walk()]
        weights = sum(weight.size for stage in stages for weight in stage.weights)
        limits.within(weights, limits.WEIGHTS, "Weights in the model", SMALLER)
        numbers = stages[0].input.size + sum(stage.output.size for stage in stages)
        limits.within(numbers, limits.LAYER_OUTPUTS, "Numbers in the layers", SMALLER)
        limits.within(self.multiplications, limits.MULTIPLICATIONS, "Multiplications for one sample", SMALLER)
        self._check_last_layer()
        return self

    def _check_last_layer(self) -> None:
        last, shape = self.layers[-1], self.shapes[-1]
        if self.stages[-1].output.is_picture:
            raise ExcelnnError(
                f"The last layer, {last.name}, gives {spell(shape)}, but the answer must be a flat list. "
                'Add { type = "flatten" }, and usually a dense layer, after it.'
            )
        wanted = self.loss and LOSSES[self.loss].activation
        if wanted and self.last_activation != wanted:
            raise ExcelnnError(
                f'model.loss is {self.loss}, which needs activation = "{wanted}" in the last layer, '
                f'{last.name}. Set that, or use loss = "mse".'
            )
        if self.last_activation == "softmax":
            limits.within(shape[-1], limits.CLASSES, f"Classes in {last.name}", "Use fewer classes.")
        if self.last_activation == "softmax" and shape[-1] < 2:
            raise ExcelnnError(
                f"Layer {last.name} has softmax over 1 unit, which always gives 1. "
                'Give it a unit for each class, or use sigmoid with loss = "binary_cross_entropy".'
            )

    @property
    def axes(self) -> Axes:
        """Of the input."""
        return self.layers[0].sample_of(self.input).axes

    @property
    def vocabulary(self) -> int:
        """How many words there are, if the input is word numbers."""
        return self.layers[0].vocabulary

    @property
    def is_padded(self) -> bool:
        """Word 0 is padding."""
        return bool(self.stages[0].padding)

    @property
    def stages(self) -> list[Stage]:
        """The forward pass, from which shapes and costs follow. A `Network` makes its own."""
        return _trial(self.layers, self.input)

    @property
    def shapes(self) -> list[Shape]:
        """The input's shape, then each layer's."""
        return [self.input, *(stage.output.shape for stage in self.stages)]

    @property
    def outputs(self) -> int:
        """Of one answer: a sequence may have one at each position."""
        return self.shapes[-1][-1]

    @property
    def classes(self) -> int:
        """If its answers are classes. A single output tells two apart."""
        return max(self.outputs, 2)

    @property
    def takes_amounts(self) -> bool:
        """Its loss, if it has one, takes any number as a target, and not only a chance."""
        return not (self.loss and LOSSES[self.loss].activation)

    @property
    def last_activation(self) -> str:
        last = self.layers[-1]
        return last.activation if isinstance(last, Activated) else "linear"

    @property
    def weights(self) -> dict[Block, Start]:
        return {
            weight: start
            for stage in self.stages
            for each in stage.walk()
            for weight, start in each.weights.items()
        }

    @property
    def weight_shapes(self) -> dict[str, Shape]:
        return {weight.name: weight.shape for weight in self.weights}

    @property
    def multiplications(self) -> int:
        return (
            sum(
                block.size * node.terms
                for block in needed([self.stages[-1].output])
                for node in nodes(block.expr or block)
                if isinstance(node, Fold)
            )
            or 1
        )

    @property
    def settings(self) -> list[dict[str, float]]:
        """Each layer's own values of the settings that it would follow."""
        hidden, last = (_all_within(some) for some in (self.layers[:-1], self.layers[-1:]))
        return [*(layer.settings for layer in hidden), *(for_last_layer(layer.settings) for layer in last)]

    def set_to(self, values: Mapping[str, float]) -> Self:
        *hidden, last = self.layers
        layers = *(layer.set_to(values) for layer in hidden), last.set_to(for_last_layer(values))
        return self.model_copy(update={"layers": layers})

    def draw_weights(self, seed: int) -> Weights:
        random = np.random.default_rng(seed)
        return {weight.name: start(random, weight.shape) for weight, start in self.weights.items()}
