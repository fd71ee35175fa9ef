"""The questions, before any workbook is written."""

import math
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from excelnn import ExcelnnError
from excelnn.exercises.making.plan import make_plan
from excelnn.exercises.making.step import PracticeStep
from excelnn.exercises.terms import blanks, unfold, value
from excelnn.exercises.verdicts import to_places
from excelnn.maths.evaluate import Program
from tests.exercises.tools import plan_of
from tests.strategies import lessons, random_lesson

CASES = sorted(map(str, (Path(__file__).parents[1] / "cases").glob("*.toml")))


def answers_of(question_set):
    return {cell: answer for each in question_set.questions for cell, answer in each.solution.answers.items()}


def assert_sound(question_set):
    answers, earlier = answers_of(question_set), set()
    for question in question_set.questions:
        solution, task = question.solution, question.task
        right = np.array(list(solution.answers.values()))
        assert np.abs(right).max() >= 0.05
        assert task.picks or not question.visible & {*right[right != 0], *-right[right != 0]}
        assert all(number == round(number, 2) for number in question.visible)
        assert {cell for term in solution.working for cell in blanks(term)} <= earlier
        earlier |= set(solution.answers)
        if task.kind != "loss":  # the step takes it from the scores, and the student from a rounded chance
            assert right == pytest.approx(
                [question_set.numbers[task.target][at] for at in question.cells], abs=0.05
            )
        wrong = [np.array([value(term, answers) for term in each.working]) for each in solution.mistakes]
        assert all(np.abs(one - other).max() > 0.01 for one, other in combinations([right, *wrong], 2))


@settings(max_examples=15)
@given(lessons())
def test_a_cell_written_out_has_the_value_that_training_gives_it(lesson):
    network = lesson.network
    given = lesson.fixed_values() | lesson.starting_state() | lesson.sample_values(lesson.data.samples)
    given |= network.throw(0, len(lesson.data.samples))
    blocks = [*network.gradients.values(), *(stage.back for stage in network.stages), network.loss]
    values = Program(blocks)(given)
    random = np.random.default_rng(0)
    for block in (each for each in values if each.expr):
        cell = tuple(int(random.integers(size)) for size in block.shape)
        term = unfold(block.expr, cell, lambda operand, at: float(values[operand][at][0]))
        assert value(term, {}) == pytest.approx(values[block][cell][0], abs=1e-12), block


@pytest.mark.parametrize("source", ["rabbit", "xor", "bank", "linear", "digits", *CASES])
def test_every_lesson_gives_sound_questions(source):
    plan = plan_of(source)
    assert len(plan.tasks) == {"bank": 3, "linear": 2}.get(source, 12)
    for student in range(2):
        assert_sound(plan.set_for(student))


@pytest.mark.parametrize("seed", range(6, 13))
def test_random_lessons_give_sound_questions(seed):
    assert_sound(make_plan(PracticeStep(random_lesson(seed))).set_for(seed))


def by_hand(kind, operands):
    """The answer and each mistake's, as a student works them out from the panels."""
    first, second, third = [*operands, None, None][:3]
    match kind:
        case "convolution":
            wrong = {"bias_forgotten": first @ second, "kernel_flipped": first @ second[::-1] + third[0]}
            return first @ second + third[0], wrong
        case "dense":
            return first @ second + third[0], {"bias_forgotten": first @ second}
        case "pooling":
            return first.max(), {}
        case "loss":
            return -math.log(first[0]), {}
        case "delta":
            return first[0] - second[0], {"delta_reversed": second[0] - first[0]}
        case "back" | "gradient":
            return first @ second, {}
        case "gate":
            return first[second > 0].sum(), {"gate_ignored": first.sum()}
        case "update":
            wrong = {"update_added": first[0] + second @ third, "rate_forgotten": first[0] - third[0]}
            return first[0] - second @ third, wrong


@pytest.mark.parametrize("student", range(6))
def test_the_rabbit_worked_by_hand_from_the_numbers_shown(student):
    question_set = plan_of("rabbit").set_for(student)
    answers, mistakes_met = answers_of(question_set), set()
    for question in question_set.questions:
        operands = [
            np.array([value(cells[at], answers) for at in sorted(cells)]) for cells in question.shown.values()
        ]
        found = list(question.solution.answers.values())
        mistakes = {each.name: value(each.working[0], answers) for each in question.solution.mistakes}
        mistakes_met |= set(mistakes)
        if question.task.kind == "softmax":
            ((at,),) = question.cells
            assert found == [round(np.exp(operands[0][at]) / np.exp(operands[0]).sum(), 2)]
        elif question.task.kind == "unpooling":
            window, (delta,) = operands
            assert found == [delta * (each == window.max()) for each in window]
            assert np.count_nonzero(found) == 1
        else:
            right, wrong = by_hand(question.task.kind, operands)
            assert found == [round(right, 2)]
            assert mistakes == pytest.approx(wrong)
    assert mistakes_met >= {
        "bias_forgotten",
        "kernel_flipped",
        "gate_ignored",
        "wrong_pool_cell",
        "update_added",
    }


def test_a_long_sum_is_shown_in_part():
    dense = next(each for each in plan_of("digits").set_for(0).questions if each.task.kind == "dense")
    assert [len(cells) for cells in dense.shown.values()] == [8, 8, 1]
    assert dense.rest


@pytest.mark.parametrize(
    ("topics", "count", "kinds"),
    [
        (("convolution",), 3, ["convolution"] * 3),
        (("update", "gradients"), 2, ["gradient", "update"]),
        (("pooling",), 2, ["pooling", "pooling"]),
        ((), 1, ["convolution"]),
    ],
)
def test_the_teacher_chooses_topics_and_how_many(topics, count, kinds):
    assert [task.kind for task in plan_of("rabbit", topics, count).tasks] == kinds


@pytest.mark.parametrize(
    ("source", "topics", "count", "message"),
    [
        ("rabbit", ("poling",), None, "Did you mean pooling"),
        ("bank", ("update",), None, "no questions on update. Choose --topics from: dense"),
        ("bank", (), 5, "Ask for 3"),
        ("rabbit", (), 0, "Ask for 1 to 40"),
    ],
)
def test_what_cannot_be_asked_is_refused(source, topics, count, message):
    with pytest.raises(ExcelnnError, match=message):
        plan_of(source, topics, count)


@settings(derandomize=True)
@given(st.integers(-(10**9), 10**9), st.sampled_from([3, 4, 7]))
def test_a_half_is_rounded_away_from_zero(digits, places):
    exact = Decimal(digits * 5).scaleb(-places)
    assert to_places(float(exact)) == float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))
