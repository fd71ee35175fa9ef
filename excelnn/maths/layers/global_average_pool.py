"""Global pooling: each whole map becomes its average."""

from dataclasses import replace
from typing import Literal

from excelnn.maths.blocks import Block, Fold
from excelnn.maths.code import Code
from excelnn.maths.layers.base import Layer
from excelnn.maths.stage import Stage
from excelnn.maths.tasks import Task


class GlobalAveragePool(Layer):
    type: Literal["global_average_pool"] = "global_average_pool"

    def build(self, stage: Stage, x: Block) -> Block:
        self.need_picture(x)
        channel, row, column = stage.indices(x.axes[2:], over=x.axes[:2])
        return stage.add("z", x.axes[2:], Fold("AVERAGE", x.at(row, column, channel)))

    def refine(self, task: Task) -> Task | None:
        kind = "pooling" if task.target is task.stage.result else "unpooling"
        return replace(task, kind=kind, details={"count": task.stage.input.size // task.stage.result.size})

    def keras(self, stage: Stage) -> Code:
        return Code("GlobalAveragePooling2D()")

    def torch(self, stage: Stage) -> Code:
        return Code("nn.AdaptiveAvgPool2d(1), nn.Flatten()")
