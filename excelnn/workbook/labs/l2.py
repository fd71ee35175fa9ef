"""A lesson whose loss has an L2 term gets a sheet that adds it, right after the loss on the data."""

from functools import partial
from typing import TYPE_CHECKING

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import rule
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.working import lines, shown
from excelnn.maths.blocks import Block, needed
from excelnn.workbook.chapter import LISTS, MAPS, Chapter
from excelnn.workbook.labs import Lab

if TYPE_CHECKING:
    from excelnn.workbook.lesson_book import LessonBook


class L2Term(Lab):
    @property
    def suits(self) -> bool:
        return bool(self.lesson.network.l2_terms) and self.lesson.data.samples.y is not None

    @property
    def _sums(self) -> list[list[Block]]:
        """For each layer, from its weights to its term; and then the whole loss."""
        network = self.lesson.network
        own = [[block for block in needed([term]) if block.expr] for term in network.l2_terms.values()]
        return [*own, [network.loss]]

    def most_formulas(self) -> tuple[int, int]:
        return sum(block.size for blocks in self._sums for block in shown(blocks)), 150

    def arrange(self, book: "LessonBook", chapters: list[Chapter]) -> list[Chapter]:
        network = book.network
        own = Chapter(
            "l2.forward",
            "forward",
            partial(self._body, book),
            MAPS if any(weight.is_picture for weight in network.l2_terms) else LISTS,
            ["loss"],
            [book.words("l2.rule"), *(rule(term, book.names) for term in network.l2_terms.values())],
        )
        loss = f"loss.{network.model.loss}.forward"
        return [each for chapter in chapters for each in [chapter, own][: 1 + (chapter.wording == loss)]]

    def _body(self, book: "LessonBook", draft: PageDraft) -> Box:
        network = book.network
        *layers, (total,) = (lines(draft, blocks) for blocks in self._sums)
        names = [book.names.layer(stage) for stage in network.stages for _ in stage.decays]
        terms = [draft.headed(name, draft.flow(*own)) for name, own in zip(names, layers, strict=True)]
        written = Spotlight(draft.page, network.loss).sum(draft, book.names.caption(network.loss))
        return above(written, total, draft.flow(*terms), gap=10, centred=True)
