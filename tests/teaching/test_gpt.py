"""The lesson `gpt` learns what it says, and each of its parts does what its sheet says."""

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

import excelnn
from excelnn.maths.layers import LAYERS
from excelnn.resources import LESSONS
from excelnn.sources.builtin import builtin_lesson
from tests.books import around
from tests.keras_oracle import Oracle
from tests.spotlights import assert_spotlights
from tests.teaching.claims import WORDS, claims
from tests.teaching.classroom import Classroom, numbers_in
from tests.teaching.writing import Desk, keras_writes

VOCABULARY = ["rain", "then", "sun", "brings", "rainbows", "puddles", "frost", "ice"]
LAST = 105


@pytest.fixture
def desk(built):
    return Desk(built("gpt"))


@pytest.fixture(scope="module")
def oracle():
    trained = Oracle(builtin_lesson("gpt", WORDS))
    trained.fit()
    return trained


def written(desk):
    return " ".join(desk.rows("Try it")[-1])


def numbers(desk, tab, label):
    """Of each row that begins with the label."""
    rows = (row[1:] for row in desk.rows(tab) if row[0].startswith(label))
    return np.array([[float(each) for each in row if each.lstrip("-")[:1].isdigit()] for row in rows])


@claims("lessons.gpt.gpt.next_word.try", "lessons.gpt.training.intro", saying=["sun and frost"])
def test_it_learns_every_word_but_the_fork(desk):
    chances, answers = (desk.long("steps", name) for name in ("dense3.a", "label"))
    right = np.take_along_axis(chances, answers[:, np.newaxis].astype(int), 1)[:, 0]
    assert right[:, :3].max() < 0.6
    last = right[:, LAST - 3 : LAST]
    assert np.argwhere(last < 0.95).tolist() == [[1, 0], [1, 2]]
    for step, learnt_last in ((LAST - 2, 6), (LAST, 2)):
        desk.go_to(step)
        assert_allclose(desk["dense3.a"][1, [2, 6]], 0.5, atol=0.12)
        assert desk["dense3.a"][1].argmax() == learnt_last
    desk.set_up("Try it", tenths=0)
    assert written(desk).split()[2] == "frost"
    assert desk.epochs("right")[-1] == pytest.approx(10 / 12)


@claims("lessons.gpt.gpt.looking.try", saying=["stands third"])
def test_attention_learns_to_look_at_the_third_word(desk):
    for step in (1, 2, 3, LAST - 2, LAST - 1, LAST):
        desk.go_to(step)
        share = desk["attention1.share"][0, 3, 2]
        assert share > 0.9 if step > 3 else share < 0.4


@claims("lessons.gpt.start.try", "page.gpt.map.try")
def test_the_map_follows_a_word(desk):
    assert "rainbows" not in desk.rows("Map")[-1][-1]
    desk.go_to(LAST)
    assert desk.rows("Map")[-1][-1] == "next: ice, 99% ✓"
    desk.type(desk.inputs("Map")[0], 1)
    assert desk.rows("Map")[-1][-1].startswith("next: then")
    assert_allclose(numbers(desk, "Map", "+ Positions")[0], desk["position_embedding1.z"][0], atol=0.005)


@claims("page.gpt.words.try")
def test_words_pick_their_rows(desk):
    for step, words in ((2, [2, 1, 0, 3]), (3, [0, 1, 6, 3])):
        desk.go_to(step)
        assert_allclose(desk["embedding1.z"], desk["embedding1.embeddings"][words])
        assert [row[-5] for row in desk.rows("Embedding")[2:6]] == [VOCABULARY[at] for at in words]


@claims("page.gpt.map_back.try")
@pytest.mark.parametrize("word", [1, 4])
def test_shortcuts_add_on_the_way_back(desk, word):
    desk.type(desk.inputs("Way back")[0], word)
    lines = np.array([row[-4:] for row in desk.rows("Way back")[2:] if len(row) > 5], float)
    assert len(lines) == 10 and np.abs(lines).max(1).min() > 1e-3
    assert_allclose(lines[[4, 8]], lines[[3, 7]] + lines[[1, 5]], atol=2e-4)


@claims("layer.layer_norm.sheet.undone.backward.try")
def test_the_spotlights_of_any_norm(tmp_path):
    lesson = around(LAYERS["layer_norm"](), (3, 4), 1)
    assert_spotlights(excelnn.build(lesson, tmp_path / "book.xlsx").path)


