"""A typed cell that holds what it may not is named, and leaves no result that could be believed."""

import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from openpyxl.worksheet.cell_range import CellRange

import excelnn
from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.readback.cells import stored
from excelnn.readback.engines import open_in_ironcalc
from excelnn.words import load_words
from excelnn.xlsx.grid import address
from tests.books import cell, read, record_of, small_cnn
from tests.spreadsheets import assert_same_cells, on_ironcalc, texts, type_into
from tests.workbook.own_lessons import as_saved_model, drop_down, flowers, houses

words = load_words("en")


def few_houses():
    return houses(epochs=1)


def saved_flowers():
    return as_saved_model(flowers())


def gallery():
    """Too many pixels and weights to be watched one by one."""
    layers = [{"type": "flatten"}, {"type": "dense", "units": 12, "activation": "softmax"}]
    model = Model(input=(10, 9, 1), layers=layers, loss="cross_entropy")
    data = Data(Samples(np.random.default_rng(0).random((13, 10, 9, 1)).round(2), np.arange(13.0) % 12))
    return Lesson(
        "Gallery", model, Train(epochs=1, live_steps=13, batch_size=13), data, model.draw_weights(0)
    )


def naming(at, allowed):
    sheet, row, column = at
    return words("warning.cell", cell=address(row, column), sheet=sheet, wanted=allowed.wanted(words))


def warnings(cells):
    return {text for text in texts(cells).values() if text.startswith("Cell ")}


def forbidden(allowed):
    entries = ["two", True, "=1/0", *[None] * (not allowed.may_be_empty)]
    if allowed.words:
        return [*entries, "*", 7, allowed.words[0] + "x"]
    return [
        *entries,
        allowed.low - max(1, abs(allowed.low)),
        allowed.high * 2,
        *[allowed.low + 0.5] * allowed.whole,
        *[0] * (not allowed.may_be_zero),
    ]


def results(record, sheet):
    """Where the numbers stand that a typed cell on this sheet decides."""
    output = record.model.layers[-1].name + ".z"
    if sheet == record.pad["sample"].sheet:
        return [record.long["pad"][output]]
    if any(sheet == place.sheet for place in record.typed_held_out.values()):
        return [record.long["held_out"][name] for name in (output, "loss")]
    on_long = [places[output] for places in record.long.values() if output in places]
    return [record.shown[output], record.shown["loss"], *record.epochs.values(), *on_long]


class Engine:
    def __init__(self, path):
        self.model = open_in_ironcalc(path)
        self.sheets = [sheet["name"] for sheet in self.model.get_worksheets_properties()]

    def _at(self, at):
        return self.sheets.index(at[0]), int(at[1]), int(at[2])

    def type(self, at, entry):
        self.model.set_user_input(*self._at(at), "" if entry is None else str(entry))
        self.model.evaluate()

    def __getitem__(self, at):
        return self.model.get_cell_value(*self._at(at))


def warning_cell(path):
    """The line on the first sheet, found by what it comes to say."""
    place, _ = record_of(path).inputs[0]
    cells = on_ironcalc(type_into(path, path.with_name("faulty.xlsx"), {place.region.cells()[0]: "x"}))
    return next(at for at, text in texts(cells).items() if text.startswith("Cell ") and at[2] > 1)


@pytest.mark.parametrize("source", [few_houses, saved_flowers, small_cnn, gallery])
def test_every_kind_of_entry_in_every_kind_of_cell(built, source):
    path, random, tried = built(source), np.random.default_rng(0), set()
    record, original, line, engine = record_of(path), stored(path), warning_cell(path), Engine(path)
    for place, allowed in record.inputs:
        cells, entries = place.region.cells(), forbidden(allowed)
        # Each entry for each kind of cell, and one for each area.
        kind = replace(allowed, low=0, high=0), len(cells) > 1_000
        for entry in [entries[random.integers(len(entries))]] if kind in tried else entries:
            sheet, row, column = at = cells[-1 if entry is None else random.integers(len(cells))]
            engine.type(at, entry)
            assert engine[line].startswith(naming(at, allowed)), entry
            if not allowed.falls_back:
                found = [engine[each] for result in results(record, sheet) for each in result.region.cells()]
                assert not [each for each in found if isinstance(each, float)], (at, entry)
            engine.model.set_user_input(*engine._at(at), str(original[sheet][row, column]))
        tried.add(kind)
    engine.model.evaluate()
    assert engine[line] == original[line[0]][line[1:]] or not engine[line]


