"""Samples from a table: a row each, with text columns as 0/1 inputs.

The stages: `table_file` gives rows; `table` finds the header and makes columns; `columns` tells what each
holds; `totals` finds the rows that are no samples; `roles` picks target and inputs; `amounts` reads numbers.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Category, Remark, Unit
from excelnn.maths.axes import Shape, spell
from excelnn.maths.model import Model
from excelnn.phrases import listed, shortened
from excelnn.sources.data.amounts import AmountReader, amount_reader
from excelnn.sources.data.columns import Contents, read_contents
from excelnn.sources.data.found import Answers, Found
from excelnn.sources.data.options import DataOptions
from excelnn.sources.data.roles import Roles, assign_roles
from excelnn.sources.data.scaling import WHITE
from excelnn.sources.data.slips import kept_apart
from excelnn.sources.data.spelling import beyond_doubt
from excelnn.sources.data.table import Table, read_table
from excelnn.sources.data.table_file import open_table_file
from excelnn.sources.data.table_inputs import TableInputs
from excelnn.sources.data.target import numbers_are_classes
from excelnn.sources.data.totals import summary_rows

_SMALLEST_PICTURE = 8
_BESIDE_PIXELS = 3  # columns, such as a label and an ID
_MUCH = 0.1  # of the rows


def table_samples(path: Path, model: Model | None, options: DataOptions, labelled: bool) -> Found:
    def check_width(width: int) -> None:
        if not (model or any(_square(width - others) for others in range(_BESIDE_PIXELS + 1))):
            limits.within(width, limits.COLUMNS, f"Columns in {path}", "Keep fewer columns.")

    file = open_table_file(path, options.sheet, beyond_doubt)
    table = read_table(file, header=options.header, check_width=check_width)
    columns = list(map(read_contents, table.columns))
    if summaries := summary_rows(columns):
        table = table.without(summaries)
        columns = list(map(read_contents, table.columns))
    limits.within(len(table.row_numbers), limits.ROWS, f"Rows in {path}", "Keep fewer rows.")
    roles = assign_roles(path, columns, options, model, labelled)
    inputs = roles.inputs
    *firsts, width = accumulate((each.width for each in inputs), initial=0)
    size = len(table.row_numbers) * width
    limits.within(size, limits.DATA_NUMBERS, f"Numbers that {path} makes", "Keep fewer rows or columns.")

    amounts = amount_reader(table, columns, options.decimal)
    kept, gap_remarks = _rows_to_keep(table, roles, options.fill_gaps)
    marks = {each: amounts.settle(each) for each in inputs if each.is_numeric}
    x = TableInputs(inputs, marks, kept, (len(kept), width))
    categories = tuple(
        Category(
            each.column.name, tuple(shortened(word, limits.NAME_LENGTH) for word in each.categories), first
        )
        for each, first in zip(inputs, firsts, strict=True)
        if not each.is_numeric
    )
    answers = _answers(table, roles.targets, kept, amounts) if roles.targets else None

    remarks = [*file.remarks, *_remarks(table, columns, roles, guessed=not options.target), *gap_remarks]
    if amounts.guesses:
        remarks.append(Remark("thousands", {"cells": "; ".join(amounts.guesses[:4])}))
    shape = model.input if model else _picture_shape(x) or (width,)
    if len(shape) > 1:
        remarks.append(Remark("pixel_rows", {"shape": spell(shape)}))
        return Found(replace(x, shape=(len(kept), *shape)), answers, remarks=tuple(remarks))
    named = any(each.column.header or not each.is_numeric for each in inputs)
    names = tuple(name for each in inputs for name in each.input_names) if named else ()
    return Found(x, answers, names, tuple(remarks), categories)


def _rows_to_keep(table: Table, roles: Roles, fills: bool | None) -> tuple[NDArray[np.intp], list[Remark]]:
    """Rows with a gap are left out; but if that would lose much of the table, only those with no use."""
    total = len(table.row_numbers)
    no_target, empty_inputs = (
        sum((each.missing for each in some if each.gaps), np.zeros(total, int))
        for some in (roles.targets, roles.inputs)
    )
    useless = (no_target > 0) | (empty_inputs == len(roles.inputs))
    gappy = (empty_inputs > 0) & ~useless
    if fills is None:
        fills = bool(gappy.sum() > max(_MUCH * np.sum(~useless), 2))
    lost, remarks = useless if fills else useless | gappy, []
    if lost.any():
        suspects = [(each, each.missing) for each in (*roles.targets, *roles.inputs) if each.gaps]
        cells = listed(
            next(table.address(each.column, row) for each, missing in suspects if missing[row])
            for row in np.flatnonzero(lost)[:13]
        )
        if lost.all():
            raise ExcelnnError(
                f"Every row of {table.path} has a missing value: see {cells}. "
                "Fill them in, or remove those columns."
            )
        remarks.append(Remark("missing", {"count": int(lost.sum()), "total": total, "cells": cells}))
    if fills and gappy.any():
        names = _names([each for each in roles.inputs if each.gaps and each.missing[gappy].any()])
        remarks.append(Remark("gaps_filled", {"count": int(gappy.sum()), "total": total, "columns": names}))
    return np.flatnonzero(~lost), remarks


def _answers(table: Table, targets: list[Contents], kept: NDArray[np.intp], amounts: AmountReader) -> Answers:
    first, names = targets[0], tuple(each.column.name for each in targets)

    def place(sample: int) -> str:
        return table.place(first.column, kept[sample])

    if len(targets) == 1 and not first.is_numeric:
        labels = first.labels
        return Answers([labels[row] for row in kept], place, names)
    values = np.column_stack([each.numbers(amounts.settle(each))[kept] for each in targets])
    units = tuple(each.unit for each in targets)
    units = units if set(units) != {Unit()} else ()
    if len(targets) > 1:
        return Answers(values, place, names, units=units)
    are_classes = not units and numbers_are_classes(first.column.header, values[:, 0])
    return Answers(values[:, 0].tolist(), place, names, are_classes=are_classes, units=units)


def _names(columns: list[Contents]) -> str:
    return listed((each.column.name for each in columns), 20)


def _remarks(table: Table, columns: list[Contents], roles: Roles, *, guessed: bool) -> Iterator[Remark]:
    if table.skipped:
        yield Remark("rows_skipped", {"rows": listed(table.skipped, 8)})
    if not table.has_header:
        yield Remark("no_header")
    for key, some in (
        ("target_guessed" if guessed else "target", roles.targets),
        ("inputs", roles.inputs),
        ("columns_left_out", roles.left_out(columns)),
        ("text_columns", [each for each in roles.inputs if not each.is_numeric]),
    ):
        if some:
            yield Remark(key, {"columns": _names(some)})
    texts = [each for each in (*roles.targets, *roles.inputs) if not each.is_numeric]
    if slips := [f"{slip} → {word}" for each in texts for slip, word in each.slips.items()]:
        yield Remark("slips", {"words": listed(slips, 8)})
    yield from kept_apart(each.categories for each in roles.inputs if not each.is_numeric)


def _square(size: int) -> Shape | None:
    for channels in (1, 3):
        side = math.isqrt(max(size, 0) // channels)
        if side * side * channels == size and _SMALLEST_PICTURE <= side <= limits.PICTURE_SIDE:
            return side, side, channels
    return None


def _picture_shape(x: TableInputs) -> Shape | None:
    """Square pictures, if the columns are alike in name and their values could be brightnesses."""
    shape = _square(len(x.columns))
    stems = {re.sub(r"\d+", "", each.column.header) for each in x.columns}
    if not shape or len(stems) > 1 or not all(each.is_numeric for each in x.columns):
        return None
    brightest, are_whole = 0.0, True
    for inputs in x.by_column(np.arange(len(x.kept))):
        values = np.nan_to_num(inputs)
        brightest, are_whole = max(brightest, values.max()), are_whole and not (values % 1).any()
        if values.min() < 0 or brightest > (WHITE if are_whole else 1):
            return None
    return shape
