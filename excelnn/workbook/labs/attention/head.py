"""An attention layer as these sheets speak of it: the sentence's last word asks, and the others answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from excelnn.layout.lighting import on_cell
from excelnn.layout.page import Page
from excelnn.layout.sentence import Sentence
from excelnn.layout.shading import CHOSEN
from excelnn.maths.blocks import Block, Expr, call, const, operands
from excelnn.maths.layers.attention import AttentionParts, attention_parts
from excelnn.maths.stage import Stage
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.live import (
    IF,
    Live,
    join,
    live,
    place_of_largest,
    rounded,
)

_HIDDEN = -1e9  # below all that is compared


def largest(page: Page, numbers: Sequence[Live]) -> Live:
    """Its place, from 0. Of equals the first, since programs differ in the last digits."""
    cells = page.work_list([rounded(each * 1e6, 5) for each in numbers]).all
    return page.work(place_of_largest(cells) - 1)


def last_place(book: LessonBook, number: Callable[[int], Live]) -> Live | int:
    """Of a sentence's words, given by their numbers, before any padding."""
    places = range(1, book.network.sample.size)
    if not book.lesson.model.is_padded:
        return len(places)
    return book.work(sum((IF(number(at) > 0, 1, 0) for at in places), live(0)))


@dataclass
class Head:
    """The layer must have just one."""

    book: LessonBook
    stage: Stage
    sentence: Sentence

    @cached_property
    def parts(self) -> AttentionParts:
        parts = attention_parts(self.stage)
        assert parts
        return parts

    @property
    def places(self) -> range:
        return range(self.sentence.length)

    @cached_property
    def last(self) -> Live | int:
        return last_place(self.book, self.sentence.number)

    @property
    def asker(self) -> Live:
        return self.sentence.word(self.last)

    def table_of(self, block: Block) -> Block:
        """The weights that make a block."""
        return next(each for each in operands(block.expr or block) if each.role == "weight")

    def row(self, page: Page, block: Block, place: int | Live | None = None) -> list[Live]:
        """That of one word; else, of the last."""
        place = self.last if place is None else place
        return [page.cell(block, 0, place, at) for at in range(block.shape[-1])]

    def spelled(self, page: Page, block: Block, place: int | Live | None = None) -> Live:
        return page.spelled(self.row(page, block, place))

    def if_seen(self, place: int, content: Live, otherwise: float | str = "") -> Live:
        """Padding is none of the words that the last one can see."""
        return IF(self.last >= place, content, otherwise) if isinstance(self.last, Live) else content

    def listed(self, page: Page, each: Callable[[int], Live], between: str) -> Live:
        return join(*(page.work(self.if_seen(at, join(between * (at > 0), each(at)))) for at in self.places))

    def best(self, page: Page, numbers: Sequence[Live]) -> Live:
        """The place of the word with the highest of these."""
        return largest(page, [self.if_seen(at, each, _HIDDEN) for at, each in enumerate(numbers)])

    def outline(self, page: Page, block: Block, place: Live) -> None:
        """The cell in which the last word looks at this one."""
        area = page.area(block)
        page.shown[area].lights.append((on_cell(page, area, [0, self.last, place]), CHOSEN))

    def only_row(self, page: Page, place: Live | int) -> Expr:
        """A factor of 1 in one word's row, and of 0 in the others."""
        rows = const(np.array(self.places)[:, np.newaxis])
        return call("IF", call("=", page.as_block(live(place)), rows), 1, 0)
