"""Every layer, without Keras: against finite differences, and its hand rules against the derived ones."""

from collections import defaultdict
from functools import reduce

import numpy as np
import pytest

from excelnn.maths.blocks import Block, Expr, const, needed
from excelnn.maths.code import Code
from excelnn.maths.derive import derived
from excelnn.maths.evaluate import Program, Tape
from excelnn.maths.layers import LAYERS, Layer
from excelnn.maths.training import for_each
from tests.books import around
from tests.layer_table import TABLE
from tests.odd_layers import EXPRESSIONS, odd_layer
from tests.strategies import Dice, draw_layer

EXAMPLES = [(kind, shape, seed) for kind, row in TABLE.items() for shape in row.inputs for seed in range(6)]
NUDGE = 1e-6


def first_sample(lesson):
    values = lesson.fixed_values() | lesson.starting_state() | lesson.sample_values(lesson.data.samples)
    return {block: array[..., :1] for block, array in values.items()} | lesson.network.throw(0, 1)


def slopes_of(network):
    return ({} if network.model.vocabulary else {network.sample: network.chain[0].back}) | network.gradients


def assert_finite_differences(lesson):
    network, given = lesson.network, first_sample(lesson)
    found = Program(slopes_of(network).values())(given)
    for block, slope in slopes_of(network).items():
        steps = NUDGE * np.eye(block.size).reshape(*block.shape, -1)
        up, down = (
            for_each(network, [network.loss], given | {block: given[block] + way * steps})[network.loss]
            for way in (1, -1)
        )
        measured = ((up - down) / (2 * NUDGE)).reshape(block.shape)
        np.testing.assert_allclose(found[slope][..., 0], measured, rtol=1e-5, atol=1e-7, err_msg=slope.name)


def test_the_table_has_every_layer():
    assert TABLE.keys() == LAYERS.keys()


@pytest.mark.parametrize(("kind", "shape", "seed"), EXAMPLES)
def test_the_backward_pass_is_the_slope_of_the_loss(kind, shape, seed):
    assert_finite_differences(around(draw_layer(kind, Dice(seed), shape), shape, seed))


@pytest.mark.parametrize(("kind", "shape", "seed"), EXAMPLES[::3])
def test_a_tape_follows_its_arrays(kind, shape, seed):
    lesson = around(draw_layer(kind, Dice(seed), shape), shape, seed)
    program, given, tape = Program(slopes_of(lesson.network).values()), first_sample(lesson), Tape()
    given = {block: np.array(each, order="F") for block, each in given.items()}  # where reshaping copies
    played = program(given, tape.record)
    for weight in lesson.network.weights:
        given[weight] += np.random.default_rng(seed).normal(size=given[weight].shape)
    tape.play()
    for block, fresh in program(given).items():
        np.testing.assert_allclose(played[block], fresh, atol=1e-12, err_msg=block.name)


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_any_expression_gets_its_backward_pass(name):
    assert_finite_differences(around(odd_layer(name), (4,)))


@pytest.mark.parametrize(("kind", "shape", "seed"), EXAMPLES)
def test_hand_rules_agree_with_the_derived_ones(kind, shape, seed):
    lesson = around(draw_layer(kind, Dice(seed), shape), shape, seed)
    network, deltas = lesson.network, {}
    shares = defaultdict(list, {network.loss: [const(1)]})
    for block in (each for each in reversed(needed([network.loss])) if each in shares):
        deltas[block] = Block("delta", "delta", block.axes, reduce(Expr.__add__, shares[block]))
        for operand, share in derived(block, deltas[block], keeper(block)) if block.expr else ():
            shares[operand].append(share)
    by_hand = slopes_of(network) | {stage.result: stage.deltas[stage.result] for stage in network.stages}
    values = Program([*by_hand.values(), *map(deltas.get, by_hand)])(first_sample(lesson))
    for block, ours in by_hand.items():
        np.testing.assert_allclose(values[ours], values[deltas[block]], atol=1e-12, err_msg=ours.name)


def keeper(block):
    return lambda expr: Block("working", "delta", block.axes, expr)


@pytest.mark.parametrize("forgotten", ["keras", "torch"])
def test_a_layer_that_a_script_could_not_hold_cannot_be_made(forgotten):
    methods = {name: lambda self, *given: Code("") for name in {"build", "keras", "torch"} - {forgotten}}
    with pytest.raises(TypeError, match=forgotten):
        type("Unfinished", (Layer,), {**methods, "__module__": __name__})()
