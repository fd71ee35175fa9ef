"""Reading the files that students hand in. They are only ever opened for reading."""

import math
import warnings
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.utils import coordinate_to_tuple

from excelnn.errors import ExcelnnError
from excelnn.exercises.key import ID_NAME, STUDENT_NAME, Worksheet, answer_name
from excelnn.exercises.verdicts import Answer
from excelnn.files import check_archive
from excelnn.readback.cells import formula_cells, stored
from excelnn.sources.data.spelling import readings
from excelnn.sources.phrases import printable, shortened

MARK_BOOK_NAME = "mark_book"  # the defined name by which we know a mark book among worksheets
_LARGEST = 20_000_000  # bytes, unpacked; a worksheet has about 100,000
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", ".ds_store")

CellAddress = tuple[str, int, int]  # sheet, row, column


class Unmarkable(Exception):
    """Its argument names the problem in the wording."""


@dataclass(frozen=True)
class HandedIn:
    path: Path
    worksheet: Worksheet
    name: str  # as typed, on a worksheet for anyone
    answers: dict[str, Answer]
    problems: list[str]


def defined_cells(path: Path) -> dict[str, CellAddress]:
    """The cell of each defined name that is one of ours."""
    with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
        parser = WorkbookParser(archive, "xl/workbook.xml", keep_links=False)
        parser.parse()
    return {
        each.name: (sheet.replace("''", "'"), *coordinate_to_tuple(cells.replace("$", "").partition(":")[0]))
        for each in parser.defined_names.definedName  # type: ignore[attr-defined]
        if each.name.startswith(("answer_", ID_NAME, STUDENT_NAME, MARK_BOOK_NAME))
        and "#REF!" not in each.value
        for sheet, cells in each.destinations
    }


def has_name(path: Path, name: str) -> bool:
    try:
        check_archive(path, _LARGEST)
        return name in defined_cells(path)
    except Exception:  # then it is none of our workbooks
        return False


def read_handed_in(path: Path, worksheets: Mapping[str, Worksheet]) -> HandedIn:
    """`worksheets` are those of the key, by id."""
    if path.name.startswith(("~$", ".~lock.", "._")) or path.name.lower() in _SYSTEM_FILES:
        raise Unmarkable("lock")
    try:
        check_archive(path, _LARGEST)
    except ExcelnnError as error:
        raise Unmarkable("unreadable" if error.__cause__ else "huge") from error
    try:
        return _read(path, worksheets)
    except Unmarkable:
        raise
    except Exception as error:  # a damaged workbook fails in many ways, and must not stop the others
        raise Unmarkable("unreadable") from error


def _read(path: Path, worksheets: Mapping[str, Worksheet]) -> HandedIn:
    places = defined_cells(path)
    if ID_NAME not in places:
        raise Unmarkable("not_a_worksheet")
    formulas, cells = formula_cells(path), stored(path)
    worksheet = worksheets.get(str(_at(cells, places[ID_NAME])))
    if not worksheet:
        raise Unmarkable("stranger")
    places = {name: place for name, place in places.items() if place[0] in cells}
    wanted = {cell: places[name] for cell in worksheet.answers if (name := answer_name(cell)) in places}
    problems = ["damaged"] if len(wanted) < len(worksheet.answers) else []
    found = {cell: _at(cells, place) for cell, place in wanted.items()}
    if waiting := [
        cell for cell, place in wanted.items() if _at(formulas, place) and found[cell] in (None, "")
    ]:
        from excelnn.readback.engines import on_ironcalc

        try:
            computed = on_ironcalc(path)
            found |= {cell: _at(computed, wanted[cell]) for cell in waiting}
        except ExcelnnError:
            problems.append("not_computed")
    signed = _at(cells, places[STUDENT_NAME]) if STUDENT_NAME in places else None
    answers = {cell: _answer(content) for cell, content in found.items()}
    return HandedIn(path, worksheet, shortened(printable(str(signed or "")), 100), answers, problems)


def _at(tables: Mapping[str, NDArray[Any]], place: CellAddress) -> object:
    sheet, row, column = place
    table = tables[sheet]
    return table[row, column] if row < table.shape[0] and column < table.shape[1] else None


def _answer(content: object) -> Answer:
    if content is None:
        return None
    if isinstance(content, int | float) and not isinstance(content, bool) and math.isfinite(content):
        return float(content)
    text = printable(str(content))
    # No answer runs into thousands, so the comma in 1,234 is a decimal mark.
    numbers = [each for each in readings(text).values() if math.isfinite(each)]
    return min(numbers, key=abs) if numbers else shortened(text, 40) or None
