"""A workbook answers in its data's own labels and units, and says how good it is."""

import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl.worksheet.cell_range import CellRange

import excelnn
from excelnn.cli import main
from excelnn.lesson import Data, Remark, Samples, Unit
from excelnn.readback.book import SavedBook
from excelnn.readback.cells import stored
from excelnn.words import languages, load_words
from excelnn.workbook import size
from excelnn.workbook.amounts import Amount
from excelnn.xlsx.live import Live
from tests.books import cell, read, record_of
from tests.excel_rules import assert_excel_rules
from tests.spreadsheets import assert_same_cells, on_ironcalc, texts, type_into
from tests.workbook.own_lessons import as_saved_model, drop_down, flowers, houses

words = load_words("en")


def page(cells, tab):
    (name,) = (name for name in cells if name.partition(" ")[2] == tab)
    return " ".join(each for each in cells[name][:, 2:].ravel() if isinstance(each, str))


def edited(path, folder, entries):
    return type_into(path, folder / "edited.xlsx", entries)


def lesson_in(path):
    """As `check` and `export` read it."""
    return SavedBook(path, on_ironcalc, lambda count: None).lesson


@pytest.mark.parametrize("source", [houses, flowers])
def test_libreoffice_arrives_at_the_stored_results(built, office, source):
    assert_excel_rules(built(source))
    office.open_without_results(built(source))
    assert_same_cells(office.cells(), stored(built(source)))
    assert excelnn.check(built(source)).ok


@pytest.mark.parametrize("code", languages())
def test_in_every_language(tmp_path, code):
    path = excelnn.build(houses(epochs=1), tmp_path / "book.xlsx", lang=code).path
    assert_same_cells(on_ironcalc(path), stored(path))


@pytest.mark.parametrize(
    ("classes", "entries"),
    [
        (("<=5", "A*", "A"), ["A", "<=5", "A*"]),
        (("1", "2", "3"), [3, "1", 2]),
        (("a", "A", "a, b"), ["a, b", "a", "A"]),
        (("01", "1/2", "1.5"), [1.5, "01", "1/2"]),
    ],
)
def test_labels_are_the_users_own(tmp_path, classes, entries):
    path = excelnn.build(as_saved_model(flowers(classes, 10)), tmp_path / "book.xlsx").path
    sheet, row, column = drop_down(path, 0)
    worksheet = openpyxl.load_workbook(path)[sheet]
    at = worksheet.cell(row, column).coordinate
    (rule,) = (each for each in worksheet.data_validations.dataValidation if at in each.sqref)
    assert rule.type == "list"
    assert tuple(str(each.value).removesuffix(".0") for (each,) in worksheet[rule.formula1]) == classes
    copy = edited(path, tmp_path, {drop_down(path, at): entry for at, entry in enumerate(entries)})
    assert lesson_in(copy).data.samples.y[:3].tolist() == [2, 0, 1]
    assert excelnn.check(copy).ok


def test_a_category_is_one_drop_down_on_every_sheet(built, office, tmp_path):
    path, record = built(houses), record_of(built(houses))
    places = [record.typed["sample"], record.typed_held_out["sample"], record.pad["sample"]]
    office.open(path)
    office.type({drop_down(path, 0, place.sheet): "A*" for place in places})
    cells = office.cells()
    for place in places:
        assert read(cells, place).reshape(5, -1)[1:4, 0].tolist() == [0, 0, 1]
    saved = office.save(tmp_path / "saved.xlsx")
    assert excelnn.check(saved).ok
    assert lesson_in(saved).data.samples.x[0, 1:4].tolist() == [0, 0, 1]
    for book, row in ((path, "176, 1, 0, 0, 24,"), (saved, "176, 0, 0, 1, 24,")):
        assert row in excelnn.export(book, tmp_path / f"{book.stem}.py").read_text("utf-8")
    office.type({drop_down(path, 0, record.pad["sample"].sheet): None})
    assert words("pad.unfilled") in page(office.cells(), "Try it")
    assert excelnn.check(office.save(tmp_path / "unfilled.xlsx")).ok


def test_a_regression_is_scored_in_its_own_units(built, tmp_path):
    path, record, data = built(houses), record_of(built(houses)), houses().data
    trained, truth = data.samples.y.copy(), data.held_out.y.copy()
    trained[3], truth[2] = 900_000, 123_456
    entries = {
        cell(record.typed["target"], 0, 3): 900_000,
        cell(record.typed_held_out["target"], 0, 2): 123_456,
    }
    cells = on_ironcalc(edited(path, tmp_path, entries))
    predicted = read(cells, record.long["held_out"]["prediction"])[0]
    assert_allclose(predicted, read(cells, record.long["held_out"]["dense2.z"])[0] * 140_000 + 480_000)
    errors = predicted - truth[:, 0]
    typical, plain = np.abs(errors).mean(), np.abs(truth - trained.mean()).mean()
    said = page(cells, "Test")
    assert f"price is typically off by ${typical:,.0f} " in said
    assert f"R² = {round(1 - np.mean(errors**2) / truth.var(), 2)} " in said
    assert f"the mean, ${trained.mean():,.0f}, would be off by ${plain:,.0f}." in said

    place = record.typed_held_out["target"]
    rows = cells[place.sheet][place.top : place.top + 8, place.left :]
    shown = [[each for each in row if each is not None] for row in rows]
    assert_allclose(shown, np.column_stack([truth, predicted, errors]))
    first = read(cells, record.shown["prediction"])[0]
    assert f"price = ${first:,.0f}. The right answer is ${trained[0, 0]:,.0f}." in page(cells, "Prediction")


