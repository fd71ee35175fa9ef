"""An open workbook whose charts can be read: the points that each line has now."""

from functools import cache
from zipfile import ZipFile

import numpy as np
from openpyxl import load_workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.drawings import find_images
from openpyxl.utils import range_to_tuple

from tests.teaching.classroom import Classroom


class Plotted(Classroom):
    def __init__(self, path):
        super().__init__(path)
        self._charts = _charts_by_tab(path)

    def _numbers(self, source):
        sheet, (left, top, right, bottom) = range_to_tuple(source.numRef.f)
        cells = ((row, column) for row in range(top, bottom + 1) for column in range(left, right + 1))
        return np.array([self._cell(sheet, *at) for at in cells])

    def lines(self, tab, colour, chart=0):
        """The x and the y of each line or set of dots in this colour, however often it is drawn."""
        own = (each for each in self._charts[tab][chart].series if _colour(each) == colour)
        distinct = {(each.xVal.numRef.f, each.yVal.numRef.f): each for each in own}
        return [(self._numbers(each.xVal), self._numbers(each.yVal)) for each in distinct.values()]

    def line(self, tab, colour, chart=0):
        (only,) = self.lines(tab, colour, chart)
        return only

    def under_the_plot(self, tab, chart, shape):
        """The cells behind a chart whose plot starts in its second row, and the ends of its two axes."""
        drawn = self._charts[tab][chart]
        first, last = drawn.anchor._from, drawn.anchor.to
        left = first.col + 1 + round(drawn.layout.manualLayout.x * (last.col - first.col))
        sheet = next(name for name in self.sheets if name.partition(" ")[2] == tab)
        cells = [self._cell(sheet, first.row + 2 + row, left + column) for row, column in np.ndindex(shape)]
        return np.reshape(cells, shape), [
            (axis.scaling.min, axis.scaling.max) for axis in (drawn.x_axis, drawn.y_axis)
        ]


def _colour(series):
    return (series.spPr.ln.solidFill or series.marker.spPr.solidFill).srgbClr


@cache
def _charts_by_tab(path):
    """Without the cells, which are slow to read."""
    with ZipFile(path) as package:
        sheets, charts = load_workbook(path, read_only=True).worksheets, {}
        for sheet in sheets:
            links = get_rels_path(sheet._worksheet_path)
            if links in package.namelist():
                for drawing in get_dependents(package, links).find(SpreadsheetDrawing._rel_type):
                    charts[sheet.title.partition(" ")[2]] = find_images(package, drawing.target)[0]
    return charts
