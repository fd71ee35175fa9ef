"""A table saved as text: its encoding, and what stands between its cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import chardet

from excelnn import limits
from excelnn.errors import ExcelnnError

Fields = list[str]
RowText = str  # a record with a line for each cell, which is far quicker to pass on

# What spreadsheets save in. Given every encoding there is, a short file is easily mistaken for a rare one.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "big5", "gb18030"),
)
_SEPARATORS = "\t;|,"  # the comma last: it may be a decimal comma
_SAMPLE_LINES = 100
_SAMPLE_PIECES = 20  # of a line
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_STRETCHES = 5  # of as many bytes, from which the encoding is told
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+\.?([eE][-+]?\d+)?|\?")
_ONE_GROUPED_NUMBER = re.compile(r"-?\d{1,3}( \d{3})+([.,]\d+)?")
_END_OF_FILE = "\x1a"  # of old programs


def encoding_of(
    path: Path, kind: str = "a table of text", remedy: str = "Save it as CSV UTF-8, or as xlsx."
) -> str:
    with path.open("rb") as file:
        # Plain ASCII says nothing of the encoding, and may be most of a large file, or all of it.
        stretches = iter(lambda: file.read(_SAMPLE_CHARACTERS), b"")
        telling = (each for each in stretches if not each.isascii() or b"\0" in each)
        data = b"".join(islice(telling, _SAMPLE_STRETCHES)).removesuffix(_END_OF_FILE.encode())
    guess = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=limits.FILE_BYTES, prefer_superset=True
    )
    if not guess["encoding"]:
        raise ExcelnnError(f"{path} is not {kind}. {remedy}")
    return guess["encoding"]


def is_a_guess(encoding: str) -> bool:
    return not encoding.lower().startswith("utf")


def row_of(record: Fields) -> RowText:
    return "\n".join([cell.replace("\n", " ") for cell in record])


def read_rows(path: Path, encoding: str) -> tuple[Iterator[RowText], str]:
    """The rows, read as they are asked for, and the separator."""
    lines = _lines(path, encoding)
    sample, size = [], 0
    for line in islice(lines, _SAMPLE_LINES):
        sample.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS and len(sample) > 4:
            break
    # Excel reads a first line such as sep=; and does not show it as a row.
    if sample and (declared := re.fullmatch(r'"?sep=(.)"?[\r\n]+', sample[0], re.IGNORECASE)):
        sample, separator = sample[1:], declared[1]
    else:
        separator = _separator(sample)
    rows = _rows(path, chain(sample, lines), separator)
    if separator == "\t":
        rows = map(_realigner(_sample_records(sample, separator)), rows)
    return rows, separator


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        for line in file:
            yield line.removesuffix(_END_OF_FILE)


def _split(lines: Iterable[str], separator: str) -> Iterator[Fields]:
    if separator == " ":
        lines = (line.replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _sample_records(lines: list[str], separator: str) -> list[Fields]:
    try:
        return list(filter(None, _split(lines, separator)))
    except csv.Error:
        return []


def _rows(path: Path, lines: Iterator[str], separator: str) -> Iterator[RowText]:
    """Only lines with quotes or spaces need the reader, which then takes as many more as it wants."""
    unclosed = 'has a " that is never closed, or a cell that is far too long. Mend that row.'
    waiting: list[str] = []
    reader = _split(iter(lambda: waiting.pop() if waiting else next(lines, None), None), separator)
    for number, line in enumerate(lines, 1):
        if not ('"' in line or " " in line or separator == " " or len(line) > csv.field_size_limit()):
            yield line.rstrip("\r\n").replace(separator, "\n")
            continue
        waiting.append(line)
        try:
            record = next(reader)
        except csv.Error as error:
            raise ExcelnnError(f"Row {number} of {path} {unclosed}") from error
        row = "\n".join(record)
        if row.count("\n") >= len(record) or "\r" in row:  # a quote left open swallows the rows below it
            inner_lines = "".join(record).splitlines()[1:]
            if any(line.count(separator) >= max(len(record) - 1, 2) for line in inner_lines):
                raise ExcelnnError(f"Row {number} of {path} {unclosed}")
            row = row_of(record)
        yield row


def _separator(lines: list[str]) -> str:
    """The one that cuts most rows alike. csv.Sniffer trips over titles and decimal commas."""

    def agreement(separator: str) -> float:
        widths = Counter(map(len, _sample_records(lines, separator)))
        total, _ = widths.total(), widths.pop(1, None)
        return max(widths.values()) / total if widths else 0

    agreements = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(agreements, key=agreements.__getitem__)
    filled = [line for line in lines if line.strip()]
    if (best == "," or agreements[best] < 0.5) and 2 * sum(map(_has_spaced_numbers, filled)) > len(filled):
        return " "
    if (
        agreements[best] < 0.5
        and agreement(" ") >= 0.9
        and 2 * sum(_numbers_in(line) > 1 for line in filled) > len(filled)
    ):
        return " "
    # Else there is one column, in which a comma belongs to the text or the number.
    return best if agreements[best] >= 0.25 else "\t"


def _numbers_in(text: str) -> int:
    """With spaces between them."""
    if _ONE_GROUPED_NUMBER.fullmatch(text.strip()):
        return 1
    return sum(bool(_NUMBER.fullmatch(piece)) for piece in text.split()[:_SAMPLE_PIECES])


def _has_spaced_numbers(text: str) -> bool:
    return _numbers_in(text) >= max(2, len(text.split()[:_SAMPLE_PIECES]) / 2)


def _realigner(sample: list[Fields]) -> Callable[[RowText], RowText]:
    """Files that were lined up by eye have runs of tabs, or spaces between some columns."""
    sample = [record for record in sample if len(record) > 1]
    packed = {at for record in sample for at, cell in enumerate(record) if _has_spaced_numbers(cell)}

    def unpacked(record: Fields) -> Fields:
        return [
            piece for at, cell in enumerate(record) for piece in (cell.split() if at in packed else [cell])
        ]

    if packed and len({len(unpacked(record)) for record in sample}) == 1:
        return lambda row: "\n".join(unpacked(row.split("\n")))
    width = max((len(record) - record.count("") for record in sample), default=0)
    lengths = {len(record) for record in sample if len(record) - record.count("") == width}
    # Where even the fullest rows all have the same length, an empty cell is a cell.
    if len(lengths) == 1 and lengths != {width}:
        return lambda row: row

    def without_runs(row: RowText) -> RowText:
        filled = list(filter(None, row.split("\n"))) if "\n\n" in f"\n{row}" else []
        return "\n".join(filled) if filled and len(filled) == width else row

    return without_runs
