"""The early steps of a long run, which numpy ran and the workbook keeps."""

from dataclasses import replace

import numpy as np
import pytest

import excelnn
from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.layers import Dense
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.words import load_words
from excelnn.workbook import kept
from excelnn.workbook.assemble import assemble
from excelnn.workbook.history import History
from excelnn.workbook.long.path import weight_path
from excelnn.xlsx.live import live
from tests.books import cell, read, record_of, small_cnn
from tests.maths import numbers
from tests.spreadsheets import on_ironcalc, patch, texts

words = load_words("en")


def long_adam():
    """Of its 300 steps, 1 to 36 and every fifth are kept, up to 295. Every third has a short batch."""
    return small_cnn(optimizer="adam", learning_rate=0.002, epochs=100, batch_size=2, live_steps=3)


def long_momentum():
    return small_cnn(momentum=0.5, learning_rate=0.01, epochs=60, live_steps=3)


def all_live(lesson):
    return replace(lesson, train=lesson.train.model_copy(update={"live_steps": 300}))


@pytest.fixture
def at(built, tmp_path):
    def typed(step, lesson=long_adam, more=()):
        entries = {cell(record_of(built(lesson)).choices["step"]): step} | dict(more)
        return patch(built(lesson), tmp_path / "edited.xlsx", entries)

    return typed


@pytest.mark.parametrize("lesson", [long_adam, long_momentum])
@pytest.mark.parametrize(("asked", "shown"), [(2, 2), (36, 36), (38, 36), (39, 40), (153, 155), (297, 298)])
def test_the_pages_show_the_nearest_step_of_the_whole_run(lesson, asked, shown, built, at):
    record, history = record_of(built(lesson)), History(all_live(lesson()))
    history.run(lambda done: None)
    member = len(history.schedule.batch(shown - 1)) - 1
    path = at(asked, lesson, {cell(record.choices["member"]): 2} if "member" in record.choices else {})
    cells, expected = on_ironcalc(path), numbers.named(history.values_at(shown - 1, member))
    for name, place in record.shown.items():
        np.testing.assert_allclose(read(cells, place), expected[name], atol=1e-11, err_msg=name)
    key = "as_built" if asked == shown else "nearest" if shown < 298 else "nearest_live"
    status = words(f"status.{key}", step=shown, steps=300)
    assert any(text.startswith(f"{status} · ") for text in texts(cells).values())
    assert excelnn.check(path).ok


def test_an_edit_that_the_step_shown_does_not_follow_says_so(built, at):
    record = record_of(built(long_adam))
    edit = {cell(record.typed["conv1.bias"], 0): 0.01}

    def said(step, more):
        found = set(texts(on_ironcalc(at(step, more=more))).values())
        marked = f"► {words('status.picture', number=1)}"
        return words("warning.as_built", step=step, first=298) in found, marked in found

    assert said(1, {}) == (False, False)
    assert said(1, edit) == (True, False)
    assert said(298, edit) == (False, True)


def test_check_names_a_changed_number_of_a_kept_step(built, at):
    changed = cell(record_of(built(long_adam)).long["kept"]["dense1.bias"], 1, 2)
    (fault,) = excelnn.check(at(2, more={changed: 0.5})).faults
    assert fault.sheet == words("long.kept.tab")


def test_export_does_not_depend_on_the_step_shown(at, tmp_path):
    scripts = [excelnn.export(at(step), tmp_path / f"{step}.py").read_text() for step in (7, 299)]
    assert scripts[0].replace("7.py", "299.py") == scripts[1]


@pytest.mark.parametrize("lesson", [long_adam(), all_live(long_momentum())], ids=["kept", "live"])
def test_a_weights_path_spans_the_run(lesson):
    history = History(lesson)
    history.run(lambda done: None)
    steps, values = weight_path(assemble(history, words), live(10))  # the second filter's bias
    assert (steps[0], steps[-1]) == (1, 301)
    assert 80 < len(steps) <= 401
    truth = numbers.run(lesson).states[lesson.network.blocks["conv1.bias"]][1]
    np.testing.assert_allclose([each.value for each in values], truth[np.array(steps) - 1])


@pytest.mark.parametrize("seed", range(30))
def test_kept_steps_start_the_run_and_keep_within_their_room(seed):
    random = np.random.default_rng(seed)
    inputs, early, batch = (int(top ** random.random()) for top in (20_000, 900_000, 200))
    model = Model(input=(inputs,), layers=[Dense(units=1)], loss="mse")
    data = Data(Samples(np.zeros((batch, inputs)), np.zeros((batch, 1))))
    steps = kept.kept_steps(Lesson("", model, Train(batch_size=batch), data, {}), early)
    assert steps == sorted(set(steps))
    assert steps[:2] == [0, 1][:early]
    assert steps[-1] < early
    assert len(steps) <= max(2, min(170, kept.NUMBERS // ((batch + 1) * inputs)))
