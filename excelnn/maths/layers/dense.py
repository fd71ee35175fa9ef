"""A dense layer: every input, times a weight of its own, goes into every unit."""

from typing import Literal

from excelnn.maths.blocks import Block, Expr, Shape, axes, dot
from excelnn.maths.layers.base import Weighted
from excelnn.maths.options import Count
from excelnn.maths.parts import Parts


class Dense(Weighted):
    type: Literal["dense"] = "dense"
    units: Count

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 1:
            raise self.refuse(shape, 'needs a flat list. Put { type = "flatten" } before it.')
        return (self.units,)

    def kernel_shape(self, shape: Shape) -> Shape:
        return shape[0], self.units

    def forward(self, parts: Parts) -> Expr:
        unit, source = axes((self.units,), parts.input.shape)
        return self.plus_bias(parts, dot(parts.input.at(source), parts["kernel"].at(source, unit)))

    def explain(self, parts: Parts) -> None:
        source, _ = axes(parts["kernel"].shape)
        parts.add("products", "forward", parts["kernel"].shape, parts.input.at(source) * parts["kernel"])

    def backward(self, parts: Parts, delta: Block) -> Expr:
        x, kernel = parts.input, parts["kernel"]
        source, _ = axes(kernel.shape)
        parts.add("kernel_gradient", "gradient", kernel.shape, x.at(source) * delta)
        if self.use_bias:
            parts.add("bias_gradient", "gradient", delta.shape, delta)
        source, unit = axes(x.shape, delta.shape)
        return dot(kernel.at(source, unit), delta.at(unit))
