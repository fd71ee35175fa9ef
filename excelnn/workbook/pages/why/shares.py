"""Why Rule 1 is p − y: the loss against the right answer's lead, a ramp that flattens as its chance fills."""

import math
from functools import cache, partial

import numpy as np

from excelnn.layout.boxes import Box, above
from excelnn.layout.choice import clearest
from excelnn.layout.draft import PageDraft
from excelnn.layout.tables import Column, table
from excelnn.layout.theme import PANEL, THEME, colour
from excelnn.layout.traces import graph, marker
from excelnn.maths.blocks import call
from excelnn.maths.network import Network
from excelnn.maths.what_if import cell_numbers
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.size import FEW_OUTPUTS
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.live import MAX, MIN, Live, function, readable, rounded

_PLACES = {"behind": -5, "level": 0, "ahead": 5}  # leads
_REACH = 6  # of the curve, on each side
_FURTHEST = 20  # lead at which a nudge can still be measured
_NUDGE = 0.0001


def suits(network: Network) -> bool:
    has_label = network.labelled and network.classifies
    return network.model.loss == "cross_entropy" and has_label and network.output.size <= FEW_OUTPUTS


def _exp(x: Live) -> Live:
    return function("EXP", math.exp(x.value), x)


def _ln(x: Live) -> Live:
    return function("LN", math.log(x.value), x)


def _loss(lead: Live) -> Live:
    return _ln(_exp(-lead) + 1)


def shares(book: LessonBook, draft: PageDraft) -> Box:
    network, page, words = book.network, draft.page, book.words
    chances, places = network.output, [*_PLACES, "now"]

    @cache
    def lead(place: str) -> Live:
        """Over all the wrong answers together; with only one, the difference of the two scores."""
        if place in _PLACES:
            return page.work(_PLACES[place])
        p = page.work(page.cell(chances, page.cell(network.answer)))
        odds = _ln(MAX(p, 1e-12) / MAX(1 - p, 1e-12))
        return page.work(MAX(-_FURTHEST, MIN(_FURTHEST, rounded(odds, 9))))

    @cache
    def numbers(place: str) -> dict[str, Live]:
        loss = page.work(_loss(lead(place)))
        p, slope = page.work(_exp(-loss)), page.work((_loss(lead(place) + _NUDGE) - loss) / _NUDGE)
        return {"lead": lead(place), "p": p, "slope": slope, "rule": page.work(p - 1)}

    def marked(place: str, shade: str, side: str, lift: float) -> list[Trace]:
        """Its name, and then itself."""
        x = page.work(MAX(-_REACH, MIN(_REACH, lead(place))))
        name = marker(page, (x, _loss(x) + lift), shade, 0, words(f"shares.{place}"), name_at=side)
        return [name, marker(page, (x, _loss(x)), shade)]

    def traces() -> list[Trace]:
        along = np.linspace(-_REACH, _REACH, 4 * _REACH + 1)
        found = [graph(page, along, np.log1p(np.exp(-along)))]
        for place, at in _PLACES.items():
            found += marked(place, colour("forward"), "r" if at < 0 else "t", 0.3)
        return [*found, *marked("now", THEME.text, "t", 1.1)]  # high enough to pass over the other names

    def wrong_answer() -> Live:
        """The likeliest one."""
        is_right = call("=", cell_numbers(chances), page.as_block(page.cell(network.answer)) + 1)
        wrong = page.work(clearest(page, chances, call("IF", is_right, 0, chances + 1))[0] - 1)
        return book.say(
            "shares.mirror", name=book.class_name(wrong), p=readable(page.work(page.cell(chances, wrong)), 3)
        )

    def lacking() -> Live:
        p = numbers("now")["p"]
        return book.say("shares.now_why", p=readable(p, 3), rest=readable(page.work(1 - p), 3))

    def column(key: str, share: int) -> Column:
        cells = [partial(lambda place: readable(numbers(place)[key], 3), place) for place in places]
        return Column(words(f"shares.{key}"), share, cells, strong=key in ("slope", "rule"))

    columns = [
        Column("", 3, [words(f"shares.{place}") for place in places], prose=True),
        *map(column, ("lead", "p", "slope", "rule"), (3, 3, 4, 3)),
        Column(
            words("shares.why"),
            15,
            [*(words(f"shares.{place}_why") for place in _PLACES), lacking],
            prose=True,
        ),
    ]
    axes = (
        ChartAxis(words("shares.axis"), -_REACH, _REACH, step=2),
        ChartAxis(words("axis.loss"), 0, _REACH, step=2),
    )
    return above(
        draft.chart(draft.columns * 3 // 4, 220, *axes, traces),
        table(draft, columns, [42] * len(places), 26),
        draft.cell(wrong_answer, PANEL.but(size=12), [52], draft.columns),
        gap=4,
        centred=True,
    )
