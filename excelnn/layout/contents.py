"""Where the numbers in a figure's cells come from."""

from collections.abc import Callable
from dataclasses import dataclass, field

from excelnn.layout.inputs import accept
from excelnn.layout.page import Page
from excelnn.maths.blocks import Block, Floats
from excelnn.xlsx.allowed import ANY_NUMBER, Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.sheet import AnyFormulas
from excelnn.xlsx.style import Style


@dataclass(frozen=True)
class Filling:
    """The block at the step shown. Its first figure works it out, and later ones copy that."""

    values: Floats | None = field(default=None, kw_only=True)  # other than the step's own

    def fill(self, page: Page, block: Block, area: Area, style: Style) -> None:
        if block in page.canvas.homes:
            page.copy(lambda: page.canvas.homes[block], area, style)
        else:
            page.work_out(block, area, style)


@dataclass(frozen=True)
class Copied(Filling):
    original: Callable[[], Area]

    def fill(self, page: Page, block: Block, area: Area, style: Style) -> None:
        page.copy(self.original, area, style)


@dataclass(frozen=True)
class Computed(Filling):
    """By formulas other than the block's expression."""

    formulas: Callable[[Area], AnyFormulas]

    def fill(self, page: Page, block: Block, area: Area, style: Style) -> None:
        if self.values is None:
            page.canvas.homes[block] = area
        page.canvas.later(lambda: page.sheet.fill(area, style, self.formulas(area)))


@dataclass(frozen=True)
class Fixed(Filling):
    def fill(self, page: Page, block: Block, area: Area, style: Style) -> None:
        page.sheet.fill(area, style)


@dataclass(frozen=True)
class Typed(Filling):
    allowed: Allowed = ANY_NUMBER

    def fill(self, page: Page, block: Block, area: Area, style: Style) -> None:
        accept(page, area, self.allowed)
        page.sheet.fill(area, style)
