"""No marks for no work, and one mark lost for one slip."""

from functools import cache

import numpy as np
import pytest

from excelnn.exercises.key import Worksheet, read_key
from excelnn.exercises.verdicts import earlier_cells, mark
from tests.exercises.tools import FIRST_FORMAT, carrying_on, plan_of

LESSONS = ["rabbit", "xor", "bank", "linear", "digits", "first format"]
ROUND_NUMBERS = [0.0, 0.001, 0.01, -0.01, 0.05, -0.05, 0.1, -0.1, 0.5, -0.5, 1.0, -1.0, 9.0, -9.0]


@cache
def a_class(lesson):
    if lesson == "first format":  # its pooling questions repeat the answers before them
        return read_key(FIRST_FORMAT.with_name("format-1-exam") / "key.json").worksheets
    sets = (plan_of(lesson).set_for("exam", student) for student in range(24))
    return [
        Worksheet(id="", student="", file="", solutions=[q.solution for q in each.questions]) for each in sets
    ]


def total(worksheet, answers):
    return sum(each.points for each in mark(worksheet, answers))


def average(worksheets, answers):
    return np.mean([total(each, answers) for each in worksheets])


@pytest.mark.parametrize("lesson", LESSONS)
def test_no_fixed_answers_earn_over_a_sixth(lesson):
    """Answers are tuned on half of the class, and passed to the other half."""
    random, worksheets = np.random.default_rng(0), a_class(lesson)
    known, others = worksheets[::2], worksheets[1::2]
    cells = list(known[0].answers)
    starts = [each.answers for each in known]
    starts += [dict.fromkeys(cells, number) for number in ROUND_NUMBERS]
    starts += [carrying_on(known[0], {cell: number}) for cell in cells[:6] for number in (0.0, 9.0)]
    scores = [average(known, each) for each in starts]
    best, score = starts[np.argmax(scores)], max(scores)
    for _ in range(150):
        model, at = known[random.integers(len(known))], random.integers(len(cells))
        number = random.choice([*ROUND_NUMBERS, *[model.answers[cells[at]]] * 6])
        kept = {cell: best[cell] for cell in (cells[:at] if random.random() < 0.5 else cells)}
        tried = carrying_on(model, kept | {cells[at]: float(number)})
        if (found := average(known, tried)) >= score:
            best, score = tried, found
    assert max(average(others, each) for each in (best, *starts)) <= len(known[0].solutions) / 6


@pytest.mark.parametrize("lesson", ["rabbit", "first format"])
@pytest.mark.parametrize("opening", [(), (9.0, 9.0, 9.0, 1.0, 0.0)])
def test_answers_that_leave_nothing_to_work_out_earn_nothing(lesson, opening):
    for worksheet in a_class(lesson):
        answers = dict.fromkeys(worksheet.answers, 0.001) | dict(zip("12345", opening, strict=False))
        assert total(worksheet, answers) == 0


@pytest.mark.parametrize("lesson", LESSONS[:-1])
def test_copying_an_answer_into_a_later_question_earns_nothing(lesson):
    for worksheet in a_class(lesson):
        sizes = [max(map(abs, each.answers.values())) for each in worksheet.solutions]
        assert len(set(sizes)) == len(sizes)
        assert total(worksheet, dict.fromkeys(worksheet.answers, 7.77)) == 0


@pytest.mark.parametrize("lesson", LESSONS)
def test_one_slip_costs_one_mark(lesson):
    carried = 0
    for worksheet in a_class(lesson)[:10]:
        for cell, answer in list(worksheet.answers.items())[:4]:
            for slip in (-answer, answer + 0.1, answer - 0.03, answer / 2):
                answers = carrying_on(worksheet, {cell: round(slip, 2)})
                if np.isfinite(list(answers.values())).all():  # else the calculator has shown the slip
                    marks = mark(worksheet, answers)
                    assert sum(not each.points for each in marks) == 1, marks
                    carried += any(each.verdict == "carried" for each in marks)
    assert carried or not any(map(earlier_cells, worksheet.solutions))


def test_a_student_with_several_slips_still_earns_follow_through():
    worksheet = a_class("rabbit")[0]
    answers = carrying_on(worksheet, {"1": 2.5, "4": 0.37, "9": 4.0})
    assert [each.verdict for each in mark(worksheet, answers)[3:6]] == ["wrong", "carried", "carried"]
    assert total(worksheet, answers) == 9
