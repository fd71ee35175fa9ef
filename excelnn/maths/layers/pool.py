"""Pooling: each window of a map shrinks to one number."""

import math
from typing import Any, Literal

import numpy as np

from excelnn import limits
from excelnn.maths.blocks import Block, Expr, Fold, Ref, Shape, axes, call, const, winner
from excelnn.maths.layers.base import Layer
from excelnn.maths.layers.windows import Padding, Slide, slides
from excelnn.maths.options import Pair
from excelnn.maths.parts import Parts


class Pool(Layer):
    pool_size: Pair = (2, 2)
    strides: Pair | None = None
    padding: Padding = "valid"

    def slides(self, shape: Shape) -> tuple[Slide, Slide]:
        return slides(self, shape, self.pool_size, self.strides or self.pool_size, self.padding)

    def output_shape(self, shape: Shape) -> Shape:
        down, across = self.slides(shape)
        remedy = "Use a smaller pool_size, or global_average_pool."
        limits.within(self.terms(shape), limits.POOL_CELLS, f"Cells in a window of {self.name}", remedy)
        return down.stops, across.stops, shape[2]

    def terms(self, shape: Shape) -> int:
        return math.prod(self.pool_size)

    def windows(self, x: Block) -> Ref:
        down, across = self.slides(x.shape)
        row, column, channel, u, v = axes(self.output_shape(x.shape), self.pool_size)
        return x.at(row * down.stride - down.before + u, column * across.stride - across.before + v, channel)

    def holders(self, shape: Shape) -> tuple[tuple[Any, Any, Any], Any]:
        """For each input cell: the windows that hold it, and its place, from 1, in each of them."""
        down, across = self.slides(shape)
        overlaps = (-(-down.window // down.stride), -(-across.window // across.stride))
        row, column, channel, rows_back, columns_back = axes(shape, overlaps)

        def along(slide: Slide, cell: Any, back: Any) -> tuple[Any, Any]:
            window = (cell + slide.before) // slide.stride - back
            place = cell + slide.before - window * slide.stride
            return np.where(place < slide.window, window, -1), place

        (window_row, u), (window_column, v) = along(down, row, rows_back), along(across, column, columns_back)
        return (window_row, window_column, channel), u * across.window + v + 1


class MaxPool(Pool):
    type: Literal["max_pool"] = "max_pool"

    def forward(self, parts: Parts) -> Expr:
        return Fold("MAX", self.windows(parts.input))

    def explain(self, parts: Parts) -> None:
        z = parts["z"]
        best = z.at(*axes(z.shape, (1,))[:-1])
        parts.add("winner", "forward", z.shape, winner(self.windows(parts.input), best))
        parts.add("won", "forward", parts.input.shape, self._to_winners(parts, None))

    def backward(self, parts: Parts, delta: Block) -> Expr:
        return self._to_winners(parts, delta)

    def _to_winners(self, parts: Parts, prize: Block | None) -> Expr:
        """Each window gives its prize, or else 1, to its winner alone. Overlapping windows add."""
        window, place = self.holders(parts.input.shape)
        has_won = call("=", parts["winner"].at(*window), const(place))
        return Fold("SUM", call("IF", has_won, prize.at(*window) if prize else 1, 0))


class AveragePool(Pool):
    type: Literal["average_pool"] = "average_pool"

    def forward(self, parts: Parts) -> Expr:
        return Fold("AVERAGE", self.windows(parts.input))

    def backward(self, parts: Parts, delta: Block) -> Expr:
        windows = self.windows(parts.input)
        # Padding is not counted, so a window at the edge shares its delta among fewer cells.
        cells = np.broadcast_to(windows.inside, windows.index.shape).sum(-1)
        (row, column, channel), _ = self.holders(parts.input.shape)
        sharers = cells[row.clip(0, len(cells) - 1), column.clip(0, cells.shape[1] - 1), 0]
        return Fold("SUM", delta.at(row, column, channel) / const(sharers))


class GlobalAveragePool(Layer):
    type: Literal["global_average_pool"] = "global_average_pool"

    def output_shape(self, shape: Shape) -> Shape:
        self.need_picture(shape)
        return shape[2:]

    def terms(self, shape: Shape) -> int:
        return shape[0] * shape[1]

    def forward(self, parts: Parts) -> Expr:
        x = parts.input
        channel, row, column = axes(x.shape[2:], x.shape[:2])
        return Fold("AVERAGE", x.at(row, column, channel))

    def backward(self, parts: Parts, delta: Block) -> Expr:
        return delta / self.terms(parts.input.shape)
