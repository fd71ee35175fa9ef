"""What softmax does with a raised score: that word gains, the whole row pays, and the loss moves."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.tables import Column, table
from excelnn.workbook.labs.attention.head import Head
from excelnn.workbook.labs.attention.readings import most_helpful, towards
from excelnn.workbook.labs.attention.remarks import remarks
from excelnn.xlsx.live import IF, Live, factor, function, percent, readable, rounded

_NUDGE = 0.01  # to the score, as the wording has it
_HEIGHT = 160  # pixels, of a table's rows together

Numbers = Callable[[], list[Live]]  # one for each word, and then their total


def give_and_take(head: Head, draft: PageDraft) -> Box:
    trade, page = _Trade(head, draft), draft.page
    after = trade.worked(lambda at: trade.grown()[at] / trade.grown()[-1])
    payment = trade.worked(lambda at: after()[at] - trade.grown()[at])
    # Softmax once more, which owes nothing to the two stages.
    powers = trade.worked(
        lambda at: head.row(page, head.parts.power)[at] * IF(trade.raised().equals(at), math.exp(_NUDGE), 1)
    )
    columns = [
        trade.column("before", trade.before),
        trade.column("gain", trade.gain, strong=True),
        trade.column("grown", trade.grown),
        trade.column("after", after),
        trade.column("payment", payment, strong=True),
        trade.column("measured", trade.worked(lambda at: powers()[at] / powers()[-1])),
    ]

    def payer(at: int) -> Live:
        details = {"word": head.sentence.word(at), "share": percent(trade.before()[at])}
        return head.book.say("attending.trade.payer", **details)

    def reading() -> Live:
        (share,) = towards(head, page, trade.raised(), head.parts.share)
        return trade.say("trade.reading", share=readable(share, 3), shares=head.listed(page, payer, ", "))

    return trade.sheet("trade", columns, reading)


def worth_it(head: Head, draft: PageDraft) -> Box:
    trade, page, parts = _Trade(head, draft), draft.page, head.parts
    deltas = cache(lambda: [*map(page.work, head.row(page, parts.share_delta)), page.work(" ")])
    payment = trade.worked(lambda at: -trade.before()[at] * trade.gain()[-1])
    paid = trade.worked(lambda at: payment()[at] * deltas()[at])
    weighted = trade.worked(lambda at: trade.before()[at] * deltas()[at])
    columns = [
        trade.column("share", trade.before, 4),
        trade.column("delta", deltas, 4),
        trade.column("payment_again", payment),
        trade.column("paid", paid, 6, strong=True),
        trade.column("weighted", weighted, 4, strong=True),
    ]

    def reading() -> Live:
        own, gap = towards(head, page, trade.raised(), parts.share_delta, parts.gap)
        amount, factors = trade.gain()[-1], {"own": own, "average": weighted()[-1], "difference": gap}
        totals = {"gained": amount * own, "paid": paid()[-1], "both": amount * gap}
        spelled = {name: page.work(factor(each, 4)) for name, each in factors.items()}
        spelled |= {name: page.work(readable(page.work(each), 6)) for name, each in totals.items()}
        verdict = IF(
            gap * 1e12 < -1, draft.words("attending.price.falls"), draft.words("attending.price.stays")
        )
        return trade.say("price.reading", verdict=verdict, **spelled)

    return trade.sheet("price", columns, reading)


class _Trade:
    """In the last word's row, with the score raised that helps most."""

    def __init__(self, head: Head, draft: PageDraft) -> None:
        self._head, self._draft = head, draft
        self.raised = cache(lambda: most_helpful(head, draft.page))
        self.before = self.worked(lambda at: head.row(draft.page, head.parts.share)[at])
        self.gain = self.worked(lambda at: IF(self.raised().equals(at), self.before()[at] * _NUDGE, 0))
        self.grown = self.worked(lambda at: self.before()[at] + self.gain()[at])
        self._amount = cache(lambda: draft.page.work(readable(self.gain()[-1], 5)))

    def worked(self, each: Callable[[int], Live]) -> Numbers:
        page, places = self._draft.page, self._head.places

        @cache
        def numbers() -> list[Live]:
            cells = page.work_list([each(at) for at in places])
            return [*map(cells.cell, places), page.work(function("SUM", cells.values.sum(), cells.all))]

        return numbers

    def say(self, key: str, **details: Live) -> Live:
        head, total = self._head, rounded(self.grown()[-1], 5)
        words = {"word": head.sentence.word(self.raised()), "asker": head.asker}
        return head.book.say(f"attending.{key}", amount=self._amount(), total=total, **words, **details)

    def column(self, key: str, numbers: Numbers, places: int = 5, *, strong: bool = False) -> Column:
        def number(at: int) -> Live:
            cell = numbers()[at]
            return self._head.if_seen(at, cell if isinstance(cell.value, str) else rounded(cell, places))

        digits, cells = f"0.{'0' * places}", [partial(number, at) for at in (*self._head.places, -1)]
        shown = f"{'+' * strong}{digits};-{digits};0"
        return Column(partial(self.say, f"trade.{key}"), 1, cells, strong, number_format=shown)

    def sheet(self, topic: str, columns: Sequence[Column], reading: Callable[[], Live]) -> Box:
        head, draft = self._head, self._draft

        def word(at: int) -> Live:
            return head.if_seen(at, head.sentence.word(at))

        words: list[Text] = [*(partial(word, at) for at in head.places), draft.words("attending.trade.total")]
        first = Column(partial(self.say, "trade.word"), 1, words, strong=True)
        numbers = table(draft, [first, *columns], [max(_HEIGHT // len(words), 24)] * len(words), 64)
        return above(numbers, remarks(draft, topic, lambda _: reading()), gap=14)
