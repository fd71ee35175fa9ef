"""Comparing a lesson that was read from a model with the framework that made the model."""

from dataclasses import replace

import numpy as np

from excelnn.lesson import Samples
from tests.maths import numbers


def keys(lesson):
    return {remark.key for remark in (*lesson.remarks, *lesson.data.remarks)}


def blocks(lesson, x, y=None):
    """The blocks for samples in our own layout. The answers are class 0, or zeros, unless given."""
    known = lesson.data.samples.y
    if y is None and known is not None:
        y = np.zeros((len(x), *known.shape[1:]))
    samples = Samples(np.asarray(x, float).reshape(-1, *lesson.model.input), y)
    return numbers.blocks(replace(lesson, data=replace(lesson.data, samples=samples)))


def channels_last(array):
    return np.moveaxis(array, 1, -1) if array.ndim == 4 else array


def assert_same_outputs(lesson, x, expected, tolerance=1e-5):
    """`x` and `expected` have their channels last. The model's own output is before any added ending."""
    added = keys(lesson) & {"model_softmax_added", "model_sigmoid_added"}
    found = blocks(lesson, x)[f"{lesson.model.layers[-1].name}.z" if added else "output"]
    found = np.log(found) if "model_log_softmax" in keys(lesson) else found
    np.testing.assert_allclose(found, np.reshape(expected, (len(x), -1)), rtol=tolerance, atol=tolerance)


def write_table(path, header, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in [header, *rows]))
    return path
