"""How the trained network does on samples that it never saw."""

import numpy as np

from excelnn.layout.boxes import Box, above
from excelnn.layout.contents import Computed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.shading import look
from excelnn.layout.theme import THEME, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.verdict import SENTENCE
from excelnn.xlsx.charts import Axis, Trace
from excelnn.xlsx.grid import Area, address
from excelnn.xlsx.live import AVERAGE, IF, Live, function, join, rounded
from excelnn.xlsx.sheet import Formulas


def held_out(book: LessonBook, draft: PageDraft) -> Box:
    network, results = book.network, book.long["held_out"]
    count = results[network.output].grid.shape[-1]
    sentences = []
    if network.classifies:
        right = results[network.right].all
        hits = function("SUM", right.value.sum(), right)
        sentences.append(
            book.say("held_out.accuracy", right=hits, count=count, percent=rounded(AVERAGE(right) * 100, 1))
        )
    if network.model.loss:
        sentences.append(book.say("held_out.loss", loss=rounded(AVERAGE(results[network.loss].all), 4)))
    headline = draft.cell(
        join(*(part for each in sentences for part in (each, " "))), SENTENCE, [48], draft.columns
    )
    return above(
        headline,
        _confusion(book, draft) if network.classifies else _scatter(book, draft),
        gap=12,
        centred=True,
    )


def _confusion(book: LessonBook, draft: PageDraft) -> Box:
    classes, results = book.names.classes, book.long["held_out"]
    truth, guess = results[book.network.truth].all, results[book.network.guess].all
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (truth.value.astype(int), guess.value.astype(int)), 1)

    def count(area: Area) -> Formulas:
        diagonal = (function("ROW", 0) - area.top).equals(function("COLUMN", 0) - area.left)
        mistaken = IF(diagonal, 0, Live(address(area.top, area.left), 0)) > 0
        draft.page.shown[area].lights.append((mistaken, look(THEME.negative[-1], framed=True)))
        rows, columns = truth.on(area.sheet), guess.on(area.sheet)
        return lambda: [
            f"COUNTIFS({rows},{row},{columns},{column})" for row, column in np.ndindex(counts.shape)
        ]

    block = Block("confusion", "forward", counts.shape)
    return Figure(draft, block, book.words("held_out.confusion"), Computed(count, values=counts)).box(
        rows=classes, heads=classes
    )


def _scatter(book: LessonBook, draft: PageDraft) -> Box:
    """The first output against its target: a perfect network would put every dot on the line."""
    results, name = book.long["held_out"], book.names.outputs[0]
    target, output = (results[block].row(0).all for block in (book.network.target, book.network.output))
    traces = [Trace(target, target, "CBD2D9", 1.5), Trace(target, output, colour("forward"), 0, 7)]
    x, y = (Axis(book.words(f"held_out.{key}", name=name)) for key in ("target", "prediction"))
    return draft.chart(draft.across(900), 480, x, y, lambda: traces)
