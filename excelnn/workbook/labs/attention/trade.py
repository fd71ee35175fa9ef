"""What softmax does with a raised score: that word gains attention, and the whole row pays for it."""

import math
from collections.abc import Callable
from functools import cache, partial

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Page
from excelnn.layout.tables import Column, table
from excelnn.workbook.labs.attention.head import Head
from excelnn.workbook.labs.attention.readings import NUDGE, most_helpful
from excelnn.workbook.labs.attention.remarks import remarks
from excelnn.xlsx.live import IF, Live, function, join, percent, readable

_DECIMALS, _HEIGHT = 5, 170


def trade(head: Head, draft: PageDraft) -> Box:
    book, page = head.book, draft.page
    raised = cache(lambda: most_helpful(head, page))

    def worked(each: Callable[[int], Live]) -> Callable[[], list[Live]]:
        """For each word, and then their total."""

        @cache
        def numbers() -> list[Live]:
            cells = page.work_list([each(at) for at in head.places])
            total = function("SUM", cells.values.sum(), cells.all)
            return [*map(cells.cell, head.places), page.work(total)]

        return numbers

    before = worked(lambda at: head.row(page, head.parts.share)[at])
    gain = worked(lambda at: IF(raised().equals(at), before()[at] * NUDGE, 0))
    grown = worked(lambda at: before()[at] + gain()[at])
    after = worked(lambda at: grown()[at] / grown()[-1])
    payment = worked(lambda at: after()[at] - grown()[at])
    # Softmax once more, which owes nothing to the two stages.
    powers = worked(
        lambda at: head.row(page, head.parts.power)[at] * IF(raised().equals(at), math.exp(NUDGE), 1)
    )
    measured = worked(lambda at: powers()[at] / powers()[-1])

    def column(key: str, numbers: Callable[[], list[Live]]) -> Column:
        def text(at: int) -> Live:
            number, is_move = numbers()[at], numbers in (gain, payment)
            digits = readable(number, _DECIMALS)
            return head.if_seen(at, join(IF(number * 1e290 > 1, "+", ""), digits) if is_move else digits)

        cells = [partial(text, at) for at in (*head.places, -1)]
        return Column(
            partial(say, key), 9 if numbers in (grown, after) else 8, cells, strong=numbers in (gain, payment)
        )

    def say(key: str, **details: Live) -> Live:
        word, total = head.sentence.word(raised()), readable(grown()[-1], _DECIMALS)
        return book.say(f"attending.trade.{key}", word=word, asker=head.asker, total=total, **details)

    def reading(page: Page) -> Live:
        share = page.work(page.cell(head.parts.share, 0, head.last, raised()))
        amount, shares = readable(gain()[-1], _DECIMALS), head.listed(page, payer, ", ")
        return say("reading", share=readable(share, 3), gain=page.work(amount), shares=shares)

    def payer(at: int) -> Live:
        return book.say("attending.trade.payer", word=head.sentence.word(at), share=percent(before()[at]))

    words = [partial(lambda at: head.if_seen(at, head.sentence.word(at)), at) for at in head.places]
    numbers = {
        "before": before,
        "gain": gain,
        "grown": grown,
        "payment": payment,
        "after": after,
        "measured": measured,
    }
    columns = [
        Column(partial(say, "word"), 7, [*words, book.words("attending.trade.total")], strong=True),
        *(column(*each) for each in numbers.items()),
    ]
    rows = [max(_HEIGHT // (len(words) + 1), 24)] * (len(words) + 1)
    return above(table(draft, columns, rows, 70), remarks(draft, "trade", reading), gap=14)
