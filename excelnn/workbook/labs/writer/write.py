"""The sheet on which the model writes."""

from functools import cache

import numpy as np

from excelnn.layout.boxes import Box, above, beside, shifted, space, wrap
from excelnn.layout.draft import PageDraft
from excelnn.layout.inputs import drop_downs
from excelnn.layout.sentence import Sentence
from excelnn.layout.theme import PANEL, STRONG, THEME, TYPED, banner, colour
from excelnn.workbook.labs.writer.draw import FACES
from excelnn.workbook.labs.writer.turn import HEAD, NAMES, Turn
from excelnn.workbook.labs.writer.writing import TENTHS, Writing
from excelnn.workbook.pages.chances import NAME
from excelnn.xlsx.allowed import counting_to, one_of
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import IF, Live, readable

HOTTEST = 50  # tenths
_BAR, _FACES = 132, 66  # pixels
_WORD = STRONG.but(size=16, align="center", shrink=True)


def _slot(writing: Writing, draft: PageDraft, at: int, width: int) -> Box:
    """A drop-down for one word of the text. Those that the model can pick start empty."""
    book, page, number = writing.book, draft.page, np.array([writing.opening[at]], float)
    style = TYPED.but(size=13, line="thin", shrink=True)

    def draw(row: int, column: int) -> None:
        area = Area(page.sheet.name, row, column, Grid((1,), down=0), number)
        allowed = one_of(book.lesson.data.vocabulary, may_be_empty=at >= writing.draw.lead)
        writing.asked[at] = page.work_many(number, drop_downs(page, area, allowed, style, width))
        book.pad[writing.draw.given] = area  # like a pad's, these cells have no say in training

    title = banner("input", 11).but(shrink=True, border="FFFFFF")
    key = "write.optional" if at >= writing.draw.lead else "write.numbered"
    return above(draft.cell(book.words(key, number=at + 1), title, [22], width), Box((28,), width, draw))


def _written(writing: Writing, draft: PageDraft, at: int, width: int) -> Box:
    style = _WORD.but(fill=colour("forward"), colour="FFFFFF", border="FFFFFF", line="thick")
    return draft.cell(lambda: writing.book.vocabulary.word(writing.word(at)), style, [36], width)


def temperature_row(writing: Writing, draft: PageDraft, control: Box) -> Box:
    def meaning() -> Live:
        heat = writing.temperature()
        cold, warm, hot, none = (
            writing.book.say(f"write.{key}", heat=readable(heat, 1))
            for key in ("cold", "warm", "hot", "frozen")
        )
        return IF(heat.equals(0), none, IF(heat < 1, cold, IF(heat > 1, hot, warm)))

    return draft.control_row(draft.words("write.temperature"), control, meaning)


def _column(writing: Writing, draft: PageDraft, at: int, *, named: bool) -> Box:
    turn, words, word = Turn(writing, draft, lambda: at), draft.words, writing.draw.lead + at
    names, bars, faces = map(draft.across, (NAMES, _BAR, _FACES))
    width = bars + faces

    def placed(cell: Live) -> None:
        writing.thrown[at] = thrown

    die, thrown = draft.chooser(writing.dice[at], counting_to(FACES), [28], 0, placed)
    heads = beside(
        draft.cell(words("write.block.chance"), HEAD, [20], bars),
        draft.cell(words("write.faces"), HEAD, [20], faces),
    )
    column = above(
        _slot(writing, draft, word, width),
        heads,
        turn.lit(turn.bars(bars, faces), writing.draw.word),
        space([6]),
        shifted(die, max(width - die.width, 0) // 2),
        draft.cell(words("write.written"), HEAD.but(valign="bottom"), [22], width),
        _written(writing, draft, word, width),
    )
    if not named:
        return column
    die_name = draft.cell(words("write.block.die"), NAME.but(colour=THEME.quiet), [28], names)
    labels = above(space([20]), turn.names(), space([6]), die_name, space([22]))
    if at:
        return beside(above(space([22, 28]), labels), column)
    lead = _slot(writing, draft, word - 1, names), _written(writing, draft, word - 1, names)
    return beside(above(lead[0], labels, lead[1]), column)


def write(writing: Writing, draft: PageDraft) -> Box:
    draw = writing.draw

    def placed(cell: Live) -> None:
        writing.typed_temperature = cell
        writing.temperature = cache(lambda: draft.page.work(tenths() / TENTHS))

    control, tenths = draft.chooser(TENTHS, counting_to(HOTTEST, 0), [28], 280, placed)
    earlier = [_slot(writing, draft, at, draft.across(NAMES)) for at in range(draw.lead - 1)]
    names, bars, faces = map(draft.across, (NAMES, _BAR, _FACES))
    per_line = (draft.columns - names + 1) // (bars + faces + 1) or 1
    columns = [
        _column(writing, draft, at, named=writing.is_ranked or not at % per_line) for at in range(draw.count)
    ]
    lines = wrap(columns, draft.columns, 1)
    if lines[1:]:  # the words do not stand in one row
        text = Sentence(writing.book.vocabulary, draw.lead + draw.count, writing.word).text
        lines.insert(0, draft.cell(text, PANEL.but(bold=True, align="center"), [40], draft.columns))
    return above(temperature_row(writing, draft, control), *wrap(earlier, draft.columns, 1), *lines, gap=10)
