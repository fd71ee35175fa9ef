"""Training with numpy: the numbers that the workbook's formulas must arrive at."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from operator import call as at_once

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.maths.blocks import MARGIN, Block, Expr, Floats, Ints, call
from excelnn.maths.evaluate import Do, Program, Tape, Values, reshaped
from excelnn.maths.network import Network
from excelnn.maths.schedule import Batch, batch_means
from excelnn.progress import Advance

_CHUNK = 4_000_000  # multiplications held in memory at once
_GROWTH = 1e6  # weights this many times the size of the starting weights and the targets have diverged
_LOOK_EVERY = 8  # steps


@dataclass(frozen=True)
class Run:
    states: Values  # before each step that was kept, and after the last step
    scores: Values  # for each sample that went through, before its step's update

    @property
    def final(self) -> Values:
        return pick(self.states, slice(-1, None))


def pick(values: Values, which: slice | Iterable[int]) -> Values:
    """Some of the samples or steps."""
    return {block: array[..., which] for block, array in values.items()}  # type: ignore[index]


def stack(many: list[Values]) -> Values:
    return {block: np.concatenate([each[block] for each in many], -1) for block in many[0]}


def means_of(network: Network, values: Values, starts: Ints, do: Do = at_once) -> Values:
    """Each batch's gradients, from the `network.averaged` of its samples."""
    lengths = values[network.padding.length] if network.padding and network.means else None
    return {mean: do(batch_means, values[of], starts, lengths) for of, mean in network.means.items()}


def train(
    network: Network,
    fixed: Values,
    state: Values,
    samples: Values,
    batches: Sequence[Batch],
    *,
    first_step: int = 0,
    keep: Container[int] | None = None,
    dice: Sequence[Values] = (),
    advance: Advance = lambda steps: None,
) -> Run:
    """Take a step for each batch of `samples`. `fixed` holds the rate, the settings and the scaling.

    `keep` names the steps, from 0, whose states are wanted. Without it, all are.
    `dice` has those of each step, where they are not the network's own.
    """
    # The scores of a wholly kept run can be had later for all steps at once, which is far quicker.
    scores: dict[Block, list[float]] = {block: [] for block in ([] if keep is None else network.scores)}
    now = np.concatenate([state[block] for block in network.state], None)  # with the weights first
    weights, states = now[: sum(weight.size for weight in network.weights)], []
    bound = _GROWTH * max(1, np.abs(weights).max(), np.abs(samples[network.answer]).max())
    recorded: dict[int, Callable[[Values], Values]] = {}  # by the size of the batch
    with np.errstate(over="raise", invalid="raise"):
        for step, batch in enumerate(batches, first_step + 1):
            if keep is None or step - 1 in keep:
                states.append(now.copy())
            which = slice(batch.start, batch.stop) if isinstance(batch, range) else batch  # no copy
            thrown = dice[step - first_step - 1] if dice else network.throw(step - 1, len(batch))
            given = pick(samples, which) | thrown
            try:
                if len(batch) not in recorded:
                    recorded[len(batch)] = _recorded_step(network, fixed, now, given, list(scores))
                values = recorded[len(batch)](given)
                looks = not step % _LOOK_EVERY or step == first_step + len(batches)
                if looks and np.abs(weights).max() > bound:
                    raise FloatingPointError
            except FloatingPointError:
                raise ExcelnnError(
                    f"Training had diverged by step {step:,}: the weights grew without bound. "
                    "Lower train.learning_rate, to a tenth at first, or scale the data."
                ) from None
            for block, so_far in scores.items():
                so_far += values[block].tolist()
            advance(1)
    every = _parted(network, np.array([*states, now]).T.copy())
    return Run(every, {block: np.array(each) for block, each in scores.items()})


def _parted(network: Network, numbers: Floats) -> Values:
    """Views of the state's blocks, whose cells run along the first axis."""
    parts = np.split(numbers, np.cumsum([block.size for block in network.state[:-1]], dtype=int))
    return {block: part.reshape(*block.shape, -1) for block, part in zip(network.state, parts, strict=True)}


def _recorded_step(
    network: Network, fixed: Values, state: Floats, example: Values, scores: list[Block]
) -> Callable[[Values], Values]:
    """It takes samples and dice shaped like the `example`, and changes `state` in place."""
    tape, gradients = Tape(fixed.values()), list(network.gradients.values())
    values = fixed | _parted(network, state) | {block: each.copy() for block, each in example.items()}
    values = Program([*gradients, *scores])(values, tape.record)
    values |= means_of(network, values, np.array([0, example[network.sample].shape[-1]]), tape.record)
    values = Program(network.following.values(), gradients)(values, tape.record)
    following = [reshaped(values[network.following[block]], (-1,), tape.record) for block in network.state]

    def step(given: Values) -> Values:
        for block, each in given.items():
            values[block][...] = each
        tape.play()
        state[...] = np.concatenate(following)
        return values

    return step


def own_answer(network: Network) -> Block:
    """A backward pass needs an answer. Where none is known it takes a classifier's own, or else zeros."""
    output = network.output
    expr: Expr
    if network.labelled:
        expr = network.guess
    elif network.has_classes and output.shape[-1] > 1:
        expr = network.one_hot(network.guess)
    elif network.has_classes or not network.model.takes_amounts:  # each sigmoid answers a question of its own
        expr = call("IF", call(">", output, 0.5 + MARGIN), 1, 0)
    else:
        expr = output * 0
    return Block("own_answer", "forward", network.answer.axes, expr)


def for_each(network: Network, targets: list[Block], given: Values) -> Values:
    """The targets for many samples, or many sets of weights, a few at a time to bound the memory.

    Without dice among the given, the network predicts.
    """
    given = {block: ones for block, ones in network.predicting(given).items() if block not in targets} | given
    count = max((array.shape[-1] for array in given.values()), default=1)
    program = Program(targets, given)
    size = max(1, _CHUNK // network.model.multiplications)
    results: dict[Block, Floats] = {block: np.empty((*block.shape, count)) for block in targets}
    for start in range(0, count, size):
        some = slice(start, start + size)
        with np.errstate(all="ignore"):
            values = program(
                {block: each if each.shape[-1] == 1 else each[..., some] for block, each in given.items()}
            )
        for block in targets:
            results[block][..., some] = values[block]
    return results
