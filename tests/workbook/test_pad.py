"""The pad: what it opens on, how it thickens strokes, and the lesson sheets following it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import excelnn
from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Pad, Samples
from excelnn.maths.evaluate import Program
from excelnn.maths.optimizers import Train
from excelnn.readback.cells import stored
from excelnn.sources.builtin import builtin_lesson
from excelnn.sources.lesson_file import read_lesson
from excelnn.words import load_words
from excelnn.workbook.drawing import Drawing
from tests import books
from tests.books import cell, read, record_of, small_cnn
from tests.maths import numbers
from tests.spreadsheets import assert_same_cells, on_ironcalc, patch, texts

words = load_words("en")


def saved():
    return small_cnn(epochs=0)


def without_data():
    return replace(saved(), data=Data(Samples(np.zeros((1, 5, 5, 1)), np.zeros(1)), placeholder=True))


def with_rows_of_targets():
    lesson = saved()
    return replace(lesson, data=Data(Samples(lesson.data.samples.x, np.eye(2)[[0, 1, 0, 1, 0]])))


def of_amounts():
    lesson = books.around({"type": "dense", "units": 3}, (4,))
    data = Data(Samples(lesson.data.samples.x, np.ones((3, 2))))
    return replace(lesson, train=Train(epochs=0), data=data)


def thickening():
    return replace(saved(), pad=Pad(thicken=0.5))


def drawn(path, picture, folder, step=0):
    record = record_of(path)
    entries = dict(zip(record.pad["sample"].region.cells(), picture.ravel().tolist(), strict=True))
    return patch(path, folder / "drawn.xlsx", entries | {cell(record.choices["step"]): step})


def test_rabbits_pad_opens_on_a_new_rabbit_and_knows_it(built):
    cells, record = stored(built("rabbit")), record_of(built("rabbit"))
    picture = read(cells, record.pad["sample"])
    assert all((picture != each).sum() >= 2 for each in builtin_lesson("rabbit", words).data.samples.x)
    assert read(cells, record.long["pad"]["dense1.a"])[0] > 0.9


@pytest.mark.parametrize("lesson", [saved, without_data, with_rows_of_targets, of_amounts])
def test_at_step_0_the_lesson_sheets_follow_the_pad(lesson, built, tmp_path):
    own, record = lesson(), record_of(built(lesson))
    picture = np.random.default_rng(5).random(own.model.input).round(2)
    path = drawn(built(lesson), picture, tmp_path)
    cells = on_ironcalc(path)

    output = numbers.blocks(replace(own, train=None, data=Data(Samples(picture[np.newaxis], None))))["output"]
    y = output.argmax(1) * 1.0 if own.network.classifies else np.zeros_like(output)
    expected = numbers.blocks(replace(own, data=Data(Samples(picture[np.newaxis], y))))
    shared = [name for name in record.shown if name in expected]
    assert any(name.endswith("_gradient") for name in shared)
    numbers.assert_close(
        {name: read(cells, record.shown[name]) for name in shared},
        {name: expected[name][0] for name in shared},
    )
    assert words("status.pad", sheet=record.pad["sample"].sheet) in texts(cells).values()
    assert excelnn.check(path).ok

    at_first = on_ironcalc(drawn(built(lesson), picture, tmp_path, step=1))
    np.testing.assert_allclose(read(at_first, record.shown["sample"]), own.data.samples.x[0])


def test_a_model_without_data_opens_following_the_pad(built, tmp_path):
    path, agree = built(without_data), words("check.agree", source="numpy")
    assert read(stored(path), record_of(path).choices["step"]) == 0
    assert agree in texts(on_ironcalc(path)).values()
    edited = texts(on_ironcalc(drawn(path, np.eye(5), tmp_path))).values()
    assert words("check.edited", source="numpy") in edited


def test_empty_cells_take_a_share_of_the_ink_around_them(built, tmp_path):
    assert_same_cells(on_ironcalc(built(thickening)), stored(built(thickening)))
    picture, expected = np.zeros((2, 5, 5, 1))
    picture[0, 0], picture[2, 2:4, 0] = 1, [0.8, 0.2]
    expected[:4, :, 0] = [
        [1, 0.5, 0, 0, 0],
        [0.5, 0.9, 0.5, 0.5, 0.1],
        [0, 0.4, 0.8, 0.2, 0.1],
        [0, 0.4, 0.5, 0.5, 0.1],
    ]
    path = drawn(built(thickening), picture, tmp_path)
    np.testing.assert_allclose(read(on_ironcalc(path), record_of(path).shown["sample"]), expected)
    assert excelnn.check(path).ok


def thin_digits(kind):
    _, *bands = Path(__file__).with_name(f"thin-digits-{kind}.txt").read_text().split("\n\n")
    for digit, band in enumerate(bands):
        for rows in zip(*map(str.split, band.splitlines()), strict=True):
            yield digit, [16 * (mark == "#") for row in rows for mark in row]


@pytest.fixture(scope="module")
def trained_digits():
    lesson = builtin_lesson("digits", words)
    return replace(lesson, train=None, weights=lesson.recorded.weights)


@pytest.mark.parametrize(("kind", "least"), [("tuned", 58), ("fresh", 34)])
def test_digits_reads_strokes_one_cell_wide(kind, least, trained_digits):
    """With the weights that Keras ends on, which the Check sheet holds the workbook to."""
    digits, pictures = zip(*thin_digits(kind), strict=True)
    pads = [replace(trained_digits.pad, picture=np.reshape(each, (8, 8, 1))) for each in pictures]
    drawings = [Drawing(replace(trained_digits, pad=pad)) for pad in pads]
    seen = np.array(
        [Program([each.seen])({each.drawn: each.first[..., None]})[each.seen][..., 0] for each in drawings]
    )
    lesson = replace(trained_digits, data=replace(trained_digits.data, samples=Samples(seen, None)))
    right = numbers.blocks(lesson)["output"].argmax(1) == digits
    assert right.sum() >= least
    assert (np.bincount(digits, right) >= np.bincount(digits) / 2).all()


def lesson_file(folder, shape, x, pad):
    layers = '[{ type = "flatten" }, { type = "dense", units = 1 }]'
    text = f"[model]\ninput = {shape}\nlayers = {layers}\n[data]\nx = {x}\n[pad]\n{pad}\n"
    (folder / "lesson.toml").write_text(text)
    return folder / "lesson.toml"


def test_the_pads_picture_is_drawn_in_the_samples_own_range(tmp_path):
    lesson = read_lesson(lesson_file(tmp_path, [1, 3, 1], [[[0, 16, 4]]], 'picture = "#5."'))
    assert lesson.pad.picture.ravel().tolist() == [16, 8, 0]


@pytest.mark.parametrize(
    ("shape", "pad", "complaint"),
    [
        ([1, 3, 1], 'picture = "#."', "pad.picture has a width of 2"),
        ([1, 3, 1], "picture = 3", "pad.picture is 3"),
        ([1, 3, 1], "thicken = 2", "pad.thicken"),
        ([1, 3, 1], "thickn = 0.5", "thicken"),
        ([3], "thicken = 0.5", r"\[pad\] is for grey pictures"),
    ],
)
def test_a_faulty_pad_section_is_named(shape, pad, complaint, tmp_path):
    with pytest.raises(ExcelnnError, match=complaint):
        read_lesson(lesson_file(tmp_path, shape, np.zeros((1, *shape)).tolist(), pad))
