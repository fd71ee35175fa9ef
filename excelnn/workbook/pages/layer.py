"""A section's page: one idea of a step, forward or backward, from the equations of its blocks."""

from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, tiled
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.lighting import within
from excelnn.layout.page import Page
from excelnn.layout.shading import DOTTED, DOTTED_FEEDS, ON_INK, look
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import PANEL, PLAIN, THEME, colour
from excelnn.layout.timed_spotlight import spotlight_on
from excelnn.layout.times import side_by_side
from excelnn.layout.traces import line, marker
from excelnn.layout.working import lines
from excelnn.maths.activations import CellByCell
from excelnn.maths.blocks import Block, Ref, const
from excelnn.maths.layers.conv import way_back_parts
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages import verdict
from excelnn.workbook.pages.measure import measurement
from excelnn.workbook.sections import Section
from excelnn.workbook.size import SMALL_PICTURE
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import AND, IF, OR, Live, by_sign, function, live, readable

_SPELLED_OUT = 3  # outputs, few enough for a sentence on each
_NARROW = 12  # columns of figures, beside which a curve has room
_FOR_A_LINE = 3  # columns of words
_REACH = 4  # of an activation's curve, on each side of 0


def _figures(book: LessonBook, section: Section, draft: PageDraft, beneath: dict[Block, Box]) -> Box:
    stage = section.stages[0]
    back = way_back_parts(stage)

    def show(block: Block) -> Figure:
        given = section.lit.role == "forward" and block in (*stage.weights, *stage.dice)
        figure = book.weight(draft, block) if given else Figure(draft, block)
        if back and block is back.bordered:
            figure = replace(figure, placed=partial(_dot_the_border, draft.page, block))
        if key := stage.layer.captions(stage).get(block):
            figure = figure.captioned(book.words(key))
        return figure.styled(windows=stage.layer.windows_in(stage, block))

    if section.is_over_time:
        return side_by_side(draft, stage, section.blocks, show)
    return draft.flow(*lines(draft, section.blocks, show, beneath))


def _dot_the_border(page: Page, block: Block, area: Area) -> None:
    """So that it differs from the 0s within. The spotlight's outlines come first."""
    assert isinstance(block.expr, Ref)
    inner = np.argwhere(np.broadcast_to(block.expr.inside, block.shape))
    outside = function("NOT", False, within(page, area, inner.min(0).tolist(), inner.max(0).tolist()))

    def add() -> None:
        lights = page.shown[area].lights
        lit = [(AND(OR(*(each for each, _ in lights)), outside), DOTTED_FEEDS)] if lights else []
        lights[:] = [*lit, *lights, (outside, DOTTED)]

    page.canvas.later(add)


def forward(book: LessonBook, section: Section, draft: PageDraft) -> Box:
    stage, body = section.stages[0], _figures(book, section, draft, {})
    if section.lit.is_copy:
        return body
    spotlight, activates = spotlight_on(draft.page, stage, section.lit), section.lit is not stage.result
    function = stage.function if activates else None
    if isinstance(function, CellByCell) and body.width <= _NARROW:
        body = draft.flow(body, _curve(draft, function, stage.result, spotlight, draft.across(290)))
    if activates and section.lit is book.network.output and (answer := verdict.answer(book, draft)):
        body = (
            draft.flow(body, answer)
            if section.lit.size > verdict.FEW_BARS
            else above(body, answer, gap=14, centred=True)
        )
    return draft.under(spotlight.panel(draft), body)


def _curve(draft: PageDraft, function: CellByCell, z: Block, spotlight: Spotlight, width: int) -> Box:
    """The function, with a dot at the spotlight's cell."""
    page, a, along = draft.page, spotlight.block, np.linspace(-_REACH, _REACH, 8 * _REACH + 1).tolist()

    def traces() -> list[Trace]:
        curve = [(x, spotlight.value(function.of(const(x)), ())) for x in along]
        here = [page.cell(block, *spotlight.choice.at) for block in (z, a)]
        return [line(page, curve, colour("forward")), marker(page, here)]

    return draft.chart(
        width, 230, ChartAxis(draft.names.caption(z)), ChartAxis(draft.names.caption(a)), traces
    )


