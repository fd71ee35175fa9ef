"""An open workbook to try things in, as a class would."""

import re
from functools import cache

import numpy as np
import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from excelnn.readback.engines import open_in_ironcalc
from tests.books import record_of


@cache
def _choosers(path):
    """For each sheet, the cells that have a slider of their own, from the left."""
    return {
        sheet.title: [
            (each.row, each.column)
            for row in sheet.iter_rows(max_row=14)
            for each in row
            if each.value in (0, 1) and each.font.b and not each.protection.locked
        ]
        for sheet in openpyxl.load_workbook(path, read_only=True)
        if sheet.title[0].isdigit()
    }


def numbers_in(text):
    return [float(each.replace("−", "-")) for each in re.findall(r"[−-]?\d+(?:\.\d+)?(?:[Ee]-\d+)?", text)]


class Classroom:
    def __init__(self, path):
        self.record, self.engine = record_of(path), open_in_ironcalc(path)
        self.sheets = [sheet["name"] for sheet in self.engine.get_worksheets_properties()]
        self._path, self._stale = path, True

    def type(self, place, value, index=...):
        """Type into a place of the record, or into the typed block of that name."""
        region = (self.record.typed[place] if isinstance(place, str) else place).region[index]
        values = np.broadcast_to(value, np.shape(region.rows)).ravel()
        for row, column, each in zip(np.ravel(region.rows), np.ravel(region.columns), values, strict=True):
            self.engine.update_cell_with_number(
                self.sheets.index(region.sheet), int(row), int(column), float(each)
            )
        self._stale = True

    def go_to(self, step):
        self.type(self.record.choices["step"], step)

    def _cell(self, sheet, row, column):
        if self._stale:
            self.engine.evaluate()
            self._stale = False
        return self.engine.get_cell_value(self.sheets.index(sheet), int(row), int(column))

    def __getitem__(self, place):
        """The numbers at a place, or of the shown block of that name."""
        region = (self.record.shown[place] if isinstance(place, str) else place).region
        cells = zip(np.ravel(region.rows), np.ravel(region.columns), strict=True)
        return np.reshape([self._cell(region.sheet, *at) or 0.0 for at in cells], region.rows.shape)

    def at(self, reference):
        """The numbers in a range, as a chart names it."""
        sheet, _, cells = reference.rpartition("!")
        return [self._cell(sheet.strip("'"), *at) for at in CellRange(cells).cells]

    def long(self, sheet, block):
        return self[self.record.long[sheet][block]]

    def epochs(self, score):
        return self[self.record.epochs[score]]

    def trained(self):
        return np.concatenate(
            [self.long("steps", name)[..., -1].ravel() for name in self.record.model.weight_shapes]
        )

    def _sheet(self, tab):
        return next(name for name in self.sheets if name.partition(" ")[2] == tab)

    def choose(self, tab, *numbers):
        """Type into the sheet's spotlight, and then into its nudge."""
        sheet = self._sheet(tab)
        for (row, column), number in zip(_choosers(self._path)[sheet], numbers, strict=False):
            self.engine.update_cell_with_number(self.sheets.index(sheet), row, column, float(number))
        self._stale = True

    def rows(self, tab):
        """The filled cells of each row of the sheet's body, without the margin."""
        sheet = self._sheet(tab)
        rows = ([self._cell(sheet, row, column) for column in range(5, 70)] for row in range(4, 45))
        return list(filter(None, ([str(each) for each in row if each not in (None, "")] for row in rows)))

    def text(self, tab):
        """All that can be read on the first screen of the sheet with this name, after its number."""
        sheet = self._sheet(tab)
        cells = (self._cell(sheet, row, column) for row in range(1, 45) for column in range(2, 70))
        return "\n".join(str(each) for each in cells if each not in (None, ""))
