"""What the class measures with a nudge is what the rules say, at any step and in any cell."""

from functools import cache

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

from excelnn.layout.shading import CHOSEN, FEEDS
from excelnn.layout.spotlight import MARKS
from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.readback.engines import open_in_ironcalc
from excelnn.workbook.long.trials import CURVE
from tests.books import small_cnn
from tests.spotlights import Page
from tests.teaching.claims import claims
from tests.teaching.classroom import Classroom, numbers_in

RULES = ["Rule 1", "Rule 2", "Winners", "Gates", "Rule 3", "Rule 3, filters", "Looked at"]


@pytest.fixture(scope="module")
def cnn(built):
    return Classroom(built(small_cnn))


@cache
def stack(activation, ending, loss):
    layers = [{"type": "dense", "units": 3, "activation": activation}, {"type": "layer_norm"}]
    model = Model(
        input=(3,), layers=[*layers, {"type": "dense", "units": 2, "activation": ending}], loss=loss
    )
    data = Data(Samples(np.random.default_rng(0).normal(size=(3, 3)), np.array([[1.0, 0], [0, 1], [1, 1]])))
    return lambda: Lesson("Stack", model, Train(learning_rate=0.1, epochs=2), data, model.draw_weights(0))


def three_classes():
    model = Model(
        input=(2,), layers=[{"type": "dense", "units": 3, "activation": "softmax"}], loss="cross_entropy"
    )
    data = Data(Samples(np.random.default_rng(1).normal(size=(3, 2)), np.arange(3.0)))
    return Lesson("Three", model, Train(learning_rate=0.1, epochs=2), data, model.draw_weights(0))


def measured(room, tab):
    """For each nudge: the slope that it shows, and what the rule gives, with its mark."""
    return [
        (numbers_in(row[-2])[0], numbers_in(row[-1])[0], row[-1][0])
        for row in room.rows(tab)
        if row[-1][0] in "✓≠" and len(row) == 6
    ]


def test_rabbits_own_examples_have_something_to_see_at_every_step(built):
    rabbit = Classroom(built("rabbit"))
    for step in (1, 2, 3, 4, 7, 14, 34, 39, 203, 400):
        rabbit.go_to(step)
        for tab in RULES:
            (slope, given, mark), *contrast = measured(rabbit, tab)
            assert given != 0 and mark == "✓", (step, tab)
            assert slope == pytest.approx(given, rel=0.06, abs=0.0011), (step, tab)
            assert contrast in ([], [(0, 0, "✓")])
        assert len(measured(rabbit, "Winners")) == 2


@claims("loss.cross_entropy.backward.try", "layer.dense.backward.try", "layer.conv2d.gradients.try")
@pytest.mark.parametrize(("step", "cell"), [(1, 1), (4, 2), (9, 5), (10, 8)])
def test_any_cell_agrees(cnn, step, cell):
    cnn.go_to(step)
    tabs = [tab for tab in RULES if tab != "Winners"]  # where a cell may be part of a tie
    for tab in tabs:
        cnn.choose(tab, min(cell, 2) if tab == "Rule 1" else cell)
    assert {measured(cnn, tab)[0][2] for tab in tabs} == {"✓"}
    assert measured(cnn, "Rule 2")[0][1] == pytest.approx(cnn["dense1.back"][cell - 1], abs=5e-4)


def test_a_long_nudge_is_said_to_differ(built):
    rabbit = Classroom(built("rabbit"))
    rabbit.choose("Rule 1", 1, 500)
    assert measured(rabbit, "Rule 1") == [(-0.73, -0.777, "≠")]


@claims("layer.dense.gradients.try")
def test_a_column_of_gradients_follows_the_inputs(cnn):
    assert_allclose(cnn["dense1.kernel_gradient"], np.outer(cnn["flatten1.z"], cnn["dense1.delta"]))


@claims("page.backward.try", "page.gradients.try", "activation.softmax.backward.try")
@claims("loss.mse.backward.try", "loss.binary_cross_entropy.backward.try")
@claims("loss.mse.forward.try", "loss.binary_cross_entropy.forward.try", "page.slope.try_untrained")
@pytest.mark.parametrize(
    "kind", [("tanh", "softmax", "mse"), ("leaky_relu", "sigmoid", "binary_cross_entropy")]
)
def test_other_layers_and_losses_agree(built, kind):
    room = Classroom(built(stack(*kind)))
    tabs = [
        tab for name in room.sheets if name[0].isdigit() and measured(room, tab := name.partition(" ")[2])
    ]
    assert len(tabs) >= 6
    for step, cell in [(1, 0), (2, 1), (5, 2)]:
        room.go_to(step)
        for tab in tabs:
            room.choose(tab, cell)
        assert {measured(room, tab)[0][2] for tab in tabs} == {"✓"}
    room.go_to(1)
    before = room["loss"], room.rows("Nudges")[5][-1]
    room.type("target", 0.5)
    assert room["loss"] != before[0] and room.rows("Nudges")[5][-1] != before[1]


