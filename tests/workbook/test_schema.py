"""Every kind of file that excelnn writes is held to the OOXML schema, by `assert_excel_rules`.

The course and random lessons pass through it in their own tests.
"""

import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import excelnn
from excelnn.words import languages
from tests import needs
from tests.excel_rules import MAIN, assert_excel_rules, schema_faults
from tests.readback.tools import FORMAT_1
from tests.spreadsheets import rewritten

SAMPLES = Path(__file__).parents[2] / "samples"


def test_panes_that_were_frozen_again_and_again_are_found():
    with pytest.raises(AssertionError, match="selection"):
        assert_excel_rules(FORMAT_1)


@pytest.mark.parametrize(
    ("old", "new"),
    [('t="str"', 't="text"'), ("</is>", "</is><odd/>"), ('customHeight="1', 'customHeight="2')],
)
def test_a_fault_among_the_cells_outlives_their_thinning(old, new, built, tmp_path):
    assert schema_faults(
        rewritten(built("bank"), tmp_path / "book.xlsx", lambda xml: new.join(xml.rsplit(old, 1)))
    )


@pytest.mark.parametrize("path", sorted(SAMPLES.rglob("*.xlsx")), ids=lambda path: path.name)
def test_the_ready_built_workbooks(path):
    assert_excel_rules(path)


@pytest.mark.parametrize("code", languages())
def test_a_lesson_and_its_homework_in_each_language(code, tmp_path):
    assert_excel_rules(excelnn.build("linear", tmp_path / "book.xlsx", lang=code).path)
    week = tmp_path / "week"
    excelnn.exercise(output=week, students=["Student 1"], lang=code)
    excelnn.grade(week / "worksheets", key=week, output=week / "marks.xlsx")
    written = list(week.rglob("*.xlsx"))
    assert len(written) >= 3  # a worksheet, the answers and the mark book
    for path in written:
        assert_excel_rules(path)


def test_a_workbook_of_ones_own_data(tmp_path):
    rows = [f"{at % 7},{('red', 'green')[at % 3 % 2]},{('cat', 'dog')[at % 2]}" for at in range(20)]
    (tmp_path / "pets.csv").write_text("\n".join(["size,colour,kind", *rows]))
    assert_excel_rules(
        excelnn.build(None, tmp_path / "book.xlsx", data=tmp_path / "pets.csv", target="kind").path
    )


def test_a_workbook_of_ones_own_model(tmp_path):
    nn = needs.module("torch").nn
    model = nn.Sequential(nn.Conv2d(1, 2, 2), nn.ReLU(), nn.Flatten(), nn.Linear(8, 2))
    assert_excel_rules(excelnn.build(model, tmp_path / "book.xlsx", input_shape=(1, 3, 3)).path)


def test_column_widths_do_not_follow_excels_language(built):
    """Excel sizes columns by the Normal style's font, and a font with a scheme changes with the language."""
    with zipfile.ZipFile(built("bank")) as archive:
        styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    fonts = styles.find(f"{MAIN}fonts")
    for at in (0, int(styles.find(f"{MAIN}cellStyleXfs")[0].get("fontId"))):
        assert fonts[at].find(f"{MAIN}name").get("val") == "Calibri"
        assert fonts[at].find(f"{MAIN}scheme") is None
