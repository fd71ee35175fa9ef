"""How the gradients of a batch's samples are averaged into one."""

from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above
from excelnn.layout.contents import Computed
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.grid import Area
from excelnn.xlsx.sheet import Formulas


def batch(book: LessonBook, draft: PageDraft) -> Box:
    network = book.network
    scored = [_members(book, draft, network.output), _members(book, draft, network.loss, averaged=True)]
    return draft.flow(
        *scored, *(_members(book, draft, gradient, averaged=True) for gradient in network.means)
    )


def _members(book: LessonBook, draft: PageDraft, block: Block, *, averaged: bool = False) -> Box:
    history, page = book.history, draft.page
    opening = history.stretch_of(0)
    own = opening.trace[block][..., : opening.starts[1]]
    areas: list[Area] = []

    def size() -> str:
        return book.batch_size.on(page.sheet.name)

    def member(place: int, area: Area) -> Formulas:
        """A short last batch leaves its empty places at 0."""
        areas.append(area)
        fetched, count = book.fetch_step(block, page, place), size()
        return lambda: [f"IF({count}>{place},{formula},0)" for formula in fetched()]

    def mean(_: Area) -> Formulas:
        count, terms = size(), [area.addresses(page.sheet.name).ravel() for area in areas]
        return lambda: [f"({'+'.join(cells)})/{count}" for cells in zip(*terms, strict=True)]

    items: Items = []
    for place in range(history.schedule.batch_size):
        values = own[..., place] if place < own.shape[-1] else np.zeros(block.shape)
        figure = Figure(
            draft,
            block,
            book.words("batch.member", number=place + 1),
            Computed(partial(member, place), values=values),
        )
        items += [
            "+" if averaged else "",
            figure.box(heads=figure.heads or None) if place else figure.named(),
        ]
    if averaged:
        result = book.network.means.get(block)
        figure = Figure(
            draft,
            result or block,
            book.words("batch.mean"),
            Computed(mean, values=None if result else own.mean(-1)),
        )
        items += ["→", figure.box(heads=figure.heads or None)]
    return draft.headed(book.names.full(block), above(draft.line(*items[1:], may_wrap=True)))
