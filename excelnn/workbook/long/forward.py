"""Forward passes alone: for the held-out samples, the drawing pad and the decision map."""

from functools import partial

import numpy as np

from excelnn.maths.blocks import Floats
from excelnn.workbook.long.columns import NUMBER, Columns
from excelnn.workbook.scene import Scene

MAP_SIDE = 11


def _with_trained_weights(scene: Scene, topic: str, count: int) -> Columns:
    sheet = Columns(scene, topic, count)
    sheet.heading(scene.words("axis.sample"), np.arange(1, count + 1))
    sheet.share_scaling()
    for weight in scene.network.weights:
        sheet.share(weight, scene.history.final[weight], partial(scene.final, weight))
    return sheet


def add_held_out(scene: Scene) -> None:
    samples, network = scene.lesson.data.held_out, scene.network
    assert samples
    sheet = _with_trained_weights(scene, "held_out", len(samples))
    for block, values in scene.lesson.sample_values(samples).items():
        sheet.feed(block, values, partial(scene.typed_held_out.__getitem__, block), np.arange(len(samples)))
    sheet.work_out([*network.verdict, *network.scores] if samples.y is not None else network.verdict)


def first_drawing(scene: Scene) -> Floats:
    """What the pad holds at first: a sample that the network has not seen, if there is one."""
    data = scene.lesson.data
    return np.asarray((data.held_out or data.samples).x[0])


def add_pad(scene: Scene) -> None:
    sheet = _with_trained_weights(scene, "pad", 1)
    area = sheet.reserve(scene.network.sample, first_drawing(scene)[..., np.newaxis])
    sheet.copy(area.column(0), lambda: scene.pad[scene.network.sample])
    sheet.work_out(scene.network.verdict)


def map_ticks(scene: Scene) -> Floats:
    """For each of the two features, values that reach one tick beyond the samples on both sides."""
    x = scene.lesson.data.samples.x
    low, reach = x.min(0), np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1)
    return np.asarray(
        low[:, np.newaxis] + reach[:, np.newaxis] * np.arange(-1, MAP_SIDE - 1) / (MAP_SIDE - 3)
    )


def add_map(scene: Scene) -> None:
    network, (across, up) = scene.network, map_ticks(scene)
    sheet = Columns(scene, "map", MAP_SIDE**2)
    sheet.share_scaling()
    for weight in network.weights:
        sheet.share(weight, scene.now[weight], scene.at_home(weight))
    points = np.reshape(np.meshgrid(across, up[::-1]), (2, -1))
    sheet.sheet.fill(sheet.reserve(network.sample, points), NUMBER)
    sheet.work_out(network.verdict)
