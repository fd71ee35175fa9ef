"""Convolution: one small kernel, multiplied with every window of the picture."""

from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from excelnn import limits
from excelnn.maths.axes import Axis, Shape, indices
from excelnn.maths.blocks import MARGIN, Block, Expr, Fold, call, const, dot, factors
from excelnn.maths.code import Code, in_turn, invoke, unless
from excelnn.maths.layers.base import Weighted
from excelnn.maths.layers.windows import Margins, PaddingName, Slide, picture_axes, slides, torch_margins
from excelnn.maths.options import Count, Pair
from excelnn.maths.stage import Stage
from excelnn.maths.tasks import Task
from excelnn.maths.terms import echoes, for_each_term, passing

_BY_HAND = 150  # products, few enough to follow one by one

_LONE_FILTER = '''\
class Conv2D(keras.layers.Conv2D):
    """On PyTorch, one float64 filter over several channels fails to train, unless it has an unused twin."""

    def convolution_op(self, inputs, kernel):
        twins = keras.ops.concatenate([kernel, kernel], -1)
        return super().convolution_op(inputs, twins)[..., : self.filters]'''


class Conv2D(Weighted):
    type: Literal["conv2d"] = "conv2d"
    filters: Count
    kernel_size: Pair
    strides: Pair = (1, 1)
    padding: PaddingName | Margins = "valid"

    def slides(self, shape: Shape) -> tuple[Slide, Slide]:
        return slides(self, shape, self.kernel_size, self.strides, self.padding)

    def build(self, stage: Stage, x: Block) -> Block:
        self.need_picture(x)
        (down, across), channels, filters = self.slides(x.shape), x.axes[-1], Axis("filter", self.filters)
        side = max(down.padded, across.padded)
        limits.within(side, 2 * limits.PICTURE_SIDE, f"The padded side in {self.name}", "Pad less.")
        if (down.padded, across.padded) != x.shape[:2]:
            axes = *picture_axes(down.padded, across.padded), channels
            row, column, channel = indices(axes)
            x = stage.add("padded", axes, x.at(row - down.before, column - across.before, channel))
        window, axes = picture_axes(*self.kernel_size), (*picture_axes(down.stops, across.stops), filters)
        kernel = self.add_kernel(stage, *window, channels, filters)
        row, column, filter_, channel, u, v = stage.indices(axes, over=(channels, *window))
        seen = x.at(row * down.stride + u, column * across.stride + v, channel)
        z = self.add_result(
            stage, axes, self.plus_bias(stage, dot(seen, kernel.at(u, v, channel, filter_)), filters)
        )
        if (
            channels.kind == "channel" and channels.size == 1
        ):  # the patch of a grey picture that gives the most
            stage.add("sought", kernel.axes, call("IF", call(">", kernel, MARGIN), 1, 0))
        stage.rules[z] = partial(self._backward, stage, x)
        return z

    def _backward(self, stage: Stage, padded: Block, delta: Block) -> dict[Block, Expr]:
        """By hand, so that each sum is one window times one kernel, as on the way forward."""
        x, kernel, shares = stage.input, stage["kernel"], dict[Block, Expr]()
        (down, across), (height, width) = self.slides(x.shape), self.kernel_size
        if self.use_bias:
            filter_, row, column = indices(delta.axes[2:], over=delta.axes[:2])
            shares[stage["bias"]] = Fold("SUM", delta.at(row, column, filter_))
        if self.strides != (1, 1):
            delta = self._spread(stage, delta)

        # A kernel cell met one pixel at each stop: its gradient adds up pixel × delta over the stops.
        u, v, channel, filter_, row, column = indices(kernel.axes, over=delta.axes[:2])
        shares[kernel] = dot(padded.at(row + u, column + v, channel), delta.at(row, column, filter_))

        # A pixel met the kernel's cells in reverse order, so deltas go back through the turned kernel.
        turned = stage.keep("turned", "weight", kernel.axes, _half_turned(kernel))
        # With a border of zeros, the kernel has a whole window at every pixel.
        axes = *picture_axes(x.shape[0] + height - 1, x.shape[1] + width - 1), delta.axes[2]
        row, column, filter_ = indices(axes)
        inner = delta.at(row + down.before - height + 1, column + across.before - width + 1, filter_)
        bordered = stage.keep("bordered", "delta", axes, inner, aside=True)
        row, column, channel, filter_, u, v = indices(x.axes, over=(kernel.axes[3], *kernel.axes[:2]))
        return shares | {x: dot(bordered.at(row + u, column + v, filter_), turned.at(u, v, channel, filter_))}

    def _spread(self, stage: Stage, delta: Block) -> Block:
        """The deltas with zeros where the stride skipped, after which the rules for stride 1 hold."""
        down, across = self.strides
        axes = (
            *picture_axes((delta.shape[0] - 1) * down + 1, (delta.shape[1] - 1) * across + 1),
            delta.axes[2],
        )
        row, column, filter_ = indices(axes)
        row = np.where(row % down, -1, row // down)
        column = np.where(column % across, -1, column // across)
        return stage.keep("spread", "delta", axes, delta.at(row, column, filter_))

    def clear_cells(self, stage: Stage, block: Block) -> Block | None:
        """A pixel that has all its stops. A weight that met a blank, and whose terms do not cancel."""
        if block.of is stage.input:
            (row, column, _), (height, width) = indices(block.axes), self.kernel_size
            inner = (np.minimum(row, row[::-1]) >= height - 1) & (
                np.minimum(column, column[:, ::-1]) >= width - 1
            )
            return Block("inner", "forward", block.axes, const(inner)) if block.size <= _BY_HAND else None
        fold = block.expr
        if not (
            block.of is stage["kernel"] and isinstance(fold, Fold) and fold.terms * block.size <= _BY_HAND
        ):
            return None
        (pixel, delta), whole = factors(fold), call("ABS", for_each_term(block, block.axes))
        on_blank = call("IF", call("=", pixel, 0), call("ABS", delta), 0)
        merit = call("IF", call(">", passing(call(">", on_blank * 1e6, whole), block.axes), 0), 1, 0.1)
        clear = call("IF", call("=", echoes(block, fold.body), 0), merit, 0)
        return Block("clear", "forward", block.axes, clear)

    def refine(self, task: Task) -> Task | None:
        if task.target is not task.stage.result:
            return task
        kernel, usual = task.stage["kernel"], super().refine(task) or task
        shown_whole = 1 < max(self.kernel_size) <= 3
        flipped = [("kernel_flipped", {kernel: _half_turned(kernel)})] * shown_whole
        return replace(usual, kind="convolution", mistakes=(*usual.mistakes, *flipped))

    def keras(self, stage: Stage) -> Code:
        margins = "" if isinstance(self.padding, str) else f"ZeroPadding2D({self.padding}), "
        options = {
            "strides": unless(self.strides, (1, 1)),
            "padding": None if margins else unless(self.padding, "valid"),
        }
        line = margins + invoke("Conv2D", self.filters, self.kernel_size, **options, **self.keras_options)
        return Code(line, (_LONE_FILTER,) if self.filters == 1 < stage.input.shape[2] else ())

    def torch(self, stage: Stage) -> Code:
        margins = torch_margins(*self.slides(stage.input.shape))
        options = {"stride": unless(self.strides, (1, 1)), "bias": self.use_bias and None}
        line = invoke("nn.Conv2d", stage.input.shape[2], self.filters, self.kernel_size, **options)
        padding = Code(f"nn.ZeroPad2d({margins})" if margins else "")
        return in_turn([padding, Code(line), self.function.torch(stage.result)])


class WayBackParts(NamedTuple):
    kernel: Block
    turned: Block  # the kernel, by half a turn
    bordered: Block  # the deltas, within zeros
    skips: bool  # some pixels, by its stride
    pads: bool


def way_back_parts(stage: Stage) -> WayBackParts | None:
    """Of a convolution that trains."""
    if not (isinstance(stage.layer, Conv2D) and "turned" in stage.blocks):
        return None
    skips, pads = (part in stage.blocks for part in ("spread", "padded"))
    return WayBackParts(stage["kernel"], stage["turned"], stage["bordered"], skips, pads)


def _half_turned(kernel: Block) -> Expr:
    row, column, *rest = indices(kernel.axes)
    return kernel.at(kernel.shape[0] - 1 - row, kernel.shape[1] - 1 - column, *rest)
