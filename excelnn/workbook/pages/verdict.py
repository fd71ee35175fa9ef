"""From the last layer's scores to probabilities, the prediction and the loss."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.page import Page
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import PANEL, STRONG
from excelnn.layout.traces import graph, marker
from excelnn.layout.working import lines
from excelnn.maths.blocks import Fold, factors
from excelnn.workbook.amounts import Amount
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.chances import BAR, bar_text
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.live import IF, Live, function, join, readable

FEW_BARS = 4
SENTENCE = PANEL.but(size=14, bold=True, align="center")


def bars(
    draft: PageDraft, chance: Callable[[int], Live], width: int, blank: Callable[[], Live] | None = None
) -> Box:
    """A bar for each class's probability, unless `blank` holds."""
    names = draft.names.outputs
    heights = draft.rows(max(min(draft.cell_height, 36 if len(names) <= FEW_BARS else 24), 22))
    label = STRONG.but(size=13, align="right", shrink=True)
    lead, tail = min(max(draft.fitting(name, label) for name in names), draft.across(240)), draft.across(70)
    room = max(width - lead - tail, 2)
    bar = BAR.but(size=min(heights[0] // 2, 22))
    longest = 20 if room * draft.cell_width < 500 else 40

    def shown(content: Live) -> Live:
        return IF(blank(), "", content) if blank else content

    def row(at: int, name: str) -> Box:
        percent = draft.cell(lambda: shown(join(readable(chance(at) * 100, 1), "%")), label, heights, tail)
        return beside(
            draft.cell(name, label, heights, lead),
            draft.cell(lambda: shown(bar_text(chance(at), longest)), bar, heights, room),
            percent,
        )

    return above(*(row(at, name) for at, name in enumerate(names)))


def prediction(book: LessonBook, page: Page) -> Live:
    network = book.network
    if not network.classifies:
        return _predicted_amount(book, page)
    said = book.say("verdict.guess", name=book.class_name(page.cell(network.guess)))
    if book.lesson.data.samples.y is None:
        return said
    wrong = book.say("verdict.wrong", name=book.class_name(page.cell(network.truth)))
    return join(said, " ", IF(page.cell(network.right).equals(1), book.words("verdict.right"), wrong))


def _predicted_amount(book: LessonBook, page: Page) -> Live:
    network, amount = book.network, Amount.of(book.lesson.data, 0)
    predicted, answer = (
        amount.spelled(page.cell(block, 0)) for block in (network.prediction, network.answer)
    )
    said = book.say("verdict.amount", name=book.names.outputs[0], amount=predicted)
    return join(said, " ", book.say("verdict.truth", amount=answer))


def predicts_one_amount(book: LessonBook) -> bool:
    """In units of the user's own, which the network's bare output does not show."""
    network, data = book.network, book.lesson.data
    own_units = bool(data.target_scaling or data.units) and data.samples.y is not None
    return own_units and not network.classifies and network.output.size == 1


def has_answer(book: LessonBook) -> bool:
    """More to say than the last layer's bare numbers."""
    return book.network.classifies or bool(book.network.target_scaling) or predicts_one_amount(book)


def answer(book: LessonBook, draft: PageDraft) -> Box | None:
    network, page, width = book.network, draft.page, min(draft.across(520), draft.columns)
    parts = [bars(draft, partial(page.cell, network.output), width)] if network.classifies else []
    if network.target_scaling:
        parts += lines(draft, [network.prediction])
    if network.classifies or predicts_one_amount(book):
        sentence = draft.cell(partial(prediction, book, page), SENTENCE, draft.rows(52), width)
        parts.insert(0 if network.output.size > FEW_BARS else len(parts), sentence)
    return above(*parts, gap=8, centred=True) if parts else None


def verdict(book: LessonBook, draft: PageDraft) -> Box:
    return answer(book, draft) or space()


def loss(book: LessonBook, draft: PageDraft) -> Box:
    network, page = book.network, draft.page
    output, target, penalty, total = (
        Figure(draft, block) for block in (network.output, network.target, network.penalty, network.data_loss)
    )
    if isinstance(network.data_loss.expr, Fold) and factors(network.data_loss.expr)[1:]:
        line = draft.line(output.named(), "→", penalty.box(), "×", target.box(), "→", total.box())
    else:
        line = draft.line(output.named(), "", target.box(), "→", penalty.box(), "→", total.box())
    # The average of one squared miss would show no working.
    alone = network.penalty.size == 1 and not network.scoring.activation
    spotlight = Spotlight(page, network.penalty if alone else network.data_loss)
    parts = [spotlight.sum(draft, book.names.caption(network.data_loss)), line]
    if network.scoring.activation and network.labelled and (network.output.size == 1 or network.classifies):
        parts.append(_surprise(book, draft))
    return above(parts[0], draft.flow(*parts[1:]), gap=8, centred=True)


def _surprise(book: LessonBook, draft: PageDraft) -> Box:
    """The loss against the chance given to the right class."""
    page, chances = draft.page, np.linspace(0.02, 1, 50)

    def traces() -> list[Trace]:
        now = page.cell(book.network.data_loss)
        here = marker(page, (function("EXP", math.exp(-now.value), -now), now), name=book.words("hill.now"))
        return [graph(page, chances, np.log(1 / chances)), here]

    x = ChartAxis(book.words("verdict.right_chance"), 0, 1, "0%")
    chart = draft.chart(draft.columns * 3 // 5, 270, x, ChartAxis(book.words("axis.loss"), 0), traces)
    ladder = draft.cell(
        book.words("verdict.ladder"), PANEL.but(size=12), chart.heights, draft.columns - chart.width
    )
    return beside(chart, ladder)
