"""From a folder's files to one marked worksheet for each student, and what went wrong on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from excelnn.exercises.key import Key, Worksheet
from excelnn.exercises.marking.handed_in import HandedIn, Unmarkable, read_handed_in
from excelnn.exercises.verdicts import Mark, mark
from excelnn.progress import Advance
from excelnn.sources.phrases import folded, printable
from excelnn.words import Words


@dataclass(frozen=True)
class Result:
    student: str
    worksheet: Worksheet
    file: str  # within the folder; "" if none was marked
    marks: list[Mark]  # for each question, if there was a file

    @property
    def total(self) -> int | None:
        return sum(each.points for each in self.marks) if self.file else None


@dataclass(frozen=True)
class Problem:
    kind: str  # a key of [marks.problem] in the wording
    subject: str  # a file, or a student
    text: str
    student: str = ""  # if it is known


def collect(
    folder: Path, files: Sequence[Path], key: Key, words: Words, advance: Advance
) -> tuple[list[Result], list[Problem]]:
    worksheets = {each.id: each for each in key.worksheets}
    problems: list[Problem] = []

    def within(path: Path) -> str:
        return printable(path.relative_to(folder).as_posix())

    def report(kind: str, subject: str, student: str = "", **details: str) -> None:
        problems.append(
            Problem(kind, subject, words(f"marks.problem.{kind}", student=student, **details), student)
        )

    by_student: dict[str, list[HandedIn]] = {}
    for path in files:
        try:
            work = read_handed_in(path, worksheets)
            by_student.setdefault(work.worksheet.student or folded(work.name) or within(path), []).append(
                work
            )
        except Unmarkable as reason:
            report(str(reason), within(path))
        advance(1)

    results = []
    named = {each.student: each for each in key.worksheets if each.student}
    for student in dict.fromkeys([*named, *by_student]):
        if student not in by_student:
            report("missing", student, student)
            results.append(Result(student, named[student], "", []))
            continue
        best, *others = sorted(by_student[student], key=_effort, reverse=True)
        name = best.worksheet.student or best.name or student
        results.append(Result(name, best.worksheet, within(best.path), mark(best.worksheet, best.answers)))
        for kind in best.problems:
            report(kind, within(best.path), name)
        for other in others:
            report("duplicate", within(other.path), name, file=within(best.path))
    return results, problems


def _effort(work: HandedIn) -> tuple[int, float]:
    """Not the score: handing in several guesses must not pay."""
    return sum(
        each.verdict != "blank" for each in mark(work.worksheet, work.answers)
    ), work.path.stat().st_mtime
