"""What Excel demands of formulas, and LibreOffice does not."""

import graphlib
import re

import openpyxl
import pytest
from openpyxl.worksheet.cell_range import CellRange

from tests.books import any_lesson, averaging, small_cnn


@pytest.mark.parametrize("source", ["xor", small_cnn, averaging, lambda: any_lesson(3)])
def test_no_formula_depends_on_itself(built, source):
    """Excel counts every cell of a range as needed, even those that INDEX or IF would pass over."""
    book = openpyxl.load_workbook(built(source))
    formulas = {
        (sheet.title, *at): cell.value
        for sheet in book
        for at, cell in sheet._cells.items()
        if cell.data_type == "f"
    }
    needs = {}
    for cell, formula in formulas.items():
        references = re.findall(
            r"(?:'([^']+)'!)?([A-Z]+\d+(?::[A-Z]+\d+)?)", re.sub(r'"[^"]*"|\$|\dE-\d+', "", formula)
        )
        needs[cell] = [(sheet or cell[0], cells) for sheet, cells in references]
        for sheet, cells in needs[cell]:
            if (sheet, cells) not in needs:
                needs[sheet, cells] = [
                    (sheet, *at) for at in CellRange(cells).cells if (sheet, *at) in formulas
                ]
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > len(formulas)
