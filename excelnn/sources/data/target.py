"""Which column is meant as the target, and whether it holds classes, when the user does not say."""

import unicodedata
from collections import Counter
from collections.abc import Collection

import numpy as np

from excelnn import limits
from excelnn.maths.blocks import Floats
from excelnn.phrases import folded
from excelnn.sources.data.columns import FEW_VALUES, Contents

_CLASS_NAMES = ("class", "classe", "klasse", "species", "espèce", "类别", "類別", "클래스")
_LABEL_NAMES = ("label", "labels", "标签", "標籤", "레이블")
_TARGET_NAMES = ("target", "cible", *_LABEL_NAMES, "survived", *_CLASS_NAMES, "outcome", "diagnosis")
_NEIGHBOURS = 30
_MOST_ROWS = 2_000
_PIXEL_COLUMNS = 25


def declared_target(columns: list[Contents]) -> Contents | None:
    """The one that the file itself marks, or heads with a telling word."""
    if flagged := [each for each in columns if {"class", "c"} & set(each.column.flags)]:
        return flagged[-1]
    by_header = {folded(each.column.header): each for each in columns}
    return next((by_header[name] for name in _TARGET_NAMES if name in by_header), None)


def first_or_last(columns: list[Contents]) -> Contents:
    """The last, unless that is one measurement among others, and the first looks like their label."""
    if len(columns) < 2:
        return columns[0]
    first, *middle, last = columns
    if not all(each.is_numeric for each in (*middle, last)):
        return last
    # Rows of pixels have their label at either end. A corner pixel is nearly constant, or takes many values.
    if len(columns) >= _PIXEL_COLUMNS and _are_even_classes(first.counts) > _are_even_classes(last.counts):
        return first
    middle = middle[-_NEIGHBOURS:]
    # Under a header, a few numbers in the first column are as likely to count rooms as to name classes.
    if first.is_numeric and (
        first.column.header or not (_are_even_classes(first.counts) and is_grouped(first))
    ):
        return last
    distinct = len(last.counts)
    unlike_neighbours = not middle or np.median([len(each.counts) for each in middle]) > 1.5 * distinct
    is_price = any(unicodedata.category(sign) == "Sc" for sign in last.unit.before + last.unit.after)
    if is_price or (_are_codes(last) and unlike_neighbours):
        return last
    return last if middle and _is_response(last, first, middle) else first


def is_grouped(contents: Contents) -> bool:
    """Whether the rows are sorted by its values, or nearly."""
    cells, distinct = contents.column.cells, len(contents.counts)
    changes = sum(map(str.__ne__, cells, cells[1:]))
    return 3 * distinct <= len(cells) and changes <= min(2 * distinct, len(cells) / 4)


def numbers_are_classes(header: str, numbers: Floats) -> bool:
    """Whether a target's numbers name its classes, rather than measure something."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) == 2:
        return True
    if (values % 1).any() or len(values) > limits.CLASSES:
        return False
    are_numbered = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    # Some collections head every target "class", even a price.
    if folded(header) in _CLASS_NAMES and np.median(counts) >= (2 if are_numbered else 4):
        return True
    by_design = are_numbered and (np.ptp(counts) <= 1 or folded(header) in _LABEL_NAMES)
    return len(numbers) >= 3 * len(values) and bool(len(values) <= FEW_VALUES or by_design)


def _are_codes(contents: Contents) -> bool:
    numbers = contents.rough_numbers
    return numbers_are_classes("", numbers[np.isfinite(numbers)]) if np.isfinite(numbers).any() else False


def _are_even_classes(counter: Counter[str]) -> bool:
    counts: Collection[int] = counter.values()
    return len(counts) <= 5 * FEW_VALUES and max(counts) <= min(0.8 * sum(counts), 10 * min(counts))


def _is_response(last: Contents, first: Contents, middle: list[Contents]) -> bool:
    """A label shows in many measurements. A factor shows only in the result, which the others explain too."""
    numbers = np.column_stack([each.rough_numbers for each in (*middle, last)])
    rows = np.flatnonzero(np.isfinite(numbers).all(1))
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    names, codes = np.unique(np.array(first.labels)[rows], return_inverse=True)
    if len(rows) < 2 * (len(names) + len(middle)) or not len(rows):
        return False
    groups, numbers = np.eye(len(names))[codes], numbers[rows]
    shows_in_middle = max(_explained(column, groups) for column in numbers.T[:-1]) > 0.15
    return (
        not shows_in_middle and _explained(numbers[:, -1], np.column_stack([groups, numbers[:, :-1]])) > 0.5
    )


def _explained(values: Floats, by: Floats) -> float:
    """Adjusted R²: about 0 for noise, however many columns there are."""
    if not np.ptp(values):
        return 0
    errors = values - by @ np.linalg.lstsq(by, values)[0]
    return float(1 - errors @ errors / (len(values) - by.shape[1]) / values.var(ddof=1))
