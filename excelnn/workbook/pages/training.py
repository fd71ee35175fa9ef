"""The whole run at a glance, and how the trained network does on samples that it never saw."""

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.figures import Figure
from excelnn.layout.kit import Kit
from excelnn.layout.shading import look
from excelnn.layout.theme import PANEL, THEME, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.pages.update import rate_entry
from excelnn.workbook.pages.verdict import SENTENCE
from excelnn.workbook.scene import Scene
from excelnn.xlsx.charts import Axis, Trace
from excelnn.xlsx.grid import Area, address
from excelnn.xlsx.live import AVERAGE, IF, Live, function, join, rounded
from excelnn.xlsx.sheet import Formulas


def training(scene: Scene, kit: Kit) -> Box:
    network, words, epochs = scene.network, scene.words, scene.history.schedule.epochs

    def ends(score: Block) -> tuple[Live, Live]:
        return scene.series[score.name].cell(0), scene.series[score.name].cell(epochs - 1)

    first, last = (rounded(end, 4) for end in ends(network.loss))
    summary = scene.say("training.loss", first=first, last=last, epochs=epochs)
    if network.classifies:
        first, last = (rounded(end * 100, 1) for end in ends(network.right))
        summary = join(summary, " ", scene.say("training.accuracy", first=first, last=last))
    side = kit.across(280)
    sentence = kit.text(summary.value + " 0000", side, PANEL.but(size=16), summary)
    control = above(rate_entry(scene, kit).strip(side - 1), sentence, gap=12)
    charts = [
        _chart(scene, kit, score, (kit.columns - side - 2) // len(network.scores)) for score in network.scores
    ]

    kernel = network.weights[0]
    start = words("training.start", name=scene.names.full(kernel))
    at_start = scene.from_long(kit, kernel, "steps").but(caption=start)
    if scene.history.first:  # the start lies before the live steps
        at_start = Figure(kit, kernel, start, scene.lesson.weights[kernel.name], fixed=True)
    at_end = scene.from_long(kit, kernel, "steps", int(scene.history.starts[-1]))
    at_end = at_end.but(caption=words("training.end", name=scene.names.full(kernel)))
    filters = [figure.but(tiled=kit.columns // 2 - 1, places=2).box() for figure in (at_start, at_end)]
    return above(beside(control, *charts, gap=1), kit.line(filters[0], "→", filters[1]), gap=12, centred=True)


def _chart(scene: Scene, kit: Kit, score: Block, width: int) -> Box:
    epochs, is_loss = scene.series["epoch"], score is scene.network.loss
    count = len(epochs.values)
    trace = Trace(
        epochs.all,
        scene.series[score.name].all,
        colour("backward" if is_loss else "forward"),
        dot=7 * (count <= 30),
    )
    x = Axis(scene.words("axis.epoch"), 0, count, "0")
    y = Axis(scene.words(f"axis.{score.name}"), 0, None if is_loss else 1.05, "General" if is_loss else "0%")
    return kit.chart(width, 400, x, y, lambda: [trace])


def held_out(scene: Scene, kit: Kit) -> Box:
    network, results = scene.network, scene.long["held_out"]
    count = results[network.output].grid.shape[-1]
    sentences = []
    if network.classifies:
        right = results[network.right].all
        hits = function("SUM", right.value.sum(), right)
        sentences.append(
            scene.say("held_out.accuracy", right=hits, count=count, percent=rounded(AVERAGE(right) * 100, 1))
        )
    if network.model.loss:
        sentences.append(scene.say("held_out.loss", loss=rounded(AVERAGE(results[network.loss].all), 4)))
    headline = kit.cell(
        join(*(part for each in sentences for part in (each, " "))), SENTENCE, [48], kit.columns
    )
    return above(
        headline, _confusion(scene, kit) if network.classifies else _scatter(scene, kit), gap=12, centred=True
    )


def _confusion(scene: Scene, kit: Kit) -> Box:
    classes, results = scene.names.classes, scene.long["held_out"]
    truth, guess = results[scene.network.truth].all, results[scene.network.guess].all
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (truth.value.astype(int), guess.value.astype(int)), 1)

    def count(area: Area) -> Formulas:
        diagonal = (function("ROW", 0) - area.top).equals(function("COLUMN", 0) - area.left)
        mistaken = IF(diagonal, 0, Live(address(area.top, area.left), 0)) > 0
        kit.page.shown[area].lights.append((mistaken, look(THEME.negative[-1], framed=True)))
        rows, columns = truth.on(area.sheet), guess.on(area.sheet)
        return lambda: [
            f"COUNTIFS({rows},{row},{columns},{column})" for row, column in np.ndindex(counts.shape)
        ]

    block = Block("confusion", "forward", counts.shape)
    return Figure(kit, block, scene.words("held_out.confusion"), counts, formulas=count).box(
        rows=classes, heads=classes
    )


def _scatter(scene: Scene, kit: Kit) -> Box:
    """The first output against its target: a perfect network would put every dot on the line."""
    results, name = scene.long["held_out"], scene.names.outputs[0]
    target, output = (results[block].row(0).all for block in (scene.network.target, scene.network.output))
    traces = [Trace(target, target, "CBD2D9", 1.5), Trace(target, output, colour("forward"), 0, 7)]
    x, y = (Axis(scene.words(f"held_out.{key}", name=name)) for key in ("target", "prediction"))
    return kit.chart(kit.across(900), 480, x, y, lambda: traces)
