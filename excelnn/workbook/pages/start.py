"""The first sheet: a map of the network with links, the step to show, and how to read the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from excelnn.layout.boxes import Box, above, beside, text_height, wrap
from excelnn.layout.frame import Link, link
from excelnn.layout.kit import Kit
from excelnn.layout.theme import LINK, PANEL, PLAIN, STRONG, THEME, banner, marked
from excelnn.workbook.pages.verdict import prediction
from excelnn.workbook.scene import Scene
from excelnn.xlsx.live import Live, join, rounded
from excelnn.xlsx.style import Style

_NAME = LINK.but(size=20, bold=True, fill=THEME.panel)


@dataclass(frozen=True)
class Stop:
    sheet: str
    role: str
    group: str  # forward, backward or explore
    detail: str
    point: str


def start(scene: Scene, stops: Sequence[Stop], facts: Sequence[str], kit: Kit) -> Box:
    words, half = scene.words, kit.columns // 2
    roles = ("typed", "weight", "forward", "backward")[: 4 if scene.lesson.train else 3]
    keys = [marked(role, words(f"start.key.{role}")) for role in roles]
    legend = beside(
        *(
            kit.cell(key, banner(role, 14), [40], half // len(roles))
            for role, key in zip(roles, keys, strict=True)
        )
    )
    reading = above(legend, kit.cell(words("start.how"), PLAIN, [76], legend.width))
    parts = [beside(_controls(scene, kit, kit.columns - legend.width - 1), reading, gap=1)]
    for group in ("forward", "backward", "explore"):
        if own := [stop for stop in stops if stop.group == group]:
            cards = _links(kit, own) if group == "explore" else _cards(kit, own, backward=group == "backward")
            parts.append(
                above(
                    kit.cell(words(f"start.{group}"), STRONG.but(size=15), [kit.label_row + 8], kit.columns),
                    cards,
                )
            )
    if facts:
        parts.append(kit.text(" ".join(facts), kit.columns, PANEL.but(size=13)))
    return above(*parts, gap=12)


def _links(kit: Kit, stops: Sequence[Stop]) -> Box:
    width = max(kit.across(170), kit.columns // len(stops))
    style = _NAME.but(size=15, bold=False, border="FFFFFF", line="thick")
    return above(
        *wrap((link(kit, Link(stop.sheet, stop.sheet), style, [46], width) for stop in stops), kit.columns, 0)
    )


def _cards(kit: Kit, stops: Sequence[Stop], *, backward: bool) -> Box:
    width = max(kit.across(210), (kit.columns + 1) // len(stops) - 1)
    band, name = kit.cell_height + 2, kit.cell_height * 8 // 5
    about = PANEL.but(size=14, align="center", valign="top")
    height = max(text_height(stop.point, about, width * kit.cell_width) for stop in stops) + 8
    arrow = kit.cell("◄" if backward else "►", Style(size=18, colour=THEME.quiet), [band, name, height], 1)
    cards = []
    for at, stop in enumerate(stops):
        # LibreOffice gives every link its own dark blue, so a link cannot stand on the colour.
        card = above(
            kit.cell(stop.detail, banner(stop.role, 16).but(wrap=False, shrink=True), [band], width),
            link(kit, Link(stop.sheet, stop.sheet), _NAME, [name], width),
            kit.cell(stop.point, about, [height], width),
        )
        cards.append(card if not at else beside(card, arrow) if backward else beside(arrow, card))
    # The error runs from right to left.
    return above(*wrap(cards, kit.columns, 0, reverse=backward), gap=6)


def _controls(scene: Scene, kit: Kit, width: int) -> Box:
    history, words, (first, last) = scene.history, scene.words, scene.step_range

    def control(name: str, value: int, low: int, high: int, label: str, text: str, height: int) -> Box:
        entry = kit.entry(
            value, kit.whole_numbers(low, high), partial(placed, name), pixels=130, heights=[height]
        )
        title = kit.cell(label, STRONG.but(size=18, wrap=False, shrink=True), [height], kit.across(180))
        return beside(
            title, entry, kit.cell(text, PLAIN.but(size=13), [height], width - title.width - entry.width)
        )

    def placed(name: str, cell: Live) -> None:
        scene.choices[name] = cell
        if name == "step":
            kit.canvas.book.define("training_step", cell)

    step, member = history.opening
    text = words("start.step" if scene.trains else "start.sample", first=first, last=last)
    rows = [control("step", step + 1, first, last, "training_step", text, 56)]
    if not scene.trains and last == 1:  # nothing to choose, so the cell stays out of sight
        rows = [Box((), width, lambda row, column: placed("step", kit.page.work(1)))]
    if scene.network.means:
        size = history.schedule.batch_size
        rows.append(
            control(
                "member",
                member + 1,
                1,
                size,
                words("start.member"),
                words("start.member_text", size=size),
                48,
            )
        )
    if scene.network.classifies:
        rows.append(kit.cell(partial(_outcome, scene, kit), PLAIN.but(size=16), [48], width))
    return above(*rows)


def _outcome(scene: Scene, kit: Kit) -> Live:
    said = prediction(scene, kit.page)
    if "loss" not in (block.name for block in scene.canvas.values):
        return said
    return join(said, " ", scene.say("start.loss", loss=rounded(kit.page.cell(scene.network.loss), 3)))
