"""The formulas of a saved workbook as text, and how it is set to calculate them."""

import html
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.utils import column_index_from_string

from excelnn.maths.blocks import Mask
from excelnn.readback.cells import readable, sheet_parts
from excelnn.xlsx.fingerprints import is_value

_FORMULA = re.compile(r'<c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*>\s*<f( [^>]*?)?(?:/>|>([^<]*))')
_SHARED = re.compile(r'\bsi="(\d+)"')


def formulas_of_note(path: Path, sheet: str, wanted: Mask) -> dict[tuple[int, int], str]:
    """By row and column: the formulas of the wanted cells, and all those that are mere values."""
    with readable(path), zipfile.ZipFile(path) as archive:
        text = archive.read(sheet_parts(archive)[sheet]).decode()
    noted, shared = {}, {}
    for cell in _FORMULA.finditer(text):
        letters, digits, attributes, formula = cell.groups("")
        at, origin = (int(digits), column_index_from_string(letters)), ""
        # Excel writes alike formulas once, in the first of their cells.
        if attributes and (group := _SHARED.search(attributes)):
            if formula:
                shared[group[1]] = formula, letters + digits
            else:
                formula, origin = shared.get(group[1], ("", ""))
        formula = html.unescape(formula)
        if wanted[at] or is_value(formula):
            noted[at] = _moved(formula, origin, letters + digits) if origin else formula
    return noted


def _moved(formula: str, origin: str, cell: str) -> str:
    try:
        return str(Translator(f"={formula}", origin).translate_formula(cell))[1:]
    except (TokenizerError, TranslatorError):
        return formula


def harmful_settings(path: Path) -> Iterator[str]:
    """Of `manual`, `iterate` and `precision`, those that are switched on."""
    with readable(path), zipfile.ZipFile(path) as archive:
        workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    for settings in workbook.iterfind("{*}calcPr"):
        if settings.get("calcMode") == "manual":
            yield "manual"
        if settings.get("iterate") in ("1", "true"):
            yield "iterate"
        if settings.get("fullPrecision") in ("0", "false"):
            yield "precision"
