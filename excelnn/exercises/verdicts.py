"""Judging answers by the key. `feedback` puts the same rules in formulas."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from excelnn.exercises.key import PLACES, Solution, Worksheet
from excelnn.exercises.terms import Term, blanks, value
from excelnn.xlsx.live import live, rounded

UNIT = 10.0**-PLACES
TOLERANCE = round(UNIT * 0.5001, 12)  # a half may be rounded either way

Answer = float | str | None  # text is whatever was not a number


@dataclass(frozen=True)
class Mark:
    given: tuple[Answer, ...]  # one for each of the question's cells
    verdict: str  # right, carried, blank, not_a_number, wrong, or the name of a typical mistake

    @property
    def points(self) -> int:
        return int(self.verdict in ("right", "carried"))


def to_places(number: float) -> float:
    """Rounded as a spreadsheet rounds."""
    return float(rounded(live(number), PLACES).value) if math.isfinite(number) else number


def earlier_cells(solution: Solution) -> list[str]:
    """The cells of earlier questions that this one carries on from."""
    return list(dict.fromkeys(cell for term in solution.working for cell in blanks(term)))


def mark(worksheet: Worksheet, answers: Mapping[str, Answer]) -> list[Mark]:
    right = worksheet.answers
    own: dict[str, float] = {}  # the student's numbers so far
    sound: set[str] = set()  # those of them that are right
    marks = []
    for solution in worksheet.solutions:
        given = tuple(answers.get(cell) for cell in solution.answers)
        if all(each is None for each in given):
            verdict = "blank"
        elif any(isinstance(each, str) for each in given):
            verdict = "not_a_number"
        else:
            numbers = [
                float(each or 0) for each in given
            ]  # of several cells, those that get 0 may stay empty
            verdict = _verdict(solution, numbers, right, own, sound)
            own.update(zip(solution.answers, numbers, strict=True))
            sound.update(solution.answers if verdict == "right" else ())
        marks.append(Mark(given, verdict))
    return marks


def _verdict(
    solution: Solution, numbers: list[float], right: dict[str, float], own: dict[str, float], sound: set[str]
) -> str:
    shown, earlier = [to_places(each) for each in numbers], earlier_cells(solution)

    def agrees(working: Sequence[Term], start: Mapping[str, float]) -> bool:
        return all(
            abs(value(term, start) - each) <= TOLERANCE for term, each in zip(working, shown, strict=True)
        )

    def follows(working: Sequence[Term]) -> bool:
        # Zeros follow from zeros, and would earn marks for no work.
        some = any(shown) or any(own.get(cell) for cell in earlier)
        return some and any(agrees(working, start) for start in _own_starts(earlier, own))

    if agrees(list(solution.answers.values()), {}):
        return "right"
    if follows(solution.working):
        return "right" if sound.issuperset(earlier) else "carried"
    typical = (
        each.name for each in solution.mistakes if agrees(each.working, right) or follows(each.working)
    )
    return next(typical, "wrong")


def _own_starts(earlier: Sequence[str], own: Mapping[str, float]) -> Iterator[dict[str, float]]:
    """A student may carry on from their numbers as they are, or rounded."""
    if earlier and all(cell in own for cell in earlier):
        yield {cell: own[cell] for cell in earlier}
        yield {cell: to_places(own[cell]) for cell in earlier}