def backward(book: LessonBook, section: Section, draft: PageDraft) -> Box:
    """First the measurement, then the rule that saves us from measuring."""
    spotlight = spotlight_on(draft.page, section.stages[0], section.lit)
    body = _figures(book, section, draft, _kernel(section, spotlight, draft))
    if section.lit is book.network.scoring.delta:
        body = _with_readings(book, draft, body)
    label = book.words("measure.rule_title") if section.nudges else ""
    top = above(measurement(book, section.nudges, spotlight, draft), spotlight.sum(draft, label), gap=3)
    return draft.under(top, body)


def _kernel(section: Section, spotlight: Spotlight, draft: PageDraft) -> dict[Block, Box]:
    """Under a small grey picture: the kernel that holds the spotlight's weight, and a line on it."""
    weights, picture, page = section.lit.of, section.stages[0].input, draft.page
    if not (weights and weights.role == "weight" and weights.is_picture and picture.size <= SMALL_PICTURE):
        return {}
    height, width, channels, _ = weights.shape
    if channels > 1 or picture.shape[1] - width < _FOR_A_LINE:
        return {}

    def weight(row: int, column: int) -> Box:
        def here() -> Live:
            return AND(
                *(live(at).equals(own) for at, own in zip(spotlight.choice.at, (row, column), strict=False))
            )

        cell = draft.cell(
            lambda: readable(page.work(page.cell(weights, row, column, 0, spotlight.choice.at[3])), 2),
            PLAIN.but(size=13, align="center", shrink=True, border=THEME.rule),
            [draft.cell_height],
            1,
        )
        return draft.lit(cell, here, look(THEME.spotlight, "FFFFFF"))

    def sentence() -> Live:
        row, column, _, filter_ = (live(at) + 1 for at in spotlight.choice.at)
        return draft.canvas.say("figure.nudged", row=row, column=column, filter=filter_)

    grid = above(draft.caption("weight", draft.names.caption(weights), width), tiled(height, width, weight))
    room = max(picture.shape[1] - grid.width, 1)
    return {picture: beside(grid, draft.cell(sentence, PLAIN.but(size=11), grid.heights, room))}


def _with_readings(book: LessonBook, draft: PageDraft, body: Box) -> Box:
    network, count = book.network, book.network.output.size
    raised = network.scoring.delta.of
    if raised and raised is not network.output:
        body = draft.line(Figure(draft, raised).named(), "→", body)
    readings = [
        draft.cell(partial(_reading, book, draft, at), PLAIN.but(size=13), [28], draft.columns)
        for at in range(count if count <= _SPELLED_OUT and not network.output.is_sequence else 0)
    ]
    return above(body, above(*readings), gap=12, centred=True)


def _reading(book: LessonBook, draft: PageDraft, at: int) -> Live:
    """One output's error, in words."""
    output, target = (draft.page.cell(block, at) for block in (book.network.output, book.network.target))
    low, high, right = (
        book.say(
            f"rule.{key}", name=book.names.outputs[at], output=readable(output, 3), wanted=readable(target, 3)
        )
        for key in ("too_low", "too_high", "just_right")
    )
    return IF(output < target - 1e-9, low, IF(output > target + 1e-9, high, right))


def looked_at(book: LessonBook, section: Section, draft: PageDraft) -> Box:
    """The input beside its own deltas."""
    spotlight = Spotlight(draft.page, section.lit)
    slopes = Figure(draft, section.lit, book.words("figure.looked_at"), placed=spotlight.outline)
    inputs = Figure(draft, book.network.x, placed=partial(spotlight.outline, look=ON_INK))
    pair = draft.line(inputs.named(), "", slopes.named())

    def reading() -> Live:
        slope = draft.page.cell(section.lit, *spotlight.choice.at)
        return by_sign(slope, *(book.words(f"figure.{key}") for key in ("better", "same", "worse")))

    sentence = draft.cell(reading, PANEL.but(size=13, bold=True), [30], draft.columns)
    return draft.under(above(measurement(book, section.nudges, spotlight, draft), sentence, gap=3), pair)
