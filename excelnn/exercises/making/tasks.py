"""What can be asked of a network: which block to work out, from which others, and how that goes wrong."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from excelnn.exercises.making.step import Numbers
from excelnn.maths.blocks import Block, Expr, axes, call, const
from excelnn.maths.layers import Activated, AveragePool, Conv2D, Dense, GlobalAveragePool, MaxPool, Pool
from excelnn.maths.network import Network, Stage

StandIns = Mapping[Block, Expr]
CellFilter = Callable[[Numbers], Any]  # a mask over the target

FEW = 4  # entries of a list that is shown whole
_MOST_TERMS = 16  # of a maximum or an average, which cannot be shown in part


@dataclass(frozen=True, eq=False)
class Task:
    kind: str  # names its title in the wording
    stage: Stage
    target: Block
    shown: tuple[tuple[str, Block], ...]  # the operands, each after its operator
    rule: str  # a key of the wording
    sign: str = "="  # before the result
    details: Mapping[str, object] = field(default_factory=dict)  # of the rule
    mistakes: tuple[tuple[str, StandIns], ...] = ()  # each is the same expression with other operands
    stand_ins: StandIns = field(default_factory=dict)
    only: CellFilter | None = None
    prefer: CellFilter | None = None  # cells that a later question can carry on from
    called: Mapping[Block, Block] = field(default_factory=dict)  # blocks that go by another's name here
    # It picks one of the numbers shown. None of them may be an earlier answer, or copying would earn a mark.
    picks: bool = False


def tasks(network: Network) -> list[Task]:
    """In the order of the step."""
    stages = network.stages
    found: list[Task] = []
    for stage, following in zip(stages, [*stages[1:], None], strict=True):
        found += _forward(network, stage, following)
    if not network.train:
        return found
    found += _error(network)
    first = next(at for at, stage in enumerate(stages) if stage.parts.weights)
    for stage in reversed(stages[first:]):
        found += _through_activation(stage, stages)
        if stage is not stages[first]:
            found += _back(stage)
    weighted = [stage for stage in reversed(stages) if stage.parts.weights]
    return [*found, *map(_gradient, weighted), *(_update(network, stage) for stage in weighted)]


def _forward(network: Network, stage: Stage, following: Stage | None) -> Iterator[Task]:
    layer, parts = stage.layer, stage.parts
    x, z, rule = parts.blocks.get("padded", parts.input), parts["z"], f"equation.layer.{layer.type}"
    if isinstance(layer, Conv2D | Dense):
        convolves = isinstance(layer, Conv2D)
        mistakes: list[tuple[str, StandIns]] = []
        if "bias" in parts:
            mistakes.append(("bias_forgotten", {parts["bias"]: const(0)}))
        if isinstance(layer, Conv2D) and 1 < max(layer.kernel_size) <= 3:  # larger ones are shown in part
            kernel, (height, width) = parts["kernel"], layer.kernel_size
            row, column, *rest = axes(kernel.shape)
            mistakes.append(
                ("kernel_flipped", {kernel: kernel.at(height - 1 - row, width - 1 - column, *rest)})
            )
        shown = (("", x), *zip("⊛+" if convolves else "×+", parts.weights, strict=False))
        yield Task(
            "convolution" if convolves else "dense",
            stage,
            z,
            shown,
            rule,
            mistakes=tuple(mistakes),
            prefer=_going_on(network, stage, following),
        )
    elif isinstance(layer, Pool | GlobalAveragePool) and 1 < layer.terms(x.shape) <= _MOST_TERMS:
        yield Task("pooling", stage, z, (("", x),), rule, "→", picks=isinstance(layer, MaxPool))
    if isinstance(layer, Activated):
        yield from _activation(network, stage, layer, following)


def _going_on(network: Network, stage: Stage, following: Stage | None) -> CellFilter:
    """The cells of a layer's result that reach the next question."""
    output = stage.parts.output
    if not following:
        return lambda numbers: numbers[network.target] != 0 if network.train and output.size > FEW else True
    won = following.parts.blocks.get("won", output)
    return lambda numbers: numbers[won] * numbers[output] != 0


def _activation(network: Network, stage: Stage, layer: Activated, following: Stage | None) -> Iterator[Task]:
    parts, name = stage.parts, layer.activation
    z = parts["z"]
    if name == "softmax" and len(z.shape) == 1:
        total = () if z.size <= FEW else (("", parts["total"]),)
        yield Task(
            "softmax",
            stage,
            parts["a"],
            (("", z), *total),
            "exercise.rule.softmax",
            "→",
            stand_ins={parts["top"]: const(0)},
            only=_right_class(network) if network.train and not following else None,
        )
    elif name in ("sigmoid", "tanh", "leaky_relu"):
        rule = "exercise.rule.leaky_relu" if name == "leaky_relu" else f"equation.activation.{name}"
        details = {"slope": layer.negative_slope}
        prefer = _going_on(network, stage, following)
        yield Task("activation", stage, parts["a"], (("", z),), rule, "→", details, prefer=prefer)


def _right_class(network: Network) -> CellFilter:
    return lambda numbers: numbers[network.target] == 1


