"""Starting weights, dice and orders, against Keras's own and against plain counting."""

import numpy as np
import pytest

from excelnn.maths.schedule import Schedule
from excelnn.maths.starts import STARTS
from excelnn.maths.training import for_each
from tests import needs
from tests.maths import numbers
from tests.option_lessons import regularised

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:keras")


@pytest.mark.parametrize("shape", [(300, 100), (3, 3, 40, 80)])
@pytest.mark.parametrize("name", STARTS)
def test_starting_weights_are_spread_as_those_of_keras(name, shape):
    keras = needs.module("keras")
    keras.utils.set_random_seed(0)
    theirs = keras.ops.convert_to_numpy(keras.initializers.get(name)(shape))
    ours, shares = STARTS[name](np.random.default_rng(0), shape), np.linspace(0, 1, 21)
    np.testing.assert_allclose(
        np.quantile(ours, shares), np.quantile(theirs, shares), atol=theirs.std() * 0.06
    )


def test_dropout_drops_and_scales_as_that_of_keras():
    keras, lesson = needs.module("keras"), regularised()
    keras.utils.set_random_seed(0)
    theirs = keras.ops.convert_to_numpy(keras.layers.Dropout(0.25)(np.ones(20_000), training=True))
    network = lesson.network
    factor = network.blocks["dropout1.factor"]
    ours = for_each(network, [factor], lesson.fixed_values() | network.throw(0, 5_000))[factor]
    np.testing.assert_allclose(np.unique(ours), np.unique(theirs), rtol=1e-6)
    assert (ours == 0).mean() == pytest.approx((theirs == 0).mean(), abs=0.015)


def test_dice_follow_the_step_and_the_seed():
    def thrown(seed, step):
        return next(iter(regularised(seed=seed).network.throw(step, 3).values())).tolist()

    assert thrown(0, 1) == thrown(0, 1)
    assert thrown(1, 1) != thrown(0, 1) != thrown(0, 2)


def test_each_epoch_takes_every_sample_once_in_an_order_of_its_own():
    orders = np.concatenate(Schedule(20, 3, 4, seed=0).batches()).reshape(4, 20)
    assert (np.sort(orders) == np.arange(20)).all()
    assert len({*map(tuple, orders), tuple(range(20))}) == 5


def test_a_frozen_weight_stays_and_the_others_move():
    lesson = regularised()
    final = numbers.named(numbers.run(lesson).final)
    assert [name for name, start in lesson.weights.items() if (final[name] == start).all()] == ["dense1.bias"]
