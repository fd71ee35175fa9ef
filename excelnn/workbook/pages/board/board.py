"""The pieces of the sheets on words and on memory: small tables, the names around them, and written sums."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space, text_width
from excelnn.layout.choice import Coordinate
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.figures import Figure
from excelnn.layout.lighting import within
from excelnn.layout.shading import CHOSEN, Light
from excelnn.layout.theme import PANEL, SMALL, STRONG, THEME, banner, marked
from excelnn.maths.axes import Axis, indices
from excelnn.maths.blocks import Block, joined
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.grid import Area, address
from excelnn.xlsx.live import (
    ABS,
    AND,
    Live,
    factor,
    join,
    largest_size,
    readable,
    rounded,
    separated,
)
from excelnn.xlsx.style import Accent

HEAD, CAPTION, TWO_LINES = 20, 26, 42  # pixels
NOTHING, APART = space(), space(width=1)
WORD = STRONG.but(size=14, align="center", shrink=True)
_SLIGHT = '"≈0";"≈0";0'
_NAME = SMALL.but(size=11, colour=THEME.text, shrink=True)


Corners = tuple[list[Coordinate], list[Coordinate]]  # the first and last cell of a rectangle
Lit = Callable[[], Iterable[Corners]]


def one_cell(*at: Coordinate) -> Corners:
    return list(at), list(at)


def row_of(block: Block, at: int) -> Block:
    return Block("row", block.role, block.axes[1:], block.at(at, *indices(block.axes[1:])))


def _without_powers(area: Area, places: int, lights: list[Light]) -> list[Light]:
    """What is too small for the decimals reads ≈0: among chances, 2E-05 only distracts."""
    cell = Live(address(area.top, area.left), 0)
    slight = AND(ABS(cell) > 0, ABS(cell) < float(f"5e-{places + 1}"))
    both = [(AND(slight, lit), accent._replace(number_format=_SLIGHT)) for lit, accent in lights]
    return [*both, *lights, (slight, Accent(number_format=_SLIGHT))]


class Board:
    note_style = PANEL.but(size=12)

    def __init__(self, book: LessonBook, draft: PageDraft) -> None:
        self.book, self.draft, self.page, self.network = book, draft, draft.page, book.network
        self.words, self.say, self.row = book.words, book.say, draft.cell_height
        self.sentences = len(book.history.held)

    def figure(self, block: Block, places: int = 2) -> Figure:
        return Figure(self.draft, block).arranged(across=True).styled(decimals=places)

    def numbers(
        self,
        block: Block,
        places: int = 2,
        *,
        scale: Block | float | None = None,
        lit: Lit = tuple,
    ) -> Box:
        """`scale` gives the number that has the strongest colour. What is `lit` is outlined."""

        def finish(area: Area) -> None:
            shown = self.page.shown[area]
            outlined = [(within(self.page, area, *corners), CHOSEN) for corners in lit()]
            shown.lights, shown.decimals = _without_powers(area, places, outlined), None
            if isinstance(scale, Block):
                shown.largest = self.page.work(largest_size(self.page.area(scale).all))

        largest = None if isinstance(scale, Block) else scale
        return self.figure(block, places).styled(largest=largest).then(finish).cells()

    def stacked(self, lists: Sequence[Block]) -> Block:
        """One table, with a row for each."""
        axes = (Axis("sample", len(lists)), *lists[0].axes)
        row, entry = indices(axes)
        rows = (block.at(np.where(row == at, entry, -1)) for at, block in enumerate(lists))
        return Block("stacked", lists[0].role, axes, joined(rows))

    def largest(self, block: Block) -> int:
        """The place, from 0, of the clearest example in the block's first row."""
        return int(np.abs(np.atleast_2d(self.draft.canvas.numbers(block))[0]).argmax())

    def heads(self, axis: Axis) -> Box:
        names = self.book.names.labels(axis)
        return beside(*(self.draft.cell(name, _NAME.but(size=10.5), [HEAD], 1) for name in names))

    def headed(self, block: Block, cells: Box) -> Box:
        return above(self.heads(block.axes[-1]), cells)

    def names(self, texts: Iterable[Text], width: int = 1, *, strong: bool = False) -> Box:
        """One beside each row."""
        style = WORD.but(size=13) if strong else _NAME.but(size=12)
        return above(*(self.draft.cell(text, style, [self.row], width) for text in texts))

    @property
    def word_width(self) -> int:
        """In columns."""
        return self.draft.across(text_width(self.book.vocabulary.widest, _NAME) * 0.8)

    def vocabulary(self) -> Box:
        return self.names(self.book.vocabulary.words, self.word_width)

    def caption(self, role: str, text: str, width: int, height: int = CAPTION) -> Box:
        style = banner(role, 11).but(border="FFFFFF")
        style = style if height > CAPTION else style.but(shrink=True)
        # Before an operator, the role's mark would read as another.
        return self.draft.cell(text if text[0] in "×=" else marked(role, text), style, [height], width)

    def captioned(self, role: str, text: str, box: Box, height: int = CAPTION) -> Box:
        return above(self.caption(role, text, box.width, height), box)

    def sign(self, text: Text, heights: Sequence[int], width: int = 1, size: int = 18) -> Box:
        style = SMALL.but(size=size, bold=True, wrap=size < 14, shrink=size >= 14)
        return self.draft.cell(text, style, heights, width)

    def level(self, box: Box, *heights: int) -> Box:
        """Lowered by these rows."""
        return above(space(heights), box)

    def note(self, text: Text, lines: int = 1, width: int = 0, size: float = 12) -> Box:
        return self.draft.cell(text, PANEL.but(size=size), [8 + 21 * lines], width or self.draft.columns)

    def chooser(self, title: str, first: int, last: int, value: int) -> tuple[Box, Callable[[], Live]]:
        control, chosen = self.draft.chooser(value, counting_to(last, first), [self.draft.label_row + 6], 190)
        return self.draft.titled(title, control, THEME.spotlight), chosen

    def spelled(self, number: Live, places: int = 2) -> Live:
        return self.page.work(readable(self.page.work(rounded(number, places)), places))

    def percent(self, share: Live, places: int = 1) -> Live:
        return join(self.spelled(share * 100, places), "%")

    def term(self, number: Live, places: int = 2) -> Live:
        return self.page.work(factor(self.page.work(rounded(number, places)), places))

    def products(self, pairs: Iterable[tuple[Live, Live]], places: tuple[int, int] = (2, 2)) -> Live:
        return separated(
            " + ",
            (join(self.term(left, places[0]), "×", self.term(right, places[1])) for left, right in pairs),
        )
