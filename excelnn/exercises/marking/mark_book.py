"""The mark book: marks, the commonest mistakes, every answer, and the files that need a look."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from excelnn.exercises.key import Key
from excelnn.exercises.marking.collect import ROUTINE, Problem, Result, summary
from excelnn.exercises.marking.named_cells import MARK_BOOK_NAME, named_values
from excelnn.exercises.tables import FIRST_ROW, MISSED_FILL, NUMBER, TEXT, Entry, add_table
from excelnn.exercises.verdicts import Mark
from excelnn.exercises.working import answer_cell, question_titles, verdict_text
from excelnn.layout.shading import highlight, look
from excelnn.layout.theme import THEME
from excelnn.phrases import listed
from excelnn.readback.cells import stored
from excelnn.words import Words
from excelnn.xlsx.grid import address, span
from excelnn.xlsx.live import Live, reference
from excelnn.xlsx.sheet import Book

_TOTAL = NUMBER.but(bold=True, fill=THEME.panel)
_SHARE = _TOTAL.but(number_format="0%")
_SMALL = TEXT.but(size=10)
_TYPED_TEXT = TEXT.but(number_format="@")  # so that 007 stays 007 if it is edited
_FLAGGED = TEXT.but(bold=True, colour=THEME.warning)


def commonest_mistakes(results: Sequence[Result]) -> dict[str, list[tuple[Result, int]]]:
    """Each verdict that earns nothing, with who got it on which question. Typical mistakes come first."""
    found: dict[str, list[tuple[Result, int]]] = {}
    for result in results:
        for number, each in enumerate(result.marks, 1):
            if not each.points:
                found.setdefault(each.verdict, []).append((result, number))

    def rank(verdict: str) -> tuple[bool, int]:
        return verdict in ("wrong", "blank", "not_a_number", "unproven"), -len(
            {id(result) for result, _ in found[verdict]}
        )

    return {verdict: found[verdict] for verdict in sorted(found, key=rank)}


def mark_book(key: Key, results: Sequence[Result], problems: Sequence[Problem], words: Words) -> Book:
    book, titles = Book(key.title, words("language.font")), question_titles(key, words)

    def table(topic: str, heads: Sequence[str], rows: Sequence[Sequence[Entry]]) -> None:
        add_table(book, words, f"marks.{topic}", [words(f"marks.{head}") for head in heads], rows)

    _add_marks(book, key, results, problems, words)
    table(
        "common",
        ("common.mistake", "common.students", "common.questions", "common.who"),
        [_mistake_row(verdict, cases, words) for verdict, cases in commonest_mistakes(results).items()],
    )
    table(
        "detail",
        ("student", "question", "detail.given", "answer", "detail.verdict"),
        [
            [
                result.student,
                title,
                answer_cell(each.given),
                answer_cell(solution.answers.values()),
                verdict_text(each.verdict, words),
            ]
            for result in results
            for title, each, solution in zip(titles, result.marks, result.worksheet.solutions, strict=False)
        ],
    )
    reports = [list(line) for line in summary(problems, words)]
    table("files", ("files.subject", "files.problem"), reports or [["", words("marks.files.none")]])
    return book


def marked_in(path: Path) -> set[tuple[object, object]]:
    """Each student who has marks in this mark book, if it is one, with the id of their worksheet."""
    if MARK_BOOK_NAME not in named_values(path):
        return set()
    marks = next(iter(stored(path).values()))
    return {(row[1], row[-1]) for row in marks[FIRST_ROW:] if row[-1]}


def _mistake_row(verdict: str, cases: Sequence[tuple[Result, int]], words: Words) -> list[Entry]:
    students = {id(result): result.student for result, _ in cases}
    tags = (words("exercise.tag", number=number) for number in sorted({number for _, number in cases}))
    return [verdict_text(verdict, words), len(students), ", ".join(tags), listed(students.values(), 60)]


def _add_marks(
    book: Book, key: Key, results: Sequence[Result], problems: Sequence[Problem], words: Words
) -> None:
    count = len(key.questions)
    notes = defaultdict(list)
    for each in problems:
        notes[each.student].append(each.text if each.kind == "missing" else f"{each.subject}: {each.text}")
    flagged = {each.student for each in problems if each.kind not in ROUTINE}
    details = [name for name in ("id", "email") if any(getattr(each, name) for each in results)]
    rows = [
        [
            *_marks_row(result, row, count, is_flagged=result.student in flagged),
            *((getattr(result, name), _TYPED_TEXT) for name in details),
            ("\n".join(notes[result.student]) or result.file, _SMALL),
            (result.worksheet.id if result.file else None, _SMALL),
        ]
        for row, result in enumerate(results, FIRST_ROW)
    ]
    if marked := [
        [*(each.points for each in result.marks), result.total] for result in results if result.file
    ]:
        means = [*(means := np.mean(marked, 0).tolist()), means[-1] / count]  # type: ignore[arg-type]
        styles = [*[_SHARE] * count, _TOTAL.but(number_format="0.0"), _SHARE]
        averages = [
            (Live(f"AVERAGE({span(FIRST_ROW, column, len(results), 1)})", mean), style)
            for column, (mean, style) in enumerate(zip(means, styles, strict=True), 2)
        ]
        rows.append(
            [
                (words("marks.book.average"), TEXT.but(bold=True, fill=THEME.panel)),
                *averages,
                *[None] * (len(details) + 2),
            ]
        )
    ends = [
        words("marks.book.total", count=count),
        *(words(f"marks.book.{name}") for name in ("share", *details, "note")),
        words("marks.key.code"),
    ]
    heads = [words("marks.student"), *question_titles(key, words), *ends]
    sheet = add_table(book, words, "marks.book", heads, rows, lesson=key.title)
    sheet.frozen = (FIRST_ROW - 1, 1)
    first = address(FIRST_ROW, 2)
    missed = Live(f"AND(ISNUMBER({first}),{first}=0)", False), look(MISSED_FILL, THEME.warning)
    highlight(sheet, span(FIRST_ROW, 2, max(len(results), 1), count), [missed])
    book.define(MARK_BOOK_NAME, reference(sheet.name, "$A$1", None))


def _marks_row(result: Result, row: int, count: int, *, is_flagged: bool) -> list[Entry]:
    # A missing student's cells stay empty, and out of the averages, until the teacher fills them in.
    cells, total = span(row, 2, 1, count), address(row, count + 2)
    points = "" if result.total is None else result.total
    share = "" if result.total is None else result.total / count
    return [
        (result.student, _FLAGGED if is_flagged else TEXT),
        *(map(_mark_cell, result.marks) if result.file else [None] * count),
        (Live(f'IF(COUNT({cells})=0,"",SUM({cells}))', points), _TOTAL),
        (Live(f'IF({total}="","",{total}/{count})', share), _SHARE),
    ]


def _mark_cell(mark: Mark) -> Entry:
    return mark.points, NUMBER.but(number_format='General"*"') if mark.verdict == "carried" else NUMBER
