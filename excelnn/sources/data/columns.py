"""What a table's columns hold: amounts, or names."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from excelnn import limits
from excelnn.lesson import Unit
from excelnn.maths.blocks import Floats
from excelnn.phrases import shortened
from excelnn.sources.data.slips import find_slips
from excelnn.sources.data.spelling import DOUBTFUL, MARKS, is_missing, readings, unit_of
from excelnn.sources.data.table import TableColumn

FEW_VALUES = 12  # up to this many numbers may be codes for classes

# These search a whole column at once, between line ends: cell by cell is ten times slower.
_NOT_PLAIN = re.compile(r"\n(?!-?+[0-9]++(?:[.,][0-9]++|)(?:\n|[eE][-+]?[0-9]++\n))(.*)(?=\n)")
_CERTAIN = {
    mark: re.compile(rf"\n(?!{DOUBTFUL}\n)-?[0-9]++[{mark}][0-9]++(?:[eE][-+]?[0-9]++)?\n") for mark in MARKS
}
_DOUBTFUL = {mark: re.compile(rf"\n({DOUBTFUL.replace('.,', mark)})(?=\n)") for mark in MARKS}
_OUTLINE = bytes.maketrans(b"123456789E", b"000000000e")
_LONG_NUMBER = b"0" * len(str(limits.MAGNITUDE))
_UNIT = re.compile(r"(?<=\d)[^\d.,][^\d]{0,8}$")
_SAMPLE = 1_000  # cells
_LONG_PIECE = 5_000  # bytes, from which numpy is the quicker


@dataclass(frozen=True, eq=False)
class Contents:
    """One column. Most numbers are plain; each other distinct cell is looked at closely, once."""

    column: TableColumn
    size: int
    dressed: dict[str, dict[str, float]]  # the readings of the numbers that are not plain
    words: dict[str, int]  # how often each text comes
    gaps: dict[str, int]  # the same, for what stands in the place of a value
    decimal_marks: set[str]  # that some cell leaves no doubt of
    may_be_large: bool  # a number could pass the limit, which is far quicker to tell than whether one does

    @property
    def filled(self) -> int:
        return self.size - sum(self.gaps.values())

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        if not self.gaps:
            return np.zeros(self.size, bool)
        return np.fromiter(map(self.gaps.__contains__, self.column.cells), bool)

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers; the rest are then mistakes, unless they recur among a few, as in 0, 1, 2, 3+."""
        if 2 * sum(self.words.values()) >= self.filled:
            return False
        return min(self.words.values(), default=0) <= 2 or len(self.counts) > FEW_VALUES + len(self.words)

    @property
    def holds_codes(self) -> bool:
        """Too many of its cells are words for them to be mistakes, as among tickets: 347082, PC 17599."""
        return self.is_numeric and len(self.words) >= 3 and 20 * sum(self.words.values()) >= self.filled

    @property
    def counts(self) -> Counter[str]:
        if sum(self.words.values()) == self.filled:
            return Counter(self.words)
        return Counter(filterfalse(self.gaps.__contains__, self.column.cells))

    @cached_property
    def slips(self) -> dict[str, str]:
        return {} if self.is_numeric else find_slips(Counter(self.words))

    @cached_property
    def categories(self) -> list[str]:
        """Sorted, as Keras sorts classes."""
        return sorted(self.counts.keys() - self.slips.keys())

    @property
    def labels(self) -> list[str]:
        cells = self.column.cells
        return list(map(self.slips.get, cells, cells))

    @property
    def unit(self) -> Unit:
        """The one that its cells are written in."""
        units = Counter(map(unit_of, list(self.dressed)[:_SAMPLE])).most_common(1)
        is_usual = 2 * sum(cell in self.dressed for cell in self.column.cells) > self.filled
        return units[0][0] if is_usual else self.column.unit or Unit()

    @property
    def width(self) -> int:
        """How many inputs it makes."""
        return 1 if self.is_numeric else len(self.categories)

    @property
    def input_names(self) -> list[str]:
        name = self.column.name
        names = [name] if self.is_numeric else [f"{name} = {each}" for each in self.categories]
        return [shortened(each, limits.NAME_LENGTH) for each in names]

    @property
    def codes(self) -> NDArray[np.intp]:
        """Each cell's place among the categories, or −1."""
        places = {word: place for place, word in enumerate(self.categories)}
        return np.array([places.get(label, -1) for label in self.labels])

    def doubtful(self) -> list[str]:
        """The cells, such as 1,234, whose value hangs on the decimal mark."""
        text = self.column.lines.text()
        plain = [cell for mark in MARKS if mark in text for cell in _DOUBTFUL[mark].findall(text)]
        return plain + [cell for cell, values in self.dressed.items() if len(set(values.values())) > 1]

    def numbers(self, mark: str, rows: NDArray[np.intp] | None = None) -> Floats:
        """With nan for gaps and words. `mark` is the decimal mark of the doubtful cells."""
        text = self.column.lines.text(rows)
        thousands = MARKS.replace(mark, "")
        if self.dressed or self.words or self.gaps:
            plain = dict.fromkeys([*self.words, *self.gaps], "nan")
            plain |= {
                cell: f"{each.get(mark, max(each.values())):.17e}" for cell, each in self.dressed.items()
            }
            cells = text[1:-1].split("\n")
            text = "\n".join(["", *map(plain.get, cells, cells), ""])
        if thousands in text:
            text = _DOUBTFUL[thousands].sub(lambda cell: cell[0].replace(thousands, ""), text)
        return np.fromiter(map(float, text.replace(",", ".").split()), float)

    @property
    def rough_numbers(self) -> Floats:
        """Good enough to tell what the column is for, before its decimal mark is settled."""
        numbers = self.numbers(max(self.decimal_marks, default="."))
        return np.where(np.abs(numbers) <= limits.MAGNITUDE, numbers, np.nan)


