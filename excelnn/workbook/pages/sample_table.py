"""Samples and their answers, to type in, with a row for each. A sequence has its positions side by side."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, Drawer, above, beside, space
from excelnn.layout.theme import SMALL, THEME
from excelnn.maths.blocks import Block
from excelnn.workbook.pages.samples import fill_category, word_style, word_width, worked_out
from excelnn.workbook.pages.sentences import TypedSentences, whole_sentences
from excelnn.workbook.pages.shelf import Shelf
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import Live

_HEAD = SMALL.but(size=12, valign="bottom", shrink=True, colour=THEME.text)
_NUMBERS_SHOWN = 5  # positions, few enough for their numbers to stand beside the words


class SampleTable(Shelf):
    def box(self) -> Box:
        draft, data, lead = self.draft, self.book.lesson.data, self.draft.across(70)

        def draw_titles(row: int, column: int) -> None:
            self._mark_titles(row, column, len(self.samples), 1)
            for at in range(len(self.samples)):
                self._title(at, str(self.first + at), row + at, column, lead)

        titles = self.column([draft.words("axis.sample")], lead, draw_titles)
        parts = [above(space(draft.caption_rows), titles)]
        parts += self._sentences() if data.vocabulary else self._inputs()
        if self.answers and not data.predicts_words:
            answers = self.group("typed", draft.names.caption(self.network.answer), *self._answer_columns())
            parts += [space(width=draft.cell_width < 60 or self.network.sample.is_sequence), answers]
        return beside(*parts)

    def group(self, role: str, caption: str, *columns: Box) -> Box:
        cells = beside(*columns)
        return above(self.draft.caption(role, caption, cells.width), cells, centred=True)

    def column(self, heads: Sequence[str | Box], width: int, draw: Drawer) -> Box:
        """A cell for each sample, under rows of heads that end level with all others."""
        draft, network = self.draft, self.network
        rows = [self._spread([head], width) if isinstance(head, str) else head for head in heads]
        most = max(len(block.axes) for block in (network.sample, network.answer, network.verdict[-1]))
        cells = Box((draft.cell_height,) * len(self.samples), width, draw)
        return above(space([1] * (most - len(rows))), *rows, cells)

    def heads(self, block: Block, width: int = 1) -> list[Box]:
        """A row for each axis. `width` is that of one of the block's cells."""
        labels = map(self.draft.names.labels, block.axes)
        rows = [names * (block.shape[0] if at else 1) for at, names in enumerate(labels)]
        whole = width * block.size
        return [self.draft.heads(row) if len(row) == whole else self._spread(row, whole) for row in rows]

    def _spread(self, heads: Sequence[str], width: int) -> Box:
        return beside(*(self.draft.cell(head, _HEAD, [22], width // len(heads)) for head in heads))

    def _grid(self, block: Block, width: int = 1) -> Grid:
        """Each entry of the first axis is a column, or a panel of several."""
        shape, rank = (*block.shape, len(self.samples)), len(block.axes)
        if not rank or rank == width == 1:
            return Grid(shape, rank, 0 if rank else None)
        return Grid(shape, rank, 1 if rank > 1 else None, (0,), shape[0], (1, width * block.size // shape[0]))

    def _inputs(self) -> list[Box]:
        draft, sample, categories = self.draft, self.network.sample, self.book.lesson.data.categories
        corners: list[tuple[int, int]] = []
        lists = [
            self.column([each.name], word_width(draft, each.words), lambda *corner: corners.append(corner))
            for each in categories
        ]

        def draw(row: int, column: int) -> None:
            area, style = self._fill_samples(row, column, self._grid(sample))
            for category, corner, box in zip(categories, corners, lists, strict=True):
                fill_category(draft, area, category, corner, box.width, style)

        inputs = self.group(
            "typed", draft.names.caption(sample), self.column(self.heads(sample), sample.size, draw)
        )
        return [self.group("typed", draft.words("data.categories"), *lists), inputs] if lists else [inputs]

    def _answer_columns(self) -> list[Box]:
        """Labels that have names get drop-downs of those, and beside them their numbers."""
        draft, answer, grid = self.draft, self.network.answer, self._grid(self.network.answer)
        fill = partial(self._fill_labels if self.labelled else self._fill_targets, grid=grid)
        if not self.named:
            return [self.column(self.heads(answer), answer.size, fill)]
        width = word_width(draft, draft.names.classes)

        def draw(row: int, column: int) -> None:
            names = Area(self.sheet.name, row, column, self._grid(answer, width), self.values[answer])
            self._fill_names(names, width, column + width * answer.size, grid)

        names = self.column(self.heads(answer, width), width * answer.size, draw)
        return [names, self.column([draft.words("data.number")], answer.size, lambda row, column: None)]

    def _sentences(self) -> list[Box]:
        """The drop-downs, and the numbers that follow from them: beside them, if there is room."""
        book, draft, network = self.book, self.draft, self.network
        rows = whole_sentences(book.lesson, self.samples)
        predicts, topic = (
            rows.shape[1] > network.sample.size,
            "data" if self.typed is book.typed else "held_out",
        )
        sentences = TypedSentences(book.lesson, draft, rows, 1 + predicts)
        typed = sentences.box(partial(book.typed_words.__setitem__, topic))
        made: dict[Block, Callable[..., Live]] = {network.sample: sentences.read}
        made |= {network.answer: sentences.answer} if predicts else {}

        def fill(block: Block, area: Area) -> None:
            cells = [made[block](*at).on(area.sheet) for at in np.ndindex(area.grid.shape)]
            self.typed[block] = area
            self.sheet.fill(area, worked_out(word_style(draft)), cells.copy)

        def counted(role: str, key: str, count: int, width: int, draw: Drawer) -> Box:
            heads = [self._spread([str(at + 1) for at in range(count)], width)] if count else []
            return self.group(role, draft.words(f"data.{key}"), self.column(heads, width, draw))

        def shown(block: Block, key: str) -> Box:
            def draw(row: int, column: int) -> None:
                fill(block, self._place(block, row, column, self._grid(block))[0])

            return counted("input", key, block.size if block.axes else 0, block.size, draw)

        def hide(row: int, column: int) -> None:
            typed.draw(row, column)
            for block in made:
                fill(block, draft.page.room(self.values[block]))

        is_short = network.sample.size <= _NUMBERS_SHOWN and topic == "data"
        words = counted("typed", "sentences", rows.shape[1], typed.width, typed.draw if is_short else hide)
        return [beside(words, *map(shown, made if is_short else (), ("reads", "says")), gap=1)]
