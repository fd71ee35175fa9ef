"""A lesson that opens with dropout off still shows what dropping would do: to units, and to a curve."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.layout.boxes import Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import THEME, colour
from excelnn.maths.blocks import Block, Floats
from excelnn.maths.layers.dropout import RATE
from excelnn.maths.stage import Stage
from excelnn.maths.training import for_each, train
from excelnn.maths.what_if import what_if
from excelnn.workbook.chapter import TEXT, Chapter
from excelnn.workbook.labs import Lab
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import Columns
from excelnn.workbook.long.fit import POINTS, add_fit, fit_formulas, is_a_curve
from excelnn.workbook.pages import preview
from excelnn.workbook.pages.curves import room_under
from excelnn.workbook.pages.fit import fit_plot
from excelnn.workbook.size import cells
from excelnn.xlsx.charts import ChartAxis, Trace

_TRIED = 0.3


class DropoutPreview(Lab):
    @property
    def suits(self) -> bool:
        return bool(self.lesson.schedule.steps) and self.lesson.settings().get(RATE.name) == 0

    @property
    def _stages(self) -> list[Stage]:
        return [stage for stage in self.lesson.network.stages if RATE.name in stage.layer.settings]

    @property
    def _wording(self) -> str:
        return f"layer.{self._stages[0].layer.type}"

    @cached_property
    def _tried(self) -> Block:
        return preview.tried(self.lesson.network.settings[RATE.name], _TRIED)

    @cached_property
    def _twins(self) -> dict[Block, Block]:
        network = self.lesson.network
        return what_if(network.prediction, {network.settings[RATE.name]: self._tried})

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        curve = fit_formulas(self.lesson) if is_a_curve(self.lesson) else 0
        return curve + 2 * cells(self._twins.values()), 20 * len(self._stages)

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        arranged = []
        for chapter in chapters:
            stage = chapter.stage if chapter.group == "forward" and chapter.stage in self._stages else None
            if stage is self._stages[0] and is_a_curve(self.lesson):
                arranged.append(
                    Chapter("page.dropped", "forward", partial(self._curves, book), TEXT, [stage])
                )
            arranged.append(replace(chapter, body=partial(self._units, stage)) if stage else chapter)
        return arranged

    def add_long_sheets(self, book: LessonBook) -> None:
        if not is_a_curve(self.lesson):
            return

        def thinned(sheet: Columns) -> None:
            sheet.share_fixed(predicts=False)
            for block in (*book.network.predicting(), *book.network.weights):
                shown = self._twins.get(block, block)
                sheet.share(block, book.canvas.numbers(shown)[..., np.newaxis], book.at_home(shown))

        add_fit(book, "dropped", thinned)

    def _notice(self, draft: PageDraft) -> Box:
        return preview.notice(draft, self.lesson.network.settings[RATE.name], self._tried, self._wording)

    def _units(self, stage: Stage, draft: PageDraft) -> Box:
        mask, factor, result = (self._twins[block] for block in stage.forward if isinstance(block, Block))

        spotlight = Spotlight(draft.page, result)
        before = Figure(
            draft, self._twins.get(stage.input, stage.input), draft.words(f"{self._wording}.before")
        )
        line = draft.line(
            Figure(draft, stage.dice[0]).styled(shading="none", decimals=3).named(),
            "→",
            Figure(draft, mask).box(),
            "→",
            Figure(draft, factor).styled(decimals=2).box(),
            "×",
            before.box(),
            "=",
            Figure(draft, result).box(),
        )
        top = spotlight.panel(draft)
        return above(self._notice(draft), top, line, gap=6, centred=True)

    def _curves(self, book: LessonBook, draft: PageDraft) -> Box:
        x, y, _ = fit_plot(book, draft)

        def traces() -> list[Trace]:
            words, (across, thinned) = book.words, (book.series[f"dropped_{along}"].all for along in "xy")
            samples, answers = (book.typed[each].all for each in (book.network.sample, book.network.answer))
            whole = book.series["fit_y"].columns(0, POINTS).all
            lines = [
                Trace(samples, answers, colour("forward"), 0, 11),
                Trace(across, whole, colour("weight"), 3, legend=words("curves.whole")),
                Trace(across, thinned, colour("backward"), 2.5, legend=words("curves.dropped")),
            ]
            with suppress(ExcelnnError):  # a run that diverges has no curve
                cured = draft.page.work_many(_trained_with_dropout(book, across.value)).all
                lines.append(Trace(across, cured, THEME.zero, 5, legend=words("curves.cured", rate=_TRIED)))
            return lines

        top = self._notice(draft)
        return above(
            top, draft.chart(draft.columns, room_under(draft, top), x, ChartAxis(y.title), traces), gap=6
        )


def _trained_with_dropout(book: LessonBook, inputs: Floats) -> Floats:
    """By numpy, from the start to the end of the run."""
    history, network = book.history, book.network
    settings = history.fixed | {network.settings[RATE.name]: np.array([_TRIED])}
    run = train(
        network, settings, book.lesson.starting_state(), history.samples, history.schedule.batches(), keep=()
    )
    given = settings | run.final | {network.sample: inputs[np.newaxis]}
    return for_each(network, [network.prediction], given)[network.prediction].ravel()
