"""A page tried at one size of cell, and the boxes that it is made of. The draft that fits best is drawn."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from excelnn.layout.boxes import (
    GAP,
    Box,
    above,
    beside,
    least_width,
    longest_word,
    margin,
    shortened,
    space,
    text_height,
    text_width,
    wrap,
)
from excelnn.layout.inputs import accept
from excelnn.layout.page import Page
from excelnn.layout.theme import PLAIN, SMALL, STRONG, THEME, TYPED, banner, marked
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.charts import Axis, Trace, add_chart
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import Live
from excelnn.xlsx.sheet import Content
from excelnn.xlsx.style import Style

SCREEN_WIDTH = 1750  # what a 1920×1080 window leaves for cells, in pixels
_CAPTION = 42
_LABEL = 32  # letters

Text = Content | Callable[[], Content]  # a function is called once all pages are laid out


@dataclass
class PageDraft:
    page: Page
    cell_height: int
    cell_width: int
    wrapped: bool = False  # some sum had to be broken over lines
    tallest_map: int = 0  # in rows

    def __post_init__(self) -> None:
        self.canvas = self.page.canvas
        self.words, self.names = self.canvas.words, self.canvas.names
        self.columns = SCREEN_WIDTH // self.cell_width
        self._tall = self.words("language.tall") == "yes"
        self.label_row = 26 if self._tall else 22
        self.caption_rows = self.rows(_CAPTION + 8 * (self._tall or self.cell_height > 66))

    def rows(self, pixels: int) -> tuple[int, ...]:
        """Rows that make up this height without stretching the cells beside them."""
        count = math.ceil(pixels / self.cell_height / 1.4)
        return (math.ceil(pixels / count),) * count

    def across(self, pixels: float) -> int:
        return max(1, math.ceil(pixels / self.cell_width))

    def fitting(self, text: str, style: Style, lines: int = 1) -> int:
        """The fewest columns that hold the text."""
        return self.across(least_width(text, style, lines))

    def cell(
        self,
        content: Text,
        style: Style,
        heights: Sequence[int],
        width: int,
        placed: Callable[[int, int], object] = lambda row, column: None,
    ) -> Box:
        """One cell, merged to this size."""

        def draw(row: int, column: int) -> None:
            def put() -> None:
                self.page.sheet.put(
                    row, column, content() if callable(content) else content, style, (len(heights), width)
                )

            self.canvas.later(put)
            placed(row, column)

        return Box(tuple(heights), width, draw)

    def text(self, text: str, width: int = 0, style: Style = PLAIN, live: Text = None) -> Box:
        """As high as `text` needs. With `live`, `text` only stands in for its length."""
        width = width or min(self.fitting(text, style), self.columns)
        return self.cell(
            live or text, style, self.rows(text_height(text, style, width * self.cell_width) + 4), width
        )

    def caption(self, role: str, text: str, width: int = 1, heights: Sequence[int] = ()) -> Box:
        """In the largest lettering that fits the width; if none does, as wide as the smallest needs."""
        text, heights = marked(role, text), heights or self.caption_rows
        for size in (16, 14, 13, 11.5):
            style = banner(role, size)
            lines = min(2, max(1, int(sum(heights) // (size * (1.9 if self._tall else 1.58)))))
            if (needs := self.fitting(text, style, lines)) <= width:
                break
        return self.cell(text, style, heights, max(width, needs))

    def labels(self, texts: Sequence[str]) -> Box:
        """A name to the left of each row of cells. It runs on into the empty cells to its left."""
        size = 16 if self.cell_height > 60 else min(13, self.cell_height // 2)
        style, sheet = SMALL.but(size=size, align="right", colour=THEME.text), self.page.sheet
        longest = shortened(max(texts, key=lambda text: len(text.encode())), _LABEL)
        width = self.across(text_width(longest, style) * 1.05 + margin(style))

        def draw(row: int, column: int) -> None:
            names = [shortened(text, _LABEL) for text in texts]
            sheet.fill(Area(sheet.name, row, column + width - 1, Grid((len(texts),), down=0), names), style)

        return Box((self.cell_height,) * len(texts), width, draw)

    def heads(self, texts: Sequence[str]) -> Box:
        """A name above each column of cells, upright where it would not fit."""
        style = SMALL.but(
            size=15 if self.cell_width > 110 else 12, valign="bottom", wrap=True, colour=THEME.text
        )
        if max(longest_word(text, style) for text in texts) + margin(style) <= self.cell_width:
            height = max(text_height(text, style, self.cell_width) for text in texts)
        else:
            style = style.but(size=min(12, self.cell_width // 2), upright=True, wrap=False, shrink=True)
            height = min(max(text_width(text, style) for text in texts) + 12, 170)
        return beside(*(self.cell(text, style, [height], 1) for text in texts))

    def operator(self, sign: str, target: Box) -> Box:
        style = Style(size=min(26, self.cell_height // 2 + 4), colour=THEME.quiet, bold=True, shrink=True)
        width = self.across(28)

        def draw(row: int, column: int) -> None:
            for first, rows in target.operator_rows:
                self.page.sheet.put(row + first, column, sign, style, (rows, width))

        return Box((), width, draw)

    def line(self, *items: Box | str, may_wrap: bool = False) -> Box:
        """Boxes with operators between them, to be read as a sum. An empty operator is a gap."""
        terms, sign = [], None
        for item in items:
            if isinstance(item, str):
                sign = item
            else:
                terms.append(item if sign is None else beside(self.operator(sign, item), item))
                sign = None
        lines = wrap(terms, self.columns, 0)
        self.wrapped |= len(lines) > 1 and not may_wrap
        return above(*lines, gap=GAP)

    def flow(self, *boxes: Box) -> Box:
        return above(*wrap(boxes, self.columns, self.across(30)), gap=GAP)

    def entry(
        self,
        value: float,
        allowed: Allowed,
        placed: Callable[[Live], object],
        *,
        pixels: int = 60,
        heights: Sequence[int] = (44,),
    ) -> Box:
        """A cell to type a number into. `placed` is given a reference to it."""
        sheet, width = self.page.sheet, self.across(pixels * 0.8)

        def draw(row: int, column: int) -> None:
            accept(self.page, Area(sheet.name, row, column, Grid(()), np.array(value)), allowed)
            placed(sheet.put(row, column, value, TYPED, (len(heights), width)))

        return Box(tuple(heights), width, draw)

    def headed(self, title: str, box: Box) -> Box:
        style = STRONG.but(size=13, fill=THEME.panel, wrap=False, shrink=True)
        return above(
            self.cell(title, style, [self.label_row + 4], max(box.width, self.fitting(title, style))), box
        )

    def chart(self, width: int, height: int, x: Axis, y: Axis, traces: Callable[[], list[Trace]]) -> Box:
        heights, sheet = self.rows(height), self.page.sheet

        def draw(row: int, column: int) -> None:
            self.canvas.later(lambda: add_chart(sheet, row, column, (len(heights), width), traces(), x, y))

        return Box(heights, width, draw)

    def gap(self, pixels: int = 30) -> Box:
        return space(width=self.across(pixels))
