"""For each layer and live step, the average size of its gradient and of its change, as they were built."""

import numpy as np

from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block
from excelnn.maths.network import Network
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, Columns


def kernels(network: Network) -> list[Block]:
    """Of each layer that has weights, the first of them."""
    return [next(iter(stage.weights)) for stage in network.weighted]


def add_layer_sizes(book: LessonBook) -> None:
    live, own, start = book.history.live, kernels(book.network), book.lesson.weights
    sheet = Columns(book, "layer_sizes", len(live.steps), judged=False)
    sheet.heading(book.words("axis.step"), live.steps + 1)
    gradients = [(live.trace | live.means)[book.network.step_gradient(each)] for each in own]
    moves = [live.states[each][..., :-1] - start[each.name][..., np.newaxis] for each in own]
    for name, layers in (("gradient", gradients), ("moved", moves)):
        sizes = np.array([np.abs(each).reshape(-1, each.shape[-1]).mean(0) for each in layers])
        labels = [book.words(f"long.layer_sizes.{name}", number=at + 1) for at in range(len(own))]
        book.series[name] = sheet.reserve(Block(name, "input", (Axis("cell", len(own)),)), sizes, labels)
        sheet.sheet.fill(book.series[name], NUMBER.but(number_format="0.00E+00;;0"))
