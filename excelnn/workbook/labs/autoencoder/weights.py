"""The starting weights, to type in. Those that belong to pixels stand as pictures."""

from dataclasses import replace

import numpy as np

from excelnn.layout.boxes import Box, beside
from excelnn.layout.contents import Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.maths.blocks import Block, Ref
from excelnn.workbook.labs.autoencoder.pictured import Pictured
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.grid import Area


def _figure(book: LessonBook, pictured: Pictured, draft: PageDraft, weight: Block) -> Figure:
    plain, twin = book.starting_weight(draft, weight), pictured.twin(weight)
    if not isinstance(twin.expr, Ref):
        return plain
    order = twin.expr.index

    def placed(picture: Area) -> None:
        """Training reads them in their own shape, from the hidden column."""
        cells = picture.addresses(picture.sheet).ravel()[np.argsort(order, None)]
        plain.placed(draft.page.work_many(plain.numbers, cells.tolist))

    content = Typed(values=plain.numbers.ravel()[order])
    return replace(plain, block=twin, content=content, placed=placed).arranged(within=draft.columns * 2 // 3)


def starting_weights(book: LessonBook, pictured: Pictured, draft: PageDraft) -> Box:
    return draft.flow(
        *(
            draft.headed(
                book.names.layer(stage),
                beside(*(_figure(book, pictured, draft, each).box() for each in stage.weights), gap=1),
            )
            for stage in book.network.weighted
        )
    )
