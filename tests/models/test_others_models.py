"""Models that other people made."""

import json

import numpy as np
import pytest

from excelnn.errors import ExcelnnError
from excelnn.sources.models import lesson_from_model
from tests import needs
from tests.maths import numbers
from tests.models import checks


def with_a_seven(name):
    return lesson_from_model(needs.others_file(f"models/{name}"), data=needs.others_file("models/seven.csv"))


@pytest.mark.parametrize(
    ("name", "block"), [("mnist-12.onnx", "dense1.z"), ("tinymaix_mnist_fc.h5", "output")]
)
def test_the_seven_gets_the_outputs_of_the_models_own_runtime(name, block):
    lesson = with_a_seven(name)
    expected = json.loads(needs.others_file("models/seven.json").read_text())[name]
    np.testing.assert_allclose(numbers.blocks(lesson)[block][0], expected, rtol=2e-5)
    assert (lesson.model.input, lesson.model.loss, lesson.train.epochs) == ((28, 28, 1), "cross_entropy", 0)
    assert lesson.data.samples.y.tolist() == [np.argmax(expected)]


def test_the_onnx_models_gradients_are_pytorchs():
    onnx, torch = needs.module("onnx"), needs.module("torch")
    lesson, functional = with_a_seven("mnist-12.onnx"), torch.nn.functional
    stored = {
        each.name: each for each in onnx.load(needs.others_file("models/mnist-12.onnx")).graph.initializer
    }
    weights = kernel1, bias1, kernel2, bias2, kernel3, bias3 = [
        torch.tensor(
            onnx.numpy_helper.to_array(stored[f"Parameter{number}"]).astype(float), requires_grad=True
        )
        for number in (5, 6, 87, 88, 193, 194)
    ]
    x = torch.tensor(lesson.data.samples.x).reshape(1, 1, 28, 28)
    x = functional.max_pool2d((functional.conv2d(x, kernel1, padding=2) + bias1).relu(), 2)
    x = functional.max_pool2d((functional.conv2d(x, kernel2, padding=2) + bias2).relu(), 3)
    loss = functional.cross_entropy(x.flatten(1) @ kernel3.reshape(256, 10) + bias3, torch.tensor([3]))

    orders = [(2, 3, 1, 0), (0, 1, 2), (2, 3, 1, 0), (0, 1, 2), (1, 2, 0, 3), (0, 1)]
    ours = checks.blocks(lesson, lesson.data.samples.x, np.array([3.0]))
    for name, gradient, order in zip(lesson.weights, torch.autograd.grad(loss, weights), orders, strict=True):
        numbers.assert_close(
            {name: ours[f"{name}_gradient"].ravel()}, {name: gradient.permute(order).numpy().ravel()}
        )


def test_the_keras_models_gradients_are_pytorchs():
    h5py, torch = needs.module("h5py"), needs.module("torch")
    lesson = with_a_seven("tinymaix_mnist_fc.h5")
    with h5py.File(needs.others_file("models/tinymaix_mnist_fc.h5")) as file:
        kernel, bias = (
            torch.tensor(file[f"model_weights/fc3/fc3/{part}:0"][()].astype(float), requires_grad=True)
            for part in ("kernel", "bias")
        )
    scores = torch.tensor(lesson.data.samples.x).flatten(1) @ kernel + bias
    torch.nn.functional.cross_entropy(scores, torch.tensor([3])).backward()
    numbers.assert_close(
        checks.blocks(lesson, lesson.data.samples.x, np.array([3.0])),
        {"fc3.kernel_gradient": kernel.grad[None].numpy(), "fc3.bias_gradient": bias.grad[None].numpy()},
    )


@pytest.mark.parametrize(
    "name", ["AvgPool2d", "Conv2d", "Conv2d_padding", "Conv2d_strided", "Linear", "MaxPool2d"]
)
def test_onnx_own_tests(name):
    onnx, folder = needs.module("onnx"), needs.others_file(f"onnx-tests/test_{name}")
    x, expected = (
        checks.channels_last(
            onnx.numpy_helper.to_array(onnx.load_tensor(folder / f"test_data_set_0/{each}_0.pb"))
        )
        for each in ("input", "output")
    )
    lesson = lesson_from_model(folder / "model.onnx")
    checks.assert_same_outputs(lesson, x, expected)
    assert ("model_flattened" in checks.keys(lesson)) == (name != "Linear")
    assert "model_softmax_added" not in checks.keys(lesson)
    assert (lesson.train is None) == ("Pool" in name)


@pytest.mark.parametrize(("name", "option"), [("dilated", r"dilations = \[2, 2\]"), ("groups", "group = 2")])
def test_onnx_own_tests_that_are_refused(name, option):
    with pytest.raises(ExcelnnError, match=rf"\(Conv\): {option} is not supported"):
        lesson_from_model(needs.others_file(f"onnx-tests/test_Conv2d_{name}/model.onnx"))
