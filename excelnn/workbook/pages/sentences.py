"""Sentences as drop-downs of words, from which the samples and their answers follow by formula."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from excelnn.layout.boxes import Box
from excelnn.layout.draft import PageDraft
from excelnn.layout.inputs import drop_downs
from excelnn.lesson import Lesson, Samples
from excelnn.maths.blocks import Floats
from excelnn.workbook.pages.samples import word_style, word_width
from excelnn.xlsx.allowed import one_of
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import IF, INDEX, MATCH, Live


def whole_sentences(lesson: Lesson, samples: Samples) -> Floats:
    """A row of numbers for each, with the word that is only predicted."""
    x, y = samples.x, samples.y
    if y is None or not lesson.data.predicts_words:
        return x
    rows = np.column_stack([x, np.zeros(len(x))])
    lengths = (x > 0).sum(1) if lesson.model.is_padded else np.full(len(x), x.shape[1])
    every = np.arange(len(x))
    rows[every, lengths] = y[every, lengths - 1] if y.ndim > 1 else y
    return rows


@dataclass
class TypedSentences:
    """Where there is padding, a cell may be left empty. The words after it then close up."""

    lesson: Lesson
    draft: PageDraft
    rows: Floats  # of numbers, with 0 for padding
    least: int  # words that each must have
    downward: bool = False  # a lone sentence may run down the page

    def box(self, placed: Callable[[Area], object]) -> Box:
        """`placed` is told where the drop-downs are: by word, and then by sentence."""
        draft, (count, length), padded = self.draft, self.rows.shape, self.lesson.model.is_padded
        words = self.lesson.data.vocabulary[padded:]
        width, required = word_width(draft, words), self.least if padded else length

        def area(row: int, column: int, some: slice) -> Area:
            first, numbers = some.start or 0, self.rows.T[some] - padded
            if self.downward:
                return Area(draft.page.sheet.name, row + first, column, Grid(numbers.shape, 0, 1), numbers)
            grid = Grid(numbers.shape, 1, None, (0,), len(numbers), (1, width))
            return Area(draft.page.sheet.name, row, column + first * width, grid, numbers)

        def draw(row: int, column: int) -> None:
            placed(area(row, column, slice(None)))
            formulas: list[str] = []
            for some, may_be_empty in ((slice(required), False), (slice(required, None), True)):
                if self.rows.T[some].size:
                    allowed = one_of(words, may_be_empty=may_be_empty)
                    cells = area(row, column, some)
                    formulas += drop_downs(draft.page, cells, allowed, word_style(draft), width)()
            chosen = np.reshape(formulas, (length, count)).T.tolist()
            self._numbers = [
                [Live(formula, number - padded) + padded for formula, number in zip(*both, strict=True)]
                for both in zip(chosen, self.rows.tolist(), strict=True)
            ]
            self._lasts = [numbers[-1] for numbers in self._numbers]
            if padded:
                self._numbers, self._lasts = map(list, zip(*map(self._closed_up, self._numbers), strict=True))

        if self.downward:
            return Box((draft.cell_height,) * length, width, draw, ((0, length),))
        return Box((draft.cell_height,) * count, width * length, draw)

    def _closed_up(self, numbers: list[Live]) -> tuple[list[Live], Live]:
        """The words with all padding after them, and the last of them."""
        page = self.draft.page
        typed = page.work_list(numbers)
        so_far = page.work_totals([IF(typed.cell(at) > 0, 1, 0) for at in range(len(numbers))])
        count = so_far.cell(len(numbers) - 1)

        def word(place: Live | int) -> Live:
            return INDEX(typed.all, MATCH(place, so_far.all))

        rest = [page.work(IF(count > at, word(at + 1), 0)) for at in range(self.least, len(numbers))]
        return [*map(typed.cell, range(self.least)), *rest], word(count)

    def read(self, position: int, sentence: int) -> Live:
        """The number that the network is given. Ask once the box is drawn."""
        numbers = self._numbers[sentence]
        is_last = self.lesson.model.is_padded and len(numbers) > self.lesson.model.input[0]
        return IF(numbers[position + 1] > 0, numbers[position], 0) if is_last else numbers[position]

    def answer(self, *place: int) -> Live:
        """At a position of a sentence, or for a whole sentence."""
        *position, sentence = place
        return self._numbers[sentence][position[0] + 1] if position else self._lasts[sentence]
