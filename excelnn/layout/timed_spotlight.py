"""The spotlight on a recurrent layer's sheets: its cells are counted time by time, and any can be chosen."""

from excelnn.layout.choice import Choice
from excelnn.layout.page import Page
from excelnn.layout.spotlight import Spotlight
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.maths.times import as_one_table, at_every_time
from excelnn.xlsx.live import INDEX, Live, live


def spotlight_on(page: Page, stage: Stage, block: Block) -> Spotlight:
    return _OverTimes(page, stage, block) if at_every_time(stage, block) else Spotlight(page, block)


class _OverTimes(Spotlight):
    def __init__(self, page: Page, stage: Stage, block: Block) -> None:
        super().__init__(page, as_one_table(stage, block))
        self._times = at_every_time(stage, block)
        self._written = [each.expr or each for each in self._times]

    def _arithmetic(self, *, marks: bool) -> Live:
        (entry, time), sums = self.choice.at, []
        for at, block in enumerate(self._times):
            at_one_time = Spotlight(self.page, block, live(time).equals(at))
            at_one_time.choice = Choice(self.page, block, live(entry) + 1, [entry])
            sums.append(at_one_time._arithmetic(marks=marks))
        return INDEX(self.page.work_list(sums).all, live(time) + 1)
