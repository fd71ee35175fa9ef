"""What a projector and a printer make of the sheets, judged from the sizes in the file."""

import math
import re
from dataclasses import replace

import openpyxl
import pytest
from openpyxl.worksheet.cell_range import CellRange

import excelnn
from excelnn.layout.screen import Screen
from excelnn.resources import COURSE
from excelnn.sources.builtin import builtin_lesson
from excelnn.words import languages, load_words
from excelnn.workbook.assemble import assemble
from excelnn.workbook.history import History
from tests.books import small_cnn
from tests.spreadsheets import as_pdf

# What LibreOffice leaves for cells in a 1366×768 window.
WIDTH, HEIGHT = 1240, 574
ONE_SCREEN = [name for name in COURSE if name != "digits"]


def pages(path):
    return [sheet for sheet in openpyxl.load_workbook(path) if sheet.title[0].isdigit()]


def size_on_screen(sheet):
    page, zoom = CellRange(sheet.print_area.rpartition("!")[2]), sheet.sheet_view.zoomScale / 100
    height = sum(sheet.row_dimensions[row].height for row in range(1, page.max_row + 1)) * 4 / 3
    shown = (each for each in sheet.column_dimensions.values() if not each.hidden)
    return round(sum(each.width * 7 * (each.max - each.min + 1) for each in shown) * zoom), round(
        height * zoom
    )


def too_large(path, width=WIDTH, height=HEIGHT):
    sizes = {sheet.title: size_on_screen(sheet) for sheet in pages(path)}
    assert len(sizes) >= 8
    return {title: size for title, size in sizes.items() if size[0] > width or size[1] > height}


@pytest.mark.parametrize("lesson", ONE_SCREEN)
def test_small_lessons_need_no_scrolling(built, lesson):
    assert too_large(built(lesson)) == {}


@pytest.mark.parametrize("code", [code for code in languages() if code != "en"])
def test_rabbit_fits_in_other_languages(tmp_path, code):
    assert too_large(excelnn.build("rabbit", tmp_path / "book.xlsx", lang=code).path) == {}


@pytest.mark.parametrize("code", [code for code in languages() if code != "en"])
@pytest.mark.parametrize("lesson", ONE_SCREEN)
def test_nor_in_other_languages(lesson, code):
    words = load_words(code)
    history = History(builtin_lesson(lesson, words))
    history.run(lambda steps: None)
    heights = {
        page.sheet.name: sum(page.sheet.heights.values()) for page in assemble(history, words).canvas.pages
    }
    assert {name: height for name, height in heights.items() if height > HEIGHT} == {}


def test_digits_scrolls_only_downward(built):
    assert too_large(built("digits"), height=math.inf) == {}


@pytest.mark.parametrize(("width", "height"), [(1920, 1080), (1280, 720), (2560, 1080), (800, 600)])
def test_another_screen_is_filled(tmp_path, width, height):
    path = excelnn.build("bank", tmp_path / "book.xlsx", screen=f"{width}x{height}").path
    freed = 1 - pages(path)[0].sheet_view.zoomScale / 100  # of the headings, 40 pixels wide and 20 high
    room = width - (1366 - WIDTH) + 40 * freed, height - (768 - HEIGHT) + 20 * freed
    assert too_large(path, room[0] + 2, room[1] + 2) == {}
    assert all(size_on_screen(sheet)[0] > 0.8 * room[0] for sheet in pages(path))


@pytest.mark.parametrize("window", ["800x600", "1024x768"])
def test_a_small_window_shrinks_the_pages_instead_of_cutting_them(tmp_path, built, window):
    small = pages(excelnn.build("rabbit", tmp_path / "book.xlsx", screen=window).path)
    assert [sheet.title for sheet in small[:30]] == [sheet.title for sheet in pages(built("rabbit"))[:30]]
    assert Screen.of(window).width >= 0.89 * WIDTH


def test_no_lettering_is_under_8_points(built):
    cells = (each for sheet in pages(built("rabbit")) for row in sheet.iter_rows(min_col=2) for each in row)
    assert min(each.font.sz for each in cells if each.value is not None) >= 8


def test_each_sheet_prints_on_one_landscape_page(built, tmp_path):
    path = built("xor")
    printed = re.findall(rb"/Type/Page/.*?/MediaBox\[0 0 ([\d.]+) ([\d.]+)\]", as_pdf(path).read_bytes())
    assert len(printed) == sum(sheet.sheet_state == "visible" for sheet in openpyxl.load_workbook(path))
    assert all(float(width) > float(height) for width, height in printed)


def test_a_teachers_notes_stand_on_their_sheets(tmp_path):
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
    assert found == {"conv1": "3 Convolution", "update": "21 Update, filters", "batch": "1 Start"}
