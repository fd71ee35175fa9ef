"""A small dense network as circles and lines, with live numbers. It is a chart whose labels are cells."""

from itertools import pairwise, product

from excelnn.layout.boxes import Box
from excelnn.layout.kit import Kit
from excelnn.layout.theme import THEME
from excelnn.maths.blocks import Block
from excelnn.maths.layers import Dense
from excelnn.maths.network import Network
from excelnn.workbook.scene import Scene
from excelnn.xlsx.charts import Axis, Trace
from excelnn.xlsx.live import Live, join, rounded

Point = tuple[float, float]
_TALLEST, _MOST_LINES = 4, 24


def suits_a_diagram(network: Network) -> bool:
    model = network.model
    if not all(isinstance(layer, Dense) for layer in model.layers):
        return False
    sizes = [shape[0] for shape in model.shapes]
    return (
        max(sizes) <= _TALLEST and len(sizes) <= 5 and sum(a * b for a, b in pairwise(sizes)) <= _MOST_LINES
    )


def diagram(scene: Scene, kit: Kit) -> Box:
    network, page = scene.network, kit.page
    columns = [network.x, *(stage.parts.output for stage in network.stages)]

    def place(column: int, unit: int) -> Point:
        return column, 1 - (unit + 0.5) / columns[column].size

    def trace(points: list[Point], colour: str, **look: object) -> Trace:
        x, y = (page.work_list([round(each, 4) for each in along]).all for along in zip(*points, strict=True))
        return Trace(x, y, colour, **look)  # type: ignore[arg-type]

    def label(point: Point, text: Live | str, size: int, colour: str = "FFFFFF", dot: int = 2) -> Trace:
        return trace([point], colour, width=0, dot=dot, name=page.work(text), name_size=size)

    def number(block: Block, *at: int) -> Live:
        return rounded(page.cell(block, *at), 4 if not scene.trains else 2)

    def traces() -> list[Trace]:
        lines, labels = [], []
        for column, stage in enumerate(network.stages):
            kernel = stage.parts["kernel"]
            for source, unit in product(*map(range, kernel.shape)):
                start, end = place(column, source), place(column + 1, unit)
                lines.append(trace([start, end], "B79CDB", width=2.5))
                near_start = (start[0] + 0.3, start[1] + 0.3 * (end[1] - start[1]))
                labels.append(label(near_start, join("× ", number(kernel, source, unit)), 15, dot=24))
        for column, block in enumerate(columns):
            parts = network.stages[column - 1].parts if column else None
            for unit, name in enumerate(scene.names.entries(block)):
                x, y = place(column, unit)
                bias = (
                    join("  (", scene.words("spotlight.bias"), " ", number(parts["bias"], unit), ")")
                    if parts and "bias" in parts
                    else ""
                )
                labels.append(label((x, y + 0.115), join(name, bias), 15))
                labels.append(
                    label((x, y), join(number(block, unit)), 16, "9EDBD4" if column else THEME.rule, 66)
                )
        return lines + labels

    x, y = Axis(low=-0.3, high=len(columns) - 0.7, hidden=True), Axis(low=0, high=1.05, hidden=True)
    return kit.chart(min(kit.columns, kit.across(560 * len(columns))), 580, x, y, traces)
