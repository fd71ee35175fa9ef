"""A lesson with every option of training."""

import numpy as np

from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train

ADJUSTABLE = ("momentum", "l2", "dropout", "activation")


def regularised(seed=0, l2=0.02, rate=0.25, activation="sigmoid", **train):
    """Five samples, and two held out."""
    layers = [
        {"type": "dense", "units": 4, "activation": activation, "l2": l2, "frozen": ["bias"]},
        {"type": "dropout", "rate": rate},
        {"type": "dense", "units": 1, "activation": "sigmoid", "l2": l2},
    ]
    model = Model(input=(2,), layers=layers, loss="half_squared_error")
    x, y = np.hsplit(np.random.default_rng(0).random((7, 3)).round(2), [2])
    data = Data(Samples(x[:5], y[:5]), held_out=Samples(x[5:], y[5:]))
    options = Train(**{"learning_rate": 0.3, "epochs": 3, "batch_size": 2, "shuffle": True} | train)
    return Lesson("Options", model, options, data, model.draw_weights(1), seed=seed)


def adjustable():
    """Built with all switched off."""
    return regularised(l2=0.0, rate=0.0, adjustable=ADJUSTABLE)


def long_run():
    """Its four live steps start in the middle of the second of three epochs."""
    return regularised(live_steps=4, momentum=0.5, adjustable=ADJUSTABLE)


def one_step():
    return regularised(epochs=0, adjustable=ADJUSTABLE)
