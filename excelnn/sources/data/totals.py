"""Rows that sum up other rows. They are known by their arithmetic, in whatever language they are labelled."""

import math
from collections import Counter
from collections.abc import Callable
from enum import IntEnum

import numpy as np

from excelnn.maths.blocks import Floats
from excelnn.phrases import folded
from excelnn.sources.data.columns import Contents

_LAST_ROWS = 8
_LARGEST_GROUP = 5_000  # of rows under one subtotal
_EDGE = 4  # columns to look at, at each side of a wide table
_BY_CHANCE, _BY_CHANCE_IF_ODD = 1e-4, 0.1
_STATISTICS: tuple[Callable[[Floats], float], ...] = (
    *(np.sum, np.mean),  # which can show by themselves that a row is no sample
    *(np.min, np.max, np.median, np.std, lambda values: values.std(ddof=1), len),
)
# For a total that is out of date.
_LABELS = {
    *("total", "totals", "grand total", "sum", "mean", "average", "totaux", "moyenne", "summe", "gesamt"),
    *("합계", "평균", "合計", "總計", "合计", "总计", "平均"),
}


class _Look(IntEnum):
    """How far a row's words and gaps set it apart."""

    NUMBERS = 0  # nothing but its numbers could
    NAMED = 1  # by a word of its own, in a column of such words
    ODD = 2
    TOTAL = 3


def summary_rows(columns: list[Contents]) -> set[int]:
    """Subtotals, a total at the top, and the totals, means, maxima and notes at the foot."""
    columns = columns[:_EDGE] + columns[_EDGE:][-_EDGE:]
    numeric = [each for each in columns if each.is_numeric]
    if not numeric:
        return set()
    numbers = np.column_stack([each.rough_numbers for each in numeric])
    # A row may equal the one or two above it by chance, so larger groups are tried first.
    subtotals = _subtotals(numbers, 3) or _subtotals(numbers, 1)
    rows, numbers = np.delete(np.arange(len(numbers)), subtotals), np.delete(numbers, subtotals, 0)
    start, foot = _foot(numbers, _looks(columns, rows[-_LAST_ROWS:].tolist()))
    on_top = [0] if start > 3 and _chances(numbers[0], numbers[1:start])[0] < _BY_CHANCE else []
    return {*subtotals, *rows[[*on_top, *foot]].tolist()}


def _looks(columns: list[Contents], rows: list[int]) -> list[_Look]:
    looks = [_Look.NUMBERS] * len(rows)
    for each in (each for each in columns if each.words or each.gaps):
        cells = each.column.cells
        stems = Counter(word.rstrip("0123456789") for word in each.words)
        for at, cell in enumerate(cells[row] for row in rows):
            is_new = each.words.get(cell) == 1
            if is_new and folded(cell).rstrip(": ") in _LABELS:
                look = _Look.TOTAL
            elif cell in each.gaps:
                look = _Look.ODD if each.size - each.filled <= _LAST_ROWS else _Look.NUMBERS
            elif cell in each.words and (each.is_numeric or (is_new and each.size > 5 * len(stems))):
                look = _Look.NUMBERS if stems[cell.rstrip("0123456789")] > 2 else _Look.ODD
            else:
                look = _Look.NAMED if is_new else _Look.NUMBERS
            looks[at] = max(looks[at], look)
    return looks


def _foot(numbers: Floats, looks: list[_Look]) -> tuple[int, list[int]]:
    """Where the last rows begin to describe those above, one of them beyond coincidence; and which do."""
    for start in range(max(len(numbers) - _LAST_ROWS, 2), len(numbers)):
        found, is_proved = [], False
        for at in range(start, len(numbers)):
            row, look = numbers[at], looks[at - len(numbers)]
            chances = _chances(row, numbers[:start])
            is_note = len(row) > 1 and bool(np.isnan(row).all())
            is_proof = min(chances[:2]) < _BY_CHANCE or look == _Look.TOTAL
            is_proof |= look == _Look.ODD and (is_note or min(chances) < _BY_CHANCE_IF_ODD)
            # Under a total, a row with a word of its own is one more statistic; any other was added later.
            if is_proof or (look > _Look.NUMBERS and (is_proved or min(chances) <= 1)):
                found.append(at)
            elif not is_proved:
                break
            is_proved |= is_proof and not is_note
        else:
            if is_proved or np.isnan(numbers[found]).all():
                return start, found
    return len(numbers), []


def _chances(row: Floats, body: Floats) -> list[float]:
    """For each statistic that the row gives, how likely a sample is to give it too; else infinity."""
    pairs = [(value, column[~np.isnan(column)]) for value, column in zip(row, body.T, strict=True)]
    pairs = [(value, column) for value, column in pairs if len(column) > 1 and not math.isnan(value)]
    chances = []
    for statistic in _STATISTICS:
        # A row of totals may hold a mean or a ratio too, but a sample may well be ordinary in most ways.
        needed = len(pairs) / 2 if statistic is np.sum else len(pairs)
        matches: list[float] = []
        for tried, (value, column) in enumerate(pairs):
            if len(matches) + len(pairs) - tried < needed:
                break
            wanted, slack = statistic(column), _rounding(value)
            if abs(value - wanted) <= slack + 1e-9 * abs(wanted):
                chance = (np.sum(np.abs(column - wanted) <= slack) + 1) / (len(column) + 1)
                matches.append(chance**3 if abs(value) > 2 * np.abs(column).max() > 0 else chance)
        chances.append(math.prod(matches) if matches and len(matches) >= needed else math.inf)
    return chances


def _rounding(value: float) -> float:
    """Half of its last digit."""
    return 0.5 * 10.0 ** -next((digits for digits in range(9) if round(value, digits) == value), 9)


def _subtotals(numbers: Floats, smallest_group: int) -> list[int]:
    """Rows that each add up the group above them, if such groups fill the table."""
    found, running, size, largest = [], [0.0] * numbers.shape[1], 0, 0
    for at, row in enumerate(np.nan_to_num(numbers)):
        values = row.tolist()
        agree = [math.isclose(a, b, rel_tol=1e-6) for a, b in zip(values, running, strict=True) if a]
        if size >= smallest_group and 2 * sum(agree) > len(agree):
            found.append(at)
            running, size, largest = [0.0] * len(values), 0, max(largest, size)
        else:
            running, size = [a + b for a, b in zip(values, running, strict=True)], size + 1
        if size > _LARGEST_GROUP:
            return []
    return found if len(found) > 1 and largest > 2 and size <= 1 and _stand_out(numbers, found) else []


def _stand_out(numbers: Floats, rows: list[int]) -> bool:
    """In a table of 0s and 1s, or of signed numbers, a row often equals a sum by chance."""
    sizes = np.nansum(np.abs(numbers), 1)
    return bool(np.median(sizes[rows]) > 1.5 * np.quantile(np.delete(sizes, rows), 0.75))
