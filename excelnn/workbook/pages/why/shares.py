"""Why Rule 1 is exactly p − y: a nudge to a score, followed through softmax and the loss in percentages."""

from functools import cache, partial

from excelnn.layout.boxes import Box
from excelnn.layout.choice import clearest
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.tables import Column, table
from excelnn.maths.blocks import Block, call
from excelnn.maths.network import Network
from excelnn.maths.what_if import cell_numbers, nudged, what_if
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.size import FEW_OUTPUTS
from excelnn.xlsx.live import IF, MAX, Live, join, readable

_NUDGE = 0.01  # which makes a power of e grow by 1%
_STAGES = ("score", "power", "total", "own", "chance", "loss", "delta")


def suits(network: Network) -> bool:
    has_label = network.labelled and network.classifies
    return network.model.loss == "cross_entropy" and has_label and network.output.size <= FEW_OUTPUTS


def _signed(amount: Live, places: int) -> Live:
    return join(IF(amount > 0, "+", ""), readable(amount, places))


def shares(book: LessonBook, draft: PageDraft) -> Box:
    network, page, words, last = book.network, draft.page, book.words, book.network.chain[-1]
    chances = network.output

    @cache
    def raising() -> tuple[Live, Live, dict[Block, Block]]:
        """The runner-up and the top class, from 0, and all that a nudge to the runner-up changes.

        The top score would not do: its share is always 1.
        """
        others = call("IF", call("=", cell_numbers(chances), network.guess + 1), 0, chances + 1)
        number = page.work(clearest(page, chances, others)[0])
        instead = {last.result: nudged(last.result, page.as_block(number), _NUDGE), last["top"]: last["top"]}
        twins = what_if(network.penalty, instead)
        return page.work(number - 1), page.cell(network.guess), what_if(chances, twins) | twins

    @cache
    def texts(y: int) -> list[Live]:
        """The heading and the cells, if the raised class is the right one, or else if the top class is."""
        raised, top, twins = raising()
        right = raised if y else top

        def pair(block: Block, at: Live | int) -> list[Live]:
            return [page.work(page.cell(each, at)) for each in (block, twins[block])]

        def percent(block: Block, at: Live | int) -> Live:
            before, after = pair(block, at)
            return page.work((after - before) / MAX(before, 1e-290) * 100)

        def growth(block: Block, at: Live | int, places: int, working: Live | str = "") -> Live:
            before, after = (readable(each, 4) for each in pair(block, at))
            return join(before, " → ", after, "\n", working, _signed(percent(block, at), places), "%")

        p, (before, after) = page.work(page.cell(chances, raised)), pair(network.penalty, right)
        moved, (score, higher) = page.work(after - before), pair(last.result, raised)
        case = IF(right.equals(page.cell(network.answer)), words("shares.real"), words("shares.pretend"))
        return [
            join(book.say(f"shares.{'right' if y else 'wrong'}", name=book.class_name(raised)), " ", case),
            join(readable(score, 3), " → ", readable(higher, 3)),
            growth(last["power"], raised, 1),
            growth(last["total"], 0, 2),
            growth(last["power"], right, 1),
            growth(chances, right, 2, join(f"{y}% − ", readable(percent(last["total"], 0), 2), "% ≈ ")),
            join(readable(before, 4), " → ", readable(after, 4), "\n", _signed(moved, 4)),
            join(_signed(page.work(moved / _NUDGE), 3), "\n≈ p − y = ", readable(page.work(p - y), 3)),
        ]

    def column(y: int) -> Column:
        heading, *cells = (partial(lambda at: texts(y)[at], at) for at in range(len(_STAGES) + 1))
        return Column(heading, 6, cells, strong=True)

    def subject() -> Live:
        raised = raising()[0]
        return book.say(
            "shares.score", name=book.class_name(raised), p=readable(page.work(page.cell(chances, raised)), 3)
        )

    what: list[Text] = [subject, *(words(f"shares.{stage}") for stage in _STAGES[1:])]
    why = [words(f"shares.{stage}_why") for stage in _STAGES]
    columns = [
        Column("", 6, what, prose=True),
        column(1),
        column(0),
        Column(words("shares.why"), 12, why, prose=True),
    ]
    return table(draft, columns, [44, 52, 58, 58, 100, 66, 52], 50)
