"""The students in a class list. It is no table of data: a row with a name is a student, whatever it lacks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from openpyxl.utils import get_column_letter

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.exercises.key import Student, Worksheet
from excelnn.exercises.making.list_columns import ListColumns, Rows, find_columns
from excelnn.exercises.naming import distinct, without_count
from excelnn.phrases import folded, listed, printable, shortened
from excelnn.sources.data.table_file import text_rows

MOST_STUDENTS = 2_000

_NOT_A_NAME = re.compile(
    r"(grand |sub|class |overall |group )?(totals?|average|moyenne|count)\W*(\d.*)?"
    r"|\d+ (students|pupils|élèves)|points possibles?|합계|평균|合计|合計|总计|總計|平均|(# |```).*"
)
_DRESSING = re.compile(r"""^="(.*)"$|^'|^(\d+)\.0$""")  # how exports write an ID: ="007", '007 or 7.0
_CANVAS_TEST_STUDENT = ("student, test", "test student")
_DETAILS = {"id": "IDs", "canvas_id": "Canvas IDs", "email": "e-mail addresses"}


@dataclass(frozen=True)
class ClassList:
    students: list[Student]
    facts: list[str]  # how it was read


def class_list_of(students: str | Path | Sequence[str] | None) -> ClassList:
    """From a file, or from the names themselves. With neither, it has one student, who may be anyone."""
    if students is None:
        return ClassList([Student()], [])
    if isinstance(students, str | Path):
        return read_class_list(Path(students))
    names = [printable(name) for name in students]
    if not names or not all(names):
        raise ExcelnnError("students is empty, or holds an empty name. Give a name for each student.")
    return ClassList([Student(name=name) for name in names], [])


def read_class_list(path: Path) -> ClassList:
    numbered = {at: list(map(printable, row)) for at, row in enumerate(text_rows(path), 1)}
    numbered = {at: row for at, row in numbered.items() if any(row)}
    nobody = ExcelnnError(f"{path} names no students. Add a row for each, under a header such as Name.")
    if not numbered:
        raise nobody
    width = max(map(len, numbered.values()))
    rows = [row + [""] * (width - len(row)) for row in numbered.values()]
    columns = find_columns(rows)
    titles = _title_rows(numbered) if columns.header is None else columns.header

    students: list[Student] = []
    seen: set[tuple[str, str]] = set()
    skipped = []
    for at, (number, row) in enumerate(zip(numbered, rows, strict=True)):
        if columns.header is not None and row == rows[columns.header]:
            continue
        student = _student(row, columns)
        if at < titles:
            reason = "a title"
        elif student.identifier and (student.name, student.identifier) in seen:
            reason = "listed twice"
        else:
            reason = _why_not(student, is_canvas="canvas_id" in columns.details, is_first=not students)
        if reason:
            text = student.name or student.identifier or ", ".join(filter(None, row))
            skipped.append(f'Skipped row {number}, "{shortened(text, 60)}": {reason}.')
        else:
            students.append(student)
            seen.add((student.name, student.identifier))
    if not students:
        raise nobody
    remedy = "Make worksheets for one class at a time."
    limits.within(len(students), MOST_STUDENTS, f"Students in {path}", remedy)
    return ClassList(students, _facts(students, columns, rows) + skipped)


def _title_rows(numbered: Mapping[int, Sequence[str]]) -> int:
    """In a list with no header: lone cells on top, set off by an empty row from rows that hold more."""
    for at, (number, row) in enumerate(numbered.items()):
        if sum(map(bool, row)) > 1:
            return at if number - 1 not in numbered else 0
    return 0


def _student(row: Sequence[str], columns: ListColumns) -> Student:
    name = shortened(" ".join(filter(None, (row[at] for at in columns.name))), limits.NAME_LENGTH)
    details = {field: _DRESSING.sub(r"\1\2", row[at]) for field, at in columns.details.items()}
    return Student(name=name, **details)


def _why_not(student: Student, *, is_canvas: bool, is_first: bool) -> str:
    name = folded(student.name)
    if not any(map(str.isalnum, name)):
        return "no name"
    if is_canvas and name in _CANVAS_TEST_STUDENT and not student.id:
        return "Canvas's test student"
    # Canvas's rows about the assignments stand first, in the teacher's language.
    if _NOT_A_NAME.fullmatch(name) or (is_canvas and is_first and not student.identifier):
        return "not a student"
    return ""


def _facts(students: Sequence[Student], columns: ListColumns, rows: Rows) -> list[str]:
    names = [each.name for each in students]
    letters = " and ".join(get_column_letter(at + 1) for at in columns.name)
    if columns.header is not None:
        letters += f" (headed {listed(rows[columns.header][at] for at in columns.name)})"
    facts = [f"Read {len(names)} names from column {letters}: {listed(names, 3)}"]
    if columns.header is None:
        facts.append(f"No header was found, so {names[0]} counts as a student. A header would say Name.")
    for field, called in _DETAILS.items():
        if field in columns.details:
            lacking = [each.name for each in students if not getattr(each, field)]
            gaps = f" These have none: {listed(lacking)}." if lacking else ""
            if len(lacking) < len(students):
                facts.append(
                    f"Read {called} from column {get_column_letter(columns.details[field] + 1)}.{gaps}"
                )
    return facts


def told_apart(students: Sequence[Student], earlier: Sequence[Worksheet] = ()) -> dict[str, Student]:
    """Each student by the name on their worksheet: the one they had, or else with an ID if it is shared."""
    free: dict[tuple[str, ...], list[Worksheet]] = {}
    for each in earlier:
        free.setdefault(_parts(each.listed.name or without_count(each.student)), []).append(each)
    labels: dict[int, str] = {}
    for sure in (True, None):  # a namesake without an ID must not take the worksheet of one who has it
        for at, student in enumerate(students):
            namesakes = free.get(_parts(student.name), [])
            own = next((each for each in namesakes if _is_same(student, each.listed) is sure), None)
            if own and at not in labels:
                labels[at] = own.student
                namesakes.remove(own)
    taken = {each.student for each in earlier}
    shared = Counter([*(each.name for each in students), *taken])
    new = {
        at: f"{each.name} ({each.identifier})" if shared[each.name] > 1 and each.identifier else each.name
        for at, each in enumerate(students)
        if at not in labels
    }
    labels.update(zip(new, distinct([*taken, *new.values()])[len(taken) :], strict=True))
    return {labels[at]: student for at, student in enumerate(students)}


def _parts(name: str) -> tuple[str, ...]:
    """The same whether the surname comes first or last."""
    return tuple(sorted(without_count(name).split()))


def _is_same(one: Student, other: Student) -> bool | None:
    """None if nothing but the name could tell."""
    pairs = zip(one.identifiers, other.identifiers, strict=True)
    return next((ours == theirs for ours, theirs in pairs if ours and theirs), None)
