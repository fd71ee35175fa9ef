"""A weight is used at every time, so its gradient has a share from each. First measured, then for all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import Text
from excelnn.layout.theme import THEME
from excelnn.maths.axes import indices
from excelnn.maths.blocks import Block, Expr
from excelnn.maths.what_if import what_if
from excelnn.workbook.labs.rnn.times import Times
from excelnn.workbook.pages.board.board import APART, NOTHING, WORD, Corners, one_cell, row_of
from excelnn.workbook.pages.board.nudging import Nudging, Trial
from excelnn.xlsx.live import IF, Live, join

_INPUT = WORD.but(size=12, bold=False)


class OneWeight:
    """They are counted row by row, first the word's weights and then the memory's."""

    def __init__(self, times: Times) -> None:
        self.times, self.board, self.page = times, times.board, times.page
        self.nudging, self._tables = Nudging(self.board), (times.from_word, times.from_memory)
        count = sum(table.size for table in self._tables)
        self._chooser, self._number = self.board.chooser(times.words("time_sum.which"), 1, count, 1)

    @cached_property
    def _unit(self) -> Live:
        return self.page.work((self._number() - 1) % self.times.units.size)

    @cached_property
    def _rows(self) -> list[Live]:
        """In each of the two tables. It lies outside the one that does not have the weight."""
        row = self.page.work((self._number() - 1) // self.times.units.size)
        return [row, self.page.work(row - self._tables[0].shape[0])]

    def _either(self, blocks: Sequence[Block], at: Callable[[Live], Sequence[Live | int]]) -> Live:
        """From the block that belongs to the chosen weight's table, `at` a place given by its row."""
        of_word, of_memory = (
            self.page.cell(each, *at(row)) for each, row in zip(blocks, self._rows, strict=True)
        )
        return self.page.work(IF(self._rows[1] < 0, of_word, of_memory))

    @cached_property
    def _raised(self) -> dict[Block, Block]:
        found: dict[Block, Block] = {}
        for table, row in zip(self._tables, self._rows, strict=True):
            inside = IF(row < 0, 0, IF(row < table.shape[0], self._unit * table.shape[0] + row + 1, 0))
            found |= self.nudging.raised(table, inside)
        return found

    def _factors(self, at: int) -> tuple[Live, Live, Live]:
        """At one time: the weight's input, its sum's delta, and their product."""
        given = self._either((self.times.x, self.times.befores), lambda row: (at, row))
        delta = self.page.cell(self.times.deltas, at, self._unit)
        return given, delta, given * delta

    @cached_property
    def _gradient(self) -> Live:
        gradients = [self.times.network.gradients[table] for table in self._tables]
        return self._either(gradients, lambda row: (row, self._unit))

    def _at_one_time(self, at: int) -> Trial:
        """Only this time's sum is given the raised weight, and the memory before it stays as it was."""
        total, before = self.times.sums[at], self.times.memories[:at]
        twin = what_if(total, self._raised | {each: each for each in before})[total]
        label = self.board.say("time_sum.only", time=at + 1, word=self.times.word(at))
        return Trial(label, {total: twin}, self._factors(at)[2])

    def _name(self) -> Live:
        names, listed = self.board.book.names, self.page.work_list
        sources = listed([name for table in self._tables for name in names.labels(table.axes[0])])
        ends = {
            "source": sources.cell(self._rows[0]),
            "unit": listed(names.labels(self.times.units)).cell(self._unit),
        }
        return IF(
            self._rows[1] < 0, *(self.board.say(f"time_sum.of_{key}", **ends) for key in ("word", "memory"))
        )

    def sheet(self) -> Box:
        times, board, draft = self.times, self.board, self.board.draft
        trials: list[Callable[[], Trial]] = [partial(self._at_one_time, at) for at in times.all]
        trials.append(lambda: Trial(board.say("time_sum.every"), self._raised, self._gradient))

        def lit(table: int) -> list[Corners]:
            return [one_cell(self._rows[table], self._unit)]

        weights = beside(
            *(times.weights(table, partial(lit, at)) for at, table in enumerate(self._tables)), gap=1
        )
        name = draft.cell(self._name, board.note_style, weights.heights, draft.columns - weights.width - 1)
        top = above(beside(self._chooser, self.nudging.control, gap=1), beside(weights, name, gap=1), gap=4)
        return above(top, self.nudging.table(trials), self._rule(), gap=8, centred=True)

    def _rule(self) -> Box:
        times, board = self.times, self.board

        def number(text: Text) -> Box:
            return board.draft.cell(text, WORD.but(size=12, border=THEME.rule), [26], 2)

        def factor(at: int, which: int) -> Live:
            return board.spelled(self._factors(at)[which], 3)

        def row(which: int, role: str, key: str, between: Box = APART, end: Box = NOTHING) -> Box:
            first, *others = (number(partial(factor, at, which)) for at in times.all)
            lead = board.caption(role, times.words(f"time_sum.{key}"), times.lead)
            return times.row(beside(lead, first), others, between, end)

        total = beside(board.sign("=", [26], size=14), number(lambda: board.spelled(self._gradient, 3)))
        named = beside(space(width=1), board.caption("gradient", times.words("block.gradient"), 2))
        heads = (board.sign(times.words("name.time", number=at + 1), [20], 2, 11) for at in times.all)
        return above(
            times.row(space(width=times.lead - 1), heads),
            row(0, "forward", "input"),
            row(1, "delta", "delta", end=named),
            row(2, "delta", "share", board.sign("+", [26], size=14), total),
        )


def all_weights(times: Times) -> Box:
    board, width = times.board, times.units.size + 1
    deltas = [row_of(times.deltas, at) for at in times.all]

    def multiplier(given: Block, *at: int) -> Live:
        return join(board.spelled(times.page.cell(given, *at)), " ×")

    def line(weights: Block, given: Block | None, key: str) -> Box:
        gradient, heights = times.network.gradients[weights], [board.row] * (weights.shape[0] if given else 1)
        shares, boxes = list[Block](), list[Box]()
        for at, delta in enumerate(deltas):
            expr: Expr = delta
            beside_it = space(width=1)
            if given:
                inputs, (row, unit) = row_of(given, at), indices(weights.axes)
                expr = inputs.at(row) * delta.at(unit)
                cells = (partial(multiplier, given, at, entry) for entry in range(inputs.size))
                beside_it = above(*(board.draft.cell(cell, _INPUT, [board.row], 1) for cell in cells))
            shares.append(replace(gradient, name="share", expr=expr))
            boxes.append(beside(beside_it, board.numbers(shares[-1], 3, scale=gradient)))
        total = replace(gradient, name="total", expr=sum(shares[1:], shares[0]))
        lead = board.draft.cell(times.words(key), board.note_style.but(size=10.5), heights, times.lead)
        end = beside(board.sign("=", heights), board.numbers(total, 3))
        return times.row(beside(lead, boxes[0]), boxes[1:], board.sign("+", heights), end)

    first, *others = (beside(space(width=1), board.numbers(each, 3, scale=times.deltas)) for each in deltas)
    named = beside(
        space(width=1), board.caption("gradient", times.words("block.gradient"), width - 1, board.row)
    )
    return above(
        times.heads(times.lead - 1, width),
        times.row(beside(times.named("delta", "time_gradients.delta"), first), others, end=named),
        line(times.from_word, times.x, "time_gradients.from_word"),
        line(times.from_memory, times.befores, "time_gradients.from_memory"),
        line(times.bias, None, "time_gradients.bias"),
        board.note(times.words("time_gradients.then"), 2),
        gap=10,
    )
