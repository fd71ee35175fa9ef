"""The first sheet: a map of the network with links, the step to show, and how to read the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from excelnn.layout.boxes import Box, above, beside, text_height, wrap
from excelnn.layout.draft import PageDraft
from excelnn.layout.frame import Link, link
from excelnn.layout.theme import LINK, PANEL, PLAIN, STRONG, THEME, banner, marked
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.verdict import prediction, predicts_one_amount
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.live import Live, join, readable
from excelnn.xlsx.style import Style

_NAME = LINK.but(size=20, bold=True, fill=THEME.panel)


@dataclass(frozen=True)
class Stop:
    sheet: str
    role: str
    group: str  # forward, backward or explore
    detail: str
    point: str


def start(book: LessonBook, stops: Sequence[Stop], facts: Sequence[str], draft: PageDraft) -> Box:
    words, half = book.words, draft.columns // 2
    roles = ("typed", "weight", "forward", "backward")[: 4 if book.lesson.train else 3]
    keys = [marked(role, words(f"start.key.{role}")) for role in roles]
    legend = beside(
        *(
            draft.cell(key, banner(role, 14), [40], half // len(roles))
            for role, key in zip(roles, keys, strict=True)
        )
    )
    reading = above(legend, draft.cell(words("start.how"), PLAIN, [76], legend.width))
    parts = [beside(_controls(book, draft, draft.columns - legend.width - 1), reading, gap=1)]
    for group in ("forward", "backward", "explore"):
        if own := [stop for stop in stops if stop.group == group]:
            cards = (
                _links(draft, own) if group == "explore" else _cards(draft, own, backward=group == "backward")
            )
            parts.append(
                above(
                    draft.cell(
                        words(f"start.{group}"), STRONG.but(size=15), [draft.label_row + 8], draft.columns
                    ),
                    cards,
                )
            )
    if facts:
        parts.append(_facts(draft, facts))
    return above(*parts, gap=12)


def _facts(draft: PageDraft, facts: Sequence[str]) -> Box:
    """Each on a line of its own, and two abreast where there are many."""
    style, abreast = PANEL.but(size=13, valign="top"), 2 if len(facts) > 2 else 1
    width, each = draft.columns // abreast, -(-len(facts) // abreast)
    texts = ["\n".join(f"• {fact}" for fact in facts[at : at + each]) for at in range(0, len(facts), each)]
    heights = draft.rows(max(text_height(text, style, width * draft.cell_width) for text in texts) + 4)
    return beside(*(draft.cell(text, style, heights, width) for text in texts))


def _links(draft: PageDraft, stops: Sequence[Stop]) -> Box:
    width = max(draft.across(170), draft.columns // len(stops))
    style = _NAME.but(size=15, bold=False, border="FFFFFF", line="thick")
    return above(
        *wrap(
            (link(draft, Link(stop.sheet, stop.sheet), style, [46], width) for stop in stops),
            draft.columns,
            0,
        )
    )


def _cards(draft: PageDraft, stops: Sequence[Stop], *, backward: bool) -> Box:
    width = max(draft.across(210), (draft.columns + 1) // len(stops) - 1)
    band, name = draft.cell_height + 2, draft.cell_height * 8 // 5
    about = PANEL.but(size=14, align="center", valign="top")
    height = max(text_height(stop.point, about, width * draft.cell_width) for stop in stops) + 8
    arrow = draft.cell("◄" if backward else "►", Style(size=18, colour=THEME.quiet), [band, name, height], 1)
    cards = []
    for at, stop in enumerate(stops):
        # LibreOffice gives every link its own dark blue, so a link cannot stand on the colour.
        card = above(
            draft.cell(stop.detail, banner(stop.role, 16).but(wrap=False, shrink=True), [band], width),
            link(draft, Link(stop.sheet, stop.sheet), _NAME, [name], width),
            draft.cell(stop.point, about, [height], width),
        )
        cards.append(card if not at else beside(card, arrow) if backward else beside(arrow, card))
    # The error runs from right to left.
    return above(*wrap(cards, draft.columns, 0, reverse=backward), gap=6)


def _controls(book: LessonBook, draft: PageDraft, width: int) -> Box:
    history, words, (first, last) = book.history, book.words, book.step_range

    def control(name: str, value: int, low: int, high: int, label: str, text: str, height: int) -> Box:
        entry = draft.entry(
            value, counting_to(high, low), partial(placed, name), pixels=130, heights=[height]
        )
        title = draft.cell(label, STRONG.but(size=18, wrap=False, shrink=True), [height], draft.across(180))
        return beside(
            title, entry, draft.cell(text, PLAIN.but(size=13), [height], width - title.width - entry.width)
        )

    def placed(name: str, cell: Live) -> None:
        book.choices[name] = cell
        if name == "step":
            draft.canvas.book.define("training_step", cell)

    step, member = history.opening
    text = words("start.step" if book.trains else "start.sample", first=first, last=last)
    rows = [control("step", step + 1, first, last, "training_step", text, 56)]
    if not book.trains and last == 1:  # nothing to choose, so the cell stays out of sight
        rows = [Box((), width, lambda row, column: placed("step", draft.page.work(1)))]
    if book.network.means:
        size = history.schedule.batch_size
        rows.append(
            control(
                "member",
                member + 1,
                1,
                size,
                words("start.member"),
                words("start.member_text", size=size),
                48,
            )
        )
    if book.network.classifies or predicts_one_amount(book):
        rows.append(draft.cell(partial(_outcome, book, draft), PLAIN.but(size=16), [48], width))
    return above(*rows)


def _outcome(book: LessonBook, draft: PageDraft) -> Live:
    said = prediction(book, draft.page)
    if "loss" not in (block.name for block in book.canvas.values):
        return said
    return join(said, " ", book.say("start.loss", loss=readable(draft.page.cell(book.network.loss), 3)))
