"""The key as a teacher reads and prints it."""

import re
from collections.abc import Iterable, Mapping

from excelnn.exercises.key import PLACES, Key, Solution, Worksheet
from excelnn.exercises.tables import NUMBER, Entry, add_table
from excelnn.exercises.terms import Term, formula, value
from excelnn.exercises.verdicts import Answer, to_places
from excelnn.words import Words
from excelnn.xlsx.sheet import Book


def answer_book(key: Key, words: Words) -> Book:
    book = Book(key.title, words("language.font"))
    titles = question_titles(key, words)
    student = words("marks.student")

    def name(worksheet: Worksheet) -> str:
        return worksheet.student or words("marks.anyone")

    add_table(
        book,
        words("marks.key.tab"),
        words("marks.key.title", lesson=key.title),
        words("marks.key.intro", places=PLACES),
        [student, *titles, words("marks.key.code")],
        [
            [name(each), *(answer_cell(one.answers.values()) for one in each.solutions), each.id]
            for each in key.worksheets
        ],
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
        rows=[
            [name(each), title, *_worked(solution, each.answers, words)]
            for each in key.worksheets
            for title, solution in zip(titles, each.solutions, strict=True)
        ],
    )
    return book


def question_titles(key: Key, words: Words) -> list[str]:
    return [f"{words('exercise.tag', number=at)} {title}" for at, title in enumerate(key.questions, 1)]


def answer_cell(answers: Iterable[Answer]) -> Entry:
    """A number if it is one; else text."""
    first, *others = answers
    return (_listed([first, *others]) if others else first, NUMBER)


def _listed(answers: Iterable[Answer]) -> str:
    return "; ".join(f"{each:g}" if isinstance(each, float) else each or "–" for each in answers)


def _worked(solution: Solution, answers: Mapping[str, float], words: Words) -> list[Entry]:
    sums = "; ".join(_written(_plugged_in(term, answers)) for term in solution.working)
    mistakes = "\n".join(
        words(f"marks.verdict.{each.name}")
        + ": "
        + _listed(to_places(value(term, answers)) for term in each.working)
        for each in solution.mistakes
    )
    return [sums, answer_cell(solution.answers.values()), mistakes]


def _plugged_in(term: Term, answers: Mapping[str, float]) -> Term:
    """With the earlier answers in their places, every choice made, and no terms that are 0."""
    if not isinstance(term, list) or (term[0] == "NEG" and not isinstance(term[1], list)):
        return value(term, answers) + 0.0
    name, *arguments = term
    if name == "IF":
        return _plugged_in(arguments[1 if value(arguments[0], answers) else 2], answers)
    if name == "MAX" and -700 in arguments:  # the sigmoid's guard against overflow
        return _plugged_in(arguments[0], answers)
    if name == "-" and not value(arguments[0], answers):
        return ["NEG", _plugged_in(arguments[1], answers)]
    if name in ("+", "-"):
        arguments = [each for each in arguments if value(each, answers)]
        if len(arguments) < 2:
            return _plugged_in(arguments[0], answers) if arguments else 0.0
    return [name, *(_plugged_in(each, answers) for each in arguments)]


def _written(term: Term) -> str:
    text = re.sub(r"(?<=[-+*/])(-[\d.]+)", r"(\1)", formula(term))
    text = re.sub(r"(?<=[\d)])([-+/])", r" \1 ", text)
    return text.translate(str.maketrans({"*": "×", "/": "÷", "-": "−", ",": ", "}))
