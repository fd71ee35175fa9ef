"""How many formulas a lesson's workbook will hold at most, known before anything is trained or laid out.

It counts blocks, so it needs to know where each is repeated. A test holds it above the real count,
and close to it.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from excelnn.layout.choice import CANDIDATES, strength
from excelnn.layout.examples import TRIALS, trial_cost
from excelnn.layout.working import shown
from excelnn.lesson import Lesson
from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Block, Fold, factors, needed, nodes, operands
from excelnn.maths.network import Network
from excelnn.maths.step_rows import step_rows
from excelnn.maths.times import as_one_table
from excelnn.maths.what_if import what_if
from excelnn.workbook.labs import labs_for
from excelnn.workbook.sections import Section, Sections, nudged_blocks
from excelnn.workbook.watch import ONE_BY_ONE

# Up to these sizes, a network gets a sheet, or a fuller form of it.
FEW_OUTPUTS, RIPPLE_CELLS, VOTES, CHECK_DRAWS = 20, 100, 12, 30
SMALL_PICTURE, FEW_STOPS = 36, 4
MAP_TICKS, MAP_SAMPLES = 11, 1_000
MAP_SIDE = 2 * MAP_TICKS - 1  # points, on the ticks and between them
SCORE_BUDGET = 100_000  # formulas

# As the sheets have them.
_EXAMPLE_CELLS, _SMALL_NUDGES, _ERROR_ROWS = 64, 8, 12


def written(targets: list[Block], given: list[Block]) -> list[Block]:
    """The blocks that take rows on a long sheet, to work out the targets."""
    return [block for block in needed(targets, given) if block.expr and not block.aside]


def predicted(network: Network, targets: list[Block]) -> list[Block]:
    """The same where no dice are thrown."""
    return written(targets, list(network.predicting()))


def cells(blocks: Iterable[Block]) -> int:
    return sum(block.size for block in blocks)


def trial_count(network: Network) -> int:
    """Two, then a curve's points. Each is a forward pass at every click, so large models get fewer."""
    cost = cells([*network.weights, *written([network.loss], [])])
    return 2 + (21 if cost + network.model.multiplications < 1_500 else 9 if cost < 1_000 else 5)


def scored(lesson: Lesson) -> str:
    """The topic of the sheets that score the finished network, if it has any."""
    network, data = lesson.network, lesson.data
    if network.output.is_sequence or not network.scores:  # those sheets judge one answer for each sample
        return ""
    if data.held_out:
        return "" if data.held_out.y is None else "held_out"
    return "score" if lesson.has_true_answers and len(data.samples) > 1 and not lesson.builtin else ""


