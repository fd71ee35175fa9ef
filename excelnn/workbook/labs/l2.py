"""A lesson whose loss has an L2 term gets a sheet that adds it, right after the loss on the data."""

from functools import partial
from typing import TYPE_CHECKING

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.working import lines
from excelnn.maths.blocks import Block, Const, operands
from excelnn.maths.stage import Stage
from excelnn.workbook.chapter import LISTS, MAPS, Chapter
from excelnn.workbook.labs import Lab
from excelnn.xlsx.live import number

if TYPE_CHECKING:
    from excelnn.workbook.lesson_book import LessonBook


class L2Term(Lab):
    @property
    def suits(self) -> bool:
        return bool(self.lesson.network.l2_terms) and self.lesson.data.samples.y is not None

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        return 2 + sum(each.size + each.shape[-1] + 3 for each in self.lesson.network.l2_terms), 150

    def arrange(self, book: "LessonBook", chapters: list[Chapter]) -> list[Chapter]:
        network = book.network
        cells = MAPS if any(weight.is_picture for weight in network.l2_terms) else LISTS
        own = Chapter(
            "l2.forward",
            "forward",
            partial(_body, book),
            cells,
            ["loss"],
            [book.words("l2.rule")],
            notes=["output"],
        )
        loss = f"loss.{network.model.loss}.forward"
        return [each for chapter in chapters for each in [chapter, own][: 1 + (chapter.wording == loss)]]


def _body(book: "LessonBook", draft: PageDraft) -> Box:
    network = book.network
    terms = [_term(book, draft, stage, weight) for stage in network.stages for weight in stage.decays]
    written = Spotlight(draft.page, network.loss).sum(draft, book.names.caption(network.loss))
    return above(written, *lines(draft, [network.loss]), draft.flow(*terms), gap=10, centred=True)


def _term(book: "LessonBook", draft: PageDraft, stage: Stage, weight: Block) -> Box:
    term, strength, title = book.network.l2_terms[weight], stage.decays[weight], book.names.layer(stage)
    squares = Figure(draft, operands(term.expr or term)[-1])
    items: Items = [Figure(draft, weight).named(), "→", squares.named()]
    if isinstance(strength, Const):
        title += f" · λ = {number(strength.values.item())}"
    elif isinstance(strength, Block):
        items += ["×", Figure(draft, strength).box()]
    return draft.headed(title, draft.line(*items, "→", Figure(draft, term).box()))
