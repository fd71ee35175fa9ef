"""What a workbook does and says when someone types into it, in LibreOffice."""

from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import excelnn
from excelnn.readback.cells import stored
from excelnn.sources.builtin import builtin_lesson
from excelnn.words import load_words
from tests import books
from tests.books import cell, read, record_of, small_cnn
from tests.excel_rules import assert_excel_rules
from tests.maths import numbers
from tests.spreadsheets import assert_same_cells, on_ironcalc, texts
from tests.workbook.own_lessons import drop_down

words = load_words("en")


@pytest.fixture
def record(built, office):
    """Of a small lesson, freshly opened in the office."""
    office.open(built(small_cnn))
    return record_of(built(small_cnn))


def said(office):
    return set(texts(office.cells()).values())


def test_the_defined_names_are_the_typed_cells(built):
    book, record = openpyxl.load_workbook(built(small_cnn)), record_of(built(small_cnn))
    for name, place in {
        "learning_rate": record.typed["rate"],
        "training_step": record.choices["step"],
    }.items():
        ((sheet, address),) = book.defined_names[name].destinations
        assert (sheet, book[sheet][address].row, book[sheet][address].column) == cell(place)


def test_a_pixel_a_label_a_weight_and_the_rate_retrain_the_whole_run(built, office):
    lesson, record = builtin_lesson("rabbit", words), record_of(built("rabbit"))
    x, y = lesson.data.samples.x, lesson.data.samples.y
    x[1, 2, 3, 0], y[2], lesson.weights["conv1.kernel"][0, 1, 0, 1] = 0.5, 1 - y[2], 0.375
    lesson = replace(lesson, train=lesson.train.model_copy(update={"learning_rate": 0.05}))
    office.open(built("rabbit"))
    office.type(
        {
            cell(record.typed["sample"], 2, 3, 0, 1): 0.5,
            drop_down(built("rabbit"), 2): lesson.data.classes[int(y[2])],
            cell(record.typed["conv1.kernel"], 0, 1, 0, 1): 0.375,
            cell(record.typed["rate"]): 0.05,
        }
    )
    cells = office.cells()
    numbers.assert_close(books.final_weights(cells, record), numbers.named(numbers.run(lesson).final))
    office.recalculate()
    assert_same_cells(cells, office.cells())


def test_adding_1_to_the_step_applies_the_update(office, record):
    office.type({cell(record.choices["step"]): 3})
    before = office.cells()
    office.type({cell(record.choices["step"]): 4})
    after = office.cells()
    for name in record.model.weight_shapes:
        assert not np.allclose(read(after, record.shown[name]), read(before, record.shown[name]))
        np.testing.assert_allclose(read(after, record.shown[name]), read(before, record.shown[f"{name}_new"]))


@pytest.mark.parametrize(("name", "rate"), [("xor", 50), ("rabbit", 10), ("rabbit", 1e6)])
def test_a_wild_rate(name, rate, built, office):
    warnings = {words("warning.not_learning"), words("warning.diverged")}
    office.open(built(name))
    assert not warnings & said(office)
    office.type({cell(record_of(built(name)).typed["rate"]): rate})
    assert warnings & said(office)


def test_after_any_edit_the_comparison_no_longer_applies(built, office, record):
    agree, edited = (words(f"check.{key}", source="numpy") for key in ("agree", "edited"))
    original = stored(built(small_cnn))
    office.type({cell(record.choices["step"]): 7, record.pad["sample"].region.cells()[0]: 1})
    for name, place in record.typed.items():
        sheet, row, column = first = place.region.cells()[0]
        assert agree in said(office)
        office.type({first: original[sheet][row, column] + (1 if name == "label" else 0.001)})
        assert said(office) & {agree, edited} == {edited}, name
        office.type({first: original[sheet][row, column]})


def test_a_blank_pad_says_so(office, record):
    assert words("pad.blank") not in said(office)
    office.type(dict.fromkeys(record.pad["sample"].region.cells()))
    assert words("pad.blank") in said(office)


LONG = "a very long name for a layer, number "


@pytest.mark.parametrize("names", [("C1", "a/b"), ("History", "it's"), (f"{LONG}one", f"{LONG}two")])
def test_awkward_names_stay_text_in_a_valid_workbook(names, tmp_path):
    lesson, classes = small_cnn(names), ("=1+1", '<"토끼"> &\x01')
    lesson = replace(lesson, title="=2+2", data=replace(lesson.data, classes=classes))
    path = excelnn.build(lesson, tmp_path / "book.xlsx").path
    assert_excel_rules(path)
    cells = on_ironcalc(path)
    assert_same_cells(cells, stored(path))
    assert {"=1+1", "=2+2"} <= set(texts(cells).values())
    assert excelnn.check(path).ok
