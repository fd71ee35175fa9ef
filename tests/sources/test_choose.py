import numpy as np
import pytest

from excelnn.errors import ExcelnnError
from excelnn.sources.choose import choose, lesson_for_data
from excelnn.sources.lesson_file import read_lesson
from excelnn.sources.lesson_file.write import lesson_text
from tests.needs import others_file
from tests.sources.tools import score


def table(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]), encoding="utf-8")
    return path


@pytest.fixture
def sorted_classes(tmp_path):
    random = np.random.default_rng(0)
    kinds = [("=1+1", 0, 100), ("β", 1, 50), ("c", 2, 25)]
    rows = [
        [5000 + 100 * (centre + 0.15 * random.normal()), random.normal() / 1000, name]
        for name, centre, count in kinds
        for _ in range(count)
    ]
    return table(tmp_path / "my kinds.csv", "big,small,kind", rows)


@pytest.fixture
def prices(tmp_path):
    rooms, age = np.random.default_rng(0).uniform(1, 9, (2, 2500))
    rows = zip(rooms, age, 900_000 + 40_000 * rooms - 9_000 * age, strict=True)
    return table(tmp_path / "prices.csv", "rooms,age,price", rows)


def test_a_sorted_table_splits_evenly_and_learns(sorted_classes):
    lesson = lesson_for_data(sorted_classes)
    assert lesson.data.classes == ("=1+1", "c", "β")
    assert np.bincount(lesson.data.held_out.y.astype(int)).tolist() == [20, 5, 10]
    assert score(lesson) >= 0.95


def test_large_amounts_are_learnt_in_their_own_unit(prices):
    lesson = lesson_for_data(prices)
    assert lesson.data.outputs == ("price",)
    assert lesson.data.samples.y.min() > 800_000
    assert lesson.data.target_scaling.offset == pytest.approx(lesson.data.samples.y.mean())
    assert (len(lesson.data.samples), len(lesson.data.held_out)) == (1700, 300)
    assert score(lesson) > 0.95


@pytest.mark.parametrize(("name", "scale"), [("sorted_classes", None), ("prices", "10")])
def test_the_saved_lesson_reads_back_the_same(request, tmp_path, name, scale):
    choice = choose(request.getfixturevalue(name), scale=scale)
    path = tmp_path / "lessons" / "chosen.toml"
    path.parent.mkdir()
    path.write_text(lesson_text(choice, beside=path.parent), encoding="utf-8")
    assert 'path = "../' in path.read_text(encoding="utf-8")
    with np.printoptions(threshold=10**6, precision=17):
        assert repr(read_lesson(path)) == repr(choice.lesson)


def test_a_target_of_names_is_refused(tmp_path):
    path = table(tmp_path / "t.csv", "size,name", [[n * n, f"bird {n}"] for n in range(30)])
    with pytest.raises(ExcelnnError, match="30 different values"):
        lesson_for_data(path)


def test_penguins():
    assert score(lesson_for_data(others_file("penguins.csv"), target="species")) >= 0.95


def test_mnist_rows_get_a_small_convolution():
    lesson = lesson_for_data(others_file("mnist_100.csv"))
    assert (lesson.model.input, lesson.model.layers[0].type) == ((28, 28, 1), "conv2d")
    assert sum(weights.size for weights in lesson.weights.values()) < 3000
    assert score(lesson) >= 0.7
