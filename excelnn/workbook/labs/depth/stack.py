"""The stack unit by unit: the numbers on their way forward, and the slopes on the way back."""

from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, number_format
from excelnn.layout.page import Page
from excelnn.layout.shading import keep_legible
from excelnn.layout.theme import PANEL, STRONG, banner, colour
from excelnn.maths.activations import CellByCell
from excelnn.maths.blocks import Block
from excelnn.maths.network import Network
from excelnn.maths.stage import Stage
from excelnn.workbook.labs.depth.sizes import average_size
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages import verdict
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.grid import address
from excelnn.xlsx.live import Live, readable

_REACH = 4  # of the curve, on each side of 0
_ALONG = np.linspace(-_REACH, _REACH, 8 * _REACH + 1)
_NUDGE, _CHART = 0.01, 250
POINTS = len(_ALONG)


def hidden(network: Network) -> list[Stage]:
    """The layers before the last that have both weights and a bend."""
    return [stage for stage in network.stages[:-1] if stage.weights and "slope" in stage.blocks]


def _name(book: LessonBook, stage: Stage) -> str:
    weighted = book.network.weighted
    return (
        book.words("depth.layer", number=weighted.index(stage) + 1)
        if stage.weights
        else book.names.layer(stage)
    )


def stack(book: LessonBook, draft: PageDraft) -> Box:
    network = book.network

    def column(block: Block, name: str) -> Box:
        cells = Figure(draft, block).from_0_to_1().cells()
        return above(draft.cell(name, banner(block.role).but(shrink=True), [28], cells.width), cells)

    items: Items = [column(network.x, book.names.plain(network.x))]
    for stage in (*hidden(network), network.chain[-1]):
        items += ["→", column(stage.output, _name(book, stage))]
    return above(draft.line(*items), verdict.answer(book, draft) or space(), gap=24, centred=True)


def slopes(book: LessonBook, draft: PageDraft) -> Box:
    page, stages, rows = draft.page, hidden(book.network), [draft.cell_height]
    tallest = max(stage.output.size for stage in stages)

    def column(stage: Stage) -> Box:
        cells = Figure(draft, stage["slope"]).from_0_to_1().cells()
        delta = stage.deltas[stage.result]
        size = draft.cell(
            partial(average_size, page, delta, delta),
            PANEL.but(size=13, bold=True, align="center", shrink=True, number_format=number_format(6)),
            rows,
            1,
            lambda row, column: keep_legible(page.sheet, address(row, column), 6),
        )
        name = draft.caption("delta", _name(book, stage), 1, [26])
        return above(name, cells, space(rows * (tallest - stage.output.size)), space([6]), size)

    label, lead = STRONG.but(size=12, align="right"), draft.across(150)
    labels = above(
        space([26]),
        draft.cell(book.words("depth.slopes"), label, rows * tallest, lead),
        space([6]),
        draft.cell(book.words("depth.deltas"), label.but(shrink=True), rows, lead),
    )
    table = beside(labels, *map(column, stages))
    bend = _bend(book, draft, stages, max(table.width * 3 // 5, draft.across(400)))
    room = max(table.width - bend.width, draft.across(260))
    said = draft.cell(partial(_nudge, book, page, stages[0]), PANEL.but(size=15), bend.heights, room)
    return above(beside(bend, said), table, gap=8, centred=True)


def _nudge(book: LessonBook, page: Page, stage: Stage) -> Live:
    """One unit's steepness, measured."""
    function, z = stage.function, stage.result
    assert isinstance(function, CellByCell)
    raised = Block("raised", "forward", z.axes, z + _NUDGE)
    moved = Block("moved", "forward", z.axes, function.of(raised) - stage.output)
    rise = page.cell(moved, 0)
    return book.say(
        "depth.measured",
        sum=readable(page.cell(z, 0), 2),
        nudge=_NUDGE,
        rise=readable(rise, 4),
        steepness=readable(rise / _NUDGE, 2),
    )


def _bend(book: LessonBook, draft: PageDraft, stages: list[Stage], width: int) -> Box:
    """The first layer's activation, with a dot for each unit of the stack."""
    page, function = draft.page, stages[0].function
    assert isinstance(function, CellByCell)

    def traces() -> list[Trace]:
        z = draft.canvas.block_at(page.work_many(_ALONG))
        curve = page.area(Block("a", "forward", z.axes, function.of(z)))
        dots = [
            Trace(page.area(stage.result).all, page.area(stage.output).all, colour("delta"), 0, 7)
            for stage in stages
        ]
        return [Trace(page.area(z).all, curve.all, colour("forward")), *dots]

    # Both axes keep about one scale, or any bend would look steep.
    x = ChartAxis(book.words("depth.sum"), -_REACH, _REACH, step=1)
    return draft.chart(width, _CHART, x, ChartAxis(book.words("depth.output"), -1, 3, step=1), traces)
