"""The formulas by which a worksheet reads what is typed and, for practice, marks it as `marking` does.

No cell and no formula holds an answer. A typed number is compared with a fingerprint of the right one, and
follow-through is worked out inside a comparison.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from excelnn.exercises.key import PLACES, Solution
from excelnn.exercises.terms import Term, formula, value
from excelnn.exercises.verdicts import TOLERANCE, UNIT, earlier_cells, to_places
from excelnn.layout.page import Page
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import Live, live

RIGHT, CARRIED = 1, 2  # verdicts that earn the mark; 0 is no answer, and the others follow
_PRIME = 99_999_989  # Excel's MOD still takes it


class SelfMarking:
    """Keeps its workings in the hidden column of each question's page."""

    def __init__(self, answers: Mapping[str, float], salt: str) -> None:
        self._answers, self._salt = answers, salt
        self.numbers: dict[str, Area] = {}  # each typed cell as a number, or as "" if it is none
        self._rounded: dict[str, Area] = {}
        self._verdicts: dict[str, Area] = {}  # by cell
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

    def judge(self, page: Page, solution: Solution, typed: Mapping[str, Live]) -> Live:
        """The question's feedback. Its verdict is `verdict(solution)`."""
        sheet, words, earlier = page.sheet.name, page.canvas.words, earlier_cells(solution)
        for name in typed:
            number = _at(self.numbers[name], sheet)
            self._rounded[name] = _keep(
                page, f'IF(ISNUMBER({number}),ROUND(ROUND({number},10),{PLACES}),"")', ""
            )
        shown = [_at(self._rounded[name], sheet) for name in typed]

        def follows(working: Sequence[Term]) -> list[str]:
            if not earlier:
                return []
            own = [_at(self.numbers[name], sheet) for name in earlier]
            known = f"COUNT({','.join(own)})={len(own)}"
            some = f"OR({','.join(f'{cell}<>0' for cell in (*shown, *own))})"
            tests = []
            for start in (self.numbers, self._rounded):
                pairs = zip(shown, working, strict=True)
                close = ",".join(
                    f"ABS({cell}-({formula(term, sheet, start)}))<={TOLERANCE}" for cell, term in pairs
                )
                tests.append(
                    _at(_keep(page, f"IFERROR(IF(AND({known},{some},{close}),1,0),0)", 0), sheet) + "=1"
                )
            return tests

        def matches(working: Sequence[Term]) -> str:
            return self._fingerprint(shown, [to_places(value(term, self._answers)) for term in working])

        # What to say, where a test holds; the first that holds decides.
        tests = [(matches(solution.working), str(RIGHT))]
        if carried := follows(solution.working):
            sound = ",".join(f"{_at(self._verdicts[name], sheet)}={RIGHT}" for name in earlier)
            tests.append((f"OR({','.join(carried)})", f"IF(AND({sound}),{RIGHT},{CARRIED})"))
        says = [f"exercise.feedback.{key}" for key in ("right", "carried", "wrong", "not_a_number")]
        wrong, not_a_number = 3, 4
        for mistake in solution.mistakes:
            says.append(f"exercise.hint.{mistake.name}")
            tests.append(
                (f"OR({','.join([matches(mistake.working), *follows(mistake.working)])})", str(len(says)))
            )
        decided = "".join(f"IF({test},{verdict}," for test, verdict in tests) + str(wrong) + ")" * len(tests)
        blank = _nothing_in([cell.on(sheet) for cell in typed.values()])
        all_numbers = f"COUNT({','.join(shown)})={len(shown)}"
        whole = f"IF({all_numbers},IFERROR({decided},{wrong}),IF(IFERROR({blank},FALSE),0,{not_a_number}))"
        verdict = _keep(page, whole, 0)
        self._verdicts |= dict.fromkeys(typed, verdict)
        self.earned.append(
            page.work(Live(f"IF(OR({_at(verdict, sheet)}={RIGHT},{_at(verdict, sheet)}={CARRIED}),1,0)", 0))
        )
        sentences = ",".join(live(words(key)).formula for key in says)
        return Live(f'CHOOSE({_at(verdict, sheet)}+1,"",{sentences})', "")

    def verdict(self, solution: Solution) -> Live:
        return self._verdicts[next(iter(solution.answers))].cell()

    def _fingerprint(self, cells: Sequence[str], numbers: Sequence[float]) -> str:
        """A test that holds for these numbers, and for no others that anyone would type."""
        digests = (hashlib.sha256(f"{self._salt} {cell}".encode()).digest() for cell in cells)
        factors = [int.from_bytes(digest[:4]) % (_PRIME - 1) + 1 for digest in digests]
        wanted = sum(round(number / UNIT) * factor for number, factor in zip(numbers, factors, strict=True))
        total = "+".join(
            f"ROUND({cell}*{10**PLACES},0)*{factor}" for cell, factor in zip(cells, factors, strict=True)
        )
        return f"MOD({total},{_PRIME})={wanted % _PRIME}"


def _nothing_in(cells: Sequence[str]) -> str:
    return f'TRIM({"&".join(cells)})=""'


def _keep(page: Page, text: str, result: float | str) -> Area:
    """A working cell, with its result on a worksheet that nobody has begun."""
    return replace(page.work_list([Live(text, result)]), grid=Grid(()), values=result)


def _at(area: Area, sheet: str) -> str:
    return area.cell().on(sheet)
