"""Numbers, and the lack of one, as people in many countries write them."""

import math
import re
import unicodedata
from functools import lru_cache

from excelnn.lesson import Unit
from excelnn.sources.data.rows import Cell

_MISSING = {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n", "?", ".", "-", "--", "–", "—"}
_SPREADSHEET_ERROR = re.compile(r"#(n/a|n/d|nv|[\w/]+[!?])")
_CURRENCY = "[$€£¥₩₹]?"
_DRESSED = re.compile(
    rf"'?([-+]?) ?{_CURRENCY} ?([-+]?)([\d.,' ]*?\d[.,]?)(e[-+]?\d+)? ?{_CURRENCY} ?(%?)(-?)"
)
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}' ]\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}})([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_PLAIN = re.compile(r"-?(?![1-9]\d{0,2}[.,]\d{3}$)\d+([.,]\d+)?([eE][-+]?\d+)?")
_LONGEST = 60


def is_missing(cell: Cell) -> bool:
    if isinstance(cell, float):
        return math.isnan(cell)
    return cell.lower() in _MISSING or bool(_SPREADSHEET_ERROR.fullmatch(cell.lower()))


@lru_cache(maxsize=4096)
def plain_number(cell: Cell) -> float:
    """The quick way, for a number with no dressing that can be read only one way. Anything else is nan."""
    if isinstance(cell, float):
        return cell
    return float(cell.replace(",", ".")) if _PLAIN.fullmatch(cell) else math.nan


def unit_of(text: str) -> Unit:
    """What stands around the digits of a number."""
    around = re.fullmatch(r"[-+−–(']*([^-+−–\d.,]*).*\d[.,]?(.*?)[-)]?", text)
    return Unit(around[1], around[2]) if around else Unit()


def readings(cell: Cell) -> dict[str, float]:
    """The cell's value by each decimal mark under which it is a number: 1,234 has two, and text has none."""
    if isinstance(cell, float):
        return dict.fromkeys(_DIGITS, cell)
    if len(cell) > _LONGEST:
        return {}
    text = unicodedata.normalize("NFKC", cell).lower().translate(str.maketrans("−–’", "--'"))
    if text.lstrip("+-") in ("inf", "infinity", "∞"):
        return dict.fromkeys(_DIGITS, math.inf)
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    if not (parts := _DRESSED.fullmatch(text)):
        return {}
    before, within, digits, exponent, percent, after = parts.groups("")
    sign = before + within + after
    if len(sign) > 1:
        return {}
    return {
        mark: float(sign + re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + exponent)
        / (100 if percent else 1)
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }
