"""The network worked out again on one of the typed sentences: with other weights, or with a part changed."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

from excelnn.maths.axes import Axis, indices
from excelnn.maths.blocks import Block, Expr, Ints
from excelnn.maths.what_if import what_if
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.live import Live

Change = Callable[["Rerun"], Expr]  # what a block becomes


class Rerun:
    def __init__(
        self, book: LessonBook, number: int, instead: Mapping[Block, Block] = {}, order: Sequence[int] = ()
    ) -> None:
        """`number` counts the sentences from 0. `order` gives the place from which each word is taken."""
        self.book, self.number, self._instead = book, number, instead
        self._order = order or range(book.network.sample.size)
        self.sentence = book.sentence_of(self.word_number)

    @cached_property
    def _twins(self) -> dict[Block, Block]:
        sample, answer = self.book.network.sample, self.book.network.answer
        return {
            sample: self._as_typed(sample, self._order),
            answer: self._as_typed(answer, *indices(answer.axes)),
            **self._instead,
        }

    def _as_typed(self, block: Block, *at: Sequence[int] | Ints) -> Block:
        every = Block("typed", "input", (*block.axes, Axis("sample", len(self.book.history.held))))
        self.book.canvas.keep(every, self.book.typed[block])
        return replace(block, expr=every.at(*at, self.number))

    def __getitem__(self, block: Block) -> Block:
        """The twin of one of the network's blocks."""
        self._twins |= what_if(block, self._twins)
        return self._twins.get(block, block)

    def word_number(self, place: int) -> Live:
        return self.book.typed[self.book.network.sample].cell(self._order[place], self.number)

    def answer(self, *place: int | Live) -> Live:
        """The number of the word that should follow."""
        return self.book.typed[self.book.network.answer].cell(*place, self.number)

    def changed(self, changes: Mapping[Block, Change]) -> "Rerun":
        """They are made in turn, so each sees those before it. What comes earlier is worked out only once."""
        other = copy(self)
        for block, change in changes.items():
            output = other[self.book.network.output]
            twins = what_if(output, {other[block]: replace(block, expr=change(other))})
            other._twins = {original: twins.get(twin, twin) for original, twin in other._twins.items()}
        return other
