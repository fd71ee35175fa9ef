"""The weights through training: as they start, to type in, and what the first of them have become."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.contents import Fixed
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, stacked
from excelnn.layout.theme import STRONG
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.maths.what_if import what_if
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.size import VOTES
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, Live


def starting_weights(book: LessonBook, draft: PageDraft) -> Box:
    return draft.flow(
        *(
            draft.headed(
                book.names.layer(stage),
                stacked([book.starting_weight(draft, each) for each in stage.weights], named=True),
            )
            for stage in book.network.stages
            if stage.weights
        )
    )


def at_the_start(book: LessonBook, draft: PageDraft, weight: Block) -> Figure:
    """Before all training, also where that lies before the live steps."""
    figure = Figure(draft, weight, content=Fixed(values=book.lesson.weights[weight.name]))
    figure = figure if book.history.first else book.from_long(draft, weight, "steps")
    return figure.captioned(book.words("learnt.start", name=weight.symbol))


def learnt(book: LessonBook, stage: Stage, draft: PageDraft) -> Box:
    """A layer's weights at this step and at the end, with what filters make of the picture."""
    weight, end = next(iter(stage.weights)), int(book.history.starts[-1])
    rows = max(weight.shape[0], stage.output.shape[0]) * weight.is_picture

    def styled(figure: Figure, key: str) -> Figure:
        figure = figure.captioned(book.words(f"learnt.{key}", name=weight.symbol))
        return figure.styled(decimals=2).arranged(panel_rows=rows * figure.block.is_picture)

    def weights(show: Callable[[Block], Figure], key: str) -> Box:
        return stacked([styled(show(each), key) for each in stage.weights], named=key == "start", headed=True)

    now = weights(partial(Figure, draft), "now")
    last = weights(lambda each: book.from_long(draft, each, "steps", end), "end")
    if not weight.is_picture:
        start = weights(partial(at_the_start, book, draft), "start")
        if _are_votes(book, weight):
            start = beside(start, _votes(book, draft, book.long["steps"][weight].column(0)))
            last = beside(last, _votes(book, draft, book.final(weight)))
        return draft.line(start, "→", now, "→", last)
    trained = {each: replace(each) for each in stage.weights}
    for each, twin in trained.items():
        draft.canvas.keep(twin, book.final(each))
    draft.canvas.numbers(found := what_if(stage.output, trained)[stage.output])
    items: Items = [now, "→", styled(Figure(draft, stage.output), "found").box(), ""]
    items += [last, "→", styled(Figure(draft, found), "found_end").box()]
    return draft.line(Figure(draft, stage.input).box(), "", *items)


def _are_votes(book: LessonBook, weight: Block) -> bool:
    network = book.network
    for_classes = network.classifies and weight.axes[1:] == network.output.axes and network.output.size == 2
    return for_classes and weight.shape[0] <= VOTES and not book.history.first


def _votes(book: LessonBook, draft: PageDraft, weights: Area) -> Box:
    """For each input, the class that has the higher weight."""

    def favourite(row: int) -> Live:
        first, second = (weights.cell(row, at) for at in range(2))
        return IF(first > second, book.names.outputs[0], IF(second > first, book.names.outputs[1], ""))

    caption, style = (
        draft.caption("weight", book.words("learnt.votes")),
        STRONG.but(size=12, align="center", wrap=False, shrink=True),
    )
    rows = (
        draft.cell(partial(favourite, row), style, [draft.cell_height], caption.width)
        for row in range(len(weights.values))
    )
    return above(caption, space([4]), *rows)
