"""The map: each word at the place that its two numbers give it."""

from collections.abc import Sequence
from functools import cached_property

from excelnn.layout.boxes import Box, beside, text_width
from excelnn.layout.traces import Point, line
from excelnn.workbook.labs.words.labelling import Labelling
from excelnn.workbook.pages.board.board import WORD, Board
from excelnn.xlsx.charts import ChartAxis, Trace, Traces
from excelnn.xlsx.live import MAX, MIN, Live

_HEIGHT, _AXES = 470, 80  # pixels of the chart, and of that which its numbers and titles take
_ROOM = 2.7  # times the words' reach: how long a program makes an axis, at most


class WordChart:
    """To the right of `left`."""

    def __init__(self, board: Board, left: Box) -> None:
        self._board, self._page, self._left, draft = board, board.page, left, board.draft
        (self._table,) = board.network.chain[0].weights
        self._width = max(draft.columns - left.width, draft.across(_HEIGHT))

    def box(self, traces: Traces) -> Box:
        board, left = self._board, self._left

        def steadied() -> list[Trace]:
            """Two unseen corners keep the axes still while the dots move, and follow any edit."""
            ends = self._page.work_list([-self.reach, self.reach]).all
            return [*traces(), Trace(ends, ends, "FFFFFF", 0, 2)]

        across, up = map(ChartAxis, board.book.names.labels(self._table.axes[1]))
        return beside(left, board.draft.chart_beside(left, self._width, _HEIGHT, across, up, steadied))

    @cached_property
    def reach(self) -> Live:
        """How far from 0 any word comes, in the whole run."""
        run, now = self._board.book.long["steps"][self._table].all, self._page.area(self._table).all
        return self._page.work(MAX(MAX(run), -MIN(run), MAX(now), -MIN(now), 0.001))

    def place(self, word: int | Live) -> Point:
        x, y = (self._page.work(self._page.cell(self._table, word, at)) for at in range(2))
        return x, y

    def dots(self, places: Sequence[Point], colour: str) -> Trace:
        return line(self._page, places, colour, 0, dot=10, rim="FFFFFF")

    def names(
        self, places: Sequence[Point], names: Sequence[Live], widest: str, raised: int = 0
    ) -> list[Trace]:
        sides = self._width * self._board.draft.cell_width, _HEIGHT
        across, up = (self._page.work(self.reach * (_ROOM / (pixels - _AXES))) for pixels in sides)
        return Labelling(self._page, (across, up), text_width(widest, WORD), raised).traces(places, names)
