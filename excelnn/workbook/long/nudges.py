"""The sums behind the nudges: a column for each, with all that the raised cell changes."""

from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.figures import number_format
from excelnn.layout.formulas import OperandCells, formulas
from excelnn.maths.blocks import Block, Floats, needed, operands
from excelnn.maths.evaluate import Program
from excelnn.maths.what_if import nudged
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, Columns
from excelnn.workbook.sections import Nudge
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import Live

_FINE = NUMBER.but(number_format=number_format(6), shrink=True)


class NudgeSums:
    """The first column is the step as it is. It is worked out again, so that no change gives exactly 0."""

    def __init__(self, book: LessonBook, nudges: list[Nudge]) -> None:
        self._book, self._columns = book, {nudge: at for at, nudge in enumerate(nudges, 1)}
        self._sheet = sheet = Columns(book, "nudges", len(nudges) + 1)
        del book.long["nudges"]  # its columns are filled in part, so `check` goes by their formulas alone
        self._cell, self._size = Block("cell", "input", ()), Block("size", "input", ())
        for block in (self._cell, self._size):
            sheet.reserve(block, np.zeros(sheet.count), [book.words(f"long.nudges.{block.name}")])
        changing = {block for nudge in nudges for block, changed in nudge.moved.items() if changed}
        read = {operand for block in changing for operand in operands(block.expr or block)}
        for block in (each for each in needed([book.network.loss]) if each in changing | read):
            first = sheet.reserve(block, np.repeat(book.now[block], sheet.count, -1)).column(0)
            if block in changing:
                self._work_out(block, first, {})
            else:
                sheet.copy(first, book.at_home(block))

    def before(self, nudge: Nudge) -> Live:
        return self._area(nudge.loss, 0).cell()

    def after(self, nudge: Nudge, cell: Live, size: Live) -> Live:
        """The loss once the cell with this number, from 1, is raised by `size`."""
        column, moved = self._columns[nudge], dict[Block, Area]()
        for block, content in ((self._cell, cell), (self._size, size)):
            moved[block] = area = replace(self._area(block, column), values=np.array(float(content.value)))
            self._sheet.sheet.put(area.top, area.left, content, NUMBER)
        raised, *later = nudge.moved
        moved[raised] = self._work_out(
            nudged(raised, self._cell, self._size), self._area(raised, column), moved
        )
        for block in later:
            changed = {operand: moved[operand] for operand in nudge.moved[block]}
            moved[block] = self._work_out(block, self._area(block, column), changed)
        return moved[nudge.loss].cell()

    def _area(self, block: Block, column: int) -> Area:
        return self._sheet.areas[block].column(column)

    def _work_out(self, block: Block, area: Area, changed: dict[Block, Area]) -> Area:
        assert block.expr
        sources = {each: changed.get(each) or self._area(each, 0) for each in operands(block.expr)}
        given: dict[Block, Floats] = {
            each: source.values[..., np.newaxis] for each, source in sources.items()
        }
        area = replace(area, values=Program([block], given)(given)[block][..., 0])
        places = {each: OperandCells(source) for each, source in sources.items()}
        self._sheet.sheet.fill(area, _FINE, partial(formulas, block.expr, area.grid, area.sheet, places))
        return area
