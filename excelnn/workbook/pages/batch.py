"""How the gradients of a batch's samples are averaged into one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from excelnn.layout.boxes import Box, above
from excelnn.layout.contents import Computed
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure
from excelnn.layout.formulas import OperandCells, formulas
from excelnn.maths.blocks import Block, Ints
from excelnn.maths.schedule import BatchMean, batch_means
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.grid import Area
from excelnn.xlsx.sheet import AnyFormulas


@dataclass(frozen=True)
class _SideBySide(OperandCells):
    """A figure for each entry along a last axis."""

    areas: Sequence[Area] = ()

    @cached_property
    def flat(self) -> tuple[Ints, Ints]:
        rows, columns = np.stack([area.positions for area in self.areas], -1)
        return rows.ravel(), columns.ravel()


def batch(book: LessonBook, draft: PageDraft) -> Box:
    network = book.network
    lengths: list[Area] = []  # of padded samples, which count by them
    counted = [_members(book, draft, network.padding.length, lengths)] if network.padding else []
    averaged = [_members(book, draft, each, [], by=lengths) for each in (network.loss, *network.means)]
    return draft.flow(_members(book, draft, network.output, []), *counted, *averaged)


def _members(
    book: LessonBook, draft: PageDraft, block: Block, areas: list[Area], by: list[Area] | None = None
) -> Box:
    """`areas` is filled as they are drawn. With `by`, their average follows: by those lengths, if any."""
    padding, averaged = book.network.padding, by is not None
    history, page = book.history, draft.page
    opening = history.stretch_of(0)
    own = opening.trace[block][..., : opening.starts[1]]
    lengths = opening.trace[padding.length][: opening.starts[1]] if padding else None

    def member(place: int, area: Area) -> AnyFormulas:
        """A short last batch leaves its empty places at 0."""
        areas.append(area)
        fetched, count = book.fetch_step(block, page, place), book.batch_size.on(page.sheet.name)
        return lambda: [f"IF({count}>{place},{formula},0)" for formula in fetched()]

    def mean(area: Area) -> AnyFormulas:
        of = BatchMean(block.axes, len(areas), by_length=bool(by))
        size = OperandCells(page.area(page.as_block(book.batch_size)), pinned=True)
        places = {of.members: _SideBySide(areas[0], areas=areas), of.size: size}
        places |= {of.lengths: _SideBySide(by[0], areas=by)} if by else {}
        return partial(formulas, of.expr, area.grid, area.sheet, places, len(areas))

    items: Items = []
    for place in range(history.schedule.batch_size):
        values = own[..., place] if place < own.shape[-1] else np.zeros(block.shape)
        figure = Figure(
            draft,
            block,
            book.words("batch.member", number=place + 1),
            Computed(partial(member, place), values=values),
            numbered=True,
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
            book.words("batch.by_length" if padding else "batch.mean"),
            Computed(mean, values=None if result else batch_means(own, opening.starts[:2], lengths)[..., 0]),
        )
        items += ["→", figure.box(heads=figure.heads or None)]
    return draft.headed(book.names.full(block), above(draft.line(*items[1:], may_wrap=True)))
