"""The loss along one weight as a hill, with its tangent and the step that the update will take."""

import math
from functools import cache

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.choice import clearest
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL, colour
from excelnn.layout.traces import line, marker
from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block, Mask, call, const
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.path import weight_path
from excelnn.workbook.long.trials import CURVE, STEPPED
from excelnn.workbook.size import cells
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.charts import ChartAxis, Trace
from excelnn.xlsx.live import IF, INDEX, Live, by_sign, factor, join, readable

_TANGENT = 1.0  # how far it reaches on each side


def _example(book: LessonBook, page: Page, frozen: Mask) -> Live:
    """The steepest weight of the last layer that learns: no gate after it puts a corner in its hill."""
    weights = book.network.weights
    last = next(stage for stage in reversed(book.network.weighted) if stage.trained)
    first, *_ = last.weights
    own = cells(weights[: weights.index(first)]) + np.arange(cells(last.weights))
    steepness = call("ABS", page.canvas.block_at(book.trials.gradients).at(own)) * const(~frozen[own])
    return clearest(page, Block("own", "gradient", (Axis("cell", len(own)),)), steepness)[0] + int(own[0])


def hill(book: LessonBook, draft: PageDraft) -> Box:
    trials, weights = book.trials, book.network.weights
    words, page, count, heights = book.words, draft.page, len(trials.names.values), [draft.label_row + 6]

    sizes = [each.size for each in weights]
    frozen = np.repeat([each in book.network.frozen for each in weights], sizes)

    def placed(cell: Live) -> None:
        book.choices["followed"] = cell
        trials.choice = lambda: (chosen()[0], chosen()[-1])

    control, typed = draft.chooser(0, counting_to(count, 0), heights, 230, placed)

    @cache
    def chosen() -> tuple[Live, Live, Live, Live]:
        """The weight's number, value, gradient and change."""
        number = page.work(IF(typed() > 0, typed(), _example(book, page, frozen)))
        old, gradient, new = (
            page.work(INDEX(each.all, number)) for each in (trials.weights, trials.gradients, trials.new)
        )
        return number, old, gradient, page.work(new - old)

    def curve() -> list[Trace]:
        _, weight, gradient, change = chosen()
        loss, losses = page.cell(book.network.loss), trials.losses
        x = page.work_list([weight + shift for shift in trials.shifts.tolist()]).all
        y = losses.columns(CURVE, len(losses.values)).all
        now = join(IF(change < 0, "← ", ""), words("hill.now"), IF(change > 0, " →", ""))
        tangent = [(weight + end, loss + gradient * end) for end in (-_TANGENT, _TANGENT)]
        stepped = weight + change, losses.cell(STEPPED)
        return [
            Trace(x, y, colour("forward"), legend=words("hill.loss")),
            line(page, tangent, colour("backward"), 2, legend=words("hill.tangent")),
            marker(page, (weight, loss), size=12, name=now),
            marker(page, stepped, colour("weight"), 12, legend=words("hill.next")),
        ]

    def path() -> list[Trace]:
        number, weight, *_ = chosen()
        points = list(zip(*weight_path(book, number), strict=True))
        return [line(page, points, colour("weight")), marker(page, (book.step, weight), size=12)]

    def sentence() -> Live:
        number, weight, gradient, change = chosen()
        old, new = readable(weight, 3), readable(weight + change, 3)
        way = by_sign(gradient, words("hill.falls"), words("hill.flat"), words("hill.rises"))
        step = book.say("hill.step", old=old, new=new, change=readable(change, 3))
        if frozen.any():
            stays = INDEX(page.work_list(frozen.astype(int).tolist()).all, number).equals(1)
            step = IF(stays, book.say("hill.frozen", old=old), step)
        if book.lesson.train and book.lesson.train.method == "sgd" and not book.network.means:
            rate = readable(page.work(book.typed[book.network.rate].cell()), 6)
            step = book.say("hill.subtract", old=old, rate=rate, slope=factor(gradient), new=new)
        return join(book.say("hill.slope", gradient=readable(gradient, 3)), " ", way, "\n", step)

    def name() -> Live:
        text = INDEX(trials.names.all, chosen()[0])
        return IF(typed() > 0, text, book.say("spotlight.example", cell=text))

    top = draft.control_row(words("hill.choose"), control, name)
    small = draft.columns // 3 if book.trains else 0
    high = draft.canvas.screen.height - 76 - 120
    along, loss = ChartAxis(words("axis.weight")), ChartAxis(words("axis.loss"), 0)
    large = draft.quick_chart(draft.columns - small, high, along, loss, curve)
    charts = [draft.headed(words("hill.curve"), large)]
    if steps := book.history.steps:
        run = ChartAxis(words("axis.step"), 0, steps, "0", step=math.ceil(steps / 2))
        charts.append(draft.headed(words("hill.path"), draft.quick_chart(small, high, run, along, path)))
    return above(top, draft.cell(sentence, PANEL.but(size=13), [56], draft.columns), beside(*charts), gap=4)
