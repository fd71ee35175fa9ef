"""Formulas that watch every typed cell, name one that holds what it may not, and blank what depends on it.

A test gives a faulty cell's position, or `_NONE`, so the least of them is the first fault.
"""

from collections.abc import Sequence
from functools import cached_property, reduce
from math import isqrt

import numpy as np

from excelnn.layout.inputs import word_number
from excelnn.layout.lighting import is_at
from excelnn.layout.page import WORKINGS, Canvas, Page
from excelnn.layout.shading import highlight, look
from excelnn.layout.theme import THEME
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.grid import ROW_STRIDE, Area, span
from excelnn.xlsx.live import IF, INT, MIN, Live, clamped, function, join
from excelnn.xlsx.rules import OnError
from excelnn.xlsx.sheet import Sheet

_NONE = 10**11
ONE_BY_ONE = 1_000  # cells of an area; a larger one is tested a tile at a time
_FAULTY = look(THEME.warning, "FFFFFF")
_BLANK = look(THEME.panel, THEME.panel)


class Watch:
    """Ask it only once all pages are laid out."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas

    @cached_property
    def _watched(self) -> list["_Watched"]:
        pages = {page.sheet.name: page for page in self.canvas.pages}
        return [_Watched(pages[area.sheet], area, allowed) for area, allowed in self.canvas.inputs]

    def paint(self) -> None:
        """The faulty cell turns red. Called before any other colouring, which it must overrule."""
        for each in self._watched:
            highlight(each.page.sheet, each.area.bands, [(is_at(each.position), _FAULTY)])
        for page in self.canvas.pages:
            columns = max(each.last for each in page.sheet.widths.values())
            blank_errors(page.sheet, 1, WORKINGS + 1, max(page.sheet.heights), columns - WORKINGS)

    def gate(self, ignored: Sequence[str]) -> Live:
        """1, or #N/A while a cell that decides results is faulty. The `ignored` sheets have no say."""
        first = self.canvas.pages[0]
        flags = [
            IF(each.faulty, 1, 0)
            for each in self._watched
            if not each.allowed.falls_back and each.area.sheet not in ignored
        ]
        faults = first.work_list(flags).all
        return first.work(IF(function("SUM", 0, faults).equals(0), 1, function("MATCH", 1, 2, faults, 0)))

    def warning(self, otherwise: Live) -> Live:
        """The sentence about the first faulty cell. Those that spoil results come before mere choices."""
        ordered = sorted(self._watched, key=lambda each: each.allowed.falls_back)
        return reduce(
            lambda rest, each: each.page.work(IF(each.faulty, each.sentence(), rest)),
            reversed(ordered),
            otherwise,
        )


def blank_errors(sheet: Sheet, top: int, left: int, rows: int, columns: int) -> None:
    """Beside a sentence that names the cause, a wall of #N/A would only frighten."""
    sheet.add_rule(span(top, left, rows, columns), OnError(_BLANK))


class _Watched:
    """One area of typed cells.

    `faulty` reads those cells alone. A range that took in a title between them would retrain the
    network at each change of step.
    """

    def __init__(self, page: Page, area: Area, allowed: Allowed) -> None:
        self.page, self.area, self.allowed = page, area, allowed
        rows, columns = (along.ravel().tolist() for along in area.positions)
        if allowed.words or allowed.whole or len(rows) <= ONE_BY_ONE:
            test, cells = self._cell_test(), area.addresses(area.sheet).ravel()
            self.position = self._first([test.format(cell) for cell in cells], rows, columns)
            self.faulty = self.position < _NONE
        else:
            self._by_tiles(len(rows))

    def _by_tiles(self, count: int) -> None:
        """Find the tile, then the cell in it: about 2 √count formulas."""
        area, grid = self.area, self.area.grid
        height, width = grid.panel
        high = min(height, max(1, isqrt(count) // width))
        downs = [min(down, height - high) for down in range(0, height, high)]
        corners = [grid.corner(panel) for panel in range(grid.count)]
        tiles = [(area.top + row + down, area.left + column) for row, column in corners for down in downs]
        test = self._tile_test(high * width)
        tile = self._first([test.format(span(*at, high, width)) for at in tiles], *zip(*tiles, strict=True))
        self.faulty = tile < _NONE

        def here(cell: Live) -> str:
            return self.page.work(cell).on(area.sheet)

        top, left = here(tile // ROW_STRIDE - area.top + 1), here(_column(tile) - area.left + 1)
        downs, acrosses = (along.ravel().tolist() for along in np.indices((high, width)))
        test, cells = self._cell_test(), area.all.on(area.sheet)
        probes = [
            f"IF({self.faulty.on(area.sheet)},{test.format(f'INDEX({cells},{top}+{down},{left}+{across})')},1)"
            for down, across in zip(downs, acrosses, strict=True)
        ]
        self.position = self.page.work(tile + self._first(probes, downs, acrosses))

    def _first(self, tests: Sequence[str], rows: Sequence[int], columns: Sequence[int]) -> Live:
        def printed() -> list[str]:
            each = zip(tests, rows, columns, strict=True)
            return [f"IF({test},{_NONE},{row * ROW_STRIDE + column})" for test, row, column in each]

        return self.page.work(MIN(self.page.work_many(np.full(len(tests), float(_NONE)), printed).all))

    def _cell_test(self) -> str:
        allowed = self.allowed
        rules = self._range_rules("{0}", "{0}")
        rules += ["NOT(ISLOGICAL({0}))"]  # to LibreOffice, TRUE is a number
        rules += ["{0}=INT({0})"] * allowed.whole + ["{0}<>0"] * (not allowed.may_be_zero)
        test = f"IF(ISNUMBER({{0}}),AND({','.join(rules)}),0)"
        if allowed.words:
            test = f"ISNUMBER({word_number(self.page, allowed)})"
        return f"OR(ISBLANK({{0}}),{test})" if allowed.may_be_empty else test

    def _tile_test(self, size: int) -> str:
        allowed = self.allowed
        rules = self._range_rules("MIN({0})", "MAX({0})") + ["COUNTIF({0},0)=0"] * (not allowed.may_be_zero)
        return f"IF(COUNT({{0}})={'COUNTA({0})' if allowed.may_be_empty else size},AND({','.join(rules)}),0)"

    def _range_rules(self, least: str, most: str) -> list[str]:
        return [f"{least}>={self.allowed.low:.15G}", f"{most}<={self.allowed.high:.15G}"]

    def sentence(self) -> Live:
        page, allowed = self.page, self.allowed
        name = join(_letters(page.work(_column(self.position))), self.position // ROW_STRIDE)
        canvas = page.canvas
        said = canvas.say(
            "warning.cell", cell=name, sheet=page.sheet.name, wanted=allowed.wanted(canvas.words)
        )
        if not allowed.falls_back:
            return join(said, " ", canvas.words("warning.blanked"))
        taken = canvas.say("warning.taken_as", value=clamped(self.area.cell(), allowed.low, allowed.high))
        return join(said, " ", function("IFERROR", taken.value, taken, ""))


def _column(position: Live) -> Live:
    return position - position // ROW_STRIDE * ROW_STRIDE  # Excel 2007's MOD fails on large quotients


def _letters(column: Live) -> Live:
    def letter(count: Live) -> Live:
        return function("CHAR", chr(65 + int(count.value) % 26), count % 26 + 65)

    return join(
        IF(column > 702, letter(INT((column - 703) / 676)), ""),
        IF(column > 26, letter(INT((column - 27) / 26)), ""),
        letter(column - 1),
    )
