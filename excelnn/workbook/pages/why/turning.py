"""Why deltas go back through a turned kernel: in letters, the stops at which it covers one pixel."""

from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_lowercase

from excelnn.layout.boxes import Box, above, tiled
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import SMALL, THEME, banner
from excelnn.maths.blocks import Block
from excelnn.maths.layers.conv import way_back_parts
from excelnn.maths.stage import Stage
from excelnn.workbook.chapter import MAPS, PICTURES, Chapter
from excelnn.workbook.pages.why import stops
from excelnn.xlsx.style import Style

_LARGEST = 3


def chapters(stage: Stage) -> Iterator[Chapter]:
    """The sheet that leads up to the way back through a small kernel that stops at every pixel."""
    if not (parts := way_back_parts(stage)):
        return
    if stops.suits(stage):
        yield Chapter("page.stops", "explore", partial(stops.stops, stage, parts), MAPS, part_of="look")
    elif not parts.skips and all(1 < side <= _LARGEST for side in parts.kernel.shape[:2]):
        body = partial(turning, parts.kernel)
        yield Chapter("page.turning", "explore", body, PICTURES, part_of="look", follows_step=False)


def turning(weights: Block, draft: PageDraft) -> Box:
    (height, width), words = weights.shape[:2], draft.words
    weight = banner("weight", min(draft.cell_height // 2, 20)).but(border="FFFFFF", wrap=False)
    met = weight.but(fill=THEME.spotlight)

    def letter(row: int, column: int) -> str:
        return ascii_lowercase[row * width + column] if 0 <= row < height and 0 <= column < width else ""

    def grid(rows: int, columns: int, cell: Callable[[int, int], tuple[str, Style]]) -> Box:
        return tiled(rows, columns, lambda *at: draft.cell(*cell(*at), [draft.cell_height], 1))

    def stop(down: int, across: int) -> Box:
        def cell(row: int, column: int) -> tuple[str, Style]:
            text = letter(row - down, column - across)
            unmet = weight if text else Style(border=THEME.rule)
            return text, met if (row, column) == (height - 1, width - 1) else unmet

        picture = grid(2 * height - 1, 2 * width - 1, cell)
        name = words("turning.stop", number=down * width + across + 1)
        return above(picture, draft.cell(name, SMALL.but(valign="top"), [draft.label_row + 4], picture.width))

    def titled(key: str, role: str, box: Box, least: int = 130) -> Box:
        caption = draft.caption(role, words(f"turning.{key}"), max(box.width, draft.across(least)))
        return above(caption, box, centred=True)

    letters = grid(height, width, lambda row, column: (letter(row, column), weight))
    stops = tiled(height, width, stop, gap=1)
    turned = grid(height, width, lambda row, column: (letter(height - 1 - row, width - 1 - column), met))
    return draft.line(
        titled("weights", "weight", letters),
        "",
        titled("stops", "input", stops),
        "",
        titled("met", "weight", turned, 170),
    )
