"""Judging answers by the key. `making/self_marking` puts the same rules in formulas.

An answer that is wrong may still follow from the student's own earlier numbers. Whether that earns the mark
depends on how much it shows:

telling   The worksheet's own numbers shaped the result. It always counts.
general   The same two answers would follow on anyone's worksheet, as with −ln p. They could be passed
          round the class, so they count only beside answers that are right or telling.
trivial   The student's numbers left nothing to work out: the result is 0, 1 or a copy. That can befall
          an honest student, so it counts after a single slip, and never after more.
empty     Zeros that follow from zeros. It never counts.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from excelnn.exercises.key import PLACES, Solution, Worksheet
from excelnn.exercises.terms import Term, blanks, value
from excelnn.xlsx.live import live, rounded

UNIT = 10.0**-PLACES
TOLERANCE = round(UNIT * 0.5001, 12)  # a half may be rounded either way
TELLING = round(UNIT * 3.0001, 12)  # the least that other given numbers must move a telling result
EVIDENCE = 2  # right or telling answers, beside which general ones count after any number of slips
FOLLOWING = ("telling", "general", "trivial", "empty")

Answer = float | str | None  # text is whatever was not a number


@dataclass(frozen=True)
class Mark:
    given: tuple[Answer, ...]  # one for each of the question's cells
    # right, carried, unproven (follows, for no mark), blank, not_a_number, wrong, or a typical mistake
    verdict: str

    @property
    def points(self) -> int:
        return int(self.verdict in ("right", "carried"))


def to_places(number: float) -> float:
    """Rounded as a spreadsheet rounds."""
    if abs(number) < 1e6 and abs(number / UNIT % 1 - 0.5) > 1e-4:  # it differs from Python only at a half
        return round(number, PLACES) + 0.0
    return float(rounded(live(number), PLACES).value) if math.isfinite(number) else number


def results_of(working: Sequence[Term], answers: Mapping[str, float]) -> list[float]:
    return [to_places(value(term, answers)) for term in working]


def earlier_cells(solution: Solution) -> list[str]:
    """The cells of earlier questions that this one carries on from."""
    return list(dict.fromkeys(cell for term in solution.working for cell in blanks(term)))


def with_other_numbers(term: Term) -> Term:
    """The term with the worksheet's numbers doubled. Whole numbers, and those in an IF, are the method's."""
    if isinstance(term, list):
        return term if term[0] == "IF" else [term[0], *map(with_other_numbers, term[1:])]
    return term if isinstance(term, str) or term == round(term) else ["*", 2.0, term]


def mark(worksheet: Worksheet, answers: Mapping[str, Answer]) -> list[Mark]:
    given = [tuple(answers.get(cell) for cell in each.answers) for each in worksheet.solutions]
    findings = _findings(worksheet, given)
    evidence = sum(each in ("right", "telling") for each in findings)
    slips = sum(each != "right" and each not in FOLLOWING for each in findings)
    one_slip = slips <= 1 and evidence >= 1
    counts = {"telling": True, "general": one_slip or evidence >= EVIDENCE, "trivial": one_slip}
    return [
        Mark(cells, ("carried" if counts.get(finding) else "unproven") if finding in FOLLOWING else finding)
        for cells, finding in zip(given, findings, strict=True)
    ]


def _findings(worksheet: Worksheet, given: Sequence[tuple[Answer, ...]]) -> list[str]:
    """What each answer shows by itself: a verdict, or one of FOLLOWING."""
    right = worksheet.answers
    own: dict[str, float] = {}  # the student's numbers so far
    sound: set[str] = set()  # those of them that are right
    findings = []
    for solution, cells in zip(worksheet.solutions, given, strict=True):
        if all(each is None for each in cells):
            finding = "blank"
        elif any(isinstance(each, str) for each in cells):
            finding = "not_a_number"
        else:
            numbers = [float(each or 0) for each in cells]  # a window's cells that get 0 may stay empty
            finding = _finding(solution, numbers, right, own, sound)
            own.update(zip(solution.answers, numbers, strict=True))
            sound.update(solution.answers if finding == "right" else ())
        findings.append(finding)
    return findings


def _finding(
    solution: Solution, numbers: list[float], right: dict[str, float], own: dict[str, float], sound: set[str]
) -> str:
    shown, earlier = [to_places(each) for each in numbers], earlier_cells(solution)
    if shown == list(solution.answers.values()):
        return "right"
    # A student may carry on from their numbers as they are, or rounded.
    known = bool(earlier) and all(cell in own for cell in earlier)
    starts = [own, {cell: to_places(own[cell]) for cell in earlier}] if known else []
    inputs = [abs(each) for each in starts[-1].values()] if known else []

    def gaps(working: Sequence[Term], start: Mapping[str, float]) -> list[float]:
        return [abs(value(term, start) - each) for term, each in zip(working, shown, strict=True)]

    def agrees(working: Sequence[Term], starts: Sequence[Mapping[str, float]]) -> bool:
        return any(all(gap <= TOLERANCE for gap in gaps(working, start)) for start in starts)

    if not agrees(solution.working, starts):
        typical = (each.name for each in solution.mistakes if agrees(each.working, [right, *starts]))
        return next(typical, "wrong")
    if sound.issuperset(earlier):
        return "right"
    size = max(map(abs, shown))
    if not any(inputs):
        return "trivial" if size else "empty"
    if size in (0, 1, *inputs):
        return "trivial"
    moved = gaps([with_other_numbers(term) for term in solution.working], own)
    return "telling" if any(TELLING < gap < math.inf for gap in moved) else "general"