def test_the_maps_link_to_every_part(built):
    book = openpyxl.load_workbook(built("gpt"))
    links = [
        each.hyperlink.location.split("'")[1].partition(" ")[2]
        for row in book["3 Map"].iter_rows(min_row=4)
        for each in row
        if each.hyperlink
    ]
    assert links == [
        *("Data", "Embedding", "Positions", "Norm", "Attention", "Shortcut 1"),
        *("Hidden layer", "Hidden layer", "Shortcut 2", "Scores"),
    ]


@claims(
    "page.gpt.first_back.try",
    "page.gpt.gradient_back.try",
    "page.gpt.narrowing_back.try",
    "page.gpt.widening_back.try",
    "page.gpt.positions.try",
    "page.gpt.norm.try",
    "page.gpt.looking.try",
    "page.gpt.first_shortcut.try",
    "page.gpt.widening.try",
    "page.gpt.narrowing.try",
    "page.gpt.second_shortcut.try",
    "page.gpt.scores.try",
)
def test_the_spotlights_light_what_goes_in(built):
    assert_spotlights(built("gpt"))


@claims("lessons.gpt.gpt.order.try", "page.gpt.order.answer")
def test_only_positions_tell_the_orders_apart(desk):
    def lines():
        rows = [row[-6:] for row in desk.rows("Why positions")[1:-1]]
        return rows[:3], rows[3:]

    first, second = lines()
    assert (first[0][3], second[0][3]) == ("rainbows", "puddles")
    assert [row[:3] for row in first] == [row[:3] for row in second]
    desk.type("rate", 0.05)
    assert lines()[0] != first
    assert [row[:3] for row in lines()[0]] == [row[:3] for row in lines()[1]]


@claims("page.gpt.sizes.try", "page.gpt.sizes.answer")
@pytest.mark.parametrize("times", [5, 20])
def test_a_norm_undoes_any_enlargement(desk, times):
    desk.type(desk.inputs("Why a norm")[0], times)
    (bare, normed), (grown, grown_normed) = (
        numbers(desk, "Why a norm", label).reshape(2, 3, 4) for label in ("as it is", "enlarged")
    )
    assert_allclose(grown[:2], bare[:2] * [[times], [times**2]])
    assert bare[2].max() < 0.5 and grown[2].max() > 0.95
    assert_allclose(grown_normed, normed, atol=1e-6)
    assert_allclose(normed[2], desk["attention1.share"][0, 3])


@claims("page.gpt.norm_back.try", "page.gpt.shortcut_back.try")
@pytest.mark.parametrize(("step", "word"), [(1, 1), (2, 3), (50, 4), (LAST, 2)])
def test_the_measured_slopes_are_the_rules(desk, step, word):
    desk.go_to(step)
    for tab in ("Long way 3", "Two ways back"):
        desk.type(desk.inputs(tab)[0], word)

    trait, total, rule = numbers_in(desk.rows("Long way 3")[-1][0])
    effects, back = numbers(desk, "Long way 3", "= Its")[0], desk["layer_norm2.back"][word - 1]
    assert_allclose([total, effects.sum()], rule, rtol=0.01, atol=3e-5)
    assert rule == pytest.approx(back[int(trait) - 1], abs=1e-5) and np.count_nonzero(effects) > 1

    rows = [row for row in desk.rows("Two ways back") if row[0].startswith("Raise")]
    slopes, trait = [float(row[-1]) for row in rows], int(numbers_in(rows[-1][0])[0]) - 1
    rule = [numbers(desk, "Two ways back", label)[0] for label in ("By the", "+ The long", "= Both")]
    assert_allclose(slopes, np.transpose(rule)[trait], atol=1e-5)
    assert_allclose(rule[-1], desk["residual2.back"][word - 1], atol=1e-5)


@claims("lessons.gpt.gpt.both.finding", "page.gpt.both.intro", saying=["units 2 and 6", "unit 3"])
def test_what_the_hidden_units_find(desk):
    rows = desk.rows("Why units")
    assert np.array(rows[2:6], float).tolist() == [[0, 0, -1, 0], [1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 1]]
    trained = [row for row in rows if row[0].endswith("…")]
    findings = np.array([row[1:7] for row in trained], float)
    assert (findings[:, [1, 5]].T > 0).tolist() == [[False, False, True]] * 2 and findings[:, 2].argmax() == 0
    assert [each[0] for each in trained[0][7:]] == ["✗", "✓"]


