"""The training sheet: every live step of the run, a column for each sample."""

from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.formulas import OperandCells, formulas
from excelnn.maths.blocks import Block, Floats, const, substituted
from excelnn.maths.evaluate import Program
from excelnn.maths.schedule import BatchMean
from excelnn.maths.step_rows import step_rows
from excelnn.maths.training import pick
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import NUMBER, OTHER, OWN, Columns
from excelnn.workbook.long.kept import add_kept
from excelnn.xlsx.grid import Area
from excelnn.xlsx.texts import decoded


def add_steps(book: LessonBook) -> None:
    history, network = book.history, book.network
    # One more column holds the weights after the last step.
    sheet = Columns(book, "steps", int(history.starts[-1]) + 1, backward=True)
    book.series["step"], book.series["sample"] = sheet.step_headings(history.live)
    sheet.share(network.rate, history.fixed[network.rate], book.at_home(network.rate))
    sheet.share_fixed(predicts=False)
    for block in network.state:
        first = _reserve_per_step(sheet, block, history.live.states[block]).column(0)
        if block in network.weights:
            sheet.copy(first, partial(book.typed.__getitem__, block))
        else:
            sheet.sheet.fill(first, NUMBER)
    _each_sample(book, sheet)
    _each_step(book, sheet)
    if history.first:
        add_kept(book)


def _reserve_per_step(sheet: Columns, block: Block, values: Floats) -> Area:
    """A step's own blocks stand in its first column alone."""
    return sheet.reserve_some(block, values, sheet.book.history.starts[: values.shape[-1]])


def _each_sample(book: LessonBook, sheet: Columns) -> None:
    history, network = book.history, book.network
    sheet.feed(history.live.column_samples - history.held.start)
    for block in network.dice:
        sheet.sheet.fill(sheet.reserve(block, history.live.trace[block]), NUMBER)
    blocks = step_rows(network).per_sample
    for block in blocks:
        sheet.reserve(block, history.live.trace[block])
    every = np.arange(history.starts[-1])
    places, slots = dict(sheet.places), {OWN: every}
    if network.means:
        places |= {weight: replace(places[weight], slot=OTHER) for weight in network.weights}
        slots[OTHER] = history.starts[history.live.column_steps]
    for block, expr in blocks.items():
        area = sheet.areas[block]
        sheet.write(area, every, area.values, sheet.printer(expr, area, places), slots)


def _each_step(book: LessonBook, sheet: Columns) -> None:
    history, network = book.history, book.network
    own, following = history.starts[:-1], history.starts[1:]
    lengths = sheet.areas.get(network.padding.length) if network.padding else None
    for gradient, mean in network.means.items():
        area = _reserve_per_step(sheet, mean, history.live.means[mean])
        for size in sorted(set((following - own).tolist())):
            alike = own[following - own == size]
            means = partial(_means, gradient, sheet.areas[gradient].columns(0, size), lengths)
            sheet.write(area, alike, area.values[..., alike], means, {OWN: alike, OTHER: alike + size - 1})

    # A new weight is not written twice: its place is the weight's own row, in the next step's column.
    carried = {later: block for block, later in network.following.items()}
    blocks = step_rows(network).per_step
    between = [block for block in blocks if block not in carried]
    values = Program(between, network.state)(history.fixed | pick(history.live.states, slice(-1)))
    for block in between:
        _reserve_per_step(sheet, block, values[block])
    places = sheet.places | {
        later: replace(sheet.places[block], slot=OTHER) for later, block in carried.items()
    }
    for block, expr in blocks.items():
        area, columns = (
            (sheet.areas[carried[block]], following) if block in carried else (sheet.areas[block], own)
        )
        printed = sheet.printer(expr, area, places)
        sheet.write(area, columns, area.values[..., columns], printed, {OWN: own, OTHER: following})


def _means(gradient: Block, batch: Area, lengths: Area | None) -> list[str]:
    """Each sum is one range, from the step's own column to that of its last sample."""
    mean = BatchMean(gradient.axes, size := batch.grid.shape[-1], by_length=bool(lengths))
    expr, places = (
        substituted(mean.expr, {mean.size: const(size)}.get),
        {mean.members: OperandCells(batch, OWN)},
    )
    places |= {mean.lengths: OperandCells(lengths.columns(0, size), OWN)} if lengths else {}
    printed = formulas(expr, batch.column(0).grid, batch.sheet, places)
    return [each.replace(f":{OWN}", f":{OTHER}") for each in decoded(printed)]
