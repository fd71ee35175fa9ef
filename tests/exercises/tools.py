"""Playing a student."""

from excelnn.exercises.key import answer_name, read_key
from excelnn.exercises.marking.handed_in import defined_cells
from excelnn.exercises.terms import value
from tests.spreadsheets import type_into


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


def verdicts(result):
    return [each.verdict for each in result.marks]
