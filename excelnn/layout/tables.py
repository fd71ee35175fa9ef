"""A table of words and numbers across the whole page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.theme import PLAIN, THEME, banner


class Column(NamedTuple):
    heading: Text
    share: int  # of the width
    cells: Sequence[Text]
    strong: bool = False
    prose: bool = False
    number_format: str = PLAIN.number_format


def table(draft: PageDraft, columns: Sequence[Column], rows: Sequence[int], head: int = 46) -> Box:
    """`rows` and `head` are heights, in pixels."""
    shares = np.cumsum([0, *(column.share for column in columns)])
    widths = np.diff((shares * draft.columns / shares[-1]).round()).astype(int).tolist()

    def box(column: Column, width: int) -> Box:
        style = PLAIN.but(
            size=11 if column.prose else 14,
            align="left" if column.prose else "center",
            bold=column.strong,
            border=THEME.rule,
            number_format=column.number_format,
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
