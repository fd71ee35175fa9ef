"""Samples and their answers, to type in: what any arrangement of them needs, and the gallery of pictures."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from excelnn.layout.boxes import Box
from excelnn.layout.contents import Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.inputs import accept, drop_downs
from excelnn.layout.page import Shown
from excelnn.layout.shading import FEEDS, highlight, look
from excelnn.layout.theme import STRONG, THEME
from excelnn.lesson import Samples
from excelnn.maths.blocks import Block
from excelnn.workbook.amounts import Amount
from excelnn.workbook.copying import bottleneck
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.samples import fill_numbers, word_style, worked_out
from excelnn.xlsx.allowed import ANY_NUMBER, Allowed, one_of
from excelnn.xlsx.grid import Area, Grid, address, span
from excelnn.xlsx.live import Live, function, live
from excelnn.xlsx.sheet import Patch
from excelnn.xlsx.style import Style

SHOWN, WRONG = "►", "✗"
_TITLE = STRONG.but(size=15, align="center", shrink=True)


def allowed_in_samples(book: LessonBook) -> Allowed:
    words = book.network.model.vocabulary
    return Allowed(0, words - 1, whole=True) if words else ANY_NUMBER


@dataclass
class Shelf:
    book: LessonBook
    draft: PageDraft
    samples: Samples
    typed: dict[Block, Area]
    first: int  # the first sample's number
    title: Callable[[int, str], Live | str]

    def __post_init__(self) -> None:
        self.network, self.sheet = self.book.network, self.draft.page.sheet
        self.values = self.book.lesson.sample_values(self.samples)
        self.own_targets = bottleneck(self.book.lesson) and not self.book.lesson.data.vocabulary
        self.answers = self.network.answer.size if self.samples.y is not None and not self.own_targets else 0
        self.labelled = self.network.labelled and self.samples.y is not None
        self.named = self.labelled and self.book.names.has_class_names

    def _mark_titles(self, row: int, column: int, rows: int, columns: int) -> None:
        mark = function("LEFT", "", Live(address(row, column), ""), 1)
        lights = [(mark.equals(SHOWN), FEEDS), (mark.equals(WRONG), look(THEME.warning, "FFFFFF"))]
        highlight(self.sheet, span(row, column, rows, columns), lights)

    def _place(self, block: Block, row: int, column: int, grid: Grid) -> tuple[Area, Style]:
        values = self.values[block]
        self.typed[block] = Area(self.sheet.name, row, column, grid, values)
        return self.typed[block], Figure(self.draft, block, content=Typed(values=values)).style

    def _fill_samples(self, row: int, column: int, grid: Grid) -> tuple[Area, Style]:
        page, (area, style) = self.draft.page, self._place(self.network.sample, row, column, grid)
        fill_numbers(page, area, self.book.lesson.data.categories, allowed_in_samples(self.book), style)
        if self.book.names.pictures:
            largest = live(float(f"{np.abs(area.values).max() or 1:.3g}"))
            page.shown[area] = Shown(area, "ink" if area.values.min() >= 0 else "heat", largest)
        if self.own_targets:
            self._copy_as_targets(area)
        return area, style

    def _copy_as_targets(self, inputs: Area) -> None:
        """In the hidden column, so that an edit of a sample is one of its target too."""
        page, values = self.draft.page, self.values[self.network.answer]
        targets = page.work_many(values, inputs.addresses(inputs.sheet).ravel().tolist)
        self.typed[self.network.answer] = targets
        page.canvas.copies.append((lambda: inputs, targets))

    def _fill_targets(self, row: int, column: int, grid: Grid) -> None:
        area, style = self._place(self.network.answer, row, column, grid)
        accept(self.draft.page, area, ANY_NUMBER)
        for output in range(self.network.answer.shape[-1]):
            rows, columns = (along[..., output, :] for along in area.positions)
            values = area.values[..., output, :]
            number_format = Amount.of(self.book.lesson.data, output).typed_format(values)
            own = (
                style
                if self.network.sample.is_sequence
                else style.but(number_format=number_format, shrink=True)
            )
            self.sheet.patches.append(Patch(rows, columns, values, own))

    def _fill_labels(self, row: int, column: int, grid: Grid) -> None:
        numbers, style = self._place(self.network.answer, row, column, grid)
        self.sheet.fill(numbers, style.but(size=max(style.size, 9), bold=True))
        accept(self.draft.page, numbers, Allowed(0, len(self.book.names.classes) - 1, whole=True))

    def _fill_names(self, names: Area, width: int, column: int, grid: Grid) -> None:
        """Drop-downs of the classes, and from that `column` on their numbers."""
        numbers, style = self._place(self.network.answer, names.top, column, grid)
        allowed, style = one_of(tuple(self.book.names.classes)), style.but(size=max(style.size, 9))
        chosen = drop_downs(self.draft.page, names, allowed, word_style(self.draft), width)
        # Beside a picture, the class's number would only puzzle; a table gives it a heading.
        unseen = style.but(number_format=";;;", fill=None, border=None, locked=True)
        self.sheet.fill(numbers, unseen if self.book.names.pictures else worked_out(style), chosen)

    def _title(self, at: int, text: str, row: int, column: int, width: int) -> None:
        self.draft.canvas.later(lambda: self.sheet.put(row, column, self.title(at, text), _TITLE, (1, width)))


class Gallery(Shelf):
    def box(self) -> Box:
        draft, count = self.draft, len(self.samples)
        height, width, channels = self.network.sample.shape
        draft.tallest_map = height
        stride = channels * (width + 1)
        fit = max(1, (draft.columns + 1) // stride)
        # A few pictures share the rows evenly; many fill each row.
        lines = -(-count // max(fit, min(count, 2 if stride > 20 else 4) if channels == 1 else 1))
        per_row, pitch = -(-count // lines), height + 1 + self.answers
        pictures = Grid(
            (height, width, channels, count), 0, 1, (3, 2), per_row * channels, (pitch, width + 1)
        )
        shape = (*self.network.answer.shape, count)
        answers = Grid(shape, None if self.labelled else 0, None, (len(shape) - 1,), per_row, (pitch, stride))
        colours = draft.names.entries(self.network.sample) if channels > 1 else []

        def draw(row: int, column: int) -> None:
            self._mark_titles(row, column, lines * pitch, per_row * stride)
            self._fill_samples(row + 1, column, pictures)
            if self.named:
                names = Area(self.sheet.name, row + 1 + height, column + 1, answers, self.samples.y)
                self._fill_names(names, max(stride - 2, 1), column, answers)
            elif self.answers:
                (self._fill_labels if self.labelled else self._fill_targets)(
                    row + 1 + height, column, answers
                )
            for at in range(count):
                down, across = answers.corner(at)
                title = draft.words("status.picture", number=self.first + at)
                self._title(
                    at, f"{title} · {colours[0]}" if colours else title, row + down, column + across, width
                )
                for channel, name in enumerate(colours[1:], 1):
                    self.sheet.put(
                        row + down, column + across + channel * (width + 1), name, _TITLE, (1, width)
                    )

        heights = (34, *[draft.cell_height] * height, *[max(draft.cell_height, 26)] * self.answers) * lines
        return Box(heights, per_row * stride - 1, draw)
