"""A network with one input and one output, at many inputs: the points of its curve."""

import math
from collections.abc import Callable

import numpy as np

from excelnn.lesson import Lesson
from excelnn.maths.blocks import Floats
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, Columns
from excelnn.workbook.size import cells, predicted

POINTS = 81
_MISSES = 12  # samples, few enough to draw each one's miss


def is_a_curve(lesson: Lesson) -> bool:
    is_a_number = lesson.model.input == (1,) and not lesson.model.vocabulary
    return bool(lesson.schedule.steps) and is_a_number and lesson.network.output.size == 1


def is_a_line(lesson: Lesson) -> bool:
    """One weight and one bias, with nothing to bend it."""
    is_straight = len(lesson.model.layers) == 1 and lesson.model.last_activation == "linear"
    return is_a_curve(lesson) and is_straight and len(lesson.network.weights) == 2


def round_marks(values: Floats, margin: float = 0.02) -> Floats:
    """Round numbers for an axis, from below the values to above them."""
    reach = max(float(np.ptp(values)), float(np.abs(values).max()) * 1e-6) or 1
    unit = 10.0 ** math.floor(math.log10(reach / 8))
    step = next(unit * digit for digit in (1, 2, 5, 10) if reach / (unit * digit) <= 8)
    low, high = values.min() - margin * reach, values.max() + margin * reach
    return np.array(
        [float(f"{at * step:.12g}") for at in range(math.floor(low / step), math.ceil(high / step) + 1)]
    )


def input_marks(lesson: Lesson) -> Floats:
    data = lesson.data
    return round_marks(np.concatenate([each.x for each in filter(None, (data.samples, data.held_out))]))


def misses(lesson: Lesson) -> int:
    """How many samples follow the points on the sheet. Among held-out ones, their misses would be clutter."""
    count = len(lesson.data.samples)
    return count if count <= _MISSES and not lesson.data.held_out else 0


def fit_formulas(lesson: Lesson) -> int:
    each = cells(predicted(lesson.network, [lesson.network.prediction]))
    return (
        cells([*lesson.network.weights, *lesson.network.fixed]) + POINTS * each + misses(lesson) * (each + 1)
    )


def add_fit(book: LessonBook, topic: str, weights: Callable[[Columns], object], samples: int = 0) -> None:
    """`weights` shares those to draw it with. So many of the typed `samples` follow the points."""
    network, marks = book.network, input_marks(book.lesson)
    inputs = np.append(np.linspace(marks[0], marks[-1], POINTS), book.history.held_samples.x[:samples, 0])
    weights(sheet := Columns(book, topic, len(inputs), judged=False))
    row = book.series[f"{topic}_x"] = sheet.reserve(network.sample, inputs[np.newaxis]).row(0)
    sheet.sheet.fill(row.columns(0, POINTS), NUMBER)
    if samples:
        own = row.columns(POINTS, len(inputs))
        sheet.sheet.fill(own, NUMBER, lambda: book.typed[network.sample].references(row.sheet))
    sheet.work_out([network.prediction])
    book.series[f"{topic}_y"] = sheet.areas[network.prediction].row(0)
