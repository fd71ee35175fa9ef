"""Try it: draw a picture or fill in a row, and see what the trained network says."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, wrap
from excelnn.layout.contents import Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.page import Page
from excelnn.layout.theme import STRONG
from excelnn.lesson import Category
from excelnn.maths.blocks import Block
from excelnn.workbook.amounts import Amount
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.forward import first_drawing
from excelnn.workbook.pages.samples import fill_category, fill_numbers, word_width
from excelnn.workbook.pages.verdict import SENTENCE, bars
from excelnn.xlsx.allowed import ANY_NUMBER, Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import AND, IF, MAX, MIN, Live, Operand, function
from excelnn.xlsx.style import Style

_CHOOSABLE = 32  # grey levels, few enough for a list


@dataclass(frozen=True)
class _Row(Typed):
    """Typed numbers, among the 0/1 inputs that drop-downs make."""

    categories: tuple[Category, ...] = ()

    def fill(self, page: Page, block: Block, area: Area, style: Style) -> None:
        fill_numbers(page, area, self.categories, self.allowed, style)


def _drawing(book: LessonBook, draft: PageDraft) -> Box:
    sample, data, pictures = book.network.sample, book.lesson.data, book.names.pictures
    low, high = data.samples.x.min(), data.samples.x.max()
    x = np.append(data.samples.x, first_drawing(book))
    levels = pictures and x.min() == 0 and 0 < x.max() <= _CHOOSABLE and np.array_equal(x, x.round())
    allowed = replace(Allowed(0, x.max(), whole=True) if levels else ANY_NUMBER, may_be_empty=True)
    caption = book.words(
        "pad.picture" if pictures else "pad.row", low=f"{round(low, 2):g}", high=f"{round(high, 2) or 1:g}"
    )
    content = _Row(allowed, data.categories, values=first_drawing(book))
    figure = Figure(draft, sample, caption, content, partial(book.pad.__setitem__, sample))
    numbers = figure.arranged(within=draft.columns // 2).named()
    if not data.categories:
        return numbers
    width = max(word_width(draft, category.words) for category in data.categories)
    corners: list[tuple[int, int]] = []
    cells = Box((draft.cell_height,) * len(data.categories), width, lambda *corner: corners.append(corner))
    listed = beside(draft.labels([category.name for category in data.categories]), cells)
    both = draft.line(
        above(draft.caption("typed", book.words("data.categories"), listed.width), listed, centred=True),
        "→",
        numbers,
    )

    def draw(row: int, column: int) -> None:
        both.draw(row, column)
        for at, category in enumerate(data.categories):
            corner = corners[0][0] + at, corners[0][1]
            fill_category(draft, book.pad[sample], category, corner, width, figure.style, may_be_empty=True)

    return replace(both, draw=draw)


def _blank(book: LessonBook, page: Page) -> Live:
    pad = book.pad[book.network.sample]
    # In a table 0 is a value like any other, and only an empty cell is missing.
    if book.names.pictures:
        return AND(MAX(pad.all).equals(0), MIN(pad.all).equals(0))
    typed = [area for area, allowed in book.canvas.inputs if area.sheet == pad.sheet and allowed.may_be_empty]
    filled = page.work_list([function("COUNTA", np.size(area.values), area.all) for area in typed]).all
    count = int(filled.value.sum())
    return function("SUM", count, filled) < count


def _amounts(book: LessonBook, draft: PageDraft, width: int, blank: Callable[[], Live]) -> Box:
    predictions, heights = book.long["pad"][book.network.prediction], [min(draft.cell_height, 56)]
    label = STRONG.but(size=15, align="right", wrap=False, shrink=True)

    def row(at: int, name: str) -> Box:
        number_format = Amount.of(book.lesson.data, at).number_format
        style = SENTENCE.but(
            size=min(heights[0] // 2, 24), number_format=number_format, wrap=False, shrink=True
        )
        return beside(
            draft.cell(name, label, heights, width // 2),
            draft.cell(lambda: IF(blank(), "", predictions.cell(at, 0)), style, heights, width - width // 2),
        )

    return above(*(row(at, name) for at, name in enumerate(book.names.outputs)))


def pad(book: LessonBook, draft: PageDraft) -> Box:
    network, words, pictures = book.network, book.words, book.names.pictures
    drawing, results, width = _drawing(book, draft), book.long["pad"], max(draft.across(400), 2)
    blank = cache(lambda: draft.page.work(IF(_blank(book, draft.page), 1, 0)) > 0)
    if network.classifies:
        answer = bars(draft, lambda at: results[network.output].cell(at, 0), width, blank)
    else:
        answer = _amounts(book, draft, width, blank)

    def said() -> Live:
        text: Operand = words("pad.answer")
        if network.classifies:
            text = book.say("verdict.guess", name=book.class_name(results[network.guess].cell(0)))
        return IF(blank(), words("pad.blank" if pictures else "pad.unfilled"), text)

    sentence = draft.cell(said, SENTENCE, draft.caption_rows, width)
    hidden = [stage.output for stage in network.stages[:-1] if not stage.output.is_copy]
    top = draft.line(drawing, "", above(sentence, answer, centred=True))
    room = (
        max(draft.columns - top.width - 1, draft.columns // 3)
        if top.width < draft.columns * 0.7
        else draft.columns
    )
    maps = [
        book.from_long(draft, block, "pad")
        .captioned(book.names.full(block))
        .arranged(within=room, across=block.size > 12)
        .box()
        for block in hidden
        if block.is_picture or block.size <= draft.columns
    ]
    return draft.flow(top, above(*wrap(maps, room, 1), gap=8)) if maps else top
