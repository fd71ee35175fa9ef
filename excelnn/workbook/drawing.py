"""What the pad holds at first, and how its strokes are thickened on their way to the network."""

import numpy as np

from excelnn.lesson import Lesson
from excelnn.maths.blocks import Block, Floats, Fold, call
from excelnn.maths.evaluate import Program


class Drawing:
    def __init__(self, lesson: Lesson) -> None:
        data, pad, axes = lesson.data, lesson.pad, lesson.network.sample.axes
        # Failing the lesson's own, a sample that the network has not seen, if there is one.
        self.first: Floats = (data.held_out or data.samples).x[0] if pad.picture is None else pad.picture
        self.drawn = Block("drawn", "input", axes)
        self.thickened: Block | None = None
        self.seen = self.first  # by the network
        if pad.thicken:
            row, column, channel, _ = np.indices((*self.drawn.shape, 1), sparse=True)
            down, across = np.indices((3, 3)).reshape(2, -1) - 1
            around = Fold("SUM", self.drawn.at(row + down, column + across, channel))
            expr = call("IF", call(">", self.drawn, 0), self.drawn, pad.thicken * around)
            self.thickened = Block("thickened", "forward", axes, expr)
            given = {self.drawn: self.first[..., np.newaxis]}
            self.seen = Program([self.thickened])(given)[self.thickened][..., 0]
