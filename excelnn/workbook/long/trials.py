"""The shown sample's loss under other weights: after the update, and with one weight moved."""

import numpy as np

from excelnn.layout.formulas import Place
from excelnn.layout.names import LISTING
from excelnn.maths.blocks import Block, Floats, call, const
from excelnn.maths.evaluate import Program
from excelnn.workbook.history import cells, written
from excelnn.workbook.long.columns import NUMBER, OWN, Columns
from excelnn.workbook.scene import Scene
from excelnn.xlsx.grid import Area, Grid

NUDGE = 1e-4
UPDATED, NUDGED, FOLLOWED = 0, 1, 3  # the first column of each kind of trial


def curve_shifts(scene: Scene) -> Floats:
    """How far the followed weight is moved. Each point costs a forward pass, so large models get fewer."""
    cost = cells([*scene.network.weights, *written([scene.network.loss], [])])
    return np.linspace(-1, 1, 21 if cost < 3_000 else 9 if cost < 10_000 else 5).round(2)


def first_choice(scene: Scene) -> int:
    """The first kernel's weight with the steepest slope, numbered from 1."""
    gradient = scene.canvas.values[scene.network.gradients[scene.network.weights[0]]]
    return int(np.abs(gradient).transpose(LISTING[gradient.ndim]).round(9).argmax()) + 1


def add_trials(scene: Scene) -> None:
    network, words = scene.network, scene.words
    shifts = np.concatenate([[0, -NUDGE, NUDGE], curve_shifts(scene)])
    sheet = Columns(scene, "trials", len(shifts))
    chosen, shift = Block("chosen", "input", ()), Block("shift", "input", ())
    choices = sheet.reserve(
        chosen, np.where(np.arange(len(shifts)), first_choice(scene), 0.0), [words("long.trials.chosen")]
    )
    sheet.sheet.put(choices.top, choices.left, 0, NUMBER)

    def point_at_choices() -> None:
        for column in range(NUDGED, len(shifts)):
            choice = scene.chosen_weight("nudged" if column < FOLLOWED else "followed")
            sheet.sheet.put(choices.top, choices.left + column, choice, NUMBER)

    scene.canvas.later(point_at_choices)
    scene.series["shift"] = sheet.reserve(shift, shifts, [words("long.trials.shift")])
    sheet.sheet.fill(scene.series["shift"], NUMBER)
    sheet.share_scaling()
    for block in (network.sample, network.answer):
        sheet.share(block, scene.now[block], scene.at_home(block))

    moved_columns, first_row = np.arange(NUDGED, len(shifts)), sheet.row
    for weight in network.weights:
        numbers = Area(
            "", sheet.row - first_row + 1, 1, Grid(weight.shape, panels=LISTING[len(weight.shape)])
        ).positions[0]
        moved = Block(
            "moved", "weight", weight.shape, weight + call("IF", call("=", chosen, const(numbers)), shift, 0)
        )
        values = Program([moved])(sheet.values | {weight: scene.now[weight]})[moved]
        new = network.following[weight]
        values[..., UPDATED] = scene.now[new][..., 0]
        area = sheet.reserve(weight, values)
        sheet.copy(area.column(UPDATED), scene.at_home(new))
        unmoved = Place(sheet.share(weight, scene.now[weight], scene.at_home(weight)), pinned=True)
        assert moved.expr
        printed = sheet.printer(moved.expr, area, sheet.places | {weight: unmoved})
        sheet.write(area, moved_columns, values[..., NUDGED:], printed, {OWN: moved_columns})

    def in_one_list(top: int, left: int, values: object) -> Area:
        return Area(sheet.sheet.name, top, left, Grid((cells(network.weights),), down=0), values)

    def listing(blocks: list[Block]) -> Floats:
        return np.concatenate(
            [scene.canvas.values[each].transpose(LISTING[len(each.shape)]).ravel() for each in blocks]
        )

    scene.series["weight_names"] = in_one_list(
        first_row, 1, [name for each in network.weights for name in scene.names.cells(each)]
    )
    scene.series["weights"] = in_one_list(first_row, 2, listing(network.weights))
    gradients = list(network.gradients.values())
    scene.series["gradients"] = in_one_list(sheet.row, 2, listing(gradients))
    for gradient in gradients:
        sheet.share(gradient, scene.now[gradient], scene.at_home(gradient))
    sheet.work_out([network.loss])
