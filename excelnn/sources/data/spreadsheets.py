"""A table saved as a workbook: the values of one of its sheets."""

import datetime
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.files import check_archive
from excelnn.phrases import folded, suggestion

Value = str | float  # "" where the cell is empty

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_FORMATTED_ROWS = 60


@dataclass(frozen=True)
class Tab:
    rows: list[list[Value]]
    formats: dict[int, str]  # the number format of each column, from 0, where the file's reader tells it

    @property
    def size(self) -> int:
        return sum(len(row) - row.count("") for row in self.rows)


def read_tabs(path: Path, sheet: str | None) -> dict[str, Tab]:
    """The sheet of that name, or else all that are visible."""
    suffix, titles = path.suffix.lower(), []

    def is_wanted(title: str, visible: bool) -> bool:
        titles.append(title)
        return folded(title) == folded(sheet) if sheet else visible

    if suffix != ".xls":
        check_archive(path, limits.FILE_BYTES)
    try:
        tabs = (_by_calamine if suffix in (".xls", ".ods") else _by_openpyxl)(path, is_wanted)
    except ExcelnnError:
        raise
    except Exception as error:  # neither library has one error for a damaged file
        raise ExcelnnError(
            f"{path} is damaged, or is not a workbook. Open it, and save it again as xlsx."
        ) from error
    if not tabs:
        raise ExcelnnError(f"data.sheet names no sheet of {path}. {suggestion(sheet, titles)}")
    return tabs


def _by_openpyxl(path: Path, is_wanted: Callable[[str, bool], bool]) -> dict[str, Tab]:
    """Unlike calamine, it gives number formats, and sets no room aside for the gap to a far-off cell."""
    import openpyxl

    tabs = {}
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        for each in openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets:
            if is_wanted(each.title, each.sheet_state == "visible"):
                each.reset_dimensions()  # other programs state them wrongly
                formats = {
                    at: cell.number_format
                    for row in each.iter_rows(max_row=_FORMATTED_ROWS)
                    for at, cell in enumerate(row)
                    if isinstance(cell.value, int | float)
                }
                tabs[each.title] = Tab(_values(path, each.iter_rows(values_only=True)), formats)
    return tabs


def _by_calamine(path: Path, is_wanted: Callable[[str, bool], bool]) -> dict[str, Tab]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    tabs = {}
    with CalamineWorkbook.from_path(path) as book:
        for each in book.sheets_metadata:
            if is_wanted(each.name, each.visible == SheetVisibleEnum.Visible):
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                _check_size(path, (last_row + 1) * (last_column + 1))
                tabs[each.name] = Tab(_values(path, sheet.to_python(skip_empty_area=False)), {})
    return tabs


def _check_size(path: Path, cells: int) -> None:
    limits.within(cells, limits.DATA_NUMBERS, f"Cells in a sheet of {path}", "Keep fewer rows or columns.")


def _values(path: Path, raw_rows: Iterable[Iterable[object]]) -> list[list[Value]]:
    rows, cells = [], 0
    for raw in raw_rows:
        row = list(map(_value, raw))
        while row and row[-1] == "":
            row.pop()
        rows.append(row)
        _check_size(path, cells := cells + len(row))
    return rows


def _value(stored: object) -> Value:
    match stored:
        case None:
            return ""
        case bool():
            return str(stored).upper()
        case int() | float():
            return float(stored)
        case datetime.datetime():
            return str(stored).removesuffix(" 00:00:00")
    return str(stored)
