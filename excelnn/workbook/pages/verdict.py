"""From the last layer's scores to probabilities, the prediction and the loss."""

from collections.abc import Callable
from functools import partial

from openpyxl.formatting.rule import DataBarRule

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.figures import Figure
from excelnn.layout.kit import Kit
from excelnn.layout.theme import PANEL, STRONG, THEME
from excelnn.maths.parts import Parts
from excelnn.workbook.scene import Scene
from excelnn.xlsx.grid import span
from excelnn.xlsx.live import IF, Live, join

SENTENCE = PANEL.but(size=17, bold=True, align="center")


def softmax_line(kit: Kit, parts: Parts) -> Box:
    z, top, power, total, a = (Figure(kit, parts[part]) for part in ("z", "top", "power", "total", "a"))
    return kit.line(z.named(), "−", top.box(), "→", power.box(), "÷", total.box(), "=", a.box())


def bars(kit: Kit, chance: Callable[[int], Live | str], width: int) -> Box:
    """A bar for each class's probability."""
    names, sheet = kit.names.outputs, kit.page.sheet
    height = min(max(kit.cell_height, 26), 44 if len(names) < 5 else 28)
    label = STRONG.but(align="right", wrap=False, shrink=True)
    lead = min(max(kit.fitting(name, label) for name in names), kit.across(240))
    style = STRONG.but(align="right", wrap=False, number_format="0.0%", border=THEME.rule)

    def add_bars(row: int, column: int) -> None:
        rule = DataBarRule("num", 0, "num", 1, "FF5FC4B8", minLength=0, maxLength=100)  # type: ignore[no-untyped-call]
        sheet.worksheet.conditional_formatting.add(span(row, column + lead, len(names), 1), rule)

    rows = above(
        *(
            beside(
                kit.cell(name, label, [height], lead),
                kit.cell(partial(chance, at), style, [height], max(width - lead, 2)),
            )
            for at, name in enumerate(names)
        )
    )
    return above(Box((), 0, add_bars), rows)


def verdict(scene: Scene, kit: Kit) -> Box:
    network, page = scene.network, kit.page
    last, known = network.stages[-1].parts, scene.lesson.data.samples.y is not None
    lines = [softmax_line(kit, last)] if "power" in last else []
    if network.model.loss and known:
        target, penalty, loss = (
            Figure(kit, block) for block in (network.target, network.penalty, network.loss)
        )
        if network.model.loss == "cross_entropy":
            lines.append(kit.line(target.named(), "×", penalty.box(), "=", loss.box()))
        else:
            lines.append(
                kit.line(
                    Figure(kit, network.output).named(), "", target.box(), "→", penalty.box(), "→", loss.box()
                )
            )
    if network.classifies:

        def sentence() -> Live:
            said = scene.say("verdict.guess", name=scene.class_name(page.cell(network.guess)))
            if not known:
                return said
            wrong = scene.say("verdict.wrong", name=scene.class_name(page.cell(network.truth)))
            return join(
                said, " ", IF(page.cell(network.right).equals(1), scene.words("verdict.right"), wrong)
            )

        width = max([kit.across(520), *(line.width for line in lines)])
        chances = bars(kit, partial(page.cell, network.output), width)
        lines.insert(
            "power" in last, above(chances, kit.cell(sentence, SENTENCE, kit.rows(50), width), gap=6)
        )
    return above(*lines, gap=12)
