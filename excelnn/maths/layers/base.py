"""What every layer provides."""

import math
from abc import abstractmethod
from typing import Annotated

from pydantic import Field

from excelnn.errors import ExcelnnError
from excelnn.maths.activations import ActivationName
from excelnn.maths.blocks import Block, Expr, Shape
from excelnn.maths.options import Options
from excelnn.maths.parts import Parts


def spell(shape: Shape) -> str:
    return "×".join(map(str, shape))


class Layer(Options):
    name: Annotated[str, Field(max_length=100)] = ""

    @abstractmethod
    def output_shape(self, shape: Shape) -> Shape:
        """The shape made from an input of `shape`; refuses an input that it cannot take."""

    @abstractmethod
    def forward(self, parts: Parts) -> Expr:
        """The layer's result, `z`."""

    @abstractmethod
    def backward(self, parts: Parts, delta: Block) -> Expr:
        """The loss's slope along the input. Adds a `_gradient` block for each weight."""

    def explain(self, parts: Parts) -> None:
        """Add the blocks that say how `z` came about, once it exists."""

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {}

    def terms(self, shape: Shape) -> int:
        """How many numbers go into each number of the result."""
        return 1

    def refuse(self, shape: Shape, problem: str) -> ExcelnnError:
        return ExcelnnError(f"Layer {self.name} gets an input of {spell(shape)}, but {problem}")

    def need_picture(self, shape: Shape) -> None:
        if len(shape) != 3:
            raise self.refuse(
                shape,
                "needs rows × columns × channels. Move it before flatten and dense, "
                "or give model.input three numbers, such as [5, 5, 1].",
            )


class Activated(Layer):
    activation: ActivationName = "linear"
    negative_slope: Annotated[float, Field(strict=True, ge=0, le=1)] = 0.2  # of leaky_relu


class Weighted(Activated):
    use_bias: Annotated[bool, Field(strict=True)] = True

    @abstractmethod
    def kernel_shape(self, shape: Shape) -> Shape: ...

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        kernel = self.kernel_shape(shape)
        return {"kernel": kernel, "bias": kernel[-1:]} if self.use_bias else {"kernel": kernel}

    def terms(self, shape: Shape) -> int:
        return math.prod(self.kernel_shape(shape)[:-1])

    def plus_bias(self, parts: Parts, products: Expr) -> Expr:
        return products + parts["bias"] if self.use_bias else products
