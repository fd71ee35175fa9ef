"""Short sentences are filled up with word 0, which must count for nothing: Keras's `mask_zero`."""

from dataclasses import dataclass

from excelnn.maths.axes import Axes, indices
from excelnn.maths.blocks import Block, Expr, Fold, Ref, dot


@dataclass(frozen=True)
class Padding:
    real: Block  # 1 at each position that holds a word, else 0
    length: Block  # how many do

    def along(self, axes: Axes) -> Ref:
        """`real`, beside each cell of a sequence."""
        return self.real.at(indices(axes)[0])


def mean_over_positions(block: Block, padding: Padding | None) -> Expr:
    """Of one number at each position, over those that are real."""
    at = indices((), block.axes)
    if not padding:
        return Fold("AVERAGE", block.at(*at))
    return dot(block.at(*at), padding.real.at(at[0])) / padding.length
