"""The teacher's sheets: a title, a sentence and a table, printed as wide as one page."""

import math
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from excelnn.layout.boxes import longest_word, text_height, text_width
from excelnn.layout.theme import PLAIN, STRONG, THEME, banner
from excelnn.words import Words
from excelnn.xlsx.grid import span
from excelnn.xlsx.live import Live
from excelnn.xlsx.sheet import Book, Content, Sheet
from excelnn.xlsx.style import Style

FIRST_ROW = 4  # of the table's body
TEXT = PLAIN.but(size=12, border=THEME.rule)
EARNED_FILL, MISSED_FILL = "E3F4E8", "FDE8EA"
NUMBER = TEXT.but(align="center")
_HEAD = banner("input", 11).but(border=THEME.rule)
_WIDEST, _LEAST_TOTAL, _SCREEN = 520, 1100, 1240  # pixels

Entry = Content | tuple[Content, Style]


def add_table(
    book: Book,
    words: Words,
    topic: str,
    heads: Sequence[str],
    rows: Sequence[Sequence[Entry]],
    widest: Sequence[int] = (),
    **details: object,
) -> Sheet:
    """`topic` is its table in the wording. Text wraps at each column's `widest`, in pixels."""
    tab, title, intro = (words(f"{topic}.{part}", **details) for part in ("tab", "title", "intro"))
    sheet = book.add(tab)
    table: list[list[tuple[Content, Style]]] = [
        [(head, _HEAD) for head in heads],
        *([_styled(entry) for entry in row] for row in rows),
    ]
    limits = widest or [_WIDEST] * len(heads)
    widths = [min(_width(head, [row[at] for row in table[1:]]), limits[at]) for at, head in enumerate(heads)]
    widths = [math.ceil(width * max(1, _LEAST_TOTAL / sum(widths))) for width in widths]
    for at, width in enumerate(widths, 1):
        sheet.set_widths(at, at, width)
    in_view = max(bisect(list(accumulate(widths)), _SCREEN), 1)  # columns
    for at, (text, style) in enumerate([(title, STRONG.but(size=20)), (intro, PLAIN.but(size=12))], 1):
        sheet.put(at, 1, text, style, (1, in_view))
        sheet.heights[at] = text_height(text, style, sum(widths[:in_view])) + 6
    for at, row in enumerate(table, FIRST_ROW - 1):
        for column, (content, style) in enumerate(row, 1):
            sheet.put(at, column, content, style)
        heights = (
            text_height(_text(content), style, width)
            for (content, style), width in zip(row, widths, strict=True)
        )
        sheet.heights[at] = min(max(heights), 540)  # Excel's tallest row
    sheet.printed, sheet.printed_head = span(1, 1, len(rows) + FIRST_ROW - 1, len(heads)), FIRST_ROW - 1
    sheet.frozen = (FIRST_ROW - 1, 0)
    return sheet


def _styled(entry: Entry) -> tuple[Content, Style]:
    return entry if isinstance(entry, tuple) else (entry, TEXT if isinstance(entry, str) else NUMBER)


def _text(content: Content) -> str:
    shown = content.value if isinstance(content, Live) else content
    return shown if isinstance(shown, str) else "−0.00"


def _width(head: str, cells: Sequence[tuple[Content, Style]]) -> int:
    needs = (text_width(line, style) + 26 for content, style in cells for line in _text(content).split("\n"))
    return max([longest_word(head, _HEAD) + 14, *needs])
