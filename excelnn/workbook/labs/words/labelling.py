"""Names beside the dots of a chart, which keep clear of one another however close the dots come."""

from collections.abc import Sequence
from dataclasses import dataclass

from excelnn.layout.page import Page
from excelnn.layout.theme import THEME
from excelnn.layout.traces import Point, line, marker
from excelnn.xlsx.charts import Trace
from excelnn.xlsx.live import ABS, IF, INDEX, MATCH, MAX, MIN, Live, live

LINE, _GAP = 21, 10  # pixels from one name up to the next, and from a dot to its name
BLANK = " "  # for no name at all, a program would make one up


def _rank(heights: Sequence[Live], at: int) -> Live:
    """How many are lower. Of two at the very same height, the first counts as lower."""
    lower = (each <= heights[at] if other < at else each < heights[at] for other, each in enumerate(heights))
    return sum((IF(each, 1, 0) for each in lower), live(0))


@dataclass
class Labelling:
    page: Page
    pixel: Point  # its width and height, in the chart's units
    widest: int  # name, in pixels
    raised: int = 0  # pixels by which all names stand above their dots

    def traces(self, dots: Sequence[Point], names: Sequence[Live]) -> list[Trace]:
        """Each stands to the right unless the left has more room, and is lifted clear of those below it."""
        page, (across, up) = self.page, self.pixel
        wide, high = page.work(across * (self.widest + _GAP)), page.work(up * LINE)
        xs, ys, texts = (page.work_list(each).all for each in (*zip(*dots, strict=True), names))
        ranks = page.work_list([_rank([y for _, y in dots], at) for at in range(len(dots))]).all
        traces, lower = list[Trace](), list[Point]()
        for rank in range(len(dots)):
            which = page.work(MATCH(rank, ranks))
            x, y, name = (page.work(INDEX(each, which)) for each in (xs, ys, texts))
            level = [page.work(IF(ABS(v - y) < high * 0.8, u - x, 0)) for u, v in dots]
            left, right = (
                MIN(wide * 1.3, *(IF(gap * way > 0, ABS(gap), wide * 2) for gap in level)) for way in (-1, 1)
            )
            side = page.work(IF(right < left, -1, 1))
            middle = page.work(x + side * wide / 2)
            lifts = (IF(ABS(middle - u) < wide, v + high, y) for u, v in lower)
            height = page.work(IF(name.equals(BLANK), y, MAX(y + up * self.raised, *lifts)))
            lower.append((middle, height))
            start = page.work(IF(name.equals(BLANK), x, x + side * across * _GAP))
            # No formula can choose a label's side, so there is one on each, and one of them is blank.
            for shown, place in ((side > 0, "r"), (side < 0, "l")):
                text = IF(shown, name, BLANK)
                traces.append(marker(page, (start, height), "FFFFFF", 2, text, name_size=14, name_at=place))
            traces.append(line(page, [(x, y), (start, height)], THEME.quiet, 1))
        return traces
