"""A sheet with one column for each case, and labelled rows for the blocks.

Never one row for each case: LibreOffice then gets long chains of steps wrong, with no error.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from excelnn.layout.figures import number_format
from excelnn.layout.formulas import OperandCells, formulas
from excelnn.layout.shading import keep_legible
from excelnn.layout.theme import PLAIN, SMALL, STRONG, THEME, colour
from excelnn.maths.axes import listing
from excelnn.maths.blocks import Block, Expr, Floats, Fold, Ints, factors, nodes, without_asides
from excelnn.maths.evaluate import Values
from excelnn.maths.shortcuts import CELL_BY_CELL
from excelnn.maths.training import for_each, pick
from excelnn.workbook.history import Stretch
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.size import written
from excelnn.workbook.watch import blank_errors
from excelnn.xlsx.grid import Area, Grid, letters, span
from excelnn.xlsx.sheet import AnyFormulas, Patch, Sheet
from excelnn.xlsx.style import Style
from excelnn.xlsx.texts import Texts, encoded, spliced

OWN, OTHER = "\x01" * 3, "\x02" * 3  # slots in a printed formula, each as wide as the letters of any column
_LABELS, _SHARED, _FIRST = 1, 2, 3
EPOCHS_TOP = 4
# LibreOffice works out a hundred alike formulas in a column as one, and then finds cycles where there are
# none. Brackets in one row out of this many keep such runs short.
_ALIKE = 64
_PATCH = 8_000  # cells printed at a time
NUMBER = Style(size=11, colour=THEME.text)
HEADING = NUMBER.but(bold=True, fill=THEME.panel)
_FRACTION = NUMBER.but(number_format=number_format(5), shrink=True)


def long_sheet(book: LessonBook, topic: str, columns: int) -> Sheet:
    words = book.words
    sheet = book.canvas.book.add(words(f"long.{topic}.tab"))
    sheet.put(1, 1, words(f"long.{topic}.title"), STRONG.but(size=18, wrap=False))
    sheet.put(2, 1, words(f"long.{topic}.intro"), PLAIN.but(size=12, wrap=False))
    sheet.heights.update({1: 34, 2: 28})
    sheet.set_widths(_LABELS, _LABELS, 470)
    sheet.set_widths(_LABELS + 1, _LABELS + columns, 90)
    sheet.printed = span(1, 1, 45, 12)  # a taste, not hundreds of pages
    sheet.colour, sheet.protected = THEME.zero, True
    return sheet


class Columns:
    def __init__(
        self, book: LessonBook, topic: str, count: int, *, backward: bool = False, judged: bool = True
    ) -> None:
        """`check` compares a `judged` sheet with numpy. Of any other, it watches the formulas."""
        self.book, self.count = book, count
        self.sheet = long_sheet(book, topic, count + 1)
        self.areas: dict[Block, Area] = book.long.setdefault(topic, {}) if judged else {}
        self.places: dict[Block, OperandCells] = {}
        self.values: Values = {}
        self.row = 3
        # Listed channel by channel within each cell, a row of a window is one range, however many
        # channels it has. A kernel's gradient would lose its ranges by that, so it is for forward passes.
        forward = (node for stage in book.network.stages for node in nodes(stage.result.expr or stage.result))
        products = [factors(node) for node in forward if isinstance(node, Fold) and not backward]
        self._convolved = {
            ref.block for both in products for ref in both if both[1:] and ref.block.is_picture
        }
        self.sheet.frozen = (2, _LABELS)
        self._topic = topic
        book.canvas.later(self._finish)

    def _finish(self) -> None:
        self._gate = self.book.gate(self._topic).on(self.sheet.name)
        cells = 3, _SHARED, self.row - 3, self.count + 1
        blank_errors(self.sheet, *cells)
        keep_legible(self.sheet, span(*cells), 5)

    def heading(self, label: str, values: Floats | Ints) -> Area:
        """A row of fixed numbers that stays in view."""
        area = Area(self.sheet.name, self.row, _FIRST, Grid((len(values),), across=0), values)
        self.sheet.put(self.row, _LABELS, label, HEADING.but(align="left"))
        self.sheet.put(self.row, _SHARED, None, HEADING)
        self.sheet.fill(area, HEADING)
        self.sheet.frozen = (self.row, _LABELS)
        self.row += 1
        return area

    def step_headings(self, stretch: Stretch) -> tuple[Area, Area]:
        """Each column's step, epoch and sample. It returns the first and the last of these rows."""
        words, steps = self.book.words, stretch.steps[stretch.column_steps]
        first = self.heading(words("axis.step"), steps + 1)
        self.heading(words("axis.epoch"), self.book.history.schedule.epoch(steps) + 1)
        return first, self.heading(words("axis.sample"), stretch.column_samples + 1)

    def fix(self, block: Block, values: Floats, columns: Ints) -> None:
        """Give a block its rows, with fixed numbers in some of the columns."""
        at = [along[..., columns] for along in self.reserve_some(block, values, columns).positions]
        self.sheet.patches.append(Patch(at[0], at[1], values, _style(values)))

    def reserve_some(self, block: Block, values: Floats, columns: Ints) -> Area:
        """With the values in those columns, and 0 in the others."""
        every = np.zeros((*values.shape[:-1], self.count))
        every[..., columns] = values
        return self.reserve(block, every)

    def reserve(self, block: Block, values: Floats, labels: list[str] | None = None) -> Area:
        """Give a block its rows. `values` has an entry for each column."""
        rank = len(block.shape)
        order = listing(block.axes)
        if block in self._convolved:
            *filters, channel, row, column = order
            order = (*filters, row, column, channel)
        area = Area(self.sheet.name, self.row, _FIRST, Grid(values.shape, across=rank, panels=order), values)
        names = labels or self.book.names.cells(block, order)
        style = SMALL.but(align="left", colour=colour(block.role), shrink=True)
        self.sheet.fill(Area(self.sheet.name, self.row, _LABELS, Grid((block.size,), down=0), names), style)
        self.row += block.size
        self.areas[block], self.values[block], self.places[block] = (
            area,
            values,
            OperandCells(area.column(0), OWN),
        )
        return area

    def share(self, block: Block, values: Floats, source: Callable[[], Area] | None) -> Area:
        """Copy a block that all cases have in common into the column before them, or else fix it there."""
        rows = self.reserve(block, values)
        area = replace(rows.column(0), left=_SHARED)
        del self.areas[block]
        self.places[block] = OperandCells(area, pinned=True)
        if source:
            self.copy(area, source)
        else:
            self.sheet.fill(area, NUMBER)
        return area

    def share_fixed(self, *, predicts: bool = True) -> None:
        """With the settings. On a sheet that `predicts`, no dice are thrown."""
        book, network = self.book, self.book.network
        for block in network.fixed:
            self.share(block, book.history.fixed[block], book.at_home(block))
        for block, values in network.predicting().items() if predicts else ():
            self.share(block, values, None)

    def share_weights(self, weights: Iterable[Block], *, trained: bool) -> None:
        """With all that is fixed. Unless `trained`, they are those of the step shown."""
        book = self.book
        self.share_fixed()
        for weight in weights:
            if trained:
                self.share(weight, book.history.final[weight], partial(book.final, weight))
            else:
                self.share(weight, book.now[weight], book.at_home(weight))

    def copy(self, area: Area, source: Callable[[], Area]) -> None:
        """All weights come in this way, so a faulty typed cell leaves the sheet without a result."""
        self.book.canvas.copies.append((source, area))
        self.sheet.fill(
            area,
            _style(area.values),
            lambda: spliced(f"{self._gate}*", source().references(self.sheet.name)),
        )

    def add_row(self, label: str, values: Floats, formula: str, rows: Sequence[Area]) -> Area:
        """A row that is no block. The formula has a {} for each of the rows that it reads."""
        area = Area(self.sheet.name, self.row, _FIRST, Grid(values.shape, across=0), values)
        self.sheet.put(self.row, _LABELS, label, SMALL.but(align="left", shrink=True))
        self.sheet.fill(
            area,
            _style(values),
            lambda: list(map(formula.format, *(row.addresses(area.sheet) for row in rows))),
        )
        self.row += 1
        return area

    def feed(self, picks: Ints, *, held_out: bool = False, answers: bool = True) -> None:
        """Each column copies one of the typed samples, and its answer if it has one."""
        book, typed = self.book, self.book.typed_held_out if held_out else self.book.typed
        samples = book.lesson.data.held_out if held_out else book.history.held_samples
        assert samples

        def copies(block: Block) -> Texts:
            return typed[block].references(self.sheet.name)[..., picks]

        for block, values in pick(book.lesson.sample_values(samples), picks).items():
            if answers or block is book.network.sample:
                self.sheet.fill(self.reserve(block, values), _style(values), partial(copies, block))

    def write(
        self, area: Area, columns: Ints, values: Floats, printed: AnyFormulas, slots: Mapping[str, Ints]
    ) -> None:
        """Fill some columns of an area from formulas that are printed once, with slots for columns."""
        rows = area.column(0).positions[0].ravel()
        order, values = rows.argsort(), values.reshape(len(rows), -1)
        fillings = {slot: letters(which + _FIRST) for slot, which in slots.items()}
        style = _style(values)
        size = max(1, _PATCH // len(columns))
        for start in range(0, len(rows), size):
            some = order[start : start + size]
            at = np.broadcast_arrays(rows[some, np.newaxis], columns + _FIRST)
            self.sheet.patches.append(
                Patch(at[0], at[1], values[some], style, partial(_fill, printed, some, rows[some], fillings))
            )

    def printer(
        self, expr: Expr, area: Area, places: Mapping[Block, OperandCells] | None = None
    ) -> AnyFormulas:
        grid = area.column(0).grid
        return partial(
            formulas, without_asides(expr), grid, self.sheet.name, places or self.places, CELL_BY_CELL
        )

    def work_out(
        self, targets: list[Block], others: Ints | None = None, shortcuts: Mapping[Block, Expr] = {}
    ) -> None:
        """Add the rows that lead from those reserved so far to the targets. `others` fill the OTHER slot.

        `shortcuts` are quicker formulas for the same numbers.
        """
        blocks, every = written(targets, list(self.places)), np.arange(self.count)
        slots = {OWN: every} if others is None else {OWN: every, OTHER: others}
        for block, values in for_each(self.book.network, blocks, self.values).items():
            assert block.expr
            area = self.reserve(block, values)
            self.write(area, every, values, self.printer(shortcuts.get(block, block.expr), area), slots)


def add_by_epoch(
    sheet: Sheet, left: int, title: str, values: Any, live: Sequence[str] = (), *, share: bool = False
) -> Area:
    """A column of a table of epochs. Its last rows have the `live` formulas, and the others are fixed."""
    sheet.put(EPOCHS_TOP - 1, left, title, HEADING)
    style = NUMBER.but(number_format="0.0%" if share else number_format(6)) if live else NUMBER

    def rows(start: int, stop: int) -> Area:
        return Area(sheet.name, EPOCHS_TOP + start, left, Grid((stop - start,), down=0), values[start:stop])

    if fixed := len(values) - len(live):
        sheet.fill(rows(0, fixed), style)
    if live:
        sheet.fill(rows(fixed, len(values)), style, lambda: live)
    return rows(0, len(values))


def _style(values: Floats) -> Style:
    return NUMBER if np.array_equal(values, np.round(values)) else _FRACTION


@lru_cache(maxsize=1)
def _once(printed: AnyFormulas) -> Texts:
    """A block's patches are written one after another, so only its own formulas need to be kept."""
    return encoded(printed())


def _fill(printed: AnyFormulas, which: Ints, rows: Ints, fillings: Mapping[str, Texts]) -> Texts:
    before, after = (np.where(rows % _ALIKE, b"", bracket) for bracket in (b"(", b")"))
    once = spliced(before, _once(printed)[which], after)
    filled, width = once[:, np.newaxis].repeat(len(fillings[OWN]), 1), once.itemsize
    # By row, by the byte at which a slot may start, and by column.
    shape, strides = (len(once), width - len(OWN) + 1, filled.shape[1]), (filled.strides[0], 1, width)
    slots = np.ndarray(shape, f"S{len(OWN)}", filled, 0, strides)
    for slot, columns in fillings.items():
        slots[np.divmod(np.flatnonzero(once.view(np.uint8) == ord(slot[0]))[:: len(slot)], width)] = columns
    return filled
