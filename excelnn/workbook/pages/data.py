"""The samples and their answers, to type in: pictures as a gallery, anything else as a table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from excelnn.layout.boxes import Box, above, beside, text_width
from excelnn.layout.contents import Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.inputs import accept
from excelnn.layout.page import Shown
from excelnn.layout.shading import FEEDS, highlight, look
from excelnn.layout.theme import SMALL, STRONG, THEME
from excelnn.lesson import Samples
from excelnn.maths.blocks import Block, Floats
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.allowed import ANY_NUMBER, counting_to
from excelnn.xlsx.grid import Area, Grid, address, span
from excelnn.xlsx.live import IF, Live, function, join, live, reference

_SHOWN, _WRONG = "►", "✗"
_TITLE = STRONG.but(size=15, align="center", wrap=False, shrink=True)


def training_samples(book: LessonBook, draft: PageDraft) -> Box:
    first = book.history.held.start + 1

    def title(at: int, text: str) -> Live:
        return IF(book.sample.equals(at), f"{_SHOWN} {text}", text)

    return _Shelf(book, draft, book.history.held_samples, book.typed, first, title).box()


def held_out_samples(book: LessonBook, draft: PageDraft) -> Box:
    network, results = book.network, book.long["held_out"]

    def title(at: int, text: str) -> Live | str:
        if network.right not in results:
            return text
        guess = book.class_name(results[network.guess].cell(at))
        return IF(results[network.right].cell(at).equals(1), f"✓ {text}", join(f"{_WRONG} {text} → ", guess))

    assert book.lesson.data.held_out
    return _Shelf(book, draft, book.lesson.data.held_out, book.typed_held_out, 1, title).box()


def scaling(book: LessonBook, draft: PageDraft) -> Box:
    network = book.network

    def line(raw: Block, by: list[Block], scaled: Block) -> Box:
        offset, spread = (book.to_type(draft, block).box() for block in by)
        return draft.line(
            Figure(draft, raw).named(), "−", offset, "÷", spread, "=", Figure(draft, scaled).box()
        )

    sums = [
        (network.sample, network.input_scaling, network.x),
        (network.answer, network.target_scaling, network.target),
    ]
    return above(*(line(raw, by, scaled) for raw, by, scaled in sums if by), gap=12, centred=True)


@dataclass
class _Shelf:
    book: LessonBook
    draft: PageDraft
    samples: Samples
    typed: dict[Block, Area]
    first: int  # the first sample's number
    title: Callable[[int, str], Live | str]

    def __post_init__(self) -> None:
        self.network, self.sheet = self.book.network, self.draft.page.sheet
        self.values = self.book.lesson.sample_values(self.samples)
        self.answers = self.network.answer.size if self.samples.y is not None else 0
        self.named = self.network.labelled and self.samples.y is not None

    def box(self) -> Box:
        box = self._gallery() if self.book.names.pictures else self._table()
        classes = list(enumerate(self.book.lesson.data.classes))
        if not self.named or all(name == str(at) for at, name in classes):
            return box
        key = ",  ".join(f"{at} = {name}" for at, name in classes)
        text = self.draft.words("data.labels", classes=key[:600])
        return above(self.draft.text(text, style=STRONG.but(align="center")), box, gap=8, centred=True)

    def _gallery(self) -> Box:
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
        answers = Grid(shape, None if self.named else 0, None, (len(shape) - 1,), per_row, (pitch, stride))
        colours = draft.names.entries(self.network.sample) if channels > 1 else []

        def draw(row: int, column: int) -> None:
            self._watch(row, column, lines * pitch, per_row * stride)
            self._fill(self.network.sample, row + 1, column, pictures)
            if self.answers:
                self._fill(self.network.answer, row + 1 + height, column, answers)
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
                if self.named:
                    self._name(at, row + down + 1 + height, column + across + 1, max(stride - 2, 1))

        heights = (34, *[draft.cell_height] * height, *[max(draft.cell_height, 26)] * self.answers) * lines
        return Box(heights, per_row * stride - 1, draw)

    def _table(self) -> Box:
        draft, names, count = self.draft, self.book.names, len(self.samples)
        heights, features = (draft.cell_height,) * count, self.network.sample.size
        lead = draft.across(100 if self.typed is self.book.typed else 220)
        tail = (
            draft.across(min(max(text_width(name, STRONG) for name in names.classes), 240) + 24)
            if self.named
            else 0
        )

        def draw_inputs(row: int, column: int) -> None:
            self._watch(row, column, count, lead + features + 1 + self.answers)
            self._fill(self.network.sample, row, column + lead, Grid((features, count), down=1, across=0))
            for at in range(count):
                self._title(at, str(self.first + at), row + at, column, lead)

        def draw_answers(row: int, column: int) -> None:
            grid = Grid((count,), down=0) if self.named else Grid((self.answers, count), down=1, across=0)
            self._fill(self.network.answer, row, column, grid)
            for at in range(count if self.named else 0):
                self._name(at, row + at, column + 1, tail)

        def part(block: Block, heads: Box, cells: Box) -> Box:
            return above(draft.caption("typed", names.caption(block), cells.width), heads, cells)

        heads = beside(
            draft.cell(draft.words("axis.sample"), SMALL.but(size=12, valign="bottom"), [22], lead),
            draft.heads(names.features),
        )
        inputs = part(self.network.sample, heads, Box(heights, lead + features, draw_inputs))
        if not self.answers:
            return inputs
        heads = Box((22,), 0) if self.named else draft.heads(names.outputs)
        return beside(
            inputs, part(self.network.answer, heads, Box(heights, self.answers + tail, draw_answers)), gap=1
        )

    def _watch(self, row: int, column: int, rows: int, columns: int) -> None:
        """The whole shelf: an emptied cell in it is noticed, and a marked title stands out."""
        cells = reference(self.sheet.name, span(row, column, rows, columns, "$"), None)
        self.book.counted.append((cells, sum(values.size for values in self.values.values())))
        mark = function("LEFT", "", Live(address(row, column), ""), 1)
        lights = [(mark.equals(_SHOWN), FEEDS), (mark.equals(_WRONG), look(THEME.warning, "FFFFFF"))]
        highlight(self.sheet, span(row, column, rows, columns if self.book.names.pictures else 1), lights)

    def _fill(self, block: Block, row: int, column: int, grid: Grid) -> None:
        draft, values = self.draft, self.values[block]
        area = self.typed[block] = Area(self.sheet.name, row, column, grid, values)
        style = Figure(draft, block, content=Typed(values=values)).style
        labels = block is self.network.answer and self.named
        self.sheet.fill(area, style.but(bold=True, size=max(style.size, 9)) if labels else style)
        accept(draft.page, area, counting_to(len(self.book.names.classes) - 1, 0) if labels else ANY_NUMBER)
        if len(block.shape) == 3:
            draft.page.shown[area] = Shown(
                area, "ink" if values.min() >= 0 else "heat", live(_largest(values))
            )

    def _title(self, at: int, text: str, row: int, column: int, width: int) -> None:
        self.draft.canvas.later(lambda: self.sheet.put(row, column, self.title(at, text), _TITLE, (1, width)))

    def _name(self, at: int, row: int, column: int, width: int) -> None:
        style = STRONG.but(size=min(max(self.draft.cell_height // 3, 12), 20), wrap=False, shrink=True)
        self.sheet.put(
            row, column, self.book.class_name(self.typed[self.network.answer].cell(at)), style, (1, width)
        )


def _largest(values: Floats) -> float:
    return float(f"{np.abs(values).max() or 1:.3g}")
