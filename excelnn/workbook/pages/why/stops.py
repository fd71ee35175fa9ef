"""One pixel's delta, from each stop at which the kernel covered it."""

from collections.abc import Sequence
from functools import partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.choice import Coordinate
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.figures import Figure
from excelnn.layout.lighting import inside, on_cell, within
from excelnn.layout.shading import look
from excelnn.layout.spotlight import MARKS, Spotlight
from excelnn.layout.theme import PANEL, PLAIN, THEME, colour
from excelnn.maths.layers.conv import WayBackParts, way_back_parts
from excelnn.maths.stage import Stage
from excelnn.workbook.size import FEW_STOPS, SMALL_PICTURE
from excelnn.xlsx.charts import paler
from excelnn.xlsx.grid import Area, address
from excelnn.xlsx.live import AND, IF, Live, factor, join, readable
from excelnn.xlsx.style import Style

_SIDE, _FEW_FILTERS = 2, 3
_WIDEST = 5  # pixels of a picture that fits once for each stop


def suits(stage: Stage) -> bool:
    """A 2×2 kernel that stops at every pixel of a small grey picture, and nowhere else."""
    if not (parts := way_back_parts(stage)) or parts.skips or parts.pads:
        return False
    x, turned = stage.input, parts.turned
    is_small = x.size <= SMALL_PICTURE and x.shape[1] <= _WIDEST and turned.shape[3] <= _FEW_FILTERS
    return is_small and turned.shape[:3] == (_SIDE, _SIDE, 1)


def stops(stage: Stage, parts: WayBackParts, draft: PageDraft) -> Box:
    page, words, x, z = draft.page, draft.words, stage.input, stage.result
    spotlight, say = Spotlight(page, stage.back), draft.canvas.say

    def match(stop: int) -> tuple[list[Coordinate], Live]:
        """The row and the column of the stop's result, and whether there is such a stop."""
        at = [
            pixel - 1 + shift for pixel, shift in zip(spotlight.choice.at, divmod(stop, _SIDE), strict=False)
        ]
        return at, AND(*inside(at, z.shape[:2]))

    def picture(stop: int) -> Box:
        def light(area: Area) -> None:
            (corner, exists), pixel = match(stop), spotlight.choice.at
            window = within(page, area, [*corner, 0], [*(each + 1 for each in corner), 0], exists)
            inked = Live(address(area.top, area.left), 0) > 0
            page.shown[area].lights += [
                (on_cell(page, area, pixel), look(colour("typed"), framed=True)),
                (AND(window, inked), look(THEME.spotlight, "FFFFFF", framed=True)),
                (window, look(paler(THEME.spotlight), framed=True)),
                (inked, look(THEME.ink[1])),
            ]

        return (
            Figure(draft, x, words("stops.stop", mark=MARKS[stop])).then(light).styled(shading="none").box()
        )

    def place(stop: int) -> Live:
        (row, column), exists = match(stop)
        return IF(exists, say("stops.place", row=row + 1, column=column + 1), words("stops.none"))

    def corner(stop: int) -> Live:
        return IF(match(stop)[1], words(f"name.corner.{FEW_STOPS - stop}"), "")

    def product(filter_: int, stop: int) -> Live:
        (row, column), exists = match(stop)
        weight = page.cell(parts.turned, *divmod(stop, _SIDE), 0, filter_)
        delta = page.work(page.cell(parts.bordered, row + 1, column + 1, filter_))
        return IF(exists, join(factor(delta), " × ", factor(weight)), "")

    def total() -> Live:
        return say("stops.total", delta=readable(page.work(page.cell(stage.back, *spotlight.choice.at)), 3))

    width, side = x.shape[1], draft.across(130)
    plain = PLAIN.but(size=12, align="center", shrink=True, fill=THEME.panel, border="FFFFFF")

    def line(name: str, texts: Sequence[Text], style: Style = plain) -> Box:
        cells = beside(*(draft.cell(text, style, [44], width) for text in texts), gap=1)
        return beside(draft.cell(name, PLAIN.but(size=11, align="right"), [44], side), cells)

    each = range(FEW_STOPS)
    products = (
        line(
            words("stops.product", name=name),
            [partial(product, at, stop) for stop in each],
            plain.but(size=14, bold=True),
        )
        for at, name in enumerate(draft.names.entries(z))
    )
    table = above(
        beside(space(width=side), beside(*map(picture, each), gap=1)),
        space([6]),
        line(words("stops.match"), [partial(place, stop) for stop in each]),
        line(words("stops.weight"), [partial(corner, stop) for stop in each]),
        *products,
    )
    result = draft.cell(
        total, PANEL.but(size=13, bold=True, colour=colour("delta")), [draft.two_lines + 18], draft.columns
    )
    return above(spotlight.chooser(draft), table, result, gap=8, centred=True)
