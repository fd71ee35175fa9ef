"""Sliders move their cell under real clicks, and do a workbook no harm in any program."""

import re
import zipfile
from xml.etree import ElementTree

import pytest

import excelnn
from excelnn.readback.cells import stored
from excelnn.xlsx.package import is_untouched, save
from excelnn.xlsx.sheet import Book
from excelnn.xlsx.style import Style
from tests.books import adam_tail, cell, read, record_of
from tests.excel_rules import assert_excel_rules
from tests.spreadsheets import assert_same_cells, office_on_screen, on_gnumeric, on_ironcalc, type_into

ODD_NAME = "It's <수업> & more"


@pytest.fixture(scope="module")
def screen():
    with office_on_screen() as office:
        yield office


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """A workbook, and the names of its pages that follow the step."""
    path = excelnn.build(adam_tail(), tmp_path_factory.mktemp("sliders") / "book.xlsx").path
    cells = stored(path)
    return path, [
        name for name in cells if name[0].isdigit() and "Step 1 of" in str(cells[name][:4].tolist())
    ]


def plain_book(path, *ranges):
    book = Book("", "Arial")
    cells, bars = book.add(ODD_NAME), book.add("bars")
    for row, (low, high) in enumerate(ranges, 1):
        typed = cells.put(row, 1, high - 1, Style(locked=False))
        bars.add_slider(2 * row, 2, (1, 4), typed, low, high)
    bars.protected = True
    save(book, path)
    return path


def test_clicks_on_any_page_move_the_step_and_all_that_follows_it(lesson, screen):
    (path, pages), record = lesson, record_of(lesson[0])
    step, loss = cell(record.choices["step"]), cell(record.shown["loss"])
    with_chart = next(page for page in pages if "hill" in page)
    screen.open(path)
    screen.type({step: 5, cell(record.choices["member"]): 1})
    for page, forward, expected in [(pages[0], True, 6), (pages[2], True, 7), (with_chart, False, 6)]:
        screen.click_slider(page, 0, forward=forward)
        assert screen.read([step]) == [expected]
    assert len(pages) > 20
    for page in pages:
        assert screen.sliders(page)[0] == {"low": 1, "value": 6, "high": 9, "printed": False}, page
    assert screen.read([loss])[0] == pytest.approx(read(stored(path), record.long["steps"]["loss"])[2])


def test_clicks_move_the_spotlight_and_the_nudge(lesson, screen):
    path, pages = lesson
    page = next(page for page in pages if "Rule 2" in page)
    screen.open(path)
    for index in (1, 1, 2):
        screen.click_slider(page, index)
    assert "Raise Flattened (filter 2, top left) by 0.002" in screen.cells()[page]


def test_sliders_can_be_left_out(tmp_path):
    with zipfile.ZipFile(excelnn.build(adam_tail(), tmp_path / "book.xlsx", sliders=False).path) as archive:
        assert [name for name in archive.namelist() if b"vmlDrawing" in archive.read(name)] == []


def test_each_slider_has_its_own_cell_and_stops_at_its_end(screen, tmp_path):
    screen.open(plain_book(tmp_path / "book.xlsx", (0, 30_000), (1, 2)))
    for index, forward in [(0, True), (0, True), (1, False)]:
        screen.click_slider("bars", index, forward=forward)
    assert screen.read([(ODD_NAME, 1, 1), (ODD_NAME, 2, 1)]) == [30_000, 1]
    screen.click_slider("bars", 1)
    assert screen.read([(ODD_NAME, 1, 1), (ODD_NAME, 2, 1)]) == [30_000, 2]


def test_a_range_that_excel_cannot_take_gets_no_slider(tmp_path):
    with zipfile.ZipFile(plain_book(tmp_path / "book.xlsx", (-1, 5), (29_000, 30_001), (3, 3))) as archive:
        assert [name for name in archive.namelist() if b"vmlDrawing" in archive.read(name)] == []


def test_a_slider_lies_on_its_cells(tmp_path):
    with zipfile.ZipFile(plain_book(tmp_path / "book.xlsx", (1, 9))) as archive:
        drawing = ElementTree.fromstring(archive.read("xl/drawings/vmlDrawing2.vml"))
    assert drawing.findtext(".//{*}Anchor") == "1, 0, 1, 0, 5, 0, 2, 0"  # B2:E2


def test_no_two_shapes_share_a_number(lesson):
    with zipfile.ZipFile(lesson[0]) as archive:
        drawings = [archive.read(name).decode() for name in archive.namelist() if name.endswith(".vml")]
    numbers = [
        (int(number), drawing) for drawing in drawings for number in re.findall(r"_x0000_s(\d+)", drawing)
    ]
    assert len(dict(numbers)) == len(numbers) >= len(lesson[1])
    assert all(f'data="{number // 1024}"' in drawing for number, drawing in numbers)


def test_sliders_do_no_harm(lesson, tmp_path):
    path, _ = lesson
    assert_excel_rules(path)
    assert is_untouched(path)
    assert excelnn.check(path).ok
    assert excelnn.check(type_into(path, tmp_path / "saved.xlsx", {})).ok
    for program in (on_ironcalc, on_gnumeric):
        assert_same_cells(program(path), stored(path))
