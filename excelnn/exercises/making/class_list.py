"""The names in a class list."""

import re
from dataclasses import dataclass
from pathlib import Path

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.sources.data.answers import name_of
from excelnn.sources.data.spelling import readings
from excelnn.sources.data.table import Column, read_table
from excelnn.sources.phrases import folded, listed, shortened
from excelnn.words import Words

MOST_STUDENTS = 2_000
_TITLE_ROWS = 5

# Headers, without their spaces and punctuation.
_WHOLE = {
    *("name", "names", "fullname", "student", "students", "studentname", "studentnames", "pupil", "pupils"),
    *("pupilname", "learner", "participant", "displayname", "nomcomplet", "élève", "élèves", "eleve"),
    *("étudiant", "étudiants", "etudiant", "nomprénom", "prénomnom", "nometprénom", "nomdelélève", "schüler"),
    *(
        "alumno",
        "이름",
        "성명",
        "학생",
        "학생명",
        "학생이름",
        "姓名",
        "學生",
        "学生",
        "學生姓名",
        "学生姓名",
        "氏名",
        "名前",
    ),
}
_GIVEN = {
    "first",
    "firstname",
    "given",
    "givenname",
    "forename",
    "prénom",
    "prenom",
    "vorname",
    "nombre",
    "名",
    "名字",
}
_FAMILY = {
    *("last", "lastname", "surname", "familyname", "nom", "noms", "nomdefamille", "nachname", "apellido"),
    *("apellidos", "성", "姓", "姓氏"),
}
_NAMING = _WHOLE | _GIVEN | _FAMILY


@dataclass(frozen=True)
class ClassList:
    names: list[str]
    facts: list[str]  # how it was read


def read_class_list(path: Path, words: Words) -> ClassList:
    """The top row is a header only on good evidence, since a student's name looks like any other word."""
    if path.is_file() and not path.read_bytes()[:100].strip():
        raise ExcelnnError(f"{path} is empty. Give a table with a row for each student.")
    table = read_table(path, header=False)
    columns, rows = table.columns, table.row_numbers
    top = next((at for at in range(min(len(rows), _TITLE_ROWS)) if _headed(columns, at)), None)
    if top is None and len(columns) > 1 and len(rows) > 1 and any(map(_has_a_word_on_top, columns)):
        top = 0
    start = 0 if top is None else top + 1
    chosen = (top is not None and _headed(columns, top)) or _likely_names(columns, start)
    names = {
        row: shortened(
            " ".join(filter(None, (name_of(each.cells[at]) for each in chosen))), limits.NAME_LENGTH
        )
        for at, row in enumerate(rows)
        if at >= start and (top is None or any(each.cells[at] != each.cells[top] for each in columns))
    }
    found = list(filter(None, names.values()))
    if not found:
        raise ExcelnnError(f"{path} names no students. Add a row for each, under a header such as Name.")
    limits.within(
        len(found), MOST_STUDENTS, f"Students in {path}", "Make worksheets for one class at a time."
    )

    letters = " and ".join(each.letter for each in chosen)
    facts = [f"Read {len(found)} names from column {letters}: {listed(found, 3)}"]
    if top is None:
        facts.append(f"No header was found, so {found[0]} counts as a student. A header would say Name.")
    if skipped := [row for at, row in enumerate(rows) if at != top and not names.get(row)]:
        facts.append(f"Rows skipped as a title, or for having no name: {listed(skipped)}.")
    remarks = (each for each in table.remarks if each.key != "no_header")
    return ClassList(found, facts + [words(f"remark.{each.key}", **each.details) for each in remarks])


def _headed(columns: tuple[Column, ...], row: int) -> list[Column]:
    """The columns that this row heads as names."""
    headers = {column: re.sub(r"[\W_]", "", folded(name_of(column.cells[row]))) for column in columns}
    named = [column for column, header in headers.items() if header in _NAMING]
    whole = [column for column in named if headers[column] in _WHOLE and not _is_numbers(column, row + 1)]
    parts = [column for column in named if headers[column] not in _WHOLE]
    # Beside a first name or a surname alone, "Name" means the other part.
    if len(parts) == 1:
        return sorted(parts + whole[:1], key=columns.index)
    return whole[:1] or parts or named[:1]


def _is_numbers(column: Column, start: int) -> bool:
    return all(readings(cell) or "@" in name_of(cell) for cell in column.cells[start:] if cell != "")


def _has_a_word_on_top(column: Column) -> bool:
    return _is_numbers(column, 1) and not _is_numbers(column, 0) and any(column.cells[1:])


def _likely_names(columns: tuple[Column, ...], start: int) -> list[Column]:
    """The first two columns of words, but none that is the same for all, such as the class."""
    worded = [column for column in columns if not _is_numbers(column, start)]
    varied = [column for column in worded if len(set(column.cells[start:])) > 1]
    return (varied or worded)[:2] or list(columns[:1])
