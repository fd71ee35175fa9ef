"""The top of a table: its header, among titles, units and other programs' lines about the columns."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from excelnn.sources.data.delimited import Fields
from excelnn.sources.data.spelling import is_missing, readings

TopRows = dict[int, Fields]  # by row number, from 1

_EDGE = 40  # columns to look at, at each side of a wide table
_ORANGE_TYPE = re.compile(r"|[cdst]|continuous|discrete|string|text|time|\S+( \S+)+")
_ORANGE_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+)( |$))*")


@dataclass(frozen=True)
class Heading:
    names: Fields  # none where there is no header
    header_row: int | None
    first_row: int  # of the data
    width: int
    flags: Fields = field(default_factory=list)  # Orange's word on each column, such as class or meta


def _filled(row: Fields) -> int:
    return len(row) - row.count("")


def find_heading(top: TopRows, header: bool | None) -> Heading:
    """Unless `header` says, a row is the header if it does not look like the rows below it."""
    widths = Counter(map(_filled, top.values()))
    width = max(widths, key=lambda each: (widths[each] * min(each, 2), each))
    first, *others = top
    if others and _counts_the_table(top[first], width):
        top = {number: top[number] for number in others}
    if orange := _orange_heading(top):
        return orange
    header_row, first_row = _header_and_data(top, width)
    if header is False:
        return Heading([], None, header_row or first_row, width)
    if header and header_row is None:
        header_row, first_row = first_row, first_row + 1
    return Heading(top[header_row] if header_row else [], header_row, first_row, width)


def _counts_the_table(row: Fields, width: int) -> bool:
    """scikit-learn's files begin with the numbers of rows and of inputs, and the names of the classes."""
    counts, names = row[:2], row[2:]
    return (
        len(names) > 1
        and counts[0].isdecimal()
        and counts[1] == str(width - 1)
        and not any(readings(name) or is_missing(name) for name in names)
    )


def _orange_heading(top: TopRows) -> Heading | None:
    """Orange writes a row of types and a row of flags, which may be empty, under the names."""
    names, types, flags = (top.get(number, []) for number in (1, 2, 3))
    are_types = any(cell and " " not in cell for cell in types) or "class" in flags
    are_types &= all(map(_ORANGE_TYPE.fullmatch, types)) and len(types) == len(names) > 1
    # A row of data may also be all c and d, but then the row under it is as full.
    are_flags = all(map(_ORANGE_FLAGS.fullmatch, flags)) and (_filled(flags) < len(names) or "class" in flags)
    return Heading(names, 1, 4, len(names), flags) if are_types and are_flags else None


def _header_and_data(top: TopRows, width: int) -> tuple[int | None, int]:
    def is_full(row: Fields) -> bool:
        # pandas and R leave the header of their row names empty.
        return _filled(row) + (row[0] == "" and len(row) == width) >= width

    wide = {number: row for number, row in top.items() if 2 * _filled(row) > width or is_full(row)}
    numbers_in = {
        number: {at for at, cell in enumerate(row) if not _EDGE <= at < width - _EDGE and readings(cell)}
        for number, row in wide.items()
    }
    votes = Counter(at for places in numbers_in.values() for at in places)
    numeric = {at for at, count in votes.items() if 2 * count >= len(wide)}
    if not numeric:
        first = next((number for number, row in wide.items() if is_full(row)), min(top))
        below = [row for number, row in wide.items() if number > first]
        return (None, first) if 2 * _recurring(top[first], below) > len(top[first]) else (first, first + 1)

    def words_in(row: Fields) -> int:
        return sum(at < len(row) and not is_missing(row[at]) and not readings(row[at]) for at in numeric)

    def is_data(number: int) -> bool:
        row, words = wide[number], words_in(wide[number])
        is_title = not is_full(row) and not numeric <= numbers_in[number]
        looks_like = words < len(numeric & numbers_in[number]) or not (words or is_title)
        if words and is_full(row) and _recurring(row, wide.values()) == len(row):
            return True  # among 2, 4 and "more", the word is one more value
        return looks_like and not _numbers_columns(row, bool(words))

    first_data = next(filter(is_data, wide), max(wide))
    above = [number for number in wide if number < first_data]
    if not above:
        return None, first_data
    # Of rows that are equally full the first is the header; those below it give units or types.
    header_row = max(above, key=lambda number: (min(_filled(wide[number]), width), len(wide[number])))
    under = (number for number in top if number > header_row)
    return header_row, next(n for n in under if n == first_data or not words_in(top[n]))


def _numbers_columns(row: Fields, has_words: bool) -> bool:
    """A header such as 0, 1, 2, 3, or 2019, 2020, 2021."""
    numbers = [max(values.values()) for values in map(readings, row[: 2 * _EDGE]) if values]
    if not numbers or any(after != before + 1 for before, after in pairwise(numbers)):
        return False
    return has_words or (numbers[0] == 0 and len(numbers) > 3) or (numbers[0] > 1800 and len(numbers) > 2)


def _recurring(row: Fields, rows: Iterable[Fields]) -> int:
    """How many of the row's cells come again in their columns, as a header's do not."""
    others = [other for other in rows if other != row]
    return sum(any(other[at : at + 1] == [cell] for other in others) for at, cell in enumerate(row))
