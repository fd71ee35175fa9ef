"""A table as people save it: finding its header and its rows among titles and totals."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from pathlib import Path
from string import ascii_uppercase

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Remark
from excelnn.sources.data.answers import name_of
from excelnn.sources.data.rows import Cell, Rows, read_rows
from excelnn.sources.data.spelling import is_missing, readings
from excelnn.sources.phrases import folded, listed, shortened

_LOOK_AT = 60  # rows from the top, to see what the columns hold
_FOOTER_ROWS = 5
_TOTALS = {
    *("total", "totals", "grand total", "sum", "mean", "average", "totaux", "moyenne", "summe", "gesamt"),
    *("합계", "평균", "合計", "總計", "合计", "总计", "平均"),
}


@dataclass(frozen=True, eq=False)
class Column:
    index: int  # in the file, from 0
    header: str  # "" where there is none
    cells: tuple[Cell, ...]  # tidied text, so 007 stays 007; floats only from a workbook; "" where empty

    @property
    def letter(self) -> str:
        return _letter(self.index)

    @property
    def name(self) -> str:
        return self.header or self.letter


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[Column, ...]
    row_numbers: tuple[int, ...]  # as a spreadsheet shows them
    remarks: tuple[Remark, ...]

    def address(self, column: Column, row: int) -> str:
        return f"{column.letter}{self.row_numbers[row]}"

    def place(self, column: Column, row: int) -> str:
        """Where a cell is, to begin a message with."""
        named = f" ({shortened(column.header, 40)})" if column.header else ""
        return f"Cell {self.address(column, row)}{named} of {self.path}"


def read_table(path: Path, *, header: bool | None = None, sheet: str | None = None) -> Table:
    """Unless `header` says, the top row is a header if it does not look like the rows below it."""
    rows, remarks = read_rows(path, sheet)
    if not rows:
        raise ExcelnnError(f"{path} is empty. Give a table with a row for each sample.")
    top, is_header = _top_row(rows)
    has_header = is_header if header is None else header
    names = rows[top] if has_header else []
    skipped = [number for number in rows if number < top or (number > top and rows[number] == names)]
    skipped += [number for number in _footer(rows, _filled(rows[top])) if number > top]
    for number in {*skipped, top} if has_header else {*skipped}:
        del rows[number]
    if not rows:
        raise ExcelnnError(f"{path} has a header but no rows under it. Add a row for each sample.")
    limits.within(len(rows), limits.ROWS, f"Rows in {path}", "Keep fewer rows.")
    _check_widths(path, rows, len(names))

    if skipped:
        remarks.append(Remark("rows_skipped", {"rows": listed(skipped, 8)}))
    if not has_header:
        remarks.append(Remark("no_header"))
    columns = (
        Column(index, shortened(name_of(name), limits.NAME_LENGTH), tuple(cells))
        for index, (name, *cells) in enumerate(zip_longest(names, *rows.values(), fillvalue=""))
        if name != "" or cells.count("") < len(cells)
    )
    return Table(path, tuple(columns), tuple(rows), tuple(remarks))


def _letter(index: int) -> str:
    # openpyxl's own would be imported just for this, and stops at ZZZ.
    return (_letter(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def _filled(row: list[Cell]) -> int:
    return len(row) - row.count("")


def _top_row(rows: Rows) -> tuple[int, bool]:
    """The table's first row, below any title, and whether it looks like a header."""
    top = dict(islice(rows.items(), _LOOK_AT))
    widths = Counter(map(_filled, top.values()))
    usual = max(widths, key=lambda width: (widths[width] * min(width, 2), width))

    def is_full(row: list[Cell]) -> bool:
        # pandas and R leave the header of their row names empty.
        return _filled(row) + (row[0] == "" and len(row) == usual) >= usual

    wide = {number: row for number, row in top.items() if 2 * _filled(row) > usual or is_full(row)}
    numbers_in = {
        number: {at for at, cell in enumerate(row) if readings(cell)} for number, row in wide.items()
    }
    votes = Counter(at for places in numbers_in.values() for at in places)
    numeric = {at for at, count in votes.items() if 2 * count >= len(wide)}

    if not numeric:
        first = next(number for number, row in wide.items() if is_full(row))
        return first, not _recurs(wide[first], [row for number, row in wide.items() if number > first])

    def is_data(number: int) -> bool:
        row = wide[number]
        words = [at for at in numeric - numbers_in[number] if at < len(row) and not is_missing(row[at])]
        is_title = not is_full(row) and not numeric <= numbers_in[number]
        looks_like = len(words) < len(numeric & numbers_in[number]) or not (words or is_title)
        return looks_like and not _numbers_columns(row, bool(words))

    first_data = next(filter(is_data, wide), max(wide))
    above = [number for number in wide if number < first_data]
    if not above:
        return first_data, False
    # Of rows that are equally full the first is the header; one below it, such as units, is then reported.
    return max(above, key=lambda number: (min(_filled(wide[number]), usual), len(wide[number]))), True


def _numbers_columns(row: list[Cell], has_words: bool) -> bool:
    """A header such as 0, 1, 2, 3, or 2019, 2020, 2021."""
    numbers = [max(values.values()) for values in map(readings, row) if values]
    if not numbers or any(after != before + 1 for before, after in pairwise(numbers)):
        return False
    return has_words or (numbers[0] == 0 and len(numbers) > 3) or (numbers[0] > 1800 and len(numbers) > 2)


def _recurs(row: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether most of the row's words come again in their columns, as a header's do not."""
    others = [other for other in below if other != row]
    again = sum(any(other[at : at + 1] == [cell] for other in others) for at, cell in enumerate(row))
    return 2 * again > len(row)


def _footer(rows: Rows, width: int) -> list[int]:
    """The rows at the bottom that are notes or totals."""
    footer: list[int] = []
    for number in reversed(list(rows)[2:][-_FOOTER_ROWS:]):
        at, word = next((at, cell) for at, cell in enumerate(rows[number]) if cell != "")
        is_note = _filled(rows[number]) == 1 and width > 2 and not readings(word)
        is_total = folded(name_of(word)).rstrip(": ") in _TOTALS
        if not (is_note or is_total) or sum(row[at : at + 1] == [word] for row in rows.values()) > 1:
            break
        footer.insert(0, number)
    return footer


def _check_widths(path: Path, rows: Rows, named: int) -> None:
    """A stray separator moves the rest of its row into the wrong columns."""
    usual = max(named, Counter(map(len, rows.values())).most_common(1)[0][0])
    for number, row in rows.items():
        if len(row) > usual and row[usual] != "":
            raise ExcelnnError(
                f"Row {number} of {path} has {len(row)} cells, but the table has {usual} columns. "
                f"Remove cell {_letter(usual)}{number}, give its column a header, or put quotes around "
                "a value that has a comma in it."
            )
    if 0 < named < usual:
        raise ExcelnnError(
            f"The header of {path} names {named} columns, but its rows have {usual} cells. Give every column "
            "a header; if commas also mark decimals, save the table with semicolons, or as xlsx."
        )
