import numpy as np
import pytest
from PIL import ExifTags, Image

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.sources.choose import lesson_for_data
from excelnn.sources.data import data_for_model
from tests.sources.tools import classifier, remarks

GREY = classifier([2, 2, 1], 10)


def save(picture, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, **options)
    return path


def test_a_phone_photo_is_turned_upright(tmp_path):
    photo = Image.new("RGB", (640, 320))
    photo.paste("white", (0, 0, 320, 320))
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6  # its left side is the top
    data = data_for_model(save(photo, tmp_path / "a.JPG", exif=tags), GREY)
    assert data.samples.x[0, :, :, 0] == pytest.approx(np.array([[1, 1], [0, 0]]), abs=0.02)
    assert data.samples.y is None


@pytest.mark.parametrize(
    ("mode", "colour", "options", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), {}, 1),
        ("LA", (0, 204), {}, 0.2),
        ("P", 0, {"transparency": 0}, 1),
        ("I;16", 13107, {}, 0.2),
        ("1", 1, {}, 1),
    ],
)
def test_transparency_and_depth(tmp_path, mode, colour, options, expected):
    path = save(Image.new(mode, (8, 8), colour), tmp_path / "a.png", **options)
    assert data_for_model(path, GREY).samples.x == pytest.approx(expected)


@pytest.mark.parametrize(("scale", "expected"), [("none", 51), ("255", 0.2), ("-1..1", -0.6), ("1..0", 0.8)])
def test_scale_works_on_0_to_255(tmp_path, scale, expected):
    data = data_for_model(save(Image.new("L", (2, 2), 51), tmp_path / "a.png"), GREY, scale=scale)
    x, scaling = data.samples.x, data.scaling
    assert ((x - scaling.offset) / scaling.spread if scaling else x) == pytest.approx(expected)


def test_folders_are_classes_and_strays_are_reported(tmp_path):
    for name, colour in (("3/a.png", "red"), ("7/b.png", "blue"), ("7/._b.png", "blue"), ("c.png", "red")):
        save(Image.new("RGB", (40, 30), colour), tmp_path / name)
    (tmp_path / "3/notes.txt").write_text("hello")
    (tmp_path / "3/cut.png").write_bytes((tmp_path / "c.png").read_bytes()[:60])
    assert data_for_model(tmp_path, GREY).samples.y.tolist() == [3, 7]
    lesson = lesson_for_data(tmp_path)
    assert (lesson.model.input, lesson.data.classes) == ((16, 16, 3), ("3", "7"))
    assert remarks(lesson.data)["stray_files"] == {"count": 2, "files": "3/notes.txt, c.png"}
    assert remarks(lesson.data)["broken_pictures"] == {"count": 1, "files": "3/cut.png"}


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["a.png"], "a folder for each class"),
        (["cat/a.png"], "nothing to learn"),
        (["train/cat/a.png", "test/cat/a.png"], "not directly in"),
        ([], "No picture"),
    ],
)
def test_folders_with_no_classes_to_learn(tmp_path, names, words):
    for name in names:
        save(Image.new("L", (4, 4)), tmp_path / name)
    with pytest.raises(ExcelnnError, match=words):
        lesson_for_data(tmp_path)


@pytest.mark.parametrize("height", [12_001, 20_000])
def test_a_huge_picture_is_refused(tmp_path, height):
    with pytest.raises(ExcelnnError, match=f"{limits.PHOTO_PIXELS:,}"):
        data_for_model(save(Image.new("1", (10_000, height)), tmp_path / "a.png", compress_level=1), GREY)
