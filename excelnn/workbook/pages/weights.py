"""The weights through training: as they start, to type in, and what the first of them have become."""

from excelnn.layout.boxes import Box
from excelnn.layout.contents import Fixed
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, stacked
from excelnn.maths.blocks import Block, operands
from excelnn.maths.network import Network
from excelnn.workbook.lesson_book import LessonBook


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


def views_of(network: Network, weight: Block) -> list[Block]:
    """The forward blocks that show nothing but this weight, in another way."""
    blocks = (each for stage in network.stages for each in stage.forward if isinstance(each, Block))
    return [block for block in blocks if block.expr and operands(block.expr) == [weight]]


def learnt(book: LessonBook, draft: PageDraft) -> Box:
    network = book.network
    stage = next(stage for stage in network.stages if stage.weights)
    weight = next(iter(stage.weights))
    rows = max(weight.shape[0], stage.output.shape[0]) * weight.is_picture
    now = Figure(draft, weight, book.words("learnt.now", name=weight.symbol))
    before, after = (
        each.arranged(panel_rows=rows).styled(decimals=2) for each in (at_the_start(book, draft, weight), now)
    )
    items: Items = [before.named(), "→", after.box(heads=after.heads or None)]
    for view in views_of(network, weight):
        items += ["→", Figure(draft, view).arranged(panel_rows=rows).box()]
    if weight.is_picture:
        found = Figure(draft, stage.output, book.words("learnt.found")).arranged(panel_rows=rows)
        items += ["", Figure(draft, network.x).box(), "→", found.box()]
    return draft.line(*items)
