"""The frame that every page shares: the way on and the words at the left, and the title above the body.

Its left columns are as wide on every page, so that the links and the slider stay under the mouse.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from excelnn import limits
from excelnn.layout.boxes import Box, above, beside, space, text_height, text_width
from excelnn.layout.draft import MARGIN_COLUMNS, PageDraft, Text
from excelnn.layout.fit import Body, Size, largest_fit
from excelnn.layout.page import WORKINGS, Page
from excelnn.layout.theme import LINK, PANEL, PLAIN, SMALL, STRONG, THEME, colour, marked
from excelnn.xlsx.grid import span
from excelnn.xlsx.style import Style

_LEFT = WORKINGS + 1
_TITLE, _STATUS, _WARNING = 34, 24, 18  # heights, in pixels
HEADER = _TITLE + _STATUS + _WARNING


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
    status: Link | None = None  # which leads to where it is changed
    slider: Callable[[PageDraft, int], Box] | None = None  # given its columns
    warning: Text = None


def compose(
    page: Page, frame: Frame, body: Body, widest: float = 1.3, tallest: int = 72, usual: Size | None = None
) -> Size:
    """Draw the page with the largest cells that suit it. `widest` is how far from square they may be.

    Returns their size. As the `usual` one of a page much like this, it saves the search.
    """
    room = page.canvas.screen.height - HEADER
    if widest > 1.5:  # cells that are shaped for numbers, which more decimals make wider
        widest *= max(1, (page.canvas.places(3) + 3) / 6)
    draft, box = largest_fit(page, body, room, widest, tallest, usual)
    slack = max(0, room - sum(box.heights))
    middle = above(
        space(_thin(slack // 3), draft.columns), box, space(_thin(slack - slack // 3)), centred=True
    )
    whole = above(_header(draft, frame), beside(_margin(draft, frame, middle.heights, room), middle))
    remedy = "Use fewer inputs, units or filters."
    limits.within(whole.width, limits.COLUMNS, f"Columns on sheet {page.sheet.name}", remedy)
    whole.draw(1, _LEFT)
    sheet = page.sheet
    sheet.heights.update(enumerate(whole.heights, 1))
    sheet.set_widths(WORKINGS, WORKINGS, 60, hidden=True)
    for column, pixels in enumerate(MARGIN_COLUMNS, _LEFT):
        sheet.set_widths(column, column, pixels)
    sheet.set_widths(_LEFT + len(MARGIN_COLUMNS), _LEFT + whole.width - 1, draft.cell_width)
    if sum(box.heights) > room:
        sheet.frozen = (3, 0)
    sheet.colour, sheet.zoom, sheet.protected = colour(frame.role), page.canvas.screen.zoom, True
    sheet.cursor = span(1, _LEFT + 2, 1, 1)  # in the gap beside the links, where it covers nothing
    sheet.printed = span(1, _LEFT, len(whole.heights), whole.width)
    return draft.cell_height, draft.cell_width


def _thin(pixels: int) -> list[int]:
    """Empty rows, many enough for the margin's texts to part between them."""
    count = -(-pixels // 18)
    return [(pixels + at) // count for at in range(count)]


def link(draft: PageDraft, target: Link | None, style: Style, heights: Sequence[int], width: int) -> Box:
    if not target:
        return space(heights, width)
    sheet = draft.page.sheet
    return draft.cell(
        target.text, style, heights, width, lambda row, column: sheet.link(row, column, target.sheet)
    )


def _neighbours(page: Page) -> tuple[Link | None, Link | None]:
    tabs = [each.sheet.name for each in page.canvas.pages]
    at = tabs.index(page.sheet.name)
    previous = Link(f"◄ {tabs[at - 1]}", tabs[at - 1]) if at else None
    return previous, Link(f"{tabs[at + 1]} ►", tabs[at + 1]) if tabs[at + 1 :] else None


def _header(draft: PageDraft, frame: Frame) -> Box:
    columns, way = draft.columns, LINK.but(size=11, fill=THEME.panel, border="FFFFFF")
    links = beside(*(link(draft, each, way, [_TITLE], 1) for each in _neighbours(draft.page)))
    title = STRONG.but(size=19, colour=colour(frame.role), shrink=True)
    status = link(draft, frame.status, STRONG.but(size=12, shrink=True), [_STATUS], draft.across(370))
    slider = frame.slider(draft, 2) if frame.slider else space(width=2)
    alarm = STRONG.but(size=11, colour=THEME.warning, shrink=True)
    return above(
        beside(links, draft.cell(frame.title, title, [_TITLE], columns), gap=1),
        beside(slider, space(width=1), status, _route(draft, frame, columns - status.width)),
        draft.cell(frame.warning, alarm, [_WARNING], len(MARGIN_COLUMNS) + columns),
    )


def _route(draft: PageDraft, frame: Frame, columns: int) -> Box:
    """The stops nearest to this page, as many as there is room for."""
    style, arrow = SMALL.but(size=10, align="right"), " ◄ " if frame.role == "delta" else " ► "
    stops = [f"[ {name.upper()} ]" if here else name for name, here in frame.route]
    here = next((at for at, (_, here) in enumerate(frame.route) if here), 0)
    first, last = 0, len(stops)

    def text() -> str:
        return arrow.join(["…"] * (first > 0) + stops[first:last] + ["…"] * (last < len(stops)))

    while last - first > 1 and text_width(text(), style) > columns * draft.cell_width - 16:
        first, last = (first + 1, last) if here - first > last - here - 1 else (first, last - 1)
    return draft.cell(text(), style, [_STATUS], columns) if stops else space()


def _margin(draft: PageDraft, frame: Frame, rows: Sequence[int], room: int) -> Box:
    """The page's words, in the largest lettering that fits. They share the body's rows."""
    words, pixels = draft.words, sum(MARGIN_COLUMNS[:2])
    attempt = frame.try_this and marked("typed", f"{words('frame.try_this')} {frame.try_this}")
    for size in (14, 13, 12.5, 12, 11.5, 11, 10.5, 10):
        cards = [
            (frame.intro, PLAIN.but(size=size, valign="top")),
            (frame.equation, PANEL.but(size=size, bold=True, colour=colour(frame.role))),
            (frame.note and f"{words('frame.note')} {frame.note}", PANEL.but(size=size, italic=True)),
            (attempt, PLAIN.but(size=size - 0.5, fill="FFFCE8")),
            (frame.keras and f"Keras: {frame.keras}", SMALL.but(size=10, align="left", wrap=True)),
        ]
        left, boxes = list(rows), []
        for text, style in (card for card in cards if card[0]):
            own, wanted = list[int](), text_height(text, style, pixels)
            while sum(own) < wanted:
                own.append(left.pop(0) if left else wanted - sum(own))
            boxes.append(draft.cell(text, style, own, 2))
        if sum((margin := above(space(width=len(MARGIN_COLUMNS)), *boxes)).heights) <= room:
            break
    return margin
