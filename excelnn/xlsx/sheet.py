"""A workbook under construction. It is plain data until it is saved."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openpyxl.workbook.child import avoid_duplicate_name

from excelnn.xlsx.grid import Area, address, span
from excelnn.xlsx.live import Live, clean, prefix, reference
from excelnn.xlsx.rules import FormatRule, Validation
from excelnn.xlsx.skeleton import SheetSetup, Width
from excelnn.xlsx.sliders import HIGHEST, Slider
from excelnn.xlsx.style import Style
from excelnn.xlsx.texts import Texts, encoded

Content = Live | float | str | None
Formulas = Callable[[], Sequence[str]]
AnyFormulas = Callable[[], Sequence[str] | Texts]


@dataclass
class Patch:
    """Many cells of one style. Their formulas are printed only while they are being written."""

    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: NDArray[Any]  # numbers, or else `Texts`
    style: Style
    formulas: AnyFormulas | None = None

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind == "S"

    @cached_property
    def top(self) -> int:
        return int(self.rows.min())

    @cached_property
    def corner(self) -> tuple[int, int]:
        return int(self.rows.max()), int(self.columns.max())

    def parts(self, choices: Iterable[Any]) -> Iterator["Patch"]:
        """The cells at each of these indices. Their formulas are still printed only once."""
        formulas, shape = self.formulas, self.rows.shape
        printed = formulas and cache(lambda: encoded(formulas()).reshape(shape))
        for at in choices:
            some = printed and partial(lambda at: printed()[at], at)
            yield Patch(self.rows[at], self.columns[at], self.values.reshape(shape)[at], self.style, some)

    def bands(self, cells: int) -> Iterable["Patch"]:
        """One under the other, of about so many cells."""
        if self.rows.size <= cells:
            return [self]
        axes = range(self.rows.ndim)
        down = max(axes, key=lambda axis: self.rows.item(*(-(each == axis) for each in axes)))
        length = self.rows.shape[down]
        step = max(length * cells // self.rows.size, 1)
        return self.parts((*[slice(None)] * down, slice(at, at + step)) for at in range(0, length, step))


class Sheet(SheetSetup):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.cells: dict[tuple[int, int], tuple[Content, Style]] = {}
        self.patches: list[Patch] = []
        self.merged: set[str] = set()
        self.rules: list[tuple[str, FormatRule]] = []  # each with its ranges
        self.validations: list[tuple[str, Validation]] = []  # the same
        self.heights: dict[int, int] = {}  # in pixels, by row
        self.finish: Callable[[], None] = lambda: None  # is called once all earlier sheets are written

    def put(
        self, row: int, column: int, content: Content, style: Style, size: tuple[int, int] = (1, 1)
    ) -> Live:
        """Fill a cell, merged to `size`, and return a reference to it."""
        self.merge(row, column, size)
        if style.border and size != (1, 1):  # Excel draws a merged cell's border from the cells under it
            for down, across in product(*map(range, size)):
                self.cells[row + down, column + across] = (None, style)
        self.cells[row, column] = (content, style)
        return reference(
            self.name, address(row, column, "$"), content.value if isinstance(content, Live) else content
        )

    def fill(self, area: Area, style: Style, formulas: AnyFormulas | None = None) -> None:
        values = (
            encoded(list(map(clean, area.values)))
            if isinstance(area.values, list)
            else np.asarray(area.values)
        )
        values = values if values.dtype.kind == "S" else values.astype(np.float64, copy=False)
        whole = Patch(*area.positions, values, style, formulas)
        if not style.tile:
            self.patches.append(whole)
            return
        at, (height, width) = np.indices(area.grid.shape), style.tile
        row, column = at[area.grid.down or 0] % height, at[area.grid.across or 0] % width
        sides = np.stack([column == 0, column == width - 1, row == 0, row == height - 1], -1)
        kinds = sorted(set(map(tuple, sides.reshape(-1, 4).tolist())))
        for heavy, part in zip(kinds, whole.parts((sides == each).all(-1) for each in kinds), strict=True):
            self.patches.append(replace(part, style=style.but(tile=None, heavy=heavy)))

    def merge(self, row: int, column: int, size: tuple[int, int]) -> None:
        if size != (1, 1):
            self.merged.add(span(row, column, *size))

    @property
    def corner(self) -> tuple[int, int]:
        """The last row and the last column that are filled."""
        rows, columns = zip((1, 1), *self.cells, *(patch.corner for patch in self.patches), strict=True)
        return max(rows), max(columns)

    def link(self, row: int, column: int, sheet: str, cell: str = "B1") -> None:
        self.links[row, column] = prefix(sheet) + cell

    def add_rule(self, ranges: str, rule: FormatRule) -> None:
        """A conditional format. Of those on the same cells, the one added first wins."""
        self.rules.append((ranges, rule))

    def add_slider(
        self, row: int, column: int, size: tuple[int, int], cell: Live, low: int, high: int
    ) -> None:
        """A bar over these cells that sets a typed `cell`, on any sheet, to a whole number.

        A range that no bar can take gets none: the cell can always be typed in.
        """
        if 0 <= low < high <= HIGHEST:
            # Without its sheet's name, LibreOffice links a sheet's first slider to the first sheet.
            self.sliders.append(Slider(row, column, size, cell.on(""), int(cell.value), low, high))

    def set_widths(self, first: int, last: int, pixels: int, *, hidden: bool = False) -> None:
        self.widths[first] = Width(last, pixels, hidden)


class Book:
    def __init__(self, title: str, font: str) -> None:
        self.title, self.font = clean(title)[:255], font
        self.sheets: list[Sheet] = []
        self.names: dict[str, str] = {}  # the cell that each stands for

    def add(self, name: str) -> Sheet:
        allowed = re.sub(r"[\[\]:*?/\\]", " ", clean(name))[:31].strip("' ") or "Sheet"
        self.sheets.append(Sheet(avoid_duplicate_name([each.name for each in self.sheets], allowed)))
        return self.sheets[-1]

    def define(self, name: str, cell: Live) -> None:
        self.names[name] = cell.on("")

    def open_on(self, sheet: Sheet) -> None:
        sheet.opens = True

    @property
    def cells(self) -> int:
        return sum(
            len(sheet.cells) + sum(patch.rows.size for patch in sheet.patches) for sheet in self.sheets
        )

    @property
    def formulas(self) -> int:
        singles = sum(
            isinstance(content, Live) for sheet in self.sheets for content, _ in sheet.cells.values()
        )
        return singles + sum(
            patch.rows.size for sheet in self.sheets for patch in sheet.patches if patch.formulas
        )
