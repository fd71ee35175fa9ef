"""Colour that turns numbers into a picture, and the spotlight on top of it."""

from collections.abc import Sequence
from typing import Literal

from openpyxl.formatting.rule import ColorScaleRule, Rule
from openpyxl.styles import Font
from openpyxl.styles.differential import DifferentialStyle

from excelnn.layout.theme import THEME
from excelnn.xlsx.live import Live
from excelnn.xlsx.sheet import Sheet
from excelnn.xlsx.style import frame, solid

Shade = Literal["heat", "ink", "none"]
Light = tuple[Live, DifferentialStyle]  # where the condition holds, the cell looks like this


def look(fill: str | None = None, text: str | None = None, *, framed: bool = False) -> DifferentialStyle:
    return DifferentialStyle(
        fill=solid(fill) if fill else None,
        font=Font(color=f"FF{text or THEME.text}", bold=framed or None),
        border=frame("000000") if framed else None,
    )


FEEDS = look(THEME.spotlight, framed=True)
CHOSEN = look(THEME.chosen, "FFFFFF", framed=True)
_QUIET = look(text=THEME.zero)
_POSITIVE = [look(fill) for fill in THEME.positive]
_NEGATIVE = [look(fill) for fill in THEME.negative]
_INK = [look(fill, "FFFFFF" if level >= 2 else None) for level, fill in enumerate(THEME.ink)]


def highlight(sheet: Sheet, ranges: str, lights: Sequence[Light]) -> None:
    for condition, style in lights:
        rule = Rule("expression", dxf=style, formula=[condition.on(sheet.name)], stopIfTrue=True)
        sheet.worksheet.conditional_formatting.add(ranges, rule)


def shade(
    sheet: Sheet, ranges: str, how: Shade, largest: Live, lights: Sequence[Light] = (), middle: float = 0
) -> None:
    """Shade from `middle` to `largest` away from it, which must be a cell of this sheet or a number."""

    def bound(share: float) -> str:
        return (largest * share + middle).on(sheet.name)

    highlight(sheet, ranges, lights)

    def where(
        operator: Literal["greaterThan", "lessThan", "equal"], value: str, style: DifferentialStyle
    ) -> None:
        rule = Rule("cellIs", dxf=style, operator=operator, formula=[value], stopIfTrue=True)
        sheet.worksheet.conditional_formatting.add(ranges, rule)

    if how == "heat" and not lights:
        ends = (
            ("formula", bound(-1), f"FF{THEME.negative[-1]}"),
            ("formula", bound(1), f"FF{THEME.positive[-1]}"),
        )
        scale = ColorScaleRule(*ends[0], "num", middle, "FFFFFFFF", *ends[1])  # type: ignore[no-untyped-call]
        sheet.worksheet.conditional_formatting.add(ranges, scale)
    elif how != "none":
        # A colour scale would paint over the spotlight, so here the shades are steps.
        for level, share in reversed(list(enumerate((0.02, 0.25, 0.5, 0.75)))):
            where("greaterThan", bound(share), (_INK if how == "ink" else _POSITIVE)[level])
            if how == "heat":
                where("lessThan", bound(-share), _NEGATIVE[level])
    if how != "none":
        where("equal", "0", _QUIET)
