"""Where the cells of an array stand on a sheet."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openpyxl.utils import get_column_letter

from excelnn.xlsx.live import Live, function, live, prefix, reference
from excelnn.xlsx.texts import Texts, decoded, encoded, spliced

ROW_STRIDE = 1 << 15  # row × this + column numbers the cells in reading order


class _Names:
    """Texts for whole numbers, to be looked up many at a time. It grows as larger ones are asked for."""

    def __init__(self, name: Callable[[int], str]) -> None:
        self._name, self._known = name, encoded([""])

    def __call__(self, numbers: NDArray[np.int64]) -> Texts:
        """Along an axis on which the numbers are only broadcast, it has one entry."""
        numbers = numbers[(*(slice(None if stride else 1) for stride in numbers.strides), ...)]
        if (largest := numbers.item(numbers.argmax())) >= len(known := self._known):
            more = map(self._name, range(len(known), int(largest * 1.1) + 1))
            self._known = known = np.concatenate([known, encoded(list(more))])
        return np.asarray(known.take(numbers), f"S{len(known[largest])}")


letters, digits = _Names(get_column_letter), _Names(str)


def address(row: int, column: int, anchor: str = "") -> str:
    return f"{anchor}{get_column_letter(column)}{anchor}{row}"


def span(top: int, left: int, rows: int, columns: int, anchor: str = "") -> str:
    first = address(top, left, anchor)
    return first if rows == columns == 1 else f"{first}:{address(top + rows - 1, left + columns - 1, anchor)}"


@dataclass(frozen=True)
class Grid:
    """One axis runs down a panel and one across it. The others count the panels, `per_row` to a row."""

    shape: tuple[int, ...]
    down: int | None = None
    across: int | None = None
    panels: tuple[int, ...] = ()  # slowest first
    per_row: int = 1
    pitch: tuple[int, int] = (1, 1)  # from one panel to the next, in rows and in columns

    @property
    def panel(self) -> tuple[int, int]:
        height = 1 if self.down is None else self.shape[self.down]
        return height, 1 if self.across is None else self.shape[self.across]

    @property
    def count(self) -> int:
        return math.prod([self.shape[axis] for axis in self.panels])

    @property
    def extent(self) -> tuple[int, int]:
        count, (height, width) = self.count, self.panel
        rows, columns = -(-count // self.per_row), min(count, self.per_row)
        return (rows - 1) * self.pitch[0] + height, (columns - 1) * self.pitch[1] + width

    def corner(self, panel: Any) -> tuple[Any, Any]:
        if self.per_row == 1:
            return panel * self.pitch[0], 0
        return panel // self.per_row * self.pitch[0], panel % self.per_row * self.pitch[1]

    def locate(self, coordinates: Sequence[Any]) -> tuple[Any, Any]:
        """Rows and columns from the top left. The coordinates may be numbers, arrays or formulas."""
        panel = 0
        for axis in self.panels:
            panel = panel * self.shape[axis] + coordinates[axis]
        row, column = self.corner(panel)
        return (
            row if self.down is None else row + coordinates[self.down],
            column if self.across is None else column + coordinates[self.across],
        )

    def coordinates(self, row: Live, column: Live) -> list[Live]:
        """The opposite of `locate`."""
        panels = []  # those in the rows above, and those to the left
        if self.count > self.per_row:
            panels.append(row // self.pitch[0] * self.per_row)
            row %= self.pitch[0]
        if min(self.count, self.per_row) > 1:
            panels.append(column // self.pitch[1])
            column %= self.pitch[1]
        panel = reduce(Live.__add__, panels or [live(0)])
        found: dict[int | None, Live] = {self.down: row, self.across: column}
        for axis in self.panels[:0:-1]:
            size = self.shape[axis]
            found[axis], panel = panel % size if size > 1 else live(0), panel // size
        found |= dict.fromkeys(self.panels[:1], panel)
        return [found[axis] for axis in range(len(self.shape))]


@dataclass(frozen=True, eq=False)
class Area:
    """A grid at its place, with the values that its cells hold."""

    sheet: str
    top: int
    left: int
    grid: Grid
    values: Any = None

    @cached_property
    def positions(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Every cell's row and column, in the array's shape."""
        rows, columns = self.grid.locate(np.indices(self.grid.shape, sparse=True))
        shape = self.grid.shape
        return np.broadcast_to(rows + self.top, shape), np.broadcast_to(columns + self.left, shape)

    def references(self, here: str) -> Texts:
        """Every cell's address as a formula on sheet `here` writes it."""
        rows, columns = self.positions
        return spliced(prefix(self.sheet, here), letters(columns), digits(rows), shape=rows.shape)

    def addresses(self, here: str) -> NDArray[np.object_]:
        """The `references` as Python's strings."""
        return np.array(decoded(self.references(here)), dtype=object).reshape(self.grid.shape)

    @property
    def bands(self) -> str:
        """The rows of panels, without the labels between them, as a list of ranges."""
        height, width = self.grid.extent
        rows, pitch = self.grid.panel[0], self.grid.pitch[0]
        if pitch == 1 or self.grid.count == 1:
            return span(self.top, self.left, height, width)
        return " ".join(span(self.top + row, self.left, rows, width) for row in range(0, height, pitch))

    @cached_property
    def all(self) -> Live:
        cells = span(self.top, self.left, *self.grid.extent, "$")
        # IronCalc's INDEX, MATCH and COUNTIF fail on a lone cell that is not written as a range.
        return reference(self.sheet, cells if ":" in cells else f"{cells}:{cells}", self.values)

    def cell(self, *coordinates: int | Live) -> Live:
        """One cell, from 0. Where a coordinate is a formula, it is looked up."""
        row, column = self.grid.locate(coordinates)
        at = [
            min(max(int(each.value if isinstance(each, Live) else each), 0), size - 1)
            for each, size in zip(coordinates, self.grid.shape, strict=True)
        ]
        value = np.asarray(self.values)[tuple(at)]
        if isinstance(row, Live) or isinstance(column, Live):
            return function("INDEX", value, self.all, row + 1, column + 1)
        return reference(self.sheet, address(self.top + row, self.left + column, "$"), value)

    def row(self, index: int) -> Area:
        """One row of a list whose last axis runs across."""
        return Area(
            self.sheet, self.top + index, self.left, Grid(self.grid.shape[-1:], across=0), self.values[index]
        )

    def columns(self, start: int, stop: int) -> Area:
        """Part of an area whose last axis runs across."""
        grid = replace(self.grid, shape=(*self.grid.shape[:-1], stop - start))
        return Area(self.sheet, self.top, self.left + start, grid, self.values[..., start:stop])

    def column(self, index: int) -> Area:
        """One entry along a last axis that runs across."""
        grid = replace(self.grid, shape=self.grid.shape[:-1], across=None)
        return Area(self.sheet, self.top, self.left + index, grid, self.values[..., index])
