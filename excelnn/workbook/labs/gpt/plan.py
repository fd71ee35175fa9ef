"""The map of the network, with a link to each part, and one word's numbers on their way there and back."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from excelnn.layout.boxes import Box, above, beside, shifted, space
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.theme import DIGITS, LINK, PLAIN, STRONG, THEME, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.labs.gpt.one_word import OneWord
from excelnn.workbook.labs.gpt.tour import BACK_FROM, HEAD, Tour
from excelnn.workbook.pages.chances import percent_text
from excelnn.xlsx.live import IF, Live, join, rounded
from excelnn.xlsx.style import Style

_ROW, _GAP = (17, 17), 11  # pixels. A shortcut ends between the two halves of a row
_SHOWN = 4  # numbers of a row
_TEXT = PLAIN.but(size=11.5)


class _Stop(NamedTuple):
    part: str  # its key in the wording
    topic: str  # of the sheet that it links to
    shows: Block | Text  # the word's row, or some words
    in_block: bool = False
    shortcut: str = ""  # whether one "leaves" after it, "joins" at it, or "both"


def forward(tour: Tour, draft: PageDraft) -> Box:
    book, parts, page, network = tour.book, tour.parts, draft.page, tour.book.network
    word = OneWord(book, draft, tour.lasts[0])

    def guess() -> Live:
        best = page.work(page.cell(network.guess, word.position()))
        chance = percent_text(page.cell(network.output, word.position(), best))
        said = book.say("gpt.guess", word=book.vocabulary.word(best), chance=chance)
        return join(said, IF(best.equals(page.cell(network.answer, word.position())), " ✓", " ✗"))

    stops = [
        _Stop("sentence", "data", lambda: book.sentence.word(word.position())),
        _Stop("words", "words", parts.words.output),
        _Stop("positions", "positions", parts.positions.output, shortcut="leaves"),
        _Stop("norm", "norm", parts.first_norm.output, True),
        _Stop("looking", "looking", parts.attention.output, True),
        _Stop("first_shortcut", "first_shortcut", parts.first_shortcut.output, True, "both"),
        _Stop("second_norm", "widening", parts.second_norm.output, True),
        _Stop("hidden", "widening", parts.narrowing.output, True),
        _Stop("second_shortcut", "second_shortcut", parts.second_shortcut.output, True, "joins"),
        *(_Stop("last_norm", "scores", stage.output) for stage in parts.last_norms),
        _Stop("scores", "scores", guess),
    ]
    return _map(tour, draft, word, stops, "forward")


def backward(tour: Tour, draft: PageDraft) -> Box:
    parts, word = tour.parts, OneWord(tour.book, draft, BACK_FROM)
    first, second = parts.first_shortcut, parts.second_shortcut
    stops = [
        _Stop("scores", "first_back", parts.scoring.back),
        *(_Stop("last_norm", "norm_back", stage.back) for stage in parts.last_norms),
        _Stop("second_fork", "shortcut_back", second.deltas[second.output], True, "leaves"),
        _Stop("hidden", "narrowing_back", parts.widening.back, True),
        _Stop("second_norm", "norm_back", parts.second_norm.back, True),
        _Stop("meeting", "shortcut_back", second.back, True, "joins"),
        _Stop("first_fork", "shortcut_back", first.deltas[first.output], True, "leaves"),
        _Stop("looking", "looking", parts.attention.back, True),
        _Stop("norm", "norm_back", parts.first_norm.back, True),
        _Stop("meeting", "shortcut_back", first.back, True, "joins"),
        _Stop("tables", "gradient_back", parts.positions.back),
    ]
    return _map(tour, draft, word, stops, "backward")


def _map(tour: Tour, draft: PageDraft, word: OneWord, stops: Sequence[_Stop], way: str) -> Box:
    words, page = draft.words, draft.page
    name, numbers = draft.across(180), _SHOWN * draft.across(60)
    about = max(draft.columns - name - numbers - 4, 1)
    heights = [*[*_ROW, _GAP] * len(stops)][:-1]
    arrow = STRONG.but(size=8, align="center", colour=colour(way), wrap=False)

    def link(topic: str, row: int, column: int) -> None:
        page.canvas.later(lambda: page.sheet.link(row, column, tour.tabs[topic]))

    def line(stop: _Stop) -> Box:
        style = LINK.but(bold=True, fill=THEME.panel, border=colour(way), line="medium")
        part = draft.cell(words(f"gpt.part.{stop.part}"), style, _ROW, name, partial(link, stop.topic))

        text = draft.cell(words(f"gpt.{way}.{stop.part}"), _TEXT, _ROW, about)

        return beside(part, text, _shown(draft, word, stop.shows, numbers, 4 if way == "backward" else 2))

    between = draft.cell("▼", arrow, [_GAP], name)
    lines = above(*[box for stop in stops for box in (between, line(stop))][1:])
    inside = [at for at, stop in enumerate(stops) if stop.in_block]
    start, end = 3 * inside[0], 3 * inside[-1] + 2
    brace = STRONG.but(size=12, align="center", upright=True, wrap=False, fill=THEME.panel, border=THEME.rule)
    block = above(space(heights[:start]), draft.cell(words("gpt.the_block"), brace, heights[start:end], 1))
    head = draft.cell(words(f"gpt.{way}.head"), HEAD.but(size=11, align="right", bold=True), [22], about)
    traits = draft.names.entries(tour.parts.words.output)[:_SHOWN]
    heads = beside(head, *(draft.cell(trait, HEAD, [22], numbers // _SHOWN) for trait in traits))
    body = beside(block, _shortcuts(draft, stops, heights, way), lines)
    return above(word.chooser(), shifted(heads, body.width - about - numbers), body)


def _shown(draft: PageDraft, word: OneWord, shows: Block | Text, width: int, decimals: int) -> Box:
    style = STRONG.but(size=12, align="center", shrink=True, fill=THEME.panel, border="FFFFFF")
    if not isinstance(shows, Block):
        return draft.cell(shows, style, _ROW, width) if shows else space(width=width)
    count, style = (
        min(shows.shape[-1], _SHOWN),
        style.but(bold=False, font=DIGITS, number_format=f"0.{'0' * decimals}"),
    )

    def number(at: int) -> Live | str:
        cut_off = at == _SHOWN - 1 and shows.shape[-1] > _SHOWN
        return "…" if cut_off else rounded(draft.page.cell(shows, word.position(), at), decimals)

    return beside(*(draft.cell(partial(number, at), style, _ROW, width // _SHOWN) for at in range(count)))


def _shortcuts(draft: PageDraft, stops: Sequence[_Stop], heights: Sequence[int], way: str) -> Box:
    """Each leaves from under one part, runs down the side, and points at a later one."""
    sheet, style = draft.page.sheet, Style(size=12, colour=colour(way), shrink=True)
    starts = [3 * at + 2 for at, stop in enumerate(stops) if stop.shortcut in ("leaves", "both")]
    ends = [3 * at for at, stop in enumerate(stops) if stop.shortcut in ("joins", "both")]

    def draw(top: int, column: int) -> None:
        for start, end in zip(starts, ends, strict=True):
            for row in range(start, end + 1):
                sheet.put(
                    top + row, column + 1, None, style.but(heavy=(True, False, row == start, row == end))
                )
            sheet.put(top + start, column + 2, None, style.but(heavy=(False, False, True, False)))
            label = style.but(size=10, heavy=(True, False, False, False))
            sheet.put(top + start + 1, column + 1, draft.words("gpt.copy"), label, (1, 2))
            sheet.put(top + end, column + 2, "►", style.but(size=18), (len(_ROW), 1))

    return Box(tuple(heights), 3, draw)
