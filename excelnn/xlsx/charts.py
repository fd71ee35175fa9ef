"""Charts of lines and points, with all that Excel needs spelled out: it hides what openpyxl leaves unsaid."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from openpyxl.chart import ScatterChart
from openpyxl.chart.data_source import (
    AxDataSource,
    NumData,
    NumDataSource,
    NumRef,
    NumVal,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
    RichTextProperties,
)
from openpyxl.xml.functions import Element

from excelnn.xlsx.live import Live, clean
from excelnn.xlsx.sheet import Sheet

_COPIED_POINTS = 200  # previews draw a chart from its own copy of the numbers, which is slow to write
_POINT = 12_700  # in the units of drawings
_DEGREE = 60_000

MarkerShape = Literal["circle", "diamond", "triangle", "square"]


@dataclass(frozen=True)
class Trace:
    x: Live  # ranges of cells
    y: Live
    colour: str
    width: float = 2.5  # of the line; 0 for none
    dot: int = 0  # size of the markers
    name: Live | None = None  # a cell whose text is written at each point
    name_size: int = 14
    name_at: str = "ctr"
    shape: MarkerShape = "circle"
    rim: str = ""  # of the markers, if not their own colour
    legend: str = ""  # its entry there


Traces = Callable[[], list[Trace]]


@dataclass(frozen=True)
class ChartAxis:
    title: str = ""
    low: float | None = None
    high: float | None = None
    number_format: str = "General"
    hidden: bool = False
    step: float | None = None  # between its numbers
    # Where the plot starts and how long it is, as shares of the chart. Give it for both axes or neither.
    extent: tuple[float, float] | None = None


def paler(colour: str) -> str:
    return "".join(f"{255 - (255 - part) * 3 // 10:02X}" for part in bytes.fromhex(colour))


def in_front(front: list[Trace], behind: list[Trace]) -> list[Trace]:
    """Excel paints the last series on top, and LibreOffice the first, so those in front are drawn twice."""
    return [*front, *behind, *(replace(each, legend="", name=None) for each in reversed(front))]


class _Untitled(ScatterChart):
    """Excel gives a chart of one series a title unless told not to, which openpyxl has no setting for."""

    # openpyxl does not hand these down to a subclass.
    __elements__, __nested__ = ScatterChart.__elements__, ScatterChart.__nested__

    def _write(self) -> Any:
        space = super()._write()  # type: ignore[misc]
        space.find("chart").insert(0, Element("autoTitleDeleted", val="1"))
        return space


def add_chart(
    sheet: Sheet,
    row: int,
    column: int,
    size: tuple[int, int],
    traces: list[Trace],
    x: ChartAxis,
    y: ChartAxis,
    *,
    clear: bool = False,
) -> None:
    chart: Any = _Untitled(scatterStyle="lineMarker", varyColors=False)
    chart.legend, chart.roundedCorners, chart.visible_cells_only = None, False, False
    chart.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=LineProperties(noFill=True))
    if clear:
        chart.graphical_properties = GraphicalProperties(noFill=True, ln=LineProperties(noFill=True))
        chart.plot_area.graphicalProperties = chart.graphical_properties
    chart.series = [_series(trace) for trace in traces]
    if any(trace.legend for trace in traces):
        unnamed = [LegendEntry(idx=at, delete=True) for at, trace in enumerate(traces) if not trace.legend]
        has_room_beside = x.extent and y.extent and 1 - sum(x.extent) > y.extent[0]
        chart.legend = Legend("r" if has_room_beside else "t", unnamed, overlay=False, txPr=_lettering(13))
    if x.extent and y.extent:
        (left, width), (top, height) = x.extent, y.extent
        chart.layout = Layout(ManualLayout("inner", "edge", "edge", x=left, y=top, w=width, h=height))
    for drawn, axis, side in ((chart.x_axis, x, "b"), (chart.y_axis, y, "l")):
        drawn.delete, drawn.axPos, drawn.tickLblPos, drawn.crosses = axis.hidden, side, "low", "min"
        drawn.majorTickMark, drawn.minorTickMark, drawn.crossBetween = "out", "none", "midCat"
        drawn.scaling.min, drawn.scaling.max, drawn.scaling.orientation = axis.low, axis.high, "minMax"
        drawn.number_format, drawn.txPr = axis.number_format, _lettering(13)
        drawn.numFmt.sourceLinked, drawn.majorUnit = False, axis.step
        if axis.title:
            run = RegularTextRun(CharacterProperties(sz=1400, b=False), clean(axis.title))
            turned = RichTextProperties(rot=-90 * _DEGREE, vert="horz") if side == "l" else None
            drawn.title = Title(Text(rich=RichText(turned, p=[Paragraph(r=[run])])), overlay=False)
        if axis.hidden or clear or side == "b":
            drawn.majorGridlines = None
        else:
            drawn.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E3E6EA"))
    corners = (
        AnchorMarker(column - 1, 0, row - 1, 0),
        AnchorMarker(column - 1 + size[1], 0, row - 1 + size[0], 0),
    )
    chart.anchor = TwoCellAnchor("twoCell", *corners)
    sheet.charts.append(chart)


def _lettering(size: int, bold: bool = False) -> RichText:
    font = CharacterProperties(sz=100 * size, b=bold, solidFill="1F2933")
    return RichText(p=[Paragraph(pPr=ParagraphProperties(defRPr=font), endParaRPr=font, r=[])])


def _numbers(cells: Live) -> NumRef:
    values = np.ravel(cells.value).astype(float).tolist()
    if len(values) > _COPIED_POINTS:
        return NumRef(f=cells.on(""))
    points = [NumVal(idx=at, v=repr(value)) for at, value in enumerate(values)]
    return NumRef(f=cells.on(""), numCache=NumData(formatCode="General", ptCount=len(points), pt=points))


def _series(trace: Trace) -> XYSeries:
    line = (
        LineProperties(solidFill=trace.colour, w=int(trace.width * _POINT))
        if trace.width
        else LineProperties(noFill=True)
    )
    dot = GraphicalProperties(solidFill=trace.colour, ln=LineProperties(solidFill=trace.rim or trace.colour))
    series = XYSeries(
        xVal=AxDataSource(numRef=_numbers(trace.x)),
        yVal=NumDataSource(numRef=_numbers(trace.y)),
        spPr=GraphicalProperties(ln=line),
        marker=Marker(trace.shape, trace.dot, dot) if trace.dot else Marker("none"),
        smooth=False,
    )
    if trace.legend:
        series.tx = SeriesLabel(v=clean(trace.legend))
    if trace.name:
        copy = StrData(ptCount=1, pt=[StrVal(idx=0, v=clean(trace.name.value))])
        series.tx = SeriesLabel(strRef=StrRef(f=trace.name.on(""), strCache=copy))
        hidden = dict.fromkeys(
            ("showVal", "showCatName", "showLegendKey", "showPercent", "showBubbleSize"), False
        )
        series.dLbls = DataLabelList(
            showSerName=True, dLblPos=trace.name_at, txPr=_lettering(trace.name_size, True), **hidden
        )
    return series
