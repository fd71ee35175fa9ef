"""What the pad holds at first, and how its strokes are thickened on their way to the network."""

from excelnn.lesson import Lesson
from excelnn.maths.axes import Axis, indices
from excelnn.maths.blocks import Block, Floats, Fold, call


class Drawing:
    def __init__(self, lesson: Lesson) -> None:
        data, pad, axes = lesson.data, lesson.pad, lesson.network.sample.axes
        # Failing the lesson's own, a sample that the network has not seen, if there is one.
        self.first: Floats = (data.held_out or data.samples).x[0] if pad.picture is None else pad.picture
        self.drawn = self.seen = Block("drawn", "input", axes)  # by the user, and by the network
        if pad.thicken:
            row, column, channel, down, across = indices(axes, (Axis("row", 3), Axis("column", 3)))
            around = Fold("SUM", self.drawn.at(row + down - 1, column + across - 1, channel))
            expr = call("IF", call(">", self.drawn, 0), self.drawn, pad.thicken * around)
            self.seen = Block("thickened", "forward", axes, expr)
