"""What the sheets on a GPT share: its parts, what their results are called, and where each is shown."""

from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.choice import strength
from excelnn.layout.draft import PageDraft
from excelnn.layout.examples import example
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import SMALL, THEME, banner
from excelnn.maths.axes import indices
from excelnn.maths.blocks import Block, const
from excelnn.maths.layers.gpt_parts import GptParts
from excelnn.maths.stage import Stage
from excelnn.maths.what_if import what_if
from excelnn.workbook.chapter import Chapter
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.rerun import Rerun
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import Live, join

MOST_SENTENCES = 3  # that the experiments try
BACK_FROM = (
    1  # the place of the word that the way back follows: early guesses stay unsure, and keep their deltas
)
HEAD = SMALL.but(size=10.5, valign="bottom", shrink=True, colour=THEME.text)
HEAD_ROW = 20  # pixels
_READABLE = 36  # pixels across a cell, below which a name over it stands upright


class Tour:
    def __init__(self, book: LessonBook, parts: GptParts) -> None:
        self.book, self.parts = book, parts
        answers = book.history.held_samples.y
        assert answers is not None
        # Of each sentence, the position of the last word that is followed by another.
        self.lasts: list[int] = ((answers >= book.lesson.model.is_padded).sum(1) - 1).tolist()
        self.longest = self.lasts.index(max(self.lasts))  # of the sentences
        self.trained = cache(self._trained)
        self.tabs: dict[str, str] = {}  # by topic, of the sheets that are laid out so far
        # Most layers call what they give a result, which says too little where there are so many.
        self._names = {
            parts.words.output: "words",
            parts.positions.output: "placed",
            **{stage.output: "normed" for stage in parts.norms},
            parts.attention.output: "picked_up",
            parts.first_shortcut.output: "informed",
            parts.widening.output: "findings",
            parts.narrowing.output: "worked_out",
            parts.second_shortcut.output: "finished",
            next(iter(parts.widening.weights)): "tests",
            next(iter(parts.narrowing.weights)): "writings",
            next(iter(parts.scoring.weights)): "votes",
        }

    def noted(self, chapter: Chapter, topic: str) -> Chapter:
        """So that the map can link to it."""

        def body(draft: PageDraft) -> Box:
            self.tabs[topic] = draft.page.sheet.name
            return chapter.body(draft)

        return replace(chapter, body=body)

    @cached_property
    def _final(self) -> dict[Block, Block]:
        return self.book.twins(self.book.network.weights, self.book.final)

    def _trained(self, at: int, *, swapped: bool = False) -> Rerun:
        """With `swapped`, the sentence's first word changes places with its last but one."""
        swaps = {0: self.lasts[at] - 1, self.lasts[at] - 1: 0} if swapped else {}
        order = [swaps.get(place, place) for place in range(self.book.network.sample.size)]
        return Rerun(self.book, at, self._final, order)

    @cached_property
    def untrained(self) -> Rerun:
        """On the longest sentence."""
        book = self.book

        def start(weight: Block) -> Area:
            if book.history.first:  # the live steps begin later
                return book.canvas.pages[0].work_many(book.lesson.weights[weight.name])
            return book.long["steps"][weight].column(0)

        return Rerun(book, self.longest, book.twins(book.network.weights, start))

    def last_row(self, rerun: Rerun, block: Block) -> Block:
        """Of a block with a row for each position. Of several heads, the first's."""
        *heads, _, across = block.axes
        cells = rerun[block].at(*[0] * len(heads), self.lasts[rerun.number], range(across.size))
        return replace(block, axes=(across,), expr=cells)

    def chances(self, rerun: Rerun) -> Block:
        """Of the next word. The other positions are not scored, which saves most of the formulas."""
        scoring = self.parts.scoring
        alone = Stage(scoring.layer, self.last_row(rerun, scoring.input))
        weights = {own: rerun[each] for own, each in zip(alone.weights, scoring.weights, strict=True)}
        return what_if(alone.output, weights)[alone.output]

    def unfinished(self, rerun: Rerun) -> Live:
        return join(rerun.sentence.text(self.lasts[rerun.number] + 1), " …")

    def name(self, block: Block) -> str:
        own = self._names.get(block)
        return self.book.words(f"gpt.block.{own}") if own else self.book.names.caption(block)

    def figure(self, draft: PageDraft, block: Block) -> Figure:
        return Figure(draft, block, self.name(block)).styled(decimals=2)

    def spotlight(
        self, draft: PageDraft, block: Block, place: int, by: Block | None = None
    ) -> tuple[Spotlight, Box]:
        """Left to itself, it takes this word's strongest cell, in the block itself or else in `by`."""
        spotlight, network = Spotlight(draft.page, block), self.book.network
        position = indices(block.axes)[block.axes.index(network.sample.axes[0])]
        merit = network.without_padding(
            block, strength(by or block) * const(np.where(position == place, 1, 1e-6))
        )
        choose = draft.then(space(), lambda row, column: example(draft.page, block, merit))
        return spotlight, above(choose, spotlight.panel(draft))

    def lit(self, draft: PageDraft, block: Block, *lines: Box) -> Box:
        """Under a spotlight on the word that the map follows."""
        _, top = self.spotlight(draft, block, self.lasts[0])
        return draft.under(top, above(*lines, gap=8))

    def table(self, draft: PageDraft, block: Block, *, named: bool = False) -> Box:
        """With the names of its columns, and if it is `named`, of its rows."""
        return tabled(self.figure(draft, block), named=named)


def heads(figure: Figure) -> Box:
    draft, width = figure.draft, figure.cells().width
    if not figure.heads or draft.cell_width < _READABLE:
        return draft.heads(figure.heads) if figure.heads else space([HEAD_ROW], width)
    return beside(*(draft.label(label, HEAD, [HEAD_ROW], 1) for label in figure.heads))


def tabled(figure: Figure, *, named: bool = False) -> Box:
    """Its caption spans its cells alone, so that tables stand in line above one another."""
    draft, cells = figure.draft, figure.cells()
    caption = draft.caption(figure.role, figure.caption or "", cells.width)
    if cells.width == 1 and draft.cell_width >= _READABLE:
        style = banner(figure.role, 10).but(shrink=True)
        caption = draft.cell(figure.caption, style, caption.heights, 1)
    top = [caption, heads(figure)]
    whole = above(*top, cells, centred=True)
    if not named:
        return whole
    return beside(above(space(above(*top).heights), figure.row_names(figure.rows)), whole)
