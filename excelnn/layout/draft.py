"""A page tried at one size of cell, and the boxes that it is made of. The draft that fits best is drawn."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

import numpy as np

from excelnn.layout.boxes import (
    GAP,
    Box,
    above,
    beside,
    least_width,
    longest_word,
    margin,
    space,
    text_height,
    text_width,
    wrap,
)
from excelnn.layout.inputs import accept
from excelnn.layout.page import Page
from excelnn.layout.sentence import Label, LiveLabel, Sentence, widest
from excelnn.layout.shading import highlight
from excelnn.layout.theme import PANEL, PLAIN, SMALL, STRONG, THEME, TYPED, banner, marked
from excelnn.maths import axes
from excelnn.phrases import shortened
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.charts import ChartAxis, Traces, add_chart
from excelnn.xlsx.grid import Area, Grid, span
from excelnn.xlsx.live import Live, clamped, function
from excelnn.xlsx.sheet import Content
from excelnn.xlsx.style import Accent, Style

MARGIN_COLUMNS = (140, 140, 12)  # to the left of the body, in pixels
_CHART_MARGINS = 100, 32, 40, 66  # pixels to the left, right, top and bottom of a plot
_CAPTION = 32
_LABEL = 32  # letters

Text = Content | Callable[[], Content]  # a function is called once all pages are laid out


@dataclass
class PageDraft:
    page: Page
    cell_height: int
    cell_width: int
    wrapped: bool = False  # some sum had to be broken over lines
    tallest_map: int = 0  # in rows
    above_pictures: int = 60  # pixels of the first screen that other things take
    hides_numbers: bool = False  # some cells are too small for them

    def __post_init__(self) -> None:
        self.canvas = self.page.canvas
        self.words, self.names = self.canvas.words, self.canvas.names
        self.columns = (self.canvas.screen.width - sum(MARGIN_COLUMNS)) // self.cell_width
        self._tall = self.words("language.tall") == "yes"
        self.label_row = 20 if self._tall else 18
        self.two_lines = 40 if self._tall else 32  # of small lettering
        self.caption_rows = self.rows(_CAPTION + 6 * (self._tall or self.cell_height > 50))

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
        for size in (13, 12, 11, 10):
            style = banner(role, size)
            lines = min(2, max(1, int(sum(heights) // (size * (1.9 if self._tall else 1.58)))))
            if (needs := self.fitting(text, style, lines)) <= width:
                break
        # A font that stands in for ours may be wider, and a second line would be cut off.
        style = style.but(shrink=lines == 1 and "\n" not in text)
        return self.cell(text, style, heights, max(width, needs))

    def along(self, axis: axes.Axis, sentence: Sentence | None = None) -> Sequence[Label]:
        """The names of an axis's entries. Positions go by the words of a sentence: else, of the one shown."""
        sentence = sentence or self.canvas.sentence
        return sentence.labels if sentence and axis.counts_positions else self.names.labels(axis)

    def label(self, label: Label, style: Style, heights: Sequence[int], width: int) -> Box:
        return self.cell(label.text if isinstance(label, LiveLabel) else label, style, heights, width)

    def labels(self, labels: Sequence[Label]) -> Box:
        """A name to the left of each row of cells. It runs on into the empty cells to its left."""
        size = 13 if self.cell_height > 40 else 11 if self.cell_height > 20 else 8
        style, sheet = SMALL.but(size=size, align="right", colour=THEME.text), self.page.sheet
        is_live = LiveLabel in map(type, labels)
        texts = list(map(widest, labels)) if is_live else cast(Sequence[str], labels)
        longest = shortened(max(map(str.encode, texts), key=len).decode(), _LABEL)
        width = self.across(text_width(longest, style) * 1.05 + margin(style))
        if is_live:
            cells = (self.label(label, style, [self.cell_height], 1) for label in labels)
            return beside(space(width=width - 1), above(*cells))

        def draw(row: int, column: int) -> None:
            names = [shortened(text, _LABEL) for text in texts]
            sheet.fill(Area(sheet.name, row, column + width - 1, Grid((len(texts),), down=0), names), style)

        return Box((self.cell_height,) * len(texts), width, draw)

    def heads(self, labels: Sequence[Label]) -> Box:
        """A name above each column of cells, upright where it would not fit."""
        texts = list(map(widest, labels))
        style = SMALL.but(
            size=13 if self.cell_width > 90 else 10.5, valign="bottom", wrap=True, colour=THEME.text
        )
        if max(longest_word(text, style) for text in texts) + margin(style) <= self.cell_width:
            height = max(text_height(text, style, self.cell_width) for text in texts)
        else:
            style = style.but(size=min(11, max(self.cell_width // 2, 8)), upright=True, shrink=True)
            height = min(max(text_width(text, style) for text in texts) + 12, 170)
        return beside(*(self.label(label, style, [height], 1) for label in labels))

    def operator(self, sign: str, target: Box) -> Box:
        style = Style(
            size=min(22, max(self.cell_height // 2 + 2, 14)), colour=THEME.quiet, bold=True, shrink=True
        )
        width = self.across(26)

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
            placed(sheet.put(row, column, value, TYPED.but(size=13), (len(heights), width)))

        return Box(tuple(heights), width, draw)

    def slider(
        self, cell: Callable[[], Live], low: int, high: int, heights: Sequence[int], width: int
    ) -> Box:
        def add(row: int, column: int) -> None:
            if self.canvas.screen.sliders:
                self.page.sheet.add_slider(row, column, (len(heights), width), cell(), low, high)

        return self.then(space(heights, width), add)

    def chooser(
        self,
        value: int,
        allowed: Allowed,
        heights: Sequence[int],
        pixels: int,
        placed: Callable[[Live], object] = lambda cell: None,
    ) -> tuple[Box, Callable[[], Live]]:
        """A whole number to type or to slide, and the number that it stands for, whatever was typed."""
        cells: list[Live] = []
        low, high = int(allowed.low), int(allowed.high)

        def note(cell: Live) -> None:
            cells.append(cell)
            placed(cell)

        entry = self.entry(value, allowed, note, pixels=56, heights=heights)
        width = (
            max(round(pixels / self.cell_width) - entry.width, self.across(90)) * self.canvas.screen.sliders
        )
        box = beside(entry, self.slider(lambda: cells[0], low, high, heights, width))
        return box, cache(
            lambda: self.page.work(function("IFERROR", value, clamped(cells[0], low, high), low))
        )

    def titled(self, title: str, control: Box, fill: str) -> Box:
        style = STRONG.but(size=11, colour="FFFFFF", fill=fill, align="center", shrink=True)
        width = max(round(text_width(title, style) / self.cell_width + 0.2), 1)
        return beside(self.cell(title, style, control.heights, width), control)

    def control_row(self, title: str, control: Box, text: Text, more: Box | None = None) -> Box:
        """Across the page: a title, a `chooser`, what was chosen, and perhaps `more`."""
        first, last = self.titled(title, control, THEME.spotlight), more or space()
        rest, style = (
            max(self.columns - first.width - last.width, 1),
            PANEL.but(size=11, shrink=True),
        )
        return beside(first, self.cell(text, style, control.heights, rest), last)

    def headed(self, title: str, box: Box) -> Box:
        style = STRONG.but(size=11, fill=THEME.panel, shrink=True)
        return above(
            self.cell(title, style, [self.label_row + 4], max(box.width, self.fitting(title, style))), box
        )

    def chart(self, width: int, height: int, x: ChartAxis, y: ChartAxis, traces: Traces) -> Box:
        heights = self.rows(height)
        return replace(self.chart_over((len(heights), width), x, y, traces), heights=heights)

    def quick_chart(self, width: int, height: int, x: ChartAxis, y: ChartAxis, traces: Traces) -> Box:
        """Its margins are fixed, so no click has to measure them again. They hold a legend of one line."""
        left, right, top, bottom = _CHART_MARGINS
        wide = width * self.cell_width
        x = replace(x, extent=(left / wide, 1 - (left + right) / wide))
        y = replace(y, extent=(top / height, 1 - (top + bottom) / height))
        return self.chart(width, height, x, y, traces)

    def chart_over(
        self, size: tuple[int, int], x: ChartAxis, y: ChartAxis, traces: Traces, *, clear: bool = False
    ) -> Box:
        """So many rows and columns. It has no rows of its own, which would stretch the cells beside it."""

        def add(row: int, column: int) -> None:
            add_chart(self.page.sheet, row, column, size, traces(), x, y, clear=clear)

        return self.then(space(width=size[1]), add)

    def chart_beside(
        self, left: Box, width: int, height: int, x: ChartAxis, y: ChartAxis, traces: Traces
    ) -> Box:
        """To stand in the rows of `left`, with as many more as its height needs."""
        short = height - sum(left.heights)
        heights = (*left.heights, *(self.rows(short) if short > 0 else ()))
        rows = int(np.searchsorted(np.cumsum(heights), height)) + 1
        return replace(self.chart_over((rows, width), x, y, traces), heights=heights)

    def then(self, box: Box, job: Callable[[int, int], object]) -> Box:
        """The job is told where the box is, once all pages are laid out."""

        def draw(row: int, column: int) -> None:
            box.draw(row, column)
            self.canvas.later(lambda: job(row, column))

        return replace(box, draw=draw)

    def lit(self, box: Box, condition: Callable[[], Live], accent: Accent) -> Box:
        """It has this look while the condition holds."""

        def add(row: int, column: int) -> None:
            highlight(
                self.page.sheet, span(row, column, len(box.heights), box.width), [(condition(), accent)]
            )

        return self.then(box, add)

    def under(self, top: Box, body: Box, gap: int = 8) -> Box:
        """The body's pictures have that much less of the first screen."""
        self.above_pictures += sum(top.heights)
        return above(top, body, gap=gap, centred=True)
