"""The first sheet: a map of the network with links, the step to show, and how to read the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from excelnn.layout.boxes import Box, above, beside, wrap
from excelnn.layout.frame import Link, link
from excelnn.layout.kit import Kit
from excelnn.layout.theme import LINK, PANEL, PLAIN, STRONG, THEME, banner, marked
from excelnn.workbook.scene import Scene
from excelnn.xlsx.live import Live
from excelnn.xlsx.style import Style


@dataclass(frozen=True)
class Stop:
    sheet: str
    role: str
    group: str  # forward, backward or explore
    detail: str


def start(scene: Scene, stops: Sequence[Stop], facts: Sequence[str], kit: Kit) -> Box:
    words = scene.words
    groups = {
        group: [stop for stop in stops if stop.group == group] for group in ("forward", "backward", "explore")
    }
    parts = [
        kit.headed(words(f"start.{group}"), _cards(kit, group, each))
        for group, each in groups.items()
        if each
    ]
    half = kit.columns // 2
    legend = beside(
        *(_key(kit, role, (kit.columns - half) // 4) for role in ("typed", "weight", "forward", "backward"))
    )
    reading = above(legend, kit.text(words("start.how"), legend.width, PLAIN.but(size=13)), gap=4)
    parts.append(beside(_controls(scene, kit, half - 1), reading, gap=1))
    if facts:
        parts.append(kit.text(" ".join(facts), kit.columns, PANEL.but(size=13)))
    return above(*parts, gap=10)


def _key(kit: Kit, role: str, width: int) -> Box:
    return kit.cell(marked(role, kit.words(f"start.key.{role}")), banner(role, 13), [34], width)


def _cards(kit: Kit, group: str, stops: Sequence[Stop]) -> Box:
    if group == "explore":
        width = max(kit.across(150), min(kit.columns // len(stops), kit.across(260)))
        style = LINK.but(size=15, fill=THEME.panel, border="FFFFFF", line="thick")
        cards = [link(kit, Link(stop.sheet, stop.sheet), style, [48], width) for stop in stops]
        return above(*wrap(cards, kit.columns, 0))
    width = max(kit.across(200), min((kit.columns + 1) // len(stops) - 1, kit.across(300)))
    arrow = kit.cell("►" if group == "forward" else "◄", Style(size=20, colour=THEME.quiet), [84], 1)
    cards = []
    for at, stop in enumerate(stops):
        card = link(
            kit, Link(f"{stop.sheet}\n{stop.detail}".strip(), stop.sheet), banner(stop.role, 15), [84], width
        )
        pair = (arrow, card) if group == "forward" else (card, arrow)
        cards.append(beside(*pair) if at else card)
    if group == "backward" and len(wrap(cards, kit.columns, 0)) == 1:
        return beside(*reversed(cards))  # the error runs from right to left
    return above(*wrap(cards, kit.columns, 0), gap=6)


def _controls(scene: Scene, kit: Kit, width: int) -> Box:
    history, (first, last) = scene.history, scene.step_range

    def control(name: str, value: int, low: int, high: int, label: str, text: str) -> Box:
        entry = kit.entry(
            value, kit.whole_numbers(low, high), partial(placed, name), pixels=130, heights=[76]
        )
        title = kit.cell(
            label, STRONG.but(size=17, align="right", wrap=False, shrink=True), [76], kit.across(170)
        )
        return beside(
            title, entry, kit.cell(text, PLAIN.but(size=13), [76], width - title.width - entry.width)
        )

    def placed(name: str, cell: Live) -> None:
        scene.choices[name] = cell
        if name == "step":
            kit.canvas.book.define("training_step", cell)

    step, member = history.opening
    text = scene.words("start.step" if scene.trains else "start.sample", first=first, last=last)
    controls = [control("step", step + 1, first, last, "training_step", text)]
    if scene.network.means:
        size = history.schedule.batch_size
        label, text = scene.words("start.member"), scene.words("start.member_text", size=size)
        controls.append(control("member", member + 1, 1, size, label, text))
    return above(*controls, gap=4)
