"""What weights start as. These are Keras's."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats

StartName = Literal["glorot_uniform", "glorot_normal", "he_uniform", "he_normal", "zeros"]
TableStartName = Literal["uniform", StartName]  # of words or positions
_CUT_SPREAD = 0.87962566103423978  # of a standard normal that is cut off at ±2


def zeros(random: np.random.Generator, shape: Shape) -> Floats:
    return np.zeros(shape)


def ones(random: np.random.Generator, shape: Shape) -> Floats:
    return np.ones(shape)


def small(random: np.random.Generator, shape: Shape) -> Floats:
    return random.uniform(-0.05, 0.05, shape)


def orthogonal(random: np.random.Generator, shape: Shape) -> Floats:
    """Rows of length 1 at right angles, so that a memory at first neither fades nor grows."""
    columns, triangle = np.linalg.qr(random.standard_normal(shape[::-1]))
    return np.asarray((columns * np.sign(np.diag(triangle))).T)


def _both_ways(shape: Shape) -> int:
    *window, inputs, outputs = shape
    return math.prod(window) * (inputs + outputs)


def _inward(shape: Shape) -> int:
    return math.prod(shape[:-1])


def _uniform(connections: Callable[[Shape], int], random: np.random.Generator, shape: Shape) -> Floats:
    """With a variance of 2 ÷ the connections, as `_normal` has."""
    bound = math.sqrt(6 / connections(shape))
    return random.uniform(-bound, bound, shape)


def _normal(connections: Callable[[Shape], int], random: np.random.Generator, shape: Shape) -> Floats:
    drawn = random.standard_normal(shape)
    while (far := np.abs(drawn) > 2).any():
        drawn[far] = random.standard_normal(far.sum())
    return drawn * math.sqrt(2 / connections(shape)) / _CUT_SPREAD


glorot = partial(_uniform, _both_ways)
STARTS: dict[str, Callable[..., Floats]] = {
    "uniform": small,
    "zeros": zeros,
    "glorot_uniform": glorot,
    "glorot_normal": partial(_normal, _both_ways),
    "he_uniform": partial(_uniform, _inward),
    "he_normal": partial(_normal, _inward),
}
