"""A bar for each layer: the size of its gradient, and how far its weights have moved."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL, colour
from excelnn.maths.blocks import Block, Expr, call, const
from excelnn.workbook.labs.depth.bars import Bar, bars, powers_for
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.layer_sizes import kernels
from excelnn.workbook.pages.settings import settings
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import ABS, AVERAGE, IF, INDEX, MAX, Live, join, percent, readable

_SHRUNK, _VANISHED = 10, 1_000  # times smaller
_SENTENCE = PANEL.but(size=12)


def average_size(page: Page, like: Block, numbers: Expr) -> Live:
    return page.work(AVERAGE(page.area(Block("size", like.role, like.axes, call("ABS", numbers))).all))


def _bars(book: LessonBook, draft: PageDraft, sizes: list[Callable[[], Live]], built: Area, role: str) -> Box:
    """Where an edit has changed a size, the one that was `built` stays as a pale bar."""

    def as_built(at: int) -> Live:
        then = draft.page.work(INDEX(built.row(at).all, MAX(book.step - book.history.first, 1)))
        changed = IF(ABS(sizes[at]() - then) * 1e9 > then * 1e6, then, 0)
        return IF(book.as_built, 0, changed) if book.history.first else changed

    each = [
        Bar(book.words("depth.layer", number=at + 1), size, partial(as_built, at))
        for at, size in enumerate(sizes)
    ]
    powers = powers_for(np.median(built.values, axis=1).min(), built.values.max())
    return bars(draft, each, powers, draft.canvas.screen.height - 220, colour(role))


def _outcome(book: LessonBook) -> Live:
    last = book.history.schedule.epochs - 1
    said = book.say("depth.loss", loss=readable(book.series["loss"].cell(last), 3))
    if "right" not in book.series:
        return said
    return join(said, " ", book.say("depth.accuracy", percent=percent(book.series["right"].cell(last), 1)))


def gradients(book: LessonBook, draft: PageDraft) -> Box:
    network, words = book.network, book.words
    used = map(network.step_gradient, kernels(network))
    sizes: list[Callable[[], Live]] = [cache(partial(average_size, draft.page, each, each)) for each in used]

    def sentence() -> Live:
        times = draft.page.work(sizes[-1]() / MAX(sizes[0](), 1e-99))
        vanished, shrunk, arrives = (words(f"depth.{key}") for key in ("vanished", "shrunk", "arrives"))
        verdict = IF(times > _VANISHED, vanished, IF(times > _SHRUNK, shrunk, arrives))
        compared = join(
            book.say("depth.times", times=readable(times, IF(times > _SHRUNK, 0, 2))), " ", verdict
        )
        return join(IF(times > 1e12, words("depth.nothing"), compared), "\n", _outcome(book))

    controls = above(*settings(book, draft) if network.settings else (), gap=2)
    heights = (
        controls.heights if sum(controls.heights) >= 60 else (*controls.heights, 60 - sum(controls.heights))
    )
    said = draft.cell(sentence, _SENTENCE, heights, draft.columns - controls.width - 1)
    return above(
        beside(controls, said, gap=1), _bars(book, draft, sizes, book.series["gradient"], "gradient"), gap=4
    )


def moved(book: LessonBook, draft: PageDraft) -> Box:
    history, own = book.history, kernels(book.network)

    def size(weights: Block) -> Live:
        built = const(book.lesson.weights[weights.name])
        start = built if history.first else draft.canvas.block_at(book.typed[weights])
        return average_size(draft.page, weights, weights - start)

    sizes: list[Callable[[], Live]] = [cache(partial(size, each)) for each in own]
    unmoved = book.words("depth.unmoved")
    said = draft.cell(
        lambda: IF(book.step.equals(1), unmoved, _outcome(book)), _SENTENCE, [34], draft.columns
    )
    return above(said, _bars(book, draft, sizes, book.series["moved"], "weight"), gap=4)
