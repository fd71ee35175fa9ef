"""What all sheets of a workbook share: the lesson, its numbers, and the cells that users type in."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from excelnn.layout.contents import Copied, Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.names import Names
from excelnn.layout.page import Canvas, Page
from excelnn.layout.sentence import Sentence, Vocabulary
from excelnn.maths.blocks import Block, Floats
from excelnn.maths.evaluate import Values
from excelnn.words import Words
from excelnn.workbook.drawing import Drawing
from excelnn.workbook.history import History
from excelnn.workbook.size import scored
from excelnn.workbook.watch import Watch
from excelnn.xlsx.allowed import ANY_NUMBER, Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, INDEX, MATCH, MAX, MIN, Live, clamped, function
from excelnn.xlsx.sheet import Book, Formulas

if TYPE_CHECKING:
    from excelnn.workbook.long.nudges import NudgeSums
    from excelnn.workbook.long.trials import TrialSums
    from excelnn.workbook.score import Score


def single(values: Values) -> dict[Block, Floats]:
    """Without the axis of the samples."""
    return {block: array[..., 0] for block, array in values.items()}


def _either(condition: Live, then: Formulas, otherwise: Formulas, page: Page) -> Formulas:
    test = page.work(IF(condition, 1, 0)).on(page.sheet.name)
    return lambda: [f"IF({test}=1,{one},{other})" for one, other in zip(then(), otherwise(), strict=True)]


class LessonBook:
    def __init__(self, history: History, words: Words) -> None:
        self.history, self.lesson, self.network, self.words = history, history.lesson, history.network, words
        self.trains, self.scored = bool(history.steps), scored(self.lesson)
        self.names = Names(self.lesson, words)
        self.now = history.values_at(history.opening)
        late = history.values_at(history.steps - 1) if self.trains else self.now
        file = Book(self.lesson.title, words("language.font"))
        self.canvas = Canvas(file, words, self.names, single(self.now), single(late))
        self.say = self.canvas.say
        self.watch = Watch(self.canvas)
        self.canvas.later(self.watch.paint)
        self.drawing = Drawing(self.lesson)
        self.canvas.values[self.drawing.drawn] = self.drawing.first
        self.unedited: Live | None = None  # `record.is_unedited`, once it was asked for
        self._gates: dict[str, Live] = {}

        # Filled while the pages are drawn.
        self.choices: dict[str, Live] = {}  # step, member, followed
        self.typed: dict[
            Block, Area
        ] = {}  # starting weights, scaling, rate, settings, and all samples and answers
        self.typed_held_out: dict[Block, Area] = {}
        self.pad: dict[Block, Area] = {}
        self.typed_words: dict[str, Area] = {}  # drop-downs, by word and sentence: data, held_out, pad
        # Filled by the long sheets: their blocks, with the columns as a last axis.
        self.long: dict[str, dict[Block, Area]] = {}
        self.series: dict[str, Area] = {}  # and their rows that are not blocks
        self.nudges: NudgeSums
        self.trials: TrialSums
        self.live_score: Score | None = None
        self.whole_score: Score | None = None  # the same, unless the sheet has room for only some samples

        self.vocabulary = Vocabulary(self.lesson.data.vocabulary, lambda: self.canvas.pages[0])
        self.sentence = self.sentence_of(lambda at: self.canvas.pages[0].cell(self.network.sample, at))
        self.pad_sentence = self.sentence_of(lambda at: self.long["pad"][self.network.sample].cell(at, 0))
        if self.lesson.data.vocabulary:
            self.canvas.sentence = self.sentence

        network = self.network
        for blocks, fetch in (
            ((network.sample, network.answer), self._fetch_sample),
            ((*network.state, *network.means.values()), self._fetch_state),
            (network.dice, lambda block, page: self.fetch_step(block, page, self._member)),
            (network.settings.values(), self._fetch_setting),
        ):
            self.canvas.fetchers |= {block: partial(fetch, block) for block in blocks}

    def sentence_of(self, number: Callable[[int], Live]) -> Sentence:
        """The words of a sample of text, from the number at each position."""
        return Sentence(self.vocabulary, self.network.sample.shape[0], number)

    def _fetch_setting(self, block: Block, page: Page) -> Formulas:
        """For a page before the one on which it is typed."""
        return lambda: [self.typed[block].cell().on(page.sheet.name)]

    def _fetch_sample(self, block: Block, page: Page) -> Formulas:
        typed = page.fetch(self.typed[block], self.gate() * self._held_sample)
        if self.lesson.follows_pad:
            pad = self.long["pad"][block] if block is self.network.sample else self.series["pad_answer"]
            return _either(self.step.equals(0), pad.addresses(page.sheet.name).ravel().tolist, typed, page)
        return self._or_kept(typed, block, page, self._member)

    def _fetch_state(self, block: Block, page: Page) -> Formulas:
        if not self.trains:  # an optimizer's memory, before any step
            zero = (self.gate() * 0).on(page.sheet.name)
            return lambda: [zero] * block.size
        return self.fetch_step(block, page)

    def fetch_step(self, block: Block, page: Page, member: Live | int = 0) -> Formulas:
        """A block of the step shown, as the long sheets have it for one sample of the batch."""
        live = page.fetch(self.long["steps"][block], self.gate() * (self.column + member))
        return self._or_kept(live, block, page, member)

    def _or_kept(self, live: Formulas, block: Block, page: Page, member: Live | int) -> Formulas:
        if not self.history.first:
            return live
        kept = page.fetch(self.long["kept"][block], self.gate() * (self._kept_column + member))
        return _either(self.as_built, kept, live, page)

    def gate(self, topic: str = "") -> Live:
        """A factor of 1, which is an error while a typed cell that a long sheet depends on is faulty."""
        apart = {"held_out": self.typed_held_out, "pad": self.pad}  # nothing else depends on these
        topic = topic if topic in apart else ""
        if topic not in self._gates:
            ignored = [area.sheet for key, areas in apart.items() if key != topic for area in areas.values()]
            self._gates[topic] = self.watch.gate(ignored)
        return self._gates[topic]

    def work(self, formula: Live) -> Live:
        """Keep something that many pages need on the first page."""
        return self.canvas.pages[0].work(formula)

    @property
    def step_range(self) -> tuple[int, int]:
        return 0 if self.lesson.follows_pad else 1, self.history.steps or len(self.history.held)

    @cached_property
    def asked(self) -> Live:
        """The step that was typed, from 1, brought into range."""
        step = clamped(self.choices["step"], *self.step_range)
        return self.work(function("IFERROR", step.value, step, self.step_range[0]))

    @cached_property
    def step(self) -> Live:
        """The step shown, from 1: the one asked for, or else the nearest one kept. Of two, the earlier."""
        if not (first := self.history.first):
            return self.asked
        steps, work_list = np.append(self.history.kept.steps, first) + 1, self.canvas.pages[0].work_list
        nearest_from = work_list([1, *((steps[:-1] + steps[1:]) // 2 + 1).tolist()]).all
        at = int(nearest_from.value.searchsorted(self.asked.value, "right"))
        nearest = INDEX(work_list(steps.tolist()).all, function("MATCH", at, self.asked, nearest_from, 1))
        return self.work(IF(self.asked > first, self.asked, nearest))

    @cached_property
    def as_built(self) -> Live:
        """Whether the step shown is one that numpy ran, whose weights and samples no edit reaches."""
        return self.work(IF(self.step <= self.history.first, 1, 0)).equals(1)

    @cached_property
    def column(self) -> Live:
        """The step's first column on the training sheet, from 0. For a kept step, the sheet's first."""
        step = MAX(self.step, self.history.first + 1) if self.history.first else self.step
        return self.work(MATCH(step, self.series["step"].all) - 1)

    @cached_property
    def _kept_column(self) -> Live:
        return self.work(MATCH(IF(self.as_built, self.step, 1), self.series["kept_step"].all) - 1)

    @cached_property
    def _first_sample(self) -> Live:
        """The place, from 0, at which the step's batch starts in its epoch."""
        return self.work(self.history.schedule.first_turn(self.step - 1))

    @cached_property
    def batch_size(self) -> Live:
        return self.work(self.history.schedule.size_from(self._first_sample, MIN))

    @cached_property
    def _member(self) -> Live | int:
        chosen = self.choices.get("member")
        return self.work(clamped(chosen, 1, self.batch_size) - 1) if chosen else 0

    @cached_property
    def sample(self) -> Live:
        """The sample shown, from 0 among those that the workbook holds; below 0 if it is none of them."""
        if not self.trains:
            return self.work(self.step - 1)
        if not self.history.schedule.shuffles:
            return self.work(self._first_sample + self._member - self.history.held.start)
        is_live = IF(self.as_built, 0, 1) if self.history.first else 1
        number = self.series["sample"].cell(self.column + self._member * is_live)
        if self.history.first:
            kept = self.series["kept_sample"].cell(self._kept_column + self._member)
            number = IF(self.as_built, kept, number)
        return self.work(number - 1)

    @cached_property
    def _held_sample(self) -> Live:
        return self.work(MAX(self.sample, 0))

    @cached_property
    def _classes(self) -> Live:
        return self.canvas.pages[0].work_list(list(self.names.classes)).all

    def class_name(self, number: Live) -> Live:
        return INDEX(self._classes, clamped(number, 0, len(self.names.classes) - 1) + 1)

    def final(self, weight: Block) -> Area:
        """Where a weight stands after training."""
        return (
            self.long["steps"][weight].column(int(self.history.starts[-1]))
            if self.trains
            else self.typed[weight]
        )

    def twins(self, weights: Iterable[Block], where: Callable[[Block], Area]) -> dict[Block, Block]:
        """For each weight, one that holds its numbers at another time, such as `final`."""
        twins = {weight: replace(weight) for weight in weights}
        for weight, twin in twins.items():
            self.canvas.keep(twin, where(weight))
        return twins

    def to_type(self, draft: PageDraft, block: Block, allowed: Allowed = ANY_NUMBER) -> Figure:
        """A block that is typed in, and that the step's formulas read as it stands."""

        def placed(area: Area) -> None:
            self.canvas.homes[block] = self.typed[block] = area

        return Figure(draft, block, content=Typed(allowed), placed=placed)

    def place_pad(self, area: Area) -> None:
        self.pad[self.network.sample] = self.canvas.homes[self.drawing.drawn] = area

    def weight(self, draft: PageDraft, block: Block) -> Figure:
        """A weight on its layer's own sheet."""
        return Figure(draft, block) if self.trains else self.to_type(draft, block)

    def starting_weight(self, draft: PageDraft, block: Block) -> Figure:
        key = "figure.start" if not self.history.first else "figure.start_live"
        caption = self.words(key, name=self.names.symbol(block), step=self.history.first + 1)
        content = Typed(values=self.history.start[block][..., 0])
        return Figure(draft, block, caption, content, partial(self.typed.__setitem__, block))

    def at_home(self, block: Block) -> Callable[[], Area]:
        return lambda: self.canvas.pages[0].area(block)

    def from_long(self, draft: PageDraft, block: Block, sheet: str, column: int = 0) -> Figure:
        """A block as one column of a long sheet works it out."""
        area = self.long[sheet][block].column(column)
        return Figure(draft, block, content=Copied(lambda: area, values=np.asarray(area.values)))
