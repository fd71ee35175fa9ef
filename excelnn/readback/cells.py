"""What the cells of a saved workbook hold."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineError, CalamineWorkbook, CellError

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.files import check_archive
from excelnn.maths.blocks import Floats, Mask

# Indexed by row and column, from 1. A cell is a float, a text, an `Error`, or None if it is empty.
CellArray = NDArray[np.object_]
SheetValues = dict[str, CellArray]  # by sheet

_FILLED = re.compile(rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*>\s*(<f[ >])?')


class Error(str):
    """A result such as #DIV/0!."""


def stored(path: Path, only: str = "") -> SheetValues:
    """The cells as the file has them, with nothing recomputed. `formula_cells` vets a stranger's file."""
    with readable(path), CalamineWorkbook.from_path(path) as book:
        names = [name for name in book.sheet_names if only in (name, "")]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        return {
            sheet.name: table(sheet.to_python(False, preserve_errors=True, empty_as_none=True))
            for sheet in sheets
        }


def table(rows: list[list[Any]]) -> CellArray:
    cells = np.full((len(rows) + 1, len(rows[0]) + 1 if rows else 1), None)
    for at, row in enumerate(rows, 1):
        cells[at, 1:] = [Error(cell.value) if type(cell) is CellError else cell for cell in row]
    return cells


def numbers(cells: CellArray) -> Floats:
    """NaN stands for anything that is not a number."""
    flat = [cell if type(cell) in (float, int) else np.nan for cell in cells.ravel().tolist()]
    return np.array(flat, dtype=np.float64).reshape(cells.shape)


def padded(array: NDArray[Any], shape: tuple[int, ...], filler: object = None) -> NDArray[Any]:
    """At least this large, since a file leaves out the empty cells at a sheet's edge."""
    larger = np.full(np.maximum(array.shape, shape), filler, dtype=array.dtype)
    larger[: array.shape[0], : array.shape[1]] = array
    return larger


def formula_cells(path: Path) -> dict[str, Mask]:
    """For each sheet, where formulas stand. It refuses a file too large to hold in memory."""
    check_archive(path)
    masks, total = {}, 0
    with readable(path), zipfile.ZipFile(path) as archive:
        for name, part in sheet_parts(archive).items():
            found = (
                (int(cell[2]), column_index_from_string(cell[1].decode()), bool(cell[3]))
                for cell in _FILLED.finditer(archive.read(part))
            )
            rows, columns, is_formula = np.fromiter(found, np.dtype((np.int32, 3))).T
            shape = int(rows.max(initial=0)) + 1, int(columns.max(initial=0)) + 1
            total += shape[0] * shape[1]
            remedy = f"Delete what was typed far down or far to the right on sheet {name}."
            limits.within(total, limits.BOOK_CELLS, f"Cells that the sheets of {path} span", remedy)
            masks[name] = np.zeros(shape, dtype=bool)
            masks[name][rows, columns] = is_formula
    return masks


def parsed_workbook(archive: zipfile.ZipFile) -> Any:
    """openpyxl's reading of the list of sheets, the defined names and the settings, without any cells."""
    parser = WorkbookParser(archive, "xl/workbook.xml", keep_links=False)
    with warnings.catch_warnings(action="ignore"):
        parser.parse()
    return parser


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each worksheet's name, and its file within the archive."""
    sheets = parsed_workbook(archive).find_sheets()
    return {sheet.name: link.target for sheet, link in sheets if link.Type.endswith("/worksheet")}


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        CalamineError,
        KeyError,
        SyntaxError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ExcelnnError(
            f"{path} is damaged, or is not an .xlsx workbook. Save it again as .xlsx, or copy it again."
        ) from error
