"""How many formulas a lesson's workbook will hold at most, known before anything is trained or laid out.

It counts blocks, so it needs to know where each is repeated. A test holds it above the real count,
and close to it.
"""

from collections.abc import Iterable, Iterator

from excelnn.lesson import Lesson
from excelnn.maths.blocks import Block, needed
from excelnn.maths.layers import Dense
from excelnn.maths.network import Network

MAP_SIDE = 11
FIXED_TRIALS = 3  # after the update, and nudged each way
_FEW_PRODUCTS = 24  # more are not shown


def written(targets: list[Block], given: list[Block]) -> list[Block]:
    """The blocks that take rows on a long sheet, to work out the targets."""
    return [block for block in needed(targets, given) if block.expr and not block.aside]


def per_sample(network: Network) -> list[Block]:
    return written([*network.verdict, *network.scores, *network.gradients.values()], [])


def per_step(network: Network) -> list[Block]:
    return written(list(network.following.values()), list(network.gradients.values()))


def cells(blocks: Iterable[Block]) -> int:
    return sum(block.size for block in blocks)


def curve_points(network: Network) -> int:
    """Of the loss along one weight. Each costs a forward pass, so large models get fewer."""
    cost = cells([*network.weights, *written([network.loss], [])])
    return 21 if cost < 3_000 else 9 if cost < 10_000 else 5


def least_length(lesson: Lesson) -> int:
    """Characters that the longest formula has at least: a live step's way back names each unit's cells."""
    weighted = [stage.parts for stage in lesson.network.stages if stage.parts.weights]
    kernels = [parts["kernel"].shape for parts in weighted[1:]] if lesson.schedule.steps else []
    units = max((shape[1] for shape in kernels if len(shape) == 2 and shape[0] > 1), default=0)
    return units * len("C100*C1000+") - 1


def most_formulas(lesson: Lesson, in_live_steps: int, samples_held: int) -> int:
    network, data = lesson.network, lesson.data
    rows = samples_held + len(data.held_out or ()) + 1  # and the pad
    from_words = rows * sum(len(category.words) for category in data.categories)
    confusion = network.output.size**2 if data.held_out and network.classifies else 0
    in_blocks = in_live_steps + _on_long_sheets(lesson) + cells(_on_pages(lesson))
    return in_blocks + from_words + confusion + most_singles(lesson, samples_held)


def most_singles(lesson: Lesson, samples_held: int) -> int:
    """Formulas outside the blocks: sentences, titles, spotlights, and the workings of charts and colours."""
    network = lesson.network
    return (
        1_500
        + 600 * len(network.stages)
        + 4 * (samples_held + len(lesson.data.held_out or ()))
        + 24 * network.output.size
        + 3 * lesson.schedule.batch_size * (len(network.means) + 2)
    )


def _on_long_sheets(lesson: Lesson) -> int:
    """Without the live steps themselves."""
    network, held_out = lesson.network, len(lesson.data.held_out or ())
    weights, shared = cells(network.weights), cells([*network.weights, *network.scaling])
    forward = cells([network.sample, network.answer, *written([*network.verdict, *network.scores], [])])
    count = shared + forward  # the pad
    if held_out:
        count += shared + held_out * forward
    if lesson.schedule.steps:
        count += shared + lesson.schedule.epochs * len(network.scores)
    if lesson.train:
        trials = FIXED_TRIALS + curve_points(network)
        count += shared + weights + network.sample.size + trials * (weights + forward - network.sample.size)
        if network.model.input == (2,):  # the decision map, and up to four pictures of it
            count += shared + MAP_SIDE**2 * (forward + 4)
    return count


def _on_pages(lesson: Lesson) -> Iterator[Block]:
    """Each block, once for each time that it is shown as formulas."""
    network, trains = lesson.network, bool(lesson.schedule.steps)
    for block in network.blocks.values():
        typed = block in network.weights and not trains
        unshown = (block.role == "delta" and not lesson.train) or (
            block.part == "products" and block.size > _FEW_PRODUCTS
        )
        if not (typed or unshown):
            yield block
    yield from (network.sample, network.x, network.answer, network.target) if network.scaling else ()
    yield from [network.output] * 4 + [network.target] + network.scores * 3  # on many a page
    for stage in network.stages:
        parts, plain = stage.parts, stage.layer.type in ("flatten", "activation")
        if not plain and "padded" not in parts:
            yield parts.input  # beside the layer's result
        if stage.layer.type != "flatten":
            yield parts.output  # on the pad
        if "power" in parts:
            yield parts["z"]
    if lesson.train:
        yield from _on_the_way_back(network)
    if trains:
        yield network.rate
        yield from [*network.weights, *network.weights]  # on the Check sheet, and their differences
        yield from [network.weights[0]] * 2  # before and after training
    if network.means:
        yield from [network.output, network.loss, *network.means] * lesson.schedule.batch_size
        yield from network.means.values()


def _on_the_way_back(network: Network) -> Iterator[Block]:
    yield from (network.x, network.stages[0].parts["back"])  # what the network looked at
    for stage in network.stages:
        parts = stage.parts
        yield from (parts[part] for part in ("delta", "a", "winner", "spread") if part in parts)
        if parts.weights:
            yield from (parts.blocks.get("padded", parts.input), parts["delta"])  # what makes the gradients
            yield from [*parts.weights, *parts.weights]  # the update's old weights, and its gradients
        if isinstance(stage.layer, Dense):
            yield parts["kernel"]
