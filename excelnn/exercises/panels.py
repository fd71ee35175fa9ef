"""A question as a sum of pictures: the part of each block that it needs, with operators between them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from excelnn.exercises.questions import Question
from excelnn.exercises.step import Numbers
from excelnn.exercises.tasks import FEW
from excelnn.exercises.terms import Cell, Term, blanks
from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.kit import Kit, Text
from excelnn.layout.theme import SMALL, THEME, TYPED, colour
from excelnn.maths.blocks import Block
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import Live, function
from excelnn.xlsx.style import Style

CAPTION = 42  # pixels
_WHOLE_MAP = 5  # a map up to this side is drawn whole, to show where the cells stand
_ECHO_FILL = "FFFCE8"

Placed = Callable[[str, Style, int, int], object]  # puts a cell to fill in: its name, style, row and column


@dataclass(frozen=True)
class Panels:
    kit: Kit
    question: Question
    number: int
    numbers: Numbers
    picture: Block  # its unused cells are shown too, since they give nothing away
    typed: Mapping[str, Area]  # earlier answers, once the pages are laid out
    placed: Placed

    def box(self) -> Box:
        """Long lists run across, one under the other. All else stands in one line."""
        question, kit = self.question, self.kit
        strips, line = [], []
        for sign, block in question.task.shown:
            grid = _spanned(block, question.shown[block])
            if len(block.shape) < 3 and len(grid) > FEW:
                strips.append((sign, block, [cell for (cell,) in grid]))
            else:
                line.append((sign, self._panel(block, grid)))
        if question.rest is not None:
            rest = self._cell(question.rest, question.task.target)
            line.append(("+", self._captioned(question.task.target.role, kit.words("exercise.rest"), rest)))
        line.append((question.task.sign, self._result()))
        boxes = [
            beside(kit.operator(sign, box), box) if at or strips else box
            for at, (sign, box) in enumerate(line)
        ]
        return above(*(self._strip(*strip) for strip in strips), beside(*boxes), centred=True)

    def _strip(self, sign: str, block: Block, cells: list[Cell]) -> Box:
        kit = self.kit
        row = self._row(block, cells)
        caption = kit.caption(block.role, self._caption(block), kit.across(170), row.heights)
        return beside(kit.operator(sign, Box(row.heights, 1, cores=((0, 1),))), caption, row)

    def _panel(self, block: Block, grid: list[list[Cell]]) -> Box:
        cells = above(*(self._row(block, row) for row in grid))
        return self._captioned(
            block.role, self._caption(block), cells, self._label(block, self.question.shown[block])
        )

    def _result(self) -> Box:
        kit, question = self.kit, self.question
        target, style = question.task.target, TYPED.but(size=self._size + 1, shrink=True)

        def cell(at: Cell) -> Box:
            if at not in question.cells:
                return self._unused(target, at)
            return Box((kit.cell_height,), 1, partial(self.placed, question.cells[at], style))

        cells = above(*(beside(*map(cell, row)) for row in _spanned(target, question.cells)))
        caption = f"{kit.words('exercise.tag', number=self.number)} {self._caption(target)}"
        return self._captioned("typed", caption, cells, self._label(target, question.cells))

    def _captioned(self, role: str, text: str, cells: Box, label: str = "") -> Box:
        kit = self.kit
        caption = kit.caption(role, text, cells.width, [max(CAPTION, kit.cell_height)])
        name = (
            kit.cell(label, SMALL.but(valign="top", shrink=True), [20], caption.width) if label else space()
        )
        cells = Box(cells.heights, cells.width, cells.draw, ((0, len(cells.heights)),))
        return above(caption, cells, name, centred=True)

    def _caption(self, block: Block) -> str:
        task, names = self.question.task, self.kit.names
        if (
            block is task.stage.parts.blocks.get("delta") and block.part == "back"
        ):  # no activation stands between
            return f"{self.kit.words('block.delta')} δ"
        return names.caption(task.called.get(block, block))

    def _label(self, block: Block, cells: Mapping[Cell, object]) -> str:
        """Which map, filter or unit these cells belong to, if it is one."""
        lasts = {cell[-1] for cell in cells if cell}
        if len(lasts) != 1 or block.shape[-1] == 1 or block in self.question.task.called:
            return ""
        return self.kit.names.entries(block)[lasts.pop()]

    def _row(self, block: Block, cells: list[Cell]) -> Box:
        shown = self.question.shown[block]
        return beside(
            *(self._cell(shown[at], block) if at in shown else self._unused(block, at) for at in cells)
        )

    @property
    def _size(self) -> int:
        return round(min(self.kit.cell_height * 0.42, (self.kit.cell_width - 6) / 3.4))

    def _cell(self, term: Term, block: Block) -> Box:
        style = Style(size=self._size, colour=THEME.text, border=colour(block.role), shrink=True)
        if isinstance(term, float):
            shades = (
                THEME.ink
                if block is self.picture and term > 0
                else THEME.positive
                if term > 0
                else THEME.negative
            )
            return self._square(
                term, style.but(bold=True, fill=shades[int(abs(term) >= 0.5)] if term else None)
            )
        return self._square(partial(self._echo, term), style.but(fill=_ECHO_FILL, italic=True, bold=True))

    def _echo(self, term: Term) -> Live:
        """An earlier answer, or until there is one, its question's tag."""
        (name,) = blanks(term)
        own, negated = self.typed[name].cell(), term != name
        tag = "−" * negated + self.kit.words("exercise.tag", number=name)
        return function(
            "IF", tag, function("ISNUMBER", False, own), Live("-" * negated + own.formula, ""), tag
        )

    def _unused(self, block: Block, at: Cell) -> Box:
        number = float(self.numbers[block][at]) if block is self.picture else None
        return self._square(number, Style(size=self._size - 2, colour=THEME.zero, border=THEME.rule))

    def _square(self, content: Text, style: Style) -> Box:
        return self.kit.cell(content, style, [self.kit.cell_height], 1)


def _spanned(block: Block, cells: Mapping[Cell, object]) -> list[list[Cell]]:
    """Rows of cells that hold the given ones: the whole map or list if it is small."""
    if not block.shape:
        return [[()]]
    low, high = np.min(list(cells), 0).tolist(), (np.max(list(cells), 0) + 1).tolist()
    if len(block.shape) == 1:
        return [[(at,)] for at in (range(block.size) if block.size <= FEW else range(low[0], high[0]))]
    if len(block.shape) == 2:  # a row of weights stands upright too, beside the list that it meets
        return [[(row, column)] for row in range(low[0], high[0]) for column in range(low[1], high[1])]
    if max(block.shape[:2]) <= _WHOLE_MAP:
        low[:2], high[:2] = (0, 0), block.shape[:2]
    return [[(row, column, *low[2:]) for column in range(low[1], high[1])] for row in range(low[0], high[0])]