def chart_points(path, room, tab):
    """The points of each trace on the sheet's first chart."""
    sheet = next(each for each in openpyxl.load_workbook(path) if each.title.partition(" ")[2] == tab)
    return [
        [room.at(each.numRef.f) for each in (trace.xVal, trace.yVal)] for trace in sheet._charts[0].series
    ]


@claims("activation.tanh.forward.try", "activation.leaky_relu.forward.try", "loss.cross_entropy.forward.try")
@claims("activation.sigmoid.forward.try", "activation.sigmoid.forward.try_untrained")
@claims("page.powers.try", "page.powers.try_untrained")
@pytest.mark.parametrize(
    ("source", "tab"),
    [
        (stack("tanh", "softmax", "mse"), "tanh"),
        (stack("leaky_relu", "sigmoid", "binary_cross_entropy"), "Leaky ReLU"),
        (stack("leaky_relu", "sigmoid", "binary_cross_entropy"), "Sigmoid"),
        (small_cnn, "Loss"),
        (small_cnn, "Powers"),
    ],
)
def test_the_dot_stays_on_its_curve(built, source, tab):
    room, seen = Classroom(built(source)), set()
    for step in (1, 2, 6):
        room.go_to(step)
        curve, *dots = chart_points(built(source), room, tab)
        [x], [y] = min(dots[:2])  # any others only hold names
        assert np.interp(x, *curve) == pytest.approx(y, abs=0.02)
        seen.add(x)
    assert len(seen) == 3


@claims("page.hill.try")
@pytest.mark.parametrize("weight", [0, 1, 9, 12, 28])
def test_the_tangent_touches_the_hill(built, cnn, weight):
    cnn.go_to(3)
    cnn.type(cnn.record.choices["followed"], weight)
    curve, tangent, ([x], [y]), _ = chart_points(built(small_cnn), cnn, "The hill")
    assert_allclose([np.interp(x, *curve), np.interp(x, *tangent), cnn["loss"]], y)
    assert_allclose(curve[1], cnn.long("trials", "loss")[CURVE:])
    gradients = np.concatenate([cnn[f"{name}_gradient"].ravel() for name in cnn.record.model.weight_shapes])
    slope = (np.diff(tangent[1]) / np.diff(tangent[0])).item()
    assert np.isclose(gradients, slope).any()
    assert weight or abs(slope) == pytest.approx(np.abs(gradients[-18:]).max())  # of the last layer


def wide(*frozen):
    """Its first layer alone has more weights than an example is sought among."""
    layers = [
        {"type": "dense", "units": 30, "activation": "tanh"},
        {"type": "dense", "units": 2, "frozen": frozen},
    ]
    model, random = Model(input=(40,), layers=layers, loss="mse"), np.random.default_rng(2)
    data = Data(Samples(random.normal(size=(2, 40)), random.normal(size=(2, 2))))
    return lambda: Lesson("Wide", model, Train(learning_rate=0.01, epochs=1), data, model.draw_weights(0))


@pytest.mark.parametrize(
    ("frozen", "weight"),
    [((), "dense2.bias"), (("bias",), "dense2.kernel"), (("kernel", "bias"), "dense1.kernel")],
)
def test_the_hills_example_is_of_the_last_layer_that_learns(built, frozen, weight):
    room = Classroom(path := built(wide(*frozen)))
    _, tangent, *_ = chart_points(path, room, "The hill")
    slope = (np.diff(tangent[1]) / np.diff(tangent[0])).item()
    assert np.isclose(room[f"{weight}_gradient"], slope).any()


@claims("page.slope.try")
@pytest.mark.parametrize(("step", "cell"), [(1, 1), (6, 2)])
def test_smaller_nudges_settle_on_the_delta(cnn, step, cell):
    cnn.go_to(step)
    cnn.choose("Nudges", cell)
    misses = [abs(numbers_in(row[-1])[0] - cnn["dense1.delta"][cell - 1]) for row in cnn.rows("Nudges")[2:6]]
    assert misses[0] > misses[1] > misses[3] and misses[3] < 0.001


@claims("page.shares.try", "page.shares.try_untrained", "page.shares.intro", "shares.mirror")
@pytest.mark.parametrize("source", [small_cnn, three_classes])
def test_the_slope_along_the_lead_is_p_minus_y(built, source):
    room = Classroom(built(source))
    for step in (1, 2, 3, 5):
        room.go_to(step)
        scores, p, y, delta = (room[name] for name in ("dense1.z", "dense1.a", "target", "dense1.delta"))
        *rows, (mirror,) = room.rows("Why p − y")[-5:]
        leads, chances, slopes, rules = np.transpose([numbers_in(" ".join(row[1:5])) for row in rows])
        assert_allclose([slopes, rules], [chances - 1] * 2, atol=0.0011)
        assert slopes[:3] == pytest.approx([-1, -0.5, 0], abs=0.01)
        assert [chances[-1], slopes[-1]] == pytest.approx([p @ y, delta @ y], abs=6e-4)
        # The right score, really slid to each place.
        slid = np.exp(scores + np.outer(leads - leads[-1], y))
        assert_allclose(slid @ y / slid.sum(1), chances, atol=0.001)
        curve, *_, ([lead], [loss]) = chart_points(built(source), room, "Why p − y")
        assert_allclose([np.interp(lead, *curve), room["loss"]], loss, atol=0.02)
        wrong = delta.argmax()
        assert f"“class {wrong}”" in mirror and numbers_in(mirror)[-2] == pytest.approx(
            delta[wrong], abs=6e-4
        )


