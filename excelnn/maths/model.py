"""The `[model]` of a lesson: a chain of layers that is known to fit together."""

import math
from collections import Counter
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.maths.blocks import Floats, Shape
from excelnn.maths.layers import Activated, AnyLayer, spell
from excelnn.maths.options import Count, Options

LossName = Literal["cross_entropy", "binary_cross_entropy", "mse"]
Weights = dict[str, Floats]  # by block name, such as "conv1.kernel", in Keras's layouts

_LAST_ACTIVATION = {"cross_entropy": "softmax", "binary_cross_entropy": "sigmoid"}


class Model(Options):
    input: tuple[Count, ...]
    layers: Annotated[tuple[AnyLayer, ...], Field(min_length=1)]
    loss: LossName | None = None

    @field_validator("layers")
    @classmethod
    def _name_layers(cls, layers: tuple[AnyLayer, ...]) -> tuple[AnyLayer, ...]:
        limits.within(len(layers), limits.LAYERS, "Layers in model.layers", "Use fewer layers.")
        taken = Counter(layer.name for layer in layers if layer.name)
        if repeated := [name for name, count in taken.items() if count > 1]:
            raise ExcelnnError(f"model.layers: two layers are named {repeated[0]}. Rename one.")
        seen: Counter[str] = Counter()
        named = []
        for layer in layers:
            stem = layer.type.removesuffix("2d")
            seen[stem] += 1
            while not layer.name and f"{stem}{seen[stem]}" in taken:
                seen[stem] += 1
            named.append(layer.model_copy(update={"name": layer.name or f"{stem}{seen[stem]}"}))
        return tuple(named)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.input) not in (1, 3):
            raise ExcelnnError(
                f"model.input is {list(self.input)}. Give [features] for a table, or "
                "[rows, columns, channels] for pictures, such as [5, 5, 1]."
            )
        if len(self.input) == 3:
            side = max(self.input[:2])
            limits.within(side, limits.PICTURE_SIDE, "A side of model.input", "Use smaller pictures.")
        smaller = "Use fewer filters or units, or a smaller input."
        weights = sum(map(math.prod, self.weight_shapes.values()))
        limits.within(weights, limits.WEIGHTS, "Weights in the model", smaller)
        limits.within(
            sum(map(math.prod, self.shapes)), limits.LAYER_OUTPUTS, "Numbers in the layers", smaller
        )
        limits.within(self.multiplications, limits.MULTIPLICATIONS, "Multiplications for one sample", smaller)
        for layer, shape in zip(self.layers, self.shapes[1:], strict=True):
            # A hidden list is one range, however long; a map's channels, and the classes, are named singly.
            named_singly = len(shape) == 3 or layer is self.layers[-1]
            if named_singly and isinstance(layer, Activated) and layer.activation == "softmax":
                limits.within(shape[-1], limits.CLASSES, f"Classes in {layer.name}", "Use fewer classes.")
        self._check_last_layer()
        return self

    def _check_last_layer(self) -> None:
        last, shape = self.layers[-1], self.shapes[-1]
        if len(shape) != 1:
            raise ExcelnnError(
                f"The last layer, {last.name}, gives {spell(shape)}, but the answer must be a flat list. "
                'Add { type = "flatten" }, and usually a dense layer, after it.'
            )
        wanted = _LAST_ACTIVATION.get(self.loss or "")
        if wanted and self.last_activation != wanted:
            raise ExcelnnError(
                f'model.loss is {self.loss}, which needs activation = "{wanted}" in the last layer, '
                f'{last.name}. Set that, or use loss = "mse".'
            )
        if self.last_activation == "softmax" and shape[0] < 2:
            raise ExcelnnError(
                f"Layer {last.name} has softmax over 1 unit, which always gives 1. "
                'Give it a unit for each class, or use sigmoid with loss = "binary_cross_entropy".'
            )

    @property
    def shapes(self) -> list[Shape]:
        """The input's shape, then each layer's."""
        shapes = [self.input]
        for layer in self.layers:
            shapes.append(layer.output_shape(shapes[-1]))
        return shapes

    @property
    def outputs(self) -> int:
        return self.shapes[-1][0]

    @property
    def last_activation(self) -> str:
        last = self.layers[-1]
        return last.activation if isinstance(last, Activated) else "linear"

    @property
    def weight_shapes(self) -> dict[str, Shape]:
        return {
            f"{layer.name}.{part}": weight
            for layer, shape in zip(self.layers, self.shapes, strict=False)
            for part, weight in layer.weight_shapes(shape).items()
        }

    @property
    def multiplications(self) -> int:
        shapes = self.shapes
        steps = zip(self.layers, shapes, shapes[1:], strict=False)
        return sum(layer.terms(before) * math.prod(after) for layer, before, after in steps)

    def draw_weights(self, seed: int) -> Weights:
        """Start as Keras does: Glorot-uniform kernels and zero biases."""
        random = np.random.default_rng(seed)

        def draw(shape: Shape) -> Floats:
            if len(shape) == 1:
                return np.zeros(shape)
            bound = math.sqrt(6 / (math.prod(shape[:-2]) * (shape[-2] + shape[-1])))
            return random.uniform(-bound, bound, shape)

        return {name: draw(shape) for name, shape in self.weight_shapes.items()}
