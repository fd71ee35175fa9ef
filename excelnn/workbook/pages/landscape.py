"""The loss over a weight and a bias as coloured cells, under a chart of the path that training walks."""

from dataclasses import replace

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import PANEL, SMALL, THEME, colour
from excelnn.layout.traces import marker
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.landscape import COLUMNS, ROWS, samples_used, weight_marks
from excelnn.workbook.long.path import weight_path
from excelnn.workbook.pages.curves import room_under, settings_row
from excelnn.workbook.pages.fit import epoch_loss, fit_plot, marked_axis
from excelnn.xlsx.charts import Trace, in_front, paler
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import IF, Live, join, live, readable
from excelnn.xlsx.rules import ColourScale, ScalePoint

_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 20, 10, 56  # pixels around the cells, for the chart's axes
_HEADING = 24
_LOW, _MIDDLE, _HIGH = "FFFFFF", THEME.positive[2], "3F7FBF"


def landscape(book: LessonBook, draft: PageDraft) -> Box:
    network, page, words = book.network, draft.page, book.words

    def sentence() -> Live:
        blocks = (network.step_gradient(each) for each in network.weights)
        first, second = (readable(page.cell(each, *[0] * len(each.shape)), 2) for each in blocks)
        return join(epoch_loss(book), " ", book.say("landscape.slopes", weight=first, bias=second))

    def headed(title: str, box: Box) -> Box:
        """The title shrinks: a wider one would push the cells off the screen."""
        style = PANEL.but(size=11, bold=True, shrink=True)
        return above(draft.cell(title, style, [_HEADING], box.width), box)

    top = above(
        settings_row(book, draft),
        draft.cell(sentence, PANEL.but(size=13), [32], draft.columns),
        gap=6,
    )
    held, total = len(book.history.held), len(book.lesson.data.samples)
    title = words("landscape.title")
    if samples_used(held) < total:
        title += " " + words("landscape.some", count=samples_used(held), total=total)
    valley = _valley(book, draft, room_under(draft, top) - _HEADING)
    size = len(valley.heights), draft.columns - valley.width
    line = draft.chart_over(size, *fit_plot(book, draft), clear=True)
    return above(top, beside(headed(words("landscape.line"), line), headed(title, valley)), gap=6)


def _valley(book: LessonBook, draft: PageDraft, height: int) -> Box:
    sheet, left = draft.page.sheet, draft.across(_LEFT)
    heights = (_TOP, *[(height - _TOP - _BOTTOM) // ROWS] * ROWS, _BOTTOM)
    width = left + COLUMNS + draft.across(_RIGHT)
    extents = (left / width, COLUMNS / width), (_TOP / sum(heights), sum(heights[1:-1]) / sum(heights))
    x, y = (
        replace(marked_axis(book.names.caption(block), marks), extent=extent)
        for block, marks, extent in zip(
            book.network.weights, weight_marks(book.history), extents, strict=True
        )
    )

    # It is clear, so that the cells under it show.
    chart = draft.chart_over((len(heights), width), x, y, lambda: _path(book, draft), clear=True)

    def draw(row: int, column: int) -> None:
        losses = book.series["landscape"]
        area = Area(
            sheet.name, row + 1, column + left, Grid((ROWS, COLUMNS), 0, 1), losses.values.reshape(ROWS, -1)
        )
        sheet.fill(area, SMALL.but(size=8, number_format=";;;"), losses.addresses(sheet.name).tolist)
        # By rank, so that the valley's floor shows however high its sides are.
        scale = ScalePoint(_LOW, "min"), ScalePoint(_MIDDLE, "percentile", "35"), ScalePoint(_HIGH, "max")
        sheet.add_rule(area.bands, ColourScale(*scale))
        chart.draw(row, column)

    return Box(heights, width, draw)


def _path(book: LessonBook, draft: PageDraft) -> list[Trace]:
    page, so_far, whole = draft.page, [], []
    now = [page.cell(each, *[0] * len(each.shape)) for each in book.network.weights]
    for number, here in enumerate(now, 1):
        steps, values = weight_path(book, live(number))
        whole.append(page.work_many(np.array([each.value for each in values])).all)
        walked = [IF(book.step > step, value, here) for step, value in zip(steps, values, strict=True)]
        so_far.append(page.work_list(walked).all)
    path = Trace(so_far[0], so_far[1], colour("weight"), 2, 5)
    marked = marker(page, now, name=book.words("hill.now"), rim="FFFFFF")
    return in_front([marked, path], [Trace(whole[0], whole[1], paler(path.colour), 4)])
