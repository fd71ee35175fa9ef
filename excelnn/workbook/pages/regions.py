"""The decision map: what a network with two inputs answers at every point of the plane."""

from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.choice import Coordinate
from excelnn.layout.contents import Computed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import decimals
from excelnn.layout.lighting import on_cell
from excelnn.layout.shading import CHOSEN
from excelnn.layout.theme import SMALL, THEME
from excelnn.phrases import shortened
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.forward import map_ticks
from excelnn.workbook.pages.class_map import class_map
from excelnn.workbook.pages.grids import CAPTION, grid_figure, whole_rows
from excelnn.workbook.size import MAP_SIDE, MAP_TICKS
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import OR, ROUND, Live, live, rounded
from excelnn.xlsx.sheet import Formulas

_MOST_UNITS, _MOST_MARKS = 3, 12


def regions(book: LessonBook, draft: PageDraft) -> Box:
    network, words, results = book.network, book.words, book.long["map"]
    hidden = network.stages[0].output
    units = range(hidden.size) if len(network.stages) > 1 and hidden.size <= _MOST_UNITS else ()
    # Beside the chart, the units' maps are small, and show their borders by colour alone.
    unit_map = partial(_map, book, draft, numbers=not network.classifies)
    maps = [unit_map(results[hidden].row(unit), words("map.unit", number=unit + 1)) for unit in units]
    if not network.classifies or (not maps and network.output.size <= 2):
        name, last = book.names.outputs[-1], results[network.verdict[0]].row(network.output.size - 1)
        caption = words("map.chance" if network.classifies else "map.output", name=name)
        usual = 0.5 if network.classifies else float(np.mean(last.values))
        maps.append(_map(book, draft, last, caption, usual))
    if not maps:
        return class_map(book, draft, draft.columns)
    deep = 2 if network.classifies else 1
    stacks = [_with_axes(book, draft, maps[at : at + deep], at == 0) for at in range(0, len(maps), deep)]
    grids = draft.line(*[item for box in stacks for item in ("", box)][1:])
    draft.tallest_map, draft.above_pictures = len(stacks[0].heights), 0  # all of it must be in view
    if not network.classifies:
        return grids
    chart = class_map(book, draft, draft.columns - grids.width - draft.across(26))
    return draft.line(grids, "→", replace(chart, operator_rows=((0, len(grids.heights)),)))


def _with_axes(book: LessonBook, draft: PageDraft, maps: list[Box], leftmost: bool) -> Box:
    """Maps above one another. Every other tick is numbered."""
    (first, second), row = book.names.features, [draft.cell_height]
    across, up = (
        [f"{tick:.4g}" if at % 2 else "" for at, tick in enumerate(each)] for each in map_ticks(book)
    )
    style = SMALL.but(size=11 if draft.cell_height > 20 else 9, colour=THEME.text, shrink=True)
    # A number stands under its own cell, and runs on into the empty ones beside it.
    ticks = beside(*(draft.cell(text or None, style.but(shrink=False), row, 1) for text in across))
    body = above(*maps, ticks, draft.cell(f"{first} →", style, row, MAP_TICKS))
    if not leftmost:
        return body
    width = max(draft.fitting(text, style.but(align="right")) for text in (*up, shortened(f"↑ {second}", 12)))
    side = above(
        draft.cell(f"↑ {second}", style, whole_rows(draft, CAPTION), width),
        *(draft.cell(text or None, style.but(align="right"), row, width) for text in up[::-1]),
    )
    return beside(above(*[side] * len(maps)), body)


def _map(
    book: LessonBook, draft: PageDraft, row: Area, caption: str, middle: float = 0, *, numbers: bool = True
) -> Box:
    # A square cell holds three digits.
    unit = 1000 ** int(np.log10(max(largest := np.abs(row.values).max(), 1)) // 3)
    caption, largest = caption if unit == 1 else f"{caption} (× {unit})", largest / unit
    places = 4 if not numbers else 0 if largest >= 10 else decimals(largest, digits=1, least=1)
    ticks, on_ticks = map_ticks(book), np.arange(MAP_SIDE**2).reshape(MAP_SIDE, -1)[::2, ::2]

    def copies(area: Area) -> Formulas:
        shown = draft.page.shown[area]
        shown.middle = middle / unit
        samples = book.typed[book.network.sample]
        if (count := samples.grid.shape[-1]) <= _MOST_MARKS:

            def tick(feature: int, sample: int) -> Live:
                low, second = ticks[feature][:2]
                return draft.page.work(ROUND((samples.cell(feature, sample) - low) / (second - low), 0))

            cells: list[list[Coordinate]] = [
                [MAP_TICKS - 1 - tick(1, at), tick(0, at)] for at in range(count)
            ]
            shown.lights.append((OR(*(on_cell(draft.page, area, cell) for cell in cells)), CHOSEN))
        per = f"/{unit}" * (unit > 1)
        return lambda: [
            f"ROUND(ROUND({cell}{per},10),{places})" for cell in row.addresses(area.sheet)[on_ticks].flat
        ]

    # Rounded, or a cell near a border would read 3E-02.
    values = np.vectorize(lambda value: rounded(live(value), places).value)(row.values[on_ticks] / unit)
    cells = (
        grid_figure(draft, "map", caption, Computed(copies, values=values))
        .styled(decimals=places, numbers=numbers)
        .cells()
    )
    return above(draft.caption("forward", caption, cells.width, whole_rows(draft, CAPTION)), cells)
