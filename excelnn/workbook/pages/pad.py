"""Try it: draw a picture or fill in a row, and see what the trained network says."""

from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, wrap
from excelnn.layout.contents import Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.forward import first_drawing
from excelnn.workbook.pages.verdict import SENTENCE, bars
from excelnn.xlsx.allowed import ANY_NUMBER, counting_to
from excelnn.xlsx.live import AND, IF, MAX, MIN, Live, Operand, function

_CHOOSABLE = 32  # grey levels, few enough for a list


def pad(book: LessonBook, draft: PageDraft) -> Box:
    network, words, x = book.network, book.words, book.lesson.data.samples.x
    pictures = book.names.pictures
    levels = pictures and x.min() == 0 and 0 < x.max() <= _CHOOSABLE and np.array_equal(x, x.round())
    drawing = (
        Figure(
            draft,
            network.sample,
            words(
                "pad.picture" if pictures else "pad.row",
                low=f"{round(x.min(), 2):g}",
                high=f"{round(x.max(), 2) or 1:g}",
            ),
            Typed(
                replace(counting_to(int(x.max()), 0) if levels else ANY_NUMBER, may_be_empty=True),
                values=first_drawing(book),
            ),
            partial(book.pad.__setitem__, network.sample),
        )
        .arranged(within=draft.columns // 2)
        .named()
    )

    def blank() -> Live:
        cells = book.pad[network.sample].all
        # In a table 0 is a value like any other, and only an empty cell is missing.
        if pictures:
            return AND(MAX(cells).equals(0), MIN(cells).equals(0))
        return function("COUNT", network.sample.size, cells) < network.sample.size

    results, width = book.long["pad"], draft.across(420)
    if network.classifies:
        answer = bars(draft, lambda at: results[network.output].cell(at, 0), width, blank)
    else:
        answer = book.from_long(draft, network.output, "pad").named()

    def said() -> Live:
        text: Operand = words("pad.answer")
        if network.classifies:
            text = book.say("verdict.guess", name=book.class_name(results[network.guess].cell(0)))
        return IF(blank(), words("pad.blank" if pictures else "pad.unfilled"), text)

    sentence = draft.cell(said, SENTENCE, draft.caption_rows, width)
    hidden = [stage.parts.output for stage in network.stages[:-1] if stage.layer.type != "flatten"]
    top = draft.line(drawing, "", above(sentence, answer, centred=True))
    room = (
        max(draft.columns - top.width - 1, draft.columns // 3)
        if top.width < draft.columns * 0.7
        else draft.columns
    )
    maps = [
        book.from_long(draft, block, "pad")
        .captioned(book.names.full(block))
        .arranged(within=room, across=block.size > 12)
        .box()
        for block in hidden
        if len(block.shape) == 3 or block.size <= draft.columns
    ]
    return draft.flow(top, above(*wrap(maps, room, 1), gap=8)) if maps else top
