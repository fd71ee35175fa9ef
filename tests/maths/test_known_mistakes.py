"""Mistakes that other implementations have shipped. Most of them still learn, so each has a test."""

import numpy as np
import pytest

from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.layers import Activation, AveragePool, Conv2D, Dense, Flatten, MaxPool
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from tests.maths import numbers


def with_deltas_of_one(layer, picture):
    """The layer's blocks when its weights, and all the deltas that reach it, are 1."""
    x = np.array(picture, float)[np.newaxis, ..., np.newaxis]
    layers = [layer.model_copy(update={"name": "it"}), Flatten(), Dense(units=1, use_bias=False)]
    model = Model(input=x.shape[1:], layers=layers, loss="mse")
    weights = {name: np.ones(shape) for name, shape in model.weight_shapes.items()}

    def blocks(target):
        return numbers.blocks(Lesson("", model, Train(), Data(Samples(x, target)), weights))

    # The squared error's slope is 1 where the output is a half above its target.
    return blocks(blocks(np.zeros((1, 1)))["output"] - 0.5)


def counting(side):
    return np.arange(side * side).reshape(side, side)


STRIDED = Conv2D(filters=1, kernel_size=3, strides=2)
WINDOWS_OVER = np.array([1, 1, 2, 1, 1, 0])
MISTAKES = {
    "a tie goes to the first maximum": (MaxPool(), [[0, 5], [5, 1]], "back", [[0, 1], [0, 0]]),
    "every window has a winner": (MaxPool(), counting(4), "back", np.isin(counting(4), [5, 7, 13, 15])),
    "overlapping windows add": (MaxPool(strides=1), np.pad([[1]], 1), "back", np.pad([[4]], 1)),
    "padding never wins": (MaxPool(padding="same"), [[-3, -2, -1]], "z", [-2, -1]),
    "padding is not averaged": (AveragePool(padding="same"), [[1, 3, 5]], "z", [2, 5]),
    "a kernel's gradient follows the stride": (
        STRIDED,
        counting(5),
        "kernel_gradient",
        24 + 4 * counting(5)[:3, :3],
    ),
    "cells past the last stride get nothing": (
        STRIDED,
        counting(6),
        "back",
        np.outer(WINDOWS_OVER, WINDOWS_OVER),
    ),
    "ReLU is shut at zero": (Activation(activation="relu"), [[-1, 0, 1]], "back", [0, 0, 1]),
}


@pytest.mark.parametrize(("layer", "picture", "part", "expected"), MISTAKES.values(), ids=MISTAKES)
def test_layer(layer, picture, part, expected):
    assert with_deltas_of_one(layer, picture)[f"it.{part}"].squeeze().tolist() == np.array(expected).tolist()


def test_the_backward_pass_uses_the_old_weights():
    model = Model(input=(1,), layers=[Dense(units=1, use_bias=False)] * 2, loss="mse")
    weights = {"dense1.kernel": np.array([[1.0]]), "dense2.kernel": np.array([[2.0]])}
    data = Data(Samples(np.ones((1, 1)), np.zeros((1, 1))))
    final = numbers.run(Lesson("", model, Train(learning_rate=0.1), data, weights)).final
    numbers.assert_close(numbers.named(final), {"dense1.kernel": [[0.2]], "dense2.kernel": [[1.6]]})


@pytest.mark.parametrize(
    ("loss", "activation", "kernel", "delta"),
    [
        ("cross_entropy", "softmax", [[2000, 0]], [1, -1]),
        ("binary_cross_entropy", "sigmoid", [[-2000]], [-1]),
    ],
)
def test_a_confidently_wrong_answer_keeps_its_loss_and_gradient(loss, activation, kernel, delta):
    model = Model(input=(1,), layers=[Dense(units=len(delta), activation=activation)], loss=loss)
    data = Data(Samples(np.ones((1, 1)), np.ones(1)))
    blocks = numbers.blocks(Lesson("", model, Train(), data, {"dense1.kernel": np.array(kernel, float)}))
    numbers.assert_close(blocks, {"loss": [2000], "dense1.delta": [delta]})
