"""A nudge to one weight of the first layer, and how far it moves every number on the way to the loss."""

from dataclasses import replace
from functools import cache

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block, call, const
from excelnn.maths.network import Network
from excelnn.maths.what_if import nudged, what_if
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.why.last_sums import last_sums
from excelnn.workbook.size import RIPPLE_CELLS

_NUDGE = 0.001
_NOISE = 1e-13  # between two sums of the same numbers
_MOST_STOPS = 6


def stops(network: Network) -> list[Block]:
    """The blocks that are shown; none if they would not fit on one screen."""
    if network.sample.is_sequence:
        return []
    passed = (block for stage in network.chain for block in (stage.result, stage.output) if not block.is_copy)
    last = [network.output] if network.scoring.activation else []
    found = [network.weights[0], *(each for each in dict.fromkeys(passed) if each not in last), network.loss]
    reached = what_if(network.loss, {found[0]: replace(found[0])})
    found = [block for block in found if block in reached]
    return found if 3 < len(found) <= _MOST_STOPS and sum(each.size for each in found) <= RIPPLE_CELLS else []


def ripple(book: LessonBook, draft: PageDraft) -> Box:
    network, page, names = book.network, draft.page, book.names
    weight, *_ = blocks = stops(network)
    spotlight, rows = (
        Spotlight(page, network.gradients[weight]),
        max(each.shape[0] for each in blocks if each.axes),
    )

    def line(number: Block) -> Box:
        twins, items = what_if(network.loss, {weight: nudged(weight, number, _NUDGE)}), Items()

        @cache
        def moves(block: Block) -> Block:
            moved = twins[block] - block
            shown = call("IF", call(">", call("ABS", moved), _NOISE), moved / _NUDGE, 0)
            page.canvas.numbers(twin := Block("moved", block.role, block.axes, shown))
            return twin

        for block in blocks:
            figure = Figure(draft, moves(block), book.words("ripple.moves", name=names.plain(block)))
            figure = figure.styled(decimals=2, shading="heat").arranged(panel_rows=rows * block.is_picture)
            items += ["→", figure.named()]
        return above(draft.line(*items[1:]), last_sums(draft, moves), centred=True)

    # Which weight is chosen is known only once the chooser has its place.
    figures = replace(
        line(Block("number", "input", (), const(1))),
        draw=lambda row, column: line(page.as_block(spotlight.choice.number)).draw(row, column),
    )
    reasons = " ".join(
        book.words(key) for key in dict.fromkeys(names.key(each, "_ripple") for each in blocks[1:]) if key
    )
    return above(
        spotlight.chooser(draft),
        figures,
        draft.text(reasons, draft.columns, PANEL.but(size=12)),
        gap=4,
        centred=True,
    )
