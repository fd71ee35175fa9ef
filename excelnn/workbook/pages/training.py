"""The whole run at a glance."""

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.figures import Figure
from excelnn.layout.kit import Kit
from excelnn.layout.theme import PANEL, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.pages.update import rate_entry
from excelnn.workbook.scene import Scene
from excelnn.xlsx.charts import Axis, Trace
from excelnn.xlsx.live import Live, join, rounded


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
