"""Filling the gaps among the inputs with each column's usual value."""

import numpy as np

from excelnn.lesson import Category
from excelnn.maths.blocks import Floats


def fill_gaps(x: Floats, known: Floats, categories: tuple[Category, ...]) -> None:
    """In place, with the median or the commonest word of the `known` samples, if those have any."""
    x, known = x.reshape(len(x), -1), known.reshape(len(known), -1)
    gaps, spans = np.isnan(x), {each.first: len(each.words) for each in categories}
    within = {first + at for first, width in spans.items() for at in range(1, width)}
    for at in set(np.flatnonzero(gaps.any(0)).tolist()) - within:
        inputs = slice(at, at + spans.get(at, 1))
        if len(given := known[~np.isnan(known[:, at]), inputs]):
            commonest = np.arange(given.shape[1]) == given.sum(0).argmax()
            x[gaps[:, at], inputs] = commonest if at in spans else np.median(given)
