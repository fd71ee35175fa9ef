"""What the lesson `attention` says will happen, happens; and a teacher's own such lesson gets its sheets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import excelnn
from excelnn.layout.theme import THEME, colour
from excelnn.readback.cells import stored
from excelnn.resources import LESSONS
from excelnn.words import languages, load_words
from tests.excel_rules import assert_excel_rules
from tests.spreadsheets import assert_same_cells, on_ironcalc
from tests.teaching.claims import claims
from tests.teaching.classroom import Classroom, numbers_in
from tests.teaching.plotted import Plotted

WORDS, LAST = load_words(), 150
SENTENCES = [text.split() for text in ("cats often say meow", "often dogs say woof", "cows often say moo")]
ANIMAL_AT = [0, 1, 0]
FILE = (LESSONS / "attention.toml").read_text("utf-8")


class Reader(Plotted):
    def write(self, sheet, words, sentence=0):
        """Into the drop-downs of a sheet."""
        place = next(at for at, allowed in self.record.inputs if allowed.words and at.sheet.endswith(sheet))
        rows, columns = (
            np.reshape(each, (len(words), -1)) for each in (place.region.rows, place.region.columns)
        )
        for row, column, word in zip(rows[:, sentence], columns[:, sentence], words, strict=True):
            self.engine.set_user_input(self.sheets.index(place.sheet), int(row), int(column), word)
        self._stale = True

    def heat_maps(self):
        """By sentence, word that looks, and word that is looked at."""
        rows = [row for row in self.rows("Heat maps") if len(row) == 12]
        return np.array(rows).reshape(3, 3, 4)[..., 1:].astype(float).swapaxes(0, 1)

    def on_the_animals(self):
        return self.heat_maps()[range(3), -1, ANIMAL_AT]


@pytest.fixture
def lesson(built):
    return Reader(built("attention"))


def own(tmp_path, text):
    (tmp_path / "own.toml").write_text(text, "utf-8")
    return excelnn.build(tmp_path / "own.toml", tmp_path / "own.xlsx").path


@claims("lessons.attention.heat_maps.try", "lessons.attention.start.try", saying=["first or second"])
def test_it_learns_to_look_at_the_animal_in_every_sentence(lesson):
    seen = []
    for step in (1, 31, 61, LAST):
        lesson.go_to(step)
        seen.append(lesson.on_the_animals())
    assert (np.diff(seen, axis=0) > 0).all()
    assert (seen[0] < 1 / 3).all()
    assert (seen[-1] > 0.9).all()
    for words, at, share in zip(SENTENCES, ANIMAL_AT, seen[-1], strict=True):
        assert f"“say” looks most at “{words[at]}”: {share:.0%}" in lesson.text("Heat maps")
    assert_allclose(lesson.heat_maps()[2], lesson["attention1.share"][0])


def test_at_every_step_the_animals_score_is_pushed_up_most(lesson):
    deltas = lesson.long("steps", "attention1.score_delta")[0, -1, :, :LAST]
    assert deltas.argmin(0).tolist() == ANIMAL_AT * (LAST // 3)


@claims("lessons.attention.puzzle.try", saying=["33%", "90%"])
def test_the_puzzle(lesson):
    lesson.go_to(LAST)
    for row, words in zip(lesson.rows("The puzzle")[1:4], SENTENCES, strict=True):
        assert " ".join(row[:3]).split() == words
        assert row[3] == "1 out of 3: 33%"
        assert numbers_in(row[4])[0] > 90
    lesson.write("Data", ["cows", "often", "say", "woof"], 2)
    assert [row[3] for row in lesson.rows("The puzzle")[1:4]] == ["1 out of 3: 33%", *["2 out of 3: 67%"] * 2]


def test_one_word_alone_cannot_do_it(tmp_path):
    lines = [line for line in FILE.partition("# The clearest")[0].splitlines() if "residual" not in line]
    book = Classroom(own(tmp_path, "\n".join(lines)))
    last_epoch = book.long("steps", "dense1.a")[-1, :, -3:]
    assert (last_epoch[[3, 5, 7], range(3)] < 0.4).all()


@claims("lessons.attention.softmax.forward.try", "lessons.attention.guess.try", saying=["90%"])
def test_the_end_of_the_run(lesson):
    lesson.go_to(LAST)
    assert lesson["attention1.share"][0, -1, 0] > 0.9
    assert lesson["dense1.a"][range(3), [1, 2, 7]].min() > 0.9
    assert "should come “moo”" in lesson.text("Guess")


@claims("lessons.attention.match.try")
def test_the_query_turns_to_the_animals_key(lesson):
    def cosines():
        (query,), keys = (lesson.lines("Match", each) for each in (THEME.text, colour("forward")))
        ends = np.array([query, *keys])[..., -1]
        shown = np.vstack([lesson["attention1.query"][0, -1], lesson["attention1.key"][0]])
        assert_allclose(ends, shown / np.hypot(*shown.T).max())
        return ends[1:] @ ends[0] / np.hypot(*ends[1:].T) / np.hypot(*ends[0])

    def angles():
        said = [numbers_in(line)[-1] for line in lesson.text("Match").splitlines() if "°" in line][-3:]
        assert_allclose(said, np.degrees(np.arccos(cosines())), atol=0.5)
        return said

    assert angles()[0] > max(90, *angles()[1:])
    lesson.go_to(LAST)
    assert angles()[0] < 45 < 120 < min(angles()[1:])


@claims("lessons.attention.turn.try")
@pytest.mark.parametrize("step", [1, 2, 3])
def test_the_push_on_the_query(lesson, step):
    lesson.go_to(step)
    pushed = np.diff(lesson.line("The turn", colour("delta"))).ravel()
    keys, deltas = lesson["attention1.key"][0], lesson["attention1.score_delta"][0, -1]
    assert_allclose(pushed / np.hypot(*pushed), -deltas @ keys / np.hypot(*deltas @ keys))
    assert (keys @ pushed).argmax() == ANIMAL_AT[step - 1]
    assert f"“{SENTENCES[step - 1][ANIMAL_AT[step - 1]]}” should rise" in lesson.text("The turn")


@claims("lessons.attention.one_step.try", saying=["1, 2 and 3"])
@pytest.mark.parametrize("step", [1, 2, 3])
def test_each_step_moves_the_attention_to_the_animal(lesson, step):
    lesson.go_to(step)
    at = ANIMAL_AT[step - 1]
    before, text = lesson.heat_maps()[step - 1, -1], lesson.text("One step")
    animal = f"“{SENTENCES[step - 1][at]}”"
    assert f"{animal} has the lowest delta" in lesson.text("Who helps")
    (line,) = (each for each in lesson.text("Back to k").splitlines() if f"{animal} gets a push" in each)
    assert_allclose(numbers_in(line), -lesson["attention1.key_delta"][0, at], atol=5e-4)
    assert "“say” should look more at " + animal in lesson.text("Back to k")
    lesson.go_to(step + 1)
    after = lesson.heat_maps()[step - 1, -1]
    assert (after - before).argmax() == at
    assert f"on {animal} goes from {100 * before[at]:.3g}% to {100 * after[at]:.3g}%" in text


@claims("page.trade.try", "page.trade.answer", "page.price.try")
@pytest.mark.parametrize("step", [1, 2, 3, 59])
def test_a_raised_score_is_a_trade(lesson, step):
    lesson.go_to(step)
    shares, deltas = (lesson[f"attention1.{name}"][0, -1] for name in ("share", "score_delta"))
    at, rows = deltas.argmin(), lesson.rows("Give and take")[1:5]
    before, gain, _, after, measured, payment = np.array([numbers_in(" ".join(row)) for row in rows]).T
    assert_allclose(before, [*shares, 1], atol=6e-5)
    assert_allclose(gain[:3], np.eye(3)[at] * shares / 100, atol=6e-6)
    assert_allclose(payment, -before * gain[-1], atol=1e-4)
    raised = shares * np.exp(np.eye(3)[at] / 100)
    assert_allclose([after[:3], measured[:3]], [raised / raised.sum()] * 2, atol=7e-5)

    *lines, (_, _, total) = (numbers_in(" ".join(row)) for row in lesson.rows("Worth it")[1:6])
    _, change, own, moved = np.transpose(lines)
    assert_allclose(change, [gain[-1], *payment[:3]], atol=1e-4)
    assert_allclose(own, lesson["attention1.share_delta"][0, -1, [at, 0, 1, 2]], atol=6e-5)
    assert_allclose([*moved, total], [*change * own, deltas[at] / 100], atol=4e-6)
    told = lesson.text("Worth it")
    difference = numbers_in(told.partition("The square bracket")[2].splitlines()[0])[0]
    assert "so the trade is worth it" in told
    assert shares[at] * difference == pytest.approx(deltas[at], abs=1e-4)
    story = lesson.text("More or less").partition("Raise the score of")[2].splitlines()[:2]
    assert_allclose(numbers_in(" ".join(story)), [shares[at], difference, deltas[at]], atol=6e-4)


@pytest.mark.parametrize("step", [1, 59, LAST - 1, LAST])
def test_the_difference_can_be_redone_by_hand(lesson, step):
    lesson.go_to(step)
    told = lesson.text("Worth it")
    own, average, difference = (
        numbers_in(told.partition(lead)[2])[0]
        for lead in ("× [", "The long sum inside", "The square bracket")
    )
    assert own - average == pytest.approx(difference, rel=0.1)


def test_no_tiny_line_of_the_trade_reads_0(lesson):
    lesson.type("attention1.output_kernel", 1e-4)
    moved = [numbers_in(row[-1])[0] for row in lesson.rows("Worth it")[1:6]]
    assert all(moved) and min(map(abs, moved)) < 5e-7


@pytest.mark.parametrize("step", [1, 59, LAST])
def test_every_backward_rule_is_measured_on_a_cell_with_something_to_see(lesson, step):
    lesson.go_to(step)
    for tab in ("The wish", "Who helps", "More or less", "Back to q", "Back to k", "Back to v", "Rule 3"):
        (row,) = (row for row in lesson.rows(tab) if row[0].startswith("Raise") and row[1:])
        assert row[-1].startswith("✓")
        assert numbers_in(row[-1])[0] != 0


def test_the_worksheet_asks_for_each_idea(tmp_path):
    excelnn.exercise("attention", tmp_path)
    texts = {
        text for sheet in stored(tmp_path / "worksheets" / "worksheet.xlsx").values() for text in sheet.flat
    }
    rules = ["q = Σ (x × Wq)", "s = Σ (q × k) ÷ √2", "A = e^s ÷ the row's total", "m = Σ (A × v)"]
    assert set(rules) <= texts


@claims("attending.mask.forward.try", "page.word_rows.try", "attending.average.backward.try")
def test_the_next_sentence(lesson):
    scores = lesson["attention1.score"]
    lesson.go_to(2)
    assert_allclose(lesson["embedding1.z"], lesson["embedding1.embeddings"][[1, 4, 2]])
    assert (lesson["attention1.score"] != scores).all()
    assert_allclose(lesson["attention1.mask"], np.tri(3))
    assert lesson["attention1.gap"][0, 0, 0] == 0
    assert "“often” may look only at itself" in lesson.text("Mask")


@claims("lessons.attention.error.try")
def test_the_error_fades(lesson):
    at_first = np.abs(lesson["dense1.back"]).max()
    assert "“meow” got 20%" in lesson.text("The error")
    lesson.go_to(LAST)
    assert np.abs(lesson["dense1.delta"]).max() < 0.02
    assert np.abs(lesson["dense1.back"]).max() < at_first / 10


@claims("page.adding.try")
def test_the_spotlight_on_what_is_fetched(lesson):
    lesson.choose("Adding", 1)
    (written,) = (row[0] for row in lesson.rows("Adding") if " = " in row[0])
    fed = np.column_stack([lesson["attention1.mix"][0, 0], lesson["attention1.output_kernel"][0, :, 0]])
    assert_allclose(numbers_in(written), [*fed.flat, lesson["attention1.z"][0, 0]], atol=1e-3)


@claims("lessons.attention.training.try")
def test_at_a_rate_of_0(lesson):
    first = lesson.heat_maps()
    lesson.type("rate", 0)
    lesson.go_to(LAST)
    assert_allclose(lesson.heat_maps(), first)


@claims("lessons.attention.weights.try", saying=["Wq and Wk"])
def test_without_queries_and_keys(lesson):
    lesson.type("attention1.query_kernel", 0)
    lesson.type("attention1.key_kernel", 0)
    lesson.go_to(LAST)
    assert_allclose(lesson.heat_maps(), [np.tri(3) / [[1], [2], [3]]] * 3)


@claims("lessons.attention.pad.try", saying=["“often”, “cats”, “say”", "meow"])
def test_an_order_that_it_has_never_seen(lesson):
    lesson.write("Try it", ["often", "cats", "say"])
    assert lesson.long("pad", "attention1.share")[0, -1, 1] > 0.9
    assert lesson.long("pad", "dense1.a")[-1, 3] > 0.9


@pytest.mark.parametrize("code", languages())
def test_each_language_tries_its_own_words(code):
    words = load_words(code)
    sentences = [words(f"lessons.attention.sentences.{number}").split() for number in (1, 2, 3)]
    assert all(word in words("lessons.attention.pad.try") for word in sentences[0])
    assert sentences[0][2] in words("lessons.attention.heat_maps.try")


SHAPE = """
[model]
loss = "cross_entropy"
layers = [
  {{ type = "embedding", output_dim = 4 }},
  {{ type = "residual", layers = [{{ type = "attention", {attention} }}] }},
  {{ type = "dense", activation = "softmax" }},
]
[train]
epochs = 3
{train}
[data]
sentences = {sentences}
"""
ONE_HEAD, EQUAL = "num_heads = 1, key_dim = 2, causal = true", ["a b c", "d b e"]
LAB = {"The puzzle", "Who helps", "One step", "Heat maps"}


@pytest.mark.parametrize(
    ("attention", "train", "sentences", "tabs"),
    [
        (ONE_HEAD, "batch_size = 1", ["a b c", "d b e a f", "c a", "b b b", "e d a"], {*LAB, "Match"}),
        (ONE_HEAD.replace("2", "3"), 'optimizer = "adam"\nbatch_size = 2\nlive_steps = 2', EQUAL, LAB),
        (ONE_HEAD.replace("1", "2"), "", EQUAL, set()),
        (ONE_HEAD.replace("true", "false"), "", EQUAL, set()),
    ],
    ids=["padded", "batches and kept steps", "two heads", "no mask"],
)
def test_a_teachers_own(attention, train, sentences, tabs, tmp_path):
    path = own(tmp_path, SHAPE.format(attention=attention, train=train, sentences=sentences))
    assert {name.partition(" ")[2] for name in stored(path)} & {*LAB, "Match"} == tabs
    if tabs:
        assert_excel_rules(path)
        assert_same_cells(on_ironcalc(path), stored(path))
        assert excelnn.check(path).ok
        asked = [" ".join(row[:-2]).split() for row in Classroom(path).rows("The puzzle")[1:-1]]
        assert asked == [each.split() for each in sentences[:4]]
