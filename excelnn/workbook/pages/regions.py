"""The decision map: what a network with two inputs answers at every point of the plane."""

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.contents import Computed
from excelnn.layout.draft import PageDraft
from excelnn.layout.shading import look
from excelnn.layout.theme import SMALL, THEME
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.forward import MAP_SIDE, MAP_TICKS, map_ticks
from excelnn.workbook.pages.class_map import class_map
from excelnn.workbook.pages.grids import grid_figure
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import AND, OR, ROUND, Live, function
from excelnn.xlsx.sheet import Formulas

_MOST_UNITS, _MOST_MARKS = 3, 12
_MARKED = look(THEME.text, "FFFFFF", framed=True)


def regions(book: LessonBook, draft: PageDraft) -> Box:
    network, words, results = book.network, book.words, book.long["map"]
    hidden = network.stages[0].output
    units = range(hidden.size) if len(network.stages) > 1 and hidden.size <= _MOST_UNITS else ()
    maps = [
        _map(book, draft, results[hidden].row(unit), words("map.unit", number=unit + 1)) for unit in units
    ]
    if not network.classifies or (not maps and network.output.size <= 2):
        name, last = book.names.outputs[-1], results[network.verdict[0]].row(network.output.size - 1)
        caption = words("map.chance" if network.classifies else "map.output", name=name)
        maps.append(_map(book, draft, last, caption, 0.5 * network.classifies))
    if not network.classifies:
        return _with_axes(book, draft, maps)
    chart = class_map(book, draft)
    return draft.line(_with_axes(book, draft, maps), "→", chart, may_wrap=True) if maps else chart


def _with_axes(book: LessonBook, draft: PageDraft, maps: list[Box]) -> Box:
    first, second = book.names.features
    ticks = draft.labels([f"{tick:.4g}" for tick in map_ticks(book)[1][::-1]])
    left = above(draft.cell(f"↑ {second}", SMALL.but(wrap=True), draft.caption_rows, ticks.width), ticks)
    items = [item for box in maps for item in ("", box)][1:]
    body = beside(left, draft.line(*items))
    return above(body, draft.cell(f"{first} →", SMALL.but(size=13), [22], body.width))


def _map(book: LessonBook, draft: PageDraft, row: Area, caption: str, middle: float = 0) -> Box:
    ticks, on_ticks = map_ticks(book), np.arange(MAP_SIDE**2).reshape(MAP_SIDE, -1)[::2, ::2]

    def copies(area: Area) -> Formulas:
        shown = draft.page.shown[area]
        shown.middle = middle
        samples = book.typed[book.network.sample]
        if (count := samples.grid.shape[-1]) <= _MOST_MARKS:

            def tick(feature: int, sample: int) -> Live:
                low, second = ticks[feature][:2]
                return draft.page.work(ROUND((samples.cell(feature, sample) - low) / (second - low), 0))

            column, down = function("COLUMN", 0) - area.left, area.top + MAP_TICKS - 1 - function("ROW", 0)
            shown.lights.append(
                (
                    OR(*(AND(column.equals(tick(0, at)), down.equals(tick(1, at))) for at in range(count))),
                    _MARKED,
                )
            )
        return row.addresses(area.sheet)[on_ticks].ravel().tolist

    figure = grid_figure(draft, "map", caption, Computed(copies, values=row.values[on_ticks]))
    figure = figure.styled(decimals=1 if np.abs(row.values).max() < 100 else 0)
    style = SMALL.but(shrink=True, valign="top")
    return above(
        figure.box(),
        beside(
            *(
                draft.cell(f"{tick:.4g}" if at % 2 else None, style, [20], 1)
                for at, tick in enumerate(ticks[0])
            )
        ),
    )
