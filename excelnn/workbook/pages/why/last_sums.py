"""A ripple's last two links written out: from a few moves to each score's, and from those to the loss's."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.theme import PANEL, STRONG
from excelnn.maths.blocks import Block, Fold, Ref, factors, nodes
from excelnn.workbook.size import VOTES
from excelnn.xlsx.live import IF, Live, factor, function, join, readable, separated

_MOST_SCORES = 2


def last_sums(draft: PageDraft, moves: Callable[[Block], Block], reason: Callable[[Block], str]) -> Box:
    """`moves` gives the block that holds how far another's cells move, and `reason` says why."""
    network, page, names = draft.names.network, draft.page, draft.names
    last, delta = network.chain[-1], network.scoring.delta
    scores = last.result
    fold = next((node for node in nodes(scores.expr or scores) if isinstance(node, Fold)), None)
    pair = factors(fold) if fold and fold.terms <= VOTES else ()
    if not (fold and len(pair) == 2 and delta.of is scores and scores.size <= _MOST_SCORES):
        return above()
    inputs, weights = sorted(pair, key=lambda ref: ref.block in last.weights)

    def cell(ref: Ref, block: Block, *at: int) -> Live:
        shape = scores.size, fold.terms
        return page.cell(block, *(int(np.broadcast_to(along, shape)[at]) for along in ref.coordinates))

    @cache
    def score(at: int) -> Live:
        terms = (
            (cell(inputs, moves(inputs.block), at, term), cell(weights, weights.block, at, term))
            for term in range(fold.terms)
        )
        return join(names.outputs[at], ":  ", _written(draft, terms, page.cell(moves(scores), at)))

    def loss() -> Live:
        terms = ((page.cell(moves(scores), at), page.cell(delta, at)) for at in range(scores.size))
        products = separated(" + ", (join(factor(move), "×", factor(by)) for move, by in terms))
        return join(products, " ≈ ", readable(page.cell(moves(network.loss)), 3))

    def link(block: Block, lines: Sequence[Text]) -> Box:
        heights, side = [draft.label_row + 12] * 2, draft.across(130)
        name = draft.caption(block.role, draft.words("ripple.moves", name=names.plain(block)), side, heights)
        why = draft.cell(reason(block), PANEL.but(size=11), heights, draft.across(240))
        style, width = (
            STRONG.but(size=14, shrink=True),
            max(draft.columns - name.width - why.width, 1),
        )
        return beside(
            name, why, above(*(draft.cell(line, style, heights[: 2 // len(lines)], width) for line in lines))
        )

    return above(
        link(scores, [partial(score, at) for at in range(scores.size)]), link(network.loss, [loss]), gap=6
    )


def _written(draft: PageDraft, terms: Iterable[tuple[Live, Live]], result: Live) -> Live:
    """Without the terms that did not move."""
    work = draft.page.work
    text = work(
        join(
            *(work(IF(move.equals(0), "", join(" + ", factor(move), "×", factor(by)))) for move, by in terms)
        )
    )
    whole = IF(text.equals(""), "0", function("MID", text.value[3:], text, 4, 999))
    return join(whole, " ≈ ", readable(result, 3))
