"""Whatever a "try this" line or a teacher's note says will happen, happens in the workbook."""

import re

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

from excelnn.layout.theme import THEME
from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.workbook.long.forward import MAP_SIDE
from tests.books import averaging, small_cnn
from tests.teaching.claims import WORDS, claimed, claims
from tests.teaching.classroom import Classroom, numbers_in

# These only say where to look, or what the spotlight lights, which workbook/test_spotlight.py checks.
ONLY_LOOKING = re.compile(
    r"(layer\.(conv2d|dense|global_average_pool|activation)|page|lessons\.rabbit\.dense)\.forward\.try"
    r"|layer\.conv2d\.backward\.try|page\.held_out_data\.try"
)


@pytest.fixture
def room(built):
    return lambda source: Classroom(built(source))


def untrained():
    model = Model(input=(2,), layers=[{"type": "dense", "units": 1}], loss="mse")
    data = Data(Samples(np.array([[1.0, 2], [3, 1]]), np.array([[1.0], [0]])))
    return Lesson("Untrained", model, Train(epochs=0), data, model.draw_weights(0))


@claims(
    "lessons.bank.diagram.try", "page.diagram.try", "page.table.try", saying=["4 accounts", "6 and 2", "10"]
)
def test_bank(room):
    bank = room("bank")
    assert (bank["hidden.z"].tolist(), bank["output.z"].tolist()) == ([5, 1], [9])
    bank.type("sample", 4, (1, 0))
    assert (bank["sample"].tolist(), bank["hidden.z"].tolist(), bank["output.z"].tolist()) == (
        [2, 4],
        [6, 2],
        [10],
    )
    circles = {bank.engine.get_cell_value(bank.sheets.index("3 Diagram"), row, 1) for row in range(1, 200)}
    assert {"4", "6", "10"} <= circles


@claims("page.diagram.answer", "layer.dense.forward.answer", "page.start.try_untrained")
def test_what_a_weight_means(room):
    bank = room("bank")
    bank.type("sample", 3, (0, 0))  # one more child, whose weight into unit 2 is −1
    assert bank["hidden.z"][1] == 0
    bank.type("output.kernel", 0, (0, 0))
    before = bank["output.z"]
    bank.type("hidden.kernel", 50, (0, 0))
    assert bank["output.z"] == before


@claims("lessons.linear.dense.forward.try")
def test_linear(room):
    linear = room("linear")
    assert linear["dense1.z"].round(4).tolist() == [0.0651, 0.0465]
    linear.type("sample", 0)
    assert not linear["dense1.products"].any()
    assert linear["dense1.z"].tolist() == [0.0310, 0.1537]


@claims("lessons.xor.map.try", "page.map.try", "page.map.answer", saying=["400"])
def test_xor_ends_in_a_stripe(room):
    xor = room("xor")
    assert (xor.long("map", "output.a") < 0.5).all()
    xor.go_to(400)
    light = xor.long("map", "output.a").reshape(MAP_SIDE, -1) > 0.5  # the top row has the highest switch B
    assert light.diagonal().all()
    assert not light[-2, 1] and not light[1, -2]
    points = np.vstack([xor.long("map", "sample"), np.ones(light.size)])
    assert np.linalg.matrix_rank(np.vstack([points, xor.long("map", "hidden.z")]), tol=1e-9) == 3


@claims("lessons.rabbit.pictures.try", saying=["picture 2 the label “rabbit”"])
def test_it_believes_the_labels(room):
    rabbit = room("rabbit")
    rabbit.type("label", 0, 1)  # the number behind the name
    assert rabbit.long("steps", "guess")[-4:].tolist() == [0, 0, 0, 1]


@claims("lessons.rabbit.weights.try", "page.weights.try", saying=["−5", "filter 1"])
def test_a_low_bias_shuts_a_filter(room):
    rabbit = room("rabbit")
    assert rabbit["conv1.a"][..., 0].any()
    losses = rabbit.epochs("loss")
    rabbit.type("conv1.bias", -5, 0)
    assert not rabbit["conv1.a"][..., 0].any()
    assert (rabbit.epochs("loss") != losses).all()


