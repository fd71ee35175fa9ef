"""One layer's update: old weight, change, new weight, and what the whole update did to this sample's loss."""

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
from excelnn.workbook.long.trials import UPDATED, TrialSums
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, Live, join, readable


def rate_entry(book: LessonBook, draft: PageDraft) -> Figure:
    figure = book.to_type(draft, book.network.rate)

    def placed(area: Area) -> None:
        figure.placed(area)
        draft.canvas.book.define("learning_rate", area.cell())

    return replace(figure, placed=placed, content=Typed(Allowed(low=0)), caption="learning_rate η")


def update(book: LessonBook, trials: TrialSums, stage: Stage, draft: PageDraft) -> Box:
    network, words = book.network, book.words
    rate = Figure(draft, network.rate, content=Copied(lambda: book.typed[network.rate]))
    if not book.trains and network.weights[0] in stage.weights:
        rate = rate_entry(book, draft)

    def outcome() -> Live:
        old, new = draft.page.cell(network.loss), trials.losses.cell(UPDATED)
        way = IF(
            new < old * (1 - 1e-9),
            words("update.fell"),
            IF(new > old * (1 + 1e-9), words("update.rose"), words("update.same")),
        )
        return join(book.say("update.losses", before=readable(old, 4), after=readable(new, 4)), " ", way)

    strips = [
        figure.strip(draft.across(130))
        for figure in (rate, *(Figure(draft, each) for each in network.optimizer.shared))
    ]
    room = draft.columns - strips[0].width - draft.across(30)
    top = draft.flow(*strips, draft.cell(outcome, PANEL.but(size=12), [max(draft.cell_height, 44)], room))
    return above(top, _line(book, draft, stage), gap=8, centred=True)


def _line(book: LessonBook, draft: PageDraft, stage: Stage) -> Box:
    network, first = book.network, next(iter(stage.weights))
    *causes, change = zip(
        *(network.optimizer.working[weight].values() for weight in stage.weights), strict=True
    )
    places = decimals(draft.canvas.values[change[0]], digits=2, least=3)

    def on_one_scale(blocks: Iterable[Block], caption: str | None = None) -> Box:
        """So that a small change looks pale beside the weights."""
        return stacked(
            [Figure(draft, block, caption).styled(decimals=places, scale=first) for block in blocks]
        )

    items: Items = []
    for blocks in causes:
        items += [
            "→" if blocks[0].expr else "",
            stacked([Figure(draft, block) for block in blocks], named=not items),
        ]
    old = on_one_scale(stage.weights, book.words("update.old", name=first.symbol))
    new = on_one_scale(map(network.following.__getitem__, stage.weights))
    total = draft.line(on_one_scale(change), "+", old, "=", new)
    return draft.line(draft.line(*items[1:]), "→", total, may_wrap=bool(causes[1:]))
