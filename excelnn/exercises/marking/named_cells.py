"""What stands in the cells that we named, in a workbook saved as .xlsx or .ods."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from numpy.typing import NDArray
from openpyxl.utils import coordinate_to_tuple

from excelnn.errors import ExcelnnError
from excelnn.exercises.key import ID_NAME, STUDENT_NAME, answer_name
from excelnn.exercises.marking.files import LARGEST
from excelnn.files import check_archive
from excelnn.readback.cells import formula_cells, parsed_workbook, stored
from excelnn.record import CellAddress

# The defined names by which we know what `grade` wrote.
MARK_BOOK_NAME, FEEDBACK_NAME = "mark_book", "feedback_on"
_OURS = (answer_name(""), ID_NAME, STUDENT_NAME, MARK_BOOK_NAME, FEEDBACK_NAME)


_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office", "text")
)
_ODS_ADDRESS = re.compile(r"\$?(?:'((?:[^']|'')*)'|([^.']+))\.\$?([A-Z]+)\$?(\d+)")
_SAVED = re.compile(r"<(?:dcterms:modified|dc:date)\b[^>]*>([^<]*)")


@dataclass(frozen=True)
class NamedCells:
    values: dict[str, object]  # None in an empty cell; a cell that was deleted is not here
    saved: str  # when, by the clock of whoever saved it, as ISO 8601
    is_computed: bool = True  # else some formulas have no result


def named_cells(path: Path) -> NamedCells:
    """A damaged workbook fails in many ways: with an ExcelnnError only if it is too large or no archive."""
    check_archive(path, LARGEST)
    with zipfile.ZipFile(path) as archive:
        parts = set(archive.namelist())
        about = "".join(archive.read(each).decode() for each in parts & {"docProps/core.xml", "meta.xml"})
        saved = max(_SAVED.findall(about), default="")
        if "content.xml" in parts:
            return NamedCells(_ods_values(ElementTree.fromstring(archive.read("content.xml"))), saved)
    values, is_computed = _xlsx_values(path)
    return NamedCells(values, saved, is_computed)


def named_values(path: Path) -> dict[str, object]:
    """Nothing, unless the file is a workbook of ours."""
    try:
        return named_cells(path).values
    except Exception:
        return {}


def defined_cells(path: Path) -> dict[str, CellAddress]:
    """The cell of each of our names in an .xlsx."""
    with zipfile.ZipFile(path) as archive:
        names = parsed_workbook(archive).defined_names.definedName
    return {
        each.name: (sheet.replace("''", "'"), *coordinate_to_tuple(cells.replace("$", "").partition(":")[0]))
        for each in names
        if each.name.startswith(_OURS) and "#REF!" not in each.value
        for sheet, cells in each.destinations
    }


def _xlsx_values(path: Path) -> tuple[dict[str, object], bool]:
    if not (addresses := defined_cells(path)):
        return {}, True
    formulas, cells = formula_cells(path), stored(path)
    values = {name: _at(cells, address) for name, address in addresses.items() if address[0] in cells}
    if waiting := [name for name in values if _at(formulas, addresses[name]) and values[name] in (None, "")]:
        from excelnn.readback.engines import on_ironcalc

        try:
            computed = on_ironcalc(path)
        except ExcelnnError:
            return values, False
        values |= {name: _at(computed, addresses[name]) for name in waiting}
    return values, True


def _at(tables: Mapping[str, NDArray[Any]], address: CellAddress) -> object:
    sheet, row, column = address
    table = tables[sheet]
    return table[row, column] if row < table.shape[0] and column < table.shape[1] else None


def _ods_values(content: ElementTree.Element) -> dict[str, object]:
    sheets = {each.get(f"{_TABLE}name"): each for each in content.iter(f"{_TABLE}table")}
    values: dict[str, object] = {}
    for each in content.iter(f"{_TABLE}named-range"):
        name = each.get(f"{_TABLE}name", "")
        address = _ODS_ADDRESS.match(each.get(f"{_TABLE}cell-range-address", ""))
        if name.startswith(_OURS) and address:
            sheet = sheets.get(address[2] or address[1].replace("''", "'"))
            if sheet is not None:
                values[name] = _ods_value(sheet, *coordinate_to_tuple(address[3] + address[4]))
    return values


def _ods_value(sheet: ElementTree.Element, row: int, column: int) -> object:
    for cells in _covering(sheet.iter(f"{_TABLE}table-row"), "rows", row):
        for cell in _covering(cells, "columns", column):
            if number := cell.get(f"{_OFFICE}value"):
                return float(number)
            return " ".join("".join(line.itertext()) for line in cell.findall(f"{_TEXT}p")) or None
    return None


def _covering(
    elements: Iterable[ElementTree.Element], kind: str, place: int
) -> Iterator[ElementTree.Element]:
    """The one at this place, from 1, if there is one. An element may stand for many that are alike."""
    for element in elements:
        place -= int(element.get(f"{_TABLE}number-{kind}-repeated", 1))
        if place <= 0:
            yield element
            return
