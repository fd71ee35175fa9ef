"""Why each part is there: the same network, with that part and without it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from operator import itemgetter

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.figures import Figure
from excelnn.layout.shading import colour_by_mark
from excelnn.layout.theme import PANEL, PLAIN, STRONG, THEME, banner
from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block, call, const
from excelnn.maths.stage import Stage
from excelnn.workbook.labs.gpt.tour import HEAD, HEAD_ROW, MOST_SENTENCES, Tour
from excelnn.workbook.pages.chances import NAME, bar, percent_text, ranked
from excelnn.workbook.rerun import Change, Rerun
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.live import IF, Live, join

_BARS, _TIMES, _MOST_TIMES = 3, 5, 20
_STRONG_COLOUR = 8  # for a number of this size
_SENTENCE = STRONG.but(size=14, align="center", fill=THEME.panel, border="FFFFFF", line="thick")
_FINDING = PANEL.but(size=12, align="center", border="FFFFFF", line="thick")


def _skipped(*stages: Stage) -> dict[Block, Change]:
    return {stage.output: itemgetter(stage.input) for stage in stages}


def order(tour: Tour, draft: PageDraft) -> Box:
    book, page, words = tour.book, draft.page, draft.words
    pair = [tour.trained(tour.longest, swapped=swapped) for swapped in (False, True)]
    lead, count = draft.across(240), min(_BARS, len(book.lesson.data.vocabulary))
    width, name, rows = (draft.columns - lead) // 2, draft.across(110), [36] * count

    def panel(rerun: Rerun) -> Box:
        chances = cache(lambda: page.area(tour.chances(rerun)))
        number = cache(lambda rank: ranked(page, chances().all, rank))

        def line(rank: int) -> Box:
            word = draft.cell(lambda: book.vocabulary.word(number(rank)), NAME.but(size=14), [36], name)
            return beside(word, bar(draft, lambda: chances().cell(number(rank)), 36, width - name))

        return above(*map(line, range(count)))

    def column(key: str, changes: Mapping[Block, Change]) -> Box:
        title = draft.cell(
            words(f"gpt.order.{key}"), banner("forward", 14).but(border="FFFFFF", line="thick"), [40], width
        )
        finding = draft.cell(words(f"gpt.order.{key}_finding"), _FINDING, [110], width)
        return above(title, *(panel(each.changed(changes)) for each in pair), finding, gap=20)

    texts = (draft.cell(partial(tour.unfinished, each), _SENTENCE, rows, lead) for each in pair)
    return beside(
        above(space([40]), *texts, gap=20),
        column("without", _skipped(tour.parts.positions)),
        column("with", {}),
    )


def sizes(tour: Tour, draft: PageDraft) -> Box:
    """What attention makes of rows that have grown."""
    book, page, words, parts = tour.book, draft.page, draft.words, tour.parts
    times, plain, lead = Block("times", "input", ()), tour.untrained, draft.across(110)
    page.canvas.values[times] = np.array(float(_TIMES))
    control, typed = draft.chooser(
        _TIMES,
        counting_to(_MOST_TIMES),
        [26],
        240,
        lambda cell: page.canvas.keep(times, page.work_list([typed()])),
    )
    rows = parts.positions.output
    grown = plain.changed({rows: lambda rerun: replace(rerun[rows]) * times})
    shown = {
        "row": parts.attention.input,
        "scores": parts.in_attention.score,
        "shares": parts.in_attention.share,
    }

    def cells(rerun: Rerun, block: Block) -> Box:
        places, largest = (2, 1) if block is shown["shares"] else (1, _STRONG_COLOUR)
        figure = Figure(draft, tour.last_row(rerun, block))
        return figure.styled(decimals=places, largest=largest).arranged(across=True).cells()

    def head(key: str, block: Block) -> Box:
        labels = draft.along(block.axes[-1], plain.sentence)
        return above(
            draft.caption("forward", words(f"gpt.sizes.{key}"), len(labels)),
            beside(*(draft.label(label, HEAD, [HEAD_ROW], 1) for label in labels)),
        )

    def line(rerun: Rerun, label: Text) -> Box:
        name = draft.cell(label, NAME, [draft.cell_height], lead)
        row, scores, shares = (cells(rerun, block) for block in shown.values())
        return beside(name, draft.line(row, "→", scores, "→", shares))

    def pair(key: str, changes: Mapping[Block, Change]) -> Box:
        lines = above(
            line(plain.changed(changes), words("gpt.sizes.plain")),
            line(grown.changed(changes), lambda: book.say("gpt.sizes.grown", times=typed())),
        )
        finding = draft.cell(words(f"gpt.sizes.{key}_finding"), PLAIN.but(size=13), [58], lines.width)
        return draft.headed(words(f"gpt.sizes.{key}"), above(lines, finding))

    def followed() -> Live:
        sentence, last = plain.sentence, max(tour.lasts)
        return book.say("gpt.followed", word=sentence.word(last), text=sentence.text(last + 1))

    titles = beside(space(width=lead), beside(*(head(*each) for each in shown.items()), gap=draft.across(26)))
    table = above(titles, pair("without", _skipped(parts.first_norm)), pair("with", {}), gap=6)
    return above(draft.control_row(words("gpt.sizes.times"), control, followed), table, gap=10, centred=True)


def both(tour: Tour, draft: PageDraft) -> Box:
    """What a hidden unit can do that a sum cannot: a made-up one first, and then the trained ones."""
    return above(_made_up_unit(tour, draft), _trained_units(tour, draft), gap=14)


def _made_up_unit(tour: Tour, draft: PageDraft) -> Box:
    example = tour.trained(tour.longest)
    cases, width = (Axis("sample", 4),), draft.columns // 4
    first, second = (Block("clue", "input", cases, const(each)) for each in ([0, 1, 0, 1], [0, 0, 1, 1]))
    total = Block("sum", "forward", cases, first + second - 1)
    columns = first, second, total, Block("finding", "forward", cases, call("MAX", total, 0))

    def head(at: int) -> Live:
        word, other = (example.sentence.word(max(tour.lasts) - back) for back in range(2))
        return tour.book.say(f"gpt.both.column.{at}", word=word, other=other)

    def column(at: int, block: Block) -> Box:
        style = PLAIN.but(size=13, align="center", border=THEME.rule, bold=block is columns[-1])
        title = banner(block.role, 11).but(border="FFFFFF", shrink=True)
        numbers = (draft.cell(partial(draft.page.cell, block, case), style, [24], width) for case in range(4))
        return above(draft.cell(partial(head, at), title, [26], width), *numbers)

    return draft.headed(
        draft.words("gpt.both.made_up"), beside(*(column(*each) for each in enumerate(columns, 1)))
    )


def _trained_units(tour: Tour, draft: PageDraft) -> Box:
    words, parts, heights = draft.words, tour.parts, [draft.cell_height]
    sentences, findings = range(min(len(tour.book.history.held), MOST_SENTENCES)), parts.widening.output
    rows = [tour.last_row(tour.trained(at), findings) for at in sentences]
    width = max((draft.columns - findings.shape[-1]) * 2 // 7, draft.across(120))
    lead = max(draft.columns - findings.shape[-1] - 2 * width, draft.across(180))

    def cells(row: Block) -> Box:
        return Figure(draft, row).styled(decimals=1, largest=_STRONG_COLOUR / 2).arranged(across=True).cells()

    def guesses(key: str, changes: Mapping[Block, Change]) -> Box:
        title = draft.caption("input", words(f"gpt.both.{key}"), width)
        return above(
            title,
            space([HEAD_ROW]),
            *(_verdict(tour, draft, at, changes, heights, width) for at in sentences),
        )

    style = _SENTENCE.but(size=12, shrink=True)
    texts = (draft.cell(partial(tour.unfinished, tour.trained(at)), style, heights, lead) for at in sentences)
    title = draft.caption("forward", words("gpt.both.findings"), findings.shape[-1])
    units = beside(*(draft.cell(name, HEAD, [HEAD_ROW], 1) for name in draft.names.entries(findings)))
    table = beside(
        above(space([*title.heights, HEAD_ROW]), *texts),
        above(title, units, *map(cells, rows)),
        guesses("without", _skipped(parts.second_shortcut)),
        guesses("with", {}),
    )
    finding = draft.text(
        words(draft.names.first_key("page.gpt.both.finding")),
        table.width,
        PLAIN.but(size=13),
    )
    return draft.headed(words("gpt.both.trained"), above(space([4]), table, finding))


def _verdict(
    tour: Tour, draft: PageDraft, at: int, changes: Mapping[Block, Change], heights: Sequence[int], width: int
) -> Box:
    """How the trained network, so changed, finishes one of its sentences."""
    book, page, rerun = tour.book, draft.page, tour.trained(at)

    def said() -> Live:
        chances = page.area(tour.chances(rerun.changed(changes)))
        best = ranked(page, chances.all, 0)
        mark = IF(best.equals(rerun.answer(tour.lasts[at])), "✓ ", "✗ ")
        return join(
            mark,
            book.say("gpt.said", word=book.vocabulary.word(best), chance=percent_text(chances.cell(best))),
        )

    style = _SENTENCE.but(size=14 if sum(heights) > 40 else 12, shrink=True)
    return draft.cell(said, style, heights, width, partial(colour_by_mark, page.sheet))


def without(tour: Tour, draft: PageDraft) -> Box:
    book, words, parts = tour.book, draft.words, tour.parts
    shortcuts = parts.first_shortcut, parts.second_shortcut
    cases: dict[str, dict[Block, Change]] = {
        "nothing": {},
        "positions": _skipped(parts.positions),
        "norms": _skipped(*parts.norms),
        "looking": _skipped(parts.first_shortcut),
        "shortcuts": {stage.output: itemgetter(stage.held[-1].output) for stage in shortcuts},
        "hidden": _skipped(parts.second_shortcut),
    }
    sentences = range(min(len(book.history.held), MOST_SENTENCES))
    lead, height = draft.across(210), 56
    width = (draft.columns - lead) // len(sentences)

    def column(at: int) -> Box:
        title = banner("input", 13).but(border="FFFFFF", line="thick")
        return above(
            draft.cell(partial(tour.unfinished, tour.trained(at)), title, [height], width),
            *(_verdict(tour, draft, at, each, [height], width) for each in cases.values()),
        )

    names = (
        draft.cell(words(f"gpt.without.{key}"), _SENTENCE.but(align="left"), [height], lead) for key in cases
    )
    return beside(above(space([height]), *names), *map(column, sentences))
