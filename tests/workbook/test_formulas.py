"""Expressions that no layer uses yet print and spell right too, so that a new layer can rely on them."""

import graphlib
import re

import openpyxl
import pytest
from openpyxl.worksheet.cell_range import CellRange

import excelnn
from excelnn.maths.blocks import Fold, axes, call
from excelnn.maths.layers import GlobalAveragePool
from excelnn.readback.cells import stored
from tests.books import any_lesson, small_cnn
from tests.spreadsheets import assert_same_cells, on_ironcalc
from tests.teaching.test_claims import averaging
from tests.workbook.test_spotlight import assert_spotlights


def whole_maps(parts):
    channel, row, column = axes(parts.input.shape[2:], parts.input.shape[:2])
    return parts.input.at(row, column, channel)


@pytest.mark.parametrize(
    "forward",
    [lambda x: Fold("MAX", call("ABS", x)), lambda x: Fold("AVERAGE", x * x), lambda x: -Fold("SUM", x) / 3],
)
def test_other_folds(tmp_path, monkeypatch, forward):
    monkeypatch.setattr(GlobalAveragePool, "forward", lambda self, parts: forward(whole_maps(parts)))
    path = excelnn.build(averaging(), tmp_path / "book.xlsx").path
    assert_same_cells(on_ironcalc(path), stored(path))


def test_other_arithmetic_in_the_spotlight(tmp_path, monkeypatch):
    monkeypatch.setattr(GlobalAveragePool, "backward", lambda self, parts, delta: 40.5 * (delta - delta / 4))
    assert_spotlights(excelnn.build(averaging(), tmp_path / "book.xlsx").path)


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
