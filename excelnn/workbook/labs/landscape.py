"""With one weight and one bias, the loss can be drawn whole, as a landscape."""

from functools import partial

from excelnn.workbook.chapter import Chapter, after
from excelnn.workbook.labs import Lab
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.fit import is_a_line
from excelnn.workbook.long.landscape import COLUMNS, ROWS, add_landscape, landscape_formulas
from excelnn.workbook.pages.landscape import landscape


class Landscape(Lab):
    @property
    def suits(self) -> bool:
        return is_a_line(self.lesson)

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        return landscape_formulas(self.lesson, samples_held) + ROWS * COLUMNS, 750

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        own = Chapter("page.landscape", "update", partial(landscape, book), (1.0, 22))
        return after({"page.update"}, chapters, [own])

    def add_long_sheets(self, book: LessonBook) -> None:
        add_landscape(book)
