"""Which sheets a lesson gets, in teaching order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from excelnn.layout.fit import Body
from excelnn.maths.keras_lines import fit_line, layer_line, loss_line, optimizer_line
from excelnn.maths.layers import Activated, Dense, spell
from excelnn.maths.network import Stage
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages import (
    backward,
    batch,
    check,
    data,
    diagram,
    follow,
    forward,
    gradients,
    held_out,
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
    topic: str  # its wording is under page.TOPIC
    group: str  # its line of the map on the first sheet
    role: str
    body: Body
    cells: CellShape = LISTS
    stages: Sequence[Stage] = ()
    stops: Sequence[str] = ()  # on the route, besides its stages
    equations: Sequence[str] = ()  # keys under `equation`
    keras: Sequence[str] = ()
    notes: Sequence[str] = ()  # keys of the teacher's own notes
    detail: str = ""


def chapters(book: LessonBook) -> list[Chapter]:
    return [
        *_inputs(book),
        *_forward(book),
        *(_backward(book) if book.lesson.train else ()),
        *_explore(book),
    ]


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
            equations=["scaling"] * bool(network.input_scaling)
            + ["target_scaling"] * bool(network.target_scaling),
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


def _activations(stages: Sequence[Stage], kind: str) -> list[str]:
    layers = [stage.layer for stage in stages]
    return [
        f"{kind}.{layer.activation}"
        for layer in layers
        if isinstance(layer, Activated) and layer.activation != "linear"
    ]


def _forward(book: LessonBook) -> Iterator[Chapter]:
    network = book.network
    groups: list[list[Stage]] = []
    for stage in network.stages:
        if groups and forward.is_plain(stage):
            groups[-1].append(stage)
        else:
            groups.append([stage])
    scored = bool(network.model.loss) and book.lesson.data.samples.y is not None
    judged = scored or network.classifies or bool(network.target_scaling)
    loss, loss_code = (
        ([f"loss.{network.model.loss}"], [f"loss={loss_line(network.model)}"]) if scored else ([], [])
    )
    for stages in groups:
        head = stages[0]
        last = judged and stages is groups[-1] and isinstance(head.layer, Dense)
        shapes = [head.parts.input, *(stage.parts.output for stage in stages)]
        yield Chapter(
            "output" if last else head.layer.type,
            "forward",
            "forward",
            partial(forward.layers, book, stages, with_verdict=last),
            PICTURES if len(head.parts.input.shape) == 3 else LISTS,
            stages,
            ["loss"] * last,
            [f"layer.{head.layer.type}", *_activations(stages, "activation"), *loss * last],
            [*(layer_line(stage.layer) for stage in stages), *loss_code * last],
            [*(stage.layer.name for stage in stages), *["output"] * last],
            " → ".join(spell(block.shape) for block in shapes),
        )
    if judged and not isinstance(groups[-1][0].layer, Dense):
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


def _backward(book: LessonBook) -> Iterator[Chapter]:
    network, train = book.network, book.lesson.train
    assert train
    fit = [fit_line(train) if book.trains else "model.train_on_batch(x, y)"]
    chapter = partial(Chapter, group="backward", role="delta")

    def rule_two(leg: Sequence[Stage]) -> list[str]:
        before = [network.stages[network.stages.index(stage) - 1] for stage in leg]
        return [f"back.{stage.layer.type}" for stage in leg[:1]] + _activations(before, "slope")

    legs = backward.legs(network.stages[backward.first_with_weights(network) + 1 :])
    first = legs.pop(0) if legs and isinstance(legs[0][0].layer, Dense) else []
    last_slope = _activations(network.stages[-1:], "slope") if network.model.loss == "mse" else []
    yield chapter(
        "backward",
        body=partial(backward.rule_one, book, first),
        cells=MIXED,
        stages=first,
        stops=["loss"],
        equations=[f"delta.{network.model.loss}", *last_slope, *rule_two(first)],
        keras=fit,
        notes=["backward"],
        detail=book.words("rule.first_two" if first else "rule.first"),
    )
    for leg in legs:
        yield chapter(
            f"back_{leg[0].layer.type}" if not forward.is_plain(leg[0]) else "back_plain",
            body=partial(backward.rule_two, book, leg),
            cells=PICTURES if len(leg[0].parts.input.shape) == 3 else LISTS,
            stages=leg,
            equations=rule_two(leg),
            keras=fit,
            detail=book.words("rule.second"),
        )
    weighted = [stage for stage in network.stages if stage.parts.weights]
    kinds = list(dict.fromkeys(f"gradient.{stage.layer.type}" for stage in weighted))
    body = partial(gradients.gradients, book)
    yield chapter(
        "gradients",
        body=body,
        cells=MIXED,
        stages=weighted,
        equations=kinds,
        keras=fit,
        notes=["gradients"],
        detail=book.words("rule.third"),
    )
    if network.means:
        yield chapter(
            "batch",
            body=partial(batch.batch, book),
            cells=MIXED,
            stops=["update"],
            equations=["batch"],
            detail="Σ dW ÷ n",
            keras=fit,
            notes=["batch"],
        )
    code = [f"model.compile(optimizer={optimizer_line(train)})"]
    yield chapter(
        "update",
        role="weight",
        body=partial(update.update, book),
        stops=["update"],
        equations=[f"update.{train.method}"],
        keras=code,
        notes=["update"],
        detail="W + ΔW",
    )


def _explore(book: LessonBook) -> Iterator[Chapter]:
    lesson, train = book.lesson, book.lesson.train

    def chapter(
        topic: str,
        body: Body,
        cells: CellShape = LISTS,
        keras: Sequence[str] = (),
        equations: Sequence[str] = (),
    ) -> Chapter:
        return Chapter(
            topic, "explore", "input", body, cells, keras=keras, equations=equations, notes=[topic]
        )

    if train and book.trains:
        yield chapter("training", partial(training.training, book), (1.3, 60), [fit_line(train)])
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
        yield chapter("look", partial(backward.looked_at, book), _input_cells(book), equations=["look"])
