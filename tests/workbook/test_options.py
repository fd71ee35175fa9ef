"""L2, dropout, frozen weights, shuffling and the settings to adjust, on the sheets and on the way back."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from numpy.testing import assert_allclose
from openpyxl.utils import coordinate_to_tuple

import excelnn
from excelnn.readback.cells import stored
from tests import needs
from tests.books import cell, final_weights, read, record_of
from tests.excel_rules import assert_excel_rules
from tests.keras_oracle import Oracle
from tests.maths import numbers
from tests.option_lessons import adjustable, long_run, one_step, regularised
from tests.spreadsheets import assert_same_cells, on_ironcalc, patch, texts
from tests.teaching.classroom import Classroom

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:keras")
SWITCHED_ON = {"momentum": 0.5, "l2_strength": 0.02, "dropout_rate": 0.25, "hidden_activation": "ReLU"}


def by_cell(path, entries):
    names = openpyxl.load_workbook(path, read_only=True).defined_names
    places = {name: next(names[name].destinations) for name in entries}
    return {
        (sheet, *coordinate_to_tuple(at.replace("$", ""))): entries[name]
        for name, (sheet, at) in places.items()
    }


def textbook():
    manual = (Path(__file__).parents[2] / "docs" / "lesson-file.md").read_text("utf-8")
    return re.search(r"### Following a textbook.*?```toml\n(.*?)```", manual, re.DOTALL)[1]


def test_the_manuals_textbook_example_gives_the_printed_digits(tmp_path):
    (tmp_path / "book.toml").write_text(textbook(), "utf-8")
    book = Classroom(excelnn.build(tmp_path / "book.toml", tmp_path / "book.xlsx").path)
    assert round(float(book["loss"]), 6) == 0.298371
    assert_allclose(book["out.kernel_gradient"][0, 0], 0.082167041, atol=1e-9)
    assert_allclose(
        book["out.kernel_new"], [[0.35891648, 0.511301270], [0.408666186, 0.561370121]], atol=1e-9
    )
    assert_allclose(
        book["hidden.kernel_new"], [[0.149780716, 0.24975114], [0.19956143, 0.29950229]], atol=1e-8
    )
    book.go_to(2)
    assert round(float(book["loss"]), 6) == 0.291028
    assert book["hidden.bias"].tolist() == [0.35, 0.35]


def test_settings_that_are_switched_on_in_libreoffice_train_as_keras_does(built, office, tmp_path):
    path, record = built(adjustable), record_of(built(adjustable))
    expected = Oracle(regularised(activation="relu", momentum=0.5)).fit()[1]
    office.open_without_results(path)
    assert_same_cells(office.cells(), stored(path))
    office.type(by_cell(path, SWITCHED_ON))
    numbers.assert_close(final_weights(office.cells(), record), expected)

    saved = office.save(tmp_path / "saved.xlsx")
    report = excelnn.check(saved)
    assert (report.faults, report.ok) == ([], True)
    for to in ("keras", "torch"):
        needs.module(to)
        numbers.assert_close(
            runpy.run_path(excelnn.export(saved, tmp_path / f"in_{to}.py", to=to))["run"](), expected
        )


@pytest.mark.parametrize("make", [regularised, long_run, one_step])
def test_every_nudge_agrees_with_its_rule(make, built):
    assert_excel_rules(built(make))
    cells = on_ironcalc(built(make))
    assert_same_cells(cells, stored(built(make)))
    marks = [
        (sheet.partition(" ")[2], text[0])
        for (sheet, *_), text in texts(cells).items()
        if re.match(r"[✓≠] [−\d]", text)
    ]
    assert {mark for _, mark in marks} == {"✓"}
    assert {"Rule 3", "Rule 3 with L2", "Back via dropout"} <= {sheet for sheet, _ in marks}
    assert excelnn.check(built(make)).ok


def test_every_step_kept_or_live_shows_its_own_sample_and_dice(built, tmp_path):
    lesson, book = long_run(), Classroom(built(long_run))
    dice = lesson.network.dice[0]
    for step, batch in enumerate(lesson.schedule.batches()):
        book.go_to(step + 1)
        book.type(book.record.choices["member"], 2)
        assert book["sample"].tolist() == lesson.data.samples.x[batch[-1]].tolist()
        assert book[dice.name].tolist() == lesson.network.throw(step, len(batch))[dice][..., -1].tolist()
        assert f"sample {batch[-1] + 1}" in book.text("Dropout")
        assert_allclose(book["dropout1.z"], book["dense1.a"] * (book[dice.name] >= 0.25) / 0.75)
    for step in (2, 7):
        choices = {cell(book.record.choices["step"]): step, cell(book.record.choices["member"]): 2}
        assert excelnn.check(patch(built(long_run), tmp_path / "book.xlsx", choices)).ok


@pytest.mark.parametrize("to", ["keras", "torch"])
def test_a_script_carries_on_a_long_run_with_its_dice_and_orders(to, built, tmp_path):
    script = excelnn.export(built(long_run), tmp_path / "train.py", to=to)
    numbers.assert_close(runpy.run_path(script)["run"](), Oracle(long_run()).fit()[1])


@pytest.mark.parametrize("topic", ["held_out", "pad", "map"])
def test_nothing_is_dropped_in_a_prediction(topic, built):
    record, cells = record_of(built(regularised)), on_ironcalc(built(regularised))
    before, after = (read(cells, record.long[topic][name]) for name in ("dense1.a", "dropout1.z"))
    assert before.all() and (before == after).all()


def test_the_held_out_loss_is_that_of_keras_evaluate(built):
    lesson, book = regularised(), Classroom(built(regularised))
    final = numbers.named(numbers.run(lesson).final)
    oracle = Oracle(replace(lesson, weights=final))
    oracle.model.compile(loss=oracle.loss)
    theirs = oracle.model.evaluate(lesson.data.held_out.x, lesson.data.held_out.y, verbose=0)
    assert book.long("held_out", "loss").mean() == pytest.approx(theirs, abs=1e-9)
    squares = sum((final[f"dense{at}.kernel"] ** 2).sum() for at in (1, 2))
    assert book.long("held_out", "data_loss").mean() == pytest.approx(theirs - 0.02 * squares, abs=1e-9)


def test_a_frozen_weight_is_shown_as_staying(built):
    book = Classroom(built(regularised))
    assert "Bias b: frozen" in book.text("Update")
    assert "frozen" not in book.text("The hill")
    book.type(book.record.choices["followed"], 9)  # after the first kernel's eight
    assert "this weight is frozen: it stays at 0" in book.text("The hill")


@pytest.mark.parametrize(
    "entry",
    [{"dropout_rate": 1}, {"l2_strength": -0.1}, {"momentum": "high"}, {"hidden_activation": "tanh"}],
    ids=str,
)
def test_a_bad_setting_is_named(entry, built, tmp_path):
    typed = by_cell(built(adjustable), entry)
    path = patch(built(adjustable), tmp_path / "book.xlsx", typed)
    assert [(fault.sheet, *coordinate_to_tuple(fault.cell)) for fault in excelnn.check(path).faults] == list(
        typed
    )
    with pytest.raises(excelnn.ExcelnnError, match="Training"):
        excelnn.export(path, tmp_path / "train.py")


def test_a_die_that_was_typed_over_is_named(built, tmp_path):
    die = cell(record_of(built(regularised)).long["steps"]["dropout1.dice"], 1, 3)
    faults = excelnn.check(patch(built(regularised), tmp_path / "book.xlsx", {die: 0.9995})).faults
    assert [(fault.sheet, *coordinate_to_tuple(fault.cell)) for fault in faults] == [die]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            '["bias"] },\n]',
            '["biases"] },\n]',
            'out has no weight "biases" to keep frozen. Choose from kernel, bias',
        ),
        ('["bias"] },\n]', '"bias" },\n]', "frozen .* Give a list"),
        ('["bias"]', '["bias", "Kernel"]', "Every weight is frozen"),
        ("units = 2,", 'units = 2, kernel_initializer = "he",', "kernel_initializer .*he_"),
        ("units = 2,", "units = 2, l2 = -1,", "l2 .* is -1. Give 0 or more"),
        ("layers = [", 'layers = [{ type = "dropout" },', "rate .* is missing. Give the share"),
        ("layers = [", 'layers = [{ type = "dropout", rate = 1 },', "rate .* is 1. Give the share"),
        ("[train]", '[train]\nadjustable = ["rate"]', "Choose from activation, dropout, l2, momentum"),
        ("[train]", '[train]\nadjustable = ["l2"]', "needs a layer that trains and has the key l2"),
        ("[train]", '[train]\nadjustable = ["momentum"]\noptimizer = "adam"', 'needs optimizer = "sgd"'),
        (
            "]\n\n[train]",
            '{ type = "dropout", rate = 0.1 }, { type = "dropout", rate = 0.2 }]\n'
            '[train]\nadjustable = ["dropout"]',
            "they have 0.1 and 0.2",
        ),
    ],
)
def test_refusals(old, new, message, tmp_path):
    (tmp_path / "book.toml").write_text(textbook().replace(old, new), "utf-8")
    with pytest.raises(excelnn.ExcelnnError, match=message):
        excelnn.build(tmp_path / "book.toml", tmp_path / "book.xlsx")


def test_the_baseline_counts_every_sample_when_the_live_steps_take_a_scattered_few(tmp_path):
    lesson = regularised(live_steps=2)
    book = Classroom(excelnn.build(lesson, tmp_path / "book.xlsx").path)
    assert f"{lesson.data.samples.y.mean():.2f}" in book.text("Test")
