"""How the finished network does: on samples that it never saw or, if there are none, on its own."""

from collections.abc import Mapping

import numpy as np

from excelnn.layout.boxes import GAP, Box, above
from excelnn.layout.contents import Computed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import own_place
from excelnn.layout.frame import HEADER
from excelnn.layout.shading import look
from excelnn.layout.theme import PANEL, THEME, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.amounts import Amount
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.curves import HELD_OUT
from excelnn.workbook.pages.grids import grid_figure
from excelnn.workbook.score import scope
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.grid import Area, address
from excelnn.xlsx.live import AVERAGE, IF, Live, join, readable
from excelnn.xlsx.sheet import Formulas

_FINDING = PANEL.but(size=15, align="center")


def held_out(book: LessonBook, draft: PageDraft) -> Box:
    network, words, score = book.network, book.words, book.live_score
    whole = book.whole_score
    assert score and whole
    lines, lead = list[Box](), scope(book)

    def add(longest: str, said: Live | None = None, **look: float) -> None:
        lines.append(draft.text(longest, draft.columns, _FINDING.but(**look), said))

    if whole is not score:
        add(" ".join([words("score.as_built"), *whole.sentences]))
        first = book.history.held.start + 1
        lead = words("score.live", first=first, last=first + score.count - 1)
    for own, baseline, compared in score.findings:
        add(f"{lead} {own.value} 0000", join(f"{lead} ", own), bold=True)
        add(f"{baseline.value} {words('score.hardly_better')}", join(baseline, " ", compared))
    notes: list[Live | str] = [*score.caveats]
    if network.model.loss:
        notes.append(book.say("held_out.loss", loss=readable(AVERAGE(score.rows[network.data_loss].all), 4)))
    if notes:
        text = join(*(part for note in notes for part in (note, " ")))
        add(text.value, text, size=12)
    findings = above(*lines)
    room = draft.canvas.screen.height - HEADER - sum(findings.heights) - 2 * GAP
    detail = (
        _confusion(book, draft, score.rows) if network.classifies else _scatter(book, draft, score.rows, room)
    )
    return above(findings, detail, gap=GAP, centred=True)


def _confusion(book: LessonBook, draft: PageDraft, results: Mapping[Block, Area]) -> Box:
    classes = book.names.classes
    truth, guess = results[book.network.truth].all, results[book.network.guess].all
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (truth.value.astype(int), guess.value.astype(int)), 1)

    def count(area: Area) -> Formulas:
        diagonal = Live.equals(*own_place(area))
        mistaken = IF(diagonal, 0, Live(address(area.top, area.left), 0)) > 0
        draft.page.shown[area].lights.append((mistaken, look(THEME.negative[-1], framed=True)))
        rows, columns = truth.on(area.sheet), guess.on(area.sheet)
        gate = book.gate(book.scored).on(area.sheet)  # COUNTIFS passes over errors
        return lambda: [
            f"COUNTIFS({rows},{row},{columns},{column})*{gate}" for row, column in np.ndindex(counts.shape)
        ]

    figure = grid_figure(draft, "confusion", book.words("held_out.confusion"), Computed(count, values=counts))
    return figure.box(rows=classes, heads=classes)


def _scatter(book: LessonBook, draft: PageDraft, results: Mapping[Block, Area], room: int) -> Box:
    """The first output against its target: a perfect network would put every dot on the line."""
    name = book.names.outputs[0]
    target, output = (results[block].row(0).all for block in (book.network.answer, book.network.prediction))
    shade = HELD_OUT if book.lesson.data.held_out else colour("forward")
    traces = [Trace(target, target, "CBD2D9", 1.5), Trace(target, output, shade, 0, 7)]
    ticks = Amount.of(book.lesson.data, 0).number_format
    height = max(240, room)
    x, y = (
        ChartAxis(book.words(f"held_out.{key}", name=name), number_format=ticks)
        for key in ("target", "prediction")
    )
    return draft.chart(min(draft.across(2 * height), draft.columns), height, x, y, lambda: traces)
