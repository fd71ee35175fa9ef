"""What a slope is: ever smaller nudges to one of the last numbers, and the value that they settle on."""

from collections.abc import Callable
from functools import cache, partial

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.tables import Column, table
from excelnn.layout.theme import PANEL
from excelnn.maths.network import Network
from excelnn.maths.what_if import nudged, what_if
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.size import FEW_OUTPUTS
from excelnn.xlsx.live import IF, Live, join, readable

SIZES = (1, 0.1, 0.01, 0.001)


def suits(network: Network) -> bool:
    return network.output.size <= FEW_OUTPUTS and not network.output.is_sequence


def slope(book: LessonBook, draft: PageDraft) -> Box:
    network, page, words = book.network, draft.page, book.words
    spotlight, raised = Spotlight(page, network.scoring.delta), network.scoring.delta.of
    assert raised

    @cache
    def measured(size: float) -> tuple[Live, Live]:
        """The loss after the nudge, and how far it moved."""
        twins = what_if(network.loss, {raised: nudged(raised, page.as_block(spotlight.choice.number), size)})
        after = page.cell(twins[network.loss])
        return after, page.work(after - page.cell(network.loss))

    def found(size: float) -> Live:
        return page.work(measured(size)[1] / size)

    def number(size: float) -> Live:
        before = page.work(page.cell(raised, *spotlight.choice.at))
        return join(readable(before, 3), " → ", readable(page.work(before + size), 3))

    def loss(size: float) -> Live:
        return join(readable(page.cell(network.loss), 6), " → ", readable(measured(size)[0], 6))

    def reading() -> Live:
        last = found(SIZES[-1])
        return IF(
            last < 0, *(book.say(f"slope.{way}", slope=readable(last, 3)) for way in ("falls", "rises"))
        )

    def column(heading: str, share: int, entry: Callable[[float], Live]) -> Column:
        return Column(heading, share, [partial(entry, size) for size in SIZES])

    columns = [
        Column(words("slope.nudge"), 2, SIZES),
        column(book.names.caption(raised), 4, number),
        column(words("block.loss"), 5, loss),
        column(words("measure.moved"), 3, lambda size: readable(measured(size)[1], 6)),
        column(words("slope.slope"), 3, lambda size: readable(found(size), 3))._replace(strong=True),
    ]
    return above(
        spotlight.chooser(draft),
        table(draft, columns, [32] * len(SIZES)),
        draft.cell(reading, PANEL.but(size=13, bold=True), [52], draft.columns),
        draft.text(words("slope.plan"), draft.columns, PANEL.but(size=13)),
        gap=10,
    )
