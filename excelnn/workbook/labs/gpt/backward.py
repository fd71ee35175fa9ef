"""The way back through a norm and through a shortcut. Each is measured on one word's row, then explained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial, reduce

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.choice import Choice, clearest, strength
from excelnn.layout.draft import PageDraft
from excelnn.layout.shading import CHOSEN, highlight
from excelnn.layout.theme import DIGITS, PANEL, PLAIN, SMALL, STRONG, THEME, colour
from excelnn.maths.axes import indices
from excelnn.maths.blocks import Block, Expr, call, const
from excelnn.maths.stage import Stage
from excelnn.maths.what_if import what_if
from excelnn.workbook.labs.gpt.one_word import OneWord
from excelnn.workbook.labs.gpt.tour import BACK_FROM, HEAD, HEAD_ROW, Tour
from excelnn.xlsx.grid import address
from excelnn.xlsx.live import Live, readable, rounded

_NUDGE, _DECIMALS = 1e-7, 5  # late in training, the deltas are small
_SEEN_NUDGE = 0.001  # large enough to show in the rows
_LEAD, _ROW = 170, 42  # pixels for the names of rows, and of a row's height
_TITLE = STRONG.but(size=12, colour=colour("delta"), fill=THEME.panel, shrink=True)
_LABEL = PLAIN.but(size=12)
_NUMBER = PLAIN.but(size=13, font=DIGITS, align="center", shrink=True, border=THEME.rule)

Row = Callable[[int | Live], Live]  # a number for each trait


@dataclass
class _Sheet:
    """On the deltas that a stage sends back for the word that is followed."""

    tour: Tour
    draft: PageDraft
    stage: Stage
    key: str  # of its wording

    def __post_init__(self) -> None:
        self.word = OneWord(self.tour.book, self.draft, BACK_FROM)
        self.traits = range(self.stage.input.shape[-1])

    @cached_property
    def trait(self) -> Live:
        """From 0: the one with the largest delta by the long way, so that both sheets follow the same."""
        page, back = self.draft.page, self.tour.parts.second_norm.back
        number, _ = clearest(page, back, strength(back) * self._is(0, self.word.position()))
        return page.work(Choice.numbered(page, back, number).at[-1])

    def _is(self, axis: int, chosen: Live) -> Expr:
        along = const(indices(self.stage.input.axes)[axis])
        return call("IF", call("=", self.draft.page.as_block(chosen), along), 1, 0)

    def nudged(self, size: float) -> Block:
        """The stage's input, with that trait of the word raised."""
        x = self.stage.input
        return replace(x, expr=x + self._is(0, self.word.position()) * self._is(1, self.trait) * size)

    def row(self, block: Block) -> Row:
        return lambda at: self.draft.page.cell(block, self.word.position(), at)

    def slope(self, output: Block) -> Live:
        """If the stage gives this for a nudged input."""
        page, loss = self.draft.page, self.tour.book.network.data_loss
        return (page.cell(what_if(loss, {self.stage.output: output})[loss]) - page.cell(loss)) / _NUDGE

    def _say(self, key: str) -> Live:
        return self.tour.book.say(f"gpt.{self.key}.{key}", trait=self.trait + 1)

    def _number(self, number: Callable[[], Live], height: int, width: int, places: int = _DECIMALS) -> Box:
        style = _NUMBER.but(number_format=f"0.{'0' * places}")
        return self.draft.cell(lambda: rounded(number(), places), style, [height], width)

    def measured(self, slopes: Sequence[Callable[[], Live]]) -> Box:
        draft, width = self.draft, self.draft.across(230)
        lead, head = draft.columns - width, SMALL.but(colour=THEME.text, fill=THEME.panel, shrink=True)
        title = beside(
            draft.cell(draft.words("gpt.measure"), _TITLE, [24], lead),
            draft.cell(draft.words("gpt.slope"), head, [24], width),
        )
        lines = (
            beside(
                draft.cell(partial(self._say, f"nudge.{at}"), _LABEL.but(border=THEME.rule), [28], lead),
                self._number(slope, 28, width),
            )
            for at, slope in enumerate(slopes, 1)
        )
        return above(self.word.chooser(), space([6]), title, *lines)

    def explained(self, *lines: Box) -> Box:
        draft = self.draft
        traits = (draft.cell(name, HEAD, [HEAD_ROW], 1) for name in draft.names.entries(self.stage.input))
        title = draft.cell(partial(self._say, "title"), _TITLE, [24], draft.columns)
        return above(title, beside(space(width=draft.across(_LEAD)), *traits), *lines)

    def line(self, at: int, row: Row, *, places: int = _DECIMALS, outlined: bool = False) -> Box:
        """With its name before it and its reason after."""
        draft, lead = self.draft, self.draft.across(_LEAD)
        numbers = beside(*(self._number(partial(row, trait), _ROW, 1, places) for trait in self.traits))

        def outline(top: int, left: int) -> None:
            for trait in self.traits:
                highlight(draft.page.sheet, address(top, left + trait), [(self.trait.equals(trait), CHOSEN)])

        rest = max(draft.columns - lead - numbers.width, draft.across(300))
        return beside(
            draft.cell(partial(self._say, f"row.{at}"), STRONG.but(size=12, align="right"), [_ROW], lead),
            draft.then(numbers, outline) if outlined else numbers,
            draft.cell(partial(self._say, f"why.{at}"), _LABEL.but(size=11), [_ROW], rest),
        )