def scored_samples(network: Network, held: int) -> int:
    """As many of the network's own samples as are affordable."""
    cost = cells([network.sample, *predicted(network, [*network.verdict, *network.scores])])
    return max(1, min(held, SCORE_BUDGET // cost))


def least_length(lesson: Lesson) -> int:
    """Characters that the longest formula has at least: a live step's way back names each unit's cells."""
    sums = [
        block for block in step_rows(lesson.network).per_sample if block.role == "delta" and block.size > 1
    ]
    folds = [block.expr for block in sums if isinstance(block.expr, Fold) and not block.is_picture]
    units = max((fold.terms for fold in folds if lesson.schedule.steps and factors(fold)[1:]), default=0)
    return units * len("C100*C1000+") - 1


def most_formulas(lesson: Lesson, in_live_steps: int, first_live: int, samples_held: int) -> int:
    sections = Sections(lesson.network)
    return (
        in_live_steps
        + _on_long_sheets(lesson, samples_held)
        + cells(_on_pages(lesson, sections))
        + sum(lab.most_formulas(first_live, samples_held)[0] for lab in labs_for(lesson))
        + _for_examples(lesson, sections)
        + _for_typed_cells(lesson, samples_held)
        + most_singles(lesson, first_live, samples_held)
    )


def _drawn(lesson: Lesson, sections: Sections) -> list[Section]:
    """Those that the lesson does not omit."""
    topics = {
        "": sections.forward,
        "backward": sections.deltas,
        "gradients": sections.gradients,
        "look": sections.onward,
    }
    return [
        section
        for topic, own in topics.items()
        for section in own
        if {topic, section.stages[0].layer.name}.isdisjoint(lesson.sheets.omit)
    ]


def most_singles(lesson: Lesson, first_live: int, samples_held: int) -> int:
    """Formulas outside the blocks: sentences, titles, spotlights, and the workings of charts and colours."""
    network = lesson.network
    parts = (node for block in network.blocks.values() for node in nodes(block.expr or block))
    folds = [node for node in parts if isinstance(node, Fold)]
    return (
        2_350
        + 600 * len(network.stages)
        + 50 * sum(len(blocks) for stage in network.stages for blocks in stage.times.values())
        + 200 * len(network.l2_terms)
        + 2 * sum(min(node.terms, CANDIDATES) for node in folds)  # the spotlights count their terms
        + 4 * (samples_held + len(lesson.data.held_out or ()))
        + len(lesson.data.held_out or ()) * network.output.size * network.sample.is_sequence  # predictions
        + sum(lab.most_formulas(first_live, samples_held)[1] for lab in labs_for(lesson))
        + _for_words(lesson, samples_held)
        + 24 * network.output.size
        + 3 * lesson.schedule.batch_size * (len(network.means) + 2)
    )


def _for_words(lesson: Lesson, samples_held: int) -> int:
    """The words that label the positions, and the closing up of padded sentences."""
    if not lesson.data.vocabulary:
        return 0
    network, length = lesson.network, lesson.model.input[0] + 1
    tables = sum(block.is_sequence for block in _on_pages(lesson, Sections(network)))
    tables += sum(map(len, (stage.times for stage in network.stages))) * 3
    sentences = 1 + samples_held + len(lesson.data.held_out or ())
    return length * (tables + sentences * (2 + 3 * lesson.model.is_padded))


def _on_long_sheets(lesson: Lesson, samples_held: int) -> int:
    """Without the live steps themselves, and with the pictures of the scores and the map."""
    network, held_out = lesson.network, len(lesson.data.held_out or ())
    omitted = set(lesson.sheets.omit)
    weights = cells(network.weights)
    shared = weights + cells(network.fixed)
    forward = cells(
        [network.sample, network.answer, *predicted(network, [*network.verdict, *network.scores])]
    )
    count = shared + forward  # the pad
    if samples := scored_samples(network, samples_held) if scored(lesson) == "score" else held_out:
        count += shared + samples * forward
        errors = 0 if network.output.is_sequence else samples * _ERROR_ROWS
        count += network.output.size**2 + 4 if network.classifies else errors
    if lesson.schedule.steps:
        count += shared + lesson.schedule.epochs * len(network.scores)
    if lesson.train and not omitted >= {"follow", "update"}:
        trials = trial_count(network)
        tried = cells(written([*network.verdict, *network.scores], []))
        count += shared + 2 * weights + forward + cells([*network.dice, network.weighted[-1].input])
        count += trials * (weights + tried)
    if lesson.train and network.model.input == (2,) and not (network.sample.is_sequence or "map" in omitted):
        classes = network.model.classes if network.classifies else 0
        count += shared + MAP_SIDE**2 * cells(predicted(network, network.verdict)) + 4 * MAP_TICKS**2
        count += classes * (MAP_SIDE**2 + min(samples_held, MAP_SAMPLES))
    return count


def _for_typed_cells(lesson: Lesson, samples_held: int) -> int:
    """The tests that watch them, and the numbers behind words."""
    network, data = lesson.network, lesson.data
    count = network.sample.size * (2 if data.categories else 1)  # the pad
    typed = [*network.weights, *network.fixed, network.rate]
    count += sum(_tests(block.shape) for block in (*typed, *(() if lesson.schedule.steps else network.dice)))
    for samples in filter(None, (samples_held, len(data.held_out or ()))):
        if data.categories:
            count += samples * (network.sample.size + len(data.categories))
        else:
            shape = network.sample.shape
            count += _tests((*shape, samples) if len(shape) == 3 else (samples, *shape))
        count += (
            2 * samples * network.answer.size if network.labelled else _tests((samples, network.answer.size))
        )
    return count


def _tests(shape: Shape) -> int:
    """A large area is tested a tile at a time, with a tile or more for each picture, and then within one."""
    size, width = math.prod(shape), math.prod(shape[1:2])
    return size if size <= ONE_BY_ONE else math.prod(shape[2:]) + 4 * math.isqrt(size) + width


def _on_pages(lesson: Lesson, sections: Sections) -> Iterator[Block]:
    """Each block, once for each time that it is shown as formulas."""
    network, trains, drawn = lesson.network, bool(lesson.schedule.steps), _drawn(lesson, sections)
    for section in (*sections.forward, *sections.deltas, *sections.gradients, *sections.onward):
        typed = () if trains or section not in sections.forward else (*network.weights, *network.dice)
        if section not in drawn:  # at most, its blocks and weights stand once in a hidden column
            given = (each for stage in section.stages for each in (*stage.weights, *stage.dice))
            blocks = [*section.blocks, *given]
        elif section.is_over_time:
            blocks = list(
                {each for block in section.blocks for each in (block, *operands(block.expr or block))}
            )
        else:
            blocks = shown(section.blocks)
        yield from (block for block in blocks if block not in typed)
    yield from (network.sample, network.x, network.answer, network.target) if network.scaling else ()
    yield from [network.output] * 7 + network.scores * 3  # on many a page
    on_the_pad = () if network.sample.is_sequence else network.stages
    yield from (stage.output for stage in on_the_pad if not stage.output.is_copy)
    yield from [network.sample] * 2 * (network.sample.size <= _EXAMPLE_CELLS)
    if lesson.train:
        yield from (network.x, network.chain[0].back)  # what it looked at
        yield from _for_reasons(network)
        for weight, working in network.optimizer.working.items():
            yield from (weight, *working.values(), weight, network.rate)
        yield from network.frozen * 2
    if trains:
        # On the Check sheet: the differences, and perhaps the weights at the start and at the end.
        yield from network.weights * (3 if cells(network.weights) <= CHECK_DRAWS else 1)
        first = network.weighted[0]
        yield from list(first.weights) * 3  # what it learnt
        if first.output.is_picture:
            yield from (first.input, first.output, *_changed(first.output, network.weights[0]))
            if first.input.size <= SMALL_PICTURE and network.output.size <= 2:  # on a second sample
                yield from _changed(first.output, network.weights[0])
            last = network.weighted[-1]
            yield from list(last.weights) * 3 * (last.input.size <= VOTES)
    if network.means and "batch" not in lesson.sheets.omit:
        yield from [network.output, network.loss, *network.averaged] * lesson.schedule.batch_size
    yield from network.means.values()


def _changed(target: Block, source: Block) -> list[Block]:
    """On the way from the one to the other."""
    return list(what_if(target, {source: replace(source)}))


def _for_reasons(network: Network) -> Iterator[Block]:
    """The sheets that say why a rule holds, which only small networks get."""
    if (raised := network.scoring.delta.of) and raised.size <= FEW_OUTPUTS and not raised.is_sequence:
        yield from _changed(network.loss, raised) * _SMALL_NUDGES
    if network.x.size <= SMALL_PICTURE and network.weights[0].shape[:3] == (2, 2, 1):
        yield from (network.weights[0], *[network.x] * FEW_STOPS)
    rippling = _changed(network.loss, network.weights[0])
    outputs = [stage.result for stage in network.chain if stage.result in rippling and not stage.only_copies]
    if cells([network.weights[0], *outputs]) <= RIPPLE_CELLS and not network.sample.is_sequence:
        yield from (*rippling, network.weights[0], *outputs * 2)


def _for_examples(lesson: Lesson, sections: Sections) -> int:
    """The nudges' sums, and the search for each spotlight's example."""
    drawn = _drawn(lesson, sections)
    searched = [
        as_one_table(section.stages[0], section.lit)
        for section in drawn
        if section not in sections.forward or not section.lit.is_copy
    ]
    look = [sections.input] if sections.input and "look" not in lesson.sheets.omit else []
    nudges = [nudge for section in (*drawn, *look) for nudge in section.nudges]
    count = sum(2 * min(nudge.slope.size, CANDIDATES) for nudge in nudges if nudge.contrast)
    count += cells(
        nudge.slope for nudge in nudges if nudge.slope.axes[-1:] and nudge.slope.axes[-1].kind == "time"
    )
    known = list(lesson.network.blocks.values())
    if lesson.train:
        searched += [lesson.network.chain[0].back, lesson.network.gradients[lesson.network.weights[0]]]
        count += 2 * min(max(cells(stage.weights) for stage in lesson.network.weighted), CANDIDATES)
    for block in dict.fromkeys(searched):
        stage = lesson.network.stage_of(block)
        clear = stage and block.size <= CANDIDATES and stage.layer.clear_cells(stage, block)
        own = needed([Block("merit", "forward", block.axes, strength(block) * (clear or 1))], known)
        count += 2 * min(block.size, CANDIDATES) + cells(own[:-1])
        count += TRIALS * trial_cost(lesson.network, block) if lesson.train else 0
    return count + cells(nudged_blocks(lesson.network, nudges)) + sum(cells(nudge.twins) for nudge in nudges)
