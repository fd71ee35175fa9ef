"""One picture's way through an autoencoder: into its code, out again, and beside what it should be."""

from dataclasses import replace

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import PANEL
from excelnn.maths.stage import Stage
from excelnn.workbook.labs.autoencoder.pictured import Pictured
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.pad import drawing_cells


def _between(draft: PageDraft, picture: Box, code: Figure, copy: Figure) -> Box:
    """The code stands level with the middle of the pictures."""
    numbers = code.styled(decimals=1).arranged(across=True).cells()
    caption = draft.caption("forward", draft.words("code.code"), numbers.width, [draft.cell_height])
    middle = picture.operator_rows[0][0] + picture.operator_rows[0][1] // 2
    lowered = above(space(picture.heights[: max(middle - 1, 0)]), caption, numbers, centred=True)
    return draft.line(picture, "→", lowered, "→", copy.box())


def round_trip(book: LessonBook, pictured: Pictured, draft: PageDraft) -> Box:
    network = book.network
    copy = pictured.in_ink(pictured.foretold(draft, network.prediction, book.words("code.copy")))
    code = pictured.foretold(draft, pictured.code)
    line = _between(draft, Figure(draft, network.sample).box(), code, copy.styled(decimals=2))
    counts = book.words("code.counts", pixels=network.sample.size, numbers=pictured.code.size)
    return above(line, draft.text(counts, draft.columns, PANEL.but(align="center")), gap=4, centred=True)


def own_picture(book: LessonBook, pictured: Pictured, draft: PageDraft) -> Box:
    copy = pictured.copy_in(draft, book.long["pad"][book.network.prediction].column(0))
    code = book.from_long(draft, pictured.code, "pad")
    return _between(draft, drawing_cells(book, draft), code, copy)


def _layer(pictured: Pictured, draft: PageDraft, stage: Stage, given: str, made: str) -> Box:
    """Input × weights + bias, and any activation, with the names of what it is given and what it makes."""
    words, rows = draft.words, pictured.network.sample.shape[0]
    blocks = [stage.input, *stage.weights, *dict.fromkeys([stage.result, stage.output])]
    signs = ["", *"×+"[: len(stage.weights)], "=", "→"]
    captions = {stage.input: words(given), stage.output: words(made)}
    items: Items = []
    for sign, block in zip(signs, blocks, strict=False):
        figure = pictured.figure(draft, block, captions.get(block)).arranged(panel_rows=rows)
        if block is pictured.network.output:
            figure = pictured.in_ink(figure)
        box = (figure if block.is_copy else figure.styled(decimals=2)).box()
        if block is stage.input and pictured.is_flat(stage.result):  # its mixed pictures are added up
            box = beside(draft.operator("+", replace(box, operator_rows=box.operator_rows[1:])), box)
        items += [sign, box]
    spotlight = Spotlight(draft.page, pictured.twin(stage.result))
    return draft.under(spotlight.panel(draft), draft.line(*items[1:]), gap=6)


def encoder(pictured: Pictured, draft: PageDraft) -> Box:
    return _layer(pictured, draft, pictured.narrowest, "block.picture.sample", "code.code")


def decoder(pictured: Pictured, draft: PageDraft) -> Box:
    return _layer(pictured, draft, pictured.network.chain[-1], "code.code", "code.copy")


def compare(book: LessonBook, pictured: Pictured, draft: PageDraft) -> Box:
    network, words = book.network, book.words
    copy, target = (
        pictured.in_ink(pictured.figure(draft, block, words(key)))
        for block, key in ((network.output, "code.copy"), (network.target, "code.target"))
    )
    penalty = pictured.figure(draft, network.penalty, words("block.penalty")).styled(decimals=2)
    line = draft.line(copy.styled(decimals=2).box(), "", target.box(), "→", penalty.box())
    loss = pictured.figure(draft, network.loss, words("code.loss")).strip(draft.across(200))
    return above(line, loss, gap=4, centred=True)
