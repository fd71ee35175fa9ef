"""Layers that pass their input on: in another order, or through an activation alone."""

import math
from typing import Literal

import numpy as np

from excelnn.maths.blocks import Block, Expr, Shape
from excelnn.maths.layers.base import Activated, Layer
from excelnn.maths.parts import Parts


class Flatten(Layer):
    """Reads row by row, and within a cell channel by channel, as Keras does."""

    type: Literal["flatten"] = "flatten"

    def output_shape(self, shape: Shape) -> Shape:
        return (math.prod(shape),)

    def forward(self, parts: Parts) -> Expr:
        x = parts.input
        return x.at(*np.unravel_index(np.arange(x.size), x.shape))

    def backward(self, parts: Parts, delta: Block) -> Expr:
        return delta.at(np.arange(delta.size).reshape(parts.input.shape))


class Activation(Activated):
    type: Literal["activation"] = "activation"

    def output_shape(self, shape: Shape) -> Shape:
        return shape

    def forward(self, parts: Parts) -> Expr:
        return parts.input

    def backward(self, parts: Parts, delta: Block) -> Expr:
        return delta
