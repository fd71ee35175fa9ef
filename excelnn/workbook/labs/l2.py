"""A lesson whose loss has an L2 term gets a sheet that adds it, right after the loss on the data."""

from functools import partial

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.working import lines
from excelnn.maths.blocks import Block, Const, operands
from excelnn.maths.decay import L2
from excelnn.maths.stage import Stage
from excelnn.maths.what_if import what_if
from excelnn.workbook.chapter import LISTS, MAPS, Chapter
from excelnn.workbook.labs import Lab
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages import preview
from excelnn.xlsx.live import number

_TRIED = 0.5


class L2Term(Lab):
    @property
    def suits(self) -> bool:
        return bool(self.lesson.network.l2_terms) and self.lesson.data.samples.y is not None

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        return 5 + sum(each.size + each.shape[-1] + 4 for each in self.lesson.network.l2_terms), 150

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        network = book.network
        cells = MAPS if any(weight.is_picture for weight in network.l2_terms) else LISTS
        body, rules = partial(_body, book), [book.words("l2.rule")]
        own = Chapter("l2.forward", "forward", body, cells, ["loss"], rules, notes=["output"])
        loss = f"loss.{network.model.loss}.forward"
        return [each for chapter in chapters for each in [chapter, own][: 1 + (chapter.wording == loss)]]


def _body(book: LessonBook, draft: PageDraft) -> Box:
    network, top = book.network, []
    twins: dict[Block, Block] = {}
    if book.lesson.settings().get(L2.name) == 0:
        strength = network.settings[L2.name]
        twins = what_if(network.loss, {strength: preview.tried(strength, _TRIED)})
        top.append(preview.notice(draft, strength, twins[strength], "l2"))
    draft.canvas.numbers(loss := twins.get(network.loss, network.loss))
    terms = [
        _term(draft, stage, weight, twins.get(term := network.l2_terms[weight], term))
        for stage in network.stages
        for weight in stage.decays
    ]
    written = Spotlight(draft.page, loss).sum(draft, book.names.caption(loss))
    return above(*top, written, *lines(draft, [loss]), draft.flow(*terms), gap=8, centred=True)


def _term(draft: PageDraft, stage: Stage, weight: Block, term: Block) -> Box:
    strength, title = stage.decays[weight], draft.names.layer(stage)
    *adjustable, squares = operands(term.expr or term)
    items: Items = [Figure(draft, weight).named(), "→", Figure(draft, squares).named()]
    if isinstance(strength, Const):
        title += f" · λ = {number(strength.values.item())}"
    for block in adjustable:
        items += ["×", Figure(draft, block).box()]
    return draft.headed(title, draft.line(*items, "→", Figure(draft, term).box()))
