"""The way back: a nudge to an early memory is felt at the end, and so the delta goes back through time."""

from dataclasses import replace

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.maths.blocks import Block, const
from excelnn.maths.times import raised_at_any_time
from excelnn.maths.what_if import per_nudge
from excelnn.workbook.labs.rnn.times import Times
from excelnn.workbook.pages.board.board import HEAD, Corners, Lit
from excelnn.workbook.pages.board.nudging import Nudging, Trial
from excelnn.xlsx.live import IF, Live


class WayBack:
    """The first unit's memory is nudged, at a time that the student chooses."""

    def __init__(self, times: Times, last_time: int, opens_on: int = 1) -> None:
        self.times, self.board, self.page = times, times.board, times.page
        self.nudging = Nudging(self.board)
        chooser, self._time = self.board.chooser(times.words("times.which"), 1, last_time, opens_on)
        self._controls = beside(chooser, self.nudging.control, gap=1)
        self._of_memories = [times.stage.deltas[memory] for memory in times.memories]
        self._every = self.board.stacked(self._of_memories)

    def _raised(self, time: Block, size: Block) -> dict[Block, Block]:
        times = self.times
        return raised_at_any_time(times.network.loss, times.memories, (time - 1) * times.units.size + 1, size)

    def _trial(self) -> Trial:
        times, time = self.times, self._time()
        label = self.board.say("times.cell", unit=times.unit(), time=time, word=times.word(time - 1))
        return Trial(label, self._chosen(), self.page.cell(self._every, time - 1, 0))

    def _chosen(self) -> dict[Block, Block]:
        return self._raised(self.page.as_block(self._time()), self.nudging.size)

    def _lit(self, at: int, later: int = 0, units: int = 1) -> Lit:
        """The first units of this time, if it is so much later than the chosen one."""

        def corners() -> list[Corners]:
            return [([0], [self.page.work(IF(self._time().equals(at + 1 - later), units - 1, -1))])]

        return corners

    def ripple(self) -> Box:
        # Which time is chosen is known only once the chooser has its place.
        one = Block("number", "input", (), const(1))
        chain = replace(
            self._moves(self._raised(one, one), one),
            draw=lambda row, column: self._moves(self._chosen(), self.nudging.size).draw(row, column),
        )
        found = self.board.note(self.times.words("time_nudge.found"), 3)
        return above(self._controls, chain, found, gap=16, centred=True)

    def _moves(self, twins: dict[Block, Block], size: Block) -> Box:
        """Each memory and the loss: before the nudge, after it, and how far they moved."""
        times, board, loss = self.times, self.board, self.times.network.loss
        stops, onward = [*times.memories, loss], board.sign("→", [board.row])

        def moves(block: Block) -> Block:
            return replace(block, expr=per_nudge(twins[block] - block, size))

        def row(key: str, blocks: list[Block], places: int) -> Box:
            first, *others = (
                board.numbers(each, places, scale=1, lit=self._lit(at))
                if each.axes
                else board.numbers(each, places + 1)
                for at, each in enumerate(blocks)
            )
            return times.row(beside(times.named("forward", f"time_nudge.{key}"), first), others, onward)

        named = board.sign(times.words("time_nudge.loss"), [HEAD], size=14)
        return above(
            times.heads(times.lead - 1),
            beside(times.unit_heads(times.lead - 1), named, gap=1),
            row("before", stops, 5),
            row("after", [twins[each] for each in stops], 5),
            space([10]),
            row("moved", list(map(moves, stops)), 2),
        )

    def through_time(self) -> Box:
        times, board, words = self.times, self.board, self.times.words
        tall = [board.row] * 3

        def column(at: int) -> Box:
            memory = times.memories[at]
            return above(
                board.numbers(self._of_memories[at], 3, scale=self._every, lit=self._lit(at)),
                board.numbers(replace(memory, expr=1 - memory * memory), 3, scale=1),
                board.numbers(
                    times.stage.deltas[times.sums[at]],
                    3,
                    scale=self._every,
                    lit=self._lit(at, 1, memory.size),
                ),
            )

        names = above(*(times.named("delta", f"time_back.{key}") for key in ("memory", "slope", "sum")))
        first, *others = map(column, times.all)
        start, *memories = (board.numbers(each, 3, scale=1) for each in times.memories)
        chain = above(
            times.heads(times.lead - 1),
            times.unit_heads(times.lead - 1),
            times.row(beside(times.named("forward", "times.memory"), start), memories),
            space([6]),
            times.row(
                beside(names, first),
                others,
                board.sign(words("time_back.over"), tall, size=11),
                board.sign(words("time_back.from_guess"), tall[:1], 2, 11),
            ),
        )
        weights = times.weights(times.from_memory, lambda: [([0, 0], [0, times.units.size - 1])])
        written = board.draft.cell(
            self._written, board.note_style, weights.heights, board.draft.columns - weights.width
        )
        measured = above(self._controls, self.nudging.table([self._trial]), gap=3)
        return above(measured, chain, beside(weights, written), gap=8, centred=True)

    def _written(self) -> Live:
        times, board, page, time = self.times, self.board, self.page, self._time()
        pairs = [
            (page.cell(times.from_memory, 0, at), page.cell(times.deltas, time, at))
            for at in range(times.units.size)
        ]
        return board.say(
            "time_back.written",
            time=time,
            later=time + 1,
            unit=times.unit(),
            arriving=board.term(page.cell(self._every, time, 0), 3),
            memory=board.term(page.cell(times.history, time, 0), 3),
            passed=board.spelled(page.cell(times.deltas, time, 0), 3),
            sum=board.products(pairs, (2, 3)),
            delta=board.spelled(page.cell(self._every, time - 1, 0), 3),
        )
