"""The lines of charts, from points that are kept in a page's hidden column."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from excelnn.layout.page import Page
from excelnn.layout.theme import THEME, colour
from excelnn.maths.blocks import Floats
from excelnn.xlsx.charts import Trace
from excelnn.xlsx.live import MAX, Live, function
from excelnn.xlsx.sheet import Content

Point = tuple[Live, Live]
AnyPoint = Sequence[Live | float]


def line(page: Page, points: Sequence[AnyPoint], shade: str, width: float = 2.5, **look: Any) -> Trace:
    x, y = (page.work_list(along).all for along in zip(*points, strict=True))
    return Trace(x, y, shade, width, **look)


def marker(
    page: Page, point: AnyPoint, shade: str = THEME.text, size: int = 11, name: Content = None, **look: Any
) -> Trace:
    """Unless told otherwise, its name stands above it."""
    x, y = map(page.work, point)
    return replace(Trace(x, y, shade, 0, size, page.work(name) if name else None, 12, "t"), **look)


def graph(page: Page, x: Floats, y: Floats) -> Trace:
    """Of a function, in fixed numbers."""
    return line(page, np.transpose([x, y]).round(4).tolist(), colour("forward"))


def arrow_length(page: Page, arrow: Sequence[Live]) -> Live:
    """Never 0, so that one can divide by it."""
    squares = arrow[0] * arrow[0] + arrow[1] * arrow[1]
    return page.work(MAX(function("SQRT", math.sqrt(squares.value), squares), 1e-99))
