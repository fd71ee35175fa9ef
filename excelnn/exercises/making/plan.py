"""Which questions a class gets. All students get the same ones, each with numbers of their own."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.exercises.making.questions import QuestionSet, askable
from excelnn.exercises.making.step import PracticeStep
from excelnn.exercises.making.tasks import tasks
from excelnn.exercises.making.topics import MOST_QUESTIONS, TOPIC_OF_KIND, TOPICS, USUAL_QUESTIONS
from excelnn.maths.tasks import Task
from excelnn.phrases import folded, listed, suggestion

_GOALS = ("gradient", "update")
# A short worksheet takes the first layer, and then from the front. "" is any other layer with weights.
_FIRST_THINGS_FIRST = (*_GOALS, "l2", "", "gate", "slope", "delta", "back", "unpooling")
_PER_TOPIC = 4  # questions, where the teacher chose topics but no number
# A plan must work out this often in so many draws. A student's draws then all fail with a chance near 0.
_SUCCESSES, _TRIAL_DRAWS, _STUDENT_DRAWS = 4, 600, 10_000
_FIRST_LOOK = 64  # draws
_HOPELESS = 20  # failures of a task that has never worked out


@dataclass(frozen=True)
class Plan:
    step: PracticeStep
    tasks: list[Task]
    strict: bool = False

    def set_for(self, *secrets: object) -> QuestionSet:
        """The questions that follow from these secrets, and from nothing else."""
        digest = hashlib.sha256(repr(secrets).encode()).digest()
        random = np.random.default_rng(int.from_bytes(digest))
        for question_set in islice(self._empty_sets(random), _STUDENT_DRAWS):
            if question_set.ask(self.tasks) == len(self.tasks):
                return question_set
        raise ExcelnnError("No good numbers were found for these questions. Ask for fewer with --questions.")

    def _empty_sets(self, random: np.random.Generator) -> Iterator[QuestionSet]:
        for numbers in self.step.draws(random):
            yield QuestionSet(numbers, self.step.network.sample, random, strict=self.strict)

    def obstacle(self) -> int | None:
        """The place of the task that most often has no good question, unless the plan works out."""
        random, ends = np.random.default_rng(0), Counter[int]()
        stuck = Counter[int]()  # without the draws that failed at a quick look
        for draws, question_set in enumerate(islice(self._empty_sets(random), _TRIAL_DRAWS), 1):
            ends[end := question_set.ask(self.tasks)] += 1
            stuck[end] += end == len(question_set.questions)
            if ends[len(self.tasks)] == _SUCCESSES:
                return None
            never_passed = end == max(+stuck, default=None) and stuck[end] == _HOPELESS
            if never_passed or ends[end] == draws == 2 * _HOPELESS:
                return end
        passed = {at: sum(count for end, count in ends.items() if end > at) for at in ends}
        return max((at for at in ends if at < len(self.tasks)), key=lambda at: ends[at] / (passed[at] + 2))


def make_plan(step: PracticeStep, topics: Sequence[str] = (), count: int | None = None) -> Plan:
    if count is not None and not 1 <= count <= MOST_QUESTIONS:
        raise ExcelnnError(f"--questions is {count}. Ask for 1 to {MOST_QUESTIONS}.")
    possible = tasks(step.network)
    kinds = _kinds(topics, possible)
    wanted = count or min(USUAL_QUESTIONS, _PER_TOPIC * len(kinds) if topics else USUAL_QUESTIONS)
    room = _room(step, [task for task in possible if task.kind in kinds])
    while chosen := _choose(room, wanted):
        plan = Plan(step, chosen)
        if (at := plan.obstacle()) is None:
            break
        room[chosen[at]] = chosen[:at].count(chosen[at])
    if not chosen or (count and len(chosen) < count):
        remedy = f"Ask for {len(chosen)}, or choose" if chosen else "Choose"
        raise ExcelnnError(
            f"{step.lesson.title} gives {len(chosen) or 'no'} good questions on these topics, within the "
            f"number asked for. {remedy} other --topics or another lesson."
        )
    strict = replace(plan, strict=True)
    return strict if strict.obstacle() is None else plan


def _room(step: PracticeStep, possible: Sequence[Task]) -> dict[Task, int]:
    """How often each can be asked at most. One look at many draws spares the hopeless ones a trial each."""
    lacking = Counter(dict.fromkeys(possible, _SUCCESSES))
    for numbers in islice(step.draws(np.random.default_rng(0)), _FIRST_LOOK):
        lacking -= Counter(task for task in lacking if askable(task, numbers).any())
        if not lacking:
            break
    return {task: 0 if task in lacking else task.target.size for task in possible}


def _kinds(topics: Sequence[str], possible: Sequence[Task]) -> set[str]:
    offered: dict[str, set[str]] = defaultdict(set)
    for task in possible:
        way = "forward" if task.target.role == "forward" else "backward"
        for topic in (TOPIC_OF_KIND.get(task.kind, task.kind), way):
            offered[topic].add(task.kind)
    for topic in map(folded, topics):
        if topic not in (*offered, *TOPICS):
            raise ExcelnnError(f"There is no topic {topic}. {suggestion(topic, [*TOPICS, *offered])}")
        if topic not in offered:
            raise ExcelnnError(
                f"This lesson has no questions on {topic}. Choose --topics from: {listed(offered)}."
            )
    return {kind for topic in map(folded, topics or offered) for kind in offered[topic]}


def _choose(room: dict[Task, int], wanted: int) -> list[Task]:
    """In the order of the step."""
    chosen = Counter[Task]()
    # Where the first layer's gradient is too small to ask for, the next layer's takes its place.
    offered = [task for task in room if room[task] or task.kind not in _GOALS]
    for task in _wishes(offered, wanted):
        if chosen.total() < wanted and chosen[task] < room[task]:
            chosen[task] += 1
    return sorted(chosen.elements(), key=list(room).index)


def _wishes(possible: list[Task], rounds: int) -> list[Task]:
    """One task of each kind, then a second layer's, and so on; then all again, for other cells."""

    def rank(task: Task) -> tuple[int, int]:
        alike = [each for each in possible if each.kind == task.kind]
        # Gradients and updates begin at the first layer, which the backward pass has led to.
        order = alike[::-1] if task.kind in _GOALS else alike
        kind = "" if task.stage.weights and task.target is task.stage.result else task.kind
        if not kind and task is possible[0]:
            return 0, -1
        return order.index(task), (*_FIRST_THINGS_FIRST, kind).index(kind)

    return sorted(possible, key=rank) * rounds
