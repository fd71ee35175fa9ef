"""Measuring a rule before it is stated: raise one cell a little, and see how far the loss moves."""

from collections.abc import Sequence
from functools import partial

from excelnn.layout.boxes import Box, above, space
from excelnn.layout.choice import Choice, clearest
from excelnn.layout.draft import PageDraft
from excelnn.layout.lighting import on_cell
from excelnn.layout.shading import CONTRAST
from excelnn.layout.spotlight import Spotlight
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.nudge_table import CLOSE, NudgeTable
from excelnn.workbook.sections import Nudge
from excelnn.xlsx.live import ABS, IF, Live, join, readable, rounded


def measurement(book: LessonBook, nudges: Sequence[Nudge], spotlight: Spotlight, draft: PageDraft) -> Box:
    """With the spotlight's chooser, since the cell that is lit is the one that is nudged."""
    if not nudges:
        return spotlight.chooser(draft)
    table = NudgeTable(draft)
    rows = [partial(_texts, book, table, spotlight, nudge) for nudge in nudges]
    measured = table.box(draft.words("measure.title"), rows, draft.label_row + 14)
    return above(spotlight.chooser(draft, table.control), space([3]), measured)


def _texts(book: LessonBook, table: NudgeTable, spotlight: Spotlight, nudge: Nudge) -> list[Live]:
    page, slope, size, stage = spotlight.page, nudge.slope, table.size, book.network.stage_of(nudge.slope)
    assert slope.of and stage
    choice, exists = spotlight.choice, None
    key = "measure.raise" if nudge.loss is book.network.loss else "measure.raise_without_l2"
    if nudge.contrast and (merit := stage.layer.contrast(stage, slope)):
        number, found = clearest(page, slope, merit)
        exists = page.work(IF(found, 1, 0)).equals(1)
        choice, key = Choice.numbered(page, slope, number), book.names.key(slope, "_contrast")
        for area in (
            each for block in page.blocks if block.axes == slope.axes for each in page.blocks[block]
        ):
            page.shown[area].lights.append((on_cell(page, area, choice.at, exists), CONTRAST))
    before, after = book.nudges.before(nudge), book.nudges.after(nudge, choice.number, size)
    moved = table.moved(before, after)
    given = page.work(page.cell(slope, *choice.at))
    measured = page.work(moved / size)
    # Past 12 digits of the loss, what moved is rounding noise.
    agrees = ABS(measured - given) * 1e9 <= ABS(given) * (CLOSE * 1e9) + (before + 1) * 1e-3 / size
    what = join(book.names.caption(slope.of), join(" (", choice.name, ")") if slope.size > 1 else "")
    label = table.say(key, cell=what)
    texts = [
        IF(agrees, label, join(label, " ", book.words("measure.differs"))),
        *(readable(each, 6) for each in (before, after)),
        IF(ABS(moved) * 1e6 >= 1, rounded(moved, 6), readable(moved, 6)),  # 0.000043, not 4.3E-05
        readable(measured, 3),
        join(IF(agrees, "✓ ", "≠ "), readable(given, 3)),
    ]
    if exists is None:
        return texts
    return [IF(exists, text, "" if at else book.words(f"{key}_none")) for at, text in enumerate(texts)]
