"""Random networks, block by block against Keras."""

import pytest
from hypothesis import given, settings

from tests.keras_oracle import Oracle
from tests.maths import numbers
from tests.strategies import lessons


@pytest.mark.filterwarnings("ignore::DeprecationWarning:keras", "ignore:You are using a softmax")
@settings(max_examples=70)
@given(lessons())
def test_every_block_and_the_trained_weights(lesson):
    oracle, ours = Oracle(lesson), numbers.blocks(lesson)
    for sample in range(len(lesson.data.samples)):
        expected = oracle.blocks(sample)
        numbers.assert_close({name: ours[name][sample] for name in expected}, expected)

    losses, weights = oracle.fit()
    numbers.assert_close(numbers.named(numbers.run(lesson).final), weights)
    numbers.assert_close({"losses": numbers.epoch_losses(lesson)}, {"losses": losses})
