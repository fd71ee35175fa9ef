"""Where a sliding window stands, for convolution and pooling alike."""

from dataclasses import dataclass
from typing import Literal

from excelnn.maths.blocks import Shape
from excelnn.maths.layers.base import Layer, spell
from excelnn.maths.options import Whole

Padding = Literal["valid", "same"]
Margins = tuple[tuple[Whole, Whole], tuple[Whole, Whole]]  # (top, bottom), (left, right)


@dataclass(frozen=True)
class Slide:
    """A window's way along one axis of a picture."""

    length: int
    window: int
    stride: int
    before: int
    after: int

    @property
    def padded(self) -> int:
        return self.before + self.length + self.after

    @property
    def stops(self) -> int:
        return (self.padded - self.window) // self.stride + 1


def slides(
    layer: Layer, shape: Shape, window: Shape, strides: Shape, padding: Padding | Margins
) -> tuple[Slide, Slide]:
    """The way down and the way across."""
    layer.need_picture(shape)

    def along(axis: int) -> Slide:
        length, size, stride = shape[axis], window[axis], strides[axis]
        if padding == "valid":
            return Slide(length, size, stride, 0, 0)
        if padding == "same":
            total = max((-(-length // stride) - 1) * stride + size - length, 0)
            return Slide(length, size, stride, total // 2, total - total // 2)
        return Slide(length, size, stride, *padding[axis])

    down, across = along(0), along(1)
    if min(down.stops, across.stops) < 1:
        raise layer.refuse(
            shape,
            f'its {spell(window)} window does not fit. Make the window smaller, or set padding = "same".',
        )
    return down, across
