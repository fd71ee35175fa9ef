"""An autoencoder's sums: every picture's code and copy, and the picture of a code that the user chooses."""

import numpy as np

from excelnn.maths.blocks import Block, needed
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, Columns
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import INT, MAX, MIN, Live

MOST_PICTURES = 12
NOTCHES = 20  # of a slider, after the one at 0
_MARGIN = 0.25  # of the codes' spread, by which the sliders reach beyond them


class CodeSums:
    """A code of two numbers also gets `trained`, `ends`, `chosen` and `drawn`."""

    def __init__(self, book: LessonBook, code: Block) -> None:
        self._book, held = book, book.history.held
        self.first, self.count = held.start + 1, min(len(held), MOST_PICTURES)
        self.now = self._forward("copies", book.network.prediction, trained=False)
        if code.size == 2:
            self.trained = self._forward("codes", code, trained=True)[code]
            self.ends = [self._ends(self.trained.row(at).all) for at in range(2)]
            self.chosen: list[Live] = []  # filled by the page with the sliders
            self.drawn = self._decoded(code)

    def at_notch(self, at: int, notch: Live | int) -> Live:
        """One number of the code, with its slider there."""
        low, high = self.ends[at]
        return low + (high - low) * notch / NOTCHES

    def _ends(self, numbers: Live) -> list[Live]:
        margin = (MAX(numbers) - MIN(numbers)) * _MARGIN
        return [INT(MIN(numbers) - margin), INT(MAX(numbers) + margin) + 1]

    def _sheet(self, topic: str, count: int, wanted: list[Block], *, trained: bool) -> Columns:
        book, sheet = self._book, Columns(self._book, topic, count, judged=False)
        sheet.heading(book.words("axis.sample"), np.arange(count) + self.first)
        sheet.share_weights((each for each in book.network.weights if each in wanted), trained=trained)
        return sheet

    def _forward(self, topic: str, result: Block, *, trained: bool) -> dict[Block, Area]:
        sheet = self._sheet(topic, self.count, needed([result]), trained=trained)
        sheet.feed(np.arange(self.count), answers=False)
        sheet.work_out([result])
        return sheet.areas

    def _decoded(self, code: Block) -> Area:
        copy = self._book.network.prediction
        sheet = self._sheet("invented", 1, needed([copy], [code]), trained=True)
        middle = np.array([[self.at_notch(at, NOTCHES // 2).value] for at in range(2)])
        area = sheet.reserve(code, middle)
        sheet.sheet.fill(area, NUMBER, lambda: [number.on(area.sheet) for number in self.chosen])
        sheet.work_out([copy])
        return sheet.areas[copy].column(0)
