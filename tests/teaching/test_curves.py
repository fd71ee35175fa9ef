"""The charts of the sheet Training: the held-out curve, its best epoch, and the run as built."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from excelnn import limits
from excelnn.layout.theme import THEME, colour
from excelnn.workbook.long.held_out_epochs import Measured
from excelnn.workbook.pages.curves import HELD_OUT
from excelnn.xlsx.charts import paler
from tests.keras_oracle import Oracle
from tests.teaching.plotted import Plotted
from tests.workbook.own_lessons import flowers

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:keras")


def whole():
    return flowers(epochs=5)


def with_a_tail():
    """The live steps start within the fourth epoch."""
    return flowers(epochs=5, live_steps=9, optimizer="adam", learning_rate=0.05)


def with_few_kept_steps():
    return flowers(epochs=4, batch_size=1, count=90, live_steps=80, momentum=0.5)


def on_a_small_budget():
    return flowers(epochs=6, count=120, batch_size=48, live_steps=12, budget=8_000)


def by_keras(lesson, epoch, samples=None):
    """The held-out loss and accuracy of a run that stops there."""
    oracle = Oracle(replace(lesson, train=lesson.train.model_copy(update={"epochs": int(epoch)})))
    oracle.fit()
    x, y = lesson.data.held_out.x[:samples], lesson.data.held_out.y[:samples].astype(int)
    scores = oracle.model(x).detach()
    return float(oracle.loss(np.eye(3)[y], scores)), np.mean(scores.numpy().argmax(1) == y)


def held_out_curves(room):
    (epochs, loss), (_, accuracy) = (room.line("Training", HELD_OUT, chart) for chart in (0, 1))
    return epochs.tolist(), np.column_stack([loss, accuracy])


@pytest.mark.parametrize(("make", "fixed"), [(whole, 0), (with_a_tail, 3), (with_few_kept_steps, 2)])
def test_every_epoch_has_keras_numbers(make, fixed, built):
    room, lesson = Plotted(built(make)), make()
    epochs, scores = held_out_curves(room)
    assert epochs == list(range(1, lesson.train.epochs + 1))
    assert_allclose(scores, [by_keras(lesson, epoch) for epoch in epochs], rtol=1e-6)
    assert (f"Up to epoch {fixed}, the held-out curve is fixed" in room.text("Training")) == bool(fixed)

    room.type("rate", 0.01)
    moved = ~np.isclose(held_out_curves(room)[1][:, 0], scores[:, 0])
    assert moved.tolist() == [epoch > fixed for epoch in epochs]


def test_a_small_budget_thins_epochs_and_samples_and_says_so(built):
    room = Plotted(built(on_a_small_budget))
    epochs, scores = held_out_curves(room)
    assert epochs == [1, 4, 6]
    assert_allclose(scores, [by_keras(on_a_small_budget(), epoch, 20) for epoch in epochs], rtol=1e-6)
    assert "after 3 of the 6 epochs. It uses the first 20 of the 24 held-out" in room.text("Training")


def test_an_edit_moves_the_curve_and_its_best_epoch_but_not_the_pale_line(built):
    room = Plotted(built(whole))
    _, before = room.line("Training", HELD_OUT)
    _, trained = room.line("Training", colour("forward"))
    assert room.line("Training", THEME.text) == ([5], [before[-1]])

    room.type(room.record.typed_held_out["label"], 0)
    _, after = room.line("Training", HELD_OUT)
    assert after.argmin() == 0
    assert room.line("Training", THEME.text) == ([1], [after[0]])
    assert "lowest after epoch 1," in room.text("Training")
    room.type("rate", 0.01)
    assert_allclose(room.line("Training", paler(HELD_OUT))[1], before)
    assert_allclose(room.line("Training", paler(colour("forward")))[1], trained)


@pytest.mark.parametrize("seed", range(40))
def test_any_run_stays_within_its_share_of_the_budget(seed):
    random = np.random.default_rng(seed)
    epochs, count, budget = (int(10 ** random.uniform(*each)) for each in ((0.4, 3), (1, 3), (2, 7)))
    lesson = flowers(epochs=epochs, count=count, budget=budget)
    first = int(random.integers(lesson.schedule.steps))
    measured, ends = Measured.of(lesson, first), lesson.schedule.per_epoch
    assert measured.formulas <= budget / 5 + 2 * (len(measured.live) + 1)
    assert len(measured.live) * measured.samples <= limits.COLUMNS
    assert all(epoch * ends <= first for epoch in measured.fixed)
    assert all(first < epoch * ends < lesson.schedule.steps for epoch in measured.live)
