"""Turning tasks into questions: choosing cells of one step that are worth asking for."""

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, islice
from string import ascii_lowercase
from typing import Any

import numpy as np

from excelnn.exercises.key import Mistake, Solution
from excelnn.exercises.making.patterns import REST, Pattern, ShownCells, pattern_of
from excelnn.exercises.making.sums import long_sum, part_of
from excelnn.exercises.making.tasks import equation_of
from excelnn.exercises.terms import Term, cell_at, unfold, value
from excelnn.exercises.verdicts import UNIT, to_places
from excelnn.maths.blocks import Block, Floats, Mask
from excelnn.maths.evaluate import Program
from excelnn.maths.tasks import CellIndex, Numbers, Task

_TRIES = 6  # cells, before the step's numbers are given up
_SMALLEST = 5 * UNIT  # of an answer
_APART = 1.5 * UNIT  # rounded numbers that differ by more are two units apart or more


@dataclass(frozen=True)
class Question:
    task: Task
    shown: ShownCells
    rest: float | None  # the sum of the terms that are not shown
    visible: set[float]  # all the numbers in those two
    cells: dict[CellIndex, str]  # to fill in, with their names
    answers: dict[str, float]
    right: Pattern
    wrong: list[tuple[str, Pattern]]  # each after the name of its mistake

    @cached_property
    def solution(self) -> Solution:
        """Most questions are given up with their set, before this is needed."""
        known = self.shown, self.rest
        mistakes = [Mistake(name=name, working=pattern.filled(*known)) for name, pattern in self.wrong]
        return Solution(answers=self.answers, working=self.right.filled(*known), mistakes=mistakes)


