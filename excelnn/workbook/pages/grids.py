"""Grids of numbers that are no part of the network, such as a map or a table of counts."""

from excelnn.layout.contents import Computed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block

CAPTION = 24  # pixels, at least


def whole_rows(draft: PageDraft, pixels: int) -> tuple[int, ...]:
    return (draft.cell_height,) * -(-pixels // draft.cell_height)


def grid_figure(draft: PageDraft, name: str, caption: str, content: Computed) -> Figure:
    assert content.values is not None
    axes = tuple(map(Axis, ("unit", "unit"), content.values.shape))
    return Figure(draft, Block(name, "forward", axes), caption, content)
