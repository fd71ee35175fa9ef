"""The key as a teacher reads and prints it."""

from collections.abc import Mapping

from excelnn.exercises.key import PLACES, Key, Solution
from excelnn.exercises.tables import Entry, add_table
from excelnn.exercises.terms import value
from excelnn.exercises.verdicts import to_places
from excelnn.exercises.working import (
    answer_cell,
    listed_answers,
    question_titles,
    verdict_text,
    written_working,
)
from excelnn.words import Words
from excelnn.xlsx.sheet import Book


def answer_book(key: Key, words: Words) -> Book:
    book = Book(key.title, words("language.font"))
    titles = question_titles(key, words)
    student = words("marks.student")
    answers: list[list[Entry]] = []
    workings: list[list[Entry]] = []
    for each in key.worksheets:
        name, right = each.student or words("marks.anyone"), each.answers
        answers.append([name, *(answer_cell(one.answers.values()) for one in each.solutions), each.id])
        for title, solution in zip(titles, each.solutions, strict=True):
            workings.append([name, title, *_worked(solution, right, words)])
    add_table(
        book,
        words("marks.key.tab"),
        words("marks.key.title", lesson=key.title),
        words("marks.key.intro", places=PLACES),
        [student, *titles, words("marks.key.code")],
        answers,
    )
    add_table(
        book,
        tab=words("marks.working.tab"),
        title=words("marks.working.title"),
        intro=words("marks.working.intro"),
        heads=[
            student,
            *map(words, ("marks.question", "marks.working.sum", "marks.answer", "marks.working.mistakes")),
        ],
        rows=workings,
    )
    return book


def _worked(solution: Solution, answers: Mapping[str, float], words: Words) -> list[Entry]:
    mistakes = "\n".join(
        verdict_text(each.name, words)
        + ": "
        + listed_answers(to_places(value(term, answers)) for term in each.working)
        for each in solution.mistakes
    )
    return [written_working(solution, answers), answer_cell(solution.answers.values()), mistakes]
