"""The formulas, in LibreOffice, against numbers from outside the project."""

import json
from dataclasses import replace

import numpy as np
import pytest

import excelnn
from excelnn.lesson import Data, Samples
from excelnn.readback.cells import stored
from tests import books, needs
from tests.books import cell, read, record_of
from tests.excel_rules import assert_excel_rules
from tests.keras_cases import CASES, by_block
from tests.keras_oracle import Oracle
from tests.maths import numbers
from tests.spreadsheets import assert_same_cells, on_ironcalc


def assert_gives(expected, office, record, lesson):
    """The lesson sheets at the recorded steps, and the whole run."""
    for step, then in expected["steps"].items():
        office.type({cell(record.choices["step"]): int(step)})
        members = []
        for member in range(len(then["prediction"])):
            if "member" in record.choices:
                office.type({cell(record.choices["member"]): member + 1})
            cells = office.cells()
            members.append({name: read(cells, place) for name, place in record.shown.items()})
        means = {"loss": then["loss"], **by_block(then["gradients"], "_gradient")}
        numbers.assert_close({name: np.mean([each[name] for each in members], 0) for name in means}, means)
        outputs = [each[lesson.network.output.name] for each in members]
        numbers.assert_close({"output": outputs}, {"output": then["prediction"]})
    numbers.assert_close(books.final_weights(cells, record), by_block(expected["final_weights"]))
    numbers.assert_close({"losses": read(cells, record.epochs["loss"])}, {"losses": expected["epoch_loss"]})


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_the_cases_give_keras_numbers_before_and_after_their_edits(case, office, tmp_path):
    made, recorded = (
        excelnn.build(case, tmp_path / "book.xlsx"),
        json.loads(case.with_suffix(".json").read_text()),
    )
    record = record_of(made.path)
    assert_excel_rules(made.path)
    office.open_without_results(made.path)
    assert_gives(recorded, office, record, made.lesson)

    edited, cells = recorded["edited"], stored(made.path)
    office.type({cell(record.typed["rate"]): edited["learning_rate"]})
    for old, new in edited["replace"]:
        found = [
            each for place in record.typed.values() for each in place.region.cells(read(cells, place) == old)
        ]
        assert found
        office.type(dict.fromkeys(found, new))
    assert_gives(edited, office, record, made.lesson)


@pytest.mark.parametrize("seed", range(3))
def test_one_decimal_weights_on_black_and_white_pictures(seed, office, tmp_path):
    """Sums such as 0.1 + 0.2 − 0.3 are 0 in a spreadsheet and not in numpy. A rate of 0 keeps them so."""
    random, lesson = np.random.default_rng(seed), books.small_cnn(epochs=1, learning_rate=0.1 * seed)
    weights = {name: random.integers(-3, 4, each.shape) / 10 for name, each in lesson.weights.items()}
    samples = Samples(random.integers(0, 2, (60, 5, 5, 1)) * 1.0, np.arange(60.0) % 2)
    lesson = replace(lesson, weights=weights, data=Data(samples))
    sums = np.abs(numbers.blocks(lesson)["conv1.z"])
    assert ((sums > 0) & (sums < 1e-15)).any()

    path = excelnn.build(lesson, tmp_path / "book.xlsx").path
    office.open_without_results(path)
    assert_same_cells(office.cells(), stored(path))
    assert_same_cells(on_ironcalc(path), stored(path))


@pytest.mark.filterwarnings("ignore::DeprecationWarning:keras")
@pytest.mark.parametrize("live_steps", [1, 2, 5, 7])
def test_a_live_tail_ends_where_keras_does(live_steps, office, tmp_path):
    lesson = books.small_cnn(optimizer="adam", epochs=3, batch_size=2, live_steps=live_steps)
    made = excelnn.build(lesson, tmp_path / "book.xlsx")
    record, (losses, weights) = record_of(made.path), Oracle(lesson).fit()
    assert record.first_step == 9 - live_steps
    office.open_without_results(made.path)
    cells = office.cells()
    assert_same_cells(cells, stored(made.path))
    numbers.assert_close(books.final_weights(cells, record), weights)
    numbers.assert_close({"losses": read(cells, record.epochs["loss"])}, {"losses": losses})


@pytest.mark.parametrize(("name", "part"), [("mnist-12.onnx", "z"), ("tinymaix_mnist_fc.h5", "a")])
def test_other_peoples_models_see_the_seven(name, part, office, tmp_path):
    model, seven = needs.others_file(f"models/{name}"), needs.others_file("models/seven.csv")
    path = excelnn.build(model, tmp_path / "book.xlsx", data=seven).path
    assert_excel_rules(path)
    office.open_without_results(path)
    cells, record = office.cells(), record_of(path)
    expected = json.loads(seven.with_suffix(".json").read_text())[name]
    np.testing.assert_allclose(
        read(cells, record.shown[f"{record.model.layers[-1].name}.{part}"]), expected, 2e-5
    )
    assert_same_cells(cells, stored(path))


def test_penguins_are_told_apart(tmp_path):
    path = excelnn.build(
        None, tmp_path / "book.xlsx", data=needs.others_file("penguins.csv"), target="species"
    ).path
    assert read(on_ironcalc(path), record_of(path).long["held_out"]["right"]).mean() >= 0.95


def test_a_table_of_pixels_builds(tmp_path):
    made = excelnn.build(None, tmp_path / "book.xlsx", data=needs.others_file("mnist_100.csv"))
    record = record_of(made.path)
    assert record.model.input[2] == 1
    assert record.model.outputs > 1
