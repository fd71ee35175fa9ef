"""All pictures at once: their copies, the map of their codes, and a new picture from any point of it."""

from excelnn.layout.boxes import Box, above, beside, wrap
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import number_format
from excelnn.layout.theme import PANEL, STRONG, THEME, colour
from excelnn.layout.traces import marker
from excelnn.workbook.labs.autoencoder.pictured import Pictured
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.codes import NOTCHES, CodeSums
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.grid import Area, address
from excelnn.xlsx.live import Live, readable, reference, separated

_MAP_HEIGHT = 450  # pixels
_NAME = STRONG.but(size=13, align="center", shrink=True)


def _original(book: LessonBook, pictured: Pictured, sums: CodeSums, draft: PageDraft, at: int) -> Box:
    name = book.words("status.picture", number=sums.first + at)
    picture = pictured.copy_in(draft, sums.now[book.network.sample].column(at)).in_colour_alone()
    return above(draft.cell(name, _NAME, [24], picture.width), picture)


def copies(book: LessonBook, pictured: Pictured, sums: CodeSums, draft: PageDraft) -> Box:
    def column(at: int) -> Box:
        def numbers() -> Live:
            code = sums.now[pictured.code]
            return separated(" | ", (readable(code.cell(n, at), 1) for n in range(pictured.code.size)))

        original = _original(book, pictured, sums, draft, at)
        arrow = draft.cell("↓", _NAME, [22], original.width)
        code = draft.cell(numbers, PANEL.but(bold=True, align="center", shrink=True), [30], original.width)
        copy = pictured.copy_in(draft, sums.now[book.network.prediction].column(at)).in_colour_alone()
        return above(original, arrow, code, arrow, copy)

    return above(*wrap(map(column, range(sums.count)), draft.columns, 1), gap=14)


def _map(
    book: LessonBook, sums: CodeSums, draft: PageDraft, codes: Area, left: Box, *, chosen: bool = False
) -> Box:
    """To the right of `left`."""
    page, width = draft.page, max(draft.columns - left.width - 1, draft.across(300))

    def traces() -> list[Trace]:
        # Two unseen corners keep the axes still while the dots move, and follow any edit.
        x, y = (page.work_list(ends).all for ends in sums.ends)
        found = [Trace(x, y, "FFFFFF", 0, 2)]
        for at in range(sums.count):
            place, name = [codes.cell(number, at) for number in range(2)], str(sums.first + at)
            look = {"rim": colour("forward"), "name_size": 14, "name_at": "ctr"}
            found.append(marker(page, place, "9EDBD4", 24, name, **look))
        if chosen:
            found.append(marker(page, sums.chosen, colour("typed"), 20, shape="diamond", rim=THEME.text))
        return found

    across, up = (ChartAxis(book.words("code.number", number=number)) for number in (1, 2))
    return beside(left, draft.chart_beside(left, width, _MAP_HEIGHT, across, up, traces), gap=1)


def code_map(book: LessonBook, pictured: Pictured, sums: CodeSums, draft: PageDraft) -> Box:
    small = [_original(book, pictured, sums, draft, at) for at in range(sums.count)]
    gallery = above(*wrap(small, max(draft.columns * 2 // 5, small[0].width), 1))
    return _map(book, sums, draft, sums.now[pictured.code], gallery)


def invent(book: LessonBook, pictured: Pictured, sums: CodeSums, draft: PageDraft) -> Box:
    picture = pictured.copy_in(draft, sums.drawn).captioned(book.words("code.new")).box()

    def slider(at: int) -> Box:
        control, notch = draft.chooser(NOTCHES // 2, counting_to(NOTCHES, 0), [30], 290)
        style = PANEL.but(bold=True, align="center", shrink=True, number_format=number_format(1))

        def placed(row: int, column: int) -> None:
            cell = address(row, column, "$")
            sums.chosen.append(reference(draft.page.sheet.name, cell, sums.at_notch(at, NOTCHES // 2).value))

        number = draft.cell(lambda: sums.at_notch(at, notch()), style, [30], draft.across(50), placed)
        title = book.words("code.number", number=at + 1)
        return above(
            draft.caption("typed", title, control.width + number.width, [24]), beside(control, number)
        )

    left = above(slider(0), slider(1), picture, gap=6, centred=True)
    return _map(book, sums, draft, sums.trained, left, chosen=True)
