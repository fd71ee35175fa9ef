"""Under a sheet's figures: what they say of this sentence, and why the network has this part."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from excelnn.layout.boxes import Box, above, text_height
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL, PLAIN
from excelnn.workbook.chapter import Chapter
from excelnn.xlsx.live import Live

Reading = Callable[[Page], Live]

_READING = PANEL.but(size=13, bold=True)
_REASON = PLAIN.but(size=13)


def remarks(draft: PageDraft, topic: str, reading: Reading | None = None) -> Box:
    """Their words are under `attending.TOPIC`."""
    words, boxes = draft.words, []
    if reading:
        # Its blanks are about as long as what fills them, but each pull takes a line.
        like = words.entries[f"attending.{topic}.reading"].replace(
            "{pulls}", "\n" * (draft.names.network.sample.size - 1)
        )
        height = text_height(like, _READING, draft.columns * draft.cell_width - 40)
        boxes.append(
            draft.cell(partial(reading, draft.page), _READING, draft.rows(height + 8), draft.columns)
        )
    if key := draft.names.first_key(f"attending.{topic}.reason"):
        boxes.append(draft.text(words(key), draft.columns, _REASON))
    return above(*boxes, gap=4)


def remarked(chapter: Chapter, topic: str, reading: Reading | None = None) -> Chapter:
    def body(draft: PageDraft) -> Box:
        return above(chapter.body(draft), remarks(draft, topic, reading), gap=10, centred=True)

    return replace(chapter, body=body)
