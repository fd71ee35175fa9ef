"""With labels and no --scale, a model gets its inputs as it was made to take them."""

import numpy as np
import pytest
from PIL import Image

from excelnn.sources.models import lesson_from_model
from tests import needs
from tests.maths import numbers
from tests.models import checks
from tests.models.graphs import draw, save

KERNEL = draw(4, 3)


def favoured(lesson):
    keys = [key for key in checks.keys(lesson) if key.startswith("model_favours_")]
    return keys[0].removeprefix("model_favours_") if keys else None


def lesson_for(folder, x, y, kernel=KERNEL, bias=0.0, ending="Identity", **flags):
    body = f"p = MatMul(x, w) z = Add(p, b) y = {ending}(z)"
    model = save(folder / "model.onnx", (x.shape[1],), body, w=kernel, b=bias)
    header = [*"abcd"[: x.shape[1]], "label"]
    table = checks.write_table(
        folder / "data.csv", header, [[*row, each] for row, each in zip(x, y, strict=True)]
    )
    return lesson_from_model(model, data=table, **flags)


def measurements(seed, count=100):
    """As they are, and prepared in each of the usual ways."""
    x = np.random.default_rng(seed).uniform([100, 0, 30, 0], [255, 40, 200, 255], (count, 4))
    return x, {None: x, "255": x / 255, "standard": (x - x.mean(0)) / x.std(0)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("way", [None, "255", "standard"])
@pytest.mark.parametrize("task", ["scores", "softmax", "amounts"])
def test_the_preparation_of_training_is_found(tmp_path, task, way, seed):
    x, prepared = measurements(seed)
    kernel = KERNEL[:, :1] if task == "amounts" else KERNEL
    bias = -(prepared[way] @ kernel).mean(0)
    z = prepared[way] @ kernel + bias
    noisy = z + np.random.default_rng(seed).normal(0, z.std() / 5, z.shape)
    y = noisy[:, 0] if task == "amounts" else noisy.argmax(1)
    lesson = lesson_for(tmp_path, x, y, kernel, bias, "Softmax" if task == "softmax" else "Identity")
    assert favoured(lesson) == way
    np.testing.assert_allclose(numbers.blocks(lesson)["dense1.z"], z, atol=1e-4)
    assert (f"model_trial_{'error' if task == 'amounts' else 'right'}" in checks.keys(lesson)) == bool(way)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("task", ["even classes", "one common class", "amounts"])
def test_labels_of_noise_change_nothing(tmp_path, task, seed):
    random, (x, _) = np.random.default_rng(seed), measurements(seed, 10 + 20 * seed)
    if task == "amounts":
        lesson = lesson_for(tmp_path, x, random.normal(size=len(x)), KERNEL[:, :1])
    else:  # divided by 255, the inputs are too weak against the bias, and every answer is the last class
        shares = [0.05, 0.05, 0.9] if task == "one common class" else None
        lesson = lesson_for(
            tmp_path, x, random.choice(3, len(x), p=shares), bias=[0.0, 0, 3], ending="Softmax"
        )
    assert favoured(lesson) is None and lesson.data.scaling is None


@pytest.mark.parametrize(
    ("count", "flags", "way"), [(20, {}, "standard"), (6, {}, None), (20, {"scale": "none"}, None)]
)
def test_it_takes_enough_samples_and_no_scale(tmp_path, count, flags, way):
    y = np.arange(count) % 2
    x = draw(count, 2) + 10 * (1 + y[:, np.newaxis])
    lesson = lesson_for(tmp_path, x, y, [[-3.0, 3], [0, 0]], ending="Softmax", **flags)
    assert favoured(lesson) == way
    assert numbers.blocks(lesson)["right"].mean() == (1 if way else 0.5)


def test_measurements_are_not_inverted_to_suit_swapped_labels(tmp_path):
    x = np.random.default_rng(0).uniform(0, 1, (100, 2))
    assert (
        favoured(lesson_for(tmp_path, x, (x[:, 0] < 0.5) * 1, [[0.0, 8], [0, 0]], [4.0, 0], "Softmax"))
        is None
    )


@pytest.mark.parametrize(
    ("paper", "ink", "way"), [(0, 255, None), (255, 0, "inverted"), (180, 116, "inverted")]
)
def test_dark_ink_for_a_model_of_light_ink(tmp_path, paper, ink, way):
    """Class n is a stroke along row n."""
    strokes = np.repeat(np.eye(4), 4, axis=1)
    body = "f = Flatten(x) p = MatMul(f, w) z = Add(p, b) y = Softmax(z)"
    model = save(tmp_path / "model.onnx", (1, 4, 4), body, w=strokes.T, b=[1.5, 0, 0, 0])
    y = np.repeat(range(4), 6)
    for number, row in enumerate(y):
        folder = tmp_path / "pictures" / str(row)
        folder.mkdir(parents=True, exist_ok=True)
        picture = np.where(strokes[row], ink, paper).reshape(4, 4).astype(np.uint8)
        Image.fromarray(picture).save(folder / f"{number}.png")
    lesson = lesson_from_model(model, data=tmp_path / "pictures")
    assert favoured(lesson) == way
    assert numbers.blocks(lesson)["right"].all()


@pytest.mark.parametrize("name", ["mnist-12.onnx", "tinymaix_mnist_fc.h5"])
def test_other_peoples_mnist_models_read_dark_ink(tmp_path, name):
    digits = np.loadtxt(needs.others_file("mnist_100.csv"), delimiter=",").astype(int)
    digits[:, :-1] = 255 - digits[:, :-1]
    np.savetxt(tmp_path / "dark.csv", digits, "%d", ",")
    lesson = lesson_from_model(needs.others_file(f"models/{name}"), data=tmp_path / "dark.csv")
    assert favoured(lesson) == "inverted"
    assert numbers.blocks(lesson)["right"].mean() > 0.8
