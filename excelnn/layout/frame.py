"""The frame that every page shares, and the choice of a cell size at which a page fills one screen."""

from collections.abc import Sequence
from dataclasses import dataclass

from excelnn import limits
from excelnn.layout.boxes import Box, above, beside, space, text_height, text_width
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.fit import Body, largest_fit
from excelnn.layout.page import WORKINGS, Page
from excelnn.layout.theme import LINK, PANEL, PLAIN, SMALL, STRONG, THEME, banner, colour, marked
from excelnn.xlsx.grid import span
from excelnn.xlsx.style import Style

SCREEN_HEIGHT = 870
_LEFT = WORKINGS + 2


@dataclass(frozen=True)
class Link:
    text: Text
    sheet: str


@dataclass(frozen=True)
class Frame:
    title: str
    role: str = "input"
    intro: str = ""
    equation: str = ""
    try_this: str = ""
    keras: str = ""
    note: str = ""
    route: Sequence[tuple[str, bool]] = ()  # the stops through the network, and whether this page is there
    status: Text = None
    control: Link | None = None  # to where the status is changed
    warning: Text = None
    previous: Link | None = None
    next: Link | None = None


def compose(page: Page, frame: Frame, body: Body, widest: float = 1.3, tallest: int = 88) -> None:
    """Draw the page with the largest cells that suit it. `widest` is how far from square they may be."""
    draft, whole = _fit(page, frame, body, widest, tallest)
    remedy = "Use fewer inputs, units or filters."
    limits.within(whole.width, limits.COLUMNS, f"Columns on sheet {page.sheet.name}", remedy)
    whole.draw(1, _LEFT)
    sheet = page.sheet
    sheet.heights.update(enumerate(whole.heights, 1))
    sheet.set_widths(WORKINGS, WORKINGS, 60, hidden=True)
    sheet.set_widths(WORKINGS + 1, WORKINGS + 1, 10)
    sheet.set_widths(_LEFT, _LEFT + whole.width - 1, draft.cell_width)
    sheet.worksheet.sheet_properties.tabColor = f"FF{colour(frame.role)}"
    selection = sheet.worksheet.sheet_view.selection[0]
    selection.activeCell = selection.sqref = span(1, WORKINGS + 1, 1, 1)
    sheet.print_on_one_page(span(1, _LEFT, len(whole.heights), whole.width))
    sheet.protect()


def _fit(page: Page, frame: Frame, body: Body, widest: float, tallest: int) -> tuple[PageDraft, Box]:
    def room_in(draft: PageDraft) -> int:
        return SCREEN_HEIGHT - sum(_header(draft, frame).heights) - sum(_footer(draft, frame).heights) - 12

    draft, box = largest_fit(page, body, room_in, widest, tallest)
    room = room_in(draft)
    slack = max(0, room - sum(box.heights))
    middle = above(space([4 + slack * 2 // 5], draft.columns), box, space([8 + slack * 3 // 5]), centred=True)
    # Under a page that scrolls, nobody would find the footer.
    parts = (
        (middle, _footer(draft, frame))
        if sum(box.heights) <= room
        else (space([6]), _footer(draft, frame), middle)
    )
    return draft, above(_header(draft, frame), *parts)


def link(draft: PageDraft, target: Link | None, style: Style, heights: Sequence[int], width: int) -> Box:
    if not target:
        return space(heights, width)
    return draft.cell(
        target.text,
        style,
        heights,
        width,
        lambda row, column: draft.page.sheet.link(row, column, target.sheet),
    )


def _paragraph(draft: PageDraft, text: str, style: Style, width: int) -> Box:
    return (
        draft.cell(text, style, [text_height(text, style, width * draft.cell_width)], width)
        if text
        else space()
    )


def _header(draft: PageDraft, frame: Frame) -> Box:
    columns, step = draft.columns, draft.across(170)
    title = STRONG.but(size=22, colour=colour(frame.role), wrap=False, shrink=True)
    top = beside(
        draft.cell(frame.title, title, [40], columns - 2 * step),
        link(draft, frame.previous, LINK, [40], step),
        link(draft, frame.next, LINK, [40], step),
    )
    status = draft.cell(
        frame.status, STRONG.but(align="right", wrap=False, shrink=True), [26], draft.across(480)
    )
    route = _route(draft, frame, columns - status.width - step)
    where = beside(route, status, link(draft, frame.control, LINK, [26], step))
    maths = PLAIN.but(size=16, italic=True, colour=colour(frame.role))
    alarm = STRONG.but(size=13, colour=THEME.warning, wrap=False, shrink=True)
    return above(
        top,
        where if frame.route or frame.status else space(),
        space([4]),
        _paragraph(draft, frame.intro, PLAIN.but(size=16), columns),
        _paragraph(draft, frame.equation, maths, columns),
        draft.cell(frame.warning, alarm, [20], columns),
    )


def _route(draft: PageDraft, frame: Frame, columns: int) -> Box:
    """The stops nearest to this page, as many as there is room for."""
    other = SMALL.but(size=12, fill=THEME.panel, shrink=True)
    current = banner(frame.role).but(wrap=False, shrink=True)
    backward = frame.role == "delta"
    chips = []
    for at, (name, here) in enumerate(frame.route):
        text = f"{name}  {'◄' if backward else '►'}" if at < len(frame.route) - 1 else name
        chips.append(
            (
                draft.cell(
                    text, current if here else other, [26], draft.across(min(text_width(text, other), 200))
                ),
                here,
            )
        )
    while sum(chip.width for chip, _ in chips) > columns:
        at = next((at for at, (_, here) in enumerate(chips) if here), 0)
        chips.pop(0 if at > len(chips) / 2 else -1)
    row = beside(*(chip for chip, _ in chips)) if chips else space()
    return beside(row, space(width=columns - row.width))


def _footer(draft: PageDraft, frame: Frame) -> Box:
    words, columns = draft.words, draft.columns
    code = PANEL.but(size=11, font="Courier New")
    code_width = (
        min(draft.across(max(map(len, frame.keras.split("\n"))) * 9 + 40), columns // 2) if frame.keras else 0
    )
    cards = []
    if frame.try_this:
        text = marked("typed", f"{words('frame.try_this')} {frame.try_this}")
        cards.append(_paragraph(draft, text, PLAIN.but(fill="FFFCE8"), columns - code_width))
    if frame.keras:
        lines = sum(
            -(-(len(line) * 9 + 30) // (code_width * draft.cell_width)) for line in frame.keras.split("\n")
        )
        cards.append(draft.cell(frame.keras, code, [lines * 17 + 8], code_width))
    note = _paragraph(
        draft, frame.note and f"{words('frame.note')} {frame.note}", PANEL.but(italic=True), columns
    )
    return above(beside(*cards) if cards else space(), note, gap=4)
