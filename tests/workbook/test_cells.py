"""What is put into a sheet is what other programs find there."""

import io
import re
import zipfile
from itertools import pairwise

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import excelnn
from excelnn.readback.cells import stored
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import ROUND, join
from excelnn.xlsx.package import save, write_book
from excelnn.xlsx.sheet import Book, Patch
from excelnn.xlsx.style import Style
from excelnn.xlsx.texts import decoded, encoded
from tests.excel_rules import assert_excel_rules
from tests.spreadsheets import assert_same_cells, on_ironcalc


@pytest.fixture
def book():
    return Book("", "Arial")


@pytest.fixture
def sheet(book):
    return book.add("a name that is far too long for a sheet: [1]")


@pytest.fixture
def saved(book, sheet, tmp_path):
    def write():
        save(book, path := tmp_path / "book.xlsx")
        assert_excel_rules(path)
        return path

    return write


def xml_of(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("xl/worksheets/sheet1.xml").decode()


def test_texts_stay_as_they_are(sheet, saved):
    texts = ["_x0041_", "<a> & b", "=1+1", " spaced ", "토끼"]
    sheet.fill(Area(sheet.name, 1, 1, Grid((len(texts),), down=0), texts), Style())
    for row, text in enumerate(texts, 1):
        sheet.put(row, 2, text, Style())
    assert stored(saved())[sheet.name][1:, 1:].T.tolist() == [texts, texts]


def test_formulas_give_their_stored_results(sheet, saved):
    a, b, c = (sheet.put(1, column, value, Style()) for column, value in enumerate((8, 4, 2.5), 1))
    formulas = [a - (b - c), a / (b * c), -(a + b), ROUND(c, 0), ROUND(-c, 0), join(a, '🐇"' * 300)]
    for row, formula in enumerate(formulas, 2):
        sheet.put(row, 1, formula, Style())
    path = saved()
    assert_same_cells(on_ironcalc(path), stored(path))


def test_numbers_that_excel_lacks_are_written_as_0(sheet, saved):
    sheet.fill(Area(sheet.name, 1, 1, Grid((2,), down=0), np.array([-0.0, 1e-310])), Style())
    assert re.findall("<v>(.*?)</v>", xml_of(saved())) == ["0.0", "0.0"]


@pytest.mark.parametrize("value", [np.inf, np.nan])
def test_a_number_that_is_not_finite_is_refused(value, sheet, saved):
    sheet.put(1, 1, value, Style())
    with pytest.raises(excelnn.ExcelnnError, match="too large"):
        saved()


def test_a_tall_row_is_cut_to_what_excel_takes(sheet, saved):
    sheet.heights[1] = 2_000
    assert openpyxl.load_workbook(saved()).active.row_dimensions[1].height == 409


def test_protection_leaves_the_typed_cells_open(sheet, saved):
    sheet.put(1, 1, 1, Style())
    sheet.put(1, 2, 1, Style(locked=False))
    sheet.protected = True
    found = openpyxl.load_workbook(saved()).active
    assert (found.protection.sheet, found["A1"].protection.locked, found["B1"].protection.locked) == (
        True,
        True,
        False,
    )


def test_excel_is_told_to_put_no_green_triangles(sheet, saved):
    sheet.put(3, 2, 1, Style())
    assert '<ignoredError sqref="A1:B3" formula="1" formulaRange="1"' in xml_of(saved())


@settings(max_examples=10)
@given(seed=st.integers(0, 1_000), width=st.sampled_from([1, 7, 900]), stretch=st.sampled_from([1, 5, 1_100]))
def test_cells_find_their_places_however_patches_interlock(tmp_path_factory, seed, width, stretch):
    book, path = Book("", "Arial"), tmp_path_factory.mktemp("patches") / "book.xlsx"
    sheet, numbers = book.add("Patches"), np.arange(3_600)
    kinds = np.random.default_rng(seed).integers(5, size=3_600).repeat(stretch)[:3_600]
    contents = {0: float, 1: "é<{}".format, 2: "=1<{}".format, 3: float, 4: lambda number: None}
    for kind in set(kinds.tolist()) - {3, 4}:
        own = numbers[kinds == kind][:: -1 if seed % 2 else 1]
        values = encoded(list(map(contents[1], own))) if kind == 1 else own.astype(float)
        formulas = [f"1<{each}" for each in own].copy if kind == 2 else None
        sheet.patches.append(Patch(own // width + 1, own % width + 1, values, Style(), formulas))
    for each in numbers[kinds == 3].tolist():
        sheet.put(each // width + 1, each % width + 1, each, Style())
    save(book, path)
    rows = openpyxl.load_workbook(path, read_only=True).active.iter_rows()
    found = [
        ((cell.row - 1) * width + cell.column - 1, cell.value)
        for row in rows
        for cell in row
        if cell.value is not None
    ]
    assert found == [(at, contents[kind](at)) for at, kind in enumerate(kinds.tolist()) if kind != 4]


def test_a_cell_that_is_filled_twice_is_noticed(sheet, saved):
    sheet.fill(Area(sheet.name, 1, 1, Grid((3,), across=0), np.ones(3)), Style())
    sheet.put(1, 2, 5, Style())
    with pytest.raises(AssertionError, match="cells overlap"):
        saved()


@pytest.mark.parametrize("down", [0, 1])
def test_a_large_patch_is_cut_into_bands_that_keep_each_cells_own_formula(sheet, down):
    values = np.arange(600.0).reshape(20, 30)
    area = Area(sheet.name, 2, 3, Grid(values.shape, down, 1 - down), values)
    sheet.fill(area, Style(), lambda: [f"{each}" for each in values.flat])
    bands = list(sheet.patches[0].bands(100))
    assert max(each.rows.size for each in bands) <= 100
    assert all(upper.corner[0] < lower.top for upper, lower in pairwise(bands))
    assert sorted(number for each in bands for number in each.values.flat) == list(values.flat)
    for each in bands:
        assert decoded(each.formulas().ravel()) == [f"{number}" for number in each.values.flat]
        assert (each.values == values[(each.rows - 2, each.columns - 3)[:: 1 - 2 * down]]).all()


def test_a_skeleton_serves_only_books_that_are_set_up_alike():
    def written(number, pixels, like=None):
        book, file = Book("", "Arial"), io.BytesIO()
        sheet = book.add("It's <one>")
        sheet.set_widths(1, 1, pixels)
        book.define("amount", sheet.put(number, 1, number, Style()))
        return write_book(book, file, like=like), file

    first, _ = written(1, 70)
    for pixels in (70, 140):
        skeleton, file = written(2, pixels, first)
        assert (skeleton is first) == (pixels == 70)
        read = openpyxl.load_workbook(file)
        assert read.active.column_dimensions["A"].width == pixels / 7
        assert read.defined_names["amount"].value == "'It''s <one>'!$A$2"
