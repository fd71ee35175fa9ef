"""Two checks: against numbers from outside the workbook, and against the slope of the loss itself."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from excelnn.layout.boxes import Box, above, beside, wrap
from excelnn.layout.contents import Computed, Copied, Fixed
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.figures import Figure, number_format, stacked
from excelnn.layout.shading import highlight, look
from excelnn.layout.theme import PANEL, PLAIN, STRONG, THEME, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.trials import NUDGE, NUDGED, first_choice
from excelnn.workbook.record import is_unedited
from excelnn.workbook.size import cells
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.grid import Area, address
from excelnn.xlsx.live import ABS, IF, INDEX, MAX, MIN, Live, function
from excelnn.xlsx.sheet import Formulas

_TOLERANCE = 1e-9
_RESULT = PANEL.but(size=15, bold=True)


def check(book: LessonBook, draft: PageDraft) -> Box:
    if not book.lesson.train:
        return _comparison(book, draft, draft.columns)
    nudge = _nudge(book, draft)
    comparison = _comparison(book, draft, draft.columns - nudge.width - 1)
    side_by_side = comparison.width + nudge.width < draft.columns
    return beside(comparison, nudge, gap=1) if side_by_side else above(nudge, comparison, gap=14)


def weight_chooser(book: LessonBook, draft: PageDraft, choice: str, width: int) -> Box:
    count, placed = cells(book.network.weights), partial(book.choices.__setitem__, choice)
    entry = draft.entry(first_choice(book), counting_to(count), placed, pixels=120, heights=[46])
    label = draft.cell(book.words("check.choose", count=count), STRONG, [46], width - entry.width)

    def name() -> Live:
        return INDEX(book.series["weight_names"].all, book.chosen_weight(choice))

    return above(
        beside(label, entry), draft.cell(name, PLAIN.but(size=13, colour=colour("weight")), [44], width)
    )


def _result(draft: PageDraft, sentence: Text, width: int) -> Box:
    def colour_by_mark(row: int, column: int) -> None:
        mark = function("LEFT", "", Live(address(row, column), ""), 1)
        lights = [
            (mark.equals("✓"), look(THEME.good, "FFFFFF")),
            (mark.equals("✗"), look(THEME.warning, "FFFFFF")),
        ]
        highlight(draft.page.sheet, address(row, column), lights)

    return draft.cell(sentence, _RESULT, draft.rows(54), width, colour_by_mark)


def _comparison(book: LessonBook, draft: PageDraft, columns: int) -> Box:
    network, recorded, words = book.network, book.lesson.recorded, book.words
    source = f"Keras {recorded.version}" if recorded else "numpy"
    differences: list[Area] = []
    unedited = cache(lambda: draft.page.work(is_unedited(book)))

    def figures(block: Block) -> tuple[Figure, Figure, Figure]:
        """The workbook's numbers, those from outside, and the difference."""
        areas: list[Area] = []
        if book.trains:
            ours = book.from_long(draft, block, "steps", int(book.history.starts[-1]))
        else:
            ours = Figure(
                draft, block, content=Copied(book.at_home(block), values=draft.canvas.values[block])
            )
        theirs = recorded.weights[block.name if book.trains else "output"] if recorded else ours.numbers

        def subtract(area: Area) -> Formulas:
            left, right = (each.addresses(area.sheet).ravel() for each in areas)
            applies = unedited().on(area.sheet)
            return lambda: [
                f'IF({applies}=1,{one}-{other},"–")' for one, other in zip(left, right, strict=True)
            ]

        difference = Computed(subtract, values=ours.numbers - theirs)
        return (
            replace(ours, caption=words("check.ours"), placed=areas.append).styled(decimals=4),
            Figure(draft, block, source, Fixed(values=theirs), areas.append).styled(decimals=4),
            Figure(draft, block, words("check.difference"), difference, differences.append).styled(
                decimals=4, shading="none"
            ),
        )

    def line(blocks: list[Block]) -> Box:
        ours, theirs, difference = (stacked(column) for column in zip(*map(figures, blocks), strict=True))
        return draft.line(ours, "−", theirs, "=", difference)

    def sentence() -> Live:
        largest = MAX(*(end for area in differences for end in (MAX(area.all), -MIN(area.all))))
        agree, differ, edited = (
            words(f"check.{key}", source=source) for key in ("agree", "differ", "edited")
        )
        return IF(unedited().equals(1), IF(largest < _TOLERANCE, agree, differ), edited)

    groups = {stage.layer.name: list(stage.weights) for stage in network.stages if stage.weights}
    if not book.trains:
        groups = {book.names.full(network.output): [network.output]}
    body = above(
        *wrap((draft.headed(name, line(blocks)) for name, blocks in groups.items()), columns, 1), gap=12
    )
    result = _result(draft, sentence, max(body.width, draft.across(600)))
    return draft.headed(words("check.outside", source=source), above(result, body, centred=True))


def _nudge(book: LessonBook, draft: PageDraft) -> Box:
    words, page, width = book.words, draft.page, draft.across(400)
    losses = book.long["trials"][book.network.loss]
    down, up = losses.cell(NUDGED), losses.cell(NUDGED + 1)
    shown: dict[str, Live] = {}

    def row(key: str, content: Callable[[], Live]) -> Box:
        style = STRONG.but(
            align="center", wrap=False, shrink=True, border=THEME.rule, number_format=number_format(7)
        )
        value = draft.across(130)

        def placed(row: int, column: int) -> None:
            draft.canvas.later(
                lambda: shown.update(
                    {key: page.sheet.put(row, column, content(), style, (len(heights), value))}
                )
            )

        heights = draft.rows(46)
        return beside(
            draft.cell(words(f"check.{key}", nudge=NUDGE), PLAIN.but(size=13), heights, width - value),
            Box(heights, value, placed),
        )

    def sentence() -> Live:
        slope, gradient, loss = shown["slope"], shown["gradient"], page.cell(book.network.loss)
        miss = ABS(slope - gradient)
        # At a corner the slopes to the left and to the right differ, and the gradient lies between them.
        corner = ABS(shown["up"] + shown["down"] - loss * 2) / NUDGE >= miss
        otherwise = IF(corner, words("check.corner"), words("check.slopes_differ"))
        return IF(miss <= MAX(1, ABS(gradient)) * 1e-6, words("check.slopes_agree"), otherwise)

    return draft.headed(
        words("check.nudge"),
        above(
            weight_chooser(book, draft, "nudged", width),
            row("up", lambda: up),
            row("down", lambda: down),
            row("slope", lambda: (shown["up"] - shown["down"]) / (2 * NUDGE)),
            row("gradient", lambda: INDEX(book.series["gradients"].all, book.chosen_weight("nudged"))),
            _result(draft, sentence, width),
        ),
    )
