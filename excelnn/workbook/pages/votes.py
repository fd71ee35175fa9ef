"""Which of two classes each finding speaks for, drawn at its place in the picture."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.shading import look
from excelnn.layout.theme import PANEL, SMALL, THEME, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.size import VOTES
from excelnn.xlsx.charts import paler
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, Live, join, readable, rounded

_WIDEST, _MOST_ROWS = 2, 4  # of findings
_WHY = PANEL.but(size=11, align="center", valign="top", shrink=True, border="FFFFFF")
_NAME = _WHY.but(size=17, bold=True, valign="bottom")


def suits(book: LessonBook, weight: Block) -> bool:
    """The last layer's weights, over a few small maps."""
    network, maps = book.network, weight.axes[0].merged
    for_classes = network.classifies and weight.axes[1:] == network.output.axes and network.output.size == 2
    if not (for_classes and len(maps) == 3 and weight.shape[0] <= VOTES and not book.history.first):
        return False
    return maps[1].size <= _WIDEST and maps[0].size * maps[2].size <= _MOST_ROWS


def votes(book: LessonBook, weight: Block, draft: PageDraft) -> Box:
    (down, across, maps), page, names = weight.axes[0].merged, draft.page, book.names
    width, heights = max(draft.columns // 3 - 1, across.size) // across.size, [42, 36]

    def finding(weights: Callable[[], Area], at: int) -> Box:
        def either(text: Callable[[int], Live | str]) -> Live:
            """For the class that has the higher weight."""
            first, second = (weights().cell(at, each) for each in range(2))
            return IF(first > second, text(0), IF(second > first, text(1), ""))

        def reason(higher: int) -> Live:
            mine, other = (
                readable(page.work(rounded(weights().cell(at, each), 2)), 2) for each in (higher, 1 - higher)
            )
            return join(mine, " > ", other)

        def leads() -> Live:
            return page.work(weights().cell(at, 0) - weights().cell(at, 1)) > 0

        name = draft.cell(partial(either, names.outputs.__getitem__), _NAME, heights[:1], width)
        why = draft.cell(partial(either, reason), _WHY, heights[1:], width)
        return draft.lit(above(name, why), leads, look(paler(colour("weight"))))

    def panel(weights: Callable[[], Area], number: int) -> Box:
        findings = np.arange(weight.shape[0]).reshape(down.size, across.size, -1)[..., number].tolist()
        rows = (beside(*(finding(weights, at) for at in row)) for row in findings)
        label = SMALL.but(size=12, valign="top", colour=THEME.text)
        return above(*rows, draft.cell(names.labels(maps)[number], label, [34], width * across.size))

    def column(key: str, weights: Callable[[], Area]) -> Box:
        caption = draft.caption(
            "weight", book.words(f"learnt.{key}", name=book.words("learnt.votes")), width * across.size
        )
        whole, rows = above(caption, *(panel(weights, number) for number in range(maps.size))), 2 * down.size
        arrows = tuple((len(caption.heights) + at * (rows + 1), rows) for at in range(maps.size))
        return replace(whole, operator_rows=arrows)

    start = column("start", lambda: book.long["steps"][weight].column(0))
    return draft.line(
        start, "→", column("now", partial(page.area, weight)), "→", column("end", partial(book.final, weight))
    )
