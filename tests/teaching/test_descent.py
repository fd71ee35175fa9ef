"""The lesson descent: what its sheets say will happen, happens in the workbook."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from excelnn.layout.theme import THEME, colour
from excelnn.workbook.long.landscape import COLUMNS, ROWS
from excelnn.xlsx.charts import paler
from tests.teaching.claims import claims
from tests.teaching.plotted import Plotted

DISTANCES, FARES = np.array([2, 0.5, 3, 1]), np.array([6.6, 4.4, 9.3, 4.7])
BEST = np.polyfit(DISTANCES, FARES, 1)
PURPLE = colour("weight")


@pytest.fixture
def room(built):
    return Plotted(built("descent"))


def path(room, shade=PURPLE):
    return np.column_stack(room.line("Landscape", shade, 1))


def misses(room):
    return np.array([guess - fare for _, (fare, guess) in room.lines("The line", colour("backward"))])


def away(points):
    return np.hypot(*(points - BEST).T)


@claims(
    "lessons.descent.line.try",
    "lessons.descent.start.try",
    "page.line.try",
    saying=["close to 2", "close to 3"],
)
def test_the_line_settles_among_the_rides(room):
    distances, fares = room.line("The line", PURPLE)
    assert_allclose(fares, 0.5 * distances - 0.5)
    assert_allclose(misses(room), 0.5 * DISTANCES - 0.5 - FARES)
    room.go_to(100)
    assert_allclose(BEST, [2, 3])
    assert_allclose(np.polyfit(*room.line("The line", PURPLE), 1), BEST, atol=0.3)
    assert np.abs(misses(room)).max() < 0.7


@claims("lessons.descent.dense.forward.try", "lessons.descent.mse.backward.try", saying=["0.5 to about 7"])
def test_the_first_ride(room):
    assert room["dense1.z"] == [0.5]
    room.go_to(100)
    assert room["dense1.z"] == pytest.approx([7], abs=0.1)
    assert 0 < room["dense1.error"].item() < 1


@claims("lessons.descent.dense.gradients.try", saying=["twice"])
@pytest.mark.parametrize("step", [1, 9, 100])
def test_the_two_gradients(room, step):
    room.go_to(step)
    assert room["dense1.kernel_gradient"].item() == pytest.approx(2 * room["dense1.bias_gradient"].item())


@claims("page.landscape.try", "page.landscape.answer")
def test_the_path_is_walked_so_far_beside_the_one_as_built(room):
    room.go_to(100)
    whole = path(room)
    assert_allclose(path(room, paler(PURPLE))[:100], whole[:100])
    assert (np.diff(np.hypot(*np.diff(whole[:100], axis=0).T)) < 0).all()
    room.go_to(7)
    assert_allclose(path(room), whole[np.minimum(np.arange(101), 6)])
    assert_allclose(path(room, THEME.text), whole[[6]])
    room.type("rate", 0.1)
    assert not np.allclose(path(room)[1], whole[1])
    assert_allclose(path(room, paler(PURPLE))[:100], whole[:100])


@claims(
    "lessons.descent.landscape.try",
    saying=["0.002 as learning_rate: it crawls", "0.21: it zigzags", "0.25: it flies", "0.8 as momentum"],
)
def test_crawling_zigzagging_flying_off_and_momentum(room):
    def walk(rate, momentum=0):
        room.type("rate", rate)
        room.type("momentum", momentum)
        return path(room)[:100]

    def turns(points):
        return (np.diff(np.sign(np.diff(points[:, 0]))) != 0).sum()

    room.go_to(100)
    usual, crawl, zigzag = walk(0.05), walk(0.002), walk(0.21)
    assert away(crawl)[-1] > away(usual)[6]
    assert (turns(usual), turns(zigzag[:12])) == (1, 10)
    assert away(zigzag)[-1] < 0.01
    assert away(walk(0.25))[-1] > 1e6
    assert "Lower learning_rate" in room.text("Landscape")
    rolling = walk(0.05, 0.8)
    assert turns(rolling[:30]) > 3
    assert away(rolling)[40:].max() < away(usual)[-1]


@claims("lessons.descent.training.try", saying=["0.01"])
def test_a_lower_rate_stays_above_the_pale_curve(room):
    room.type("rate", 0.01)
    now, built = (room.line("Training", each)[1] for each in (colour("backward"), paler(colour("backward"))))
    assert (now[1:] > built[1:]).all()


@claims("lessons.descent.weights.try", "lessons.descent.weights.answer", saying=["4 as the weight and 6 as"])
def test_another_start(room):
    room.type("dense1.kernel", 4)
    room.type("dense1.bias", 6)
    room.go_to(100)
    assert path(room)[0].tolist() == [4, 6]
    assert away(path(room))[-1] < 0.3


def test_each_cell_under_the_chart_is_the_loss_of_its_place_and_follows_the_rides(room):
    room.type("target", 12, (0, 2))
    cells, (across, up) = room.under_the_plot("Landscape", 1, (ROWS, COLUMNS))
    weights = np.interp(np.arange(COLUMNS) + 0.5, [0, COLUMNS], across)[:, np.newaxis]
    biases = np.interp(np.arange(ROWS) + 0.5, [0, ROWS], up[::-1])[:, np.newaxis, np.newaxis]
    assert_allclose(cells, ((weights * DISTANCES + biases - [6.6, 4.4, 12, 4.7]) ** 2).mean(-1))