@claims("page.gpt.without.answer")
def test_it_needs_every_part(desk):
    whole, *lacking = (
        [each[2:] if each[0] == "✗" else "" for each in row] for row in desk.rows("Take one out")[1:]
    )
    assert not any(whole)
    assert list(map(any, lacking)) == [True] * 5
    without_attention = next(row for row in desk.rows("Take one out") if row[0] == "No attention")
    assert len({each[2:] for each in without_attention[1:]}) == 1


@claims(
    "lessons.gpt.write.try", "page.write.try", saying=["800", "frost, and then ice", "sun as word 1", "50"]
)
def test_it_writes(desk):
    assert written(desk) == "rain then sun brings rainbows"
    desk.set_up("Try it", dice=[620, 800])
    assert written(desk) == "rain then frost brings ice"
    desk.set_up("Try it", ["sun"])
    assert written(desk) == "sun then rain brings puddles"
    desk.set_up("Try it", tenths=50)
    assert written(desk) not in WORDS.under("lessons.gpt.sentences").values()


@claims("page.dice.try", "page.dice.answer")
def test_the_temperature(desk):
    def percentages(tenths):
        desk.set_up("Try it", ["rain", "then"], tenths)
        return np.array(
            [[float(each[:-1]) for each in row if "%" in each] for row in desk.rows("Temperature")[4:-1]]
        ).T

    assert percentages(0)[0].tolist() == [0, 0, 0, 0, 0, 0, 100, 0]
    spreads = [np.ptp(percentages(tenths)[0]) for tenths in (2, 10, 30, 50)]
    assert spreads == sorted(set(spreads), reverse=True)
    for column, tenths in ((1, 2), (2, 30)):
        assert_allclose(percentages(10)[column], percentages(tenths)[0], atol=1)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:keras")
def test_keras_writes_the_same(desk, oracle):
    random, texts = np.random.default_rng(0), set()
    for tenths, given in ((0, 1), (10, 1), (25, 1), (50, 1), (7, 2), (30, 3)):
        first, dice = random.integers(8, size=given).tolist(), random.integers(1, 1_001, 4).tolist()
        desk.set_up("Try it", [VOCABULARY[at] for at in first], tenths, dice)
        theirs = first + keras_writes(oracle, first, tenths / 10, dice[given - 1 :])
        assert written(desk).split() == [VOCABULARY[at] for at in theirs]
        texts.add(written(desk))
    assert len(texts) == 6


def test_libreoffice_writes_after_edits(desk, built, office):
    """Each word reads the one before it, across the columns of one sheet."""
    temperature, _, die, *_ = (place.region.cells()[0] for place in desk.inputs("Try it"))
    first = desk.inputs("Try it", words=True)[0].region.cells()[0]
    office.open(built("gpt"))
    for edits, text in (
        ({die: 800}, "rain then frost brings ice"),
        ({first: "sun", temperature: 0}, "sun then rain brings puddles"),
    ):
        office.type(edits)
        row = office.cells()[die[0]][die[1] + 2, 5:]
        assert " ".join(filter(None, row)) == text


def test_a_wrong_word_to_write_from_leaves_training_alone(desk):
    before = desk.trained()
    desk.set_up("Try it", ["hail"])
    assert_allclose(desk.trained(), before)
    assert "Try it" in desk.text("Start").split("\n")[3]


def test_its_size_is_counted(desk):
    sizes = {row[0]: float(row[1]) for row in desk.rows("Real chatbots")[1:8]}
    assert list(sizes.values()) == [desk.trained().size, 1, 4, 1, 8, 4, 15]


def test_the_right_words_delta_is_worked_out(desk):
    line = next(each for each in desk.text("First deltas").splitlines() if "the right word" in each)
    chance, wanted, rows, delta = numbers_in(line)
    assert (wanted, rows) == (1, 4)
    assert delta == pytest.approx((chance - 1) / 4, abs=1e-3)


def test_padding_has_no_delta_to_work_out(tmp_path):
    lesson = (LESSONS / "gpt.toml").read_text("utf-8").replace("sun brings rainbows", "sun brings")
    (tmp_path / "own.toml").write_text(lesson.replace("epochs = 35", "epochs = 1"), "utf-8")
    room = Classroom(excelnn.build(tmp_path / "own.toml", tmp_path / "own.xlsx").path)
    assert "÷ 3" in room.text("First deltas")
    room.choose("First deltas", 16)
    assert "is padding" in room.text("First deltas")
