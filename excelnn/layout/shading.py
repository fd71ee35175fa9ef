"""Colour that turns numbers into a picture, and the spotlight on top of it."""

from collections.abc import Sequence
from typing import Any, Literal

from openpyxl.formatting.rule import ColorScaleRule, Rule
from openpyxl.styles import Font
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

from excelnn.layout.theme import THEME
from excelnn.xlsx.live import Live, number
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
_QUIET = DifferentialStyle(font=Font(color=f"FF{THEME.zero}"), numFmt=NumberFormat(300, "0;0;0"))
_POSITIVE = [look(fill) for fill in THEME.positive]
_NEGATIVE = [look(fill) for fill in THEME.negative]
_INK = [look(fill, "FFFFFF" if level >= 2 else None) for level, fill in enumerate(THEME.ink)]


def highlight(sheet: Sheet, ranges: str, lights: Sequence[Light]) -> None:
    for condition, style in lights:
        sheet.add_rule(ranges, Rule("expression", formula=[condition.on(sheet.name)]), style)


def _where(sheet: Sheet, ranges: str, operator: Any, bounds: list[str], style: DifferentialStyle) -> None:
    sheet.add_rule(ranges, Rule("cellIs", operator=operator, formula=bounds), style)


def quieten_zeros(sheet: Sheet, ranges: str, places: int) -> None:
    """Show what rounds to nothing as a grey 0, and never as −0.00."""
    half = number(float(f"5e-{places + 1}") if places >= 0 else 1e-12)
    _where(sheet, ranges, "between", [f"-{half}", half], _QUIET)


def shade(sheet: Sheet, ranges: str, how: Shade, largest: Live, middle: float, *, stepped: bool) -> None:
    """Shade from `middle` to `largest` away from it, which must be a cell of this sheet or a number.

    A colour scale would paint over the spotlight, so cells that can light up are shaded in steps.
    """

    def bound(share: float) -> str:
        return (largest * share + middle).on(sheet.name)

    if how == "heat" and not stepped:
        low, high = (
            ("formula", bound(-1), f"FF{THEME.negative[-1]}"),
            ("formula", bound(1), f"FF{THEME.positive[-1]}"),
        )
        scale = ColorScaleRule(*low, "num", middle, "FFFFFFFF", *high)  # type: ignore[no-untyped-call]
        sheet.add_rule(ranges, scale)
        return
    for level, share in reversed(list(enumerate((0.02, 0.25, 0.5, 0.75)))):
        _where(sheet, ranges, "greaterThan", [bound(share)], (_INK if how == "ink" else _POSITIVE)[level])
        if how == "heat":
            _where(sheet, ranges, "lessThan", [bound(-share)], _NEGATIVE[level])
