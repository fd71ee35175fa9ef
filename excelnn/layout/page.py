"""Pages, and how the blocks shown on them come to point at one another."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from excelnn.layout.formulas import OperandCells, formulas
from excelnn.layout.names import Names
from excelnn.layout.screen import Screen
from excelnn.layout.shading import Light, Shade, keep_legible, shade
from excelnn.layout.theme import SMALL
from excelnn.maths.axes import Axis, listing
from excelnn.maths.blocks import Block, Floats, operands
from excelnn.maths.evaluate import Program
from excelnn.words import Words
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import MAX, MIN, Live, Operand, join, live, readable, separated
from excelnn.xlsx.sheet import Book, Content, Formulas, Sheet
from excelnn.xlsx.style import Style

if TYPE_CHECKING:
    from excelnn.layout.sentence import Sentence

WORKINGS = 1  # the hidden column of a page
_SAVED_BELOW = 900  # rows, with some to spare


def listed(block: Block) -> Grid:
    """All cells in one column."""
    return Grid(block.shape, panels=listing(block.axes))


@dataclass
class Canvas:
    """A book of pages that show the blocks of one step."""

    book: Book
    words: Words
    names: Names
    values: dict[Block, Floats]
    late: dict[Block, Floats]  # the same blocks at the last step, which must be legible too
    screen: Screen = field(default_factory=Screen)
    decimals: int | None = None  # that the lesson asks for, in place of those that suit each number
    # Where a block is worked out; wherever else it is shown, it is copied from there.
    homes: dict[Block, Area] = field(default_factory=dict)
    # How to fetch a block that has no expression.
    fetchers: dict[Block, Callable[["Page"], Formulas]] = field(default_factory=dict)
    inputs: list[tuple[Area, Allowed]] = field(default_factory=list)  # all cells to type in
    copies: list[tuple[Callable[[], Area], Area]] = field(default_factory=list)  # each with its original
    examples: dict[Block, Live] = field(default_factory=dict)  # the cell that a spotlight takes by itself
    sentence: "Sentence | None" = None  # the words of the sample shown, if it is text
    pages: list["Page"] = field(default_factory=list)
    _pending: deque[Callable[[], object]] = field(default_factory=deque)

    def add_page(self, name: str) -> "Page":
        self.pages.append(Page(self, self.book.add(name)))
        return self.pages[-1]

    def later(self, job: Callable[[], object]) -> None:
        """Do this once all pages are laid out, since it points at cells that may not have a place yet."""
        self._pending.append(job)

    def numbers(self, block: Block) -> Floats:
        """Also of a block that is no part of the network, but is worked out from some that are."""
        if block not in self.values:
            given = {each: self.numbers(each)[..., np.newaxis] for each in operands(block.expr or block)}
            self.values[block] = Program([block], given)(given)[block][..., 0]
        return self.values[block]

    def keep(self, block: Block, area: Area) -> None:
        """Let some cells stand for a block in other expressions."""
        self.homes[block] = area if block.axes else replace(area, grid=Grid(()))
        self.values[block] = np.reshape(area.values, block.shape).astype(float)

    def block_at(self, area: Area) -> Block:
        """A block of no particular meaning that these cells stand for."""
        self.keep(
            block := Block("cells", "input", tuple(Axis("cell", size) for size in area.grid.shape)), area
        )
        return block

    def places(self, usual: int) -> int:
        return usual if self.decimals is None else self.decimals

    def say(self, key: str, /, **details: Operand) -> Live:
        """A sentence with live details."""
        return join(*self.words.pieces(key, details))

    def finish(self) -> None:
        while self._pending:
            self._pending.popleft()()
        for page in self.pages:
            page.shade()
            page.mark_the_end()


@dataclass(eq=False)
class Shown:
    area: Area
    shading: Shade
    largest: Live | None = None  # else that of its own cells
    lights: list[Light] = field(default_factory=list)
    decimals: int | None = None  # that are shown, if they are fixed
    scale: Block | None = None  # another block on the page, whose colours it shares
    middle: float = 0  # the value that is white


class Page:
    def __init__(self, canvas: Canvas, sheet: Sheet) -> None:
        self.canvas, self.sheet = canvas, sheet
        self.shown: dict[Area, Shown] = {}
        self.blocks: dict[Block, list[Area]] = {}
        self._next_working = 1

    def work(self, content: Content) -> Live:
        """Keep a value in the hidden column, and return its cell."""
        self._next_working += 1
        return self.sheet.put(self._next_working - 1, WORKINGS, content, SMALL)

    def work_list(self, contents: Sequence[Content]) -> Area:
        top = self._next_working
        values = [self.work(each).value for each in contents]
        return Area(
            self.sheet.name, top, WORKINGS, Grid((len(values),), down=0), np.array(values, dtype=object)
        )

    def work_many(self, values: Floats, printed: Formulas | None = None) -> Area:
        """As `work_list`, for thousands of numbers, or of formulas that give them."""
        self.sheet.fill(area := self.room(values), SMALL, printed)
        return area

    def work_totals(self, amounts: Sequence[Live]) -> Area:
        """Each cell adds one amount to the cell above it."""
        top, totals = self._next_working, [live(0)]
        for amount in amounts:
            totals.append(self.work(amount + totals[-1] if totals[1:] else amount))
        values = np.array([total.value for total in totals[1:]])
        return Area(self.sheet.name, top, WORKINGS, Grid(values.shape, down=0), values)

    def spelled(self, row: Iterable[Live], places: int = 2) -> Live:
        """For a sentence: (0.4 ; −0.2)."""
        numbers = [self.work(readable(self.work(each), places)) for each in row]
        return join("(", separated(" ; ", numbers), ")")

    def room(self, values: Floats, grid: Grid | None = None) -> Area:
        """Cells in the hidden column for an array of any shape, still to be filled."""
        grid = grid or Grid(values.shape, panels=tuple(range(values.ndim)))
        area = Area(self.sheet.name, self._next_working, WORKINGS, grid, values)
        self._next_working += values.size
        return area

    def as_block(self, number: Live) -> Block:
        """A single number, for use in expressions."""
        self.canvas.keep(block := Block("number", "input", ()), self.work_list([number]))
        return block

    def area(self, block: Block, reader: Area | None = None) -> Area:
        """Where to read a block: its last figure before the reader, else its home, else the hidden column."""
        if here := self.blocks.get(block):
            earlier = set(takewhile(lambda area: area is not reader, self.shown))
            return next((area for area in reversed(here) if area in earlier), here[0])
        homes = self.canvas.homes
        if block not in homes:
            # Beside its operands, its formulas need no sheet names, which can double their length.
            near = [
                homes[each].sheet for each in (operands(block.expr) if block.expr else ()) if each in homes
            ]
            page = next((page for page in self.canvas.pages if [page.sheet.name] == near[:1]), self)
            page.work_out(block, page.room(self.canvas.numbers(block), listed(block)), SMALL)
        return homes[block]

    def cell(self, block: Block, *coordinates: int | Live) -> Live:
        return self.area(block).cell(*coordinates)

    def work_out(self, block: Block, area: Area, style: Style) -> None:
        """Make `area` the block's home."""
        self.canvas.homes[block] = area

        def fill() -> None:
            if block.expr is None:
                self.sheet.fill(area, style, self.canvas.fetchers[block](self))
            else:
                places = {operand: OperandCells(self.area(operand, area)) for operand in operands(block.expr)}
                self.sheet.fill(area, style, partial(formulas, block.expr, area.grid, area.sheet, places))

        self.canvas.later(fill)

    def copy(self, source: Callable[[], Area], area: Area, style: Style) -> None:
        self.canvas.copies.append((source, area))

        def fill() -> None:
            original = source()
            self.sheet.fill(area, style, lambda: original.references(area.sheet))

        self.canvas.later(fill)

    def fetch(self, many: Area, which: Live) -> Formulas:
        """Formulas that look up one entry, from 0, along the last axis of `many`."""
        shifts = many.grid.locate([*[0] * (len(many.grid.shape) - 1), which])
        starts = [
            self.work(shift + 1).on(self.sheet.name) if isinstance(shift, Live) else "" for shift in shifts
        ]
        cells = many.all.on(self.sheet.name)

        def printed() -> list[str]:
            rows, columns = (
                [
                    f"{start}+{at}".removesuffix("+0") if start else str(at + 1)
                    for at in (along[..., 0] - corner).flat
                ]
                for start, along, corner in zip(starts, many.positions, (many.top, many.left), strict=True)
            )
            return [f"INDEX({cells},{row},{column})" for row, column in zip(rows, columns, strict=True)]

        return printed

    def mark_the_end(self) -> None:
        """LibreOffice saves a hidden column only down to 1,000 rows below the last cell in view."""
        if self._next_working > max(self.sheet.heights, default=0) + _SAVED_BELOW:
            self.sheet.put(self._next_working, WORKINGS + 1, "·", SMALL)

    def shade(self) -> None:
        for shown in self.shown.values():
            cells, ranges, middle = (
                (self.area(shown.scale) if shown.scale else shown.area).all,
                shown.area.bands,
                shown.middle,
            )
            dark, largest = None, shown.largest
            if shown.shading != "none":
                largest = shown.largest or self.work(MAX(MAX(cells) - middle, -MIN(cells) + middle, 1e-290))
                shade(self.sheet, ranges, shown.shading, largest, middle)
                dark = largest * 0.55 if shown.shading == "ink" else None
            keep_legible(self.sheet, ranges, shown.decimals, shown.lights, dark, largest)
