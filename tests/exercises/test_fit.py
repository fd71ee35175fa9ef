"""Worksheets against the screen, by the sizes in their files."""

import openpyxl
import pytest
from click.testing import CliRunner
from openpyxl.worksheet.cell_range import CellRange

import excelnn
from excelnn.cli import main
from excelnn.exercises.key import read_key
from excelnn.words import languages
from tests.exercises.tools import students

BARS = 126, 194  # pixels of a LibreOffice window that show no cells
HEADINGS = 40, 20  # the part of those that follows the zoom


def shares(sheet, window):
    """How much of the window's width and height the page takes."""
    area, zoom = CellRange(sheet.print_area.split("!")[1]), sheet.sheet_view.zoomScale / 100
    columns = [each for each in sheet.column_dimensions.values() if not each.hidden]
    width = sum(each.width * 7 * (each.max - each.min + 1) for each in columns)
    height = sum(sheet.row_dimensions[row].height / 0.75 for row in range(1, area.max_row + 1))
    sizes = zip((width, height), HEADINGS, window, BARS, strict=True)
    return [((size + heading) * zoom - heading) / (room - bar) for size, heading, room, bar in sizes]


def assert_fits(path, window=(1366, 768)):
    for sheet in openpyxl.load_workbook(path):
        assert all(0.85 < share < 1.001 for share in shares(sheet, window)), sheet.title
        assert sheet.page_setup.orientation == "landscape"
        assert sheet.sheet_properties.pageSetUpPr.fitToPage
        sizes = {
            cell.font.size for row in sheet.iter_rows(min_col=2) for cell in row if cell.value is not None
        }
        assert min(sizes) * sheet.sheet_view.zoomScale / 100 >= 8, sheet.title


@pytest.mark.parametrize(
    ("source", "lang"),
    [
        *(("rabbit", each) for each in languages()),
        *((each, "en") for each in ("xor", "bank", "linear", "digits")),
    ],
)
def test_every_page_fills_one_screen(tmp_path, source, lang):
    for path in excelnn.exercise(source, tmp_path, students=students(2), lang=lang).worksheets.values():
        assert_fits(path)


@pytest.mark.parametrize("window", [(1920, 1080), (1280, 720), (1024, 768)])
def test_another_screen_gets_the_same_questions(tmp_path, window):
    usual = excelnn.exercise(output=tmp_path / "usual")
    command = ["exercise", "--screen", "{}x{}".format(*window), "-o", str(tmp_path / "other")]
    assert CliRunner().invoke(main, command).exit_code == 0
    assert_fits(tmp_path / "other" / "worksheets" / "worksheet.xlsx", window)
    assert (tmp_path / "other" / "keys" / "key.json").read_bytes() == usual.key.read_bytes()
    assert len(read_key(usual.key).questions) == 12


def test_a_students_file_does_not_depend_on_the_class(tmp_path):
    alone = excelnn.exercise(output=tmp_path / "alone", students=["Student 3"])
    last = excelnn.exercise(output=tmp_path / "last", students=students(3))
    assert alone.worksheets["Student 3"].read_bytes() == last.worksheets["Student 3"].read_bytes()
