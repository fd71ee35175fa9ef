"""The [sheets] of a lesson file: which are left out, and how many decimals are shown."""

import openpyxl
import pytest

import excelnn
from excelnn.errors import ExcelnnError
from excelnn.resources import LESSONS
from excelnn.sources.lesson_file.schema import OPTIONAL
from tests.teaching.classroom import Classroom


def build(folder, section, lesson="rabbit"):
    text = (LESSONS / f"{lesson}.toml").read_text("utf-8").replace("epochs = 100", "epochs = 2")
    (folder / "lesson.toml").write_text(f"{text}\n[sheets]\n{section}\n", "utf-8")
    return excelnn.build(folder / "lesson.toml", folder / "book.xlsx").path


def tabs(path):
    names = openpyxl.load_workbook(path, read_only=True).sheetnames
    return [name.partition(" ")[2] for name in names if name[0].isdigit()]


@pytest.mark.parametrize(
    ("omit", "gone", "kept"),
    [
        (["follow"], ["The hill"], ["Update"]),
        (["update", "look"], ["Update", "Stops", "Back via filters", "Looked at"], ["The hill"]),
        (["conv1"], ["Convolution", "ReLU", "Gates", "Rule 3, filters"], ["Pooling", "Rule 3", "Chain"]),
        (["backward", "gradients"], ["Rule 1", "Winners", "Rule 3"], ["Nudges", "Why p − y", "Ripple"]),
    ],
)
def test_omitted_sheets_are_gone_and_the_rest_is_right(tmp_path, omit, gone, kept):
    path = build(tmp_path, f"omit = {omit}")
    assert set(gone).isdisjoint(tabs(path)) and set(kept) <= set(tabs(path))
    assert excelnn.check(path).ok


def test_all_that_can_go(tmp_path):
    path = build(tmp_path, f"omit = {[*OPTIONAL, 'conv1', 'max_pool1', 'dense1']}")
    assert tabs(path) == ["Start", "Pictures", "Training", "Score", "Try it", "Start weights"]
    assert excelnn.check(path).ok


@pytest.mark.parametrize(
    ("lesson", "section", "said"),
    [
        ("rabbit", 'omit = ["training"]', "needs that sheet"),
        ("bank", 'omit = ["hidden"]', "needs that sheet"),
        ("rabbit", 'omit = ["chian"]', "chain"),
        ("rabbit", "decimals = 12", "sheets.decimals"),
    ],
)
def test_refusals(tmp_path, lesson, section, said):
    with pytest.raises(ExcelnnError, match=said):
        build(tmp_path, section, lesson)


def test_decimals_reach_cells_and_sums(tmp_path):
    path = build(tmp_path, "decimals = 6")
    room = Classroom(path)
    sheet, row, column = room.record.shown["dense1.a"].region[0].cells()[0]
    assert openpyxl.load_workbook(path)[sheet].cell(row, column).number_format.startswith("0.000000;")
    assert "1 ÷ 1.286505 = 0.7773" in room.text("Chances")
