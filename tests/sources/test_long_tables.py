"""Of a long table only the rows that are used become numbers, yet every cell is checked."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from excelnn.errors import ExcelnnError
from excelnn.sources.data.columns import read_contents
from excelnn.sources.data.lines import Lines
from excelnn.sources.data.table import TableColumn, read_table
from excelnn.sources.data.table_file import open_table_file
from tests.sources.tools import found, table

ROWS = [
    [
        f"{at / 8}",
        f"€{at % 50}.5",
        "" if at % 4 == 0 else at % 7,
        ["Möwe", "Käfer", "Möwe", ""][at % 4],
        "ab"[at % 2],
    ]
    for at in range(400)
]


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.text("1.é 數"), min_size=1), st.data())
def test_some_cells_are_cut_from_a_column(cells, data):
    rows = data.draw(st.lists(st.integers(0, len(cells) - 1), min_size=1))
    text = Lines.of(cells).text(np.array(rows))
    assert text.split("\n") == ["", *(cells[row] for row in rows), ""]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.from_regex(r"\A([-+.,eE/é]?[01]?){0,4}\Z"), st.sampled_from([0, 2_500, 5_000]))
def test_a_cell_is_judged_alike_in_a_short_column_and_a_long_one(cell, at):
    def judged(cells):
        contents = read_contents(TableColumn(0, "", Lines.of(cells)))
        return contents.dressed, contents.words, contents.gaps, contents.decimal_marks

    usual = ["-12.5"] * 5_000
    assert judged([*usual[:at], cell, *usual[at:]]) == judged([cell, *usual[:3]])


def test_rows_far_down_are_tidied_and_sorted_out_as_those_at_the_top(tmp_path):
    odd = ["a ,b,\u200bc", "\u200b,\ufeff,", "\u200b,,A note", "Source: ours", '7 ,"8\n9", 1\u200b0']
    lines = ["a,b,c", *(f"{at},2,3" for at in range(19_000)), *odd, "1,2,3"]
    (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
    read = read_table(open_table_file(tmp_path / "t.csv"))
    assert read.skipped == (19_002, 19_004, 19_005)
    assert [column.cells[-3:] for column in read.columns] == [
        ["18999", "7", "1"],
        ["2", "8 9", "2"],
        ["3", "10", "3"],
    ]
    assert read.columns[0].cells[:19_000] == list(map(str, range(19_000)))


def test_gaps_are_filled_from_all_samples_where_the_known_ones_have_none(tmp_path):
    samples = found(table(tmp_path / "t.csv", "a,b,c,bird,kind", ROWS), target=("kind",))
    assert samples.filled(np.array([4, 399, 1]), 1).tolist() == [
        [0.5, 4.5, 3, 0, 1],
        [49.875, 49.5, 0, 0, 1],
        [0.125, 1.5, 1, 1, 0],
    ]


@pytest.mark.parametrize(
    "cell", ["1E16", "-2e15", "1000000000000001", "-1000000000000001.5", "$2,000,000,000,000,000", "inf"]
)
def test_too_large_a_number_is_refused_in_any_row(tmp_path, cell):
    rows = [[cell if at == 200 else at % 9, at % 2] for at in range(400)]
    with pytest.raises(ExcelnnError, match=r"Cell A202 .* the limit is"):
        found(table(tmp_path / "t.csv", "a;kind", rows, ";"), target=("kind",))
