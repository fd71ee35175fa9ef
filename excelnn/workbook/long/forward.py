"""Forward passes alone: for the held-out samples, the drawing pad and the decision map."""

import numpy as np

from excelnn.maths.blocks import Floats
from excelnn.maths.training import own_answer
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, Columns
from excelnn.workbook.score import Baseline, Score, over_all_samples
from excelnn.workbook.size import MAP_SIDE, MAP_TICKS, scored_samples

_ROUND_STEPS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12.5, 15, 20)


def _with_trained_weights(book: LessonBook, topic: str, count: int, skipped: int = 0) -> Columns:
    sheet = Columns(book, topic, count, judged=topic != "score")  # which is watched, as any summary is
    sheet.heading(book.words("axis.sample"), np.arange(count) + skipped + 1)
    sheet.share_weights(book.network.weights, trained=True)
    return sheet


def add_held_out(book: LessonBook) -> None:
    samples, network = book.lesson.data.held_out, book.network
    assert samples
    sheet = _with_trained_weights(book, "held_out", len(samples))
    sheet.feed(np.arange(len(samples)), held_out=True)
    sheet.work_out([*network.verdict, *network.scores] if samples.y is not None else network.verdict)
    if book.scored:
        baseline = Baseline.of_training(book) if book.lesson.has_true_answers else Baseline(book, sheet.areas)
        book.live_score = book.whole_score = Score(book, sheet.areas, baseline, sheet.add_row)


def add_score(book: LessonBook) -> None:
    """The network on its own samples, as many of them as are affordable."""
    network, history = book.network, book.history
    count = scored_samples(network, len(history.held))
    sheet = _with_trained_weights(book, "score", count, history.held.start)
    sheet.feed(np.arange(count))
    sheet.work_out([*network.verdict, *network.scores])
    book.live_score = Score(book, sheet.areas, Baseline(book, sheet.areas), sheet.add_row)
    book.whole_score = over_all_samples(book, book.live_score)


def add_pad(book: LessonBook) -> None:
    network, seen = book.network, book.drawing.seen
    sheet = _with_trained_weights(book, "pad", 1)
    area = sheet.reserve(network.sample, book.canvas.numbers(seen)[..., np.newaxis])
    sheet.copy(area.column(0), book.at_home(seen))
    sheet.work_out(network.verdict)
    if book.lesson.follows_pad and book.lesson.data.samples.y is not None:
        answer = own_answer(network)
        sheet.work_out([answer])
        book.series["pad_answer"] = sheet.areas[answer]


def map_ticks(book: LessonBook) -> Floats:
    """For each of the two features, round values that reach beyond the samples on both sides."""
    return np.array([_ticks(values) for values in book.lesson.data.samples.x.T])


def _ticks(values: Floats) -> Floats:
    reach = max(np.ptp(values), np.abs(values).max() * 1e-9) if np.ptp(values) else 1
    steps = np.multiply(_ROUND_STEPS, 10 ** np.floor(np.log10(reach / (MAP_TICKS - 1))))
    lines = [(np.floor(values.min() / step - 0.5) + np.arange(MAP_TICKS)) * step for step in steps]
    return np.asarray(next(line for line in lines if line[-2:].mean() >= values.max()))


def add_map(book: LessonBook) -> None:
    network = book.network
    across, up = (np.linspace(ticks[0], ticks[-1], MAP_SIDE) for ticks in map_ticks(book))
    sheet = Columns(book, "map", MAP_SIDE**2)
    sheet.share_weights(network.weights, trained=False)
    points = np.reshape(np.meshgrid(across, up[::-1]), (2, -1))
    sheet.sheet.fill(sheet.reserve(network.sample, points), NUMBER)
    sheet.work_out(network.verdict)
