"""The update: old weight, change, new weight, and what it did to this sample's loss."""

from excelnn.layout.boxes import Box, above
from excelnn.layout.figures import Figure, decimals
from excelnn.layout.kit import Kit
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.maths.parts import Parts
from excelnn.workbook.long.trials import UPDATED
from excelnn.workbook.pages.forward import Items
from excelnn.workbook.scene import Scene
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, Live

_MEMORY = {"sgd": (), "momentum": ("velocity",), "adam": ("m", "v", "m_new", "v_new")}


def update(scene: Scene, kit: Kit) -> Box:
    weighted = [stage.parts for stage in scene.network.stages if stage.parts.weights]
    sections = [
        kit.headed(parts.owner, above(*(_line(scene, kit, parts, weight) for weight in parts.weights), gap=8))
        for parts in weighted
    ]
    return above(_summary(scene, kit), kit.flow(*sections), gap=10, centred=True)


def rate_entry(scene: Scene, kit: Kit) -> Figure:
    figure = scene.to_type(kit, scene.network.rate)

    def placed(area: Area) -> None:
        figure.placed(area)
        kit.canvas.book.define("learning_rate", area.cell())

    return figure.but(placed=placed, allowed=kit.numbers(0), caption="learning_rate η")


def _summary(scene: Scene, kit: Kit) -> Box:
    network, words = scene.network, scene.words
    rate = (
        Figure(kit, network.rate, source=lambda: scene.typed[network.rate])
        if scene.trains
        else rate_entry(scene, kit)
    )
    before = Figure(kit, network.loss, words("update.before"), places=4)
    after = scene.from_long(kit, network.loss, "trials", UPDATED).but(caption=words("update.after"), places=4)
    shared = [
        Figure(kit, block)
        for name, block in network.optimizer.shared.items()
        if name.endswith(("_new", "pace"))
    ]

    def outcome() -> Live:
        old, new = kit.page.cell(network.loss), scene.long["trials"][network.loss].cell(UPDATED)
        return IF(
            new < old - 1e-12,
            words("update.fell"),
            IF(new > old + 1e-12, words("update.rose"), words("update.same")),
        )

    strips = [figure.strip(kit.across(150)) for figure in (rate, *shared, before, after)]
    heights = strips[0].heights
    return kit.flow(*strips, kit.cell(outcome, PANEL.but(size=13, bold=True), heights, kit.across(480)))


def _line(scene: Scene, kit: Kit, parts: Parts, weight: Block) -> Box:
    network, canvas = scene.network, kit.canvas
    assert network.train
    gradient = network.gradients[weight]
    change, new = (parts[f"{weight.part}_{suffix}"] for suffix in ("change", "new"))
    places = decimals(canvas.values[change], least=3)
    flat = len(weight.shape) == 1 and weight.size <= Figure(kit, parts["kernel"]).grid.extent[1]

    def show(block: Block, places: int | None = None, caption: str | None = None) -> Box:
        return Figure(kit, block, caption, flat=flat, places=places).box()

    items: Items = [show(network.means.get(gradient, gradient))]
    for suffix in _MEMORY[network.train.method]:
        items += ["→" if suffix == "m_new" else "", show(parts[f"{weight.part}_{suffix}"])]
    old = scene.words("update.old", name=scene.names.symbol(weight))
    small = decimals(canvas.values[change], canvas.late[change], least=3, most=5)
    return kit.line(
        *items,
        "→",
        show(change, small),
        "+",
        show(weight, places, old),
        "=",
        show(new, places),
        may_wrap=len(items) > 3,
    )
