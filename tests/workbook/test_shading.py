"""The first rule that holds for a cell gives it its look, so their order is put to the test."""

import re
from itertools import product

import pytest

from excelnn.layout.shading import CHOSEN, FEEDS, SCIENTIFIC, keep_legible
from excelnn.xlsx.live import Live, live
from excelnn.xlsx.sheet import Sheet

FUNCTIONS = {
    "AND": lambda *each: all(each),
    "OR": lambda *each: any(each),
    "IF": lambda test, then, otherwise: then if test else otherwise,
    "MAX": max,
}
COMPARISONS = {
    None: lambda value, holds: holds,
    "equal": lambda value, other: value == other,
    "greaterThan": lambda value, low: value > low,
    "between": lambda value, low, high: low <= value <= high,
    "notBetween": lambda value, low, high: not low <= value <= high,
}


def first_rule(value, chosen, feeds, largest):
    """Its look, and how many formulas with a cell in them are worked out on the way."""
    sheet, formulas = Sheet("one"), 0
    lights = [(Live("A1", chosen), CHOSEN), (Live("A2", feeds), FEEDS)]
    keep_legible(sheet, "C3:D4", 2, lights, live(largest * 0.55), Live("A3", largest))
    cells = {"A1": chosen, "A2": feeds, "A3": largest, "C3": value}
    for _, rule in sheet.rules:
        formulas += sum(bool(re.search(r"[AC]\d", each)) for each in rule.formulas)
        results = [eval(re.sub("(?<![<>])=", "==", each), FUNCTIONS | cells) for each in rule.formulas]
        if COMPARISONS[rule.comparison](value, *results):
            return rule.accent, formulas
    raise AssertionError("no rule holds")


@pytest.mark.parametrize(
    ("value", "largest", "digits", "is_white"),
    [
        (0, 1, None, False),
        (0.3, 1, None, False),
        (-0.3, 1, None, False),
        (0.9, 1, None, True),
        (0.001, 1, '"≈0";"≈0";0', False),
        (-0.001, 0.05, SCIENTIFIC, False),
        (0.004, 0.004, SCIENTIFIC, False),
    ],
)
def test_a_lit_cell_stays_legible(value, largest, digits, is_white):
    for chosen, feeds in product([True, False], repeat=2):
        look, _ = first_rule(value, chosen, feeds, largest)
        assert look.border == (CHOSEN.border if chosen else FEEDS.border if feeds else None)
        assert (look.number_format, look.colour == "FFFFFF") == (digits, is_white)


@pytest.mark.parametrize("value", [0, 0.3])
def test_a_usual_cell_passes_no_rule_for_small_numbers(value):
    assert first_rule(value, False, False, 1)[1] == 4  # for each light, on a dark cell and on a pale one
