"""An activation as a layer of its own."""

from typing import Literal

from excelnn.maths.blocks import Block
from excelnn.maths.code import Code
from excelnn.maths.layers.base import Activated
from excelnn.maths.stage import Stage


class Activation(Activated):
    type: Literal["activation"] = "activation"

    def build(self, stage: Stage, x: Block) -> Block:
        return self.add_result(stage, x.axes, x)

    def keras(self, stage: Stage) -> Code:
        function = self.function.keras()
        return Code(f"Activation({function})" if function.startswith('"') else function)

    def torch(self, stage: Stage) -> Code:
        return self.function.torch(stage.result)