@claims("lessons.rabbit.start.try", "page.start.try", "loss.cross_entropy.forward.answer")
def test_the_guesses_turn_right(room):
    rabbit = room("rabbit")
    assert "says: fish. Wrong" in rabbit.text("Start")
    for step in range(397, 401):
        rabbit.go_to(step)
        assert "Right." in rabbit.text("Start") and rabbit["loss"] > 0


@claims("lessons.rabbit.learnt.intro", saying=["edge of each ear", "belly"])
@claims("lessons.rabbit.learnt.try", "lessons.rabbit.votes.intro", "page.votes.try", "page.learnt.try")
def test_it_learns_to_notice_ears(room):
    rabbit = room("rabbit")

    def votes():
        """By filter and row of the picture; then at the start, now and after training; then by column."""
        names = [[each for each in row if each in ("rabbit", "fish")] for row in rabbit.rows("Learnt votes")]
        return np.reshape(list(filter(None, names)), (2, 2, 3, 2))

    def second_filter():
        rows = [numbers_in(" ".join(row)) for row in rabbit.rows("What it learnt")[-5:-1]]
        kernels = np.reshape([row[:6] for row in rows[1:3]], (2, 3, 2)).swapaxes(0, 1)
        return kernels, np.reshape([row[-8:] for row in rows], (4, 2, 4)).swapaxes(0, 1)

    (start, now, end), (on_rabbit, on_fish) = second_filter()
    assert_allclose([start, now], [rabbit["conv1.kernel"][..., 0, 1]] * 2)
    assert np.sign(end).tolist() == [[1, -1], [-1, -1]] and end[0, 0] > 2 * start[0, 0]
    assert np.argwhere(on_rabbit == on_rabbit.max()).tolist() == [[0, 1], [0, 3]]
    assert on_fish.max(1).argmax() == 3, "the belly"
    assert (votes()[:, :, 0] == votes()[:, :, 1]).all()
    first_gaps = np.diff(rabbit["dense1.kernel"])[1::2]
    for step, found in ((397, on_rabbit), (398, on_fish)):
        rabbit.go_to(step)
        assert_allclose(rabbit["conv1.a"][..., 1], found, atol=0.005)
    assert_allclose(second_filter()[0][1], end, atol=0.005)
    higher = np.array(["rabbit", "fish"])[rabbit["dense1.kernel"].argmax(1)].reshape(2, 2, 2)
    assert (votes()[:, :, 1] == np.moveaxis(higher, -1, 0)).all() and (
        votes()[:, :, 1] == votes()[:, :, 2]
    ).all()
    turned, *widened = np.diff(rabbit["dense1.kernel"])[1::2] / first_gaps
    assert turned < 0 and min(widened) > 1
    assert votes()[1, :, 2].tolist() == [["rabbit"] * 2, ["fish"] * 2]


def wider_picture():
    layers = [
        {"type": "conv2d", "filters": 1, "kernel_size": 2},
        {"type": "flatten"},
        {"type": "dense", "units": 1},
    ]
    model = Model(input=(3, 7, 1), layers=layers, loss="mse")
    data = Data(Samples(np.random.default_rng(0).random((2, 3, 7, 1)), np.ones((2, 1))))
    return Lesson("Wide", model, Train(learning_rate=0.1, epochs=1), data, model.draw_weights(0))


@claims("page.turning.try", "page.turning.answer")
def test_a_pixel_meets_the_weights_backwards(built):
    sheet = next(each for each in openpyxl.load_workbook(built(wider_picture)) if "Stops" in each.title)
    green = [
        each for row in sheet.iter_rows() for each in row if each.fill.fgColor.rgb == f"FF{THEME.spotlight}"
    ]
    turned = sorted({each.column for each in green})[-2:]
    assert [each.value for each in green if each.column not in turned] == [*"dcba"]
    assert [each.value for each in green if each.column in turned] == [*"dcba"]


@claims(
    "activation.softmax.forward.try",
    "activation.softmax.forward.try_untrained",
    "activation.softmax.forward.answer",
)
@claims("activation.relu.forward.try", "activation.relu.backward.try")
def test_chances_and_gates(room):
    cnn = room(small_cnn)
    cnn.type("conv1.bias", -0.3)
    chances = cnn["dense1.a"]
    cnn.type("dense1.bias", 5)
    assert_allclose(cnn["dense1.a"], chances)
    for step in (1, 4, 9):
        cnn.go_to(step)
        assert cnn["dense1.a"].sum() == pytest.approx(1)
        assert (shut := cnn["conv1.z"] < 0).any()
        assert not cnn["conv1.a"][shut].any() and not cnn["conv1.delta"][shut].any()


