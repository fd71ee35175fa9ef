"""Exported scripts are run, and must arrive at the workbook's numbers."""

import importlib.util
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.layers import Conv2D, Dense, Flatten, MaxPool
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.scripts import keras_weights, script
from tests import needs
from tests.maths import numbers
from tests.scripts import snapshots
from tests.scripts.snapshots import run_here
from tests.strategies import lessons

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:keras", "ignore:You are using a softmax")
both_targets = pytest.mark.parametrize("to", ["keras", "torch"])
AWKWARD = ("=1+1", 'a/b "\'\'\'""" \\', "토끼\n{x}\x00 # ")


def rabbit(train=None, names=("", "")):
    layers = [
        Conv2D(filters=2, kernel_size=2, activation="relu", name=names[0]),
        MaxPool(),
        Flatten(),
        Dense(units=3, activation="softmax", name=names[1]),
    ]
    model = Model(input=(5, 5, 1), layers=layers, loss="cross_entropy")
    samples = Samples(np.random.default_rng(0).random((5, 5, 5, 1)), np.array([0.0, 1, 2, 0, 1]))
    return Lesson(
        "Rabbit", model, train or Train(learning_rate=0.08, epochs=3), Data(samples), model.draw_weights(0)
    )


@both_targets
@settings(max_examples=50)
@given(lessons(), st.integers(0, 20))
def test_any_lesson_from_any_step(to, lesson, skipped):
    for snapshot in (
        snapshots.trained(lesson, skipped % lesson.schedule.steps),
        snapshots.forward_only(lesson),
    ):
        numbers.assert_close(run_here(snapshot, to), snapshot.results)


@both_targets
def test_a_workbook_that_holds_only_the_live_samples(to):
    whole = snapshots.trained(rabbit(Train(optimizer="adam", epochs=2, batch_size=2)), first_step=2)
    order, samples = [4, 0, 1, 2, 3, 4], whole.lesson.data.samples
    lesson = replace(whole.lesson, data=Data(Samples(samples.x[order], samples.y[order])))
    snapshot = replace(whole, lesson=lesson, batches=[range(1), range(1, 3), range(3, 5), range(5, 6)])
    numbers.assert_close(run_here(snapshot, to), whole.results)


@both_targets
def test_a_script_keeps_text_as_text_and_reports_the_true_difference(to, tmp_path):
    needs.module(to)
    lesson = rabbit(names=AWKWARD[1:])
    lesson = replace(lesson, title="\n".join(AWKWARD), data=replace(lesson.data, classes=AWKWARD))
    snapshot = snapshots.trained(lesson)
    snapshot.results[f"{AWKWARD[2]}.bias"][1] += 0.25
    (tmp_path / "lesson.py").write_text(script(snapshot, to), encoding="ascii")

    plain = {name: value for name, value in os.environ.items() if not name.startswith("KERAS")}
    environment = plain | {"PYTHONIOENCODING": "cp1252", "KERAS_HOME": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, tmp_path / "lesson.py"], env=environment, text=True)
    assert "Classes: ['=1+1'," in printed
    assert AWKWARD[1] + ".kernel" in printed
    first = f"{snapshot.results[AWKWARD[1] + '.kernel'].flat[0]:.15f}"[:-5]
    assert any(line.count(first) == 2 for line in printed.splitlines())
    assert printed.endswith("Largest difference: 2.5e-01\n")


def test_keras_weights_come_from_keras():
    keras, snapshot = needs.module("keras"), snapshots.trained(rabbit())
    blanked = replace(snapshot, results={name: 0 * array for name, array in snapshot.results.items()})
    version, weights = keras_weights(blanked)
    assert version == keras.__version__
    numbers.assert_close(weights, snapshot.results)


def test_keras_weights_without_keras(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ExcelnnError, match=r"needs Keras.*pip install"):
        keras_weights(snapshots.trained(rabbit()))


def test_the_lines_are_those_that_a_person_would_write():
    lesson = rabbit()
    assert [stage.layer.keras(stage).text for stage in lesson.network.chain] == [
        'Conv2D(2, (2, 2), activation="relu")',
        "MaxPooling2D((2, 2))",
        "Flatten()",
        'Dense(3, activation="softmax")',
    ]
    assert lesson.network.scoring.keras == "CategoricalCrossentropy"
    assert lesson.network.optimizer.keras() == "SGD(learning_rate=0.08)"
    assert lesson.train.keras() == "model.fit(x, y, epochs=3, batch_size=1, shuffle=False)"
    assert script(snapshots.trained(lesson), "keras").count("model.fit(") == 1
