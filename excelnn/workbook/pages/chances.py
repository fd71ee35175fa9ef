"""Chances, ranked and as bars. The bars are text, which every program draws."""

from collections.abc import Callable

from excelnn.layout.boxes import Box, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Page
from excelnn.layout.theme import STRONG, colour
from excelnn.xlsx.live import MATCH, Live, clamped, function, join, percent, rounded
from excelnn.xlsx.style import Style

# A bar and its track always add up to the same length, which is shrunk to fit: fonts differ.
BAR = Style(size=12, font="Courier New", colour=colour("forward"), shrink=True)
NAME = STRONG.but(size=12, align="right", shrink=True)
_LETTER = 9  # pixels of a bar


def bar_text(chance: Live, longest: int) -> Live:
    length = clamped(rounded(chance * longest, 0), 0, longest)  # an output may lie outside 0 to 1
    counts = {"█": length, "─": longest - length}
    return join(*(function("REPT", mark * int(count.value), mark, count) for mark, count in counts.items()))


def ranked(page: Page, scores: Live, rank: int) -> Live:
    """The number of the word with the highest score, for rank 0, and so on down."""
    return page.work(MATCH(function("LARGE", sorted(scores.value)[-1 - rank], scores, rank + 1), scores) - 1)


def percent_text(chance: Live, places: int = 0) -> Live:
    return join(percent(chance, places), "%")


def bar(draft: PageDraft, chance: Callable[[], Live], height: int, width: int) -> Box:
    """With its percentage after it."""
    tail = draft.across(44)
    longest = max((width - tail) * draft.cell_width // _LETTER, 8)
    return beside(
        draft.cell(lambda: bar_text(chance(), longest), BAR, [height], max(width - tail, 1)),
        draft.cell(lambda: percent_text(chance(), 1), NAME.but(size=11, align="center"), [height], tail),
    )
