"""With one input and one output, a network is a curve, which can be drawn over the samples."""

from dataclasses import replace
from functools import partial

from excelnn.maths.decay import L2
from excelnn.maths.layers.dropout import RATE
from excelnn.workbook.chapter import TEXT, Chapter
from excelnn.workbook.labs import Lab
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import Columns
from excelnn.workbook.long.fit import add_fit, fit_formulas, is_a_curve, is_a_line, misses
from excelnn.workbook.long.held_out_epochs import scores_each_epoch
from excelnn.workbook.pages.fit import fit, remedies


class Fit(Lab):
    @property
    def suits(self) -> bool:
        return is_a_curve(self.lesson)

    @property
    def _has_remedies(self) -> bool:
        network = self.lesson.network
        adjusts = L2.name in network.settings or RATE.name in network.settings
        return adjusts and scores_each_epoch(self.lesson) and not network.classifies

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        return fit_formulas(self.lesson) * (1 + self._has_remedies), 4 * misses(self.lesson) + 20

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        tested = scores_each_epoch(self.lesson)
        topic = "overfit" if tested else "line" if is_a_line(self.lesson) else "fit"
        own = [Chapter(f"page.{topic}", "forward", partial(fit, book), TEXT)]
        if self._has_remedies:
            # It has all that the sheet Training would show, and so takes its place.
            training = next(each for each in chapters if each.wording == "page.training")
            chapters = [each for each in chapters if each is not training]
            body = partial(remedies, book)
            own.append(replace(training, wording="page.remedies", group="forward", body=body, cells=TEXT))
        return [chapters[0], *own, *chapters[1:]]

    def add_long_sheets(self, book: LessonBook) -> None:
        for topic in ["fit", "fit_trained"][: 1 + self._has_remedies]:
            weights = partial(Columns.share_weights, weights=book.network.weights, trained=topic != "fit")
            add_fit(book, topic, weights, misses(self.lesson))
