"""A deep stack of layers: how much of the gradient reaches each, why, and what each has learnt."""

from functools import partial

from excelnn.workbook.chapter import TEXT, Chapter, after
from excelnn.workbook.labs import Lab
from excelnn.workbook.labs.depth import sizes, stack
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.layer_sizes import add_layer_sizes, kernels
from excelnn.workbook.size import cells

_DEEP = 4  # hidden layers with an activation
_MOST_BARS = 24
_MOST_LAYERS, _MOST_UNITS = 10, 8  # that are shown unit by unit


class Depth(Lab):
    @property
    def suits(self) -> bool:
        network = self.lesson.network
        deep = len(stack.hidden(network)) >= _DEEP and len(kernels(network)) <= _MOST_BARS
        return deep and bool(self.lesson.schedule.steps)

    @property
    def _in_view(self) -> bool:
        hidden = stack.hidden(self.lesson.network)
        lists = [self.lesson.network.x, *(stage.output for stage in hidden), self.lesson.network.output]
        small = all(len(block.shape) == 1 and block.size <= _MOST_UNITS for block in lists)
        return small and len(hidden) <= _MOST_LAYERS

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        network = self.lesson.network
        units = cells(stage.output for stage in stack.hidden(network)) * self._in_view
        return 2 * cells(kernels(network)) + 5 * units + 3 * stack.POINTS, 200 + 2 * units + 30 * _MOST_BARS

    def add_long_sheets(self, book: LessonBook) -> None:
        add_layer_sizes(book)

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        backward = [Chapter("page.gradient_sizes", "backward", partial(sizes.gradients, book), TEXT)]
        if self._in_view:
            forward = Chapter("page.stack", "forward", partial(stack.stack, book), (1.2, 52))
            chapters, rules = after({"forward"}, chapters, [forward]), [book.words("depth.rule")]
            backward += [
                Chapter("page.shrinking", "backward", partial(stack.slopes, book), (3.6, 32), (), rules)
            ]
        moved = Chapter("page.moved", "update", partial(sizes.moved, book), TEXT)
        return after({"update"}, after({"forward", "backward"}, chapters, backward), [moved])
