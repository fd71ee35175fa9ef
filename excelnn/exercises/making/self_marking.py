"""The formulas by which a worksheet reads what is typed and, for practice, marks it as `verdicts` does.

No cell and no formula holds an answer. A typed number is compared with a fingerprint of the right one, and
follow-through is worked out inside a comparison.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from excelnn.exercises.key import PLACES, Solution, Worksheet
from excelnn.exercises.terms import Term, formula
from excelnn.exercises.verdicts import (
    EVIDENCE,
    TELLING,
    TOLERANCE,
    UNIT,
    earlier_cells,
    results_of,
    with_other_numbers,
)
from excelnn.layout.page import Page
from excelnn.words import Words
from excelnn.xlsx.live import Live, live

# Verdicts. 0 is no answer, the first two earn the mark, and a question's typical mistakes come last.
_SAYINGS = ("right", "carried", "unproven", "wrong", "not_a_number")
RIGHT, CARRIED, _UNPROVEN, _WRONG, _NOT_A_NUMBER = range(1, len(_SAYINGS) + 1)
# A finding is a verdict, or one of these, which the rest of the worksheet turns into one.
_GENERAL, _TRIVIAL = -1, -2
_PRIME = 99_999_989  # Excel's MOD still takes it


@dataclass
class _Judged:
    page: Page
    finding: Live
    verdict: Live  # the finding, until all questions are judged


class SelfMarking:
    """Keeps its workings in the hidden column of each question's page."""

    def __init__(self, worksheet: Worksheet) -> None:
        self._answers, self._salt = worksheet.answers, worksheet.id
        self.numbers: dict[str, Live] = {}  # each typed cell as a number, or as "" if it is none
        self._rounded: dict[str, Live] = {}
        self._questions: list[_Judged] = []
        self._judged: dict[str, _Judged] = {}  # by cell
        self.earned: list[Live] = []

    def read(self, page: Page, typed: Mapping[str, Live]) -> None:
        """Text such as 0,5 counts as a number. Of several cells, those that get 0 may stay empty."""
        sheet = page.sheet.name
        cells = {name: cell.on(sheet) for name, cell in typed.items()}
        empty = f'IF({_nothing_in(list(cells.values()))},"",0)' if len(cells) > 1 else '""'
        for name, cell in cells.items():
            text = f'SUBSTITUTE(SUBSTITUTE(TRIM({cell}),"−","-"),"–","-")'
            # MID(1/2,2,1) is the reader's own decimal mark.
            text = f'SUBSTITUTE(SUBSTITUTE({text},",","."),".",MID(1/2,2,1))'
            number = f'IFERROR(IF(ISNUMBER({cell}),{cell},IF(TRIM({cell})="",{empty},VALUE({text}))),"")'
            self.numbers[name] = _keep(page, number, "")

    def judge(self, page: Page, solution: Solution, typed: Mapping[str, Live]) -> None:
        """What the question's answer shows by itself."""
        sheet, earlier = page.sheet.name, earlier_cells(solution)
        for name in typed:
            number = self.numbers[name].on(sheet)
            self._rounded[name] = _keep(
                page, f'IF(ISNUMBER({number}),ROUND(ROUND({number},10),{PLACES}),"")', ""
            )
        shown = [self._rounded[name].on(sheet) for name in typed]
        inputs = [self._rounded[name].on(sheet) for name in earlier]

        def gaps(working: Sequence[Term], start: Mapping[str, Live]) -> list[str]:
            pairs = zip(shown, working, strict=True)
            return [f"ABS({cell}-({formula(term, start).on(sheet)}))" for cell, term in pairs]

        def holds(test: str) -> str:
            """In a cell of its own, so that an error in it is merely a no."""
            return _keep(page, f"IFERROR(IF({test},1,0),0)", 0).on(sheet) + "=1"

        known = f"COUNT({','.join(shown + inputs)})={len(shown + inputs)}"

        def follows(working: Sequence[Term]) -> list[str]:
            return [
                holds(f"AND({known},{','.join(f'{gap}<={TOLERANCE}' for gap in gaps(working, start))})")
                for start in ((self.numbers, self._rounded) if earlier else ())
            ]

        def matches(working: Sequence[Term]) -> str:
            return self._fingerprint(shown, results_of(working, self._answers))

        findings: list[tuple[str, object]] = [(matches(solution.working), RIGHT)]
        if earlier:
            sound = ",".join(f"{self._judged[name].finding.on(sheet)}={RIGHT}" for name in earlier)
            size = f"MAX({','.join(f'ABS({cell})' for cell in shown)})"
            no_inputs = f"AND({','.join(f'{cell}=0' for cell in inputs)})"
            plain = ",".join(f"{size}={each}" for each in (0, 1, *(f"ABS({cell})" for cell in inputs)))
            moved = gaps([with_other_numbers(term) for term in solution.working], self.numbers)
            kinds = [
                (f"AND({sound})", RIGHT),
                (f"AND({no_inputs},{size}=0)", _UNPROVEN),
                (f"OR({no_inputs},{plain})", _TRIVIAL),
                (holds(f"AND({known},OR({','.join(f'{gap}>{TELLING}' for gap in moved)}))"), CARRIED),
            ]
            findings.append(
                (f"OR({','.join(follows(solution.working))})", _first_that_holds(kinds, _GENERAL))
            )
        for verdict, mistake in enumerate(solution.mistakes, len(_SAYINGS) + 1):
            findings.append(
                (f"OR({','.join([matches(mistake.working), *follows(mistake.working)])})", verdict)
            )
        blank = _nothing_in([cell.on(sheet) for cell in typed.values()])
        decided = f"IFERROR({_first_that_holds(findings, _WRONG)},{_WRONG})"
        cases = [(f"COUNT({','.join(shown)})={len(shown)}", decided), (f"IFERROR({blank},FALSE)", 0)]
        finding = _keep(page, _first_that_holds(cases, _NOT_A_NUMBER), 0)
        self._questions.append(_Judged(page, finding, finding))
        self._judged |= dict.fromkeys(typed, self._questions[-1])

    def conclude(self) -> None:
        """Once all questions are judged: weigh each finding against the others."""
        last = self._questions[-1].page
        findings = [each.finding.on(last.sheet.name) for each in self._questions]
        evidence = _keep(last, "+".join(f"IF({_earns(each)},1,0)" for each in findings), 0)
        slips = _keep(
            last, "+".join(f"IF(OR({each}=0,{each}>={_WRONG}),1,0)" for each in findings), len(findings)
        )
        for question in self._questions:
            page, sheet = question.page, question.page.sheet.name
            finding = question.finding.on(sheet)
            one_slip = f"AND({slips.on(sheet)}<=1,{evidence.on(sheet)}>=1)"
            borne_out = f"AND({finding}={_GENERAL},{evidence.on(sheet)}>={EVIDENCE})"
            verdicts = [(f"{finding}>=0", finding), (f"OR({one_slip},{borne_out})", CARRIED)]
            question.verdict = _keep(page, _first_that_holds(verdicts, _UNPROVEN), 0)
            self.earned.append(page.work(Live(f"IF({_earns(question.verdict.on(sheet))},1,0)", 0)))

    def verdict(self, solution: Solution) -> Live:
        return self._question(solution).verdict

    def feedback(self, solution: Solution) -> Live:
        page, verdict = self._question(solution).page, self.verdict(solution)
        sentences = ",".join(live(each).formula for each in sayings(solution, page.canvas.words))
        return Live(f'CHOOSE({verdict.on(page.sheet.name)}+1,"",{sentences})', "")

    def _question(self, solution: Solution) -> _Judged:
        return self._judged[next(iter(solution.answers))]

    def _fingerprint(self, cells: Sequence[str], numbers: Sequence[float]) -> str:
        """A test that holds for these numbers, and for no others that anyone would type."""
        digests = (hashlib.sha256(f"{self._salt} {cell}".encode()).digest() for cell in cells)
        factors = [int.from_bytes(digest[:4]) % (_PRIME - 1) + 1 for digest in digests]
        wanted = sum(round(number / UNIT) * factor for number, factor in zip(numbers, factors, strict=True))
        total = "+".join(
            f"ROUND({cell}*{10**PLACES},0)*{factor}" for cell, factor in zip(cells, factors, strict=True)
        )
        return f"MOD({total},{_PRIME})={wanted % _PRIME}"


def sayings(solution: Solution, words: Words) -> list[str]:
    """A sentence for each verdict, from 1."""
    keys = [f"exercise.feedback.{key}" for key in _SAYINGS]
    return [words(key) for key in (*keys, *(f"exercise.hint.{each.name}" for each in solution.mistakes))]


def _first_that_holds(cases: Sequence[tuple[str, object]], otherwise: object) -> str:
    return "".join(f"IF({test},{result}," for test, result in cases) + str(otherwise) + ")" * len(cases)


def _earns(verdict: str) -> str:
    return f"OR({verdict}={RIGHT},{verdict}={CARRIED})"


def _nothing_in(cells: Sequence[str]) -> str:
    return f'TRIM({"&".join(cells)})=""'


def _keep(page: Page, text: str, result: float | str) -> Live:
    """A working cell, with its result on a worksheet that nobody has begun."""
    return page.work(Live(text, result))
