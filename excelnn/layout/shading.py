"""Colour that turns numbers into a picture, and the rules that keep every number legible on it."""

from collections.abc import Sequence
from itertools import product
from typing import Literal

from excelnn.layout.theme import THEME, colour
from excelnn.xlsx.grid import address
from excelnn.xlsx.live import AND, IF, MAX, OR, Live, Operand, function, live, number
from excelnn.xlsx.rules import ColourScale, Comparison, Condition, ScalePoint
from excelnn.xlsx.sheet import Sheet
from excelnn.xlsx.style import Accent

Shade = Literal["heat", "ink", "none"]
Light = tuple[Live, Accent]  # where the condition holds, the cell looks like this

SCIENTIFIC = "0E+00;\\-0E+00;0"
_SIZEABLE = 0.1


def look(fill: str | None = None, text: str | None = None, *, framed: bool = False) -> Accent:
    return Accent(text or THEME.text, framed, fill, "000000" if framed else None)


# Outlines alone, so that a lit cell keeps its own colour.
FEEDS, CHOSEN, ON_INK, CONTRAST = (
    Accent(bold=True, border=each, line="thick")
    for each in (THEME.spotlight, "000000", colour("typed"), colour("weight"))
)
DOTTED = Accent(THEME.zero, number_format='"·"')
DOTTED_FEEDS = DOTTED._replace(border=FEEDS.border, line=FEEDS.line)
_SLIGHT, _TINY, _ON_DARK = (
    Accent(number_format='"≈0";"≈0";0'),
    Accent(number_format=SCIENTIFIC),
    Accent("FFFFFF"),
)


def numbered(mark: str, digits: str) -> Accent:
    """As FEEDS, with a mark before the number, whose format is `digits`."""
    return FEEDS._replace(mark=mark, number_format=digits)


def highlight(sheet: Sheet, ranges: str, lights: Sequence[Light]) -> None:
    for condition, accent in lights:
        sheet.add_rule(ranges, Condition(accent, [condition.on(sheet.name)]))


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
    Every rule that a cell passes costs time at each redrawing, so the rare small numbers come last.
    """
    cell = Live(ranges.partition(" ")[0].partition(":")[0], 0)

    def by_value(legible: Accent, comparison: Comparison, *bounds: Operand) -> None:
        sheet.add_rule(ranges, Condition(legible, [live(each).on(sheet.name) for each in bounds], comparison))

    half = 0 if decimals is None else float(f"5e-{decimals + 1}")
    is_ordinary = OR(cell.equals(0), cell >= half, cell <= -half)
    dark = dark and MAX(dark, half)
    for condition, lit in lights:
        on_dark = [(AND(condition, cell > dark), lit._replace(colour=_ON_DARK.colour))] if dark else []
        highlight(sheet, ranges, [*on_dark, (AND(condition, is_ordinary) if half else condition, lit)])
    by_value(look(text=THEME.zero), "equal", 0)
    if dark:
        by_value(_ON_DARK, "greaterThan", dark)
    if decimals is None:
        return
    by_value(Accent(), "notBetween", -half, half)
    slight = [(_SLIGHT, IF(largest > _SIZEABLE, half, 0))] if largest and decimals <= 3 else []
    small = [*slight, (_TINY, live(half))]
    for (condition, lit), (legible, bound) in product(lights, small):
        digits = DOTTED if lit.number_format == DOTTED.number_format else legible
        both = lit._replace(number_format=digits.number_format)
        highlight(sheet, ranges, [(AND(condition, cell > -bound, cell < bound), both)])
    for legible, bound in small:
        by_value(legible, "between", -bound, bound)


def shade(sheet: Sheet, ranges: str, how: Shade, largest: Live, middle: float) -> None:
    """From white at `middle` to full colour at `largest` away from it, which must be on this sheet."""
    colours = ("FFFFFF", THEME.ink[-1]) if how == "ink" else (THEME.negative[-1], THEME.positive[-1])
    low, high = (
        ScalePoint(each, "formula", (largest * side + middle).on(sheet.name))
        for each, side in zip(colours, (-1, 1), strict=True)
    )
    sheet.add_rule(ranges, ColourScale(low, ScalePoint("FFFFFF", "num", number(middle)), high))
