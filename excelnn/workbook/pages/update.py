"""The update: old weight, change, new weight, and what it did to this sample's loss."""

from excelnn.layout.boxes import Box, above
from excelnn.layout.figures import Figure, decimals, with_bias
from excelnn.layout.kit import Kit
from excelnn.layout.theme import PANEL
from excelnn.maths.parts import Parts
from excelnn.workbook.long.trials import UPDATED
from excelnn.workbook.pages.forward import Items
from excelnn.workbook.scene import Scene
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, Live

_MEMORY = {"sgd": (), "momentum": ("velocity",), "adam": ("m", "v", "m_new", "v_new")}


def update(scene: Scene, kit: Kit) -> Box:
    weighted = [stage.parts for stage in scene.network.stages if stage.parts.weights]
    sections = [kit.headed(parts.owner, _line(scene, kit, parts)) for parts in weighted]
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


def _line(scene: Scene, kit: Kit, parts: Parts) -> Box:
    network, canvas = scene.network, kit.canvas
    assert network.train
    change = parts["kernel_change"]
    places = decimals(canvas.values[change], canvas.late[change], digits=2, least=3)

    def show(suffix: str, places: int | None = None, caption: str | None = None) -> Box:
        kernel, *bias = (
            Figure(kit, parts[weight.part + suffix], caption, places=places) for weight in parts.weights
        )
        return with_bias(kernel, *bias)

    causes: Items = [show("_mean" if network.means else "_gradient")]
    for suffix in _MEMORY[network.train.method]:
        causes += ["→" if suffix == "m_new" else "", show(f"_{suffix}")]
    old = show("", places, scene.words("update.old", name="W"))
    plain = scene.words("update.change") if network.train.method == "sgd" and kit.cell_width > 30 else None
    total = kit.line(show("_change", places, plain), "+", old, "=", show("_new", places))
    return kit.line(kit.line(*causes), "→", total, may_wrap=True)
