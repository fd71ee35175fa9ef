"""One file that was handed in, read and marked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from excelnn.errors import ExcelnnError
from excelnn.exercises.key import ID_NAME, STUDENT_NAME, Worksheet, answer_name
from excelnn.exercises.marking.files import Upload, why_refused
from excelnn.exercises.marking.named_cells import FEEDBACK_NAME, MARK_BOOK_NAME, named_cells
from excelnn.exercises.verdicts import Answer, Mark, mark
from excelnn.phrases import printable, shortened
from excelnn.sources.data.spelling import readings


class Unmarkable(Exception):
    """Its argument names the problem in the wording."""


@dataclass(frozen=True)
class HandedIn:
    file: str
    worksheet: Worksheet
    name: str  # as typed, on a worksheet for anyone
    marks: list[Mark]
    problems: list[str]
    time: float  # of the file
    saved: str  # as the workbook itself says

    @property
    def total(self) -> int:
        return sum(each.points for each in self.marks)

    @property
    def answered(self) -> int:
        return sum(each.verdict != "blank" for each in self.marks)


def read_handed_in(upload: Upload, worksheets: Mapping[str, Worksheet]) -> HandedIn | None:
    """`worksheets` are those of the key, by id. None for a mark book or feedback that lies among them."""
    if upload.problem:
        raise Unmarkable(upload.problem)
    try:
        cells = named_cells(upload.path)
    except ExcelnnError as error:
        raise Unmarkable(why_refused(error)) from error
    except Exception as error:  # one damaged workbook must not stop the others
        raise Unmarkable("unreadable") from error
    values = cells.values
    if MARK_BOOK_NAME in values or FEEDBACK_NAME in values:
        return None
    if ID_NAME not in values:
        raise Unmarkable("not_a_worksheet")
    if not (worksheet := worksheets.get(str(values[ID_NAME]))):
        raise Unmarkable("stranger")
    wanted = worksheet.answers
    answers = {cell: _answer(values[name]) for cell in wanted if (name := answer_name(cell)) in values}
    problems = ["damaged"] * (len(answers) < len(wanted)) + ["not_computed"] * (not cells.is_computed)
    signed = shortened(printable(str(values.get(STUDENT_NAME) or "")), 100)
    return HandedIn(
        upload.name, worksheet, signed, mark(worksheet, answers), problems, upload.time, cells.saved
    )


def _answer(content: object) -> Answer:
    if content is None:
        return None
    if isinstance(content, int | float) and not isinstance(content, bool) and math.isfinite(content):
        return float(content)
    text = printable(str(content))
    # No answer runs into thousands, so the comma in 1,234 is a decimal mark.
    numbers = [each for each in readings(text).values() if math.isfinite(each)]
    return min(numbers, key=abs) if numbers else shortened(text, 40) or None
