"""Cells to type in."""

from openpyxl.worksheet.datavalidation import DataValidation

from excelnn.layout.page import Page
from excelnn.words import Words
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import number

_LISTED = 40  # whole numbers, few enough to choose from a list


def accept(page: Page, area: Area, allowed: Allowed) -> None:
    """Validate what is typed, and note the cells: pasting goes past any validation."""
    page.sheet.validate(area.bands, validation(allowed, page.canvas.words))
    page.canvas.inputs.append((area, allowed))


def validation(allowed: Allowed, words: Words) -> DataValidation:
    low, high = number(allowed.low), number(allowed.high)
    message = words("typing.positive" if allowed.low == 0 else "typing.number")
    if allowed.whole:
        message = words("typing.whole", low=low, high=high)
    rule = DataValidation("whole" if allowed.whole else "decimal", low, high, operator="between")
    if allowed.whole and allowed.high - allowed.low < _LISTED:
        choices = range(int(allowed.low), int(allowed.high) + 1)
        rule = DataValidation("list", '"' + ",".join(map(str, choices)) + '"')
    rule.showErrorMessage, rule.error = True, message[:255]
    return rule