@claims("page.stops.try", "page.stops.answer")
@pytest.mark.parametrize("pixel", [1, 5, 8, 14, 17, 25])
def test_a_pixels_stops_add_up_to_its_delta(cnn, pixel):
    cnn.go_to(2)
    cnn.choose("Stops", pixel)
    (_, *places), (_, *corners), *filters, (total,) = cnn.rows("Stops")[-5:]
    at, kernel, deltas = divmod(pixel - 1, 5), cnn["conv1.kernel"], cnn["conv1.delta"]
    matches = [(int(row) - 1, int(column) - 1) for row, column in filter(None, map(numbers_in, places))]
    assert matches == [each for each in np.ndindex(4, 4) if {*np.subtract(at, each)} <= {0, 1}]
    under = [np.subtract(at, each) for each in matches]
    assert corners == [f"{('top', 'bottom')[down]} {('left', 'right')[across]}" for down, across in under]
    shown = np.array([list(map(numbers_in, row[1:])) for row in filters])
    pairs = [(deltas[match], kernel[(*place, 0)]) for match, place in zip(matches, under, strict=True)]
    assert_allclose(shown, np.moveaxis(pairs, -1, 0), atol=6e-4)
    assert numbers_in(total) == pytest.approx([shown.prod(-1).sum()], abs=0.003)


def test_rule_3_for_filters_opens_on_a_blank_pixel_and_no_cancelling(built):
    assert "1×0.583 + 1×(−0.777) + 0×0.777 + 0 (the rest) = −0.194" in Classroom(built("rabbit")).text(
        "Rule 3, filters"
    )


@claims("page.ripple.try", "page.chain.try")
@pytest.mark.parametrize("cell", range(1, 9))
def test_ripple_and_chain_arrive_at_the_gradient(cnn, cell):
    cnn.go_to(2)
    gradient = np.moveaxis(cnn["conv1.kernel_gradient"], -1, 0).ravel()[cell - 1]
    for tab in ("Ripple", "Chain"):
        cnn.choose(tab, cell)
    assert numbers_in(cnn.rows("Ripple")[-1][-1])[-1] == pytest.approx(gradient, abs=0.002)
    rows = cnn.rows("Chain")
    routes = [[numbers_in(text)[0] for text in row[::2]] for row in rows if "=" in row]
    assert all(np.prod(route[:-1]) == pytest.approx(route[-1], abs=0.002) for route in routes)
    assert sum(route[-1] for route in routes) == pytest.approx(gradient, abs=0.003)
    assert [0 in route[1:-1] for route in routes] == [*[False] * (len(routes) - 1), True], "one is blocked"
    opened = [numbers_in(row[-1]) for row in rows if row[-1].endswith(" =")]
    assert_allclose([a * b + c * d for a, b, c, d in opened], [route[-2] for route in routes], atol=0.003)
    assert rows[-1][-1].endswith("✓")


@claims("lessons.rabbit.conv2d.gradients.intro", saying=["① by ①"])
def test_cells_with_the_same_mark_multiply_to_the_result(built):
    sheet = next(
        each for each in openpyxl.load_workbook(built("rabbit")) if each.title.endswith("Rule 3, filters")
    )
    page = Page(sheet, open_in_ironcalc(built("rabbit")))
    (chosen,) = page.lit(CHOSEN)
    formats, total = sheet.conditional_formatting, 0
    groups = [(formats[str(group.sqref)], [*group.rules]) for group in formats]
    for mark in MARKS:
        for rules, every in groups:
            rules[:] = [
                each for each in every if each.dxf and each.dxf.numFmt and mark in each.dxf.numFmt.formatCode
            ]
        marked = sorted(page.lit(FEEDS), key=lambda at: at[::-1])  # figure by figure, each from the top
        left, right = np.reshape([page.value(*at) for at in marked], (2, -1))
        total += left @ right
    assert total == pytest.approx(page.value(*chosen)) and total != 0


@claims("lessons.rabbit.max_pool.z_ripple")
def test_the_ripple_outlines_the_winners(built):
    sheet = next(each for each in openpyxl.load_workbook(built("rabbit")) if each.title.endswith("Ripple"))
    lit = np.array(sorted(Page(sheet, open_in_ironcalc(built("rabbit"))).lit(FEEDS)))
    assert (lit - lit.min(0)).tolist() == np.argwhere(
        Classroom(built("rabbit"))["max_pool1.won"][..., 1]
    ).tolist()
