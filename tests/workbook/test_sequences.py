"""Workbooks of sequences. test_numbers.py holds the recorded cases to Keras's numbers."""

from dataclasses import replace

import numpy as np
import pytest

import excelnn
from excelnn.layout.formulas import OperandCells, formulas
from excelnn.lesson import Sheets
from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block, joined
from excelnn.readback.cells import stored
from excelnn.sources.lesson_file import read_lesson
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.texts import decoded
from tests.books import any_lesson, cell, read, record_of
from tests.excel_rules import assert_excel_rules
from tests.keras_cases import CASES
from tests.spotlights import assert_spotlights
from tests.spreadsheets import assert_same_cells, on_ironcalc, texts
from tests.strategies import sequence_lesson
from tests.teaching.claims import claims

CASE = {path.stem: path for path in CASES}


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequences")
    names = ("attention-words", "lstm-series")
    lessons = {name: replace(read_lesson(CASE[name]), sheets=Sheets(omit=("follow",))) for name in names}
    return {name: excelnn.build(lesson, folder / f"{name}.xlsx").path for name, lesson in lessons.items()}


@pytest.mark.parametrize("seed", [1, 4, 5, 9, 11, 12])
def test_any_sequence_lesson(seed, tmp_path):
    path = excelnn.build(any_lesson(seed, sequence_lesson), tmp_path / "book.xlsx").path
    assert_excel_rules(path)
    assert_same_cells(on_ironcalc(path), stored(path))
    report = excelnn.check(path)
    assert (report.faults, report.sensitive) == ([], False)


@claims("layer.attention.sheet.weights.backward.try", "layer.lstm.sheet.gates.backward.try")
@pytest.mark.parametrize("name", ["attention-words", "lstm-series"])
def test_the_spotlights_outline_what_goes_into_a_result(books, name):
    assert_spotlights(books[name])


@claims("page.words.try", "page.series.try")
@pytest.mark.parametrize(("name", "place"), [("attention-words", (1,)), ("lstm-series", (2, 1))])
def test_an_edit_of_the_marked_sample_shows_on_the_next_sheet(books, office, name, place):
    record = record_of(books[name])
    office.open(books[name])
    office.type({cell(record.choices["step"]): 2, cell(record.typed["sample"], *place, 1): 3})
    cells = office.cells()
    assert "► 2" in texts(cells).values()
    assert record.shown["sample"].sheet.startswith("3 ")
    assert read(cells, record.shown["sample"])[place] == 3


@pytest.mark.parametrize("number", [5, -1, 1.5])
def test_a_pasted_number_that_is_no_word_stops_the_run(books, office, tmp_path, number):
    record = record_of(books["attention-words"])
    office.open(books["attention-words"])
    office.type({cell(record.typed["sample"], 1, 2): number})
    cells = office.cells()
    assert [text for text in texts(cells).values() if "0" in text and "to 4" in text and "whole" in text]
    assert np.isnan(read(cells, record.epochs["loss"])).all()


def test_no_position_attends_to_a_later_one(books):
    attention = read(
        on_ironcalc(books["attention-words"]), record_of(books["attention-words"]).shown["attention1.share"]
    )
    assert ((attention[0] > 0) == np.tri(3)).all()
    np.testing.assert_allclose(attention.sum(-1), 1)


def test_joined_blocks_are_plain_references():
    first, second = (Block(name, "input", (Axis("unit", 1),)) for name in "ab")
    places = {
        block: OperandCells(Area("S", row, 1, Grid((1,), down=0)))
        for row, block in enumerate((first, second), 1)
    }
    found = formulas(joined([first.at([0, -1, -1]), second.at([-1, -1, 0])]), Grid((3,), down=0), "S", places)
    assert [each.replace("$", "") for each in decoded(found)] == ["A1", "0", "A2"]
