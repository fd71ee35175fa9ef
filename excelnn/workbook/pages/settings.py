"""The learning rate and the adjustable settings: typed on the first page that has them, and copied after."""

from dataclasses import replace

import numpy as np

from excelnn.layout.boxes import Box, beside
from excelnn.layout.contents import Copied
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.inputs import drop_downs
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.maths.settings import SETTINGS, Setting
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.samples import word_style
from excelnn.xlsx.allowed import Allowed, one_of
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import INDEX, Live

_CAPTION, _CHOICE = 150, 110  # pixels


def settings(book: LessonBook, draft: PageDraft) -> list[Box]:
    """A captioned strip for each, the rate first."""
    rate, strips = book.network.rate, []
    figures = [_number(book, draft, rate, "learning_rate", Allowed(low=0)).captioned("learning_rate η")]
    for name, block in book.network.settings.items():
        setting = SETTINGS[name]
        if setting.choices:
            strips.append(_choice(book, draft, block, setting))
        else:
            allowed = Allowed(0, max(setting.most, float(draft.canvas.values[block])))
            figures.append(_number(book, draft, block, setting.cell, allowed))
    return [*(figure.strip(draft.across(_CAPTION)) for figure in figures), *strips]


def copy_of(book: LessonBook, draft: PageDraft, block: Block) -> Figure:
    """Of the rate or a setting, which may be typed on a later page."""
    return Figure(draft, block, content=Copied(lambda: book.typed[block]))


def _number(book: LessonBook, draft: PageDraft, block: Block, name: str, allowed: Allowed) -> Figure:
    if block in book.typed:
        return copy_of(book, draft, block)
    figure = book.to_type(draft, block, allowed)

    def placed(area: Area) -> None:
        figure.placed(area)
        draft.canvas.book.define(name, area.cell())

    return replace(figure, placed=placed)


def _choice(book: LessonBook, draft: PageDraft, block: Block, setting: Setting) -> Box:
    """The word is typed, and its number stands in the hidden column."""
    page, heights, width = draft.page, (draft.cell_height,), draft.across(_CHOICE)

    def chosen() -> Live:
        return INDEX(page.work_list(setting.choices).all, book.typed[block].cell() + 1)

    def draw(row: int, column: int) -> None:
        number = np.array(draft.canvas.values[block])
        word = Area(page.sheet.name, row, column, Grid(()), number)
        lookup = drop_downs(page, word, one_of(setting.choices), word_style(draft), width)
        book.typed[block] = page.canvas.homes[block] = page.work_many(number, lookup)
        page.canvas.book.define(setting.cell, word.cell())

    role, cell = "typed", Box(heights, width, draw)
    if block in book.typed:
        role, cell = block.role, draft.cell(chosen, PANEL.but(size=12, align="center"), heights, width)
    caption = draft.words(f"setting.{setting.name}_choice")
    return beside(draft.caption(role, caption, draft.across(_CAPTION), heights), cell)
