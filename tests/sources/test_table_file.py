import subprocess

import openpyxl
import pytest

from excelnn.errors import ExcelnnError
from excelnn.sources.data.table_file import text_rows
from tests.needs import program

ROWS = [["Title"], [], ["id", "name", "mark"], ["007", "Pupil A", "1.122"], ["012", "", "3"]]


def rows_of(tmp_path, text):
    (tmp_path / "t.txt").write_text(text, encoding="utf-8")
    return text_rows(tmp_path / "t.txt")


@pytest.mark.parametrize("separator", ",;\t|")
def test_every_row_is_given_as_its_own_text(tmp_path, separator):
    assert rows_of(tmp_path, "\n".join(map(separator.join, ROWS))) == ROWS


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["A smaller sheet"])
    sheet = book.create_sheet("Marks")
    for row in [*ROWS[:3], ["007", "Pupil A", 1.122], ["012", None, 3]]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_kinds_of_workbook(workbook, tmp_path, kind):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [program("soffice"), profile, "--headless", "--convert-to", kind, workbook]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    assert text_rows(workbook.with_suffix(f".{kind}")) == text_rows(workbook) == ROWS


@pytest.mark.parametrize("kind", ["xls", "ods", "xlsx"])
def test_a_damaged_workbook_is_refused(tmp_path, kind):
    (tmp_path / f"t.{kind}").write_bytes(b"\xd0\xcf\x11\xe0 and no more")
    with pytest.raises(ExcelnnError, match="again"):
        text_rows(tmp_path / f"t.{kind}")


def test_zeros_that_a_format_shows_are_kept(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A1"].number_format = 7, "0000"
    book.save(tmp_path / "t.xlsx")
    assert text_rows(tmp_path / "t.xlsx") == [["0007"]]


@pytest.mark.parametrize(
    "text",
    [
        "1.5\t20\t3\n4\t\t5\t6\n7\t8\t\t\t9\t\n",
        "1.5\t\t20\t3\n4\t\t5\t\t6\n7\t8\t\t\t9\n",
        " 1.5   20  3\n4 5\t6\n7 8 9 \n",
        "1.5   20\t3\n4   5\t6\n7   8\t9\n",
    ],
)
def test_columns_that_were_lined_up_by_eye(tmp_path, text):
    assert rows_of(tmp_path, text) == [["1.5", "20", "3"], ["4", "5", "6"], ["7", "8", "9"]]


@pytest.mark.parametrize(
    "rows",
    [
        [["a", "b", "c"], ["1", "", "3"], ["", "5", "6"], ["7", "8"]],
        [["1", "", "3"], ["", "5", "6"]],
        [["a", "", "c"], ["1", "", "3"], ["", "", "6"]],
        [["day", "sum"], ["2020 01 05", "1 234"], ["2020 01 06", "2 345"]],
        [["1 234", "5"], ["2 345", "6"]],
        [["Student 1"], ["Student 2"]],
    ],
)
def test_gaps_and_spaces_in_a_true_tsv_stay(tmp_path, rows):
    assert rows_of(tmp_path, "\n".join(map("\t".join, rows))) == rows
