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
from excelnn.xlsx.live import (
    ABS,
    AND,
    IF,
    SUM_OF,
    Live,
    factor,
    join,
    live,
    percent,
    readable,
    rounded,
)

_NUDGE = 0.01  # to the score, as the wording has it
_HEIGHT = 170  # pixels, of a table's rows together

Numbers = Callable[[], list[Live]]  # one for each line of a table, and then their total


def give_and_take(head: Head, draft: PageDraft) -> Box:
    trade = _Trade(head, draft, head.places)
    before = trade.worked(trade.share)
    gain = trade.worked(lambda at: IF(trade.raised().equals(at), trade.amount(), 0))
    grown = trade.worked(lambda at: before()[at] + gain()[at])
    after = trade.worked(lambda at: grown()[at] / grown()[-1])
    # Softmax once more, which owes nothing to the two stages.
    power = cache(lambda: head.row(draft.page, head.parts.power))
    powers = trade.worked(lambda at: power()[at] * IF(trade.raised().equals(at), math.exp(_NUDGE), 1))
    columns = [
        trade.column("before", before),
        trade.column("gain", gain, signed=True, strong=True),
        trade.column("grown", grown),
        trade.column("after", after),
        trade.column("measured", trade.worked(lambda at: powers()[at] / powers()[-1])),
        trade.column("payment", trade.worked(lambda at: after()[at] - grown()[at]), signed=True, strong=True),
    ]

    def payer(at: int) -> Live:
        return head.book.say(
            "attending.trade.payer", word=head.sentence.word(at), share=percent(before()[at])
        )

    def reading() -> Live:
        shares = head.listed(draft.page, payer, draft.words("language.comma"))
        return trade.say("trade.reading", share=readable(trade.amount() / _NUDGE, 3), shares=shares)

    return trade.sheet("trade", head.sentence.word, columns, reading)


def worth_it(head: Head, draft: PageDraft) -> Box:
    """Line −1 is the gain, and the others are the payments."""
    trade, page, parts = _Trade(head, draft, range(-1, len(head.places))), draft.page, head.parts

    def place(line: int) -> int | Live:
        return line if line >= 0 else trade.raised()

    def delta(line: int) -> Live:
        return page.cell(parts.share_delta, 0, head.last, place(line))

    def part(line: int) -> Live:
        return -trade.share(line) if line >= 0 else live(1)

    columns = [
        trade.column("part", trade.worked(part), 3, signed=True),
        trade.column("change", trade.worked(lambda at: trade.amount() * part(at)), signed=True),
        trade.column("delta", trade.worked(delta), 4, totalled=False),
        trade.column(
            "moved",
            trade.worked(lambda at: trade.amount() * part(at) * delta(at)),
            6,
            signed=True,
            strong=True,
        ),
    ]

    def who(line: int) -> Live:
        key = "pays" if line >= 0 else "gains"
        return head.book.say(f"attending.price.{key}", word=head.sentence.word(place(line)))

    def term(at: int) -> Live:
        return join(readable(trade.share(at), 3), " × ", factor(page.work(delta(at)), 4))

    def reading() -> Live:
        own, gap = towards(head, page, trade.raised(), parts.share_delta, parts.gap)
        numbers = {"own": own, "average": page.work(head.row(page, parts.shared)[0]), "difference": gap}
        falls, stays = (draft.words(f"attending.price.{key}") for key in ("falls", "stays"))
        places = page.work(IF(ABS(gap) < 0.001, 6, 4))  # or the two would look alike
        return trade.say(
            "price.reading",
            terms=head.listed(page, term, " + "),
            both=page.work(readable(page.work(trade.amount() * gap), 6)),
            verdict=IF(gap * 1e12 < -1, falls, stays),
            **{name: page.work(readable(each, places)) for name, each in numbers.items()},
        )

    return trade.sheet("price", who, columns, reading)


class _Trade:
    """A table on the last word's row, when the score is raised that helps most."""

    def __init__(self, head: Head, draft: PageDraft, lines: range) -> None:
        self._head, self._draft, self._lines, page = head, draft, lines, draft.page
        self.raised = cache(lambda: most_helpful(head, page))
        self.amount = cache(lambda: page.work(self.share(self.raised()) * _NUDGE))
        self._spelled = cache(lambda: page.work(readable(self.amount(), 5)))

    def share(self, place: int | Live) -> Live:
        return self._draft.page.cell(self._head.parts.share, 0, self._head.last, place)

    def worked(self, each: Callable[[int], Live]) -> Numbers:
        page = self._draft.page

        @cache
        def numbers() -> list[Live]:
            cells = page.work_list([each(line) for line in self._lines])
            return [*map(cells.cell, range(len(self._lines))), page.work(SUM_OF(cells.all))]

        return numbers

    def say(self, key: str, **details: Live) -> Live:
        head, total = self._head, rounded(self.amount() + 1, 5)
        words = {"word": head.sentence.word(self.raised()), "asker": head.asker}
        return head.book.say(f"attending.{key}", amount=self._spelled(), total=total, **words, **details)

    def column(
        self,
        key: str,
        numbers: Numbers,
        places: int = 5,
        *,
        signed: bool = False,
        strong: bool = False,
        totalled: bool = True,
    ) -> Column:
        def shown(at: int) -> Live:
            """What would round to 0, and is more than noise, reads 3E-07."""
            number = numbers()[at]
            is_tiny = AND(ABS(number) * 1e12 > 1, ABS(number) * 10**places < 0.5)
            return IF(is_tiny, readable(number, places), rounded(number, places))

        cells = self._cells(lambda line: shown(self._lines.index(line)))
        cells.append(partial(shown, -1) if totalled else "")
        digits = f"0.{'0' * places}"
        return Column(
            partial(self.say, f"trade.{key}"),
            1,
            cells,
            strong,
            number_format=f"{'+' * signed}{digits};-{digits};0",
        )

    def _cells(self, content: Callable[[int], Live]) -> list[Text]:
        return [partial(lambda at: self._head.if_seen(at, content(at)), line) for line in self._lines]

    def sheet(
        self, topic: str, name: Callable[[int], Live], columns: Sequence[Column], reading: Callable[[], Live]
    ) -> Box:
        draft, names = self._draft, [*self._cells(name), self._draft.words("attending.trade.total")]
        first = Column(partial(self.say, f"{topic}.word"), 1, names, strong=True)
        numbers = table(draft, [first, *columns], [max(_HEIGHT // len(names), 24)] * len(names), 60)
        return above(numbers, remarks(draft, topic, lambda _: reading()), gap=14)
