"""Rule 3: a weight's gradient is its input times its delta."""

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.figures import Figure
from excelnn.layout.kit import Kit
from excelnn.layout.spotlight import spotlight
from excelnn.maths.parts import Parts
from excelnn.workbook.pages.forward import Items, crossing, with_names
from excelnn.workbook.scene import Scene


def gradients(scene: Scene, kit: Kit) -> Box:
    weighted = [stage.parts for stage in scene.network.stages if stage.parts.weights]
    lights = [spotlight(kit, parts["kernel_gradient"], parts.owner) for parts in weighted]
    sections = [
        (_dense if len(parts["kernel"].shape) == 2 else _convolution)(kit, parts) for parts in weighted
    ]
    if len(weighted) > 2:
        return above(
            *(box for pair in zip(lights, sections, strict=True) for box in pair), gap=10, centred=True
        )
    headed = [kit.headed(parts.owner, section) for parts, section in zip(weighted, sections, strict=True)]
    return above(above(*lights, gap=3), kit.flow(*headed), gap=8, centred=True)


def _convolution(kit: Kit, parts: Parts) -> Box:
    delta = parts.blocks.get("spread", parts["delta"])
    lane = max(delta.shape[0], parts["kernel"].shape[0])
    items: Items = [Figure(kit, parts.blocks.get("padded", parts.input)).box()]
    items += [
        "⊛",
        Figure(kit, delta, lane=lane).box(),
        "=",
        Figure(kit, parts["kernel_gradient"], lane=lane).box(),
    ]
    if "bias" in parts:
        items += ["", Figure(kit, parts["bias_gradient"], lane=lane).box()]
    return kit.line(*items)


def _dense(kit: Kit, parts: Parts) -> Box:
    matrix = Figure(kit, parts["kernel_gradient"]).box(heads=kit.names.entries(parts["z"]))
    table = crossing(with_names(kit, parts.input, matrix, "→"), matrix, [], over=Figure(kit, parts["delta"]))
    if "bias" not in parts:
        return table
    return beside(
        table,
        above(
            space([kit.cell_height]),
            Figure(kit, parts["bias_gradient"]).box(rows=kit.names.entries(parts["z"]), heads=()),
        ),
        gap=1,
    )
