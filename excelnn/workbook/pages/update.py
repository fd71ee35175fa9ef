"""One layer's update: old weight, change, new weight, and what the whole update did to this sample's loss."""

from collections.abc import Iterable

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, decimals, stacked
from excelnn.layout.theme import PANEL
from excelnn.layout.working import LEGIBLE
from excelnn.maths.blocks import Block, needed
from excelnn.maths.stage import Stage
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.trials import UPDATED, TrialSums
from excelnn.workbook.pages.settings import copy_of, settings
from excelnn.xlsx.live import IF, Live, join, readable


def update(book: LessonBook, trials: TrialSums, stage: Stage, draft: PageDraft) -> Box:
    network, words = book.network, book.words

    def outcome() -> Live:
        old, new = draft.page.cell(network.loss), trials.losses.cell(UPDATED)
        way = IF(
            new < old * (1 - 1e-9),
            words("update.fell"),
            IF(new > old * (1 + 1e-9), words("update.rose"), words("update.same")),
        )
        before, after = (readable(each, draft.canvas.places(4)) for each in (old, new))
        return join(book.say("update.losses", before=before, after=after), " ", way)

    # A lesson that trains has its settings typed beside the curves.
    read = needed(network.following.values(), network.gradients.values())
    own = [network.rate, *(block for block in network.settings.values() if block in read)]
    strips = (
        [copy_of(book, draft, block).strip(draft.across(130)) for block in own]
        if book.trains
        else settings(book, draft)
    )
    strips += [Figure(draft, each).strip(draft.across(130)) for each in network.optimizer.shared]
    room = draft.columns - strips[0].width - draft.across(30)
    top = draft.flow(*strips, draft.cell(outcome, PANEL.but(size=12), [max(draft.cell_height, 44)], room))
    lines = [_line(book, draft, stage)] if stage.trained else []
    return above(
        top, *lines, *(_staying(book, draft, weight) for weight in stage.frozen), gap=8, centred=True
    )


def _staying(book: LessonBook, draft: PageDraft, weight: Block) -> Box:
    old = Figure(draft, weight, book.words("update.old", name=weight.symbol))
    new = Figure(draft, book.network.following[weight])
    line = draft.line(old.arranged(across=True).box(), "=", new.arranged(across=True).box())
    return draft.headed(book.words("update.frozen", name=book.names.caption(weight)), line)


def _line(book: LessonBook, draft: PageDraft, stage: Stage) -> Box:
    network, first = book.network, stage.trained[0]
    *causes, change = zip(
        *(network.optimizer.working[weight].values() for weight in stage.trained), strict=True
    )
    places = decimals(draft.canvas.values[change[0]], digits=2, least=3)

    def on_one_scale(blocks: Iterable[Block], caption: str | None = None) -> Box:
        """So that a small change looks pale beside the weights."""
        return stacked(
            [Figure(draft, block, caption).styled(decimals=places, scale=first) for block in blocks],
            headed=True,
        )

    items: Items = []
    for blocks in causes:
        items += [
            "→" if blocks[0].expr else "",
            stacked([Figure(draft, block) for block in blocks], named=not items, headed=True),
        ]
    old = on_one_scale(stage.trained, book.words("update.old", name=first.symbol))
    new = on_one_scale(map(network.following.__getitem__, stage.trained))
    is_wide = stage.input.is_sequence and draft.cell_width <= LEGIBLE
    total = draft.line(on_one_scale(change), "+", old, "=", new, may_wrap=is_wide)
    return draft.line(draft.line(*items[1:]), "→", total, may_wrap=bool(causes[1:]) or is_wide)
