"""Where samples are held out, their score after each epoch. The sheet Training draws it."""

from excelnn.workbook.labs import Lab
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.held_out_epochs import (
    Measured,
    add_held_out_epochs,
    compared_losses,
    scores_each_epoch,
)


class HeldOutCurve(Lab):
    @property
    def suits(self) -> bool:
        return scores_each_epoch(self.lesson)

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        compared = self.lesson.schedule.epochs * len(compared_losses(self.lesson, first_live))
        return Measured.of(self.lesson, first_live).formulas + compared, 20

    def add_long_sheets(self, book: LessonBook) -> None:
        add_held_out_epochs(book)
