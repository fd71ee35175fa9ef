"""The decision map as a chart: a pale region for each class, and the samples on top as points."""

import math
from itertools import cycle

import numpy as np

from excelnn.layout.boxes import Box, above, shortened
from excelnn.layout.draft import PageDraft
from excelnn.maths.blocks import Mask
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.forward import MAP_SIDE, map_ticks
from excelnn.xlsx.charts import Axis, MarkerShape, Trace
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import Live, number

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
_MOST_POINTS = 1_000
# In pixels. Regions are tiled from square markers, which have a fixed size, so the plot needs one too.
_PLOT, _LEFT, _TOP, _BOTTOM, _LEGEND = 320, 80, 12, 60, 130


def class_map(book: LessonBook, draft: PageDraft) -> Box:
    columns, heights = draft.across(_LEFT + _PLOT + _LEGEND), draft.rows(_TOP + _PLOT + _BOTTOM)
    # Beside a grid of cells, the rows grow to the height of those.
    height = sum(max(each, draft.cell_height) for each in heights)
    width = columns * draft.cell_width
    extents = (_LEFT / width, _PLOT / width), (_TOP / height, _PLOT / height)
    x, y = (
        Axis(name, ticks[0], ticks[-1], step=2 * (ticks[1] - ticks[0]), extent=extent)
        for name, ticks, extent in zip(book.names.features, map_ticks(book).tolist(), extents, strict=True)
    )
    chart = draft.chart(columns, sum(heights), x, y, lambda: _traces(book, draft))
    level = Box(tuple(max(each, draft.cell_height) for each in heights), columns, chart.draw)
    return above(draft.caption("forward", book.words("map.regions"), columns), level)


def _traces(book: LessonBook, draft: PageDraft) -> list[Trace]:
    network, results, here = book.network, book.long["map"], draft.page.sheet.name
    low, high = map_ticks(book)[1, [0, -1]]
    off_the_chart = float(low - 10 * (high - low))

    def only(heights: Area, tests: list[str], holds: Mask) -> Live:
        """Each class is a series of all the points, in which those of other classes lie out of sight."""
        cells = heights.addresses(here)
        formulas = [
            f"IF({test},{cell},{number(off_the_chart)})" for test, cell in zip(tests, cells, strict=True)
        ]
        return draft.page.work_many(np.where(holds, heights.values, off_the_chart), formulas.copy).all

    guess, points = results[network.guess], results[network.sample]
    inner = np.pad(np.ones((MAP_SIDE - 2,) * 2, dtype=bool), 1).ravel()  # the outermost would hide the axes
    typed = book.typed[network.sample]
    count = min(typed.grid.shape[-1], _MOST_POINTS)
    across, up = (
        Area(typed.sheet, typed.top, typed.left + at, Grid((count,), down=0), typed.values[at, :count])
        for at in range(2)
    )
    tile, dot = math.ceil(_PLOT / (MAP_SIDE - 1) * 0.75), 11 if count <= 20 else 7
    regions, samples = [], []
    looks = zip(book.names.classes, cycle(_COLOURS), cycle(_SHAPES))
    for at, (name, (strong, pale), shape) in enumerate(looks):
        tests = [
            f"{cell}={at}" if kept else "0" for cell, kept in zip(guess.addresses(here), inner, strict=True)
        ]
        heights = only(points.row(1), tests, (guess.values == at) & inner)
        regions.append(Trace(points.row(0).all, heights, pale, 0, tile, shape="square"))
        heights = only(up, *_in_class(book, at, count, here))
        samples.append(
            Trace(across.all, heights, strong, 0, dot, shape=shape, rim="FFFFFF", legend=shortened(name, 16))
        )
    return [*regions, *samples]


def _in_class(book: LessonBook, at: int, count: int, here: str) -> tuple[list[str], Mask]:
    """For each sample, a test of whether it belongs to the class, and its result."""
    answers = book.typed[book.network.answer]
    cells, values = answers.addresses(here)[..., :count], answers.values[..., :count]
    if book.network.labelled:
        return [f"{cell}={at}" for cell in cells], values == at
    if len(values) == 1 and not at:  # a single target stands for class 1
        return [f"{cell}<=0.5" for cell in cells[0]], values[0] <= 0.5
    at = min(at, len(values) - 1)
    return [f"{cell}>0.5" for cell in cells[at]], values[at] > 0.5
