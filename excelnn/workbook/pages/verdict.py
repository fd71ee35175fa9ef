"""From the last layer's scores to probabilities, the prediction and the loss."""

from collections.abc import Callable
from functools import partial

from excelnn.layout import working
from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.contents import Copied
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL, STRONG, colour
from excelnn.maths.blocks import Block, Fold, factors, needed
from excelnn.maths.network import Network
from excelnn.workbook.amounts import Amount
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.live import IF, Live, clamped, function, join, readable, rounded
from excelnn.xlsx.style import Style

SENTENCE = PANEL.but(size=17, bold=True, align="center")


def chances(network: Network) -> list[Block]:
    """The last activation's working, if it is more than one block."""
    blocks = needed([network.output], [network.chain[-1].result])
    return blocks if blocks[1:] else []


def bars(
    draft: PageDraft, chance: Callable[[int], Live], width: int, blank: Callable[[], Live] | None = None
) -> Box:
    """A bar for each class's probability, unless `blank` holds. They are text, which every program draws."""
    names = draft.names.outputs
    heights = [max(min(draft.cell_height, 44 if len(names) < 5 else 30), 22)]
    label = STRONG.but(size=15, align="right", wrap=False, shrink=True)
    lead, tail = min(max(draft.fitting(name, label) for name in names), draft.across(240)), draft.across(70)
    room = max(width - lead - tail, 2)
    # The bar and its track always add up to the same length, which is shrunk to fit: fonts differ.
    bar = Style(size=min(heights[0] // 2, 22), font="Courier New", colour=colour("forward"), shrink=True)
    longest = 20 if room * draft.cell_width < 500 else 40

    def shown(content: Live) -> Live:
        return IF(blank(), "", content) if blank else content

    def drawn(at: int) -> Live:
        length = clamped(rounded(chance(at) * longest, 0), 0, longest)  # an output may lie outside 0 to 1
        return shown(join(_repeat("█", length), _repeat("─", longest - length)))

    def row(at: int, name: str) -> Box:
        percent = draft.cell(lambda: shown(join(readable(chance(at) * 100, 1), "%")), label, heights, tail)
        return beside(
            draft.cell(name, label, heights, lead),
            draft.cell(partial(drawn, at), bar, heights, room),
            percent,
        )

    return above(*(row(at, name) for at, name in enumerate(names)))


def _repeat(text: str, count: Live) -> Live:
    return function("REPT", text * int(count.value), text, count)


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


def _unscaling(book: LessonBook, draft: PageDraft) -> Box:
    network = book.network
    output, offset, spread = (
        Figure(draft, block, content=Copied(book.at_home(block)))
        for block in (network.output, *network.target_scaling)
    )
    return draft.line(
        output.named(), "×", spread.box(), "+", offset.box(), "=", Figure(draft, network.prediction).box()
    )


def verdict(book: LessonBook, draft: PageDraft) -> Box:
    network, page = book.network, draft.page
    known = book.lesson.data.samples.y is not None
    lines = working.lines(draft, chances(network))
    if network.model.loss and known:
        target, penalty, loss = (
            Figure(draft, block) for block in (network.target, network.penalty, network.loss)
        )
        if isinstance(network.loss.expr, Fold) and factors(network.loss.expr)[1:]:
            lines.append(draft.line(target.named(), "×", penalty.box(), "=", loss.box()))
        else:
            lines.append(
                draft.line(
                    Figure(draft, network.output, content=Copied(book.at_home(network.output))).named(),
                    "",
                    target.box(),
                    "→",
                    penalty.box(),
                    "→",
                    loss.box(),
                )
            )
    if network.classifies:
        width = max([draft.across(520), *(line.width for line in lines)])
        sentence = draft.cell(partial(prediction, book, page), SENTENCE, draft.rows(48), width)
        lines.insert(
            bool(chances(network)), above(bars(draft, partial(page.cell, network.output), width), sentence)
        )
    if network.target_scaling:
        lines.append(_unscaling(book, draft))
    if predicts_one_amount(book):
        width = max([draft.across(760), *(line.width for line in lines)])
        lines.append(draft.cell(partial(prediction, book, page), SENTENCE, draft.rows(48), width))
    return above(*lines, gap=12)
