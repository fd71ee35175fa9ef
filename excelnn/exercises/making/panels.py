"""A question as a sum of pictures: the part of each block that it needs, with operators between them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from string import ascii_lowercase

from excelnn.exercises.making.questions import Question
from excelnn.exercises.making.tasks import equation_of
from excelnn.exercises.terms import Term, blanks
from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import SMALL, THEME, TYPED, colour
from excelnn.maths.blocks import Block, Floats
from excelnn.maths.tasks import FEW, CellIndex
from excelnn.words import Words
from excelnn.xlsx.live import Live, function
from excelnn.xlsx.style import Style

_SMALLEST = 10  # points, which make 8 at the least zoom
_WHOLE_MAP = 5  # a map up to this side is drawn whole, to show where the cells stand
_ECHO_FILL = "FFFCE8"
_BLANK_BORDER = "7A6200"  # dark enough for a grey printer

PutCell = Callable[[CellIndex, int, int, int], object]  # is given a block's cell, a width, row and column
CellRows = list[list[CellIndex]]


@dataclass(frozen=True)
class Panels:
    draft: PageDraft
    question: Question
    number: int
    sample: Floats  # its unused cells are shown too, since they give nothing away
    typed: dict[str, Live]  # takes the cells to fill in, by name
    as_numbers: Mapping[str, Live]  # those of earlier questions, once the pages are laid out

    def box(self) -> Box:
        """Long lists run across, one under the other. All else stands in one line."""
        question, draft = self.question, self.draft
        strips, line = [], []
        for sign, block in equation_of(question.task).terms:
            grid = _spanned(block, question.shown[block])
            if len(grid[0]) == 1 and len(grid) > FEW:
                strips.append(self._strip(sign, block, [cell for (cell,) in grid]))
            else:
                line.append((sign, self._panel(block, grid)))
        if (rest := question.rest) is not None:
            target = question.task.target
            put = partial(self._operand, target, {(): rest})
            line.append(("+", self._captioned(target.role, draft.words("exercise.rest"), [[()]], put)))
        line.append((equation_of(question.task).sign, self._result()))
        level = Box((), 0, operator_rows=((1, min(box.operator_rows[0][1] for _, box in line)),))
        boxes = [
            beside(draft.operator(sign, level), box) if at or strips else box
            for at, (sign, box) in enumerate(line)
        ]
        return above(*strips, space([8] if strips else []), beside(*boxes), centred=True)

    def _strip(self, sign: str, block: Block, cells: list[CellIndex]) -> Box:
        draft = self.draft
        row = self._cells([cells], partial(self._operand, block, self.question.shown[block]), 1)
        caption = draft.caption(block.role, self._caption(block), draft.across(170), row.heights)
        return beside(draft.operator(sign, row), caption, row)

    def _panel(self, block: Block, grid: CellRows) -> Box:
        draft, task, shown = self.draft, self.question.task, self.question.shown[block]
        put = partial(self._operand, block, shown)
        panel = self._captioned(block.role, self._caption(block), grid, put, self._label(block, shown))
        if len(grid) == 1 or block.axes != task.target.axes or block.is_picture or len(grid) < block.size:
            return panel
        if block.axes[1:]:  # its label says where the cells stand
            return panel
        return beside(
            above(space([sum(draft.caption_rows)]), draft.labels(draft.names.entries(block))), panel
        )

    def _result(self) -> Box:
        target, blanks = self.question.task.target, self.question.cells
        style = TYPED.but(size=self._size, shrink=True, border=_BLANK_BORDER, line="thick")

        def put(at: CellIndex, width: int, row: int, column: int) -> None:
            if at in blanks:
                self.typed[blanks[at]] = self.draft.page.sheet.put(row, column, None, style, (1, width))
            else:
                self._operand(target, {}, at, width, row, column)

        caption = f"{self.draft.words('exercise.tag', number=self.number)} {self._caption(target)}"
        return self._captioned("typed", caption, _spanned(target, blanks), put, self._label(target, blanks))

    def _cells(self, rows: CellRows, put: PutCell, width: int) -> Box:
        def draw(top: int, left: int) -> None:
            for row, cells in enumerate(rows, top):
                for across, at in enumerate(cells):
                    put(at, width, row, left + across * width)

        return Box((self.draft.cell_height,) * len(rows), len(rows[0]) * width, draw, ((0, len(rows)),))

    def _captioned(self, role: str, text: str, rows: CellRows, put: PutCell, label: str = "") -> Box:
        """A single column of cells grows as wide as its caption."""
        draft, across = self.draft, len(rows[0])
        caption = draft.caption(role, text, across, [sum(draft.caption_rows)])
        cells = self._cells(rows, put, caption.width if across == 1 else 1)
        name = (
            draft.cell(
                label, SMALL.but(size=11, valign="top", shrink=True), [draft.label_row + 2], caption.width
            )
            if label
            else space()
        )
        return above(caption, cells, name, centred=True)

    def _caption(self, block: Block) -> str:
        task, names = self.question.task, self.draft.names
        if block is task.stage.deltas.get(task.stage.result):  # which the next layer may have sent as it is
            block = replace(block, symbol="δ")
        return names.caption(task.called if task.called and block is task.target else block)

    def _label(self, block: Block, cells: Mapping[CellIndex, object]) -> str:
        """Which map, filter or unit these cells belong to, if it is one."""
        names = self.draft.names
        if len(block.axes) > 1 and names.network.sample.is_sequence:
            along = enumerate(zip(*cells, strict=True))
            fixed = [(axis, at[0]) for axis, at in along if block.shape[axis] > 1 == len(set(at))]
            return ", ".join(names.entry(block, axis, entry, self.sample) for axis, entry in fixed)
        lasts = {cell[-1] for cell in cells if cell}
        if (
            len(lasts) != 1
            or block.shape[-1] == 1
            or (self.question.task.called and block is self.question.task.target)
        ):
            return ""
        return names.entries(block)[lasts.pop()]

    @cached_property
    def _size(self) -> int:
        return max(round(min(self.draft.cell_height * 0.44, (self.draft.cell_width - 6) / 3.4)), _SMALLEST)

    def _operand(
        self, block: Block, shown: Mapping[CellIndex, Term], at: CellIndex, width: int, row: int, column: int
    ) -> None:
        put = partial(self.draft.page.sheet.put, row, column, size=(1, width))
        is_sample = block is self.draft.names.network.sample
        if (term := shown.get(at)) is None:
            number = self.sample.item(at) if is_sample else None
            fill = THEME.panel if number else None
            put(number, Style(max(self._size - 3, _SMALLEST), THEME.zero, fill=fill, border=THEME.rule))
            return
        style = Style(size=self._size, colour=THEME.text, bold=True, border=colour(block.role), shrink=True)
        if not isinstance(term, float):
            self.draft.canvas.later(lambda: put(self._echo(term), style.but(fill=_ECHO_FILL, italic=True)))
            return
        shades = THEME.positive if term > 0 else THEME.negative
        if is_sample and block.is_picture:
            shades, style = THEME.ink, style.but(line="medium")
        put(term, style.but(fill=shades[int(abs(term) >= 0.5)] if term else None))

    def _echo(self, term: Term) -> Live:
        """An earlier answer, or until there is one, its question's tag."""
        (name,) = blanks(term)
        own, negated = self.as_numbers[name], term != name
        tag = "−" * negated + tag_of(name, self.draft.words)
        return function(
            "IF", tag, function("ISNUMBER", False, own), Live("-" * negated + own.formula, ""), tag
        )


def tag_of(cell: str, words: Words) -> str:
    """The tag of the question that this cell belongs to."""
    return words("exercise.tag", number=cell.rstrip(ascii_lowercase))


def _spanned(block: Block, cells: Mapping[CellIndex, object]) -> CellRows:
    """Rows of cells that hold the given ones: the whole map, if it is small."""
    if not block.axes:
        return [[()]]
    along = list(zip(*cells, strict=True))
    low, high = list(map(min, along)), [max(each) + 1 for each in along]
    one_map = all(axis.spatial or high[at] - low[at] == 1 for at, axis in enumerate(block.axes))
    if not (
        block.is_picture and one_map
    ):  # a row of weights stands upright too, beside the list that it meets
        return [[cell] for cell in product(*map(range, low, high))]
    if max(block.shape[:2]) <= _WHOLE_MAP:
        low[:2], high[:2] = (0, 0), block.shape[:2]
    return [[(row, column, *low[2:]) for column in range(low[1], high[1])] for row in range(low[0], high[0])]
