"""The shown sample's loss under other weights: after the update, and with one weight moved."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from excelnn.maths.axes import listing
from excelnn.maths.blocks import Block, Expr, call, const
from excelnn.maths.evaluate import Program
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, OWN, Columns
from excelnn.workbook.size import cells, trial_count
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import Live, live
from excelnn.xlsx.sheet import Content
from excelnn.xlsx.texts import decoded

UPDATED, STEPPED, CURVE = range(3)  # the columns: all weights new; one of them new; that one moved along


class TrialSums:
    """`weights`, `gradients`, `new` and `names` are lists of all weights, which find one by its number."""

    def __init__(self, book: LessonBook) -> None:
        self._book, network = book, book.network
        self.shifts = np.linspace(-1.5, 1.5, trial_count(network) - CURVE).round(3)
        # A weight's number and change. The page that chooses them, if there is one, sets its own.
        self.choice: Callable[[], tuple[Live, Live]] = lambda: (live(1), live(0))
        book.canvas.later(lambda: self._move(*self.choice()))
        self._sheet = sheet = Columns(book, "trials", CURVE + len(self.shifts))
        self._chosen, self._shift = Block("chosen", "input", ()), Block("shift", "input", ())
        for block in (self._chosen, self._shift):
            sheet.reserve(block, np.zeros(sheet.count), [book.words(f"long.trials.{block.name}")])
        sheet.share_fixed(predicts=False)
        for block in (network.sample, network.answer, *network.dice):
            sheet.share(block, book.now[block], book.at_home(block))
        # Stand-ins, since the weights themselves differ from column to column here.
        self._unmoved = {weight: replace(weight) for weight in network.weights}
        self.weights = self._one_list(network.weights)
        self.gradients = self._one_list(network.gradients.values())
        self.new = self._one_list(network.following[each] for each in network.weights)
        names = [
            name
            for weight in network.weights
            for name in decoded(book.names.cells(weight, listing(weight.axes)))
        ]
        self.names = replace(self.weights, left=1, values=names)

    @property
    def losses(self) -> Area:
        return self._sheet.areas[self._book.network.loss]

    def _move(self, number: Live, change: Live) -> None:
        """Work out the trials, for the weight with this number."""
        book, sheet = self._book, self._sheet
        chosen: list[Content] = [0, *[number] * (sheet.count - 1)]
        shifts: list[Content] = [0, change, *self.shifts.tolist()]
        for block, contents in ((self._chosen, chosen), (self._shift, shifts)):
            row = sheet.areas[block]
            for at, content in enumerate(contents):
                row.values[at] = sheet.sheet.put(row.top, row.left + at, content, NUMBER).value
        columns = np.arange(STEPPED, sheet.count)
        for weight, stand_in in self._unmoved.items():
            numbers = sheet.places[stand_in].area.positions[0] - self.weights.top + 1
            moved = stand_in + call("IF", call("=", self._chosen, const(numbers)), self._shift, 0)
            block, new = Block("moved", "weight", weight.axes, moved), book.network.following[weight]
            values = Program([block])(sheet.values)[block]
            values[..., UPDATED] = book.now[new][..., 0]
            area = sheet.reserve(weight, values)
            sheet.copy(area.column(UPDATED), book.at_home(new))
            sheet.write(area, columns, values[..., STEPPED:], sheet.printer(moved, area), {OWN: columns})
        sheet.work_out([book.network.loss], shortcuts=self._past_earlier_layers())

    def _past_earlier_layers(self) -> dict[Block, Expr]:
        """A weight of the last layer changes nothing before it, and an IF lets programs skip that."""
        book, (*earlier, last) = self._book, self._book.network.weighted
        if not (earlier and last.input.expr):
            return {}
        unchanged = replace(last.input, expr=None)
        self._sheet.share(unchanged, book.now[last.input], book.at_home(last.input))
        is_late = call(">", self._chosen, len(self.weights.values) - cells(last.weights))
        return {last.input: call("IF", is_late, unchanged, last.input.expr)}

    def _one_list(self, blocks: Iterable[Block]) -> Area:
        book, share = self._book, self._sheet.share
        areas = [share(self._unmoved.get(each, each), book.now[each], book.at_home(each)) for each in blocks]
        values = np.concatenate([area.values.transpose(area.grid.panels).ravel() for area in areas])
        return replace(areas[0], grid=Grid(values.shape, down=0), values=values)
