"""What the pages of samples and the pad share: a row's numbers, typed or made from a drop-down."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from excelnn.layout.boxes import text_width
from excelnn.layout.draft import PageDraft
from excelnn.layout.inputs import accept, drop_downs
from excelnn.layout.page import Page
from excelnn.layout.theme import THEME, TYPED
from excelnn.lesson import Category
from excelnn.xlsx.allowed import Allowed, one_of
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.style import Style


def word_style(draft: PageDraft) -> Style:
    return TYPED.but(size=min(max(draft.cell_height // 3, 12), 20), line="thin", shrink=True)


def word_width(draft: PageDraft, words: Sequence[str]) -> int:
    return draft.across(min(max(text_width(word, word_style(draft)) for word in words), 200))


def worked_out(typed: Style) -> Style:
    """For a formula that stands among typed numbers."""
    return typed.but(fill=THEME.panel, border=THEME.rule, locked=True, number_format="General")


def fill_numbers(
    page: Page, area: Area, categories: Sequence[Category], allowed: Allowed, style: Style
) -> None:
    """The inputs that no category stands for. They run along the area's first axis."""
    made = {each.first + at for each in categories for at in range(len(each.words))}
    for is_made, run in groupby(range(area.grid.shape[0]), made.__contains__):
        if not is_made:
            typed = _inputs(area, list(run))
            page.sheet.fill(typed, style)
            accept(page, typed, allowed)


def fill_category(
    draft: PageDraft,
    area: Area,
    category: Category,
    corner: tuple[int, int],
    width: int,
    style: Style,
    *,
    may_be_empty: bool = False,
) -> None:
    """A drop-down for each sample, from `corner` down, and the formulas that make its 0/1 inputs."""
    page, count = draft.page, len(category.words)
    made = _inputs(area, range(category.first, category.first + count))
    numbers = np.ravel(made.values.argmax(0)).astype(float)
    chosen = Area(area.sheet, *corner, Grid(numbers.shape, down=0), numbers)
    allowed = one_of(category.words, may_be_empty=may_be_empty)
    looked_up = page.work_many(numbers, drop_downs(page, chosen, allowed, word_style(draft), width))
    page.sheet.fill(made, worked_out(style), partial(_indicators, looked_up, count))


def _indicators(numbers: Area, count: int) -> list[str]:
    cells = numbers.addresses(numbers.sheet)
    return [f"IF({cell}={at},1,0)" for at in range(count) for cell in cells]


def _inputs(area: Area, run: Sequence[int]) -> Area:
    top, left = (int(along[run[0]].min()) for along in area.positions)
    grid = replace(area.grid, shape=(len(run), *area.grid.shape[1:]))
    return Area(area.sheet, top, left, grid, area.values[run[0] : run[-1] + 1])
