"""A small dense network as circles and lines, with live numbers. It is a chart whose labels are cells."""

from itertools import pairwise, product

from excelnn.layout.boxes import GAP, Box
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Equation
from excelnn.layout.frame import HEADER
from excelnn.layout.theme import THEME
from excelnn.layout.traces import line, marker
from excelnn.maths.blocks import Block
from excelnn.maths.layers import Activated
from excelnn.maths.network import Network
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.live import Live, join, readable

Position = tuple[float, float]
_ENDS = 0.25  # of a layer's width, beyond the first circles and the last
_TALLEST, _MOST_LINES = 4, 24


def suits_a_diagram(network: Network) -> bool:
    model = network.model
    if not all(Equation.of(stage.result).table for stage in network.stages):
        return False
    sizes = [shape[0] for shape in model.shapes]
    return (
        max(sizes) <= _TALLEST and len(sizes) <= 5 and sum(a * b for a, b in pairwise(sizes)) <= _MOST_LINES
    )


def diagram(book: LessonBook, draft: PageDraft) -> Box:
    network, page = book.network, draft.page
    columns = [network.x, *(stage.output for stage in network.stages)]

    width, height = draft.columns, draft.canvas.screen.height - HEADER - GAP
    places = 2 if book.trains else 4
    roomy = max(block.size for block in columns) < _TALLEST and len(columns) < 4
    radius, size = (36, 14) if roomy else (26, 11)  # in pixels, and in points
    pixel = (len(columns) - 1 + 2 * _ENDS) / (width * draft.cell_width)  # in layers
    rise = (radius + size) / height  # from a circle's centre to the words above it

    def place(column: int, unit: int) -> Position:
        return column, 1 - (unit + 0.5) / columns[column].size

    def label(point: Position, text: Live | str, size: int, fill: str = "FFFFFF", across: int = 2) -> Trace:
        return marker(page, point, fill, across, text, name_size=size, name_at="ctr")

    def number(block: Block, *at: int) -> Live:
        return readable(page.cell(block, *at), places)

    def activation(column: int, unit: int) -> Live | str:
        stage = network.stages[column - 1]
        if not column or stage.output is stage.result or not isinstance(stage.layer, Activated):
            return ""
        return join(f"= {stage.layer.activation}(", number(stage.result, unit), ")")

    def traces() -> list[Trace]:
        lines, labels = [], []
        for column, stage in enumerate(network.stages):
            table, *_ = stage.weights
            # So far along the lines, none has crossed another yet, and all are evenly spaced.
            at, half = 1 / (max(table.shape[0], 2) + 1), (1.2 + 0.5 * places) * size * pixel
            clear = (radius + 4) * pixel
            for source, unit in product(*map(range, table.shape)):
                start, end = place(column, source), place(column + 1, unit)
                # Programs stack series in different orders, so a line stops short of circles and label.
                for stretch in ((clear, at - half), (at + half, 1 - clear)):
                    if stretch[0] < stretch[1]:
                        ends = [_along(start, end, share) for share in stretch]
                        lines.append(line(page, ends, "B79CDB", size / 5))
                labels.append(label(_along(start, end, at), join("× ", number(table, source, unit)), size))
        for column, block in enumerate(columns):
            added = list(network.stages[column - 1].weights)[1:] if column else []
            for unit, name in enumerate(book.names.entries(block)):
                x, y = place(column, unit)
                extras = [
                    join(f"  ({book.names.plain(each).lower()} ", number(each, unit), ")") for each in added
                ]
                labels.append(label((x, y + rise), join(name, *extras), size - 1))
                if squashed := activation(column, unit):
                    labels.append(label((x, y - rise), squashed, size - 1))
                fill = "9EDBD4" if column else THEME.rule
                labels.append(label((x, y), join(number(block, unit)), size, fill, radius * 3 // 2))
        return lines + labels

    x, y = (
        ChartAxis(low=-_ENDS, high=len(columns) - 1 + _ENDS, hidden=True),
        ChartAxis(low=0, high=1, hidden=True),
    )
    return draft.chart(width, height, x, y, traces)


def _along(start: Position, end: Position, share: float) -> Position:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
