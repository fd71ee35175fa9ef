"""What a table's columns hold: amounts, or names."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Unit
from excelnn.maths.blocks import Floats
from excelnn.sources.data.answers import categories, name_of
from excelnn.sources.data.rows import Cell
from excelnn.sources.data.spelling import is_missing, plain_number, readings, unit_of
from excelnn.sources.data.table import Column, Table
from excelnn.sources.phrases import folded, shown

_UNIT = re.compile(r"(?<=\d)[ °][^\d\s]{0,8}$")


@dataclass(frozen=True, eq=False)
class Contents:
    """One column. Most numbers are plain; each other distinct cell is looked at closely, once."""

    column: Column
    plain: Floats  # nan where a cell is not a plain number
    dressed: dict[Cell, dict[str, float]]  # the readings of the other numbers
    words: dict[Cell, int]  # how often each text comes
    missing: NDArray[np.bool_]

    @cached_property
    def filled(self) -> int:
        return int((~self.missing).sum())

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers: the rest are then mistakes."""
        return 2 * sum(self.words.values()) < self.filled

    @cached_property
    def counts(self) -> Counter[Cell]:
        return Counter(compress(self.column.cells, ~self.missing))

    @cached_property
    def categories(self) -> dict[str, str]:
        return categories(self.counts.elements())

    @cached_property
    def decimal_marks(self) -> set[str]:
        """Those that some cell leaves no doubt of."""
        plain = compress(self.column.cells, np.isfinite(self.plain).tolist())
        written = "".join(cell for cell in plain if isinstance(cell, str))
        certain = {mark for values in self.dressed.values() if len(values) == 1 for mark in values}
        return certain | {mark for mark in ".," if mark in written}

    @property
    def unit(self) -> Unit:
        """The one that most of its cells are written in."""
        units = Counter(unit_of(str(cell)) for cell in self.counts.elements())
        return units.most_common(1)[0][0] if units and self.is_numeric else Unit()

    @property
    def width(self) -> int:
        """How many inputs it makes."""
        return 1 if self.is_numeric else len(self.categories)

    @property
    def input_names(self) -> list[str]:
        name = self.column.name
        return [name] if self.is_numeric else [f"{name} = {each}" for each in self.categories.values()]

    def indicators(self) -> Floats:
        """A 0/1 column for each category."""
        places = {key: place for place, key in enumerate(self.categories)}
        place_of = {cell: places[folded(name_of(cell))] for cell in self.counts}
        chosen = np.array([place_of.get(cell, -1) for cell in self.column.cells])
        indicators: Floats = np.equal.outer(chosen, np.arange(len(places))).astype(float)
        return indicators

    def amounts(self, table: Table, table_marks: set[str]) -> Floats:
        """Missing cells give nan. A doubtful 1,234 follows its column's decimal mark, or the table's."""
        marks, cells = self.decimal_marks or table_marks, self.column.cells
        amounts = self.plain.copy()
        for row in np.flatnonzero(np.isnan(amounts) & ~self.missing).tolist():
            values = self.dressed.get(cells[row])
            if not values:
                problem = "but its column must hold numbers. Write a number there, or leave it empty"
                raise self._refusal(table, row, problem)
            if not (mark := _decimal_mark(cells[row], values, marks)):
                problem = (
                    f"which may mean {shown(values['.'])} or {shown(values[','])}. Write it without a "
                    'thousands separator, or set data.decimal to "." or "," in a lesson file'
                )
                raise self._refusal(table, row, problem)
            amounts[row] = values[mark]
        too_large = np.abs(amounts) > limits.MAGNITUDE
        if too_large.any():
            problem = f"and the limit is {limits.MAGNITUDE:.0e}. Use a larger unit, or leave it empty"
            raise self._refusal(table, int(too_large.argmax()), problem)
        return amounts

    def _refusal(self, table: Table, row: int, problem: str) -> ExcelnnError:
        return ExcelnnError(f"{table.place(self.column, row)} is {shown(self.column.cells[row])}, {problem}.")


def read_contents(column: Column) -> Contents:
    plain = np.fromiter(map(plain_number, column.cells), float)
    others = Counter(compress(column.cells, np.isnan(plain).tolist()))
    gaps = set(filter(is_missing, others))
    counts = {cell: count for cell, count in others.items() if cell not in gaps}
    unit = _shared_unit(counts) if np.isnan(plain).all() else ""
    dressed = {cell: values for cell in counts if (values := readings(str(cell).removesuffix(unit)))}
    words = {cell: count for cell, count in counts.items() if cell not in dressed}
    return Contents(column, plain, dressed, words, np.fromiter(map(gaps.__contains__, column.cells), bool))


def _shared_unit(cells: Collection[Cell]) -> str:
    """Such as " mm", if every cell ends in it."""
    unit = _UNIT.search(str(next(iter(cells), "")))
    return unit[0] if unit and all(str(cell).endswith(unit[0]) for cell in cells) else ""


def _decimal_mark(cell: Cell, values: dict[str, float], marks: set[str]) -> str | None:
    if len(set(values.values())) <= 1:
        return next(iter(values), None)
    if len(marks) == 1:
        return min(marks)
    # With no sign of a decimal comma anywhere, 1.234 is what it seems.
    return "." if not marks and "." in str(cell) else None
