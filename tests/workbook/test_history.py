"""Which steps are live, which samples are held, and where the workbook opens."""

from dataclasses import replace

import numpy as np
import pytest

import excelnn
from excelnn import limits
from excelnn.lesson import Data, Samples
from excelnn.readback.cells import stored
from excelnn.workbook.history import History
from tests.books import adam_tail, read, record_of, small_cnn


@pytest.mark.parametrize("budget", [5_000, 12_000])
def test_live_steps_fill_the_budget_and_keep_within_it(budget, tmp_path):
    record = record_of(excelnn.build(small_cnn(epochs=40, budget=budget), tmp_path / "book.xlsx").path)
    formulas = record.formulas[record.long["steps"]["loss"].sheet].mask.sum()
    assert 0.9 * budget < formulas < budget + 100  # the first weights are only copied


def test_live_steps_keep_within_a_sheets_columns(monkeypatch):
    monkeypatch.setattr(limits, "COLUMNS", 30)
    history = History(small_cnn(epochs=40))
    assert history.steps - history.first == 30


def test_a_long_run_opens_on_its_starting_weights(built):
    record, cells = record_of(built(adam_tail)), stored(built(adam_tail))
    assert read(cells, record.choices["step"]) == 1
    for name, weights in adam_tail().weights.items():
        np.testing.assert_allclose(read(cells, record.shown[name]), weights)


@pytest.mark.parametrize(("count", "held"), [(7, 7), (1_500, 1_000)])
def test_a_lesson_that_does_not_train_holds_its_first_samples(count, held):
    lesson = replace(small_cnn(), train=None, data=Data(Samples(np.zeros((count, 5, 5, 1)), None)))
    assert History(lesson).held == range(held)
