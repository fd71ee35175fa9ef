"""All that openpyxl writes of a book: its parts, its charts, and how each sheet is set up."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.packaging.custom import StringProperty
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.writer.excel import ExcelWriter

from excelnn.xlsx.grid import address
from excelnn.xlsx.sliders import Slider, sliders_vml

UNSEALED = "not yet sealed"
_NO_DATE = datetime(2000, 1, 1)


class Width(NamedTuple):
    last: int  # column that has it
    pixels: int
    hidden: bool


@dataclass(eq=False)
class SheetSetup:
    name: str
    hidden: bool = False
    opens: bool = False  # the book opens on it; else on the first
    protected: bool = False  # from being typed over. There is no password, and sizes can still be changed
    colour: str = ""  # of its tab
    zoom: int | None = None
    cursor: str = "A1"
    frozen: tuple[int, int] = (0, 0)  # the rows and the columns that stay in view
    printed: str = ""  # the cells, which are fitted to one page
    printed_head: int = 0  # a row to repeat, on as many pages as a long table takes
    widths: dict[int, Width] = field(default_factory=dict)  # by first column
    links: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column: a cell to go to
    linked_files: dict[tuple[int, int], str] = field(default_factory=dict)  # a path, from the book's folder
    sliders: list[Slider] = field(default_factory=list)
    charts: list[Any] = field(default_factory=list)


class Skeleton:
    """It costs as much as all the cells of a small book, so books that are set up alike can share one."""

    def __init__(self, title: str, sheets: Sequence[SheetSetup]) -> None:
        self._made_from = _settings(title, sheets)
        workbook = Workbook()
        workbook.remove(workbook.worksheets[0])
        workbook.calculation.iterate = False  # unless told, Gnumeric switches it on
        workbook.properties.title, workbook.properties.creator = title, "excelnn"
        workbook.properties.created = workbook.properties.modified = _NO_DATE
        workbook.custom_doc_props.props = [StringProperty("excelnn", UNSEALED)]
        memory = io.BytesIO()
        archive = zipfile.ZipFile(memory, "w")
        for number, sheet in enumerate(sheets, 1):
            worksheet = workbook.create_sheet(sheet.name)
            _set_up(worksheet, sheet)
            if sheet.sliders:
                worksheet.legacy_drawing = f"xl/drawings/vmlDrawing{number}.vml"
                archive.writestr(worksheet.legacy_drawing, sliders_vml(sheet.sliders, number))
        _MemoryWriter(workbook, archive).save()
        with zipfile.ZipFile(memory) as saved:
            self.parts = {name: saved.read(name) for name in saved.namelist()}
        self.sheet_parts = [worksheet.path[1:] for worksheet in workbook.worksheets]

    def suits(self, title: str, sheets: Sequence[SheetSetup]) -> bool:
        return self._made_from == _settings(title, sheets)


def _settings(title: str, sheets: Sequence[SheetSetup]) -> list[object]:
    return [title, *(getattr(sheet, each.name) for each in fields(SheetSetup) for sheet in sheets)]


def _set_up(worksheet: Any, sheet: SheetSetup) -> None:
    view = worksheet.sheet_view
    view.showGridLines, view.zoomScale = False, sheet.zoom
    view.selection[0].activeCell = view.selection[0].sqref = sheet.cursor
    worksheet.freeze_panes = address(sheet.frozen[0] + 1, sheet.frozen[1] + 1)
    if sheet.opens:
        worksheet.parent.active, view.tabSelected = worksheet, True
    if sheet.hidden:
        worksheet.sheet_state = "hidden"
    if sheet.colour:
        worksheet.sheet_properties.tabColor = f"FF{sheet.colour}"
    if sheet.protected:
        protection = worksheet.protection
        protection.sheet = True
        protection.formatCells = protection.formatColumns = protection.formatRows = False
    if sheet.printed:
        worksheet.print_area = sheet.printed
        worksheet.page_setup.orientation, worksheet.page_setup.paperSize = "landscape", worksheet.PAPERSIZE_A4
        worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        margins = worksheet.page_margins
        margins.left = margins.right = margins.top = margins.bottom = 0.4
    if sheet.printed_head:
        worksheet.page_setup.fitToHeight = 0
        worksheet.print_title_rows = f"{sheet.printed_head}:{sheet.printed_head}"
    for first, width in sheet.widths.items():
        columns = worksheet.column_dimensions[get_column_letter(first)]
        columns.min, columns.max, columns.hidden = first, width.last, width.hidden
        columns.width = width.pixels / 7  # in digits of the default font
    for cell, target in sheet.links.items():
        worksheet.cell(*cell).hyperlink = Hyperlink(ref=address(*cell), location=target)
    for cell, path in sheet.linked_files.items():
        worksheet.cell(*cell).hyperlink = path
    for chart in sheet.charts:
        worksheet.add_chart(chart)


class _MemoryWriter(ExcelWriter):
    """openpyxl's own passes each sheet through a temporary file, which may fail or be left behind."""

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts = ws._charts
        writer: Any = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        ws._rels = writer._rels
        self._archive.writestr(ws.path[1:], writer.read())  # type: ignore[attr-defined]
        self.manifest.append(ws)
