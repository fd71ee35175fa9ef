"""A query and the keys of two parts as arrows: why a product is a match, and how the query turns."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL, STRONG, THEME, colour
from excelnn.layout.traces import arrow_length, line, marker
from excelnn.workbook.labs.attention.head import Head
from excelnn.workbook.labs.attention.remarks import remarks
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.live import IF, MAX, MIN, Live, factor, function, join, readable, rounded

_SIDE = 420  # of the chart, in pixels
_EDGE = 1.6  # of the chart, where the longest arrow is 1 long
_PUSH = 0.45  # the length at which a push is drawn, however small it is
_BEYOND = (0.33, 0.16)  # from the tip of an arrow to the middle of its label, across and up
_WORKING = PANEL.but(size=14, border="FFFFFF", line="thick")

Arrow = Sequence[Live]


def match(head: Head, draft: PageDraft) -> Box:
    book, page = head.book, draft.page

    def asked() -> Live:
        return book.say(
            "attending.match.of_query", word=head.asker, query=head.spelled(page, head.parts.query)
        )

    def working(at: int) -> Live:
        query, key = head.row(page, head.parts.query), head.row(page, head.parts.key, at)
        product = page.work(query[0] * key[0] + query[1] * key[1])
        cosine = MAX(-1, MIN(1, product / (arrow_length(page, query) * arrow_length(page, key))))
        angle = rounded(function("ACOS", math.acos(cosine.value), cosine) * math.degrees(1), 0)
        word = head.sentence.word(at)
        title = book.say("attending.match.of_key", word=word, key=page.spelled(key), angle=angle)
        q1, q2, k1, k2 = (page.work(factor(page.work(each), 2)) for each in (*query, *key))
        return join(title, "\n", q1, " × ", k1, " + ", q2, " × ", k2, " = ", readable(product, 2))

    return _sheet(head, draft, "match", asked, working, pushed=False)


def turn(head: Head, draft: PageDraft) -> Box:
    book, page = head.book, draft.page

    def wished() -> Live:
        return book.say("attending.turn.push", word=head.asker, push=page.spelled(push(head, page), 3))

    def pull(at: int) -> Live:
        delta = page.work(head.row(page, head.parts.score_delta)[at])
        say = partial(book.say, word=head.sentence.word(at), delta=page.work(readable(delta, 3)))
        return IF(delta * 1e9 < 0, say("attending.turn.towards"), say("attending.turn.away"))

    return _sheet(head, draft, "turn", wished, pull, pushed=True)


def push(head: Head, page: Page) -> Arrow:
    """The way in which the last word's query should change."""
    return [-each for each in head.row(page, head.parts.query_delta)]


def _sheet(
    head: Head,
    draft: PageDraft,
    topic: str,
    title: Callable[[], Live],
    each: Callable[[int], Live],
    *,
    pushed: bool,
) -> Box:
    """The chart, and beside it a text for each word."""
    axis = ChartAxis("", -_EDGE, _EDGE, hidden=True, extent=(0.01, 0.98))
    chart = draft.chart(draft.across(_SIDE), _SIDE, axis, axis, partial(_traces, head, draft.page, pushed))
    rest, rows = draft.columns - chart.width - 1, (len(chart.heights) - 1) // len(head.places)
    texts = (partial(lambda at: head.if_seen(at, each(at)), at) for at in head.places)
    lines = above(
        draft.cell(title, STRONG.but(size=15), chart.heights[rows * len(head.places) :], rest),
        *(draft.cell(text, _WORKING, chart.heights[:rows], rest) for text in texts),
    )
    return above(beside(chart, lines, gap=1), remarks(draft, topic), gap=6)


def _traces(head: Head, page: Page, pushed: bool) -> list[Trace]:
    say, query = head.book.say, head.row(page, head.parts.query)
    keys = [[head.if_seen(at, each, 0) for each in head.row(page, head.parts.key, at)] for at in head.places]
    longest = page.work(MAX(*(arrow_length(page, each) for each in (query, *keys))))

    def arrow(
        start: Sequence[Live | int], way: Arrow, name: Live, shade: str, width: int, aside: Arrow = ()
    ) -> list[Trace]:
        """Its label lies beyond its tip, or `aside` of it."""
        beyond = aside or way
        length = arrow_length(page, beyond)
        end = [page.work(at + each) for at, each in zip(start, way, strict=True)]
        label = [at + each / length * gap for at, each, gap in zip(end, beyond, _BEYOND, strict=True)]
        named = marker(page, label, "FFFFFF", 2, name, name_size=11, name_at="ctr")
        return [line(page, [start, end], shade, width, dot=9), named]

    tip = [page.work(each / longest) for each in query]
    aside = [-push(head, page)[1], push(head, page)[0]] if pushed else []  # clear of the push
    found = arrow((0, 0), tip, say("attending.match.query", word=head.asker), THEME.text, 4, aside)
    for at, key in enumerate(keys):
        name = head.if_seen(at, say("attending.match.key", word=head.sentence.word(at)))
        found += arrow((0, 0), [each / longest for each in key], name, colour("forward"), 2)
    if pushed:
        length = arrow_length(page, way := push(head, page))
        found += arrow(
            tip, [each / length * _PUSH for each in way], say("attending.turn.name"), colour("delta"), 4
        )
    axes = [(-_EDGE, 0), (_EDGE, 0)], [(0, -_EDGE), (0, _EDGE)]
    return [*found, *(line(page, ends, THEME.rule, 1) for ends in axes)]
