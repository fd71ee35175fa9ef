"""Telling a text from a table that is saved as text."""

import re
from collections import Counter
from itertools import islice
from pathlib import Path

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.files import reading
from excelnn.sources.data.delimited import encoding_of, read_rows
from excelnn.sources.text.text_file import SUFFIXES

_ROWS = 100  # that tell a table


def holds_text(path: Path) -> bool:
    """A table has its rows cut alike, and a column of numbers or of words that repeat."""
    if path.suffix.lower() not in SUFFIXES or not path.is_file() or path.stat().st_size > limits.FILE_BYTES:
        return False
    with reading(path):
        lines, separator = read_rows(path, encoding_of(path))
    rows: list[list[str]] = []
    try:
        rows.extend(islice(filter(any, (line.split("\n") for line in lines)), _ROWS))
    except ExcelnnError:  # in prose, a quotation may run on over many lines
        return not rows[1:] or _is_prose(rows, separator)
    return not rows or _is_prose(rows, separator)


def _is_prose(rows: list[list[str]], separator: str) -> bool:
    widths = Counter(len(row) for row in rows if sum(map(bool, map(str.strip, row))) > 1)
    if 2 * widths.total() < len(rows):
        return not all(re.fullmatch(r"[\W\d]+", row[0]) for row in rows[1:] or rows)
    alike = [row for row in rows if len(row) == widths.most_common(1)[0][0]]
    columns = [[cell.strip() for cell in cells if cell.strip()] for cells in zip(*alike, strict=True)]
    if any(map(_holds_numbers, columns)):
        return False
    # A refrain repeats its words too, but between its commas stand whole phrases.
    is_phrased = separator == "," and 2 * sum(
        any(cell.count(" ") > 1 for cell in row) for row in alike
    ) > len(alike)
    return is_phrased or not any(map(_holds_categories, columns))


def _holds_numbers(cells: list[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(r"\W*\d[\W\deE]*\w{0,3}", cell)) for cell in cells) >= len(cells) > 0


def _holds_categories(cells: list[str]) -> bool:
    return all(cell.count(" ") < 2 for cell in cells) and len(set(cells)) <= len(cells) / 2 + 1 < len(cells)
