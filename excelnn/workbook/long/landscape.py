"""The average loss for many pairs of a weight and a bias: a column for each pair, rows for each sample."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from excelnn.lesson import Lesson
from excelnn.maths.blocks import Block, Floats
from excelnn.workbook.history import History
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import HEADING, NUMBER, Columns
from excelnn.workbook.long.fit import round_marks
from excelnn.workbook.size import cells, written
from excelnn.xlsx.grid import Area, Grid

ROWS, COLUMNS = 28, 20
_SAMPLES = 30


def samples_used(held: int) -> int:
    return min(held, _SAMPLES)


def landscape_formulas(lesson: Lesson, held: int) -> int:
    network = lesson.network
    each = ROWS * COLUMNS * cells(written([network.loss], [])) + cells([network.sample, network.answer])
    return samples_used(held) * each + ROWS * COLUMNS + cells(network.fixed)


def weight_marks(history: History) -> Iterator[Floats]:
    """For the weight and for the bias: as far beyond their end as they come from, to show an overshoot."""
    for block in history.network.weights:
        walked = np.append(history.live.states[block], history.lesson.weights[block.name])
        end = history.final[block].item()
        reach = max(np.abs(walked - end).max(), 0.5)
        yield round_marks(np.array([end - reach, end + reach]), 0.25)


def add_landscape(book: LessonBook) -> None:
    history, network, words = book.history, book.network, book.words
    across, up = (
        np.linspace(marks[0], marks[-1], 2 * count + 1)[1::2]  # the middles of the cells
        for marks, count in zip(weight_marks(history), (COLUMNS, ROWS), strict=True)
    )
    sheet = Columns(book, "landscape", ROWS * COLUMNS, judged=False)
    sheet.share_fixed()
    for block, values in zip(network.weights, np.meshgrid(across, up[::-1]), strict=True):
        sheet.sheet.fill(sheet.reserve(block, values.reshape(*block.shape, -1)), NUMBER)
    common, losses = dict(sheet.places), []
    samples = book.lesson.sample_values(history.held_samples)
    spaced = np.linspace(0, len(history.held) - 1, samples_used(len(history.held)))
    for at in spaced.round().astype(int).tolist():
        sheet.places = dict(common)
        sheet.values = {block: sheet.values[block] for block in common}
        title = words("status.row", number=history.held[at] + 1)
        sheet.sheet.put(sheet.row, 1, title, HEADING.but(align="left"))
        sheet.row += 1
        for block, values in samples.items():
            sheet.share(block, values[..., [at]], partial(_one_sample, book, block, at))
        sheet.work_out([network.loss])
        losses.append(sheet.areas[network.loss])
    formula = f"AVERAGE({','.join(['{}'] * len(losses))})"
    means = np.mean([each.values for each in losses], 0)
    book.series["landscape"] = sheet.add_row(words("landscape.average"), means, formula, losses)


def _one_sample(book: LessonBook, block: Block, at: int) -> Area:
    every = book.typed[block]
    row, column = (int(along[..., at].item()) for along in every.positions)
    return Area(
        every.sheet, row, column, Grid(block.shape, 0 if block.shape else None), every.values[..., at]
    )
