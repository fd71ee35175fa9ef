"""Where the way back begins: the scores' deltas, and those that they send back to the block."""

from excelnn.layout.boxes import Box, above
from excelnn.layout.choice import Coordinate
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.workbook.labs.gpt.tour import BACK_FROM, Tour, tabled
from excelnn.xlsx.live import IF, Live, readable


def first_deltas(tour: Tour, draft: PageDraft) -> Box:
    scoring = tour.parts.scoring

    def deltas(block: Block, key: str, places: int) -> Box:
        return tabled(
            Figure(draft, block, draft.words(f"gpt.block.{key}")).styled(decimals=places), named=True
        )

    of_scores = deltas(tour.book.network.scoring.delta, "score_deltas", 3)
    weights = tour.table(draft, next(iter(scoring.weights)), named=True)
    spotlight, top = tour.spotlight(draft, scoring.back, BACK_FROM)
    back = deltas(scoring.back, "row_deltas", 4)
    worked = draft.cell(
        lambda: _right_words_delta(tour, draft.page, spotlight.choice.at[0]),
        PANEL.but(size=12),
        of_scores.heights,
        back.width,
    )
    return above(
        top,
        above(draft.line(of_scores, "", worked), draft.line(weights, "→", back), gap=8),
        gap=8,
        centred=True,
    )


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
