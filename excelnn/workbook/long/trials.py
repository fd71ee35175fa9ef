"""The shown sample's loss under other weights: after the update, and with one weight moved."""

from dataclasses import replace

import numpy as np

from excelnn.maths.axes import listing
from excelnn.maths.blocks import Block, Floats, call, const
from excelnn.maths.evaluate import Program
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, OWN, Columns
from excelnn.workbook.size import cells, written
from excelnn.xlsx.grid import Area, Grid

NUDGE = 1e-4
UPDATED, NUDGED, FOLLOWED = 0, 1, 3  # the first column of each kind of trial


def curve_shifts(book: LessonBook) -> Floats:
    """How far the followed weight is moved. Each point costs a forward pass, so large models get fewer."""
    cost = cells([*book.network.weights, *written([book.network.loss], [])])
    return np.linspace(-1, 1, 21 if cost < 3_000 else 9 if cost < 10_000 else 5).round(2)


def first_choice(book: LessonBook) -> int:
    """Of the first weights, that with the steepest slope, numbered from 1."""
    gradient = book.network.gradients[book.network.weights[0]]
    return int(np.abs(book.canvas.values[gradient]).transpose(listing(gradient.axes)).round(9).argmax()) + 1


def add_trials(book: LessonBook) -> None:
    network, words = book.network, book.words
    shifts = np.concatenate([[0, -NUDGE, NUDGE], curve_shifts(book)])
    sheet = Columns(book, "trials", len(shifts))
    chosen, shift = Block("chosen", "input", ()), Block("shift", "input", ())
    choices = sheet.reserve(
        chosen, np.where(np.arange(len(shifts)), first_choice(book), 0.0), [words("long.trials.chosen")]
    )
    sheet.sheet.put(choices.top, choices.left, 0, NUMBER)

    def point_at_choices() -> None:
        for column in range(NUDGED, len(shifts)):
            choice = book.chosen_weight("nudged" if column < FOLLOWED else "followed")
            sheet.sheet.put(choices.top, choices.left + column, choice, NUMBER)

    book.canvas.later(point_at_choices)
    book.series["shift"] = sheet.reserve(shift, shifts, [words("long.trials.shift")])
    sheet.sheet.fill(book.series["shift"], NUMBER)
    sheet.share_scaling()
    for block in (network.sample, network.answer):
        sheet.share(block, book.now[block], book.at_home(block))

    # Stand-ins, since the weights themselves differ from column to column here.
    unmoved = {weight: replace(weight) for weight in network.weights}
    weights = _one_list(sheet, {stand_in: weight for weight, stand_in in unmoved.items()})
    names = [name for weight in unmoved for name in book.names.cells(weight, listing(weight.axes))]
    book.series["weights"], book.series["weight_names"] = weights, replace(weights, left=1, values=names)
    book.series["gradients"] = _one_list(
        sheet, {gradient: gradient for gradient in network.gradients.values()}
    )

    columns = np.arange(NUDGED, len(shifts))
    for weight, stand_in in unmoved.items():
        numbers = sheet.places[stand_in].area.positions[0] - weights.top + 1
        moved = stand_in + call("IF", call("=", chosen, const(numbers)), shift, 0)
        block, new = Block("moved", "weight", weight.axes, moved), network.following[weight]
        values = Program([block])(sheet.values)[block]
        values[..., UPDATED] = book.now[new][..., 0]
        area = sheet.reserve(weight, values)
        sheet.copy(area.column(UPDATED), book.at_home(new))
        sheet.write(area, columns, values[..., NUDGED:], sheet.printer(moved, area), {OWN: columns})
    sheet.work_out([network.loss])


def _one_list(sheet: Columns, originals: dict[Block, Block]) -> Area:
    """Share blocks of the shown step one under another, so that a weight's number finds its entry."""
    book = sheet.book
    areas = [
        sheet.share(block, book.now[original], book.at_home(original))
        for block, original in originals.items()
    ]
    values = np.concatenate([area.values.transpose(area.grid.panels).ravel() for area in areas])
    return replace(areas[0], grid=Grid(values.shape, down=0), values=values)
