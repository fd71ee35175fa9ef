"""The sheets that differ for sequences: a loss at each position, and the pad."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, space
from excelnn.layout.contents import Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import Spotlight
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages import verdict
from excelnn.workbook.pages.samples import word_width
from excelnn.workbook.pages.sentences import TypedSentences
from excelnn.workbook.pages.shelf import allowed_in_samples
from excelnn.xlsx.live import IF


def loss(book: LessonBook, draft: PageDraft) -> Box:
    network, each = book.network, book.network.scoring.by_position
    assert each
    spotlight = Spotlight(draft.page, each)
    output, target, penalty, own, mean = (
        Figure(draft, block)
        for block in (network.output, network.target, network.penalty, each, network.data_loss)
    )
    marks = [own, *([Figure(draft, network.padding.real)] if network.padding else [])]
    first, *others = _level([penalty.named(), *(mark.box() for mark in marks)], each.size)
    counted = [item for sign, box in zip("→×", others, strict=False) for item in (sign, box)]
    body = draft.flow(
        draft.line(output.named(), "", target.box(heads=target.heads)),
        draft.line(space(), "→", first, *counted, "→", mean.box(heads=())),
    )
    return above(spotlight.panel(draft), space([8]), body, centred=True)


def pad(book: LessonBook, draft: PageDraft) -> Box:
    network, results = book.network, book.long["pad"]

    sentence = book.pad_sentence if book.lesson.data.vocabulary else None
    content = Typed(allowed_in_samples(book), values=book.drawing.first)
    figure = Figure(draft, network.sample, book.words("pad.row"), content, book.place_pad)
    entered = _pad_words(book, draft) if sentence else figure.named()
    width = draft.across(400)
    if network.classifies:
        said = book.say("verdict.guess", name=book.class_name(results[network.guess].cell(0)))
        bars = verdict.bars(draft, lambda at: results[network.output].cell(at, 0), width)
        answer = above(draft.cell(said, verdict.SENTENCE, draft.caption_rows, bars.width), bars)
        answer = replace(answer, operator_rows=((len(draft.caption_rows), len(bars.heights)),))
        if sentence:  # on rows as high as the bars'
            entered = replace(entered, heights=(*draft.caption_rows, *bars.heights[:1] * network.sample.size))
        return draft.line(entered, "→", answer)
    outputs = book.from_long(draft, network.prediction, "pad").worded(sentence)
    outputs = outputs.styled(decimals=2) if network.gives_chances else outputs
    if not network.output.is_sequence:
        return draft.line(entered, "→", outputs.named())
    # Level with one another, whatever stands above their rows.
    parts = [entered, outputs.box(heads=outputs.heads)]
    parts += [_guesses(book, draft)] if network.has_classes else []
    first, chances, *guesses = _level(parts, network.sample.shape[0])
    return draft.line(first, "→", *(item for each in guesses for item in (each, "")), chances)


def _level(boxes: Sequence[Box], rows: int) -> list[Box]:
    """With their last `rows` side by side."""
    tallest = max((box.heights[:-rows] for box in boxes), key=len)
    return [above(space(tallest[len(box.heights) - rows :]), box) for box in boxes]


def _pad_words(book: LessonBook, draft: PageDraft) -> Box:
    first = book.drawing.first
    sentence = TypedSentences(book.lesson, draft, first[np.newaxis], 1, downward=True)
    cells = sentence.box(partial(book.typed_words.__setitem__, "pad"))

    def draw(row: int, column: int) -> None:
        cells.draw(row, column)
        numbers = draft.page.work_list([sentence.read(at, 0) for at in range(len(first))])
        book.place_pad(replace(numbers, values=first))

    caption = draft.caption("typed", book.words("pad.row"), cells.width)
    return above(caption, replace(cells, draw=draw), centred=True)


def _guesses(book: LessonBook, draft: PageDraft) -> Box:
    guess, width = book.network.guess, max(word_width(draft, book.names.classes), draft.across(130))
    style = verdict.SENTENCE.but(shrink=True)
    results = book.long["pad"]
    names = [book.class_name(results[guess].cell(at, 0)) for at in range(guess.size)]
    if book.network.padding:
        names = [IF(results[book.network.sample].cell(at, 0) > 0, name, "") for at, name in enumerate(names)]
    cells = [draft.cell(name, style, [draft.cell_height], width) for name in names]
    caption = book.words("pad.next") if book.lesson.data.predicts_words else draft.names.caption(guess)
    return above(draft.caption("forward", caption, width), *cells)