def read_contents(column: TableColumn) -> Contents:
    size, others, marks, may_be_large = 0, Counter[str](), set[str](), False
    for piece in column.lines.pieces():
        text, outline = f"\n{piece.decode()}", b"\n" + piece.translate(_OUTLINE)
        size += piece.count(b"\n")
        if len(piece) < _LONG_PIECE or not _are_plain(outline):
            others.update(_NOT_PLAIN.findall(text))
        for mark in MARKS:
            if mark not in marks and mark in text and _CERTAIN[mark].search(text):
                marks.add(mark)
        may_be_large |= b"e" in outline or b"\n" + _LONG_NUMBER in outline or b"-" + _LONG_NUMBER in outline
    gaps = {cell: count for cell, count in others.items() if is_missing(cell)}
    written = [cell for cell in others if cell not in gaps]
    unit = _shared_unit(written) if others.total() == size else ""
    dressed = {cell: values for cell in written if (values := readings(cell.removesuffix(unit)))}
    words = {cell: others[cell] for cell in written if cell not in dressed}
    if _stand_for_gaps(words, column, size - sum(gaps.values())):
        gaps, words = gaps | words, {}
    marks.update(mark for values in dressed.values() if len(values) == 1 for mark in values)
    return Contents(column, size, dressed, words, gaps, marks, may_be_large or bool(dressed))


def _are_plain(outline: bytes) -> bool:
    """Whether `_NOT_PLAIN` would find nothing, as in most columns. This is five times as quick."""
    signs = np.frombuffer(outline, np.uint8)
    digit, end, point, comma, e, plus, minus = (signs == each for each in b"0\n.,e+-")
    after_digit, after_e = (end | point | comma | e)[1:] & digit[:-1], (plus | minus)[1:] & e[:-1]
    if not (digit[1:] | after_digit | after_e | (minus[1:] & end[:-1])).all():
        return False
    # A decimal mark and an exponent come once each, and in that order.
    left = np.frombuffer(outline.translate(None, b"0+-"), np.uint8)
    filled, is_e = left != ord("\n"), left == ord("e")
    return not (filled[:-1] & filled[1:] & (is_e[:-1] | ~is_e[1:])).any()


def _shared_unit(cells: Collection[str]) -> str:
    """Such as " mm", if every cell ends in it. With no space, a few cells such as 1a and 2a are names."""
    unit = _UNIT.search(next(iter(cells), ""))
    if not unit or readings(unit.string) or not (unit[0][0] in " °" or len(cells) > FEW_VALUES):
        return ""
    return unit[0] if all(cell.endswith(unit[0]) for cell in cells) else ""


def _stand_for_gaps(words: dict[str, int], column: TableColumn, filled: int) -> bool:
    """A word that recurs among many amounts says, in whatever language, that there is none."""
    if not 0 < len(words) <= 3 or max(words.values()) < 2 or any(re.search(r"\d", word) for word in words):
        return False
    return 2 * sum(words.values()) < filled and len(set(column.cells)) > FEW_VALUES + len(words)
