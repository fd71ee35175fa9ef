"""The key as a teacher reads and prints it."""

from collections.abc import Mapping

from excelnn.exercises.key import PLACES, Key, Solution
from excelnn.exercises.tables import Entry, add_table
from excelnn.exercises.verdicts import results_of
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
    heads = [student, *titles, words("marks.key.code")]
    add_table(book, words, "marks.key", heads, answers, lesson=key.title, places=PLACES)
    heads = [words(f"marks.{head}") for head in ("question", "working.sum", "answer", "working.mistakes")]
    add_table(book, words, "marks.working", [student, *heads], workings)
    return book


def _worked(solution: Solution, answers: Mapping[str, float], words: Words) -> list[Entry]:
    mistakes = "\n".join(
        f"{verdict_text(each.name, words)}: {listed_answers(results_of(each.working, answers))}"
        for each in solution.mistakes
    )
    return [written_working(solution, answers), answer_cell(solution.answers.values()), mistakes]
