"""The shown sample's loss under other weights: after the update, and with one weight moved."""

from dataclasses import replace

import numpy as np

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

    # Stand-ins, since the weights themselves differ from column to column here.
    unmoved = {weight: replace(weight) for weight in network.weights}
    weights = _one_list(sheet, {stand_in: weight for weight, stand_in in unmoved.items()})
    names = [name for weight in unmoved for name in scene.names.cells(weight, LISTING[len(weight.shape)])]
    scene.series["weights"], scene.series["weight_names"] = weights, replace(weights, left=1, values=names)
    scene.series["gradients"] = _one_list(
        sheet, {gradient: gradient for gradient in network.gradients.values()}
    )

    columns = np.arange(NUDGED, len(shifts))
    for weight, stand_in in unmoved.items():
        numbers = sheet.places[stand_in].area.positions[0] - weights.top + 1
        moved = stand_in + call("IF", call("=", chosen, const(numbers)), shift, 0)
        block, new = Block("moved", "weight", weight.shape, moved), network.following[weight]
        values = Program([block])(sheet.values)[block]
        values[..., UPDATED] = scene.now[new][..., 0]
        area = sheet.reserve(weight, values)
        sheet.copy(area.column(UPDATED), scene.at_home(new))
        sheet.write(area, columns, values[..., NUDGED:], sheet.printer(moved, area), {OWN: columns})
    sheet.work_out([network.loss])


def _one_list(sheet: Columns, originals: dict[Block, Block]) -> Area:
    """Share blocks of the shown step one under another, so that a weight's number finds its entry."""
    scene = sheet.scene
    areas = [
        sheet.share(block, scene.now[original], scene.at_home(original))
        for block, original in originals.items()
    ]
    values = np.concatenate([area.values.transpose(area.grid.panels).ravel() for area in areas])
    return replace(areas[0], grid=Grid(values.shape, down=0), values=values)
