"""Questions on dropout, L2 and the textbooks' loss, worked by hand from the numbers shown."""

import numpy as np
import pytest

import excelnn
from excelnn.exercises.making.plan import make_plan
from excelnn.exercises.making.step import PracticeStep
from excelnn.exercises.terms import value
from tests.option_lessons import regularised

BY_HAND = {
    "dropout1.z": lambda x, mask: (x * mask / 0.75, {"growth_forgotten": x * mask}),
    "dropout1.back": lambda delta, mask: (delta * mask / 0.75, {"growth_forgotten": delta * mask}),
    "dense2.kernel_gradient": lambda own, w: (own + 2 * 0.1 * w, {"two_forgotten": own + 0.1 * w}),
    "dense2.error": lambda output, y: (output - y, {"delta_reversed": y - output}),
}


@pytest.mark.parametrize("student", range(3))
def test_worked_by_hand(student):
    plan = make_plan(PracticeStep(regularised(l2=0.1, activation="tanh")), ["dropout", "deltas", "l2"], 8)
    questions = plan.set_for(student).questions
    answers = {cell: answer for each in questions for cell, answer in each.solution.answers.items()}
    own = [each for each in questions if each.task.target.name in BY_HAND]
    assert {each.task.target.name for each in own} == BY_HAND.keys()
    for question in own:
        shown = [value(*cells.values(), answers) for cells in question.shown.values()]
        right, wrong = BY_HAND[question.task.target.name](*shown)
        assert list(question.solution.answers.values()) == [np.round(right, 2)]
        mistakes = {each.name: value(each.working[0], answers) for each in question.solution.mistakes}
        assert mistakes == pytest.approx(wrong)


def test_they_reach_a_worksheet(tmp_path):
    assert excelnn.exercise(regularised(l2=0.1), tmp_path, topics=["dropout", "l2"], lang="ko").worksheets


def test_settings_that_start_at_0_are_practised(tmp_path):
    made = excelnn.exercise("overfit", tmp_path)
    assert {"The gradient with L2", "Dropout"} <= {title.partition(" (")[0] for title in made.questions}


def test_a_vanishing_gradient_gives_way_to_a_later_layers(tmp_path):
    titles = {title.partition(" (")[0] for title in excelnn.exercise("deep", tmp_path).questions}
    assert {"A weight's gradient", "The new weight"} <= titles


def test_layers_are_named_in_the_worksheets_language(tmp_path):
    english, french = (
        excelnn.exercise("deep", tmp_path / each, lang=each).questions for each in ("en", "fr")
    )
    assert english[0] == "Dense layer (1)"
    assert english[1] == "Activation (Dense layer 1)"
    assert not any("dense1" in title or "Dense layer" in title for title in french)


def test_a_class_goes_on_from_a_key_that_names_layers_otherwise(tmp_path):
    first = excelnn.exercise("deep", tmp_path, students=["Pupil A"])
    key = first.key.read_text("utf-8")
    assert "(Dense layer 1)" in key
    first.key.write_text(key.replace("(Dense layer 1)", "(dense1)"), "utf-8")
    assert list(excelnn.exercise("deep", tmp_path, students=["Pupil B"]).worksheets) == ["Pupil B"]
