"""Rectangles of cells that can be measured and arranged before anything is drawn."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import east_asian_width

from excelnn.xlsx.style import Style

GAP = 14  # pixels between boxes that stand above one another
_WORD = re.compile(
    r"[\u2e80-\u9fff\uff00-\uffef]|[^ \u2e80-\u9fff\uff00-\uffef]+ ?| "
)  # Chinese breaks anywhere


Drawer = Callable[[int, int], object]  # is given a box's first row and column


@dataclass(slots=True)  # not frozen, which would triple the cost of making one
class Box:
    heights: tuple[int, ...]  # of its rows, in pixels
    width: int  # in columns
    draw: Drawer = lambda row, column: None
    # The first row and the height of each stretch that an operator before the box should point at.
    operator_rows: tuple[tuple[int, int], ...] = ()


def space(heights: Iterable[int] = (), width: int = 0) -> Box:
    return Box(tuple(heights), width)


def beside(*boxes: Box, gap: int = 0) -> Box:
    def draw(row: int, column: int) -> None:
        for box in boxes:
            box.draw(row, column)
            column += box.width + gap

    heights: tuple[int, ...] = ()
    operator_rows: tuple[tuple[int, int], ...] = ()
    width = -gap
    for box in boxes:
        heights = _level(heights, box.heights)
        width += box.width + gap
        operator_rows = operator_rows or box.operator_rows
    return Box(heights, width, draw, operator_rows)


def _level(one: tuple[int, ...], other: tuple[int, ...]) -> tuple[int, ...]:
    """The greater height in each row. In long columns of cells, they are mostly the same."""
    short, long = (one, other) if len(one) < len(other) else (other, one)
    return long if long[: len(short)] == short else (*map(max, short, long), *long[len(short) :])


def above(*boxes: Box, gap: int = 0, centred: bool = False) -> Box:
    if gap:
        boxes = tuple(each for box in boxes if box.heights for each in (space([gap]), box))[1:]
    width = max([box.width for box in boxes], default=0)

    def draw(row: int, column: int) -> None:
        for box in boxes:
            box.draw(row, column + ((width - box.width) // 2 if centred else 0))
            row += len(box.heights)

    heights: list[int] = []
    operator_rows: tuple[tuple[int, int], ...] = ()
    for box in boxes:
        if box.operator_rows and not operator_rows:
            operator_rows = tuple((len(heights) + first, rows) for first, rows in box.operator_rows)
        heights += box.heights
    return Box(tuple(heights), width, draw, operator_rows)


def tiled(rows: int, columns: int, box: Callable[[int, int], Box], gap: int = 0) -> Box:
    return above(*(beside(*(box(row, at) for at in range(columns)), gap=gap) for row in range(rows)))


def shifted(box: Box, columns: int) -> Box:
    return beside(space(width=columns), box)


def wrap(boxes: Iterable[Box], columns: int, gap: int) -> list[Box]:
    """Lines of boxes, as words make lines of text."""
    lines: list[list[Box]] = []
    for box in boxes:
        if not lines or sum(each.width + gap for each in lines[-1]) + box.width > columns:
            lines.append([])
        lines[-1].append(box)
    return [beside(*line, gap=gap) for line in lines]


def text_width(text: str, style: Style) -> int:
    """In pixels, erring on the wide side, since programs and fonts differ."""
    return round(_ems(text) * style.size * 4 / 3 * (1.05 if style.bold else 1))


@lru_cache(maxsize=10_000)
def _ems(text: str) -> float:
    if len(text) != 1:
        return sum(map(_ems, text))
    if east_asian_width(text) in "WF" or text > "\u218f":
        return 1
    return 0.27 if text in " \u00a0iljtf.,:;'’()" else 0.64 if text.isupper() or text in "mw" else 0.51


@lru_cache(maxsize=10_000)
def longest_word(text: str, style: Style) -> int:
    return max((text_width(word.strip(), style) for word in _WORD.findall(text)), default=0)


def text_lines(text: str, style: Style, width: int) -> int:
    room = max(width - margin(style), 1)
    lines = 0
    for paragraph in text.split("\n"):
        lines, used = lines + 1, 0
        for word in _WORD.findall(paragraph):
            bare = text_width(word.rstrip(), style)
            if used and used + bare > room:
                lines, used = lines + 1, 0
            lines += bare // (room + 1)
            used += text_width(word, style)
    return lines


@lru_cache(maxsize=10_000)
def text_height(text: str, style: Style, width: int) -> int:
    leading = 1.95 if "W" in map(east_asian_width, text) else 1.56
    return round(text_lines(text, style, width) * style.size * leading) + 5


def margin(style: Style) -> int:
    return 8 if style.align == "center" else 22


@lru_cache(maxsize=10_000)
def least_width(text: str, style: Style, lines: int) -> int:
    """The pixels that the text needs to fit on so many lines."""
    width = max(longest_word(text, style), text_width(text, style) // lines) + margin(style)
    while text_lines(text, style, width) > lines + text.count("\n"):
        width += max(4, width // 30)
    return width
