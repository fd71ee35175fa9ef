"""Cells to type in."""

import re
from collections.abc import Sequence

import numpy as np

from excelnn.layout.page import Page
from excelnn.words import Words
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import number
from excelnn.xlsx.rules import Validation
from excelnn.xlsx.sheet import Formulas
from excelnn.xlsx.style import Style

_LISTED = 40  # whole numbers, few enough to choose from a list
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,8}")


def accept(page: Page, area: Area, allowed: Allowed) -> None:
    """Validate what is typed, and note the cells: pasting goes past any validation."""
    rule = validation(allowed, page.canvas.words)
    if allowed.words:  # from cells, since a list in the rule itself is short and can hold no comma
        entries = page.work_list(_as_typed(allowed.words)).all.on(page.sheet.name)
        rule = rule._replace(kind="list", formulas=[entries])
    page.sheet.validations.append((area.bands, rule))
    page.canvas.inputs.append((area, allowed))


def validation(allowed: Allowed, words: Words) -> Validation:
    error = words("typing.refused", wanted=allowed.wanted(words))[:255]
    if not allowed.may_be_zero:
        return Validation("decimal", ["0"], error, "notEqual")
    if allowed.whole and allowed.high - allowed.low < _LISTED:
        choices = range(int(allowed.low), int(allowed.high) + 1)
        return Validation("list", ['"' + ",".join(map(str, choices)) + '"'], error)
    return Validation(
        "whole" if allowed.whole else "decimal", [number(allowed.low), number(allowed.high)], error
    )


def drop_downs(page: Page, area: Area, allowed: Allowed, style: Style, width: int) -> Formulas:
    """Cells that hold the words numbered in `area.values`. Returns formulas for their numbers, from 0.

    An empty cell has the number −1.
    """
    entries, numbers = _as_typed(allowed.words), np.ravel(area.values).astype(int).tolist()
    # In a cell that is not set to text, choosing 1/2 would give a date.
    style = style.but(number_format="@" if isinstance(entries[0], str) else "General")
    for row, column, at in zip(*(along.ravel().tolist() for along in area.positions), numbers, strict=True):
        page.sheet.put(row, column, entries[at] if at >= 0 else None, style, (1, width))
    accept(page, area, allowed)
    lookup = word_number(page, allowed)
    if allowed.may_be_empty:
        lookup = f"IF(ISBLANK({{0}}),-1,{lookup})"
    return lambda: [lookup.format(cell) for cell in area.addresses(area.sheet).flat]


def word_number(page: Page, allowed: Allowed) -> str:
    """A formula for the number of the word in cell {0}, and an error for any other entry.

    MATCH would read the grade A* as a wildcard, and tell the number 2 from the text 2.
    """
    key = page.work("".join(f"{at:04}⟦{word}⟧" for at, word in enumerate(allowed.words))).on(page.sheet.name)
    return f'VALUE(MID({key},FIND("⟦"&{{0}}&"⟧",{key})-4,4))'


def _as_typed(words: Sequence[str]) -> Sequence[str | float]:
    return [int(word) for word in words] if all(map(_PLAIN_NUMBER.fullmatch, words)) else words
