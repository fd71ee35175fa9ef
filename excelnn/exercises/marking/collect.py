"""From all files to one marked worksheet for each student, and what went wrong on the way."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from excelnn.exercises.key import Key, Worksheet
from excelnn.exercises.marking.files import Upload
from excelnn.exercises.marking.handed_in import HandedIn, Unmarkable, read_handed_in
from excelnn.exercises.marking.senders import Senders, account
from excelnn.exercises.naming import distinct
from excelnn.exercises.verdicts import Mark
from excelnn.phrases import folded, listed
from excelnn.progress import Advance
from excelnn.words import Words

# The gravest first. The last two are routine, and are only counted.
_KINDS = (
    *("copy_sent", "copied", "unreadable", "huge", "stranger", "not_a_worksheet", "not_computed", "damaged"),
    *("duplicate", "missing", "lock"),
)
ROUTINE = _KINDS[-2:]
_TOGETHER = 5  # seconds between files that were copied or downloaded in one go


@dataclass(frozen=True)
class Result:
    student: str
    worksheet: Worksheet
    file: str  # within the folder; "" if none was marked
    marks: list[Mark]  # for each question, if there was a file

    @property
    def total(self) -> int | None:
        return sum(each.points for each in self.marks) if self.file else None

    @property
    def id(self) -> str:
        return self.worksheet.listed.id or self.worksheet.listed.canvas_id

    @property
    def email(self) -> str:
        return self.worksheet.listed.email


@dataclass(frozen=True)
class Problem:
    kind: str  # a key of [marks.problem] in the wording
    subject: str  # a file, or a student
    text: str
    student: str = ""  # if it is known


def collect(
    uploads: Iterable[Upload], key: Key, words: Words, advance: Advance
) -> tuple[list[Result], list[Problem]]:
    problems: list[Problem] = []

    def report(kind: str, subject: str, student: str = "", **details: object) -> None:
        text = words(f"marks.problem.{kind}", student=student, count=len(key.questions), **details)
        problems.append(Problem(kind, subject, text, student))

    works, failures = _read_all(uploads, key, advance)
    senders = Senders(key.worksheets, {work.file: work.worksheet.student for work in works})
    for file, kind in failures:
        sender = senders.of(file)
        report(kind, file, min(sender) if len(sender) == 1 and kind not in ROUTINE else "")

    named = {each.student: each for each in key.worksheets if each.student}
    attempts: dict[object, list[HandedIn]] = defaultdict(list)
    for work in works:
        owner = work.worksheet.student
        if owner and (copiers := senders.other_than(owner, work.file)):
            for each in copiers:
                report("copy_sent", work.file, each, owner=owner, total=work.total)
            report("copied", work.file, owner, sender=listed(copiers))
        else:
            attempts[owner or account(work.file) or (folded(work.name) or work.file,)].append(work)

    chosen = {who: _latest_real(attempts[who]) for who in attempts}
    everyone = list(dict.fromkeys([*named, *chosen]))
    results = []
    for who, name in zip(
        everyone, distinct(str(who) if who in named else _name(chosen[who]) for who in everyone), strict=True
    ):
        if not (best := chosen.get(who)):
            report("missing", name, name)
            results.append(Result(name, named[name], "", []))
            continue
        results.append(Result(name, best.worksheet, best.file, best.marks))
        for kind in best.problems:
            report(kind, best.file, name)
        for other in (each for each in attempts[who] if each is not best):
            report("duplicate", other.file, name, file=best.file, total=other.total)
    return results, sorted(problems, key=lambda each: _KINDS.index(each.kind))


def summary(problems: Sequence[Problem], words: Words) -> list[tuple[str, str]]:
    """Subjects and sentences: each real problem, and then one line for each routine kind."""
    lines = [(each.subject, each.text) for each in problems if each.kind not in ROUTINE]
    for kind in ROUTINE:
        if alike := [each for each in problems if each.kind == kind]:
            subject = words(f"marks.counted.{kind}", count=len(alike))
            lines.append((subject, f"{alike[0].text} ({listed((each.subject for each in alike), 5)})"))
    return lines


def _read_all(
    uploads: Iterable[Upload], key: Key, advance: Advance
) -> tuple[list[HandedIn], list[tuple[str, str]]]:
    """The worksheets, and each other file with its problem."""
    worksheets, works, failures = {each.id: each for each in key.worksheets}, [], []
    for upload in uploads:
        try:
            if work := read_handed_in(upload, worksheets):
                works.append(work)
        except Unmarkable as reason:
            failures.append((upload.name, str(reason)))
        gc.collect(0)  # what read that file, which is full of cycles
        advance(1)
    return works, failures


def _latest_real(attempts: Sequence[HandedIn]) -> HandedIn:
    """Never by the score: handing in several guesses must not pay."""
    most = max(each.answered for each in attempts)
    real = [each for each in attempts if 2 * each.answered >= most]
    # Files that were downloaded together bear the time of that, but each workbook knows when it was saved.
    last = max(each.time for each in real)
    together = (each for each in real if last - each.time <= _TOGETHER)
    return max(together, key=lambda each: (each.saved, each.time, each.answered))


def _name(work: HandedIn) -> str:
    """Of whoever filled in the worksheet for anyone."""
    stored = account(work.file)
    return stored[0] if stored and (" " in stored[0] or not work.name) else work.name or work.file
