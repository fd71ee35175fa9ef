"""What a table's columns hold: amounts, or names."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.maths.blocks import Floats
from excelnn.sources.data.answers import categories, name_of
from excelnn.sources.data.rows import Cell
from excelnn.sources.data.spelling import is_missing, readings
from excelnn.sources.data.table import Column, Table
from excelnn.sources.words import folded, shown

_UNIT = re.compile(r"(?<=\d)[ °][^\d\s]{0,8}$")


@dataclass(frozen=True, eq=False)
class Contents:
    """One column. Each distinct cell is read once, which keeps tables of pixels quick."""

    column: Column
    counts: dict[Cell, int]  # of the cells that are not missing
    numbers: dict[Cell, dict[str, float]]  # the readings of those that are numbers

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers: the rest are then mistakes."""
        return 2 * sum(self.counts[cell] for cell in self.numbers) > sum(self.counts.values())

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        return ~np.fromiter(map(self.counts.__contains__, self.column.cells), bool)

    @cached_property
    def categories(self) -> dict[str, str]:
        return categories(cell for cell in self.column.cells if cell in self.counts)

    @cached_property
    def decimal_marks(self) -> set[str]:
        """Those that some cell leaves no doubt of."""
        return {mark for values in self.numbers.values() if len(values) == 1 for mark in values}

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
        marks = self.decimal_marks or table_marks
        value_of = {}
        for cell in self.counts:
            values = self.numbers.get(cell, {})
            mark = _decimal_mark(cell, values, marks)
            if mark and abs(values[mark]) <= limits.MAGNITUDE:
                value_of[cell] = values[mark]
                continue
            if not values:
                problem = "but its column must hold numbers. Write a number there, or leave it empty"
            elif mark:
                problem = f"and the limit is {limits.MAGNITUDE:.0e}. Use a larger unit, or leave it empty"
            else:
                problem = (
                    f"which may mean {shown(values['.'])} or {shown(values[','])}. Save the table as xlsx or "
                    'without thousands separators, or set data.decimal to "." or "," in a lesson file'
                )
            raise ExcelnnError(
                f"{table.place(self.column, self.column.cells.index(cell))} is {shown(cell)}, {problem}."
            )
        return np.array([value_of.get(cell, np.nan) for cell in self.column.cells])


def read_contents(column: Column) -> Contents:
    counts = {cell: count for cell, count in Counter(column.cells).items() if not is_missing(cell)}
    unit = _shared_unit(counts)
    bare = {cell: str(cell).removesuffix(unit) if unit else cell for cell in counts}
    return Contents(column, counts, {cell: values for cell in counts if (values := readings(bare[cell]))})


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
