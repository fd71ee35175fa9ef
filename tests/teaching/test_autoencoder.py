"""What the lesson `autoencoder` says will happen, happens; and a teacher's own gets the same sheets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import excelnn
from excelnn.readback.cells import stored
from excelnn.sources.builtin import builtin_lesson
from excelnn.sources.lesson_file import read_lesson
from excelnn.words import load_words
from tests.books import cell, record_of
from tests.excel_rules import assert_excel_rules
from tests.spreadsheets import assert_same_cells, office_on_screen, on_ironcalc, type_into
from tests.teaching.claims import claims
from tests.teaching.classroom import Classroom

LESSON = builtin_lesson("autoencoder", load_words())
FACES, LAST = LESSON.data.samples.x[..., 0], LESSON.schedule.steps
HAPPY, FLAT, SAD, ASLEEP, AWAKE = [0, 3], [1, 4], [2], [1, 3], [0, 2, 4]


def on(tab, places):
    return [place for place in places if place.sheet.partition(" ")[2] == tab]


class Studio(Classroom):
    def copied(self, tab):
        """The figures of a sheet that are worked out elsewhere, in their order."""
        return [self[place].squeeze() for place in on(tab, (copy for _, copy in self.record.copies))]

    def yellow(self, tab):
        return on(tab, (place for place, _ in self.record.inputs))

    def copies(self):
        return np.array(self.copied("All copies")[1::2])

    def hidden(self, tab):
        sheet = next(name for name in self.sheets if name.partition(" ")[2] == tab)
        return [self._cell(sheet, row, 1) for row in range(1, 120)]

    def dots(self):
        """As the map's chart reads them: the two numbers stand before each dot's name."""
        cells = self.hidden("Map")
        return np.array([cells[(at := cells.index(str(name))) - 2 : at] for name in range(1, 6)])

    def drawn_at(self, *notches):
        for slider, notch in zip(self.yellow("Draw"), notches, strict=True):
            self.type(slider, notch)
        return self.copied("Draw")[0]


@pytest.fixture
def studio(built):
    return Studio(built("autoencoder"))


@claims("page.originals.try")
def test_a_changed_pixel_changes_its_target(studio):
    studio.type("sample", 0.5, (2, 3, 0, 0))
    changed = FACES[0].copy()
    changed[2, 3] = 0.5
    assert_array_equal(studio["target"].reshape(5, 5), changed)
    assert_array_equal(studio.long("steps", "target")[:, -5], changed.ravel())


@claims(
    "page.round_trip.try",
    "page.compare.try",
    "page.copies.try",
    "page.code_map.try",
    "page.encoder.try",
    "lessons.autoencoder.start.try",
)
def test_the_faces_come_out_of_the_fog(studio):
    fog, huddle, loss = studio.copies(), studio.dots(), studio.long("steps", "loss")
    assert np.abs(fog - 0.5).max() < 0.3
    assert_allclose(studio.copied("In and out")[-1], fog[0])
    studio.go_to(LAST - 4)  # the first face again
    assert np.abs(studio.copies() - FACES).max() < 0.25
    assert_allclose(
        studio.copied("In and out")[-1], studio.long("steps", "dense2.a")[:, LAST - 5].reshape(5, 5)
    )
    assert loss[LAST - 5] < loss[0] / 10
    assert f"{loss[LAST - 5]:.5f}"[:-1] in studio.text("Loss")
    assert (np.ptp(studio.dots(), axis=0) > 4 * np.ptp(huddle, axis=0)).all()
    strength, differ = np.abs(studio["dense1.kernel"]).max(1), np.ptp(FACES, axis=0).ravel() > 0
    assert strength[differ].mean() > 3 * strength[~differ].mean()


@claims("page.decoder.try")
def test_the_decoder_sheet_mixes_pictures(studio):
    studio.go_to(200)
    code = studio.long("steps", "dense1.z")[:, 199]
    assert_allclose(studio.copied("Unfold")[0], code)
    mixed = (code @ studio["dense2.kernel"] + studio["dense2.bias"]).reshape(5, 5)
    studio.type(studio.yellow("Unfold")[0], 7)
    assert f"= {mixed[1, 1]:.3f}".replace("-", "−").rstrip("0") in studio.text("Unfold")


@claims("lessons.autoencoder.code_map.try", saying=["left to right", "happy to sad", "at the top"])
def test_the_map_sorts_mouths_and_eyes(studio):
    studio.go_to(LAST)
    across, up = studio.dots().T
    assert across[HAPPY].max() < across[FLAT].min() <= across[FLAT].max() < across[SAD].min()
    assert up[ASLEEP].min() > up[AWAKE].max() + 4


@claims("lessons.autoencoder.invent.try", "page.invent.try", saying=["sad and asleep", "to the right"])
def test_the_sliders_draw_a_face_that_it_never_saw(studio):
    new = np.vstack([FACES[ASLEEP[0]][:3], FACES[SAD[0]][3:]])
    assert not (new == FACES).all((1, 2)).any()
    assert np.abs(studio.drawn_at(20, 20) - new).max() < 0.2
    awake, between, asleep = (studio.drawn_at(5, notch) for notch in (4, 9, 14))
    assert_array_equal([awake.round(), asleep.round()], FACES[HAPPY])
    assert asleep[0, 1] < between[0, 1] < awake[0, 1]


@claims("page.own_picture.try", "page.own_picture.answer")
def test_a_stray_dot_is_left_out(studio):
    for row, column in [(2, 2), (0, 0)]:
        assert not FACES[:, row, column].any()
        studio.type(studio.record.pad["sample"], 1, (row, column, 0))
    assert_array_equal(studio.copied("Try it")[-1].round(), FACES[0])
    studio.type(studio.record.pad["sample"], np.eye(5)[..., np.newaxis])
    assert np.abs(studio.copied("Try it")[-1] - np.eye(5)).mean() > 0.25


@claims("lessons.autoencoder.training.try", saying=["0.1"])
def test_a_low_rate_leaves_the_copies_blurred(studio):
    quick = studio.epochs("loss")
    studio.type("rate", 0.1)
    studio.go_to(LAST)
    assert quick[-1] * 3 < studio.epochs("loss")[-1] < studio.epochs("loss")[0]
    assert np.abs(studio.copies() - FACES).max() > 0.5


def test_a_starting_weight_is_typed_at_its_pixel(studio):
    encoder, _, decoder, biases = studio.yellow("Start weights")
    for place, value, at in [(encoder, 3, (1, 2, 1)), (decoder, 4, (3, 0, 1)), (biases, 5, (0, 4, 0))]:
        studio.type(place, value, at)
    assert (studio["dense1.kernel"][7, 1], studio["dense2.kernel"][1, 15], studio["dense2.bias"][4]) == (
        3,
        4,
        5,
    )


def test_real_clicks_move_both_sliders(built):
    path = built("autoencoder")
    sliders = on("Draw", (place for place, _ in record_of(path).inputs))
    with office_on_screen() as office:
        office.open(path)
        office.click_slider(sliders[0].sheet, 0)
        office.click_slider(sliders[0].sheet, 1, forward=False)
        assert office.read(list(map(cell, sliders))) == [11, 9]


def own_lesson(folder, shape, layers, more="", loss="mse"):
    x = np.random.default_rng(1).random((4, *shape)).round(1).tolist()
    (folder / "own.toml").write_text(
        f'[model]\ninput = {list(shape)}\nloss = "{loss}"\nlayers = [{", ".join(layers)}]\n'
        f'[train]\nepochs = 2\nbatch_size = 2\n[data]\nx = {x}\ny = "x"\n{more}'
    )
    return folder / "own.toml"


def dense(units, more=""):
    return f'{{ type = "dense", units = {units}{more} }}'


FLATTEN, TANH = '{ type = "flatten" }', ', activation = "tanh"'
PICTURED = {"In and out", "All copies"}
OWN = {
    "oblong": ((2, 3, 1), [FLATTEN, dense(2, TANH), dense(6)], "", {*PICTURED, "Squeeze", "Unfold", "Draw"}),
    "deeper": ((3, 2, 1), [FLATTEN, dense(4, TANH), dense(2), dense(4), dense(6)], "", {*PICTURED, "Draw"}),
    "three numbers, scaled and held out": (
        (2, 2, 1),
        [FLATTEN, dense(3, ", use_bias = false"), dense(4)],
        "scale = 2\nheld_out = 1",
        {*PICTURED, "Squeeze", "Unfold"},
    ),
    "convolving": (
        (3, 3, 1),
        ['{ type = "conv2d", filters = 1, kernel_size = 2 }', FLATTEN, dense(2), dense(9)],
        "",
        {*PICTURED, "Unfold", "Draw"},
    ),
    "a table": ((4,), [dense(2), dense(4)], "", set()),
}


@pytest.mark.parametrize("case", OWN)
def test_a_teachers_own(case, tmp_path):
    shape, layers, more, tabs = OWN[case]
    path = excelnn.build(own_lesson(tmp_path, shape, layers, more), tmp_path / "own.xlsx").path
    room = Classroom(path)
    assert {name.partition(" ")[2] for name in room.sheets} & OWN["oblong"][-1] == tabs
    assert_excel_rules(path)
    assert_same_cells(on_ironcalc(path), stored(path))
    room.type("sample", 7, (0,) * (len(shape) + 1))
    assert room.long("steps", "target")[0, 0] == 7
    first = cell(room.record.typed["sample"], *[0] * (len(shape) + 1))
    assert excelnn.check(type_into(path, tmp_path / "edited.xlsx", {first: 0.25})).ok


def test_the_last_layer_must_give_the_whole_sample_back(tmp_path):
    with pytest.raises(excelnn.ExcelnnError, match=r"all 6 numbers.*dense2, gives 5.*units = 6"):
        read_lesson(own_lesson(tmp_path, (2, 3, 1), [FLATTEN, dense(2), dense(5)]))
