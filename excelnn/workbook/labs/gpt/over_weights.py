"""The way back over each table of weights, and the gradient of one."""

from collections.abc import Callable
from functools import partial

from excelnn.layout.boxes import Box, above, shifted, space
from excelnn.layout.choice import Coordinate
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.page import Page
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.workbook.labs.gpt.tour import BACK_FROM, Tour, tabled
from excelnn.xlsx.live import IF, Live, readable
from excelnn.xlsx.sheet import Content


def scores(tour: Tour, draft: PageDraft) -> Box:
    return _over(tour, draft, tour.parts.scoring, "scores", partial(_right_words_delta, tour, draft.page))


def narrowing(tour: Tour, draft: PageDraft) -> Box:
    return _over(tour, draft, tour.parts.narrowing, "narrowing", lambda _: draft.words("gpt.back.copied"))


def widening(tour: Tour, draft: PageDraft) -> Box:
    book, page, findings = tour.book, draft.page, tour.parts.widening.output

    def gated(position: Coordinate) -> Live:
        row = (page.cell(findings, position, unit) for unit in range(findings.shape[-1]))
        return book.say("gpt.back.gated", word=book.sentence.word(position), findings=page.spelled(row))

    return _over(tour, draft, tour.parts.widening, "widening", gated)


def gradient(tour: Tour, draft: PageDraft) -> Box:
    stage = tour.parts.widening
    found = tour.book.network.gradients[next(iter(stage.weights))]
    given = _deltas(draft, stage.deltas[stage.result], "widening.given")
    both = draft.line(tour.table(draft, stage.input, named=True), "×", given)
    result = draft.line(space(), "→", _deltas(draft, found, "gradient"))
    top = Spotlight(draft.page, found).panel(draft)
    return above(top, both, shifted(result, max(both.width - result.width, 0)), gap=8)


def _deltas(draft: PageDraft, block: Block, key: str, places: int = 4) -> Box:
    return tabled(Figure(draft, block, draft.words(f"gpt.back.{key}")).styled(decimals=places), named=True)


def _over(
    tour: Tour, draft: PageDraft, stage: Stage, key: str, remark: Callable[[Coordinate], Content]
) -> Box:
    """The remark is on the deltas that arrive, at the spotlight's position."""
    places = 3 if stage is tour.parts.scoring else 4
    given = _deltas(draft, stage.deltas[stage.result], f"{key}.given", places)
    weights = tour.table(draft, next(iter(stage.weights)), named=True)
    # Of the findings, one whose delta will pass the gate on the next sheet.
    widening = tour.parts.widening
    passed = widening.deltas[widening.result] if stage is tour.parts.narrowing else None
    spotlight, top = tour.spotlight(draft, stage.back, BACK_FROM, passed)
    back = _deltas(draft, stage.back, f"{key}.sent")
    said = draft.cell(lambda: remark(spotlight.choice.at[0]), PANEL.but(size=12), given.heights, back.width)
    lines = above(draft.line(given, "", said), draft.line(weights, "→", back), gap=8)
    return draft.under(top, lines)


def _right_words_delta(tour: Tour, page: Page, position: Coordinate) -> Live:
    book, network = tour.book, tour.book.network
    right, padding = page.work(page.cell(network.answer, position)), network.scoring.padding
    chance, delta = (
        readable(page.work(page.cell(each, position, right)), 3)
        for each in (network.output, network.scoring.delta)
    )
    said = book.say(
        "gpt.first_delta",
        word=book.sentence.word(position),
        right=book.vocabulary.word(right),
        chance=chance,
        rows=page.cell(padding.length) if padding else network.sample.size,
        delta=delta,
    )
    return IF(page.cell(padding.real, position) > 0, said, book.words("gpt.no_delta")) if padding else said
