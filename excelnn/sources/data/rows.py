"""The rows of a CSV, TSV or xlsx file, before anything is known of what they mean."""

import csv
import datetime
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import chardet

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.files import check_archive
from excelnn.lesson import Remark
from excelnn.sources.phrases import folded, printable, suggestion

Cell = str | float  # "" where it is empty
Rows = dict[int, list[Cell]]  # by row number, from 1; no empty rows, and no empty cells at a row's end

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".parquet", ".npy", ".npz", ".zip", ".gz")
# What spreadsheets save in. Given every encoding there is, a short file is easily mistaken for a rare one.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "big5", "gb18030"),
)
_SEPARATORS = "\t;|,"  # the comma last: it may be a decimal comma
_SAMPLE_ROWS = 100


def read_rows(path: Path, sheet: str | None = None) -> tuple[Rows, list[Remark]]:
    suffix = path.suffix.lower()
    try:
        limits.within(path.stat().st_size, limits.FILE_BYTES, f"Bytes in {path}", "Keep fewer rows.")
        if suffix in _OTHER_FORMATS:
            raise ExcelnnError(f"{path} is not a kind of table that can be read. Save it as CSV or xlsx.")
        return _workbook_rows(path, sheet) if suffix in _WORKBOOKS else _text_rows(path)
    except OSError as error:
        raise ExcelnnError(f"{path} could not be read ({error.strerror}). Check the name.") from error


def _collect(path: Path, raw_rows: Iterable[Iterable[object]]) -> Rows:
    rows: Rows = {}
    tidy = lru_cache(maxsize=4096)(printable)  # tables repeat themselves; this also saves memory
    widest = 0
    for number, raw in enumerate(raw_rows, 1):
        row = [tidy(value) if isinstance(value, str) else _cell(value) for value in raw]
        while row and row[-1] == "":
            row.pop()
        if row:
            rows[number] = row
            widest = max(widest, len(row))
            limits.within(widest, limits.TABLE_COLUMNS, f"Columns in {path}", "Keep fewer columns.")
            # A header and a title may come on top of the rows of data.
            if len(rows) > limits.ROWS + _SAMPLE_ROWS or len(rows) * widest > limits.DATA_NUMBERS:
                raise ExcelnnError(
                    f"{path} is too large from row {number:,} on: the limits are {limits.ROWS:,} rows and "
                    f"{limits.DATA_NUMBERS:,} cells. Keep fewer rows or columns."
                )
    return rows


def _cell(value: object) -> Cell:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return float(value)
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value)


def _text_rows(path: Path) -> tuple[Rows, list[Remark]]:
    data = path.read_bytes().removesuffix(b"\x1a")  # the end-of-file mark of old programs
    guess = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=limits.FILE_BYTES, prefer_superset=True
    )
    if not (encoding := guess["encoding"]):
        raise ExcelnnError(f"{path} is not a table of text. Save it as CSV UTF-8, or as xlsx.")
    text = data.decode(encoding, "replace")
    is_certain = text.isascii() or encoding.lower().startswith("utf")
    # Excel reads a first line such as sep=; and does not show it as a row.
    if declared := re.match(r'"?sep=(.)"?[\r\n]+', text, re.IGNORECASE):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text[:2_000_000])
    rows = _collect(path, _records(path, text, separator))
    return rows, [] if is_certain else [Remark("encoding", {"encoding": encoding})]


def _split(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # a StringIO is 4 times as large
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _records(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    unclosed = 'has a " that is never closed, or a cell that is far too long. Mend that row.'
    number = 0
    try:
        for number, record in enumerate(_split(text, separator), 1):
            # A quote that is left open swallows the rows below it.
            inner_lines = "".join(record).splitlines()[1:]
            if any(line.count(separator) >= max(len(record) - 1, 2) for line in inner_lines):
                raise ExcelnnError(f"Row {number} of {path} {unclosed}")
            yield record
    except csv.Error as error:
        raise ExcelnnError(f"Row {number + 1} of {path} {unclosed}") from error


def _separator(text: str) -> str:
    """The one that cuts most rows alike. csv.Sniffer trips over titles and decimal commas."""

    def agreement(separator: str) -> float:
        try:
            widths = Counter(map(len, islice(filter(None, _split(text, separator)), _SAMPLE_ROWS)))
        except csv.Error:
            return 0
        total, _ = widths.total(), widths.pop(1, None)
        return max(widths.values()) / total if widths else 0

    best = max(_SEPARATORS, key=agreement)
    if agreement(best) >= 0.5:
        return best
    lines = text.splitlines()[:_SAMPLE_ROWS]
    spaced_numbers = sum(bool(re.search(r"\d +-?\d+\.\d|\d +-?\d+ +-?\d+ ", line)) for line in lines)
    if 2 * spaced_numbers > len(lines):
        return " "
    # One column, in which a comma belongs to the text or the number.
    return best if agreement(best) >= 0.25 else "\t"


def _workbook_rows(path: Path, sheet: str | None) -> tuple[Rows, list[Remark]]:
    import openpyxl

    check_archive(path, limits.FILE_BYTES)
    sheets: dict[str, Rows] = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            for each in book.worksheets:
                if folded(each.title) == folded(sheet) if sheet else each.sheet_state == "visible":
                    each.reset_dimensions()  # other programs state them wrongly
                    sheets[each.title] = _collect(path, each.iter_rows(values_only=True))
    except ExcelnnError:
        raise
    except Exception as error:  # openpyxl has no one error for a damaged file
        raise ExcelnnError(
            f"{path} is damaged, or is not a workbook. Open it, and save it again as xlsx."
        ) from error
    if not sheets:
        raise ExcelnnError(f"data.sheet names no sheet of {path}. {suggestion(sheet, book.sheetnames)}")
    largest = max(sheets, key=lambda title: sum(map(len, sheets[title].values())))
    several = sum(map(bool, sheets.values())) > 1
    return sheets[largest], [Remark("sheet", {"sheet": largest})] if several else []
