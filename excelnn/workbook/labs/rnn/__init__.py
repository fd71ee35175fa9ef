"""A small recurrent network on sentences: its memory through the times, and the delta on its way back."""

from collections.abc import Callable

from excelnn.layout.boxes import Box
from excelnn.maths.layers.simple_rnn import loop_parts
from excelnn.maths.stage import Stage
from excelnn.workbook.chapter import Chapter, before
from excelnn.workbook.labs import Lab
from excelnn.workbook.labs.rnn import forward, gradients, remembering, steepness
from excelnn.workbook.labs.rnn.backward import WayBack
from excelnn.workbook.labs.rnn.times import Times
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.board.guess import Guess
from excelnn.workbook.pages.board.outline import ACROSS, chapter, guesses_words, in_place_of_the_step


class Memory(Lab):
    @property
    def suits(self) -> bool:
        chain = self.lesson.network.chain
        if not (guesses_words(self.lesson) and len(chain) == 3 and loop_parts(chain[1])):
            return False
        two_numbers = chain[1].input.shape[1:] == chain[1].output.shape == (2,)
        return two_numbers and len(self.lesson.data.vocabulary) <= ACROSS

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        words, times = len(self.lesson.data.vocabulary), self.lesson.network.sample.size
        return (3 * samples_held + 2 * times + 10) * (words + 10) * (
            times + 5
        ), 400 + 100 * times + 20 * samples_held

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        (_, loop, last), count = book.network.chain, book.network.sample.size

        def own(topic: str, group: str, body: Callable[[Times], Box], *route: Stage | str) -> Chapter:
            return chapter(book, topic, group, lambda board: body(Times(board)), *route)

        step = [
            own("one_time", "forward", forward.one_time, loop),
            own("all_times", "forward", forward.all_times, loop),
            own(
                "last_word",
                "forward",
                lambda times: Guess(times.board, "next.memory").forward(),
                last,
                "loss",
            ),
            own("last_delta", "backward", lambda times: Guess(times.board, "next.memory").backward(), last),
            own("time_nudge", "backward", lambda times: WayBack(times, count).ripple(), loop),
            own("time_tanh", "backward", steepness.through_tanh, loop),
            own(
                "time_back",
                "backward",
                lambda times: WayBack(times, count - 1, count - 1).through_time(),
                loop,
            ),
            own("time_sum", "backward", lambda times: gradients.OneWeight(times).sheet(), loop),
            own("time_gradients", "backward", gradients.all_weights, loop),
        ]
        results = [
            own("remembers", "update", remembering.remembering),
            own("wiped", "update", remembering.wiped),
        ]
        return before("page.training", in_place_of_the_step(book, chapters, "page.endings", step), results)
