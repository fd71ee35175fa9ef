"""A file's rows as columns under their headers, without titles and notes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, compress, islice, repeat
from pathlib import Path
from string import ascii_uppercase

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Unit
from excelnn.phrases import printable, shortened
from excelnn.sources.data.delimited import Fields, RowText
from excelnn.sources.data.heading import find_heading
from excelnn.sources.data.lines import Lines, by_column
from excelnn.sources.data.spelling import readings, unit_of_format
from excelnn.sources.data.table_file import TableFile

_TOP_ROWS = 60  # looked at to find the header
_CELLS_AT_ONCE, _FEWEST_ROWS_AT_ONCE = 10_000, 40
_TIDY = bytes(range(ord("!"), ord("~") + 1)) + b"\n"
_printable = lru_cache(maxsize=4096)(printable)  # tables repeat themselves


@dataclass(frozen=True, eq=False)
class TableColumn:
    index: int  # in the file, from 0
    header: str  # "" where there is none
    lines: Lines
    flags: tuple[str, ...] = ()  # see Heading
    unit: Unit | None = None  # by a workbook's number format

    @property
    def cells(self) -> list[str]:
        return self.lines.cells()

    @property
    def letter(self) -> str:
        return _letter(self.index)

    @property
    def name(self) -> str:
        return self.header or self.letter


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    columns: tuple[TableColumn, ...]
    row_numbers: tuple[int, ...]  # as a spreadsheet shows them
    skipped: tuple[int, ...]  # the numbers of the rows that are neither header nor data

    @property
    def has_header(self) -> bool:
        return any(column.header for column in self.columns)

    def address(self, column: TableColumn, row: int) -> str:
        return f"{column.letter}{self.row_numbers[row]}"

    def place(self, column: TableColumn, row: int) -> str:
        """Where a cell is, to begin a message with."""
        named = f" ({shortened(column.header, 40)})" if column.header else ""
        return f"Cell {self.address(column, row)}{named} of {self.path}"

    def without(self, rows: Collection[int]) -> "Table":
        stays = [row not in rows for row in range(len(self.row_numbers))]
        return replace(
            self,
            columns=tuple(
                replace(each, lines=Lines.of(list(compress(each.cells, stays)))) for each in self.columns
            ),
            row_numbers=tuple(compress(self.row_numbers, stays)),
            skipped=tuple(sorted([*self.skipped, *(self.row_numbers[row] for row in rows)])),
        )


def read_table(
    file: TableFile, *, header: bool | None = None, check_width: Callable[[int], None] = lambda width: None
) -> Table:
    """`check_width` may refuse the table before the bulk of it is read."""
    path, rows = file.path, enumerate(file.rows, 1)
    filled = ((number, record) for number, row in rows if any(record := _tidy_cells(row)))
    top = dict(islice(filled, _TOP_ROWS))
    if not top:
        raise ExcelnnError(f"{path} is empty. Give a table with a row for each sample.")
    heading = find_heading(top, header)
    check_width(heading.width)
    lengths: dict[int, int] = {}  # of the rows of data, by their numbers
    skipped: list[int] = []

    def data_rows() -> Iterator[tuple[RowText, int]]:
        unusual_starts = ("", *heading.names[:1])
        for number, row in chain(((number, "\n".join(record)) for number, record in top.items()), rows):
            length = row.count("\n") + 1
            # Most rows show by their first cell that they are data. Those are tidied column by column.
            if number in top or length == 1 or printable(row[: row.index("\n")]) in unusual_starts:
                record = _tidy_cells(row)
                if number == heading.header_row or not any(record):
                    continue
                if number < heading.first_row or record == heading.names or _is_note(record, heading.width):
                    skipped.append(number)
                    continue
            lengths[number] = length
            yield row, length

    texts = _column_texts(data_rows(), heading.width)
    if not lengths:
        raise ExcelnnError(f"{path} has a header but no rows under it. Add a row for each sample.")
    names = heading.names
    if file.separator != "," and _lacks_row_names(names, texts):
        names = ["", *names]
    _check_lengths(path, lengths, texts, len(names))
    texts += [Lines(b"\n" * len(lengths))] * (len(names) - len(texts))
    columns = (
        TableColumn(
            index,
            shortened(name, limits.NAME_LENGTH),
            text,
            tuple(flags.split()),
            unit_of_format(file.formats[index]) if index in file.formats else None,
        )
        for index, (text, name, flags) in enumerate(
            zip(texts, chain(names, repeat("")), chain(heading.flags, repeat("")), strict=False)
        )
        if name or any(map(bytes.strip, text.pieces()))
    )
    return Table(path, file.separator, tuple(columns), tuple(lengths), tuple(skipped))


def _letter(index: int) -> str:
    # openpyxl's own would be imported just for this, and stops at ZZZ.
    return (_letter(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def _tidy_cells(row: RowText) -> Fields:
    return _tidy(row.encode(errors="ignore")).decode().split("\n")


def _tidy(lines: bytes) -> bytes:
    """Without stray spaces, or what a cell cannot hold."""
    if not lines.translate(None, _TIDY):
        return lines
    return "\n".join(map(_printable, lines.decode().split("\n"))).encode()


def _is_note(row: Fields, width: int) -> bool:
    """A word alone on its row, such as a source or the title of a group."""
    return width > 2 and not any(row[:-1]) and not readings(row[-1])


def _column_texts(rows: Iterator[tuple[RowText, int]], width: int) -> list[Lines]:
    """Each row comes with its length."""
    columns: list[Lines] = []
    count, store = 0, bytearray()
    while some := list(islice(rows, max(_CELLS_AT_ONCE // width, _FEWEST_ROWS_AT_ONCE))):
        longest = max(length for _, length in some)
        columns += [Lines(b"\n" * count, store) for _ in range(len(columns), longest)]
        padded = "".join([row + "\n" * (len(columns) - length + 1) for row, length in some])
        parts = by_column(padded.encode(errors="ignore"), len(some), len(columns))
        for column, part in zip(columns, parts, strict=True):
            column.add(_tidy(part))
        count += len(some)
    return columns


def _lacks_row_names(names: Fields, texts: list[Lines]) -> bool:
    """R's write.table gives its first column no header at all."""
    if not names or len(texts) != len(names) + 1:
        return False
    first = texts[0].cells()
    are_counted = first == [str(number + 1) for number in range(len(first))]
    are_names = len(set(first)) == len(first) and not any(map(readings, first[:_TOP_ROWS]))
    return (are_counted or are_names) and all(texts[-1].cells())


def _check_lengths(path: Path, lengths: dict[int, int], texts: list[Lines], named: int) -> None:
    """A stray separator moves the rest of its row into the wrong columns."""
    usual = max(named, Counter(lengths.values()).most_common(1)[0][0])
    beyond = texts[usual].cells() if usual < len(texts) else []
    for number in compress(lengths, beyond):
        raise ExcelnnError(
            f"Row {number} of {path} has {lengths[number]} cells, but the table has {usual} columns. "
            f"Remove cell {_letter(usual)}{number}, give its column a header, or put quotes around "
            "a value that has a comma in it."
        )
    if 0 < named < usual:
        raise ExcelnnError(
            f"The header of {path} names {named} columns, but its rows have {usual} cells. Give every column "
            "a header; if commas also mark decimals, save the table with semicolons, or as xlsx."
        )
