"""The recurrent layer's blocks, and rows that set its times side by side."""

from collections.abc import Iterable
from functools import partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.maths.axes import indices
from excelnn.maths.blocks import Block
from excelnn.maths.layers.simple_rnn import loop_parts
from excelnn.workbook.pages.board.board import APART, HEAD, NOTHING, WORD, Board, Lit
from excelnn.xlsx.live import Live

_WORD = 28  # pixels


class Times:
    def __init__(self, board: Board) -> None:
        self.board, self.draft, self.page, self.network = board, board.draft, board.page, board.network
        self.words, self.stage = board.words, self.network.chain[1]
        self.from_word, self.from_memory, self.bias = self.stage.weights
        parts, self.x = loop_parts(self.stage), self.stage.input
        assert parts
        self.sums, self.memories, self.history, self.deltas = parts
        self.positions, self.units = self.history.axes
        self.all = range(self.positions.size)

        time, unit = indices(self.history.axes)
        self.befores = Block("befores", "forward", self.history.axes, self.history.at(time - 1, unit))
        self.lead = self.draft.across(130)

    def word(self, time: int | Live) -> Live:
        return self.board.book.sentence.word(time)

    def unit(self) -> str:
        """The first, which serves as the example."""
        return self.board.book.names.labels(self.units)[0]

    def weights(self, block: Block, lit: Lit = tuple) -> Box:
        """With the names of its rows and columns."""
        board, names = self.board, self.board.book.names
        table = board.headed(block, board.numbers(block, lit=lit))
        if block is not self.bias:
            table = beside(board.level(board.names(names.labels(block.axes[0])), HEAD), table)
        keys = "times.from_word", "times.from_memory", "times.bias"
        return board.captioned("weight", self.words(keys[list(self.stage.weights).index(block)]), table)

    def row(self, lead: Box, boxes: Iterable[Box], between: Box = APART, end: Box = NOTHING) -> Box:
        """A box for each time, with `between` before each."""
        return beside(lead, *(each for box in boxes for each in (between, box)), end)

    def named(self, role: str, key: str) -> Box:
        """What a row of numbers is."""
        return self.board.caption(role, self.words(key), self.lead, self.board.row)

    def heads(self, lead: int, width: int = 0) -> Box:
        width, draft = width or self.units.size, self.draft
        times = (
            above(
                self.board.sign(self.words("name.time", number=at + 1), [HEAD], width, 11),
                draft.cell(partial(self.word, at), WORD, [_WORD], width),
            )
            for at in self.all
        )
        return self.row(space(width=lead), times)

    def unit_heads(self, lead: int) -> Box:
        return self.row(space(width=lead), [self.board.heads(self.units)] * len(self.all))