@claims("lessons.rabbit.cross_entropy.backward.try", "loss.cross_entropy.backward.answer", saying=["397"])
def test_deltas_fade_as_it_learns(room):
    rabbit = room("rabbit")
    picture = rabbit["sample"]
    assert np.sign(rabbit["dense1.delta"]).tolist() == [-1, 1]
    assert rabbit["dense1.a"][0] < 1
    rabbit.go_to(397)
    assert (rabbit["sample"] == picture).all()
    assert np.abs(rabbit["dense1.delta"]).max() < 0.02
    rabbit.type("dense1.bias", 100, 0)
    rabbit.go_to(1)
    assert_allclose(rabbit["conv1.delta"], 0, atol=1e-30)


@claims(
    "lessons.rabbit.training.try",
    "page.training.try",
    "page.training.answer",
    saying=["0.01", "Type 0:", "Type 5"],
)
def test_other_learning_rates(room):
    rabbit = room("rabbit")
    usual = rabbit.epochs("loss")
    assert rabbit.epochs("right")[-1] == 1
    rabbit.type("rate", 0.01)
    assert (rabbit.epochs("loss")[5:] > usual[5:]).all()
    rabbit.type("rate", 0)
    assert np.ptp(rabbit.epochs("loss")) == np.ptp(rabbit.epochs("right")) == 0
    assert (
        rabbit.long("steps", "conv1.kernel")[..., -1] == rabbit[rabbit.record.typed["conv1.kernel"]]
    ).all()
    rabbit.type("rate", 5)
    assert rabbit.epochs("right").max() <= 0.5
    assert WORDS("warning.not_learning") in rabbit.text("Training")


@claims(
    "layer.max_pool.forward.try",
    "layer.max_pool.backward.try",
    "layer.max_pool.backward.answer",
    "layer.dense.gradients.answer",
)
def test_the_first_step_of_rabbit_shows_every_rule(room):
    rabbit = room("rabbit")
    assert (rabbit["max_pool1.z"] == rabbit["conv1.a"].reshape(2, 2, 2, 2, 2).max((1, 3))).all()
    arriving = rabbit["max_pool1.back"]
    assert ((arriving != 0) == (rabbit["max_pool1.won"] == 1)).all()
    assert ((arriving != 0) & (rabbit["conv1.delta"] == 0)).any(), "a shut gate should stop a delta"
    silent = rabbit["flatten1.z"] == 0
    assert silent.any() and not rabbit["dense1.kernel_gradient"][silent].any()
    assert rabbit.long("trials", "loss")[0] < rabbit["loss"]


@claims("page.update.try", "page.update.answer", "layer.dense.backward.answer")
def test_adding_one_applies_the_update(room):
    cnn = room(small_cnn)
    assert (cnn["dense1.kernel_change"] * cnn["dense1.kernel_gradient"] <= 0).all()
    assert_allclose(cnn["dense1.back"], cnn["dense1.kernel"] @ cnn["dense1.delta"])
    old, new = cnn["conv1.kernel"], cnn["conv1.kernel_new"]
    cnn.go_to(2)
    assert (old != new).any()
    assert_allclose(cnn["conv1.kernel"], new, rtol=1e-13)


def test_a_weight_can_be_noted_where_the_update_is_colour_alone(room):
    digits = room("digits")

    def spelled():
        return numbers_in(re.search("^weights .*", digits.text("Update"), re.MULTILINE)[0])

    old, change, new = spelled()
    assert change and old + change == pytest.approx(new, abs=0.0011)
    digits.go_to(2)
    assert spelled()[0] == new


@claims(
    "page.pictures.try",
    "page.pictures.answer",
    "page.verdict.try",
    "loss.cross_entropy.forward.try_untrained",
    "layer.flatten.forward.try",
    "layer.flatten.backward.try",
    "layer.activation.backward.try",
)
def test_pixels_reach_the_guess_and_labels_do_not(room):
    cnn = room(small_cnn)
    cnn.type("sample", 7, (2, 3, 0, 0))
    assert cnn["sample"][2, 3, 0] == 7
    assert (cnn["flatten1.z"] == cnn["max_pool1.z"].ravel()).all()
    assert (cnn["flatten1.back"].ravel() == cnn["dense1.back"]).all()
    chances, loss = cnn["dense1.a"], cnn["loss"]
    cnn.type("label", 1, 0)
    assert (cnn["dense1.a"] == chances).all()
    assert cnn["loss"] != loss


