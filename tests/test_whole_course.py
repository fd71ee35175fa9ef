"""`excelnn course`: its files, their contents workbook, and what a second run keeps."""

import importlib

import openpyxl
import pytest

import excelnn
from excelnn.exercises.tables import FIRST_ROW
from excelnn.layout.screen import Screen
from excelnn.resources import COURSE
from excelnn.syllabus import NUMBERS, contents_book, files_of
from excelnn.words import languages, load_words
from tests.commands import run
from tests.excel_rules import assert_excel_rules


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("my course") / "cours"
    assert "00-contents.xlsx" in run("course", "-o", path, "--lang", "fr", "--screen", "1920x1080").output
    return path


@pytest.fixture
def short_course(monkeypatch):
    monkeypatch.setattr(importlib.import_module("excelnn.api.course"), "COURSE", ["bank", "linear"])


def test_the_lessons_are_numbered_in_teaching_order(folder):
    assert [path.stem[3:] for path in sorted(folder.glob("*.xlsx"))] == ["contents", *COURSE]
    assert all(NUMBERS[slot.after] < NUMBERS[name] for name, slot in COURSE.items() if slot.after)


def test_libreoffice_finds_a_link_to_every_file(folder, office):
    office.open(contents := folder / "00-contents.xlsx")
    others = {path.as_uri() for path in folder.rglob("*.xlsx") if path != contents}
    assert set(office.links()) == others
    assert len({url.rpartition("/")[2] for url in others}) == 3 * len(COURSE)


def test_a_row_gives_aim_minutes_and_prerequisite(folder):
    sheet, words = openpyxl.load_workbook(folder / "00-contents.xlsx").active, load_words("fr")
    row = [cell.value for cell in sheet[FIRST_ROW + 7]]
    assert row[:5] == [8, words("lessons.digits.title"), words("lessons.digits.summary"), 45, "Leçon 7"]


def test_language_and_screen_reach_every_file(folder):
    title, zoom = load_words("fr")("lessons.xor.title"), Screen.of("1920x1080").zoom
    lesson, worksheet, answers = (openpyxl.load_workbook(folder / path) for path in files_of("xor"))
    assert lesson.properties.title == worksheet.properties.title == answers.properties.title == title
    assert lesson.active.sheet_view.zoomScale == worksheet.active.sheet_view.zoomScale == zoom


def test_contents_and_worksheets_keep_excels_rules(folder):
    for path in (folder / "00-contents.xlsx", *folder.glob("*/*.xlsx")):
        assert_excel_rules(path)


@pytest.mark.parametrize("code", languages())
def test_the_contents_fit_one_screen(code):
    sheet = contents_book(load_words(code), Screen()).sheets[0]
    assert sum(sheet.heights.values()) <= Screen().height
    assert sum(each.pixels for each in sheet.widths.values()) <= Screen().width


def test_a_worksheet_of_the_course_can_be_graded(short_course, tmp_path):
    made = excelnn.course(tmp_path / "course")
    again = excelnn.exercise("bank", tmp_path / "key")
    assert again.worksheets[""].read_bytes() == made.worksheets["bank"].read_bytes()


def test_edited_files_are_kept_unless_forced(short_course, tmp_path):
    made = excelnn.course(tmp_path)
    edited = [made.lessons["bank"], made.worksheets["linear"], made.contents]
    for path in edited:
        openpyxl.load_workbook(path).save(path)
    before = [path.read_bytes() for path in edited]
    made.lessons["linear"].unlink()
    assert "01-bank.xlsx, 02-linear-worksheet.xlsx, 00-contents.xlsx" in run("course", "-o", tmp_path).output
    assert [path.read_bytes() for path in edited] == before
    assert made.lessons["linear"].exists()
    assert excelnn.course(tmp_path, force=True).kept == excelnn.course(tmp_path).kept == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", __file__], "is a file"),
        (["--lang", "xx"], "no language xx"),
        (["--screen", "big"], "--screen is"),
    ],
)
def test_bad_options_write_nothing(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in run("course", *options).output
    assert list(tmp_path.iterdir()) == []
