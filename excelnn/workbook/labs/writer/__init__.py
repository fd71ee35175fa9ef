"""A model of the next word writes on from the words that it is given, with dice and a temperature."""

from functools import partial

from excelnn.workbook.chapter import Chapter, after
from excelnn.workbook.labs import Lab
from excelnn.workbook.labs.writer.dice import COMPARED, dice
from excelnn.workbook.labs.writer.draw import Draw
from excelnn.workbook.labs.writer.write import write
from excelnn.workbook.labs.writer.writing import MOST_BARS, Writing
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.size import cells, predicted, written

FINE = (1.0, 22)  # cells, many enough for several charts side by side
_SINGLES_PER_BAR = 6


class Writer(Lab):
    @property
    def suits(self) -> bool:
        lesson = self.lesson
        gives_words = lesson.data.predicts_words and lesson.model.last_activation == "softmax"
        return bool(gives_words and lesson.schedule.steps and "write" not in lesson.sheets.omit)

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        network, draw = self.lesson.network, Draw(self.lesson.network)
        each_word = cells([network.sample, draw.given, draw.die, *predicted(network, [draw.word])])
        singles = (draw.count + 2) * (MOST_BARS * _SINGLES_PER_BAR + 20) + 10 * draw.lead
        singles += (draw.count + 1) * draw.score.size  # copies, to rank
        compared = len(COMPARED) * cells(written([draw.chance], [draw.score]))
        return cells(
            [*network.weights, *network.settings.values()]
        ) + draw.count * each_word + compared, singles

    def add_long_sheets(self, book: LessonBook) -> None:
        self._writing.add_sheet()

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        writing = self._writing = Writing(book)
        own = [
            Chapter(f"page.{topic}", "explore", partial(body, writing), FINE, follows_step=False)
            for topic, body in (("write", write), ("dice", dice))
        ]
        return after({"update", "page.pad"}, chapters, own)
