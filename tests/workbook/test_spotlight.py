"""The spotlight, judged from the file alone: its rules and sentences are evaluated as a program would."""

import re

import numpy as np
import openpyxl
import pytest
from openpyxl.formula.tokenizer import Token, Tokenizer
from openpyxl.worksheet.cell_range import CellRange

import excelnn
from excelnn.layout.shading import CHOSEN, FEEDS
from excelnn.readback.engines import open_in_ironcalc
from tests.books import any_lesson, cell, record_of, small_cnn

_NUMBER = r"\d+(?:\.\d+)?"


class Page:
    def __init__(self, sheet, engine, record):
        self.sheet, self.engine, self.index = sheet, engine, sheet.parent.index(sheet)
        self.shown = {
            each[1:]: (place.grid.shape, index)
            for place in record.shown.values()
            if place.sheet == sheet.title
            for each, index in zip(place.region.cells(), np.ndindex(place.grid.shape), strict=True)
        }
        self.visible = [each for row in sheet.iter_rows(min_col=2) for each in row if each.value is not None]
        self.sentences = [each for each in self.visible if each.data_type == "f" and '&" = "&' in each.value]
        rows = {each.row for each in self.sentences}
        self.choices = [each for each in self.visible if each.row in rows and not each.protection.locked]

    def value(self, row, column):
        return self.engine.get_cell_value(self.index, row, column)

    def largest(self, choice):
        rule = next(each for each in self.sheet.data_validations.dataValidation if choice.coordinate in each)
        return int(rule.formula2 or rule.formula1.strip('"').split(",")[-1])

    def lit(self, look):
        """The cells for which a rule with this look fires."""
        trials = [
            (at, rule.formula[0].replace("ROW()", str(at[0])).replace("COLUMN()", str(at[1])))
            for group in self.sheet.conditional_formatting
            for rule in group.rules
            if rule.type == "expression" and rule.dxf.fill and rule.dxf.fill.bgColor == look.fill.bgColor
            for cells in group.sqref.ranges
            for at in cells.cells
        ]
        for row, (_, formula) in enumerate(trials, 1):
            self.engine.set_user_input(self.index, row, 16_000, f"={formula}")
        self.engine.evaluate()
        return {at for row, (at, _) in enumerate(trials, 1) if self.value(row, 16_000)}

    def read_by(self, at):
        """The visible cells of this page that a cell's formula names."""
        tokens = Tokenizer(self.sheet.cell(*at).value).items
        ranges = [each.value for each in tokens if each.subtype == Token.RANGE and "!" not in each.value]
        return {each for cells in ranges for each in CellRange(cells).cells if each[1] > 1}


def worked_out(text):
    """The arithmetic as a student would do it, and how far the rounding of its numbers can move that."""
    text = re.sub(r"\([^()]*place[^()]*\)|bias", "", text).translate(str.maketrans("×÷−;", "*/-,"))
    text = re.sub(r"(largest|average) of \((.*)\)", r"\1([\2])", text)
    numbers = re.findall(_NUMBER, text)
    slack = 0.00051 * (len(numbers) + sum(map(float, numbers)))
    return eval(text, {"largest": max, "average": np.mean}), slack


def spotlights(path):
    """Type random choices into every spotlight, and yield each page."""
    engine, record, random = open_in_ironcalc(path), record_of(path), np.random.default_rng(0)
    pages = [
        Page(sheet, engine, record) for sheet in openpyxl.load_workbook(path) if sheet.title[0].isdigit()
    ]
    pages = [page for page in pages if page.sentences]
    assert pages
    for _ in range(3):
        engine.update_cell_with_number(0, *cell(record.choices["step"])[1:], random.integers(1, 9))
        for page in pages:
            for choice in page.choices:
                typed = random.integers(page.largest(choice)) + 1
                engine.update_cell_with_number(page.index, choice.row, choice.column, typed)
            yield page


def assert_spotlights(path):
    for page in spotlights(path):
        chosen = page.lit(CHOSEN)
        assert len(chosen) == len(page.sentences)
        places = [at + 1 for each in chosen for size, at in zip(*page.shown[each], strict=True) if size > 1]
        assert sorted(places) == sorted(page.value(each.row, each.column) for each in page.choices)
        assert page.lit(FEEDS) == set().union(*map(page.read_by, chosen)), page.sheet.title

        stated = []
        for sentence in page.sentences:
            arithmetic, _, result = page.value(sentence.row, sentence.column).rpartition(" = ")
            stated.append(worked_out(result)[0])
            if "…" not in arithmetic:
                value, slack = worked_out(arithmetic)
                assert value == pytest.approx(stated[-1], abs=slack + 0.00051), arithmetic
        assert sorted(stated) == pytest.approx(sorted(page.value(*at) for at in chosen), abs=0.00051)


def test_a_small_cnn(built):
    assert_spotlights(built(small_cnn))


@pytest.mark.parametrize("seed", range(8))
def test_any_lesson(seed, tmp_path):
    assert_spotlights(excelnn.build(any_lesson(seed), tmp_path / "book.xlsx").path)
