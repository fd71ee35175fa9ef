"""The decision map as a chart: a pale region for each class, and the samples on top as points."""

import math
from dataclasses import replace
from itertools import cycle

import numpy as np

from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import number_format
from excelnn.layout.frame import HEADER
from excelnn.maths.blocks import Expr, call, const
from excelnn.phrases import shortened
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.forward import map_ticks
from excelnn.workbook.pages.grids import CAPTION, whole_rows
from excelnn.workbook.size import MAP_SAMPLES, MAP_SIDE, MAP_TICKS
from excelnn.xlsx.charts import ChartAxis, MarkerShape, Trace, in_front
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import Live

# Strong and pale. The first two agree with the heat maps; with the shapes, they differ for 36 classes.
_COLOURS = [
    ("D55E00", "FDD9B5"),
    ("0065A8", "C3DEF3"),
    ("00875F", "C4EBD5"),
    ("A2438A", "EBCFE6"),
    ("B39700", "F8F1A8"),
    ("1F2933", "D9DEE4"),
    ("C4122F", "F9C6C9"),
    ("2BB3C0", "CDF3F5"),
    ("7A4B1E", "E3D2BD"),
]
_SHAPES: tuple[MarkerShape, ...] = ("circle", "diamond", "triangle", "square")
_POINTS_PER_PIXEL = 0.75
# In pixels. Regions are tiled from square markers, which have a fixed size, so the plot needs one too.
_LEAST_PLOT, _LEFT, _TOP, _BOTTOM, _LEGEND = 280, 80, 12, 60, 130


def class_map(book: LessonBook, draft: PageDraft, columns: int) -> Box:
    """As large as the screen and the `columns` allow. Its rows are a cell high, to suit a grid beside it."""
    heading = whole_rows(draft, CAPTION)
    rows = (draft.canvas.screen.height - HEADER) // draft.cell_height - len(heading)
    room = min(rows * draft.cell_height - _TOP - _BOTTOM, columns * draft.cell_width - _LEFT - _LEGEND)
    plot = max(_LEAST_PLOT, room)
    size = math.ceil((_TOP + plot + _BOTTOM) / draft.cell_height), draft.across(_LEFT + plot + _LEGEND)
    height, width = size[0] * draft.cell_height, size[1] * draft.cell_width
    extents = (_LEFT / width, plot / width), (_TOP / height, plot / height)

    # An axis is numbered at every second tick from its start, and 0 should be among those.
    ticks = map_ticks(book)
    steps = ticks[:, 1] - ticks[:, 0]
    odd = (ticks[:, 0] / steps).round() % 2
    lows, spans = ticks[:, 0] - odd * steps, MAP_TICKS - 1 + 2 * bool(odd.any())
    x, y = (
        _axis(name, _tidy(low), _tidy(low + spans * step), _tidy(2 * step), extent)
        for name, low, step, extent in zip(
            book.names.features, lows.tolist(), steps.tolist(), extents, strict=True
        )
    )

    tile = math.ceil(plot / spans / 2 * _POINTS_PER_PIXEL)
    chart = draft.chart_over(size, x, y, lambda: _traces(book, draft, tile))

    caption = draft.caption("forward", book.words("map.regions"), size[1], heading)
    return above(caption, replace(chart, heights=(draft.cell_height,) * size[0]))


def _tidy(value: float) -> float:
    """Or an axis would read 9.60000000000001."""
    return float(f"{value:.10g}")


def _axis(name: str, low: float, high: float, step: float, extent: tuple[float, float]) -> ChartAxis:
    """With the step's decimals. LibreOffice adds up the steps, and would print 4.4E-16 in place of 0."""
    places = len(np.format_float_positional(step, trim="-").partition(".")[2])
    return ChartAxis(name, low, high, number_format(places), step=step, extent=extent)


def _traces(book: LessonBook, draft: PageDraft, tile: int) -> list[Trace]:
    network, results, page = book.network, book.long["map"], draft.page
    low, high = map_ticks(book)[1, [0, -1]]

    def only(heights: Area, test: Expr) -> Live:
        """Each class is a series of all the points, in which those of other classes lie out of sight."""
        own = page.canvas.block_at(heights)
        return page.area(replace(own, expr=call("IF", test, own, float(low - 10 * (high - low))))).all

    guess, points = page.canvas.block_at(results[network.guess]), results[network.sample]
    inner = np.pad(np.ones((MAP_SIDE - 2,) * 2, dtype=bool), 1).ravel()  # the outermost would hide the axes
    typed = book.typed[network.sample]
    count = min(typed.grid.shape[-1], MAP_SAMPLES)
    across, up = (
        Area(typed.sheet, typed.top, typed.left + at, Grid((count,), down=0), typed.values[at, :count])
        for at in range(2)
    )
    dot = 14 if count <= 20 else 8
    regions, samples = [], []
    looks = zip(book.names.classes, cycle(_COLOURS), cycle(_SHAPES))
    for at, (name, (strong, pale), shape) in enumerate(looks):
        heights = only(points.row(1), call("=", guess, const(np.where(inner, at, -1))))
        regions.append(Trace(points.row(0).all, heights, pale, 0, tile, shape="square"))
        heights = only(up, _in_class(book, at, count))
        samples.append(
            Trace(across.all, heights, strong, 0, dot, shape=shape, rim="FFFFFF", legend=shortened(name, 16))
        )
    return in_front(samples, regions)


def _in_class(book: LessonBook, at: int, count: int) -> Expr:
    """For each of the first samples, whether it belongs to the class."""
    answers, some = book.canvas.block_at(book.typed[book.network.answer]), np.arange(count)
    if book.network.labelled:
        return call("=", answers.at(some), at)
    target = answers.at(min(at, answers.shape[0] - 1), some)
    # A single target stands for class 1.
    return call(">=", 0.5, target) if answers.shape[0] == 1 and not at else call(">", target, 0.5)
