"""The forward pass, a page for each layer that does arithmetic."""

from collections.abc import Sequence

from excelnn.layout.boxes import Box, above, beside, shifted
from excelnn.layout.figures import Figure
from excelnn.layout.kit import Kit
from excelnn.layout.spotlight import spotlight
from excelnn.maths.blocks import Block
from excelnn.maths.layers import Conv2D, Dense, Weighted
from excelnn.maths.network import Stage
from excelnn.maths.parts import Parts
from excelnn.workbook.pages.verdict import softmax_line, verdict
from excelnn.workbook.scene import Scene

Items = list[Box | str]
_LONG_LIST = 16
_FEW_PRODUCTS = 24  # few enough to show each input's contribution


def is_plain(stage: Stage) -> bool:
    """Such a layer shares the page of its neighbour."""
    return stage.layer.type in ("flatten", "activation")


def layers(scene: Scene, stages: Sequence[Stage], kit: Kit, *, with_verdict: bool = False) -> Box:
    """The first stage, and the plain ones that follow it."""
    head, *rest = stages
    parts = head.parts
    extras: Items = []
    if isinstance(head.layer, Dense):
        items = _dense(scene, kit, parts)
    elif isinstance(head.layer, Conv2D):
        items = _convolution(scene, kit, parts)
    else:
        lane = parts.input.shape[0] if len(parts["z"].shape) == 3 else 0
        items = [
            Figure(kit, parts.input).named(),
            "→",
            Figure(kit, parts["z"], lane=lane).named(),
            *_activated(kit, parts),
        ]
        for part in ("winner", "won") if "winner" in parts else ():
            extras += ["", Figure(kit, parts[part], lane=lane).box()]
    for stage in rest:
        items += ["→", Figure(kit, stage.parts["z"]).named(), *_activated(kit, stage.parts)]

    sections = [kit.line(*items, *extras)]
    if scene.trains and isinstance(head.layer, Weighted):
        sections.append(_starting_weights(scene, kit, parts))
    last = scene.network.stages[-1]
    sections += [
        softmax_line(scene, kit, each.parts) for each in stages if "power" in each.parts and each is not last
    ]
    if with_verdict:
        # Under a long table of weights, nobody would find the answer.
        sections.insert(0 if parts.input.size > _LONG_LIST else len(sections), verdict(scene, kit))
    body = kit.flow(*sections)
    return body if is_plain(head) else above(spotlight(kit, parts["z"]), body, gap=10, centred=True)


def _activated(kit: Kit, parts: Parts, lane: int = 0) -> Items:
    return ["→", Figure(kit, parts["a"], lane=lane).box()] if "slope" in parts else []


def _lane(parts: Parts) -> int:
    return max(parts["z"].shape[0], parts["kernel"].shape[0])


def _convolution(scene: Scene, kit: Kit, parts: Parts) -> Items:
    lane = _lane(parts)
    items: Items = [Figure(kit, parts.blocks.get("padded", parts.input)).box()]
    for sign, weight in zip("⊛+", parts.weights, strict=False):
        items += [sign, scene.weight(kit, weight).but(lane=lane).box()]
    return [*items, "=", Figure(kit, parts["z"], lane=lane).box(), *_activated(kit, parts, lane)]


def crossing(left: Box, matrix: Box, under: Sequence[tuple[Figure, str]], over: Figure | None = None) -> Box:
    """A table with lists that run across it, so that each number stands in line with its own column."""
    strips = [*([(over, "")] if over else []), *under]
    lead = max([left.width, *(figure.strip(0, sign).width - figure.block.size for figure, sign in strips)])
    boxes = [figure.strip(lead, sign) for figure, sign in strips]
    boxes.insert(bool(over), beside(shifted(left, lead - left.width), matrix))
    return above(*boxes)


def with_names(kit: Kit, column: Block, matrix: Box, sign: str) -> Box:
    """A list to the left of a table whose rows it matches."""
    figure = Figure(kit, column).box(rows=kit.names.entries(column), heads=())
    return beside(figure, kit.operator(sign, matrix))


def _dense(scene: Scene, kit: Kit, parts: Parts) -> Items:
    units, kernel = kit.names.entries(parts["z"]), parts["kernel"]
    matrix = scene.weight(kit, kernel).box(heads=units)
    left = with_names(kit, parts.input, matrix, "×")
    if kernel.size <= _FEW_PRODUCTS and "power" not in parts:
        left = beside(left, matrix, kit.operator("=", matrix))
        places, short = Figure(kit, parts["z"]).precision
        matrix = Figure(kit, parts["products"], places=None if short else places).box(heads=units)
    strips = [(scene.weight(kit, parts["bias"]), "+")] if "bias" in parts else []
    strips += [(Figure(kit, parts["z"]), "=")] + (
        [(Figure(kit, parts["a"]), "→")] if "slope" in parts else []
    )
    return [crossing(left, matrix, strips)]


def _starting_weights(scene: Scene, kit: Kit, parts: Parts) -> Box:
    kernel, *bias = (scene.starting_weight(kit, weight) for weight in parts.weights)
    if len(kernel.block.shape) == 4:
        return kit.flow(*(figure.but(lane=_lane(parts)).box() for figure in (kernel, *bias)))
    matrix = kernel.box(heads=kit.names.entries(parts["z"]))
    return above(
        matrix,
        *(
            above(
                each.but(flat=True).cells(),
                kit.caption("typed", each.caption or "", matrix.width, [kit.cell_height]),
                centred=True,
            )
            for each in bias
        ),
        centred=True,
    )
