import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.sources.data.table import read_table
from excelnn.sources.data.table_file import open_table_file, text_rows
from tests.needs import others_file
from tests.sources.tools import classifier, data_for_model, found, lesson_for_data, remarks

PLAIN = "size,mass,kind\n1.5,1200,Möwe\n-2.25,30,Käfer\n4,7,Möwe\n"
X = [[1.5, 1200], [-2.25, 30], [4, 7]]


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return tmp_path / "t.csv"

    return saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace(",", "\t").replace("\n", "\r\n"),
        PLAIN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        PLAIN.replace("1200", '"1,200.0"').replace("4,7,Möwe", " 4 , 7 , MÖWE "),
        "sep=|\n" + PLAIN.replace(",", "|"),
        "Birds, by Ann\n\n" + PLAIN.replace("\n", "\n,,\n") + "Total,1237,\nSource: a book\n",
        ",Birds\n" + "".join(f",{line},\n" for line in PLAIN.splitlines()),
        PLAIN.split("\n", 1)[1],
        ",size,mass,kind\n0,1.5,1200 g,Möwe\n1,-2.25,30 g,Käfer\n2,4,7 g,Möwe\n",
        PLAIN.replace("4,7", "size,mass,kind\n4,7"),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(saved, text, encoding):
    data = data_for_model(saved(text, encoding), classifier([2], 2))
    assert (data.samples.x.tolist(), data.samples.y.tolist()) == (X, [1, 0, 1])
    assert data.classes == ("Käfer", "Möwe")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp949", ["이름", "김민수", "이서연", "박지훈"]),
        ("cp950", ["姓名", "陳小明", "林美玲", "王大同"]),
        ("gbk", ["姓名", "张伟", "王芳", "李娜"]),
        ("utf-8", ["Name", "Boë Mümô-Voçmédä", "=1+1", "007", "Ann Lee", "Lee, Bo"]),
    ],
)
def test_one_column_of_names(saved, encoding, names):
    assert text_rows(saved("\n".join(names), encoding)) == [[name] for name in names]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(("usual", "last"), [("plain words", "Käfer"), ("서울특별시 부산", "end")])
def test_the_encoding_of_a_long_file(saved, encoding, usual, last):
    rows = text_rows(saved(f"{usual},a\n" * 60_000 + f"{last},b\n", encoding))
    assert (rows[0], rows[-1]) == ([usual, "a"], [last, "b"])


def test_a_workbook_is_read_from_its_largest_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Birds")
    for row in [["Title"], [], ["size", "mass", "kind"], [1.5, 1200, "a"], ["-2,25", 30, "b"], [4, 7, "a"]]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    samples = found(tmp_path / "t.xlsx")
    assert samples.x.tolist() == X
    assert remarks(samples)["sheet"] == {"sheet": "Birds"}


def test_text_becomes_indicators_and_what_is_left_out_is_reported(saved):
    rows = [f"{n + 1},bird {n},{'Up' if n % 3 else 'down'},{n * n},5,{'ab'[n % 2]}" for n in range(12)]
    rows[4] = rows[4].replace(",16,", ",nan,")
    data = lesson_for_data(saved("\n".join(["row,name,way,size,same,kind", *rows]))).data
    assert data.features == ("way = Up", "way = down", "size", "same")
    assert remarks(data)["columns_left_out"] == {"columns": "row, name"}
    assert remarks(data)["missing"] == {"count": 1, "total": 12, "cells": "D6"}
    assert data.scaling.spread[[0, 1, 3]].tolist() == [1, 1, 1]
    assert data.samples.x[:, 2].max() == 121


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (PLAIN.replace("30", "3o"), {}, r'Cell B3 \(mass\) .*"3o"'),
        (PLAIN.replace("30", "3 kg"), {}, "Cell B3"),
        (PLAIN.replace("30", "inf"), {}, "Cell B3"),
        ('a,b\n"1,200",x\n5,y\n', {}, "Cell A2.*1200 or 1.2"),
        (PLAIN.replace("-2.25", "-2,25"), {}, "Row 3 .*4 cells"),
        (PLAIN.replace("Käfer", '"Käfer'), {}, "Row 3 .*never closed"),
        (PLAIN, {"target": "knd"}, "Did you mean kind"),
        (PLAIN.replace("mass", "size"), {"target": "size"}, "letter of one: A, B"),
        ("a,b\n", {}, "no rows"),
        ("", {}, "empty"),
        ("\x00\x01\x02" * 9, {}, "not a table"),
    ],
)
def test_refusals_name_the_cause(saved, text, options, words):
    with pytest.raises(ExcelnnError, match=words):
        found(saved(text), **options)


