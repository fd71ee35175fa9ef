"""Conditions that light some cells of a figure.

LibreOffice compiles a rule anew for each cell that it redraws, so they are as short as can be.
"""

from collections.abc import Sequence

from excelnn.layout.choice import Coordinate
from excelnn.layout.figures import own_place
from excelnn.layout.page import Page
from excelnn.maths.axes import Shape
from excelnn.xlsx.grid import ROW_STRIDE, Area
from excelnn.xlsx.live import AND, IF, Live, function, live

Corner = Sequence[Coordinate]


def inside(at: Corner, shape: Shape) -> list[Live]:
    """The tests of whether an array of this shape has the cell."""
    return [
        test for each, size in zip(at, shape, strict=True) for test in (live(each) >= 0, live(each) < size)
    ]


def is_at(position: Live) -> Live:
    """Whether the cell being coloured is the one with this number: its row × `ROW_STRIDE` + its column."""
    return (function("ROW", 0) * ROW_STRIDE + function("COLUMN", 0)).equals(position)


def on_cell(page: Page, area: Area, at: Corner, *when: Live) -> Live:
    """One cell, if the area has it. Its place is worked out once, in the hidden column."""
    (row, column), is_lit = area.grid.locate(at), AND(live(1), *when, *inside(at, area.grid.shape))
    return is_at(page.work(IF(is_lit, (row + area.top) * ROW_STRIDE + column + area.left, 0)))


def _is_same(one: Coordinate, other: Coordinate) -> bool:
    return live(one).formula == live(other).formula


def within(page: Page, area: Area, low: Corner, high: Corner, *when: Live) -> Live:
    """A rectangle, from its first cell to its last. It tests only what can fail."""
    if all(map(_is_same, low, high)):
        return on_cell(page, area, low, *when)
    grid, tests = area.grid, list(when)
    here = grid.coordinates(*own_place(area))
    for axis, (at, first, last, size) in enumerate(zip(here, low, high, grid.shape, strict=True)):
        if _is_same(first, last):
            tests.append(at.equals(first))
        else:
            tests += [at >= first] if isinstance(first, Live) or first > 0 else []
            tests += [at <= last] if isinstance(last, Live) or last < size - 1 else []
        # The area's bands take in the gaps between panels, and the last may have empty places.
        has_gaps = axis == grid.across and min(grid.count, grid.per_row) > 1
        if has_gaps or (axis in grid.panels[:1] and grid.count > grid.per_row and grid.count % grid.per_row):
            tests.append(at < size)
    return AND(*tests or [live(1)])