def _through(stage: Stage, last: Stage, x: Block) -> Block:
    """What the layers from `stage` to `last` make of another input."""
    return what_if(last.output, {stage.input: x})[last.output]


def norm(tour: Tour, draft: PageDraft) -> Box:
    stage = tour.parts.second_norm
    sheet = _Sheet(tour, draft, stage, "norm_back")
    nudged = cache(lambda: _through(stage, stage, sheet.nudged(_SEEN_NUDGE)))
    before, delta = sheet.row(stage.output), sheet.row(stage.deltas[stage.output])

    def after(at: int | Live) -> Live:
        return sheet.row(nudged())(at)

    def moved(at: int | Live) -> Live:
        return (after(at) - before(at)) / _SEEN_NUDGE

    def effect(at: int | Live) -> Live:
        return moved(at) * delta(at)

    def outcome() -> Live:
        total, rule = reduce(Live.__add__, map(effect, sheet.traits)), sheet.row(stage.back)(sheet.trait)
        total, rule = (readable(draft.page.work(each), _DECIMALS) for each in (total, rule))
        return tour.book.say("gpt.norm_back.outcome", trait=sheet.trait + 1, total=total, rule=rule)

    lines = sheet.explained(
        sheet.line(1, sheet.row(stage.input), places=2, outlined=True),
        space([8]),
        sheet.line(2, before, places=6),
        sheet.line(3, after, places=6),
        space([8]),
        sheet.line(4, moved, places=3),
        sheet.line(5, delta),
        sheet.line(6, effect),
    )
    said = draft.cell(outcome, PANEL.but(size=13, bold=True, align="center"), [56], draft.columns)
    return above(sheet.word.chooser(), lines, said, gap=10)


def shortcut(tour: Tour, draft: PageDraft) -> Box:
    stage = tour.parts.second_shortcut
    sheet, first, last = _Sheet(tour, draft, stage, "shortcut_back"), stage.held[0], stage.held[-1]

    def slope(by_shortcut: bool, by_layers: bool) -> Live:
        x = sheet.nudged(_NUDGE)
        made = _through(first, last, x) if by_layers else last.output
        return sheet.slope(replace(stage.output, expr=(x if by_shortcut else stage.input) + made))

    slopes = [partial(slope, *ways) for ways in ((True, False), (False, True), (True, True))]
    deltas = stage.deltas[stage.output], first.back, stage.back
    lines = (sheet.line(at, sheet.row(each), outlined=True) for at, each in enumerate(deltas, 1))
    return above(sheet.measured(slopes), sheet.explained(*lines), gap=16)
