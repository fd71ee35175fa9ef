"""The files of the whole course, and the contents workbook that links to them."""

from pathlib import PurePosixPath
from typing import NamedTuple

from excelnn.exercises.tables import FIRST_ROW, NUMBER, TEXT, Entry, add_table
from excelnn.layout.screen import Screen
from excelnn.layout.theme import THEME
from excelnn.resources import COURSE
from excelnn.words import Words
from excelnn.xlsx.sheet import Book

CONTENTS = "00-contents.xlsx"
NUMBERS = {name: at for at, name in enumerate(COURSE, 1)}

_TEXT, _NUMBER = TEXT.but(size=10.5), NUMBER.but(size=11, wrap=False)
_LINK = _NUMBER.but(colour=THEME.link, underline=True, shrink=True)  # LibreOffice wraps no link
_WIDEST = {
    "number": 50,
    "lesson": 330,
    "aim": 470,
    "minutes": 80,
    "after": 100,
    "worksheet": 100,
    "answers": 90,
}


class Files(NamedTuple):
    """Within the course's folder. No two share a name, since Excel opens only one file of a name."""

    lesson: PurePosixPath
    worksheet: PurePosixPath
    answers: PurePosixPath


def files_of(name: str) -> Files:
    stem = f"{NUMBERS[name]:02}-{name}"
    return Files(
        PurePosixPath(f"{stem}.xlsx"),
        PurePosixPath("worksheets", f"{stem}-worksheet.xlsx"),
        PurePosixPath("answers", f"{stem}-answers.xlsx"),
    )


def contents_book(words: Words, screen: Screen) -> Book:
    book = Book(words("course.title"), words("language.font"))
    heads = [words(f"course.{column}") for column in _WIDEST]
    rows = [_row(name, words) for name in COURSE]
    sheet = add_table(book, words, "course", heads, rows, list(_WIDEST.values()))
    for row, name in enumerate(COURSE, FIRST_ROW):
        for column, path in files_of(name)._asdict().items():
            sheet.linked_files[row, list(_WIDEST).index(column) + 1] = str(path)
    sheet.zoom = screen.zoom
    return book


def _row(name: str, words: Words) -> list[Entry]:
    slot = COURSE[name]
    return [
        (NUMBERS[name], _NUMBER),
        (words(f"lessons.{name}.title"), _LINK.but(bold=True, align="left")),
        (words(f"lessons.{name}.summary"), _TEXT),
        (slot.minutes, _NUMBER),
        (words("course.lesson_number", number=NUMBERS[slot.after]) if slot.after else "–", _NUMBER),
        (words("course.open"), _LINK),
        (words("course.open"), _LINK),
    ]
