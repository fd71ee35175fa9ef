"""Colour that turns numbers into a picture, and the rules that keep every number legible on it."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

from openpyxl.formatting.rule import ColorScaleRule, Rule
from openpyxl.styles import Font
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

from excelnn.layout.theme import THEME, colour
from excelnn.xlsx.grid import address
from excelnn.xlsx.live import AND, IF, Live, function, live, number
from excelnn.xlsx.sheet import Sheet
from excelnn.xlsx.style import frame, solid

Shade = Literal["heat", "ink", "none"]
Light = tuple[Live, DifferentialStyle]  # where the condition holds, the cell looks like this

SCIENTIFIC = "0E+00;\\-0E+00;0"
_SIZEABLE = 0.25


@cache
def look(fill: str | None = None, text: str | None = None, *, framed: bool = False) -> DifferentialStyle:
    return DifferentialStyle(
        fill=solid(fill) if fill else None,
        font=Font(color=f"FF{text or THEME.text}", bold=framed or None),
        border=frame("000000") if framed else None,
    )


# Outlines alone, so that a lit cell keeps its own colour.
FEEDS = DifferentialStyle(font=Font(bold=True), border=frame(THEME.spotlight, "thick"))
CHOSEN = DifferentialStyle(font=Font(bold=True), border=frame("000000", "thick"))
ON_INK = DifferentialStyle(font=Font(bold=True), border=frame(colour("typed"), "thick"))
CONTRAST = DifferentialStyle(font=Font(bold=True), border=frame(colour("weight"), "thick"))
_DOT, _GREY = NumberFormat(302, '"·"'), Font(color=f"FF{THEME.zero}")
DOTTED = DifferentialStyle(_GREY, _DOT)
DOTTED_FEEDS = DifferentialStyle(_GREY, _DOT, border=FEEDS.border)
_DIGITS = {"tiny": NumberFormat(300, SCIENTIFIC), "slight": NumberFormat(301, '"≈0";"≈0";0')}
_PLAIN = DifferentialStyle()
_variants: dict[tuple[int, str], DifferentialStyle] = {}


def _variant(style: DifferentialStyle, kind: Literal["tiny", "slight", "dark"]) -> DifferentialStyle:
    if (id(style), kind) not in _variants:
        font = (
            Font(color="FFFFFFFF", bold=bool(style.font and style.font.b)) if kind == "dark" else style.font
        )
        digits = style.numFmt or _DIGITS.get(kind)
        _variants[id(style), kind] = DifferentialStyle(font, digits, style.fill, border=style.border)
    return _variants[id(style), kind]


def highlight(sheet: Sheet, ranges: str, lights: Sequence[Light]) -> None:
    for condition, style in lights:
        sheet.add_rule(ranges, Rule("expression", formula=[condition.on(sheet.name)]), style)


def colour_by_mark(sheet: Sheet, row: int, column: int) -> None:
    """Green if the cell's text begins with ✓, and red if with ✗."""
    mark = function("LEFT", "", Live(address(row, column), ""), 1)
    lights = [
        (mark.equals("✓"), look(THEME.good, "FFFFFF")),
        (mark.equals("✗"), look(THEME.warning, "FFFFFF")),
    ]
    highlight(sheet, address(row, column), lights)


def keep_legible(
    sheet: Sheet,
    ranges: str,
    decimals: int | None,
    lights: Sequence[Light] = (),
    dark: Live | None = None,
    largest: Live | None = None,
) -> None:
    """A 0 is grey. What is too small for the `decimals` reads 7E-06, never 0.

    Where the `largest` beside it is sizeable, it reads ≈0. Above `dark`, digits are white.
    A cell takes only the first rule that holds, so each light comes once for each of these.
    """
    cell = Live(ranges.partition(" ")[0].partition(":")[0], 0)
    cases: dict[Any, tuple[Any, list[Live]]] = {}
    if decimals is not None:
        half = Live(number(float(f"5e-{decimals + 1}")), 0)
        if largest and decimals <= 2:
            slight = IF(largest > _SIZEABLE, half, 0)
            cases["slight"] = "between", [-slight, slight]
        cases["tiny"] = "between", [-half, half]
    if dark:
        cases["dark"] = "greaterThan", [dark]
    for condition, style in lights:
        for kind, (_, bounds) in cases.items():
            holds = [cell > bounds[0], *(cell < high for high in bounds[1:])]
            highlight(sheet, ranges, [(AND(condition, *holds), _variant(style, kind))])
        highlight(sheet, ranges, [(condition, style)])
    rules = [("equal", [live(0)], look(text=THEME.zero))]
    for operator, bounds, style in rules + [(*case, _variant(_PLAIN, kind)) for kind, case in cases.items()]:
        formulas = [bound.on(sheet.name) for bound in bounds]
        sheet.add_rule(ranges, Rule("cellIs", operator=operator, formula=formulas), style)  # type: ignore[arg-type]


def shade(sheet: Sheet, ranges: str, how: Shade, largest: Live, middle: float) -> None:
    """From white at `middle` to full colour at `largest` away from it, which must be on this sheet."""
    low, high = ((largest * side + middle).on(sheet.name) for side in (-1, 1))
    colours = ("FFFFFF", THEME.ink[-1]) if how == "ink" else (THEME.negative[-1], THEME.positive[-1])
    ends = ("formula", low, f"FF{colours[0]}", "num", middle, "FFFFFFFF", "formula", high, f"FF{colours[1]}")
    sheet.add_rule(ranges, ColorScaleRule(*ends))  # type: ignore[no-untyped-call]