def _error(network: Network) -> Iterator[Task]:
    stage, loss, output, target = network.stages[-1], network.model.loss, network.output, network.target
    parts, rule = stage.parts, f"equation.loss.{loss}"
    both = (("", output), ("", target))
    # The workbook takes a cross-entropy from the scores. Here the scores stand in that give the chance shown.
    if loss == "cross_entropy":
        scores = {parts["z"]: call("LN", output), parts["total"]: const(1), parts["top"]: const(0)}
        task = Task(
            "loss", stage, network.penalty, both[:1], "exercise.rule.cross_entropy", "→", stand_ins=scores
        )
        yield replace(task, only=_right_class(network), called={network.penalty: network.loss})
    elif loss == "mse" and output.size <= FEW:
        yield Task("loss", stage, network.loss, both, rule, "→")
    elif output.size == 1:
        yield Task(
            "loss",
            stage,
            network.loss,
            both,
            rule,
            "→",
            stand_ins={parts["z"]: call("LN", output / (1 - output))},
        )
    exact = loss == "cross_entropy" or (loss != "mse" and output.size == 1)
    yield Task(
        "delta",
        stage,
        parts.blocks.get("error", parts["delta"]),
        (("", output), ("−", target)),
        f"equation.delta.{'cross_entropy' if exact else loss}",
        "=" if exact else "→",
        {} if exact else {"outputs": output.size},
        mistakes=(("delta_reversed", {output: target, target: output}),),
    )


def _through_activation(stage: Stage, stages: list[Stage]) -> Iterator[Task]:
    layer, parts = stage.layer, stage.parts
    if (
        not isinstance(layer, Activated)
        or "slope" not in parts
        or (stage is stages[-1] and "error" not in parts)
    ):
        return
    arriving = parts["error"] if stage is stages[-1] else stages[stages.index(stage) + 1].parts["back"]
    all_open = {parts["slope"]: const(1)}
    if layer.activation != "relu":
        leaky = layer.activation == "leaky_relu"
        yield Task(
            "slope",
            stage,
            parts["delta"],
            (("", arriving), ("", parts["z" if leaky else "a"])),
            "exercise.rule.leaky_slope" if leaky else f"equation.slope.{layer.activation}",
            "→",
            {"slope": layer.negative_slope},
            mistakes=(("slope_ignored", all_open),),
        )
        return
    # One cell behind a gate is 0 or a copy, so the question is a sum over several gates.
    gated, rule = (("", arriving), ("", parts["z"])), f"exercise.rule.gate_{layer.type}"
    ignored = (("gate_ignored", all_open),)

    def stops_a_delta(numbers: Numbers) -> Any:
        return ((numbers[arriving] != 0) & (numbers[parts["slope"]] == 0)).any((0, 1))

    if isinstance(layer, Conv2D) and "bias" in parts:
        yield Task(
            "gate", stage, parts["bias_gradient"], gated, rule, "→", mistakes=ignored, only=stops_a_delta
        )
    elif isinstance(layer, Dense):
        shown = (("", parts["kernel"]), ("×", arriving), gated[1])
        yield Task("gate", stage, parts["back"], shown, rule, "→", mistakes=ignored)


def _back(stage: Stage) -> Iterator[Task]:
    layer, parts = stage.layer, stage.parts
    x, delta, back = parts.input, parts["delta"], parts["back"]

    def alive(numbers: Numbers) -> Any:
        return numbers[x] != 0

    if isinstance(layer, Dense):
        shown = (("", parts["kernel"]), ("×", delta))
        yield Task("back", stage, back, shown, "exercise.rule.back_dense", prefer=alive)
    elif isinstance(layer, Conv2D):
        shown = (("", parts.blocks.get("spread", delta)), ("⊛", parts["turned"]))
        yield Task("back", stage, back, shown, "equation.back.conv2d", prefer=alive)
    elif isinstance(layer, MaxPool) and _tiles(layer) and 1 < (count := layer.terms(x.shape)) <= 9:
        others = tuple(("wrong_pool_cell", {parts["winner"]: const(at + 1)}) for at in range(count))
        shown, rule = (("", x), ("", delta)), "exercise.rule.back_max_pool"
        yield Task("unpooling", stage, back, shown, rule, "→", mistakes=others, picks=True)
    elif isinstance(layer, GlobalAveragePool) or (isinstance(layer, AveragePool) and _tiles(layer)):
        details = {"count": layer.terms(x.shape)}
        yield Task("unpooling", stage, back, (("", delta),), "exercise.rule.back_average", "→", details)


def _tiles(pool: Pool) -> bool:
    """Whether each cell is in one whole window at most."""
    strides = pool.strides or pool.pool_size
    return pool.padding == "valid" and all(
        step >= size for step, size in zip(strides, pool.pool_size, strict=True)
    )


def _gradient(stage: Stage) -> Task:
    parts = stage.parts
    x, delta = parts.blocks.get("padded", parts.input), parts.blocks.get("spread", parts["delta"])
    shown = (("", x), ("⊛" if isinstance(stage.layer, Conv2D) else "×", delta))
    return Task(
        "gradient", stage, parts["kernel_gradient"], shown, f"exercise.rule.gradient_{stage.layer.type}"
    )


def _update(network: Network, stage: Stage) -> Task:
    parts, rate = stage.parts, network.rate
    shown = (("", parts["kernel"]), ("−", rate), ("×", parts["kernel_gradient"]))
    mistakes = (("update_added", {rate: -rate}), ("rate_forgotten", {rate: const(1)}))
    return Task("update", stage, parts["kernel_new"], shown, "exercise.rule.update", mistakes=mistakes)
