"""A table of words and numbers across the whole page."""

from collections.abc import Sequence
from typing import NamedTuple

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.theme import PLAIN, THEME, banner


class Column(NamedTuple):
    heading: Text
    share: int  # of the width
    cells: Sequence[Text]
    strong: bool = False
    prose: bool = False


def table(draft: PageDraft, columns: Sequence[Column], rows: Sequence[int], head: int = 46) -> Box:
    """`rows` and `head` are heights, in pixels."""
    shares = [column.share for column in columns]
    widths = [round(draft.columns * share / sum(shares)) for share in shares]
    widths[shares.index(max(shares))] += draft.columns - sum(widths)

    def box(column: Column, width: int) -> Box:
        style = PLAIN.but(
            size=11 if column.prose else 14,
            align="left" if column.prose else "center",
            bold=column.strong,
            border=THEME.rule,
        )
        heading = draft.cell(
            column.heading, banner("input", 11).but(border="FFFFFF"), draft.rows(head), width
        )
        return above(
            heading,
            *(
                draft.cell(text, style, draft.rows(row), width)
                for text, row in zip(column.cells, rows, strict=True)
            ),
        )

    return beside(*map(box, columns, widths))
