"""Try it: draw a picture or fill in a row, and see what the trained network says."""

from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, wrap
from excelnn.layout.figures import Figure
from excelnn.layout.kit import Kit
from excelnn.workbook.long.forward import first_drawing
from excelnn.workbook.pages.verdict import SENTENCE, bars
from excelnn.workbook.scene import Scene
from excelnn.xlsx.live import AND, IF, MAX, MIN, Live, Operand, function

_CHOOSABLE = 32  # grey levels, few enough for a list


def pad(scene: Scene, kit: Kit) -> Box:
    network, words, x = scene.network, scene.words, scene.lesson.data.samples.x
    pictures = scene.names.pictures
    levels = pictures and x.min() == 0 and 0 < x.max() <= _CHOOSABLE and np.array_equal(x, x.round())
    drawing = Figure(
        kit,
        network.sample,
        words(
            "pad.picture" if pictures else "pad.row",
            low=f"{round(x.min(), 2):g}",
            high=f"{round(x.max(), 2) or 1:g}",
        ),
        first_drawing(scene),
        typed=True,
        placed=partial(scene.pad.__setitem__, network.sample),
        allowed=kit.whole_numbers(0, int(x.max())) if levels else None,
        tiled=kit.columns // 2,
    ).named()

    def blank() -> Live:
        cells = scene.pad[network.sample].all
        # In a table 0 is a value like any other, and only an empty cell is missing.
        if pictures:
            return AND(MAX(cells).equals(0), MIN(cells).equals(0))
        return function("COUNT", network.sample.size, cells) < network.sample.size

    results, width = scene.long["pad"], kit.across(420)
    if network.classifies:
        answer = bars(kit, lambda at: results[network.output].cell(at, 0), width, blank)
    else:
        answer = scene.from_long(kit, network.output, "pad").named()

    def said() -> Live:
        text: Operand = words("pad.answer")
        if network.classifies:
            text = scene.say("verdict.guess", name=scene.class_name(results[network.guess].cell(0)))
        return IF(blank(), words("pad.blank" if pictures else "pad.unfilled"), text)

    sentence = kit.cell(said, SENTENCE, kit.caption_rows, width)
    hidden = [stage.parts.output for stage in network.stages[:-1] if stage.layer.type != "flatten"]
    top = kit.line(drawing, "", above(sentence, answer, centred=True))
    room = (
        max(kit.columns - top.width - 1, kit.columns // 3) if top.width < kit.columns * 0.7 else kit.columns
    )
    maps = [
        scene.from_long(kit, block, "pad")
        .but(caption=scene.names.full(block), tiled=room, flat=block.size > 12)
        .box()
        for block in hidden
        if len(block.shape) == 3 or block.size <= kit.columns
    ]
    return kit.flow(top, above(*wrap(maps, room, 1), gap=8)) if maps else top
