"""The lessons in tests/cases against the numbers that Keras gave for them."""

import json
import tomllib

import numpy as np
import pytest

from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths import training
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from tests.keras_cases import CASES, by_block
from tests.maths import numbers


def read(path, edits):
    def number(text):
        return dict(edits.get("replace", [])).get(float(text), float(text))

    case = tomllib.loads(path.read_text(), parse_float=number)
    case["train"]["learning_rate"] = edits.get("learning_rate", case["train"]["learning_rate"])
    samples = Samples(np.array(case["data"]["x"], float), np.array(case["data"]["y"], float))
    return Lesson(
        "", Model(**case["model"]), Train(**case["train"]), Data(samples), by_block(case["weights"])
    )


@pytest.mark.parametrize("edited", [False, True], ids=["as given", "edited"])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_numpy_gives_the_recorded_numbers(path, edited):
    recorded = json.loads(path.with_suffix(".json").read_text())
    expected = recorded["edited"] if edited else recorded
    lesson = read(path, expected)
    run = numbers.run(lesson)

    for step, then in expected["steps"].items():
        index = int(step) - 1
        batch = list(lesson.schedule.batch(index))
        blocks = numbers.blocks(lesson, training.pick(run.states, [index]))
        means = {"loss": then["loss"], **by_block(then["gradients"], "_gradient")}
        numbers.assert_close({name: blocks[name][batch].mean(0) for name in means}, means)
        numbers.assert_close({"output": blocks["output"][batch]}, {"output": then["prediction"]})
    numbers.assert_close(numbers.named(run.final), by_block(expected["final_weights"]))
    numbers.assert_close({"losses": numbers.epoch_losses(lesson)}, {"losses": expected["epoch_loss"]})
