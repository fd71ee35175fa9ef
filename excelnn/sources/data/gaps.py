"""Filling the gaps among the inputs with each column's usual value."""

import numpy as np
from numpy.typing import NDArray

from excelnn.lesson import Category
from excelnn.maths.blocks import Floats


def fill_gaps(
    x: Floats, gaps: NDArray[np.bool_], categories: tuple[Category, ...], known: NDArray[np.intp]
) -> None:
    """In place, with the median or the commonest word of the `known` rows, if those have any."""
    spans = {each.first: len(each.words) for each in categories}
    within = {first + at for first, width in spans.items() for at in range(1, width)}
    for at in set(np.flatnonzero(gaps.any(0)).tolist()) - within:
        rows = known[~gaps[known, at]]
        if not len(rows):
            continue
        if width := spans.get(at):
            x[gaps[:, at], at : at + width] = np.arange(width) == x[rows, at : at + width].sum(0).argmax()
        else:
            x[gaps[:, at], at] = np.median(x[rows, at])
