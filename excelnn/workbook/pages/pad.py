"""Try it: draw a picture or fill in a row, and see what the trained network says."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space, wrap
from excelnn.layout.contents import Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL, STRONG
from excelnn.lesson import Category
from excelnn.maths.blocks import Block
from excelnn.workbook.amounts import Amount
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.samples import fill_category, fill_numbers, word_width
from excelnn.workbook.pages.verdict import SENTENCE, bars
from excelnn.xlsx.allowed import ANY_NUMBER, Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import AND, IF, MAX, MIN, Live, Operand, function
from excelnn.xlsx.style import Style

_CHOOSABLE = 32  # grey levels, few enough for a list
_ANSWER = 250  # pixels across
_LIST = 16  # units, that a layer may have to stand as a column
_FEW = 3  # layers, or maps in a layer
_READABLE = 48  # cells of a layer's maps; more are shown as colour alone
_WIDEST = 48  # cells across a drawing that leaves room for the layers between it and the answer


@dataclass(frozen=True)
class _Row(Typed):
    """Typed numbers, among the 0/1 inputs that drop-downs make."""

    categories: tuple[Category, ...] = ()

    def fill(self, page: Page, block: Block, area: Area, style: Style) -> None:
        fill_numbers(page, area, self.categories, self.allowed, style)


def drawing_cells(book: LessonBook, draft: PageDraft) -> Box:
    sample, data, pictures = book.network.sample, book.lesson.data, book.names.pictures
    low, high = data.samples.x.min(), data.samples.x.max()
    x = np.append(data.samples.x, book.drawing.first)
    levels = pictures and x.min() == 0 and 0 < x.max() <= _CHOOSABLE and np.array_equal(x, x.round())
    allowed = replace(Allowed(0, x.max(), whole=True) if levels else ANY_NUMBER, may_be_empty=True)
    caption = book.words(
        "pad.picture" if pictures else "pad.row", low=f"{round(low, 2):g}", high=f"{round(high, 2) or 1:g}"
    )
    content = _Row(allowed, data.categories, values=book.drawing.first)

    figure = Figure(draft, sample, caption, content, book.place_pad)
    numbers = figure.arranged(within=draft.columns // 2).named()
    if not data.categories:
        return numbers
    width = max(word_width(draft, category.words) for category in data.categories)
    corners: list[tuple[int, int]] = []
    cells = Box((draft.cell_height,) * len(data.categories), width, lambda *corner: corners.append(corner))
    listed = beside(draft.labels([category.name for category in data.categories]), cells)
    heading = draft.caption("typed", book.words("data.categories"), max(listed.width, numbers.width))
    both = above(above(heading, listed, centred=True), numbers, gap=8, centred=True)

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
    label = STRONG.but(size=15, align="right", shrink=True)

    def row(at: int, name: str) -> Box:
        number_format = Amount.of(book.lesson.data, at).number_format
        style = SENTENCE.but(size=min(heights[0] // 2, 24), number_format=number_format, shrink=True)
        return beside(
            draft.cell(name, label, heights, width // 2),
            draft.cell(lambda: IF(blank(), "", predictions.cell(at, 0)), style, heights, width - width // 2),
        )

    return above(*(row(at, name) for at, name in enumerate(book.names.outputs)))


def _answer(book: LessonBook, draft: PageDraft) -> Box:
    network, words, results = book.network, book.words, book.long["pad"]
    width = max(draft.across(_ANSWER), 2)
    blank = cache(lambda: draft.page.work(IF(_blank(book, draft.page), 1, 0)) > 0)
    said: Operand = words("pad.answer")
    if network.classifies:
        answer = bars(draft, lambda at: results[network.output].cell(at, 0), width, blank)
        said = book.say("verdict.guess", name=book.class_name(results[network.guess].cell(0)))
    else:
        answer = _amounts(book, draft, width, blank)
    unfilled = words("pad.blank" if book.names.pictures else "pad.unfilled")
    parts = [
        draft.cell(lambda: IF(blank(), unfilled, said), SENTENCE, draft.caption_rows, answer.width),
        answer,
    ]
    if book.lesson.follows_pad:
        to_follow, followed = words("pad.to_follow"), words("pad.followed")
        note = partial(IF, then=followed, otherwise=to_follow)
        parts.append(
            draft.text(to_follow, answer.width, PANEL.but(size=11), lambda: note(book.step.equals(0)))
        )
    return replace(above(*parts), operator_rows=((len(draft.caption_rows), min(len(answer.heights), 8)),))


def _thickened(book: LessonBook, draft: PageDraft) -> list[Box]:
    if not book.lesson.pad.thicken:
        return []
    if (height := len(book.drawing.first)) <= 10:  # then both can be in view, with their numbers
        draft.tallest_map = max(draft.tallest_map, 2 * height + 3)
    return [Figure(draft, book.drawing.seen).styled(shading="ink").box()]


def _layers(book: LessonBook, draft: PageDraft, room: int) -> list[Box]:
    """What each hidden layer makes of it, in lines of at most `room` columns."""
    hidden = [stage.output for stage in book.network.stages[:-1] if not stage.output.is_copy]
    figures = [
        book.from_long(draft, block, "pad")
        .captioned(book.names.full(block))
        .styled(numbers=not block.is_picture or block.size <= _READABLE)
        for block in hidden
        if block.is_picture or block.size <= max(_LIST, room)
    ]

    # Colour alone gains nothing from wide cells, which would leave room for fewer maps.
    draft.wrapped |= draft.cell_width > draft.cell_height * 1.2 and not all(
        each.look.numbers for each in figures
    )

    def after_arrow(figure: Figure) -> Box:
        return draft.line(space(), "→", figure.box())

    def is_a_column(figure: Figure) -> bool:
        return figure.look.numbers and figure.block.shape[-1] <= (_FEW if figure.block.is_picture else _LIST)

    if figures and all(map(is_a_column, figures)):
        level = max(each.grid.panel[0] * each.block.is_picture for each in figures)
        columns = (after_arrow(each.arranged(panel_rows=level * each.block.is_picture)) for each in figures)
        return [beside(*columns)] if len(figures) <= _FEW else []  # in several lines, arrows would mislead
    within = room - draft.across(28)
    return wrap(
        (after_arrow(each.arranged(within=within, across=each.block.size > _LIST)) for each in figures),
        room,
        0,
    )


def pad(book: LessonBook, draft: PageDraft) -> Box:
    """From left to right: what is entered, what the layers make of it, and the answer."""
    drawing = above(drawing_cells(book, draft), *_thickened(book, draft), gap=8, centred=True)
    answer = draft.line(space(), "→", _answer(book, draft))
    if book.names.pictures and book.network.sample.shape[1] > _WIDEST:
        return above(beside(drawing, answer), *_layers(book, draft, draft.columns), gap=8)
    layers = _layers(book, draft, draft.columns - drawing.width - answer.width)
    return beside(drawing, above(*layers, gap=8) if layers else space(), answer)
