"""A workbook under construction. What it has by the thousand waits here, and openpyxl holds the rest."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.properties import PageSetupProperties

from excelnn.xlsx.grid import Area, address, span
from excelnn.xlsx.live import Live, clean, prefix, reference
from excelnn.xlsx.rules import FormatRule
from excelnn.xlsx.sliders import HIGHEST, Slider
from excelnn.xlsx.style import Style
from excelnn.xlsx.texts import Texts, encoded

Content = Live | float | str | None
Formulas = Callable[[], Sequence[str]]
AnyFormulas = Callable[[], Sequence[str] | Texts]


@dataclass(frozen=True)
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


def _some(printed: AnyFormulas, wanted: NDArray[np.bool_]) -> Texts:
    return encoded(printed())[wanted]


class Sheet:
    def __init__(self, book: "Book", name: str) -> None:
        self.name = re.sub(r"[\[\]:*?/\\]", " ", clean(name))[:31].strip("' ")
        self.worksheet = book.workbook.create_sheet(self.name)
        self.name = self.worksheet.title  # made unique, if it was not
        self.worksheet.sheet_view.showGridLines = False
        self.cells: dict[tuple[int, int], tuple[Content, Style]] = {}
        self.patches: list[Patch] = []
        self.sliders: list[Slider] = []
        self.book = book
        self.merged: set[str] = set()
        self.rules: list[tuple[str, FormatRule]] = []  # each with its ranges
        self.heights: dict[int, int] = {}  # in pixels, by row
        self.frozen = (0, 0)  # the rows and the columns that stay in view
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
        if not style.tile:
            self.patches.append(Patch(*area.positions, values, style, formulas))
            return
        at, (height, width) = np.indices(area.grid.shape), style.tile
        row, column = at[area.grid.down or 0] % height, at[area.grid.across or 0] % width
        sides = np.stack([column == 0, column == width - 1, row == 0, row == height - 1], -1)
        printed = formulas and cache(formulas)
        for heavy in sorted(set(map(tuple, sides.reshape(-1, 4).tolist()))):
            own = (sides == heavy).all(-1)
            some = printed and partial(_some, printed, own.ravel())
            edged = style.but(tile=None, heavy=heavy)
            self.patches.append(
                Patch(area.positions[0][own], area.positions[1][own], values[own], edged, some)
            )

    def merge(self, row: int, column: int, size: tuple[int, int]) -> None:
        if size != (1, 1):
            self.merged.add(span(row, column, *size))

    @property
    def corner(self) -> tuple[int, int]:
        """The last row and the last column that are filled."""
        rows, columns = zip((1, 1), *self.cells, *(patch.corner for patch in self.patches), strict=True)
        return max(rows), max(columns)

    def link(self, row: int, column: int, sheet: str, cell: str = "B1") -> None:
        target = Hyperlink(ref=address(row, column), location=prefix(sheet) + cell)
        self.worksheet.cell(row, column).hyperlink = target

    def link_to_file(self, row: int, column: int, path: str) -> None:
        """`path` leads from this workbook's folder."""
        self.worksheet.cell(row, column).hyperlink = path

    def validate(self, ranges: str, rule: DataValidation) -> None:
        rule.sqref = ranges
        self.worksheet.add_data_validation(rule)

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
        columns = self.worksheet.column_dimensions[get_column_letter(first)]
        columns.min, columns.max, columns.hidden = first, last, hidden
        columns.width = pixels / 7  # in digits of the default font

    def colour_tab(self, colour: str) -> None:
        self.worksheet.sheet_properties.tabColor = f"FF{colour}"

    def print_on_one_page(self, cells: str) -> None:
        worksheet = self.worksheet
        worksheet.print_area = cells
        worksheet.page_setup.orientation = "landscape"
        worksheet.page_setup.paperSize = worksheet.PAPERSIZE_A4
        worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        margins = worksheet.page_margins
        margins.left = margins.right = margins.top = margins.bottom = 0.4

    def protect(self) -> None:
        """Keep formulas from being typed over. There is no password, and sizes can still be changed."""
        protection = self.worksheet.protection
        protection.sheet = True
        protection.formatCells = protection.formatColumns = protection.formatRows = False


class Book:
    def __init__(self, title: str, font: str) -> None:
        self.workbook = Workbook()
        self.workbook.remove(self.workbook.worksheets[0])
        self.workbook.calculation.iterate = False  # unless told, Gnumeric switches it on
        self.workbook.properties.title = clean(title)[:255]
        self.font = font
        self.sheets: list[Sheet] = []

    def add(self, name: str) -> Sheet:
        self.sheets.append(Sheet(self, name))
        return self.sheets[-1]

    def define(self, name: str, cell: Live) -> None:
        self.workbook.defined_names[name] = DefinedName(name, attr_text=cell.on(""))

    def open_on(self, sheet: Sheet) -> None:
        self.workbook.active = sheet.worksheet
        for each in self.sheets:
            each.worksheet.sheet_view.tabSelected = each is sheet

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
