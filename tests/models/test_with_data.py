"""How a user's data meets a trained model."""

import numpy as np
import pytest
from PIL import Image

from excelnn.sources.models import lesson_from_model
from tests import needs
from tests.maths import numbers
from tests.models import checks
from tests.models.graphs import draw, save


def dense(folder, outputs, ending="Identity"):
    return save(folder / "model.onnx", (2,), f"z = MatMul(x, w) y = {ending}(z)", w=draw(2, outputs))


@pytest.mark.parametrize(
    ("outputs", "answers", "loss", "y"),
    [
        (3, ["dog", "cat", "=1+1"], "cross_entropy", [2, 1, 0]),
        (3, [2, 0, 2], "cross_entropy", [2, 0, 2]),
        (1, ["no", "yes", "no"], "binary_cross_entropy", [0, 1, 0]),
        (1, [0.5, 3, 7], "mse", [[0.5], [3], [7]]),
    ],
)
def test_the_answers_say_whether_scores_are_for_classes(tmp_path, outputs, answers, loss, y):
    table = checks.write_table(
        tmp_path / "data.csv", "abt", [[20, row, answer] for row, answer in enumerate(answers)]
    )
    lesson = lesson_from_model(dense(tmp_path, outputs), data=table, target="t")
    assert (lesson.model.loss, lesson.data.samples.y.tolist()) == (loss, y)
    np.testing.assert_allclose(
        numbers.blocks(lesson)["dense1.z"], [[20, 0], [20, 1], [20, 2]] @ draw(2, outputs), 1e-6
    )


@pytest.mark.parametrize("ending", ["Identity", "Sigmoid", "Softmax"])
def test_stand_in_answers(tmp_path, ending):
    x = draw(6, 2)
    lesson = lesson_from_model(
        dense(tmp_path, 3, ending), data=checks.write_table(tmp_path / "data.csv", "ab", x)
    )
    scores = x @ draw(2, 3)
    expected = {"Identity": 0 * scores, "Sigmoid": scores > 0, "Softmax": scores.argmax(1)}[ending]
    np.testing.assert_array_equal(lesson.data.samples.y, expected)
    assert ("model_zero_targets" if ending == "Identity" else "model_own_answers") in checks.keys(lesson)


def colour_model(folder, divisor=1.0):
    body = "s = Div(x, d) a = Conv(s, k) f = Flatten(a) y = MatMul(f, w)"
    path = save(folder / "model.onnx", (3, 4, 5), body, d=divisor, k=draw(2, 3, 2, 2), w=draw(24, 2))
    evaluator = needs.module("onnx.reference").ReferenceEvaluator(str(path))
    return path, lambda x: evaluator.run(None, {"x": x.astype(np.float32)})[0]


@pytest.mark.parametrize("scale", [None, "4", "standard"])
def test_a_table_row_is_the_models_own_input_flattened(tmp_path, scale):
    (path, predict), x = colour_model(tmp_path, 2.0), draw(3, 3, 4, 5) + np.arange(3).reshape(3, 1, 1)
    table = checks.write_table(tmp_path / "data.csv", [f"p{each}" for each in range(60)], x.reshape(3, -1))
    lesson = lesson_from_model(path, data=table, scale=scale)
    by_channel = {"axis": (0, 2, 3), "keepdims": True}
    scaled = {None: x, "4": x / 4, "standard": (x - x.mean(**by_channel)) / x.std(**by_channel)}[scale]
    np.testing.assert_allclose(numbers.blocks(lesson)["dense1.z"], predict(scaled), atol=1e-4)
    assert "model_rows_by_channel" in checks.keys(lesson)


@pytest.mark.parametrize("divisor", [1.0, 255.0, -255.0], ids=["by us", "by the model", "negated"])
def test_picture_files_are_brought_to_0_to_1_once(tmp_path, divisor):
    path, predict = colour_model(tmp_path, divisor)
    pixels = np.random.default_rng(0).integers(0, 256, (2, 4, 5, 3), np.uint8)
    for name, picture in zip("ab", pixels, strict=True):
        (tmp_path / "pictures" / name).mkdir(parents=True)
        Image.fromarray(picture).save(tmp_path / "pictures" / name / "one.png")
    lesson = lesson_from_model(path, data=tmp_path / "pictures")
    expected = predict(pixels.transpose(0, 3, 1, 2) / 255 * abs(divisor))
    np.testing.assert_allclose(numbers.blocks(lesson)["dense1.z"], expected, atol=1e-4)
    assert lesson.data.classes == ("a", "b")
