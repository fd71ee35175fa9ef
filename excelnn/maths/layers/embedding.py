"""An embedding: each word has a row of weights, and stands for that row from here on."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from excelnn import limits
from excelnn.maths import starts
from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block, Fold, call, const
from excelnn.maths.code import Code, invoke, unless
from excelnn.maths.layers.base import Layer
from excelnn.maths.options import Count
from excelnn.maths.padding import Padding
from excelnn.maths.stage import Idea, Stage, Way
from excelnn.maths.tasks import Task

_IN_TORCH = """\
class Embedding(nn.Embedding):
    def forward(self, x):
        return super().forward(x.long())"""

_PADDED_IN_TORCH = '''\
class Embedding(nn.Embedding):
    """Word 0 is padding. Later layers and the loss find in `Embedding.real` which positions are not."""

    def forward(self, x):
        Embedding.real = x > 0
        return super().forward(x.long())'''


class Embedding(Layer):
    type: Literal["embedding"] = "embedding"
    input_dim: Count
    output_dim: Count
    embeddings_initializer: starts.TableStartName = "uniform"
    mask_zero: Annotated[bool, Field(strict=True)] = False  # word 0 is padding
    same_axes_in_torch = True

    @property
    def vocabulary(self) -> int:
        return self.input_dim

    def build(self, stage: Stage, x: Block) -> Block:
        if x.axes[1:] or not x.is_sequence:
            raise self.refuse(
                x.shape,
                "needs word numbers. Make it the first layer, outside any residual, "
                "and give model.input one number: how many words a sample has.",
            )
        limits.within(self.input_dim, limits.WORDS, f"Words in {self.name}", "Lower its input_dim.")
        if self.mask_zero:
            real = stage.add("real", x.axes, call("IF", call(">", x, 0), 1, 0), "r")
            count = Fold("SUM", real.at(*stage.indices((), over=x.axes)))
            stage.padding = Padding(real, stage.add("length", (), call("MAX", count, 1), "n"))
        words, features = Axis("word", self.input_dim), Axis("feature", self.output_dim)
        table = stage.weight("embeddings", (words, features), "E", starts.STARTS[self.embeddings_initializer])
        # As a product, picking a row needs no look-up, and its gradient follows the dense layer's rule.
        position, _ = stage.indices((*x.axes, words))
        is_word = call("=", x.at(position), const(np.arange(self.input_dim)))
        switches = stage.add("one_hot", (*x.axes, words), call("IF", is_word, 1, 0))
        z = stage.add("z", (*x.axes, features), stage.product((*x.axes, features), switches, table), "z")
        stage.rules[z] = lambda delta: {table: stage.product(table.axes, switches, delta)}
        return z

    def ideas(self, stage: Stage, way: Way) -> list[Idea]:
        if not (stage.padding and way == "forward"):
            return []
        return [Idea("padding", [stage.padding.real, stage.padding.length], stage.padding.real)]

    def refine(self, task: Task) -> Task | None:
        return None if task.target.role == "forward" else task  # each answer would be a copy

    def keras(self, stage: Stage) -> Code:
        start = unless(self.embeddings_initializer, "uniform")
        options = {"embeddings_initializer": start, "mask_zero": self.mask_zero or None}
        return Code(invoke("Embedding", self.input_dim, self.output_dim, **options))

    def torch(self, stage: Stage) -> Code:
        helper = _PADDED_IN_TORCH if self.mask_zero else _IN_TORCH
        return Code(invoke("Embedding", self.input_dim, self.output_dim), (helper,))
