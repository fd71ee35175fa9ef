"""The network's curve over the samples: as it learns, and as the settings of training leave it."""

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import PANEL, colour
from excelnn.layout.traces import line
from excelnn.maths.blocks import Floats
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.fit import POINTS, input_marks, is_a_line, round_marks
from excelnn.workbook.long.held_out_epochs import scores_each_epoch
from excelnn.workbook.pages.curves import HELD_OUT, as_built, finding, room_under, score_chart, settings_row
from excelnn.xlsx.charts import ChartAxis, Trace, Traces, in_front
from excelnn.xlsx.live import Live, join, readable

_MANY_MARKS = 8

Plot = tuple[ChartAxis, ChartAxis, Traces]


def marked_axis(title: str, marks: Floats) -> ChartAxis:
    """Of many marks every second is numbered, if that keeps the numbers round. Each slows a click."""
    step = marks[1] - marks[0]
    step *= 2 if len(marks) > _MANY_MARKS and round(marks[0] / step) % 2 == 0 else 1
    return ChartAxis(title, float(marks[0]), float(marks[-1]), step=float(f"{step:.3g}"))


def fit_plot(book: LessonBook, draft: PageDraft, *, trained: bool = False) -> Plot:
    network, page, words = book.network, draft.page, book.words
    inputs, outputs = (book.series[f"{'fit_trained' if trained else 'fit'}_{along}"] for along in "xy")
    held_out = book.lesson.data.held_out
    tested = held_out is not None and held_out.y is not None

    def traces() -> list[Trace]:
        x, y = book.typed[network.sample], book.typed[network.answer]
        legend = words("curves.training") * tested
        dots = [Trace(x.all, y.all, colour("forward"), 0, 11 if y.values.size <= 30 else 6, legend=legend)]
        if tested:
            across, up = (book.typed_held_out[each].all for each in (network.sample, network.answer))
            dots.append(Trace(across, up, HELD_OUT, 0, 8, shape="triangle", legend=words("curves.held_out")))
        curve = Trace(inputs.columns(0, POINTS).all, outputs.columns(0, POINTS).all, colour("weight"), 3)
        behind = [as_built(page, curve, words("curves.as_built"))] if trained else []
        for at in range(POINTS, len(inputs.values)):
            answer = y.cell(*[0] * (len(y.grid.shape) - 1), at - POINTS)
            miss = [(inputs.cell(at), height) for height in (answer, outputs.cell(at))]
            behind.append(line(page, miss, colour("backward"), 1.5))
        return in_front([*dots, curve], behind)

    answers = [each.y for each in (book.lesson.data.samples, held_out) if each and each.y is not None]
    heights = round_marks(np.concatenate([outputs.values, *map(np.ravel, answers)]))
    x = marked_axis(book.names.features[0], input_marks(book.lesson))
    return x, marked_axis(book.names.outputs[0], heights), traces


def epoch_loss(book: LessonBook) -> Live:
    epoch = book.history.schedule.epoch(book.step - 1)
    return book.say("fit.loss", loss=readable(book.series["loss"].cell(epoch), 3))


def fit(book: LessonBook, draft: PageDraft) -> Box:
    network = book.network

    def sentence() -> Live:
        if not is_a_line(book.lesson):
            return epoch_loss(book)
        first, second = (
            readable(draft.page.cell(each, *[0] * len(each.shape)), 2) for each in network.weights
        )
        return join(book.say("fit.line", weight=first, bias=second), " ", epoch_loss(book))

    if scores_each_epoch(book.lesson):
        return _beside_the_loss(book, draft, finding(book, draft, draft.columns), trained=False)
    top = draft.cell(sentence, PANEL.but(size=14), [44], draft.columns)
    return above(
        top,
        draft.chart(draft.columns * 3 // 4, room_under(draft, top), *fit_plot(book, draft)),
        gap=6,
        centred=True,
    )


def remedies(book: LessonBook, draft: PageDraft) -> Box:
    top = above(settings_row(book, draft), finding(book, draft, draft.columns), gap=6)
    return _beside_the_loss(book, draft, top, trained=True)


def _beside_the_loss(book: LessonBook, draft: PageDraft, top: Box, *, trained: bool) -> Box:
    width, height = draft.columns // 2, room_under(draft, top)
    losses = score_chart(book, draft, book.network.loss, width, height, follows_step=not trained)
    return above(
        top, beside(draft.chart(width, height, *fit_plot(book, draft, trained=trained)), losses), gap=6
    )
