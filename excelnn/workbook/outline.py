"""Which sheets a lesson gets, in teaching order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from excelnn.layout.equation import rule
from excelnn.layout.fit import Body
from excelnn.layout.working import equations
from excelnn.maths.axes import spell
from excelnn.maths.blocks import Block, needed
from excelnn.maths.stage import Stage
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages import (
    batch,
    check,
    data,
    diagram,
    follow,
    held_out,
    layer,
    pad,
    regions,
    training,
    update,
    verdict,
)

# How much wider than high a page's cells may be, and how high, in pixels.
CellShape = tuple[float, int]
PICTURES: CellShape = (1.3, 80)
MIXED: CellShape = (1.7, 80)
LISTS: CellShape = (2.0, 88)
TABLE: CellShape = (2.6, 88)
TEXT: CellShape = (1.0, 37)  # many narrow columns, to share the width out freely


@dataclass(frozen=True)
class Chapter:
    topic: str  # its wording is under layer.TOPIC or page.TOPIC
    group: str  # its line of the map on the first sheet
    role: str
    body: Body
    cells: CellShape = LISTS
    stages: Sequence[Stage] = ()
    stops: Sequence[str] = ()  # on the route, besides its stages
    equations: Sequence[str] = ()
    keras: Sequence[str] = ()
    notes: Sequence[str] = ()  # keys of the teacher's own notes
    detail: str = ""


def chapters(book: LessonBook) -> list[Chapter]:
    unshown = _Unshown(block for block in book.network.blocks.values() if block.role in ("input", "forward"))
    backward = _backward(book, unshown) if book.lesson.train else ()
    return [*_inputs(book), *_forward(book), *backward, *_explore(book, unshown)]


def _input_cells(book: LessonBook) -> CellShape:
    return PICTURES if book.names.pictures else LISTS


def _inputs(book: LessonBook) -> Iterator[Chapter]:
    network, pictures = book.network, book.names.pictures
    chapter = partial(Chapter, group="forward", role="input", stops=["input"])
    yield chapter(
        "pictures" if pictures else "table",
        body=partial(data.training_samples, book),
        cells=PICTURES if pictures else TABLE,
        keras=[f"Input(shape={network.model.input})"],
        notes=["data"],
        detail=f"x: {spell(network.model.input)}",
    )
    if network.scaling:
        yield chapter(
            "scaling",
            body=partial(data.scaling, book),
            cells=_input_cells(book),
            equations=[book.words("equation.scaling")] * bool(network.input_scaling)
            + [book.words("equation.target_scaling")] * bool(network.target_scaling),
            detail="x → x′" if network.input_scaling else "y",
        )
    if diagram.suits_a_diagram(network):
        yield Chapter(
            "diagram",
            "forward",
            "forward",
            partial(diagram.diagram, book),
            TEXT,
            detail=" → ".join(map(spell, network.model.shapes)),
        )


class _Unshown:
    """Hands out each block once, to the first sheet that needs it."""

    def __init__(self, shown: Iterable[Block]) -> None:
        self._shown = set(shown)

    def for_(self, *targets: Block) -> list[Block]:
        blocks = [block for block in needed(targets, self._shown) if block.expr]
        self._shown.update(blocks)
        return blocks


def _rules(book: LessonBook, blocks: Sequence[Block]) -> list[str]:
    return [rule(equation.result, book.names) for equation in equations(blocks)]


def _shape(stage: Stage) -> CellShape:
    return PICTURES if stage.input.is_picture else LISTS


def _grouped(stages: Sequence[Stage]) -> list[list[Stage]]:
    """A layer that does no arithmetic shares the sheet of the one before."""
    groups: list[list[Stage]] = []
    for stage in stages:
        if not groups or not stage.only_copies:
            groups.append([])
        groups[-1].append(stage)
    return groups


def _forward(book: LessonBook) -> Iterator[Chapter]:
    network, unshown = book.network, _Unshown([book.network.x])
    scored = bool(network.model.loss) and book.lesson.data.samples.y is not None
    judged = scored or network.classifies or bool(network.target_scaling)
    loss = [rule(network.loss, book.names)] if scored else []
    loss_code = [f"loss={network.scoring.keras}()"] if scored else []
    merged = False
    for stages in _grouped(network.stages):
        head, last = stages[0], network.output is stages[-1].output
        merged = judged and last and not head.input.is_picture and bool(head.weights)
        chances = verdict.chances(network) if judged and last else []
        blocks = unshown.for_(stages[-1].result if chances else stages[-1].output)
        blocks += unshown.for_(
            *(
                each
                for stage in stages
                for each in stage.forward
                if isinstance(each, Block) and each not in chances
            )
        )
        yield Chapter(
            "output" if merged else f"{head.layer.type}.forward",
            "forward",
            "forward",
            partial(layer.forward, book, head, blocks, merged),
            _shape(head),
            stages,
            ["loss"] * merged,
            [*_rules(book, blocks), *(_rules(book, chances) + loss) * merged],
            [*(stage.layer.keras(stage).text for stage in stages), *loss_code * merged],
            [*(stage.layer.name for stage in stages), *["output"] * merged],
            " → ".join(spell(block.shape) for block in (head.input, *(stage.output for stage in stages))),
        )
    if judged and not merged:
        body = partial(verdict.verdict, book)
        yield Chapter(
            "verdict",
            "forward",
            "forward",
            body,
            stops=["loss"],
            equations=loss,
            keras=loss_code,
            notes=["output"],
        )


def _backward(book: LessonBook, unshown: _Unshown) -> Iterator[Chapter]:
    network, train, words = book.network, book.lesson.train, book.words
    assert train
    fit = [train.keras() if book.trains else "model.train_on_batch(x, y)"]
    chapter = partial(Chapter, group="backward", role="delta", keras=fit)
    deltas = [stage.deltas[stage.result] for stage in network.way_back]
    blocks = unshown.for_(network.scoring.delta, deltas[0])
    body = partial(layer.rule_one, book, blocks)
    yield chapter(
        "backward",
        body=body,
        stops=["loss"],
        equations=_rules(book, blocks),
        notes=["backward"],
        detail=words("rule.first"),
    )
    trains = set(needed(network.gradients.values()))
    for stages in _grouped([stage for stage in network.way_back if stage.back in trains]):
        following = deltas[network.way_back.index(stages[-1]) + 1 :][:1]
        blocks = unshown.for_(stages[-1].back, *following)
        yield chapter(
            f"{stages[0].layer.type}.backward",
            body=partial(layer.backward, stages[0], blocks),
            cells=_shape(stages[0]),
            stages=stages,
            equations=_rules(book, blocks),
            detail=words("rule.second"),
        )
    own = {
        stage: unshown.for_(*map(stage.deltas.__getitem__, stage.weights))
        for stage in network.stages
        if stage.weights
    }
    rules = _rules(book, [block for blocks in own.values() for block in blocks])
    body = partial(layer.gradients, book, own)
    yield chapter(
        "gradients",
        body=body,
        cells=MIXED,
        stages=list(own),
        equations=rules,
        notes=["gradients"],
        detail=words("rule.third"),
    )
    if network.means:
        body = partial(batch.batch, book)
        yield chapter(
            "batch",
            body=body,
            cells=MIXED,
            stops=["update"],
            equations=[words("equation.batch")],
            detail="Σ dW ÷ n",
            notes=["batch"],
        )
    yield chapter(
        "update",
        role="weight",
        body=partial(update.update, book),
        stops=["update"],
        equations=[words(f"optimizer.{train.method}.rule")],
        keras=[f"model.compile(optimizer={network.optimizer.keras()})"],
        notes=["update"],
        detail="W + ΔW",
    )


def _explore(book: LessonBook, unshown: _Unshown) -> Iterator[Chapter]:
    lesson, train = book.lesson, book.lesson.train

    def chapter(
        topic: str,
        body: Body,
        cells: CellShape = LISTS,
        keras: Sequence[str] = (),
        equations: Sequence[str] = (),
    ) -> Chapter:
        return Chapter(
            topic,
            "explore",
            "input",
            body,
            cells,
            keras=keras,
            equations=[book.words(f"equation.{key}") for key in equations],
            notes=[topic],
        )

    if train and book.trains:
        yield chapter("training", partial(training.training, book), (1.3, 60), [train.keras()])
    if book.scored:
        yield chapter(book.scored, partial(held_out.held_out, book), keras=["model.evaluate(x_test, y_test)"])
    if lesson.data.held_out:
        yield chapter(
            "held_out_data",
            partial(data.held_out_samples, book),
            PICTURES if book.names.pictures else TABLE,
        )
    code = ["model.get_weights()" if book.trains else "model.predict(x)"]
    yield chapter("check", partial(check.check, book), LISTS, code, ["nudge"] if train else [])
    if book.network.model.input == (2,) and train:
        yield chapter("map", partial(regions.regions, book), (1.0, 56), ["model.predict(points)"])
    yield chapter("pad", partial(pad.pad, book), _input_cells(book), ["model.predict(x_new)"])
    if train:
        yield chapter("follow", partial(follow.follow, book), TEXT, equations=["tangent"])
        yield chapter(
            "look",
            partial(layer.looked_at, book, unshown.for_(book.network.chain[0].back)),
            _input_cells(book),
            equations=["look"],
        )
