"""The rows of a table's file as text, before anything is known of what they mean."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.files import reading
from excelnn.lesson import Remark
from excelnn.sources.data import spreadsheets
from excelnn.sources.data.delimited import RowText, encoding_of, is_a_guess, read_rows, row_of

_OTHER_FORMATS = (".xlsb", ".numbers", ".json", ".parquet", ".npy", ".npz", ".zip", ".gz")
_ROWS_AROUND = 100  # a title, a header and totals may come on top of the rows of data


@dataclass(frozen=True)
class TableFile:
    path: Path
    rows: Iterator[RowText]  # read as they are asked for; empty ones too, and no empty cells at a row's end
    remarks: tuple[Remark, ...]
    separator: str = ""  # none in a workbook
    formats: dict[int, str] = field(default_factory=dict)  # a workbook's number formats, by column


def text_rows(path: Path) -> list[list[str]]:
    """Every row, as its cells' own text. Empty cells at a row's end are left off."""
    return [row.split("\n") if row else [] for row in open_table_file(path).rows]


def _as_shown(number: float, number_format: str) -> str:
    """With every digit, and with the leading zeros of a format such as 000000."""
    text = repr(number).removesuffix(".0")
    return text.zfill(len(number_format)) if re.fullmatch("0+", number_format) and text.isdecimal() else text


def open_table_file(
    path: Path, sheet: str | None = None, spell: Callable[[float, str], str] = _as_shown
) -> TableFile:
    """`spell` writes a workbook's number, given its format."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise ExcelnnError(f"{path} is not a kind of table that can be read. Save it as CSV or xlsx.")
    with reading(path):
        limits.within(path.stat().st_size, limits.FILE_BYTES, f"Bytes in {path}", "Keep fewer rows.")
        return _workbook_file(path, sheet, spell) if suffix in spreadsheets.SUFFIXES else _text_file(path)


def _text_file(path: Path) -> TableFile:
    encoding = encoding_of(path)
    rows, separator = read_rows(path, encoding)
    remarks = (Remark("encoding", {"encoding": encoding}),) * is_a_guess(encoding)
    return TableFile(path, _within_limits(path, rows), remarks, separator)


def _workbook_file(path: Path, sheet: str | None, spell: Callable[[float, str], str]) -> TableFile:
    tabs = spreadsheets.read_tabs(path, sheet)
    sizes = {title: tab.size for title, tab in tabs.items()}
    largest = max(sizes, key=sizes.__getitem__)
    formats = tabs[largest].formats
    records = (
        [each if isinstance(each, str) else spell(each, formats.get(at, "")) for at, each in enumerate(row)]
        for row in tabs[largest].rows
    )
    remarks = (Remark("sheet", {"sheet": largest}),) if sum(map(bool, sizes.values())) > 1 else ()
    return TableFile(path, _within_limits(path, map(row_of, records)), remarks, formats=formats)


def _within_limits(path: Path, rows: Iterator[RowText]) -> Iterator[RowText]:
    filled = widest = 0
    for number, row in enumerate(map(str.rstrip, rows), 1):
        filled += bool(row)
        if (length := row.count("\n") + 1) > widest:
            widest = length
            limits.within(widest, limits.TABLE_COLUMNS, f"Columns in {path}", "Keep fewer columns.")
        if filled > limits.ROWS + _ROWS_AROUND or filled * widest > limits.DATA_NUMBERS:
            raise ExcelnnError(
                f"{path} is too large from row {number:,} on: the limits are {limits.ROWS:,} rows and "
                f"{limits.DATA_NUMBERS:,} cells. Keep fewer rows or columns."
            )
        yield row
