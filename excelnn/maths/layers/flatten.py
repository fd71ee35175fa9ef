"""Flatten: the same numbers in one list, row by row and within a cell channel by channel, as in Keras."""

from typing import Literal

import numpy as np

from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block
from excelnn.maths.code import Code
from excelnn.maths.layers.base import Layer
from excelnn.maths.stage import Stage

_AS_KERAS = '''\
class FlattenAsKeras(nn.Module):
    """Pixel by pixel, where nn.Flatten goes channel by channel."""

    def forward(self, x):
        return x.permute(0, 2, 3, 1).flatten(1)'''


class Flatten(Layer):
    type: Literal["flatten"] = "flatten"

    def build(self, stage: Stage, x: Block) -> Block:
        axes = (Axis("input", x.size, x.axes),) if x.axes[1:] else x.axes
        return stage.add("z", axes, x.at(*np.unravel_index(stage.indices(axes)[0], x.shape)))

    def keras(self, stage: Stage) -> Code:
        return Code("Flatten()")

    def torch(self, stage: Stage) -> Code:
        reorders = stage.input.is_picture and stage.input.shape[-1] > 1
        return Code("FlattenAsKeras()", (_AS_KERAS,)) if reorders else Code("nn.Flatten()")