@pytest.mark.parametrize("header", ["0,1,2,3", "0,1,2,label", "2019,2020,2021,2022"])
def test_a_header_of_numbers(saved, header):
    assert read_table(open_table_file(saved(f"{header}\n5,5,3,1\n4,7,7,0\n"))).row_numbers == (2, 3)


def test_the_decimal_mark_can_be_given(saved):
    path = saved("a;b\n1,200;x\n5;y\n")
    assert [found(path, decimal=mark).x[0, 0] for mark in ".,"] == [1200, 1.2]


def test_labels_are_class_numbers_where_the_model_has_them(saved):
    path = saved("a,b\n0.5,3\n0.7,7\n")
    assert data_for_model(path, classifier([1], 10)).samples.y.tolist() == [3, 7]
    assert data_for_model(path, classifier([1], 2)).classes == ("3", "7")
    assert data_for_model(path, classifier([2], 2)).samples.y is None
    with pytest.raises(ExcelnnError, match=r"inputs number 12 \(2×2×3\), but .* gives 2"):
        data_for_model(path, classifier([2, 2, 3], 2))


def test_pixel_rows_may_have_their_label_first(saved):
    rows = [[n % 3, 0, *(n * place % 251 for place in range(62)), 0] for n in range(30)]
    samples = found(saved("\n".join(",".join(map(str, row)) for row in rows)))
    assert samples.answers.values == [row[0] for row in rows]
    assert samples.x[5, 1, 0, 0] == rows[5][9]


def test_other_peoples_digits():
    model = classifier([28, 28, 1], 10)
    seven = data_for_model(others_file("models/seven.csv"), model)
    assert (seven.samples.x.shape, seven.samples.y, seven.scaling) == ((1, 28, 28, 1), [7], None)
    digits = data_for_model(others_file("mnist_100.csv"), model, scale="255")
    assert (len(digits.samples), set(digits.samples.y)) == (100, set(range(10)))
    assert digits.scaling.spread.tolist() == [255]


def test_limits(saved, tmp_path):
    with pytest.raises(ExcelnnError, match="100,000 rows"):
        found(saved("1,2\n" * 2 * limits.ROWS))
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("sheet.xml", bytes(limits.FILE_BYTES + 1))
    with pytest.raises(ExcelnnError, match="unpacks to"):
        found(tmp_path / "t.xlsx")


@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=2, max_size=8),
    st.sampled_from([",.", ";,", "\t.", "\t,", ";."]),
    st.booleans(),
)
def test_numbers_come_back_exactly(tmp_path_factory, rows, style, header):
    separator, mark = style
    rows = [*rows, [0.5, 0.25, 0.5]]
    text = io.StringIO()
    cells = [[repr(number).replace(".", mark) for number in row] for row in rows]
    csv.writer(text, delimiter=separator).writerows([["a", "b", "c"]] * header + cells)
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    path.write_text(text.getvalue(), newline="")
    assert found(path).x.tolist() == [row[:2] for row in rows]


CELLS = st.sampled_from(["", "", "1", "2", "0", "1,5", "1.234", "a", "b", "NA", "id", "Total", '"', ";", "٣"])


@settings(max_examples=300)
@given(st.lists(st.lists(CELLS, max_size=4), max_size=7))
def test_any_table_gives_a_lesson_or_a_message_that_names_it(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "odd.csv"
    path.write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    try:
        lesson = lesson_for_data(path)
    except ExcelnnError as error:
        assert "odd.csv" in str(error)
    else:
        assert len(lesson.data.samples) <= len(rows)
