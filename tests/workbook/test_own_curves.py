"""A teacher's own lesson with one input and one output gets the sheets of descent and overfit."""

import numpy as np
import pytest

from excelnn.lesson import Data, Lesson, Samples, Scaling
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.readback.cells import stored
from excelnn.workbook.history import History
from excelnn.workbook.long.fit import round_marks
from tests.books import record_of
from tests.excel_rules import assert_excel_rules
from tests.spreadsheets import assert_same_cells, on_ironcalc
from tests.teaching.plotted import Plotted

LINE = [{"type": "dense", "units": 1}]
BENT = [
    {"type": "dense", "units": 3, "activation": "tanh", "l2": 0.01},
    {"type": "dropout", "rate": 0.2},
    *LINE,
]


def lesson_of(layers, count, held_out=0, *, scaled=False, loss="mse", **train):
    random = np.random.default_rng(count)
    x = random.uniform(-1, 2, (count + held_out, 1)).round(2)
    y = (1 - x + random.normal(0, 0.3, x.shape)).round(2) if loss == "mse" else (x[:, 0] > 0.5) * 1.0
    scalings = {}
    if scaled:
        x, y = 2_000 + 10 * x, 50_000 * y
        scalings = {
            "scaling": Scaling(np.array([2_005.0]), np.array([9.0])),
            "target_scaling": Scaling(np.array([25_000.0]), np.array([40_000.0])),
        }
    tested = Samples(x[count:], y[count:]) if held_out else None
    model, options = Model(input=(1,), layers=layers, loss=loss), {"learning_rate": 0.05, "epochs": 3} | train
    data = Data(Samples(x[:count], y[:count]), tested, **scalings)
    return Lesson("Own", model, Train(**options), data, model.draw_weights(0))


SHAPES = {
    "one sample": (lambda: lesson_of(LINE, 1), {"The line", "Landscape", "Training"}),
    "scaled, many samples": (
        lambda: lesson_of(LINE, 45, 5, scaled=True, batch_size=8, shuffle=True),
        {"The curve", "Landscape", "Training"},
    ),
    "a live tail": (lambda: lesson_of(LINE, 8, live_steps=3), {"The line", "Landscape", "Training"}),
    "a frozen bias": (
        lambda: lesson_of([LINE[0] | {"frozen": ["bias"], "l2": 0.1}], 4, batch_size=2),
        {"The line", "Landscape", "Training"},
    ),
    "two classes": (
        lambda: lesson_of([LINE[0] | {"activation": "sigmoid"}], 6, loss="binary_cross_entropy"),
        {"The curve", "Training"},
    ),
    "fixed remedies": (lambda: lesson_of(BENT, 6, 3), {"The curve", "Training"}),
    "adjustable remedies": (lambda: lesson_of(BENT, 6, 3, adjustable=["l2"]), {"The curve", "Remedies"}),
    "no run": (lambda: lesson_of(LINE, 3, epochs=0), set()),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_its_sheets_recompute_and_are_counted(shape, built):
    make, tabs = SHAPES[shape]
    path = built(make)
    own = {name.partition(" ")[2] for name in Plotted(path).sheets}
    assert own & {"The line", "The curve", "Landscape", "Remedies", "Training"} == tabs
    assert_same_cells(on_ironcalc(path), stored(path))
    assert_excel_rules(path)
    assert sum(each.mask.sum() for each in record_of(path).formulas.values()) <= History(make()).most_formulas


def test_a_landscape_of_some_samples_says_so(built):
    assert "(30 of 45 samples)" in Plotted(built(SHAPES["scaled, many samples"][0])).text("Landscape")


@pytest.mark.parametrize("seed", range(50))
def test_an_axis_holds_its_values_in_a_few_even_steps(seed):
    random = np.random.default_rng(seed)
    values = (random.normal(size=random.integers(1, 5)) + random.choice([0, 1e3])) * 10 ** random.uniform(
        -9, 9
    )
    marks = round_marks(values)
    assert marks[0] < values.min() <= values.max() < marks[-1]
    assert 2 <= len(marks) <= 12
    np.testing.assert_allclose(np.diff(marks), marks[1] - marks[0], rtol=1e-3)