class QuestionSet:
    """One student's questions on one step, each set in the light of those before it."""

    def __init__(self, numbers: Numbers, sample: Block, random: np.random.Generator, *, strict: bool) -> None:
        """No answer that is worked out stands in its own question. If `strict`, nor anywhere else."""
        self.numbers, self.sample, self._random, self._strict = numbers, numbers[sample], random, strict
        self.questions: list[Question] = []
        self._open: dict[Task, Mask] = {}
        self._asked: dict[tuple[Block, CellIndex], Term] = {}
        self._asked_values: set[float] = set()
        self._answers: dict[str, float] = {}
        self._hidden: set[float] = set()  # the answers that were not picked from numbers in sight
        self._visible: set[float] = set(self.sample.flat)

    def ask(self, tasks: Sequence[Task]) -> int:
        """Set a question for each task. Returns the place of one that these numbers spoil, or the count."""
        # Most numbers fail this quick look, and most of those at a task with a condition of its own.
        for at, task in sorted(enumerate(tasks), key=lambda each: not each[1].only):
            self._open[task] = askable(task, self.numbers)
            if not np.count_nonzero(self._open[task]):
                return at
        for at, task in enumerate(tasks):
            drafts = (self._draft(task, cells) for cells in islice(self._candidates(task), _TRIES))
            if not (question := next(filter(None, drafts), None)):
                return at
            self._keep(question)
        return len(tasks)

    def _keep(self, question: Question) -> None:
        target, values = question.task.target, self.numbers[question.task.target]
        self.questions.append(question)
        self._answers |= question.answers
        self._visible |= question.visible
        if not question.task.picks:
            self._hidden.update(question.answers.values())
        for cell, name in question.cells.items():
            self._asked[target, cell] = name
            self._asked_values.add(float(values[cell]))
            # The deltas of two classes differ only in sign, so one would give the other away.
            if question.task.kind == "delta" and target.size == 2 and values.sum() == 0:
                self._asked[target, (1 - cell[0],)] = ["NEG", name]
                self._asked_values.add(-float(values[cell]))

    def _candidates(self, task: Task) -> Iterator[list[CellIndex]]:
        """At random, but first those that carry on from an earlier answer, or that a later one can."""
        values = self.numbers[task.target]
        chance = self._random.random(values.shape)
        (places,) = (self._open[task] & ~self._were_asked(task.target)).ravel().nonzero()
        if len(places) > 1:
            places = places[(-self._merit(task, chance)).take(places).argsort()]
        for cell in (cell_at(int(place), values.shape) for place in places):  # the first few will do
            in_sight = self._strict and not task.picks and values[cell] in self._visible
            if not in_sight and (task.target, cell) not in self._asked:
                yield task.together(cell)

    def _merit(self, task: Task, chance: Floats) -> Floats:
        merit = chance + 4 * (not task.picks and self._carries_on(task)) + self._goes_on(task)
        if self._strict and not task.picks and task.target.is_picture:  # a map is shown again, twins and all
            _, places, counts = np.unique(self.numbers[task.target], return_inverse=True, return_counts=True)
            merit += 2 * (counts[places] == 1)
        return np.asarray(merit)

    def _were_asked(self, block: Block) -> Mask:
        return np.asarray((self.numbers[block][..., np.newaxis] == list(self._asked_values)).any(-1))

    def _goes_on(self, task: Task) -> Mask:
        """The target's cells that a later question can carry on from: those that the loss depends on."""
        target, stage = task.target, task.stage
        if task.kind == "softmax":  # the loss and the delta are about the right class
            for each, cells in self._open.items():
                if each.kind == "delta" and each.target.axes == target.axes:
                    return cells
            return np.array(False)
        later = target.of if target.role == "delta" else stage.deltas.get(target)
        if not later or later not in self.numbers:
            return np.array(False)
        return np.asarray(self.numbers[later] != 0)

    def _carries_on(self, task: Task) -> Mask:
        """The target's cells that read a number equal to an earlier answer: nan spreads to just those."""
        if task.stand_ins or not self._asked_values:
            return np.array(False)
        given = {
            block: np.where(
                self._were_asked(block) & (self.numbers[block] != 0), np.nan, self.numbers[block]
            )[..., np.newaxis]
            for block in equation_of(task).operands
        }
        with np.errstate(all="ignore"):
            return np.isnan(_program(task)(given)[task.target][..., 0])

    def _term(self, block: Block, cell: CellIndex) -> Term:
        """The cell's number, unless it is an earlier answer, or a copy of one that a layer passed on."""
        if (block, cell) in self._asked:
            return self._asked[block, cell]
        number = self.numbers[block].item(cell)
        if number not in self._asked_values:
            return number
        sources = (
            self._term(each, at) for each, at in _read_by(block, cell) if self.numbers[each][at] == number
        )
        return next((each for each in sources if not isinstance(each, float)), number)

    def _draft(self, task: Task, cells: Sequence[CellIndex]) -> Question | None:
        """If these cells make a good one. Most do not, so the quick tests come first."""
        assert task.target.expr
        if not (part := part_of(task.target.expr, cells[0], self.numbers, self._asked_values, self._random)):
            return None
        shown: ShownCells = {block: {} for block in equation_of(task).operands}
        right = pattern_of(task, tuple(cells), part.kept)
        gaps = self._gaps(right, shown, part.rest)
        if task.picks and not _is_a_choice(shown):
            return None
        exact = [value(term, gaps) for term in right.terms]
        if not all(map(math.isfinite, exact)) or any(map(_is_near_a_half, exact)):
            return None
        answers = list(map(to_places, exact))
        answer = max(answers, key=abs)
        if abs(answer) < _SMALLEST or not {answer, -answer}.isdisjoint(self._answers.values()):
            return None
        if any(_is_close(choice, gaps) for choice in right.choices):
            return None
        results, wrong = [exact], []
        for at, (name, _) in enumerate(task.mistakes):
            pattern = pattern_of(task, tuple(cells), part.kept, at)
            gaps = self._gaps(pattern, shown, part.rest)
            result = [value(term, gaps) for term in pattern.terms]
            # Of several cells, every place was tried as the winner, and one of them is no mistake.
            if not cells[1:] or list(map(to_places, result)) != answers:
                results.append(result)
                wrong.append((name, pattern))
        visible = _visible(shown, part.rest)
        if not (_are_apart(results) and self._gives_nothing_away(task, answer, visible)):
            return None
        number = len(self.questions) + 1
        names = (
            [f"{number}{letter}" for letter in ascii_lowercase[: len(cells)]] if cells[1:] else [str(number)]
        )
        blanks, by_name = dict(zip(cells, names, strict=True)), dict(zip(names, answers, strict=True))
        return Question(task, shown, part.rest, visible, blanks, by_name, right, wrong)

    def _gaps(self, pattern: Pattern, shown: ShownCells, rest: float | None) -> dict[str, float]:
        """The number for each. The operands' cells among them are noted in `shown`."""
        gaps = {REST: rest or 0.0}
        for name, (block, at) in pattern.gaps.items():
            term = shown[block][at] = self._term(block, at)
            gaps[name] = term if type(term) is float else value(term, self._answers)
        return gaps

    def _gives_nothing_away(self, task: Task, answer: float, visible: set[float]) -> bool:
        in_sight = answer in visible or -answer in visible or (self._strict and answer in self._visible)
        return (task.picks or not in_sight) and not (self._strict and self._hidden & visible)


