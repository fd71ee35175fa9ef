"""Columns that only number the rows. In a table that is sorted by class, one would give the answer away."""

import re

import numpy as np

from excelnn.maths.blocks import Floats
from excelnn.phrases import folded
from excelnn.sources.data.columns import Contents

_ID_NAME = re.compile(
    r"(|.*[ _.-])(id|no\.?|nr\.?|n°|#)|id[ _.-].*|index|(|code |serial |sample |case )number|unnamed: 0"
    r"|.*(번호|학번|編號|编号|序号|序號|學號|学号)"
)
_CAMEL_ID = re.compile("[a-z]I[Dd]$")
# These count up by one, as an ID does, and no arithmetic tells them apart.
_TIME_NAME = re.compile(
    r"\b(year|month|week|day|hour|minute|time|age|année|mois|semaine|jour|heure|âge|jahr|año)s?\b|年|연도|나이"
)
_FEW_ROWS = 10  # below this, it means nothing that all values differ
_MANY_ROWS = 30
_YEARS = range(1500, 2061)
_TOP_CHARACTERS = 2_000


def is_identifier(contents: Contents, *, first: bool, headed: bool, sorted_by_class: bool) -> bool:
    """`first` of the columns; `headed` if the table has a header."""
    header, top = contents.column.header, next(contents.column.lines.pieces()).decode()[:_TOP_CHARACTERS]
    if not contents.is_numeric or contents.dressed or re.search(r"-|[.,]0*[1-9]", top):
        return False
    numbers = contents.rough_numbers
    numbers = numbers[np.isfinite(numbers)]
    count, distinct = len(numbers), len(np.unique(numbers))
    if not count or (numbers % 1).any():
        return False
    is_pandas_index = first and headed and not header
    if is_pandas_index or _ID_NAME.fullmatch(folded(header)) or _CAMEL_ID.search(header):
        # Several rows may be about one subject.
        return distinct >= 0.9 * count or (distinct > 2 * _FEW_ROWS and "id" in folded(header))
    if count < _FEW_ROWS or distinct < 0.85 * count or _TIME_NAME.search(folded(header).replace("_", " ")):
        return False
    if re.search(r"(?m)^0\d", top) or (first and not headed and _are_long_codes(numbers)):
        return True
    if not _are_serial(numbers, distinct):
        return False
    low, high = int(numbers.min()), int(numbers.max())
    if low in _YEARS and high in _YEARS:
        return sorted_by_class and first
    if low <= 1 + (high - low + 1 - distinct):  # from 0 or 1, but for rows that were deleted
        return first or sorted_by_class
    return (low >= 1000 and (first or sorted_by_class)) or (low >= 100 and first and sorted_by_class)


def _are_long_codes(numbers: Floats) -> bool:
    """Prices are as long, but round."""
    return bool(np.median(numbers) >= 100_000 and np.mean(numbers % 10 == 0) < 0.5)


def _are_serial(numbers: Floats, distinct: int) -> bool:
    """Handed out in turn. A sorted measurement rises too, but by uneven steps, or with ties."""
    count, steps = len(numbers), np.diff(numbers)
    if np.mean(np.abs(steps) == 1) >= 0.8:
        return True
    is_dense = np.ptp(numbers) < 1.5 * distinct and count >= _MANY_ROWS
    # An ID's first digits stand for a year or a place, so that all are close beside their size.
    is_narrow = numbers.min() >= 1_000_000 and np.ptp(numbers) < numbers.min() / 10
    return distinct >= 0.95 * count and bool(is_dense or (is_narrow and np.mean(steps > 0) >= 0.9))
