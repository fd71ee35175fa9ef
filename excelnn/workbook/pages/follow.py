"""One weight: its path through training, and the loss along it at this step."""

from functools import cache

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import PANEL, THEME, colour
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.trials import FOLLOWED
from excelnn.workbook.pages.check import weight_chooser
from excelnn.xlsx.charts import Axis, Trace
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import IF, INDEX, Live, join, readable

_POINTS = 101  # of the path
_TANGENT = 0.5  # how far it reaches on each side


def follow(book: LessonBook, draft: PageDraft) -> Box:
    words, page, network = book.words, draft.page, book.network

    @cache
    def chosen() -> tuple[Live, Live, Live]:
        """The weight's number, value and gradient."""
        number = page.work(book.chosen_weight("followed"))
        return number, *(page.work(INDEX(book.series[name].all, number)) for name in ("weights", "gradients"))  # type: ignore[return-value]

    def dot(x: Live, y: Live) -> Trace:
        return Trace(page.work(x), page.work(y), THEME.text, 0, 12)

    def path() -> list[Trace]:
        history, (number, weight, _) = book.history, chosen()
        areas = [book.long["steps"][block] for block in network.weights]
        rows = np.concatenate(
            [area.values.transpose(*area.grid.panels, -1).reshape(area.grid.count, -1) for area in areas]
        )
        every = Area(areas[0].sheet, areas[0].top, areas[0].left, Grid(rows.shape, 0, 1), rows)
        steps = np.unique(np.linspace(0, len(history.starts) - 1, _POINTS).round().astype(int)).tolist()
        x = page.work_list([history.first + step + 1 for step in steps])
        y = page.work_list([every.cell(number - 1, int(history.starts[step])) for step in steps])
        return [Trace(x.all, y.all, colour("weight")), dot(book.step, weight)]

    def curve() -> list[Trace]:
        _, weight, gradient = chosen()
        loss, shifts = page.cell(network.loss), book.series["shift"]
        count = len(shifts.values)
        x = page.work_list([weight + shifts.cell(at) for at in range(FOLLOWED, count)])
        y = book.long["trials"][network.loss].columns(FOLLOWED, count)
        ends = (-_TANGENT, _TANGENT)
        tangent = [
            page.work_list([start + slope * end for end in ends]).all
            for start, slope in ((weight, 1), (loss, gradient))
        ]
        return [
            Trace(x.all, y.all, colour("forward")),
            Trace(tangent[0], tangent[1], colour("backward"), 3),
            dot(weight, loss),
        ]

    def sentence() -> Live:
        _, weight, gradient = chosen()
        way = IF(
            gradient > 1e-12,
            words("follow.down"),
            IF(gradient < -1e-12, words("follow.up"), words("follow.flat")),
        )
        return join(
            book.say("follow.now", weight=readable(weight, 4), gradient=readable(gradient, 4)), " ", way
        )

    half = (draft.columns - 1) // 2
    charts = [
        draft.headed(
            words("follow.curve"),
            draft.chart(half, 480, Axis(words("axis.weight")), Axis(words("axis.loss")), curve),
        )
    ]
    if book.trains:
        x = Axis(words("axis.step"), book.history.first, book.history.steps + 1, "0")
        charts.insert(
            0, draft.headed(words("follow.path"), draft.chart(half, 480, x, Axis(words("axis.weight")), path))
        )
    top = beside(
        weight_chooser(book, draft, "followed", draft.across(480)),
        space(width=half - draft.across(480) - 1),
        draft.cell(sentence, PANEL.but(size=16, bold=True), [46, 44], half),
        gap=1,
    )
    return above(top, beside(*charts, gap=1), gap=12, centred=True)
