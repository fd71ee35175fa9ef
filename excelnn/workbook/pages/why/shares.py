"""Why Rule 1 is exactly p − y: a nudge to a score, followed through softmax and the loss in percentages."""

from functools import cache, partial

from excelnn.layout.boxes import Box
from excelnn.layout.choice import clearest
from excelnn.layout.draft import PageDraft
from excelnn.layout.tables import Column, table
from excelnn.maths.blocks import Block
from excelnn.maths.network import Network
from excelnn.maths.what_if import nudged, what_if
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.size import FEW_OUTPUTS
from excelnn.xlsx.live import IF, MAX, Live, join, readable

_NUDGE = 0.01  # which makes a power of e grow by 1%
_STAGES = ("power", "total", "own", "chance", "loss", "delta")


def suits(network: Network) -> bool:
    has_label = network.labelled and network.classifies
    return network.model.loss == "cross_entropy" and has_label and network.output.size <= FEW_OUTPUTS


def _signed(amount: Live, places: int) -> Live:
    return join(IF(amount > 0, "+", ""), readable(amount, places))


def shares(book: LessonBook, draft: PageDraft) -> Box:
    network, page, words, last = book.network, draft.page, book.words, book.network.chain[-1]
    chances, wanted = network.output, network.target

    @cache
    def texts(right: bool) -> list[Live]:
        """The heading and the cells, for the right class or for its strongest rival."""
        number = page.work(clearest(page, chances, wanted if right else (chances + 1) * (1 - wanted))[0])
        raised = nudged(last.result, page.as_block(number), _NUDGE)
        # Any top score gives the same chances. Holding it still lets one power move alone.
        twins = what_if(network.loss, {last.result: raised, last["top"]: last["top"]})
        twins = what_if(chances, twins) | twins

        @cache
        def factor(block: Block, of_answer: bool = False) -> Live:
            at = page.cell(network.answer) if of_answer else number - 1 if block.size > 1 else 0
            return page.work(page.cell(twins[block], at) / MAX(page.cell(block, at), 1e-290))

        def growth(by: Live, places: int, lead: Live | str = "× ") -> Live:
            return join(lead, readable(by, 4), "\n", _signed(page.work((by - 1) * 100), places), "%")

        p, y = (page.work(page.cell(block, number - 1)) for block in (chances, wanted))
        own, total = factor(last["power"], True), factor(last["total"])
        before, after = (page.cell(each) for each in (network.loss, twins[network.loss]))
        moved = page.work(after - before)
        return [
            book.say("shares.raise", name=book.class_name(number - 1), p=readable(p, 3), y=y),
            growth(factor(last["power"]), 1),
            growth(total, 2),
            growth(own, 1),
            growth(factor(chances, True), 2, join(readable(own, 4), " ÷ ", readable(total, 4), " = ")),
            join(readable(before, 4), " → ", readable(after, 4), "\n", _signed(moved, 4)),
            join(_signed(page.work(moved / _NUDGE), 3), "\n≈ p − y = ", readable(page.work(p - y), 3)),
        ]

    def column(right: bool) -> Column:
        heading, *cells = (partial(lambda at: texts(right)[at], at) for at in range(len(_STAGES) + 1))
        return Column(heading, 6, cells, strong=True)

    what, why = ([words(f"shares.{stage}{part}") for stage in _STAGES] for part in ("", "_why"))
    columns = [
        Column("", 4, what, prose=True),
        column(True),
        column(False),
        Column(words("shares.why"), 9, why, prose=True),
    ]
    return table(draft, columns, [54, 64, 64, 80, 70, 54], 56)
