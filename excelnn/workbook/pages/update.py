"""The update: old weight, change, new weight, and what it did to this sample's loss."""

from collections.abc import Iterable
from dataclasses import replace

from excelnn.layout.boxes import Box, above
from excelnn.layout.contents import Copied, Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, decimals, stacked
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.trials import UPDATED
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, Live


def update(book: LessonBook, draft: PageDraft) -> Box:
    sections = [
        draft.headed(stage.layer.name, _line(book, draft, stage))
        for stage in book.network.stages
        if stage.weights
    ]
    return above(_summary(book, draft), draft.flow(*sections), gap=10, centred=True)


def rate_entry(book: LessonBook, draft: PageDraft) -> Figure:
    figure = book.to_type(draft, book.network.rate)

    def placed(area: Area) -> None:
        figure.placed(area)
        draft.canvas.book.define("learning_rate", area.cell())

    return replace(figure, placed=placed, content=Typed(Allowed(low=0)), caption="learning_rate η")


def _summary(book: LessonBook, draft: PageDraft) -> Box:
    network, words = book.network, book.words
    rate = (
        Figure(draft, network.rate, content=Copied(lambda: book.typed[network.rate]))
        if book.trains
        else rate_entry(book, draft)
    )
    before = Figure(draft, network.loss, words("update.before")).styled(decimals=4)
    after = (
        book.from_long(draft, network.loss, "trials", UPDATED)
        .captioned(words("update.after"))
        .styled(decimals=4)
    )
    shared = [Figure(draft, block) for block in network.optimizer.shared]

    def outcome() -> Live:
        old, new = draft.page.cell(network.loss), book.long["trials"][network.loss].cell(UPDATED)
        return IF(
            new < old - 1e-12,
            words("update.fell"),
            IF(new > old + 1e-12, words("update.rose"), words("update.same")),
        )

    strips = [figure.strip(draft.across(150)) for figure in (rate, *shared, before, after)]
    heights = strips[0].heights
    return draft.flow(*strips, draft.cell(outcome, PANEL.but(size=13, bold=True), heights, draft.across(480)))


def _line(book: LessonBook, draft: PageDraft, stage: Stage) -> Box:
    network, canvas = book.network, draft.canvas
    *causes, change = zip(
        *(network.optimizer.working[weight].values() for weight in stage.weights), strict=True
    )
    places = decimals(canvas.values[change[0]], canvas.late[change[0]], digits=2, least=3)

    def show(blocks: Iterable[Block], places: int | None = None, caption: str | None = None) -> Box:
        return stacked([Figure(draft, block, caption).styled(decimals=places) for block in blocks])

    items: Items = [item for blocks in causes for item in ("→" if blocks[0].expr else "", show(blocks))]
    old = show(stage.weights, places, book.words("update.old", name=next(iter(stage.weights)).symbol))
    new = show(map(network.following.__getitem__, stage.weights), places)
    total = draft.line(show(change, places), "+", old, "=", new)
    return draft.line(draft.line(*items[1:]), "→", total, may_wrap=True)