def askable(task: Task, numbers: Numbers) -> Mask:
    """The cells that pass a quick look."""
    sizes = np.abs(numbers[task.target])
    allowed = sizes >= _SMALLEST
    if task.only:
        allowed &= task.only(numbers)
    for operand in _lookalikes(task):
        allowed &= sizes != np.abs(numbers[operand])
    return np.asarray(allowed)


@lru_cache(maxsize=20_000)
def _read_by(block: Block, cell: CellIndex) -> list[tuple[Block, CellIndex]]:
    """The operands' cells that this one could be a copy of."""
    cells = []

    def note(operand: Block, at: CellIndex) -> Term:
        cells.append((operand, at))
        return 0.0

    if block.expr and not long_sum(block.expr):
        unfold(block.expr, cell, note)
    return cells


@lru_cache(maxsize=200)
def _lookalikes(task: Task) -> list[Block]:
    """The operands that an answer could be copied from, as in p − 0."""
    return [each for each in equation_of(task).operands if each.axes == task.target.axes and not task.picks]


def _visible(shown: ShownCells, rest: float | None) -> set[float]:
    terms = [rest, *(term for cells in shown.values() for term in cells.values())]
    return {term for term in terms if isinstance(term, float)}


def _are_apart(results: Sequence[Sequence[float]]) -> bool:
    """Whether the right answer and the typical mistakes can all be told from one another."""
    gaps = (list(map(operator.sub, *pair)) for pair in combinations(results, 2))
    return all(not math.isnan(sum(each)) and max(map(abs, each)) > _APART for each in gaps)


@lru_cache(maxsize=100)
def _program(task: Task) -> Program:
    return Program([task.target], list(equation_of(task).operands))


def _is_a_choice(shown: ShownCells) -> bool:
    """Whether a pooling window holds two numbers to choose from, and nothing rests on an earlier answer."""
    window, *_ = terms = [cells.values() for cells in shown.values()]
    return sum(map(bool, window)) > 1 and all(isinstance(term, float) for each in terms for term in each)


def _is_near_a_half(number: float) -> bool:
    """There, rounding in two steps, or by another school's rule, would give another answer."""
    return abs(number / UNIT % 1 - 0.5) < 0.06


def _is_close(choice: list[Any], gaps: Mapping[str, float]) -> bool:
    name, *arguments = choice
    *_, second, first = sorted([-math.inf, *(value(each, gaps) for each in arguments)])
    return first - second < (_APART if name == "MAX" else UNIT / 2)
