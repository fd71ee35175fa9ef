"""The numbers of a lesson's training run, and which of its steps are live."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from excelnn import limits
from excelnn.lesson import Lesson, Remark, Samples
from excelnn.maths.blocks import Block, Ints, needed
from excelnn.maths.evaluate import Program, Values
from excelnn.maths.schedule import batch_starts
from excelnn.maths.step_rows import step_rows
from excelnn.maths.training import for_each, means_of, pick, stack, train
from excelnn.progress import Advance
from excelnn.workbook.kept import kept_steps, of_members
from excelnn.workbook.size import cells, least_length, most_formulas

_BROWSABLE_NUMBERS = 100_000  # of samples in a workbook that does not train
_BROWSABLE_SAMPLES = 1_000


class Stretch:
    """Some steps side by side, as a long sheet has them: a column for each sample that they take."""

    def __init__(self, history: "History", steps: Sequence[int], states: Values, blocks: list[Block]) -> None:
        network, batches = history.network, [history.batches[step] for step in steps]
        self.steps, self.states = np.array(steps), states
        self.starts = batch_starts(batches)  # each step's first column, and the end
        self.column_steps = np.repeat(np.arange(len(steps)), np.diff(self.starts))
        self.column_samples = np.array([sample for batch in batches for sample in batch])
        self.taken = pick(history.samples, self.column_samples)  # with their dice
        if network.dice:
            self.taken |= stack(list(map(network.throw, steps, map(len, batches))))
        self.trace = history.fixed | self.taken
        if blocks:
            weights = pick({block: states[block] for block in network.weights}, self.column_steps)
            self.trace |= for_each(network, blocks, self.trace | weights)
        self.means = means_of(network, self.trace, self.starts)


class History:
    """Steps count from 0. Before `first`, numpy alone trained, and some are `kept`; the rest are `live`."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.network, self.schedule = lesson, lesson.network, lesson.schedule
        self.steps = self.schedule.steps
        self.first = self._first_live_step() if self.steps else 0
        count = len(lesson.data.samples)
        if self.steps:  # the workbook holds the samples that its live steps take
            takes_a_tail = self._columns(self.first) < count and not self.schedule.shuffles
            self.held = range(self.schedule.turns(self.first).start if takes_a_tail else 0, count)
        else:
            room = max(1, min(_BROWSABLE_NUMBERS // self.network.sample.size, _BROWSABLE_SAMPLES))
            self.held = range(min(count, room))
        self._check_size()

    def _columns(self, first: int) -> int:
        return self.schedule.seen_before(self.steps) - self.schedule.seen_before(first)

    @cached_property
    def _costs(self) -> tuple[int, int]:
        network, rows = self.network, step_rows(self.network)
        return (
            cells([network.sample, network.answer, *rows.per_sample]),
            cells([*network.means.values(), *rows.per_step]),
        )

    def _formulas(self, first: int) -> int:
        return (
            self._columns(first) * self._costs[0] + (self.steps - first) * self._costs[1] if self.steps else 0
        )

    def _first_live_step(self) -> int:
        options = self.lesson.train
        assert options
        if options.live_steps:
            return max(self.steps - options.live_steps, 0)

        def fits(first: int) -> bool:
            return self._formulas(first) <= options.budget and self._columns(first) <= limits.COLUMNS

        return min(bisect_left(range(self.steps), True, key=fits), self.steps - 1)

    @property
    def most_formulas(self) -> int:
        lesson, network = self.lesson, self.network
        # The step's own sample above the typed ones, the thickened drawing, and the answer to the pad's.
        more = network.sample.size * (bool(self.first) + bool(lesson.pad.thicken))
        more += network.answer.size * lesson.follows_pad
        return most_formulas(lesson, self._formulas(self.first), self.first, len(self.held)) + more

    def _check_size(self) -> None:
        network, held_out = self.network, len(self.lesson.data.held_out or ())
        fewer = "Lower train.live_steps, train.budget or train.batch_size"
        limits.within(self.schedule.batch_size, limits.BATCH, "train.batch_size", "Use smaller batches.")
        limits.within(self._columns(self.first), limits.COLUMNS, "Samples in the live steps", f"{fewer}.")
        in_order = "Set data.max_samples, or remove train.shuffle."
        limits.within(len(self.held), limits.COLUMNS, "Samples to shuffle", in_order)
        limits.within(held_out, limits.COLUMNS, "Held-out samples", "Lower data.held_out.")
        # A table's features and a layer's units run across their pages.
        lists = [network.sample, *(stage.result for stage in network.weighted)]
        widest = max((block.size for block in lists if not block.is_picture), default=0)
        limits.within(widest, limits.COLUMNS, "Inputs or units side by side", "Use fewer inputs or units.")
        remedy = "Use fewer units in the dense layers after the first, or set train.epochs = 0."
        limits.within(
            least_length(self.lesson), limits.FORMULA_LENGTH, "Characters in one formula, at least", remedy
        )
        remedy = f"{fewer}, hold out fewer samples, or use a smaller network."
        limits.within(self.most_formulas, limits.FORMULAS, "Formulas that the workbook may need", remedy)

    def run(self, advance: Advance) -> None:
        lesson, network, schedule = self.lesson, self.network, self.schedule
        self.fixed, self.start = lesson.fixed_values(), lesson.starting_state()
        self.samples = lesson.sample_values(lesson.data.samples)
        self.early_scores: Values = {}
        self.final = self.start
        if not self.steps:
            return
        self.batches = schedule.batches()
        run = partial(train, network, self.fixed, samples=self.samples, advance=advance)
        if self.first:
            steps = kept_steps(lesson, self.first)
            early = run(self.start, batches=self.batches[: self.first], keep=set(steps))
            self.start, self.early_scores = early.final, early.scores
            self.kept = Stretch(self, steps, pick(early.states, slice(-1)), of_members(network))
        late = run(self.start, batches=self.batches[self.first :], first_step=self.first)
        traced = [*step_rows(network).per_sample, *network.gradients.values()]
        self.live = Stretch(self, range(self.first, self.steps), late.states, traced)
        self.final = late.final

    @property
    def starts(self) -> Ints:
        """Each live step's first column, and that of the final weights."""
        return self.live.starts

    @property
    def opening(self) -> int:
        """The step that the workbook opens on, at the first place in its batch. Step -1 is the pad."""
        return -1 if self.lesson.data.placeholder else 0

    def stretch_of(self, step: int) -> Stretch:
        return self.kept if step < self.first else self.live

    def values_at(self, step: int, member: int = 0) -> Values:
        """Every block of a live or kept step, for one sample. Without training, a step is just a sample."""
        if self.steps:
            at = (stretch := self.stretch_of(step)).steps.tolist().index(step)
            column = stretch.starts[at] + member
            given = pick(stretch.states | stretch.means, [at]) | pick(stretch.taken, [column])
        else:  # a placeholder is what the pad holds
            given = self.start | self.network.throw(0, 1) | pick(self.samples, [max(step, 0)])
        with np.errstate(all="ignore"):
            return Program(self.wanted)(self.fixed | given)

    @cached_property
    def wanted(self) -> list[Block]:
        known = self.lesson.data.samples.y is not None
        return [
            block
            for block in self.network.blocks.values()
            if known or self.network.answer not in needed([block])
        ]

    @property
    def held_samples(self) -> Samples:
        samples, some = self.lesson.data.samples, slice(self.held.start, self.held.stop)
        return Samples(samples.x[some], None if samples.y is None else samples.y[some])

    @property
    def remarks(self) -> list[Remark]:
        remarks, count = [], len(self.lesson.data.samples)
        if self.first:
            steps = {"early": self.first, "first": self.first + 1, "last": self.steps}
            remarks.append(Remark("some_kept", steps | {"count": len(kept_steps(self.lesson, self.first))}))
        elif self.steps:
            remarks.append(Remark("all_live", {"steps": self.steps}))
        if len(self.held) < count:
            details = {"first": self.held.start + 1, "last": self.held.stop, "total": count}
            remarks.append(Remark("samples_live" if self.steps else "samples_shown", details))
        return remarks
