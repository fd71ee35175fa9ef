"""The decision map: on one screen, with the numbers that its formulas give."""

import numpy as np
import openpyxl
import pytest

import excelnn
from excelnn.readback.cells import stored
from tests.spreadsheets import assert_same_cells, on_ironcalc
from tests.workbook.own_lessons import flowers


def prices(folder):
    rows = np.random.default_rng(0).uniform((40, 0), (200, 60), (9, 2)).round()
    lines = [f"{area},{age},{area * 2000 - age * 900}" for area, age in rows]
    (folder / "prices.csv").write_text("\n".join(["Area,Age,Price", *lines]))
    return {"data": folder / "prices.csv"}


@pytest.mark.parametrize("source", [lambda folder: {"source": "xor"}, prices])
def test_the_map_needs_no_scrolling(tmp_path, source):
    path = tmp_path / "book.xlsx"
    excelnn.build(output=path, **source(tmp_path))
    (sheet,) = (each for each in openpyxl.load_workbook(path) if each.title.endswith(" Map"))
    assert sum(row.height or 0 for row in sheet.row_dimensions.values()) / 0.75 <= 768 - 194
    assert (
        sum(
            each.width * 7 * (each.max - each.min + 1)
            for each in sheet.column_dimensions.values()
            if not each.hidden
        )
        <= 1366 - 126
    )
    assert_same_cells(on_ironcalc(path), stored(path))


def test_an_axis_reads_0_where_its_steps_add_up_to_nearly_that(tmp_path):
    """The flowers' second axis goes up from −2.4 in steps of 0.8."""
    path = excelnn.build(flowers(), tmp_path / "book.xlsx").path
    (sheet,) = (each for each in openpyxl.load_workbook(path) if each.title.endswith(" Map"))
    (axis,) = (chart.y_axis for chart in sheet._charts)
    assert (axis.majorUnit, axis.numFmt.formatCode.partition(";")[0]) == (0.8, "0.0")
