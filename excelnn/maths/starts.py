"""What weights start as. These are Keras's."""

import math

import numpy as np

from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats


def zeros(random: np.random.Generator, shape: Shape) -> Floats:
    return np.zeros(shape)


def ones(random: np.random.Generator, shape: Shape) -> Floats:
    return np.ones(shape)


def glorot(random: np.random.Generator, shape: Shape) -> Floats:
    *window, inputs, outputs = shape
    bound = math.sqrt(6 / (math.prod(window) * (inputs + outputs)))
    return random.uniform(-bound, bound, shape)
