"""What cannot be built or trained is refused with the place and the remedy."""

import re
import tracemalloc

import numpy as np
import pytest

from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.layers import Conv2D, Dense, Flatten, GlobalAveragePool, MaxPool
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from tests.maths import numbers

PICTURE, END = (5, 4, 1), [Flatten(), Dense(units=2)]
IMPOSSIBLE = {
    "kernel too large": (
        PICTURE,
        [Conv2D(filters=1, kernel_size=5), *END],
        None,
        "conv1.*5×4×1.*5×5.*smaller",
    ),
    "pooled away": (PICTURE, [MaxPool()] * 3 + END, None, "max_pool3.*1×1×1.*2×2.*smaller"),
    "dense on a map": (PICTURE, [Dense(units=2)], None, "dense1.*5×4×1.*flatten"),
    "convolution on a list": ((3,), [Conv2D(filters=1, kernel_size=1)], None, "conv1.* 3,.*three numbers"),
    "pool after flatten": (PICTURE, [Flatten(), GlobalAveragePool()], None, "pool1.* 20,.*before flatten"),
    "ends in a map": (PICTURE, [MaxPool()], None, "max_pool1.*2×2×1.*flatten"),
    "no channels": ((5, 4), [Conv2D(filters=1, kernel_size=1), *END], None, "5×4.*rows × columns × channels"),
    "too many axes": ((5, 4, 3, 2), END, None, r"\[5, 4, 3, 2\].*rows, columns, channels"),
    "loss without its activation": (PICTURE, END, "cross_entropy", "softmax.*dense1.*mse"),
    "softmax of one": ((3,), [Dense(units=1, activation="softmax")], None, "dense1.*1 unit.*sigmoid"),
    "one name twice": ((3,), [Dense(units=1, name="a")] * 2, None, "named a.*Rename"),
}


@pytest.mark.parametrize(("shape", "layers", "loss", "message"), IMPOSSIBLE.values(), ids=IMPOSSIBLE)
def test_impossible_networks(shape, layers, loss, message):
    with pytest.raises(ExcelnnError, match=message):
        Model(input=shape, layers=layers, loss=loss)


def one_weight(train, samples=1):
    model = Model(input=(1,), layers=[Dense(units=1, use_bias=False)], loss="mse")
    data = Data(Samples(np.ones((samples, 1)), np.zeros((samples, 1))))
    return Lesson("", model, train, data, {"dense1.kernel": np.ones((1, 1))})


PADDED = Conv2D(filters=1, kernel_size=1, strides=10**9, padding=((10**9, 0), (0, 0)))
TOO_MUCH = {
    "filters": lambda: Model(input=PICTURE, layers=[Conv2D(filters=10**6, kernel_size=2), *END]),
    "picture": lambda: Model(input=(10**5, 10**5, 3), layers=END),
    "features": lambda: Model(input=(10**12,), layers=END),
    "padding": lambda: Model(input=PICTURE, layers=[PADDED, *END]),
    "window": lambda: Model(input=PICTURE, layers=[MaxPool(pool_size=10**5, padding="same"), *END]),
    "layers": lambda: Model(input=(1,), layers=[Dense(units=1)] * 100),
    "epochs": lambda: Train(epochs=10**9),
    "steps": lambda: one_weight(Train(epochs=20_000), samples=50_000),
}


@pytest.mark.parametrize("make", TOO_MUCH.values(), ids=TOO_MUCH)
def test_limits_refuse_before_allocating(make):
    tracemalloc.start()
    try:
        with pytest.raises(ExcelnnError, match=r"[\d,]+, and the limit is [\d,]+\. \w"):
            make()
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("keep", [None, ()])
@pytest.mark.parametrize("epochs", [40, 400])
def test_divergence_names_its_step(keep, epochs):
    # Each step multiplies the weight by 1 − 2 × 1000: it has grown a millionfold at step 2.
    with pytest.raises(ExcelnnError, match=r"Lower train\.learning_rate") as refusal:
        numbers.run(one_weight(Train(learning_rate=1000.0, epochs=epochs)), keep=keep)
    assert 2 <= int(re.search(r"step (\d+)", str(refusal.value))[1]) <= min(epochs, 8)


def test_a_run_that_explodes_without_overflowing_is_refused():
    with pytest.raises(ExcelnnError, match="diverged by step 6"):
        numbers.run(one_weight(Train(learning_rate=10.0, epochs=6)))


def test_softmax_over_channels_is_limited_too():
    layers = [
        {"type": "conv2d", "filters": 260, "kernel_size": 1, "activation": "softmax"},
        {"type": "flatten"},
    ]
    with pytest.raises(ExcelnnError, match="Classes in conv1: 260"):
        Model(input=(1, 1, 1), layers=layers)
