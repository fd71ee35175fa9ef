"""A column's numbers, once it is settled whether 1,234 and 1.234 are about one or about a thousand."""

from dataclasses import dataclass, field

import numpy as np

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.maths.blocks import Floats
from excelnn.phrases import shown
from excelnn.sources.data.columns import Contents
from excelnn.sources.data.spelling import MARKS, unit_of
from excelnn.sources.data.table import Table

_ROUND_CELLS = 5  # so many do not all end in 0 by chance


@dataclass(frozen=True)
class AmountReader:
    table: Table
    marks: set[str]  # the decimal marks that the user gave, or that the table's columns leave no doubt of
    given: str | None
    guesses: list[str] = field(default_factory=list)  # such as "C2: 1.122 = 1122", for a remark

    def settle(self, contents: Contents) -> str:
        """The decimal mark to read a column by, which is refused if some cell is no number or too large."""
        if contents.words:
            problem = "but its column must hold numbers. Write a number there, or leave it empty"
            raise self._refusal(contents, contents.column.cells.index(next(iter(contents.words))), problem)
        mark = self._decimal_mark(contents)
        if contents.may_be_large and (too_large := np.abs(contents.numbers(mark)) > limits.MAGNITUDE).any():
            problem = f"and the limit is {limits.MAGNITUDE:.0e}. Use a larger unit, or leave it empty"
            raise self._refusal(contents, int(too_large.argmax()), problem)
        return mark

    def _decimal_mark(self, contents: Contents) -> str:
        """By the column's other cells, the user, the other columns, or else the look of the numbers."""
        own = contents.decimal_marks
        if len(own) == 1 or self.given:
            return min(own) if len(own) == 1 else str(self.given)
        if not own and len(self.marks) == 1:
            return min(self.marks)
        if not (doubtful := contents.doubtful()):
            return "."
        cell, row = doubtful[0], contents.column.cells.index(doubtful[0])
        written, other = (".", ",") if "." in cell else (",", ".")
        values = {mark: contents.numbers(mark) for mark in MARKS}
        usual = "," if self.table.separator == ";" or "€" in cell else "."
        if not own and all(written in each for each in doubtful):
            if _are_thousands(doubtful, values[written], values[other], unusual=written != usual):
                address = self.table.address(contents.column, row)
                self.guesses.append(f"{address}: {cell} = {shown(float(values[other][row]))}")
                return other
            if written == usual == ".":
                return "."
        by_point, by_comma = (shown(float(values[mark][row])) for mark in MARKS)
        problem = (
            f'which may mean {by_point} or {by_comma}. Add --decimal "." for the first, or --decimal ","'
        )
        raise self._refusal(contents, row, f"{problem} for the second")

    def _refusal(self, contents: Contents, row: int, problem: str) -> ExcelnnError:
        column = contents.column
        return ExcelnnError(f"{self.table.place(column, row)} is {shown(column.cells[row])}, {problem}.")


def amount_reader(table: Table, columns: list[Contents], given: str | None) -> AmountReader:
    numeric = [each for each in columns if each.is_numeric and not each.holds_codes]
    return AmountReader(table, {mark for each in numeric for mark in each.decimal_marks}, given)


def _are_thousands(doubtful: list[str], small: Floats, large: Floats, *, unusual: bool) -> bool:
    """`small` and `large` are the column's two readings. An `unusual` mark is foreign to such a file."""
    unit = unit_of(doubtful[0])
    is_money = bool(unit.before) and "€" not in unit.before
    are_round = len(doubtful) >= _ROUND_CELLS and all(
        each.removesuffix(unit.after)[-1] == "0" for each in doubtful
    )
    if unusual and (is_money or are_round):
        return True
    # Beside 998, 1.122 carries on from where the numbers with no mark stop.
    unmarked, marked = np.abs(small[small == large]), np.abs(small[np.abs(small) < np.abs(large)])
    return bool(len(unmarked)) and 100 <= unmarked.max() < 1000 and marked.min() < 10