@pytest.mark.parametrize("source", [few_houses, gallery])
def test_the_same_in_libreoffice(built, office, source):
    path, tried = built(source), set()
    record, original = record_of(path), stored(path)
    office.open_without_results(path)
    for place, allowed in record.inputs:
        cells, entries = place.region.cells(), forbidden(allowed)
        entries.remove(True)
        if len(cells) <= 1_000:  # more are tested by COUNT, to which LibreOffice's TRUE is the number 1
            entries.append("TRUE")
        if (kind := (replace(allowed, low=0, high=0), len(cells) > 1_000)) in tried:
            continue
        tried.add(kind)
        sheet, row, column = at = cells[len(cells) * 2 // 3]
        for entry in entries:
            office.type({at: entry})
            found = office.cells()
            assert {text.startswith(naming(at, allowed)) for text in warnings(found)} == {True}, entry
            if not allowed.falls_back:
                assert all(np.isnan(read(found, result)).all() for result in results(record, sheet)), entry
        office.type({at: str(original[sheet][row, column])})
    assert not warnings(office.cells())


def test_a_label_that_is_no_class(built, office):
    path = built("rabbit")
    office.open(path)
    office.type({drop_down(path, 0): 2})
    said = "\n".join(text for (_, _, column), text in texts(office.cells()).items() if column > 1)
    assert "must hold one of these: rabbit, fish." in said
    assert not re.search(r"The network says:|The loss is \d|Lower learning_rate|accuracy goes", said)
    office.type({drop_down(path, 0): "rabbit"})
    assert_same_cells(office.cells(), stored(path))


def test_a_faulty_held_out_label_leaves_training_alone_and_gives_no_score(built, office):
    path, record = built(flowers), record_of(built(flowers))
    office.open(path)
    office.type({drop_down(path, 1, record.typed_held_out["label"].sheet): "tulip"})
    cells = office.cells()
    assert read(cells, record.epochs["loss"]) == pytest.approx(read(stored(path), record.epochs["loss"]))
    (test,) = (name for name in cells if name.endswith(" Test"))
    shown = cells[test][:, 2:].ravel().tolist()
    assert not [each for each in shown if isinstance(each, float) or "%" in str(each)]


@pytest.mark.parametrize(("entry", "shown"), [(0, 1), (11, 10), (2.5, 2), ("three", 1), (None, 1)])
def test_a_step_out_of_range_is_taken_as_the_nearest(entry, shown, built, office):
    record = record_of(built(small_cnn))
    office.open(built(small_cnn))
    office.type({cell(record.choices["step"]): shown})
    proper = office.cells()
    office.type({cell(record.choices["step"]): entry})
    (warning,) = warnings(office.cells())
    assert warning.endswith(f"a whole number from 1 to 10. For now it is taken as {shown}.")
    assert not warnings(proper)
    assert read(office.cells(), record.shown["loss"]) == read(proper, record.shown["loss"])


def test_far_columns_are_named_by_their_letters(tmp_path):
    model = Model(input=(710,), layers=[{"type": "dense", "units": 1}])
    lesson = Lesson("Wide", model, None, Data(Samples(np.ones((2, 710)), None)), model.draw_weights(0))
    path = excelnn.build(lesson, tmp_path / "wide.xlsx").path
    engine, line, typed = Engine(path), warning_cell(path), record_of(path).typed["sample"]
    for column in (26, 27, 52, 53, 702, 703, 704):
        engine.type((typed.sheet, typed.top + 1, column), None)
        assert engine[line].startswith(f"Cell {address(typed.top + 1, column)} ")
        engine.type((typed.sheet, typed.top + 1, column), 1)


@pytest.mark.parametrize("source", [few_houses, gallery])
def test_training_depends_on_no_choice_no_pad_and_no_held_out_sample(built, source):
    record, book = record_of(built(source)), openpyxl.load_workbook(built(source))
    waiting, reached = list(record.epochs["loss"].region.cells()), set()
    while waiting:
        sheet, row, column = at = waiting.pop()
        if at not in reached and (reached.add(at) or book[sheet].cell(row, column).data_type == "f"):
            formula = re.sub(r'"[^"]*"|\$|\dE[-+]\d+', "", book[sheet].cell(row, column).value)
            for other, cells in re.findall(r"(?:'([^']+)'!)?([A-Z]+\d+(?::[A-Z]+\d+)?)", formula):
                waiting += [(other or sheet, *each) for each in CellRange(cells).cells]
    apart = [*record.choices.values(), *record.pad.values(), *record.typed_held_out.values()]
    assert set(record.typed["sample"].region.cells()) <= reached
    assert not reached & {each for place in apart for each in place.region.cells()}
