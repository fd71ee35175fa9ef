"""Lessons such as a teacher's own table gives."""

from dataclasses import replace

import numpy as np

from excelnn.lesson import Category, Data, Lesson, Samples, Scaling, Unit
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from tests.books import cell, record_of

DISTRICTS = ("north", "old town", "A*")


def dense(inputs, outputs, activation, loss):
    layers = [
        {"type": "dense", "units": 4, "activation": "tanh"},
        {"type": "dense", "units": outputs, "activation": activation},
    ]
    return Model(input=(inputs,), layers=layers, loss=loss)


def houses(epochs=8, **train):
    """Prices in dollars, from an area, a district and an age: 16 to train on, and 8 held out."""
    random = np.random.default_rng(0)
    area, age, district = random.integers(40, 200, 24), random.integers(1, 60, 24), np.arange(24) % 3
    x = np.column_stack([area, np.eye(3)[district], age]).astype(float)
    y = (3_000.0 * area + 40_000 * district - 900 * age + 100_000)[:, np.newaxis]
    data = Data(
        Samples(x[:16], y[:16]),
        Samples(x[16:], y[16:]),
        Scaling(np.array([120.0, 0, 0, 0, 30]), np.array([45.0, 1, 1, 1, 17])),
        features=("area", *(f"district: {name}" for name in DISTRICTS), "age"),
        outputs=("price",),
        categories=(Category("district", DISTRICTS, 1),),
        target_scaling=Scaling(np.array([480_000.0]), np.array([140_000.0])),
        units=(Unit(before="$"),),
    )
    model, options = dense(5, 1, "linear", "mse"), {"learning_rate": 0.1, "batch_size": 4} | train
    return Lesson("Houses", model, Train(epochs=epochs, **options), data, model.draw_weights(0))


def flowers(classes=("<=5", "A*", "A"), count=30, **train):
    """Three clouds of points in a plane, the second twice as common. A fifth is held out."""
    y = np.array([0.0, 1, 2, 1])[np.arange(count) % 4]
    centres = np.array([[-1, -1], [1, -1], [0, 1]])[y.astype(int)]
    x, cut = (centres + np.random.default_rng(1).normal(0, 0.4, (count, 2))).round(2), count * 4 // 5
    data = Data(
        Samples(x[:cut], y[:cut]), Samples(x[cut:], y[cut:]), classes=classes, features=("length", "width")
    )
    model = dense(2, 3, "softmax", "cross_entropy")
    options = {"learning_rate": 0.3, "epochs": 4, "batch_size": 4} | train
    return Lesson("Flowers", model, Train(**options), data, model.draw_weights(0))


def as_saved_model(lesson):
    """With labelled data, and no training."""
    return replace(lesson, train=Train(epochs=0), data=replace(lesson.data, held_out=None))


def drop_down(path, sample, sheet=None, word=None):
    """A sample's cell in the first list of words, or in the first on that sheet that has this word."""
    places = [
        place
        for place, allowed in record_of(path).inputs
        if allowed.words and sheet in (None, place.sheet) and word in (None, *allowed.words)
    ]
    return cell(places[0], sample)
