"""Playing a student."""

from functools import cache
from pathlib import Path

import excelnn
from excelnn.exercises.key import answer_name, read_key
from excelnn.exercises.making.plan import make_plan
from excelnn.exercises.making.step import PracticeStep
from excelnn.exercises.marking.named_cells import defined_cells
from excelnn.exercises.terms import value
from excelnn.exercises.verdicts import to_places
from excelnn.sources.load import load
from excelnn.words import load_words
from tests.spreadsheets import type_into

CLASS_LISTS = Path(__file__).with_name("class-lists")
FIRST_FORMAT = Path(__file__).with_name("format-1")


@cache
def plan_of(source, topics=(), count=None):
    return make_plan(PracticeStep(load(source, load_words())), topics, count)


def students(count):
    return [f"Student {number}" for number in range(1, count + 1)]


def keyed(made, student=""):
    return next(each for each in read_key(made.key).worksheets if each.student == student)


def entries(path, answers):
    """{name of a cell: entry} by the cells' places."""
    places = defined_cells(path)
    return {places[answer_name(cell)]: entry for cell, entry in answers.items()}


def hand_in(made, student, copy, answers=None):
    """With the right answers, unless others are given."""
    path = made.worksheets[student]
    copy.parent.mkdir(exist_ok=True, parents=True)
    return type_into(path, copy, entries(path, keyed(made, student).answers if answers is None else answers))


def grade(made, tmp_path, **options):
    return excelnn.grade(
        tmp_path / "in", made.key.parents[1], **{"output": tmp_path / "marks.xlsx", **options}
    )


def slipping(worksheet, mistake):
    """The answers of a student who makes this mistake once and carries on; and that question's place."""
    answers, slipped = {}, None
    for at, solution in enumerate(worksheet.solutions):
        working = solution.working
        if slipped is None and (wrong := [each for each in solution.mistakes if each.name == mistake]):
            working, slipped = wrong[0].working, at
        numbers = [round(value(term, answers), 2) for term in working]
        answers |= dict(zip(solution.answers, numbers, strict=True))
    return answers, slipped


def carrying_on(worksheet, typed):
    """These answers, and all others worked out rightly from them."""
    answers = dict(typed)
    for solution in worksheet.solutions:
        for cell, term in zip(solution.answers, solution.working, strict=True):
            answers.setdefault(cell, to_places(value(term, answers)))
    return answers


def verdicts(result):
    return [each.verdict for each in result.marks]
