"""Max pooling: each window keeps its largest number, and the first such takes the window's whole delta."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from excelnn.maths.axes import indices
from excelnn.maths.blocks import CLEAR, Block, Expr, Fold, call, const
from excelnn.maths.code import Code
from excelnn.maths.layers.windows import Pool, Slide, picture_axes, torch_margins
from excelnn.maths.stage import Stage
from excelnn.maths.tasks import CellIndex, Task
from excelnn.maths.terms import for_each_term, one_term, winner


class MaxPool(Pool):
    type: Literal["max_pool"] = "max_pool"

    def build(self, stage: Stage, x: Block) -> Block:
        axes, windows = self.windows(stage, x)
        z = stage.add("z", axes, Fold("MAX", windows))
        stage.add("winner", axes, winner(windows, z))
        window, place = self._holders(x)
        has_won = call("=", stage["winner"].at(*window), const(place))
        if self.overlaps:  # a cell may win several windows
            stage.add("won", x.axes, Fold("SUM", call("IF", has_won, 1, 0)))
            stage.rules[z] = lambda delta: {x: Fold("SUM", call("IF", has_won, delta.at(*window), 0))}
        else:
            won = stage.add("won", x.axes, call("IF", one_term(has_won, x.axes, 0), 1, 0), aside=True)
            stage.rules[z] = lambda delta: {x: Fold("SUM", for_each_term(won, x.axes) * delta.at(*window))}
        return z

    def _holders(self, x: Block) -> tuple[tuple[Any, Any, Any], Any]:
        """For each cell: the windows that hold it, and its place, from 1, in each of them."""
        down, across = self.slides(x.shape)
        overlaps = picture_axes(-(-down.window // down.stride), -(-across.window // across.stride))
        row, column, channel, rows_back, columns_back = indices(x.axes, over=overlaps)
        (window_row, u), (window_column, v) = (
            _holder(down, row, rows_back),
            _holder(across, column, columns_back),
        )
        return (window_row, window_column, channel), u * across.window + v + 1

    def clear_cells(self, stage: Stage, block: Block) -> Block | None:
        """Those of windows with one clear winner."""
        z, (axes, windows) = stage.result, self.windows(stage, stage.input)
        rivals = Fold("SUM", call("IF", call(">=", windows, for_each_term(z, axes) - CLEAR), 1, 0))
        alone = Block("alone", "forward", axes, call("IF", call("=", rivals, 1), 1, 0))
        if block is z:
            return alone
        return Block("alone", "forward", block.axes, Fold("SUM", alone.at(*self._holders(stage.input)[0])))

    def contrast(self, stage: Stage, block: Block) -> Expr | None:
        """Losers, the highest first, that a small nudge does not turn into winners."""
        x, z = stage.input, stage.result
        if self.overlaps or math.prod(self.pool_size) == 1:
            return None
        best = one_term(z.at(*self._holders(x)[0]), x.axes, 0)
        return call("IF", call(">", best, x + CLEAR), 1 + call("ABS", x), 0)

    def refine(self, task: Task) -> Task | None:
        stage, count, usual = task.stage, math.prod(self.pool_size), super().refine(task)
        if usual and task.target is stage.result:
            return replace(usual, picks=True)
        if not usual or not 1 < count <= 9:
            return None
        others = tuple(("wrong_pool_cell", {stage["winner"]: const(at + 1)}) for at in range(count))
        unfolded = stage["won"], stage["winner"], stage.result
        return replace(usual, unfolded=unfolded, mistakes=others, picks=True, together=self._window_of)

    def _window_of(self, cell: CellIndex) -> list[CellIndex]:
        top, left = (at - at % step for at, step in zip(cell, self.strides or self.pool_size, strict=False))
        return [(top + row, left + column, cell[2]) for row, column in np.ndindex(self.pool_size)]

    def keras(self, stage: Stage) -> Code:
        return self.in_keras("MaxPooling2D")

    def torch(self, stage: Stage) -> Code:
        margins, pool = torch_margins(*self.slides(stage.input.shape)), self.in_torch("nn.MaxPool2d")
        return Code(f"nn.ConstantPad2d({margins}, -torch.inf), {pool}" if margins else pool)


def winners(stage: Stage) -> Block | None:
    """Of max pooling: how many windows each cell of its input has won."""
    return stage["won"] if isinstance(stage.layer, MaxPool) else None


def _holder(slide: Slide, cell: Any, back: Any) -> tuple[Any, Any]:
    """Along one axis: a window that holds the cell, and the cell's place in it."""
    window = (cell + slide.before) // slide.stride - back
    place = cell + slide.before - window * slide.stride
    return np.where(place < slide.window, window, -1), place
