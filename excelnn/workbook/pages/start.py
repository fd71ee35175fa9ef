"""The first sheet: the question, the step to show, a way to every other sheet, and what the colours mean."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space, text_height, wrap
from excelnn.layout.contents import Copied
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.frame import Link, link
from excelnn.layout.theme import LINK, PANEL, PLAIN, STRONG, THEME, banner, marked
from excelnn.workbook.chapter import Chapter
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.verdict import prediction, predicts_one_amount
from excelnn.xlsx.allowed import Allowed, counting_to
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import Live

GROUPS = {
    "forward": "forward",
    "backward": "delta",
    "update": "weight",
    "explore": "input",
}  # with their roles
_EXAMPLES, _LARGEST_EXAMPLE = 2, 8  # pictures, and their side
_HOOK, _FACT = STRONG.but(size=16), PLAIN.but(size=10, colour=THEME.quiet)


def start(
    book: LessonBook, chapters: Sequence[Chapter], hook: str, facts: Sequence[str], draft: PageDraft
) -> Box:
    pictures = [_picture(book, draft, at) for at in examples(book)]
    room = draft.columns - sum(box.width + 1 for box in pictures)
    heights = pictures[0].heights if pictures else [text_height(hook, _HOOK, room * draft.cell_width) + 16]
    asked = draft.cell(hook, _HOOK, heights, room)
    top = above(beside(*pictures, asked, gap=1), space([6]), _controls(book, draft))
    parts = [top, _links(book, draft, chapters), _legend(book, draft)]
    if facts:
        parts.append(draft.text("\n".join(f"• {fact}" for fact in facts), draft.columns, _FACT))
    return above(*parts, gap=8)


def examples(book: LessonBook) -> list[int]:
    """The first small grey picture of each of the first classes."""
    samples, shape = book.history.held_samples, book.network.sample.shape
    if not (
        book.names.pictures and book.network.labelled and shape[2] == 1 and max(shape) <= _LARGEST_EXAMPLE
    ):
        return []
    return [] if samples.y is None else np.unique(samples.y, return_index=True)[1][:_EXAMPLES].tolist()


def _picture(book: LessonBook, draft: PageDraft, at: int) -> Box:
    sample = book.network.sample
    values = book.history.held_samples.x[at]

    def original() -> Area:
        gallery = book.typed[sample]
        rows, columns = (int(along[0, 0, 0, at]) for along in gallery.positions)
        return Area(gallery.sheet, rows, columns, Grid(sample.shape, 0, 1, (2,)), values)

    cells = Figure(draft, sample, content=Copied(original, values=values)).in_colour_alone()
    name = draft.cell(
        lambda: book.class_name(book.typed[book.network.answer].cell(at)),
        STRONG.but(align="center", shrink=True),
        [draft.label_row],
        cells.width,
    )
    return above(cells, name)


def _links(book: LessonBook, draft: PageDraft, chapters: Sequence[Chapter]) -> Box:
    lead, rows = draft.across(150), list[Box]()
    width = (draft.columns - lead) // max((draft.columns - lead) // draft.across(105), 1)
    style = LINK.but(size=10, fill=THEME.panel, border="FFFFFF", line="thick")
    tabs = [
        (page.sheet.name, chapter.group) for page, chapter in zip(draft.canvas.pages, chapters, strict=True)
    ]
    for group, role in GROUPS.items():
        own = [link(draft, Link(tab, tab), style, [24], width) for tab, its in tabs if its == group]
        if lines := wrap(own, draft.columns - lead, 0):
            name = book.words(f"start.{group}", number=len(rows) + 1)
            heading = banner(role, 11).but(shrink=True, border="FFFFFF", line="thick")
            rows.append(beside(draft.cell(name, heading, [24] * len(lines), lead), above(*lines)))
    return above(*rows)


def _legend(book: LessonBook, draft: PageDraft) -> Box:
    roles = ("typed", "weight", "forward", "backward")[: 4 if book.lesson.train else 3]
    keys = [(marked(role, book.words(f"start.key.{role}")), banner(role, 10)) for role in roles]
    keys += [
        (book.words(f"start.key.{sign}"), PLAIN.but(size=10, align="center", fill=getattr(THEME, sign)[-1]))
        for sign in ("positive", "negative")
    ]
    width = draft.columns // len(keys)
    return beside(*(draft.cell(text, style.but(shrink=True), [22], width) for text, style in keys))


def _controls(book: LessonBook, draft: PageDraft) -> Box:
    history, words, (first, last) = book.history, book.words, book.step_range

    def control(name: str, value: int, allowed: Allowed, label: str, text: str) -> Box:
        heights = [draft.two_lines + 6]
        entry = draft.entry(value, allowed, partial(placed, name), pixels=100, heights=heights)
        typed = beside(draft.cell(label, STRONG.but(size=13, shrink=True), heights, draft.across(150)), entry)
        return beside(typed, draft.cell(text, PLAIN.but(size=11), heights, draft.columns - typed.width))

    def placed(name: str, cell: Live) -> None:
        book.choices[name] = cell
        if name == "step":
            draft.canvas.book.define("training_step", cell)

    about = "step" if book.trains else "sample" if first else "sample_or_pad"
    text = words(f"start.{about}", first=first, last=last)
    rows = [control("step", history.opening + 1, counting_to(last, first), "training_step", text)]
    if not book.trains and first == last:  # nothing to choose, so the cell stays out of sight
        rows = [Box((), draft.columns, lambda row, column: placed("step", draft.page.work(1)))]
    if book.network.means:
        size = history.schedule.batch_size
        text = words("start.member_text", size=size)
        rows.append(control("member", 1, counting_to(size), words("start.member"), text))
    if book.network.classifies or predicts_one_amount(book):
        said = partial(prediction, book, draft.page)
        rows.append(draft.cell(said, PANEL.but(size=13, bold=True), [28], draft.columns))
    return above(*rows)