@pytest.mark.parametrize("train", [{}, {"live_steps": 4}])
def test_the_commonest_class_follows_the_training_labels(tmp_path, train):
    lesson = flowers(**train)
    path = excelnn.build(lesson, tmp_path / "book.xlsx").path
    count = record_of(path).typed["label"].grid.shape[0]
    assert "“A*” would get 50%" in page(stored(path), "Test")
    cells = on_ironcalc(edited(path, tmp_path, {drop_down(path, at): "A" for at in range(count)}))
    assert f"“A” would get {np.mean(lesson.data.held_out.y == 2):.1%}" in page(cells, "Test")
    assert "Always saying “A”" in page(cells, "Training")


@pytest.mark.parametrize("source", [houses, flowers])
def test_a_network_that_has_not_learnt_is_called_no_better(built, tmp_path, source):
    no_better = words("score.no_better")
    assert no_better not in page(stored(built(source)), "Test")
    record = record_of(built(source))
    idle = {cell(record.typed["rate"]): 0} | dict.fromkeys(record.typed["dense2.kernel"].region.cells(), 0)
    idle |= dict.fromkeys(record.typed["dense2.bias"].region.cells()[:1], 3)
    assert no_better in page(on_ironcalc(edited(built(source), tmp_path, idle)), "Test")


def test_a_saved_model_is_scored_over_all_rows(tmp_path, monkeypatch):
    lesson = as_saved_model(flowers(count=100))
    x, y, weights = lesson.data.samples.x, lesson.data.samples.y, lesson.weights
    hidden = np.tanh(x @ weights["dense1.kernel"] + weights["dense1.bias"])
    right = (hidden @ weights["dense2.kernel"] + weights["dense2.bias"]).argmax(1) == y
    whole = excelnn.build(lesson, tmp_path / "whole.xlsx")
    monkeypatch.setattr(size, "SCORE_BUDGET", 300)
    part = excelnn.build(lesson, tmp_path / "part.xlsx")
    assert whole.scores == part.scores
    assert f"{right.sum()} of 80 are right" in whole.scores[0]
    for each in (whole, part):
        assert f"{right.sum()} of 80 are right" in page(on_ironcalc(each.path), "Score")
    count, hits = map(
        int, re.search(r"1 to (\d+), scored by formulas: (\d+)", page(stored(part.path), "Score")).groups()
    )
    assert count < 80 and hits == right[:count].sum()


@pytest.mark.parametrize("key", ["model_own_answers", "model_zero_targets"])
def test_made_up_answers_get_no_score(tmp_path, key):
    built = excelnn.build(replace(as_saved_model(flowers()), remarks=(Remark(key),)), tmp_path / "book.xlsx")
    assert built.scores == []
    assert not [text for text in texts(stored(built.path)).values() if "Always saying" in text]


def test_the_terminal_says_the_score_beside_its_baseline(tmp_path):
    rows = [
        f"{at},{at * 7 % 5},{'big' if at > 20 else 'small'}"
        for at in np.random.default_rng(0).normal(20, 9, 60).round(1)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["mass,noise,size", *rows]))
    said = (
        CliRunner()
        .invoke(main, ["build", "--data", str(tmp_path / "t.csv"), "-o", str(tmp_path / "t.xlsx")])
        .output
    )
    assert re.search(r"held-out samples: \d+ of \d+ are right .*Always saying .* would get", said)


@pytest.mark.parametrize(
    ("targets", "unit", "value", "text"),
    [
        ([254_000, 700_000], Unit("$"), 535_767.4, "$535,767"),
        ([254_000, 700_000], Unit("$"), -1_200, "−$1,200"),
        ([2.5, 40], Unit("€"), 12.3, "€12.30"),
        ([1.5, 4], Unit(after=" kg"), 3.254, "3.25 kg"),
        ([1900, 2020], Unit(), 1987.2, "1987"),
        ([0.0001, 0.0009], Unit(), 0.00042, "0.000420"),
        ([100, 900], Unit("$"), 0.004, "$4E-03"),
    ],
)
def test_amounts(targets, unit, value, text):
    data = Data(Samples(np.zeros((2, 1)), np.array(targets)[:, np.newaxis]), units=(unit,))
    assert Amount.of(data, 0).spelled(Live("A1", value)).value == text


def test_the_map_has_a_region_and_named_points_for_each_class(built, tmp_path):
    path, record, samples = built(flowers), record_of(built(flowers)), flowers().data.samples
    (sheet,) = (each for each in openpyxl.load_workbook(path) if each.title.endswith(" Map"))
    (chart,) = sheet._charts
    copy = edited(path, tmp_path, {drop_down(path, 0): "A", cell(record.choices["step"]): 20})
    cells, labels = on_ironcalc(copy), np.array([2, *samples.y[1:]])

    def points(series):
        ranges = (each.numRef.f.rpartition("!") for each in (series.xVal, series.yVal))
        x, y = (
            np.array([cells[name.strip("'")][at] for at in CellRange(span).cells]) for name, _, span in ranges
        )
        return np.column_stack([x, y])[y >= chart.y_axis.scaling.min]

    assert [each.tx.v for each in chart.series[:3]] == ["<=5", "A*", "A"]
    assert [entry.idx for entry in chart.legend.legendEntry if entry.delete] == list(range(3, 9))
    assert len({each.marker.spPr.solidFill.srgbClr for each in chart.series}) == 6
    grid, guess = (read(cells, record.long["map"][name]) for name in ("sample", "guess"))
    inner = ((grid > grid.min(1, keepdims=True)) & (grid < grid.max(1, keepdims=True))).all(0)
    for at in range(3):
        assert_array_equal(points(chart.series[3 + at]), grid.T[(guess == at) & inner])
        for drawn in (chart.series[at], chart.series[-1 - at]):  # on top in LibreOffice, and in Excel
            assert_array_equal(points(drawn), samples.x[labels == at])
