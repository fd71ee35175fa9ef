"""Whatever a "try this" line or a teacher's note says will happen, happens in the workbook."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from excelnn.lesson import Data, Lesson, Samples
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.words import load_words
from excelnn.workbook.long.forward import MAP_SIDE
from excelnn.workbook.long.trials import FOLLOWED
from tests.books import averaging, small_cnn
from tests.teaching.classroom import Classroom

WORDS = load_words()
TESTED = set()
# These only say where to look, or what the spotlight lights, which workbook/test_spotlight.py checks.
ONLY_LOOKING = re.compile(r"layer\.\w+\.(forward|backward)\.try|page\.(output|gradients|held_out_data)\.try")


def claims(*keys, saying=()):
    """Name the lines that a test tries out, and the words of the first that it takes literally."""
    TESTED.update(keys)
    assert all(key in WORDS for key in keys)
    assert all(words in WORDS(keys[0]) for words in saying)
    return lambda test: test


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


@claims("lessons.rabbit.conv2d.forward.try", saying=["−5", "filter 1"])
def test_a_low_bias_shuts_a_filter(room):
    rabbit = room("rabbit")
    assert rabbit["conv1.a"][..., 0].any()
    rabbit.type("conv1.bias", -5, 0)
    assert not rabbit["conv1.a"][..., 0].any()


@claims("lessons.rabbit.output.try", "page.output.answer", "page.verdict.answer", saying=["type 2"])
def test_a_high_bias_turns_the_guess(room):
    rabbit = room("rabbit")
    before = rabbit["loss"]
    assert "Wrong" in rabbit.text("Prediction")
    rabbit.type("dense1.bias", 2, 0)
    assert "Right." in rabbit.text("Prediction")
    assert 0 < rabbit["loss"] < before


@claims(
    "lessons.rabbit.backward.try", "page.backward.try", "page.backward.answer", saying=["397", "99 epochs"]
)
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
    "page.gradients.answer",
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


@claims("page.start.try", "page.update.try", "page.update.answer", "layer.dense.backward.answer")
def test_adding_one_applies_the_update(room):
    cnn = room(small_cnn)
    assert (cnn["dense1.kernel_change"] * cnn["dense1.kernel_gradient"] <= 0).all()
    assert_allclose(cnn["dense1.back"], cnn["dense1.kernel"] @ cnn["dense1.delta"])
    old, new = cnn["conv1.kernel"], cnn["conv1.kernel_new"]
    cnn.go_to(2)
    assert (old != new).any()
    assert_allclose(cnn["conv1.kernel"], new, rtol=1e-13)


@claims(
    "page.pictures.try",
    "page.pictures.answer",
    "page.verdict.try",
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


@claims("page.follow.try", "page.follow.answer")
@pytest.mark.parametrize("weight", [1, 9, 12, 28])
def test_the_tangent_touches_the_curve(room, weight):
    cnn = room(small_cnn)
    for choice in ("followed", "nudged"):
        cnn.type(cnn.record.choices[choice], weight)
    curve = cnn.long("trials", "loss")[FOLLOWED:]
    assert curve[len(curve) // 2] == pytest.approx(cnn["loss"])
    assert WORDS("check.slopes_agree") in cnn.text("Check")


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
        key
        for key in WORDS.entries
        if key.endswith((".try", ".try_untrained")) and key.startswith(("page", "lessons", "layer"))
    }
    assert [line for line in lines - TESTED if not ONLY_LOOKING.fullmatch(line)] == []
