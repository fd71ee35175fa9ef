"""The sheets that are only read: the glossary and the teacher's notes."""

from collections.abc import Sequence

from excelnn.layout.boxes import Box, above, beside, text_height
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import PLAIN, THEME, banner
from excelnn.xlsx.style import Style

NOTE_PARTS = ("point", "question", "answer", "mistake")


def _table(draft: PageDraft, rows: Sequence[Sequence[str]], widths: Sequence[int], style: Style) -> Box:
    lines = []
    for at, row in enumerate(rows):
        striped = style.but(fill=None if at % 2 else THEME.panel)
        columns = [
            (text, striped.but(bold=not place), width)
            for place, (text, width) in enumerate(zip(row, widths, strict=True))
        ]
        height = max(text_height(text, each, width * draft.cell_width) for text, each, width in columns)
        lines.append(beside(*(draft.cell(text, each, [height + 4], width) for text, each, width in columns)))
    return above(*lines)


def glossary(draft: PageDraft) -> Box:
    entries = draft.words.under("glossary")
    rows = [
        (term, entries[key.replace(".term", ".meaning")])
        for key, term in entries.items()
        if key.endswith(".term")
    ]
    half, term = (draft.columns - 1) // 2, draft.across(190)
    middle = -(-len(rows) // 2)
    style = PLAIN.but(size=draft.cell_height // 2 - 1)
    return beside(
        *(_table(draft, part, (term, half - term), style) for part in (rows[:middle], rows[middle:])), gap=1
    )


def notes(rows: Sequence[Sequence[str]], draft: PageDraft) -> Box:
    """Each row is a sheet's name and its `NOTE_PARTS`."""
    name = draft.across(150)
    widths = [name, *[(draft.columns - name) // len(NOTE_PARTS)] * len(NOTE_PARTS)]
    titles = [draft.words(f"notes.{part}") for part in ("sheet", *NOTE_PARTS)]
    head = beside(
        *(
            draft.cell(title, banner("input").but(align="left"), [26], width)
            for title, width in zip(titles, widths, strict=True)
        )
    )
    return above(head, _table(draft, rows, widths, PLAIN.but(size=draft.cell_height // 3 + 2)))
