"""Measuring a rule before it is stated: raise one cell a little, and see how far the loss moves."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.choice import Choice, clearest
from excelnn.layout.draft import PageDraft
from excelnn.layout.shading import CONTRAST, colour_by_mark
from excelnn.layout.spotlight import Spotlight, within
from excelnn.layout.theme import PLAIN, SMALL, STRONG, THEME, colour
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.nudges import NudgeSums
from excelnn.workbook.sections import Nudge
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.live import ABS, AND, IF, Live, join, live, readable

_UNIT, _MOST = 1_000, 500  # a nudge is typed in thousandths
_COLUMNS = ("before", "after", "moved", "slope", "rule")
_CLOSE = 0.02


class Measurement:
    def __init__(
        self,
        book: LessonBook,
        sums: NudgeSums,
        nudges: Sequence[Nudge],
        spotlight: Spotlight,
        draft: PageDraft,
    ) -> None:
        self._book, self._sums, self._nudges, self._spotlight, self._draft = (
            book,
            sums,
            nudges,
            spotlight,
            draft,
        )
        self._typed: Callable[[], Live] = lambda: live(1)

    def box(self) -> Box:
        """With the spotlight's chooser, since the cell that is lit is the one that is nudged."""
        draft, words = self._draft, self._book.words
        widths = [max(round(100 / draft.cell_width), 1)] * 3 + [draft.across(92)] * 2
        lead, heights = draft.columns - sum(widths), [draft.two_lines]
        head = SMALL.but(size=10, wrap=True, colour=THEME.text, fill=THEME.panel, border="FFFFFF")
        control, self._typed = draft.chooser(1, counting_to(_MOST), [draft.label_row + 6], 170)
        title = draft.cell(
            words("measure.title"),
            head.but(size=12, bold=True, colour=colour("delta"), align="left"),
            heights,
            lead,
        )
        heads = [
            draft.cell(partial(self._heading, key), head, heights, width)
            for key, width in zip(_COLUMNS, widths, strict=True)
        ]
        return above(
            self._spotlight.chooser(draft, draft.titled(words("measure.size"), control, colour("delta"))),
            space([3]),
            beside(title, *heads),
            *(self._row(nudge, lead, widths) for nudge in self._nudges),
        )

    @cached_property
    def _size(self) -> Live:
        return self._draft.page.work(self._typed() / _UNIT)

    def _heading(self, key: str) -> Live:
        return self._book.say(f"measure.{key}", size=readable(self._size, 3))

    def _row(self, nudge: Nudge, lead: int, widths: Sequence[int]) -> Box:
        draft, heights = self._draft, [self._draft.label_row + 14]
        texts = cache(partial(self._texts, nudge))
        number = STRONG.but(size=12, align="center", wrap=False, shrink=True, border=THEME.rule)

        label = draft.cell(lambda: texts()[0], PLAIN.but(size=10, border=THEME.rule), heights, lead)
        cells = [
            draft.cell(partial(lambda at: texts()[at], at), number.but(bold=at > 3), heights, widths[at - 1])
            for at in range(1, len(_COLUMNS))
        ]
        cells.append(
            draft.cell(
                lambda: texts()[-1], number, heights, widths[-1], partial(colour_by_mark, draft.page.sheet)
            )
        )
        return beside(label, *cells)

    def _texts(self, nudge: Nudge) -> list[Live]:
        book, page, slope = self._book, self._draft.page, nudge.slope
        stage = book.network.stage_of(slope)
        assert slope.of and stage
        choice, exists, key = self._spotlight.choice, None, "measure.raise"
        if nudge.loss is not book.network.loss:
            key = "measure.raise_without_l2"
        if nudge.contrast and (merit := stage.layer.contrast(stage, slope)):
            number, found = clearest(page, slope, merit)
            exists = page.work(IF(found, 1, 0)).equals(1)
            choice, key = Choice.numbered(page, slope, number), book.names.key(slope, "_contrast")
            for area in (
                each for block in page.blocks if block.axes == slope.axes for each in page.blocks[block]
            ):
                page.shown[area].lights.append((AND(exists, within(area, choice.at, choice.at)), CONTRAST))
        before, after = self._sums.before(nudge), self._sums.after(nudge, choice.number, self._size)
        # A difference in the loss's last two digits is rounding, on which programs disagree.
        moved = page.work(IF(ABS(after - before) * 1e14 > before, after - before, 0))
        given = page.work(page.cell(slope, *choice.at))
        measured = page.work(moved / self._size)
        # Past 12 digits of the loss, what moved is rounding noise.
        agrees = ABS(measured - given) * 1e9 <= ABS(given) * (_CLOSE * 1e9) + (before + 1) * 1e-3 / self._size
        what = join(book.names.caption(slope.of), join(" (", choice.name, ")") if slope.size > 1 else "")
        label = book.say(key, cell=what, size=readable(self._size, 3))
        texts = [
            IF(agrees, label, join(label, " ", book.words("measure.differs"))),
            *(readable(each, 6) for each in (before, after, moved)),
            readable(measured, 3),
            join(IF(agrees, "✓ ", "≠ "), readable(given, 3)),
        ]
        if exists is None:
            return texts
        none = book.words(f"{key}_none")
        return [IF(exists, text, "" if at else none) for at, text in enumerate(texts)]
