"""The spotlight on a recurrent layer's sheets: its cells are counted time by time, and any can be chosen."""

from functools import cached_property

from excelnn.layout.choice import Choice
from excelnn.layout.page import Page
from excelnn.layout.shading import Light
from excelnn.layout.spotlight import Spotlight
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.maths.times import as_one_table, at_every_time
from excelnn.xlsx.live import AND, INDEX, Live, live


def spotlight_on(page: Page, stage: Stage, block: Block) -> Spotlight:
    return _OverTimes(page, stage, block) if at_every_time(stage, block) else Spotlight(page, block)


class _OverTimes(Spotlight):
    def __init__(self, page: Page, stage: Stage, block: Block) -> None:
        super().__init__(page, as_one_table(stage, block))
        self._times = [_AtOneTime(self, each, time) for time, each in enumerate(at_every_time(stage, block))]
        self._written = [expr for each in self._times for expr in each._written]

    def _arithmetic(self, *, marks: bool) -> Live:
        sums = self.page.work_list([each._arithmetic(marks=marks) for each in self._times])
        return INDEX(sums.all, live(self.choice.at[-1]) + 1)


class _AtOneTime(Spotlight):
    def __init__(self, whole: _OverTimes, block: Block, time: int) -> None:
        super().__init__(whole.page, block)
        self._whole, self._time = whole, time

    @cached_property
    def choice(self) -> Choice:
        entry = self._whole.choice.at[0]
        return Choice(self.page, self.block, live(entry) + 1, [entry])

    def _while_on(self, light: Light) -> Light:
        return AND(live(self._whole.choice.at[-1]).equals(self._time), light[0]), light[1]
