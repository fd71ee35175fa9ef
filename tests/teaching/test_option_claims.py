"""What the sheets on dropout, L2, the drop-down and the textbooks' loss suggest trying."""

import re

import numpy as np
import openpyxl
import pytest

from tests.option_lessons import long_run, one_step, regularised
from tests.teaching.claims import claims
from tests.teaching.classroom import Classroom, numbers_in


def measurement(room, tab):
    return next(row for row in room.rows(tab) if row[-1][0] in "✓≠")


@claims("layer.dropout.forward.try", "layer.dropout.backward.try")
def test_each_step_drops_other_units_and_their_deltas(built):
    room, throws, dropped = Classroom(built(regularised)), set(), 0
    for step in range(1, 6):
        room.go_to(step)
        throws.add(tuple(room["dropout1.dice"]))
        gone = room["dropout1.factor"] == 0
        assert room["dense2.back"].all() and not room["dropout1.back"][gone].any()
        dropped += gone.sum()
    assert len(throws) == 5 and dropped


@claims("activation.switched.forward.try", "activation.switched.backward.try")
def test_the_drop_down_changes_outputs_and_slopes(built):
    room = Classroom(built(one_step))
    assert (room["dense1.slope"] <= 0.25).all()
    room.type("activation", 1)
    assert (room["dense1.a"] == np.maximum(room["dense1.z"], 0)).all()
    assert (room["dense1.slope"] == (room["dense1.z"] > 0)).all()


@claims("loss.half_squared_error.backward.try")
def test_a_smaller_nudge_comes_closer(built):
    room, misses = Classroom(built(regularised)), []
    for size in (400, 40, 1):
        room.choose("Rule 1", size)
        misses.append(abs(numbers_in(measurement(room, "Rule 1")[-2])[0] - room["dense2.error"].item()))
    assert misses == sorted(misses, reverse=True) and misses[-1] < 0.002


@claims("l2.gradients.try")
def test_the_rule_agrees_with_l2(built):
    room = Classroom(built(regularised))
    tab = next(name.partition(" ")[2] for name in room.sheets if "Rule 3" in name)
    for cell in range(1, 5):
        room.choose(tab, cell)
        assert measurement(room, tab)[-1][0] == "✓"


@claims("l2.forward.try", "loss.half_squared_error.forward.try", "layer.dropout.forward.try_untrained")
@pytest.mark.parametrize(
    ("source", "start", "reads", "ignores"),
    [
        (long_run, "dense1.kernel_l2", "dense1.kernel", "sample"),
        (one_step, "loss", "dense2.a", "rate"),
        (one_step, "dropout1.z", "dropout1.dice", "dense2.kernel"),
    ],
)
def test_formulas_lead_back(built, source, start, reads, ignores):
    book, shown = openpyxl.load_workbook(built(source)), Classroom(built(source)).record.shown
    homes = {cell: name for name, place in shown.items() for cell in place.region.cells()}
    todo, seen = shown[start].region.cells()[:1], set()
    while todo:
        sheet, row, column = at = todo.pop()
        formula = str(book[sheet].cell(row, column).value)
        if at not in seen and formula.startswith("=") and "INDEX" not in formula:
            for other, cells in re.findall(r"(?:'([^']+)'!)?(\$?[A-Z]+\$?\d+(?::\$?[A-Z]+\$?\d+)?)", formula):
                todo += [
                    (other or sheet, *each) for each in openpyxl.worksheet.cell_range.CellRange(cells).cells
                ]
        seen.add(at)
    reached = {homes.get(at) for at in seen}
    assert reads in reached and ignores not in reached
