"""Convolution: one small kernel, multiplied with every window of the picture."""

from typing import Literal

import numpy as np

from excelnn import limits
from excelnn.maths.blocks import Block, Expr, Fold, Shape, axes, dot
from excelnn.maths.layers.base import Weighted
from excelnn.maths.layers.windows import Margins, Padding, Slide, slides
from excelnn.maths.options import Count, Pair
from excelnn.maths.parts import Parts


class Conv2D(Weighted):
    type: Literal["conv2d"] = "conv2d"
    filters: Count
    kernel_size: Pair
    strides: Pair = (1, 1)
    padding: Padding | Margins = "valid"

    def slides(self, shape: Shape) -> tuple[Slide, Slide]:
        return slides(self, shape, self.kernel_size, self.strides, self.padding)

    def output_shape(self, shape: Shape) -> Shape:
        down, across = self.slides(shape)
        side = max(down.padded, across.padded)
        limits.within(side, 2 * limits.PICTURE_SIDE, f"The padded side in {self.name}", "Pad less.")
        return down.stops, across.stops, self.filters

    def kernel_shape(self, shape: Shape) -> Shape:
        return *self.kernel_size, shape[2], self.filters

    def forward(self, parts: Parts) -> Expr:
        x, kernel = parts.input, parts["kernel"]
        down, across = self.slides(x.shape)
        padded_shape = (down.padded, across.padded, x.shape[2])
        if padded_shape != x.shape:
            row, column, channel = axes(padded_shape)
            x = parts.add(
                "padded", "forward", padded_shape, x.at(row - down.before, column - across.before, channel)
            )
        row, column, filter_, channel, u, v = axes(
            self.output_shape(parts.input.shape), (x.shape[2], *self.kernel_size)
        )
        window = x.at(row * down.stride + u, column * across.stride + v, channel)
        return self.plus_bias(parts, dot(window, kernel.at(u, v, channel, filter_)))

    def backward(self, parts: Parts, delta: Block) -> Expr:
        x, kernel = parts.blocks.get("padded", parts.input), parts["kernel"]
        down, across = self.slides(parts.input.shape)
        if self.use_bias:
            filter_, row, column = axes((self.filters,), delta.shape[:2])
            parts.add(
                "bias_gradient", "gradient", (self.filters,), Fold("SUM", delta.at(row, column, filter_))
            )
        if self.strides != (1, 1):
            delta = self._spread(parts, delta)

        # A kernel cell met one pixel at each stop: its gradient adds up pixel × delta over the stops.
        u, v, channel, filter_, row, column = axes(kernel.shape, delta.shape[:2])
        met = x.at(row + u, column + v, channel)
        parts.add("kernel_gradient", "gradient", kernel.shape, dot(met, delta.at(row, column, filter_)))

        # A pixel met the kernel's cells in reverse order, so deltas go back through the turned kernel.
        height, width = self.kernel_size
        u, v, channel, filter_ = axes(kernel.shape)
        turned = parts.add(
            "turned", "weight", kernel.shape, kernel.at(height - 1 - u, width - 1 - v, channel, filter_)
        )
        row, column, channel, filter_, u, v = axes(parts.input.shape, (self.filters, height, width))
        reached = delta.at(
            row + down.before - height + 1 + u, column + across.before - width + 1 + v, filter_
        )
        return dot(reached, turned.at(u, v, channel, filter_))

    def _spread(self, parts: Parts, delta: Block) -> Block:
        """The deltas with zeros where the stride skipped, after which the rules for stride 1 hold."""
        down, across = self.strides
        shape = ((delta.shape[0] - 1) * down + 1, (delta.shape[1] - 1) * across + 1, self.filters)
        row, column, filter_ = axes(shape)
        row = np.where(row % down, -1, row // down)
        column = np.where(column % across, -1, column // across)
        return parts.add("spread", "delta", shape, delta.at(row, column, filter_))
