"""Max pooling: each window keeps its largest number, and the first such takes the window's whole delta."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from excelnn.maths.axes import indices
from excelnn.maths.blocks import Block, Expr, Fold, call, const, winner
from excelnn.maths.code import Code
from excelnn.maths.layers.windows import Pool, Slide, picture_axes, torch_margins
from excelnn.maths.stage import Stage
from excelnn.maths.tasks import CellIndex, Task


class MaxPool(Pool):
    type: Literal["max_pool"] = "max_pool"

    def build(self, stage: Stage, x: Block) -> Block:
        axes, windows = self.windows(stage, x)
        z = stage.add("z", axes, Fold("MAX", windows))
        stage.add("winner", axes, winner(windows, _for_each_term(z)))
        stage.add("won", x.axes, self._to_winners(stage, None))
        stage.rules[z] = lambda delta: {x: self._to_winners(stage, delta)}
        return z

    def _to_winners(self, stage: Stage, prize: Block | None) -> Expr:
        """Each window gives its prize, or else 1, to its winner alone. Overlapping windows add."""
        down, across = self.slides(stage.input.shape)
        overlaps = picture_axes(-(-down.window // down.stride), -(-across.window // across.stride))
        row, column, channel, rows_back, columns_back = indices(stage.input.axes, over=overlaps)
        (window_row, u), (window_column, v) = (
            _holder(down, row, rows_back),
            _holder(across, column, columns_back),
        )
        window = window_row, window_column, channel
        has_won = call("=", stage["winner"].at(*window), const(u * across.window + v + 1))
        return Fold("SUM", call("IF", has_won, prize.at(*window) if prize else 1, 0))

    def clear_cells(self, stage: Stage, block: Block) -> Block | None:
        """Those of windows with one winner."""
        z, (axes, windows) = stage.result, self.windows(stage, stage.input)
        rivals = Fold("SUM", call("IF", call(">=", windows, _for_each_term(z) - 1e-3), 1, 0))
        alone = Block("alone", "forward", axes, call("IF", call("=", rivals, 1), 1, 0))
        return alone if block is z else Block("alone", "forward", block.axes, self._to_winners(stage, alone))

    def refine(self, task: Task) -> Task | None:
        stage, count, usual = task.stage, math.prod(self.pool_size), super().refine(task)
        if usual and task.target is stage.result:
            return replace(usual, picks=True)
        if not usual or not 1 < count <= 9:
            return None
        others = tuple(("wrong_pool_cell", {stage["winner"]: const(at + 1)}) for at in range(count))
        unfolded = stage["winner"], stage.result
        return replace(usual, unfolded=unfolded, mistakes=others, picks=True, together=self._window_of)

    def _window_of(self, cell: CellIndex) -> list[CellIndex]:
        top, left = (at - at % step for at, step in zip(cell, self.strides or self.pool_size, strict=False))
        return [(top + row, left + column, cell[2]) for row, column in np.ndindex(self.pool_size)]

    def keras(self, stage: Stage) -> Code:
        return self.in_keras("MaxPooling2D")

    def torch(self, stage: Stage) -> Code:
        margins, pool = torch_margins(*self.slides(stage.input.shape)), self.in_torch("nn.MaxPool2d")
        return Code(f"nn.ConstantPad2d({margins}, -torch.inf), {pool}" if margins else pool)


def _for_each_term(z: Block) -> Expr:
    return z.at(*(along[..., np.newaxis] for along in indices(z.axes)))


def _holder(slide: Slide, cell: Any, back: Any) -> tuple[Any, Any]:
    """Along one axis: a window that holds the cell, and the cell's place in it."""
    window = (cell + slide.before) // slide.stride - back
    place = cell + slide.before - window * slide.stride
    return np.where(place < slide.window, window, -1), place
