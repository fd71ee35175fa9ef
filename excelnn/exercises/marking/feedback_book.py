"""One student's feedback: their answers, the working, and the mistakes they made."""

import math
from collections.abc import Mapping

from excelnn.exercises.key import Key, Solution
from excelnn.exercises.marking.collect import Result
from excelnn.exercises.marking.named_cells import FEEDBACK_NAME
from excelnn.exercises.tables import EARNED_FILL, FIRST_ROW, MISSED_FILL, NUMBER, TEXT, Entry, add_table
from excelnn.exercises.terms import value
from excelnn.exercises.verdicts import Mark, earlier_cells, results_of, to_places
from excelnn.exercises.working import (
    answer_cell,
    listed_answers,
    question_titles,
    verdict_text,
    written_working,
)
from excelnn.layout.theme import THEME
from excelnn.words import Words
from excelnn.xlsx.sheet import Book

_WIDEST = (190, 115, 115, 70, 230, 490)  # pixels, which together fit a laptop's screen
_LOOKS = {0: TEXT.but(fill=MISSED_FILL, colour=THEME.warning), 1: TEXT.but(fill=EARNED_FILL)}  # by points


def feedback_book(key: Key, result: Result, words: Words) -> Book:
    book, worksheet = Book(key.title, words("language.font")), result.worksheet
    own = {
        cell: to_places(given or 0.0)
        for solution, mark in zip(worksheet.solutions, result.marks, strict=True)
        if mark.verdict not in ("blank", "not_a_number")
        for cell, given in zip(solution.answers, mark.given, strict=True)
        if not isinstance(given, str)
    }
    rows: list[list[Entry]] = [
        [
            title,
            answer_cell(mark.given),
            answer_cell(solution.answers.values()),
            (mark.points, NUMBER.but(bold=True)),
            (_remark(mark, words), _LOOKS[mark.points]),
            _working(solution, mark, worksheet.answers, own, words),
        ]
        for title, solution, mark in zip(
            question_titles(key, words), worksheet.solutions, result.marks, strict=True
        )
    ]
    keys = ("question", "feedback.given", "answer", "feedback.mark", "detail.verdict", "working.sum")
    heads = [words(f"marks.{each}") for each in keys]
    details = {"student": result.student, "total": result.total, "count": len(rows), "lesson": key.title}
    sheet = add_table(book, words, "marks.feedback", heads, rows, _WIDEST, **details)
    code = sheet.put(
        FIRST_ROW + len(rows) + 1, 1, worksheet.id, TEXT.but(size=9, colour=THEME.quiet, border=None)
    )
    book.define(FEEDBACK_NAME, code)
    return book


def _remark(mark: Mark, words: Words) -> str:
    keys = (f"marks.feedback.{mark.verdict}", f"exercise.hint.{mark.verdict}")
    said = (words(key).lstrip("✗ ") for key in keys if key in words)
    return f"{'✓' if mark.points else '✗'} {next(said, verdict_text(mark.verdict, words))}"


def _working(
    solution: Solution, mark: Mark, right: Mapping[str, float], own: Mapping[str, float], words: Words
) -> str:
    """The right working and, where the student had other numbers to go on, the one with those."""
    text, earlier = _worked(solution, right), earlier_cells(solution)
    if mark.verdict == "right" or not all(cell in own for cell in earlier):
        return text
    is_other = any(own[cell] != right[cell] for cell in earlier)
    if is_other and all(math.isfinite(value(term, own)) for term in solution.working):
        return f"{text}\n{words('marks.feedback.own', working=_worked(solution, own))}"
    return text


def _worked(solution: Solution, answers: Mapping[str, float]) -> str:
    working = written_working(solution, answers)
    result = listed_answers(results_of(solution.working, answers)).replace("-", "−")
    return working if working == result else f"{working} = {result}"
