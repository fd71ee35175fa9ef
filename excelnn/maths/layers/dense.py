"""A dense layer: every input, times a weight of its own, goes into every unit."""

from typing import Literal

from excelnn.maths.axes import Axis, indices
from excelnn.maths.blocks import Block, dot
from excelnn.maths.code import Code, in_turn, invoke
from excelnn.maths.layers.base import Weighted
from excelnn.maths.options import Count
from excelnn.maths.stage import Stage

_FEW_PRODUCTS = 24  # few enough to show each input's contribution


class Dense(Weighted):
    type: Literal["dense"] = "dense"
    units: Count

    def build(self, stage: Stage, x: Block) -> Block:
        if x.is_picture:
            raise self.refuse(x.shape, 'needs a flat list. Put { type = "flatten" } before it.')
        units = Axis("unit", self.units)
        kernel = self.add_kernel(stage, *x.axes, units)
        unit, source = stage.indices((units,), over=x.axes)
        z = self.add_result(
            stage, (units,), self.plus_bias(stage, dot(x.at(source), kernel.at(source, unit)), units)
        )
        if kernel.size <= _FEW_PRODUCTS and self.activation != "softmax":
            stage.add("products", kernel.axes, x.at(indices(kernel.axes)[0]) * kernel)
        return z

    def keras(self, stage: Stage) -> Code:
        return Code(invoke("Dense", self.units, **self.keras_options))

    def torch(self, stage: Stage) -> Code:
        linear = invoke("nn.Linear", stage.input.shape[-1], self.units, bias=self.use_bias and None)
        return in_turn([Code(linear), self.function.torch(stage.result)])
