"""Rules 1 and 2: the output's delta, and its way back from layer to layer."""

from collections.abc import Sequence
from functools import partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.figures import Figure
from excelnn.layout.kit import Kit
from excelnn.layout.spotlight import spotlight
from excelnn.layout.theme import PLAIN
from excelnn.maths.blocks import operands
from excelnn.maths.layers import Conv2D, Dense
from excelnn.maths.network import Network, Stage
from excelnn.maths.parts import Parts
from excelnn.workbook.pages.forward import Items, crossing, is_plain
from excelnn.workbook.scene import Scene
from excelnn.xlsx.live import IF, Live, rounded

_SPELLED_OUT = 4  # outputs, few enough for a sentence on each


def legs(stages: Sequence[Stage]) -> list[list[Stage]]:
    """The way back through these stages: each that does arithmetic, with the plain ones before it."""
    found: list[list[Stage]] = []
    for stage in reversed(stages):
        if found and is_plain(stage):
            found[-1].append(stage)
        else:
            found.append([stage])
    return found


def first_with_weights(network: Network) -> int:
    """Training needs deltas as far back as this stage, and no further."""
    return next(at for at, stage in enumerate(network.stages) if stage.parts.weights)


def rule_one(scene: Scene, leg: Sequence[Stage], kit: Kit) -> Box:
    """Rule 1, and beside it the first leg of Rule 2, if there is one."""
    network, last = scene.network, scene.network.stages[-1].parts
    error = last.blocks.get("error", last["delta"])
    exact = network.model.loss == "cross_entropy" or (network.model.loss != "mse" and error.size == 1)
    items: Items = [Figure(kit, network.output).named(), "−", Figure(kit, network.target).box()]
    items += ["=" if exact else "→", Figure(kit, error).box()]
    lines = [kit.line(*items)]
    if "error" in last and "a" in last:
        lines.append(kit.line(Figure(kit, error).named(), *_through_activation(kit, last)))
    if error.size <= _SPELLED_OUT:
        width = max(lines[0].width, kit.across(480))
        readings = [
            kit.cell(partial(_reading, scene, kit, at), PLAIN.but(size=15), kit.rows(52), width)
            for at in range(error.size)
        ]
        lines.append(above(*readings))
    first = kit.headed(scene.words("rule.one"), above(*lines, gap=12))
    if not leg:
        return first
    return _lit(kit, leg, kit.flow(first, kit.headed(scene.words("rule.two"), _leg(scene, kit, leg))))


def _reading(scene: Scene, kit: Kit, at: int) -> Live:
    """One output's error, in words."""
    output, target = (kit.page.cell(block, at) for block in (scene.network.output, scene.network.target))
    low, high, right = (
        scene.say(f"rule.{key}", name=scene.names.outputs[at], output=rounded(output, 3))
        for key in ("too_low", "too_high", "just_right")
    )
    return IF(output < target - 1e-9, low, IF(output > target + 1e-9, high, right))


def rule_two(scene: Scene, leg: Sequence[Stage], kit: Kit) -> Box:
    return _lit(kit, leg, _leg(scene, kit, leg))


def looked_at(scene: Scene, kit: Kit) -> Box:
    """The rest of the way back, which training does not need: to the input itself."""
    network = scene.network
    rest = legs(network.stages[: first_with_weights(network) + 1])
    slopes = network.stages[0].parts["back"]
    # The answer comes first; it is worked out below.
    pair = kit.line(
        Figure(kit, network.x).named(),
        "",
        Figure(
            kit, slopes, scene.words("figure.looked_at"), kit.canvas.values[slopes], scene.at_home(slopes)
        ).named(),
    )
    working = above(*(_leg(scene, kit, leg) for leg in rest), gap=14)
    return kit.flow(
        kit.headed(scene.words("look.result"), pair), kit.headed(scene.words("rule.two"), working)
    )


def _lit(kit: Kit, leg: Sequence[Stage], body: Box) -> Box:
    return (
        body if is_plain(leg[0]) else above(spotlight(kit, leg[0].parts["back"]), body, gap=10, centred=True)
    )


def _leg(scene: Scene, kit: Kit, leg: Sequence[Stage]) -> Box:
    head, stages = leg[0], scene.network.stages
    items = _through_layer(kit, head)
    for stage in leg:
        if stage is not head:
            items += ["→", Figure(kit, stage.parts["back"]).named()]
        if before := stages.index(stage):
            items += _through_activation(kit, stages[before - 1].parts, level=isinstance(stage.layer, Dense))
    return kit.line(*items)


def _through_layer(kit: Kit, stage: Stage) -> Items:
    parts = stage.parts
    delta, back = Figure(kit, parts["delta"]), Figure(kit, parts["back"])
    if isinstance(stage.layer, Dense):
        matrix = Figure(kit, parts["kernel"]).box(heads=kit.names.entries(parts["z"]))
        names = kit.names.entries(back.block)
        left = above(space([*kit.caption_rows, 4]), kit.labels(names))
        if delta.block.size <= _SPELLED_OUT:
            row = delta.but(flat=True).box(heads=kit.names.entries(parts["z"]))
            return [beside(left, matrix), "×", row, "=", back.box(heads=())]
        return [crossing(left, matrix, [(delta, "×")]), "=", back.box(heads=())]
    if isinstance(stage.layer, Conv2D):
        reaching = parts.blocks.get("spread", parts["delta"])
        lane = max(reaching.shape[0], parts["kernel"].shape[0])
        items: Items = [delta.but(lane=lane).box()]
        if "spread" in parts:
            items += ["→", Figure(kit, reaching, lane=lane).box()]
        return [*items, "⊛", Figure(kit, parts["turned"], lane=lane).box(), "=", back.box()]
    lane = back.block.shape[0] if len(delta.block.shape) == 3 else 0
    winners: Items = ["", Figure(kit, parts["winner"], lane=lane).box()] if "winner" in parts else []
    return [delta.but(lane=lane).named(), *winners, "→", back.named()]


def _through_activation(kit: Kit, parts: Parts, *, level: bool = False) -> Items:
    """`level` leaves a row free under each caption, as the dense layer's table to the left does."""

    def show(part: str, caption: str | None = None) -> Box:
        return Figure(kit, parts[part], caption).box(heads=() if level else None)

    if "slope" in parts:
        # The slope is read off z for the ReLUs, and off a for the others.
        source = "a" if parts["a"] in operands(parts["slope"].expr or parts["z"]) else "z"
        caption = kit.words("figure.sets_slope", name=kit.names.caption(parts[source]))
        return ["×", show("slope"), "=", show("delta"), "", show(source, caption)]
    return ["", show("a"), "→", show("shared"), "→", show("delta")] if "a" in parts else []
