"""The held-out samples after each epoch: a column for each epoch and sample, and a table of the averages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from excelnn import limits
from excelnn.lesson import Lesson
from excelnn.maths.blocks import Block
from excelnn.maths.evaluate import Values
from excelnn.maths.network import Network
from excelnn.maths.training import for_each, pick, train
from excelnn.workbook.history import History
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import OTHER, OWN, Columns, add_by_epoch
from excelnn.workbook.size import cells, predicted
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import prefix

_SHARE = 5  # the curve may take one part in so many of train.budget
_FIXED_EPOCHS = 50
_ENOUGH_EPOCHS, _ENOUGH_SAMPLES = 10, 20  # below the first, samples are thinned too, down to the second
_LEFT = 6  # of the table, on the sheet of the epochs


@dataclass(frozen=True)
class Measured:
    """After which epochs, from 1, the held-out samples are scored. The last epoch always is, besides."""

    fixed: range  # by numpy
    live: range
    samples: int  # the first so many
    formulas: int

    @classmethod
    def of(cls, lesson: Lesson, first_live_step: int) -> "Measured":
        assert lesson.train and lesson.data.held_out
        network, count, epochs = lesson.network, len(lesson.data.held_out), lesson.schedule.epochs
        done = lesson.schedule.epoch(first_live_step)
        each = cells([network.sample, network.answer, *predicted(network, list(_scores(network).values()))])
        once, budget = cells(network.weights), lesson.train.budget // _SHARE
        wanted = epochs - 1 - done
        affordable = (budget // max(min(wanted, _ENOUGH_EPOCHS), 1) - once) // each
        samples = min(count, max(affordable, _ENOUGH_SAMPLES))
        live = _thinned(done, epochs - 1, min(budget // (once + samples * each), limits.COLUMNS // samples))
        formulas = len(live) * (once + samples * each) + cells(network.fixed) * bool(live)
        formulas += (len(live) + 1) * len(network.scores)
        return cls(_thinned(0, done, _FIXED_EPOCHS), live, samples if live else count, formulas)


def _thinned(after: int, last: int, room: int) -> range:
    """Evenly spaced from the first, since a network changes fastest early on."""
    return range(after + 1, last + 1, max(1, -(-(last - after) // room))) if room else range(0)


def _scores(network: Network) -> dict[str, Block]:
    """The loss is without any L2 term, which says nothing of how good the answers are."""
    return {score.name: score for score in network.scores} | {"loss": network.data_loss}


def scores_each_epoch(lesson: Lesson) -> bool:
    held_out = lesson.data.held_out
    return lesson.schedule.epochs > 1 and held_out is not None and held_out.y is not None


def compared_losses(lesson: Lesson, first_live_step: int) -> list[Block]:
    """The training loss without its L2 term, to set beside the held-out one. numpy's steps do not keep it."""
    wanted = scores_each_epoch(lesson) and lesson.network.l2_terms and not first_live_step
    return [lesson.network.data_loss] if wanted else []


def add_held_out_epochs(book: LessonBook) -> None:
    history, network, words = book.history, book.network, book.words
    measured, final = Measured.of(book.lesson, history.first), book.long["held_out"]
    samples = {
        block: final[block].values[..., : measured.samples] for block in (network.sample, network.answer)
    }
    scores = _scores(network)
    by_numpy = [
        for_each(network, list(scores.values()), history.fixed | samples | state)
        for state in _after_fixed_epochs(history, measured.fixed)
    ]
    rows = _add_sums(book, measured) if measured.live else {}
    epochs = np.array([*measured.fixed, *measured.live, history.schedule.epochs])

    sheet = next(sheet for sheet in book.canvas.book.sheets if sheet.name == book.series["epoch"].sheet)
    sheet.set_widths(_LEFT, _LEFT + 1 + len(network.scores), 170)

    by = [words("long.epochs.numpy")] * len(measured.fixed)
    by += [words("long.epochs.formulas")] * (len(measured.live) + 1)
    add_by_epoch(sheet, _LEFT, words("long.epochs.by"), by)
    book.series["held_out_epoch"] = add_by_epoch(sheet, _LEFT + 1, words("curves.after_epoch"), epochs)
    for at, (name, score) in enumerate(scores.items(), _LEFT + 2):
        starts = range(0, len(measured.live) * measured.samples, measured.samples)
        groups = [rows[score].columns(start, start + measured.samples) for start in starts]
        groups.append(final[score].columns(0, measured.samples))
        means = np.array(
            [*(each[score].mean() for each in by_numpy), *(each.values.mean() for each in groups)]
        )
        title, live = words(f"curves.{name}"), [f"AVERAGE({each.all.on(sheet.name)})" for each in groups]
        book.series[f"held_out_{name}"] = add_by_epoch(sheet, at, title, means, live, share=name == "right")


def _after_fixed_epochs(history: History, epochs: range) -> Iterator[Values]:
    """Few of numpy's steps are kept, so it goes on from the last one known to each epoch's end."""
    batches, step, state = history.schedule.batches(), 0, {}
    for end in (epoch * history.schedule.per_epoch for epoch in epochs):
        at = int(history.kept.steps.searchsorted(end, "right")) - 1
        if history.kept.steps[at] >= step:
            step, state = int(history.kept.steps[at]), pick(history.kept.states, [at])
        given = history.network, history.fixed, state, history.samples
        step, state = end, train(*given, batches[step:end], first_step=step, keep=()).final
        yield state


def _add_sums(book: LessonBook, measured: Measured) -> dict[Block, Area]:
    history, network, count = book.history, book.network, measured.samples
    sheet = Columns(book, "held_out_epochs", len(measured.live) * count, judged=False)
    groups, members = np.divmod(np.arange(sheet.count), count)
    sheet.heading(book.words("curves.after_epoch"), np.array(measured.live)[groups])
    sheet.heading(book.words("axis.sample"), members + 1)
    sheet.share_fixed()

    ends = np.array(measured.live) * history.schedule.per_epoch - history.first
    firsts = np.arange(0, sheet.count, count)
    for weight in network.weights:
        trained = book.long["steps"][weight]
        values = trained.values[..., history.starts[ends]]
        area = sheet.reserve_some(weight, values, firsts)
        copies = partial(_copies, book, trained, area.sheet)
        sheet.write(area, firsts, values, copies, {OWN: firsts, OTHER: history.starts[ends]})
        sheet.places[weight] = replace(sheet.places[weight], slot=OTHER)
        sheet.values[weight] = values[..., groups]
    sheet.feed(members, held_out=True)
    sheet.work_out(list(_scores(network).values()), firsts[groups])
    return sheet.areas


def _copies(book: LessonBook, trained: Area, here: str) -> list[str]:
    """Through the gate, so that a faulty held-out cell leaves the sheet without a result."""
    gate = book.gate("held_out").on(here)
    return [f"{gate}*{prefix(trained.sheet)}{OTHER}{row}" for row in trained.column(0).positions[0].flat]
