"""Any lesson gives a valid workbook, whose formulas arrive at its stored results."""

import pytest

import excelnn
from excelnn.readback.cells import stored
from tests.books import any_lesson
from tests.excel_rules import assert_excel_rules
from tests.spreadsheets import assert_same_cells, on_ironcalc


@pytest.mark.parametrize("seed", range(24))
def test_on_the_built_in_engine(seed, tmp_path):
    path = excelnn.build(any_lesson(seed), tmp_path / "book.xlsx").path
    assert_excel_rules(path)
    assert_same_cells(on_ironcalc(path), stored(path))
    report = excelnn.check(path)
    assert (report.faults, report.sensitive) == ([], False)


@pytest.mark.parametrize("seed", range(24, 32))
def test_in_libreoffice(seed, office, tmp_path):
    path = excelnn.build(any_lesson(seed), tmp_path / "book.xlsx").path
    office.open_without_results(path)
    assert_same_cells(office.cells(), stored(path))
