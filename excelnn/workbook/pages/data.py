"""The pages of the data: the samples that are trained on, those held out, and their scaling."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.workbook.amounts import Amount
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.sample_table import SampleTable
from excelnn.workbook.pages.samples import word_style, word_width, worked_out
from excelnn.workbook.pages.shelf import SHOWN, WRONG, Gallery
from excelnn.workbook.pages.verdict import SENTENCE
from excelnn.workbook.score import OUTPUTS
from excelnn.xlsx.allowed import DIVISOR
from excelnn.xlsx.live import AVERAGE, IF, Live, join, readable

_NOTICE = PANEL.but(size=12)


def training_samples(book: LessonBook, draft: PageDraft) -> Box:
    first = book.history.held.start + 1

    @cache
    def marked() -> Live:
        """A kept step has a copy of its own, so an edit here would not show."""
        return book.work(IF(book.as_built, -1, book.sample)) if book.history.first else book.sample

    def title(at: int, text: str) -> Live:
        return IF(marked().equals(at), f"{SHOWN} {text}", text)

    kind = Gallery if book.names.pictures else SampleTable
    shelf = kind(book, draft, book.history.held_samples, book.typed, first, title).box()
    # The sheets may follow another sample than the typed ones.
    if book.history.first:
        return above(_step_sample(book, draft), shelf, gap=8)
    return above(_whether_pad(book, draft), shelf, gap=8) if book.lesson.follows_pad else shelf


def _step_sample(book: LessonBook, draft: PageDraft) -> Box:
    """The sample shown, which for a kept step is none of the typed ones."""
    history, words = book.history, book.words
    steps = {"first": history.first + 1, "last": history.steps}
    as_built, typed = (words(f"data.{key}", **steps) for key in ("as_built", "live"))
    figure = Figure(draft, book.network.sample, f"{SHOWN} {words('data.shown')}").arranged(
        within=draft.columns, across=True
    )
    width = min(draft.across(520), draft.columns)
    return draft.flow(
        figure.named(), draft.text(as_built, width, _NOTICE, lambda: IF(book.as_built, as_built, typed))
    )


def _whether_pad(book: LessonBook, draft: PageDraft) -> Box:
    def said(key: str, sheet: str) -> str:
        return book.words(f"data.{key}", sheet=sheet)

    def sentence() -> Live:
        sheet = book.pad[book.network.sample].sheet
        return IF(book.step.equals(0), said("at_pad", sheet), said("to_pad", sheet))

    return draft.text(said("at_pad", "00 " + book.words("page.pad.tab")), draft.columns, _NOTICE, sentence)


def held_out_samples(book: LessonBook, draft: PageDraft) -> Box:
    network, results, samples = book.network, book.long["held_out"], book.lesson.data.held_out
    assert samples
    errors, said = book.live_score.errors if book.live_score else [], network.verdict[-1]
    amount = cache(partial(Amount.of, book.lesson.data))

    def predicted(*at: int) -> Live:
        """The last coordinate is the sample."""
        answer = book.class_name(results[said].cell(*at)) if network.has_classes else results[said].cell(*at)
        return IF(results[network.sample].cell(at[0], at[-1]) > 0, answer, "") if network.padding else answer

    def title(at: int, text: str) -> Live | str:
        """A picture has no columns beside it, so its title holds the prediction."""
        told: Live | str = text
        if book.names.pictures:
            answer = predicted(at) if network.classifies else amount(0).spelled(predicted(0, at))
            told = join(f"{text} → ", answer)
            if errors:
                error = amount(0).spelled(errors[0].cell(at))
                told = book.say("data.predicted", title=text, amount=answer, error=error)
        if not (network.classifies and network.right in results):
            return told
        return IF(results[network.right].cell(at).equals(1), f"✓ {text}", join(f"{WRONG} ", told))

    if book.names.pictures:
        return Gallery(book, draft, samples, book.typed_held_out, 1, title).box()
    table = SampleTable(book, draft, samples, book.typed_held_out, 1, title)
    width = word_width(draft, book.names.classes) if network.has_classes else draft.across(90)

    def column(place: tuple[int, ...], content: Callable[[int], Live]) -> Box:
        number_format = "General" if network.has_classes else amount(place[-1]).number_format
        style = worked_out(word_style(draft)).but(number_format=number_format)

        def draw(row: int, column: int) -> None:
            for at in range(len(samples)):
                draft.page.sheet.put(row + at, column, content(at), style, (1, width))

        heads = [book.names.labels(axis)[at] for axis, at in zip(said.axes, place, strict=True)]
        return table.column(heads, width, draw)

    places = list(np.ndindex(said.shape))[: None if network.sample.is_sequence else OUTPUTS]
    groups = {
        "block.prediction": [column(place, partial(predicted, *place)) for place in places],
        "data.error": [column((at,), row.cell) for at, row in enumerate(errors)],
    }
    answers = (table.group("forward", draft.words(key), *each) for key, each in groups.items() if each)
    whole = beside(table.box(), space(width=network.sample.is_sequence), *answers)
    if book.scored or not (scores := [score for score in network.scores if score in results]):
        return whole
    means = (
        join(f"{book.names.plain(each)}: ", readable(AVERAGE(results[each].all), 4), "   ") for each in scores
    )
    return above(draft.cell(join(*means), SENTENCE, [36], draft.columns), whole, gap=8, centred=True)


def scaling(book: LessonBook, draft: PageDraft) -> Box:
    network = book.network

    def line(raw: Block, by: list[Block], scaled: Block) -> Box:
        offset, spread = book.to_type(draft, by[0]).box(), book.to_type(draft, by[1], DIVISOR).box()
        return draft.line(
            Figure(draft, raw).named(), "−", offset, "÷", spread, "=", Figure(draft, scaled).box()
        )

    sums = [
        (network.sample, network.input_scaling, network.x),
        (network.answer, network.target_scaling, network.target),
    ]
    return above(*(line(raw, by, scaled) for raw, by, scaled in sums if by), gap=12, centred=True)
