"""Lessons to build, and finding a workbook's cells through its record."""

from dataclasses import replace

import numpy as np

from excelnn.lesson import Data, Lesson, Samples, Scaling
from excelnn.maths.layers import Conv2D, Dense, Flatten, MaxPool
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.readback.book import read_record
from excelnn.readback.cells import numbers, stored
from excelnn.record import SHEET
from tests.strategies import Dice, random_lesson


def record_of(path):
    return read_record(path, stored(path, only=SHEET))


def cell(place, *index):
    """One cell of a place, by its index in the array."""
    return place.region[index].cells()[0]


def read(cells, place):
    region = place.region
    return numbers(np.asarray(cells[region.sheet][region.rows, region.columns], dtype=object))


def final_weights(cells, record):
    return {name: read(cells, record.long["steps"][name])[..., -1] for name in record.model.weight_shapes}


def small_cnn(names=("", ""), **train):
    """Five pictures, and two held out."""
    layers = [
        Conv2D(filters=2, kernel_size=2, activation="relu", name=names[0]),
        MaxPool(),
        Flatten(),
        Dense(units=2, activation="softmax", name=names[1]),
    ]
    model = Model(input=(5, 5, 1), layers=layers, loss="cross_entropy")
    x, y = np.random.default_rng(0).random((7, 5, 5, 1)).round(2), np.arange(7.0) % 2
    data = Data(Samples(x[:5], y[:5]), held_out=Samples(x[5:], y[5:]))
    options = Train(**{"learning_rate": 0.1, "epochs": 2} | train)
    return Lesson("Small", model, options, data, model.draw_weights(1))


def adam_tail():
    """Its five live steps start in the middle of the second of three epochs."""
    return small_cnn(optimizer="adam", learning_rate=0.02, epochs=3, batch_size=2, live_steps=5)


def any_lesson(seed, make=random_lesson):
    """A random lesson, now and then with a live tail, held-out samples, no training or no answers."""
    lesson, dice = make(seed), Dice(seed + 1)
    samples = lesson.data.samples
    if dice.flip(0.4):
        x = samples.x[::-1, ::-1] if lesson.model.vocabulary else samples.x[::-1] / 2
        answers = samples.y[::-1] if dice.flip(0.8) else None
        lesson = replace(lesson, data=replace(lesson.data, held_out=Samples(x, answers)))

    def trained(**options):
        return replace(lesson, train=lesson.train.model_copy(update=options))

    def unanswered(model):
        held_out = lesson.data.held_out and Samples(lesson.data.held_out.x, None)
        data = replace(lesson.data, samples=Samples(samples.x, None), held_out=held_out)
        return replace(lesson, model=model, train=None, data=data)

    return dice.pick(
        lesson,
        lesson,
        trained(live_steps=dice.between(1, 4)),
        trained(live_steps=dice.between(1, 4)),
        trained(epochs=0),
        replace(lesson, train=None),
        unanswered(lesson.model),
        unanswered(lesson.model.model_copy(update={"loss": None})),
    )


def around(layer, shape, seed=0):
    """A lesson in which this layer comes first. Its numbers are never round, so that there are no ties."""
    random = np.random.default_rng(seed)
    loss, ending = [("mse", "tanh"), ("cross_entropy", "softmax"), ("binary_cross_entropy", "sigmoid")][
        seed % 3
    ]
    model = Model(input=shape, layers=[layer, Flatten(), Dense(units=2, activation=ending)], loss=loss)
    weights = {name: random.uniform(-1, 1, each) for name, each in model.weight_shapes.items()}
    x = random.uniform(-1, 1, (3, *shape))
    data = Data(
        Samples(np.floor(abs(x) * model.vocabulary) if model.vocabulary else x, np.array([0.0, 1, 1]))
    )
    return Lesson("One layer", model, Train(learning_rate=0.1, epochs=2), data, weights)


def averaging():
    """Scaling, both average pools, and batches."""
    layers = [
        {"type": "conv2d", "filters": 2, "kernel_size": 2, "activation": "tanh"},
        {"type": "average_pool"},
        {"type": "global_average_pool"},
        {"type": "dense", "units": 2},
        {"type": "flatten"},
        {"type": "activation", "activation": "softmax"},
    ]
    model = Model(input=(5, 5, 1), layers=layers, loss="cross_entropy")
    data = replace(small_cnn().data, scaling=Scaling(np.array([0.25]), np.array([0.5])))
    return Lesson("Averaging", model, Train(epochs=1, batch_size=3), data, model.draw_weights(2))
