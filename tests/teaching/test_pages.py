"""What a projector and a printer make of the sheets, judged from the sizes in the file."""

import re

import openpyxl
import pytest
from openpyxl.worksheet.cell_range import CellRange

import excelnn
from excelnn.words import languages
from tests.books import small_cnn
from tests.spreadsheets import as_pdf

# What LibreOffice leaves for cells in a 1920×1080 window.
WIDTH, HEIGHT = 1800, 895


def page_sizes(path):
    for sheet in openpyxl.load_workbook(path):
        if sheet.title[0].isdigit():
            page = CellRange(sheet.print_area.rpartition("!")[2])
            height = sum(sheet.row_dimensions[row].height for row in range(1, page.max_row + 1)) * 4 / 3
            yield sheet.title, sheet.column_dimensions["C"].width * 7 * page.size["columns"], height


@pytest.mark.parametrize(
    ("lesson", "code"),
    [("bank", "en"), ("linear", "en"), ("xor", "en"), *(("rabbit", code) for code in languages())],
)
def test_small_lessons_need_no_scrolling(tmp_path, lesson, code):
    sizes = list(page_sizes(excelnn.build(lesson, tmp_path / "book.xlsx", lang=code).path))
    assert len(sizes) >= 8
    assert [size for size in sizes if size[1] > WIDTH or size[2] > HEIGHT] == []


def test_digits_scrolls_only_downward(built):
    assert max(width for _, width, _ in page_sizes(built("digits"))) <= WIDTH


def test_each_sheet_prints_on_one_landscape_page(built, tmp_path):
    path = built("xor")
    pages = re.findall(rb"/Type/Page/.*?/MediaBox\[0 0 ([\d.]+) ([\d.]+)\]", as_pdf(path).read_bytes())
    assert len(pages) == sum(sheet.sheet_state == "visible" for sheet in openpyxl.load_workbook(path))
    assert all(float(width) > float(height) for width, height in pages)


def test_a_teachers_notes_stand_on_their_sheets(tmp_path):
    from dataclasses import replace

    notes = {"conv1": "Mind the bias", "update": "=Note two", "batch": "No such sheet here"}
    book = openpyxl.load_workbook(
        excelnn.build(replace(small_cnn(), notes=notes), tmp_path / "book.xlsx").path
    )
    found = {
        key: sheet.title
        for sheet in book
        for row in sheet.values
        for text in row
        for key, note in notes.items()
        if note in str(text)
    }
    assert found == {"conv1": "3 Convolution", "update": "9 Update", "batch": "1 Start"}
