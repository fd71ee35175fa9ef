"""A single formula together with its result, so that the two are written once and cannot drift apart."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any

COMPARISON, TEXT, SUM, PRODUCT, ATOM = range(5)
_OPERATORS = {
    "+": (SUM, operator.add),
    "-": (SUM, operator.sub),
    "*": (PRODUCT, operator.mul),
    "/": (PRODUCT, operator.truediv),
    "=": (COMPARISON, operator.eq),
    "<": (COMPARISON, operator.lt),
    ">": (COMPARISON, operator.gt),
    "<=": (COMPARISON, operator.le),
    ">=": (COMPARISON, operator.ge),
}
PRECEDENCE = {symbol: precedence for symbol, (precedence, _) in _OPERATORS.items()}
_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)
_WRITTEN_OUT = 10**15
_LITERAL = 120  # Excel's limit is 255, counted in UTF-16 units
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# A sheet's name stands between two marks that no text can hold, until we know where the formula goes.
_SHEET = re.compile("\x0e(.*?)\x0f")


# Never changed, but not frozen either: a workbook makes some 100,000, and that would triple their cost.
@dataclass(slots=True, unsafe_hash=True)
class Live:
    formula: str
    value: Any
    precedence: int = ATOM

    def on(self, sheet: str) -> str:
        """The formula as it is written on `sheet`."""
        formula = self.formula.replace(f"\x0e{sheet}\x0f", "")
        return _SHEET.sub(lambda found: prefix(found[1]), formula) if "\x0e" in formula else formula

    def __add__(self, other: Operand) -> Live:
        return self if other == 0 else binary("+", self, other)

    def __radd__(self, other: float) -> Live:
        return self + other

    def __sub__(self, other: Operand) -> Live:
        return self if other == 0 else binary("-", self, other)

    def __rsub__(self, other: float) -> Live:
        return binary("-", other, self)

    def __mul__(self, other: Operand) -> Live:
        return self if other == 1 else binary("*", self, other)

    def __rmul__(self, other: float) -> Live:
        return self * other

    def __truediv__(self, other: Operand) -> Live:
        return binary("/", self, other)

    def __floordiv__(self, other: int) -> Live:
        return self if other == 1 else INT(self / other)

    def __mod__(self, other: int) -> Live:
        return function("MOD", self.value % other, self, other)

    def __neg__(self) -> Live:
        return Live(f"-{_wrapped(self, ATOM)}", -self.value, PRODUCT)

    def __lt__(self, other: Operand) -> Live:
        return binary("<", self, other)

    def __gt__(self, other: Operand) -> Live:
        return binary(">", self, other)

    def __le__(self, other: Operand) -> Live:
        return binary("<=", self, other)

    def __ge__(self, other: Operand) -> Live:
        return binary(">=", self, other)

    def equals(self, other: Operand) -> Live:
        return binary("=", self, other)


Operand = Live | float | str


def clean(text: str) -> str:
    """Without the characters that make Excel offer to repair the file."""
    return text if text.isprintable() else _UNWRITABLE.sub(" ", text)


def prefix(sheet: str, here: str = "") -> str:
    return "" if sheet == here else "'" + sheet.replace("'", "''") + "'!"


def reference(sheet: str, address: str, value: Any) -> Live:
    return Live(f"\x0e{sheet}\x0f{address}", value)


def number(value: float) -> str:
    if type(value) is int and abs(value) < _WRITTEN_OUT:  # by far the commonest
        return str(value)
    return repr(float(value)).removesuffix(".0").upper()


def live(operand: Operand) -> Live:
    if isinstance(operand, Live):
        return operand
    if isinstance(operand, str):
        return _quoted(operand)
    return Live(number(operand), operand, ATOM if operand >= 0 else SUM)


@lru_cache(maxsize=1_000)
def _quoted(text: str) -> Live:
    text = clean(text)
    pieces = [text[start : start + _LITERAL] for start in range(0, len(text) or 1, _LITERAL)]
    quoted = ['"' + piece.replace('"', '""') + '"' for piece in pieces]
    return Live("&".join(quoted), text, ATOM if len(quoted) == 1 else TEXT)


def _wrapped(operand: Live, precedence: int) -> str:
    return operand.formula if operand.precedence >= precedence else f"({operand.formula})"


def binary(symbol: str, first: Operand, second: Operand) -> Live:
    (precedence, apply), left, right = _OPERATORS[symbol], live(first), live(second)
    formula = _wrapped(left, precedence) + symbol + _wrapped(right, precedence + 1)
    return Live(formula, apply(left.value, right.value), precedence)


def function(name: str, value: Any, *arguments: Operand) -> Live:
    """A call of any spreadsheet function, whose result the caller has worked out."""
    return Live(f"{name}({','.join([live(each).formula for each in arguments])})", value)


def join(*parts: Operand) -> Live:
    """The parts as one text. Round the numbers among them, so that every program spells them alike."""
    pieces = [live(part) for part in parts if part != ""]
    text = "".join(each.value if isinstance(each.value, str) else f"{each.value:.15G}" for each in pieces)
    if len(pieces) < 2:
        pieces.append(live(""))
    return Live("&".join(_wrapped(each, TEXT) for each in pieces), text, TEXT)


def separated(separator: str, parts: Iterable[Operand]) -> Live:
    return join(*[piece for part in parts for piece in (separator, part)][1:])


def IF(condition: Live, then: Operand, otherwise: Operand) -> Live:
    return function("IF", live(then if condition.value else otherwise).value, condition, then, otherwise)


def AND(*conditions: Live) -> Live:
    return function("AND", all(each.value for each in conditions), *conditions)


def by_sign(x: Live, negative: Operand, zero: Operand, positive: Operand) -> Live:
    """However tiny `x` is: IronCalc compares to 15 decimals."""
    return IF(x * 1e200 > 1, positive, IF(x * 1e200 < -1, negative, zero))


def OR(*conditions: Live) -> Live:
    return function("OR", any(each.value for each in conditions), *conditions)


def ISERROR(cell: Live) -> Live:
    return function("ISERROR", False, cell)  # we write no errors; only an edit can bring one


def ABS(x: Live) -> Live:
    return function("ABS", abs(x.value), x)


def INT(x: Live) -> Live:
    return function("INT", math.floor(x.value), x)


def N(cell: Live) -> Live:
    return function("N", 0 if cell.value is None or isinstance(cell.value, str) else cell.value, cell)


def _extreme(name: str, arguments: tuple[Operand, ...]) -> Live:
    pick = name.lower()
    values = [live(each).value for each in arguments]
    ends = [getattr(value, pick)() if getattr(value, "ndim", 0) else value for value in values]
    return function(name, max(ends) if name == "MAX" else min(ends), *arguments)


def MAX(*arguments: Operand) -> Live:
    return _extreme("MAX", arguments)


def MIN(*arguments: Operand) -> Live:
    return _extreme("MIN", arguments)


def SUM_OF(cells: Live) -> Live:
    return function("SUM", float(cells.value.sum()), cells)


def AVERAGE(cells: Live) -> Live:
    return function("AVERAGE", float(cells.value.mean()), cells)


def COUNTIF(cells: Live, number: Live | int) -> Live:
    return function("COUNTIF", int((cells.value == live(number).value).sum()), cells, number)


def MATCH(sought: Live | int, cells: Live) -> Live:
    """From 1. Of equals, the first."""
    return function("MATCH", int((cells.value == live(sought).value).argmax()) + 1, sought, cells, 0)


def place_of_largest(cells: Live) -> Live:
    return MATCH(MAX(cells), cells)


def largest_size(*ranges: Live) -> Live:
    """Whatever its sign. Never 0, so that one can divide by it."""
    return MAX(*(end for cells in ranges for end in (MAX(cells), -MIN(cells))), 1e-290)


def INDEX(cells: Live, place: Live) -> Live:
    """The entry at `place`, from 1, of one row or column."""
    return function("INDEX", cells.value[int(place.value) - 1], cells, place)


def ROUND(x: Live, places: Live | int) -> Live:
    exact = _HALF_UP.quantize(Decimal(f"{x.value:.15g}"), Decimal(1).scaleb(-int(live(places).value)))
    return function("ROUND", float(exact) + 0.0, x, places)


def rounded(x: Live, places: Live | int) -> Live:
    """For showing in a sentence. Rounding twice keeps noise in the last digit from deciding a half."""
    return ROUND(ROUND(x, 10), places)


def percent(share: Live, places: int = 0) -> Live:
    """Without the sign, whose place the wording decides."""
    return rounded(share * 100, places)


def clamped(cell: Live, low: Operand, high: Operand) -> Live:
    """A whole number in range, whatever was typed."""
    return MAX(low, MIN(high, INT(N(cell))))


def readable(x: Live, places: Live | int) -> Live:
    """For a sentence, with a true minus sign. What is too small for the decimals reads 7.1E-06, never 0.

    So does all below 0.0001, which programs spell in different ways.
    """
    size, short = ABS(x), rounded(x, places)
    tiny = abs(x.value) > 1e-290 and abs(short.value) < 1e-4
    # The factor takes 9.96 to the next power of ten, where it rounds to 1.
    power = INT(function("LOG10", math.log10(size.value * 1.0051) if tiny else 0, size * 1.0051))
    lead = rounded(size / function("POWER", 10.0**power.value, 10, power), 1)
    scientific = join(lead, IF(power > -10, "E-0", "E-"), -power)
    # IronCalc compares to 15 decimals, so a tiny number is scaled up before it is compared.
    digits = IF(AND(ABS(short) < 1e-4, MIN(size, 1) * 1e290 > 1), scientific, join(ABS(short)))
    return join(IF(MAX(MIN(x, 0), -1) * 1e290 < -1, "−", ""), digits)


def factor(x: Live, places: int = 3) -> Live:
    """`readable`, and in brackets if it is negative, to stand after an operator."""
    text = readable(x, places)
    return IF(x < 0, join("(", text, ")"), text)