@claims("page.held_out.try", "page.pad.try", "page.pad.answer", "page.check.try")
def test_the_pad_and_the_test_teach_it_nothing(room):
    cnn = room(small_cnn)
    trained = cnn.trained()
    cnn.type(cnn.record.typed_held_out["sample"], 3)
    cnn.type(cnn.record.pad["sample"], 9)
    assert (cnn.trained() == trained).all()
    assert "The network says" in cnn.text("Try it")
    edited = WORDS("check.edited", source="numpy")
    assert edited not in cnn.text("Check")
    cnn.type(cnn.record.pad["sample"], 0)
    cnn.type("conv1.bias", 0.5, 0)
    assert WORDS("pad.blank") in cnn.text("Try it") and "The network says" not in cnn.text("Try it")
    assert edited in cnn.text("Check")


@claims("page.look.try")
def test_the_strongest_colour_moves_the_loss_most(room):
    cnn = room(small_cnn)
    picture, loss, slopes, moved = cnn["sample"], cnn["loss"], cnn["conv1.back"], np.zeros((5, 5, 1))
    for at in np.ndindex(picture.shape):
        cnn.type("sample", picture[at] + 1e-6, (*at, 0))
        moved[at] = (cnn["loss"] - loss) / 1e-6
        cnn.type("sample", picture[at], (*at, 0))
    assert slopes.any()
    assert_allclose(moved, slopes, atol=1e-5)


@claims(
    "layer.average_pool.forward.try", "layer.average_pool.backward.try", "layer.average_pool.backward.answer"
)
@claims(
    "layer.global_average_pool.backward.try", "layer.global_average_pool.backward.answer", "page.scaling.try"
)
def test_averages_share_equally(room):
    book = room(averaging)
    windows, pooled = book["conv1.a"].reshape(2, 2, 2, 2, 2), book["average_pool1.z"]
    assert (windows.min((1, 3)) < pooled).all() and (pooled < windows.max((1, 3))).all()
    arriving = book["global_average_pool1.back"]
    assert_allclose(book["average_pool1.back"], arriving.repeat(2, 0).repeat(2, 1) / 4)
    assert_allclose(arriving, np.broadcast_to(book["dense1.back"] / 4, arriving.shape))
    scaled = book["scaled"]
    book.type("spread", 1)
    assert_allclose(book["scaled"], scaled / 2)


@claims("page.batch.try", "page.batch.answer")
def test_a_batch_shares_its_weights_and_its_average(room):
    book = room(averaging)
    names = ("conv1.kernel", "conv1.kernel_mean", "conv1.kernel_gradient")
    first = [book[name] for name in names]
    book.type(book.record.choices["member"], 3)
    assert [(book[name] == before).all() for name, before in zip(names, first, strict=True)] == [
        True,
        True,
        False,
    ]


@claims("page.update.try_untrained", "page.map.try_untrained")
def test_a_lesson_that_does_not_train(room):
    book = room(untrained)
    change, regions = book["dense1.kernel_change"], book.long("map", "dense1.z")
    book.type("rate", 0.02)
    assert change.all()
    assert_allclose(book["dense1.kernel_change"], 2 * change)
    book.type("dense1.bias", 1)
    assert_allclose(book.long("map", "dense1.z"), regions + 1)


def test_every_try_this_line_is_tried():
    lines = {
        key for key in WORDS.entries if re.search(r"\.try(_\w+)?$", key) and not key.startswith("frame.")
    }
    assert sorted(line for line in lines - claimed() if not ONLY_LOOKING.fullmatch(line)) == []


@claims("lessons.deep.training.intro", saying=["leans towards the last answer"])
def test_the_stuck_network_follows_the_last_label(room):
    deep = room("deep")
    guesses, labels = deep.long("steps", "guess")[:240], deep.long("steps", "label")[:240]
    assert (guesses[1:] == labels[:-1]).mean() > 0.6
