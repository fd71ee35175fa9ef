"""Where samples are held out, their score after each epoch. The sheet Training draws it."""

from excelnn.workbook.chapter import Chapter
from excelnn.workbook.history import History
from excelnn.workbook.labs import Lab
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.held_out_epochs import (
    Measured,
    add_held_out_epochs,
    compared_losses,
    scores_each_epoch,
)


class Plan(History):
    """Which steps are live, without the count of formulas, which is what asks."""

    def _check_size(self) -> None:
        return None


class HeldOutCurve(Lab):
    @property
    def suits(self) -> bool:
        return scores_each_epoch(self.lesson)

    def most_formulas(self) -> tuple[int, int]:
        lesson, first = self.lesson, Plan(self.lesson).first
        return Measured.of(lesson, first).formulas + lesson.schedule.epochs * len(
            compared_losses(lesson, first)
        ), 20

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        return chapters

    def add_long_sheets(self, book: LessonBook) -> None:
        add_held_out_epochs(book)
