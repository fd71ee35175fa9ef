"""A learnt row for each position is added, so that later layers can tell where a word stands."""

from typing import Literal

from excelnn.maths import starts
from excelnn.maths.blocks import Block
from excelnn.maths.code import Code, invoke
from excelnn.maths.layers.base import Layer
from excelnn.maths.stage import Stage

_IN_KERAS = """\
class PositionEmbedding(keras.Layer):
    def build(self, shape):
        self.supports_masking = True
        self.embeddings = self.add_weight(shape=shape[1:], name="embeddings")

    def call(self, x):
        return x + self.embeddings"""

_IN_TORCH = """\
class PositionEmbedding(nn.Embedding):
    def forward(self, x):
        return x + self.weight"""


class PositionEmbedding(Layer):
    type: Literal["position_embedding"] = "position_embedding"
    embeddings_initializer: starts.TableStartName = "uniform"
    same_axes_in_torch = True

    def build(self, stage: Stage, x: Block) -> Block:
        self.need_sequence(x)
        table = stage.weight("embeddings", x.axes, "P", starts.STARTS[self.embeddings_initializer])
        return stage.add("z", x.axes, x + table, "z")

    def keras(self, stage: Stage) -> Code:
        return Code("PositionEmbedding()", (_IN_KERAS,))

    def torch(self, stage: Stage) -> Code:
        return Code(invoke("PositionEmbedding", *stage.input.shape), (_IN_TORCH,))
