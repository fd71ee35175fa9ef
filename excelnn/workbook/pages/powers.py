"""The first half of softmax, slowly: each score's gap to the top one, and its place on the curve of e."""

from functools import cache, partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.tables import Column, table
from excelnn.layout.theme import PANEL
from excelnn.layout.traces import graph, marker
from excelnn.maths.network import Network
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.live import MAX, Live, factor, join, readable

_MOST_CLASSES = 3
_LOWEST = -6  # of the curve


def suits(network: Network) -> bool:
    return network.model.last_activation == "softmax" and network.output.size <= _MOST_CLASSES


def powers(book: LessonBook, draft: PageDraft) -> Box:
    last, page, words, names = book.network.chain[-1], draft.page, book.words, book.names.outputs
    classes = range(len(names))

    @cache
    def gap(at: int) -> Live:
        return page.work(page.cell(last.result, at) - page.cell(last["top"], 0))

    def subtraction(at: int) -> Live:
        taken = factor(page.cell(last["top"], 0))
        return join(readable(page.cell(last.result, at), 3), " − ", taken, " = ", readable(gap(at), 3))

    def power(at: int) -> Live:
        return readable(page.cell(last["power"], at), 3)

    def traces() -> list[Trace]:
        along = np.linspace(_LOWEST, 0, 25)
        spots = [(MAX(gap(at), _LOWEST), page.cell(last["power"], at)) for at in classes]
        # Above and to the left of its dot, a name is off the curve; at heights that keep the names apart.
        labels = (
            marker(page, (MAX(left, _LOWEST + 1), high + 0.06 + at / 12), size=0, name=names[at], name_at="l")
            for at, (left, high) in enumerate(spots)
        )
        return [graph(page, along, np.exp(along)), *(marker(page, spot) for spot in spots), *labels]

    columns = [
        Column("", 2, names),
        Column(words("powers.gap"), 5, [partial(subtraction, at) for at in classes]),
        Column(words("powers.power"), 3, [partial(power, at) for at in classes], strong=True),
    ]
    ladder = draft.cell(words("powers.ladder"), PANEL.but(size=13), draft.rows(300), draft.columns * 2 // 5)
    axes = ChartAxis(words("powers.axis"), _LOWEST, 0), ChartAxis(words("powers.power"), 0, 1.25, step=0.25)
    return above(
        table(draft, columns, [34] * len(names), 30),
        beside(ladder, draft.chart(draft.columns - ladder.width, 300, *axes, traces)),
        gap=12,
    )
