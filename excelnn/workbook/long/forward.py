"""Forward passes alone: for the held-out samples, the drawing pad and the decision map."""

from functools import partial

import numpy as np

from excelnn.maths.blocks import Floats
from excelnn.workbook.history import cells, written
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, Columns

MAP_SIDE = 11
_SCORE_BUDGET = 100_000  # formulas


def _with_trained_weights(book: LessonBook, topic: str, count: int) -> Columns:
    sheet = Columns(book, topic, count)
    sheet.heading(book.words("axis.sample"), np.arange(1, count + 1))
    sheet.share_scaling()
    for weight in book.network.weights:
        sheet.share(weight, book.history.final[weight], partial(book.final, weight))
    return sheet


def add_held_out(book: LessonBook) -> None:
    samples, network = book.lesson.data.held_out, book.network
    assert samples
    sheet = _with_trained_weights(book, "held_out", len(samples))
    for block, values in book.lesson.sample_values(samples).items():
        sheet.feed(block, values, partial(book.typed_held_out.__getitem__, block), np.arange(len(samples)))
    sheet.work_out([*network.verdict, *network.scores] if samples.y is not None else network.verdict)


def add_score(book: LessonBook) -> None:
    """A network that is not trained here, on as many of its own samples as are affordable."""
    network, count = book.network, scored_live(book)
    sheet = _with_trained_weights(book, "score", count)
    for block, values in book.history.samples.items():
        sheet.feed(block, values[..., :count], partial(book.typed.__getitem__, block), np.arange(count))
    sheet.work_out([*network.verdict, *network.scores])


def scored_live(book: LessonBook) -> int:
    network = book.network
    cost = cells([network.sample, *written([*network.verdict, *network.scores], [])])
    return max(1, min(len(book.history.held), _SCORE_BUDGET // cost))


def first_drawing(book: LessonBook) -> Floats:
    """What the pad holds at first: a sample that the network has not seen, if there is one."""
    data = book.lesson.data
    return np.asarray((data.held_out or data.samples).x[0])


def add_pad(book: LessonBook) -> None:
    sheet = _with_trained_weights(book, "pad", 1)
    area = sheet.reserve(book.network.sample, first_drawing(book)[..., np.newaxis])
    sheet.copy(area.column(0), lambda: book.pad[book.network.sample])
    sheet.work_out(book.network.verdict)


def map_ticks(book: LessonBook) -> Floats:
    """For each of the two features, values that reach one tick beyond the samples on both sides."""
    x = book.lesson.data.samples.x
    low, reach = x.min(0), np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1)
    return np.asarray(
        low[:, np.newaxis] + reach[:, np.newaxis] * np.arange(-1, MAP_SIDE - 1) / (MAP_SIDE - 3)
    )


def add_map(book: LessonBook) -> None:
    network, (across, up) = book.network, map_ticks(book)
    sheet = Columns(book, "map", MAP_SIDE**2)
    sheet.share_scaling()
    for weight in network.weights:
        sheet.share(weight, book.now[weight], book.at_home(weight))
    points = np.reshape(np.meshgrid(across, up[::-1]), (2, -1))
    sheet.sheet.fill(sheet.reserve(network.sample, points), NUMBER)
    sheet.work_out(network.verdict)
