"""Samples from a table: a row each, with text columns as 0/1 inputs."""

import math
import re
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Category, Remark, Unit
from excelnn.maths.blocks import Floats, Shape
from excelnn.maths.layers import spell
from excelnn.maths.model import Model
from excelnn.sources.data.answers import name_of
from excelnn.sources.data.columns import Contents, read_contents
from excelnn.sources.data.found import Answers, Found, Label
from excelnn.sources.data.options import DataOptions
from excelnn.sources.data.roles import assign_roles
from excelnn.sources.data.scaling import WHITE
from excelnn.sources.data.table import Table, read_table
from excelnn.sources.phrases import listed, shortened

_SMALLEST_PICTURE = 8


def table_samples(path: Path, model: Model | None, options: DataOptions, labelled: bool) -> Found:
    table = read_table(path, header=options.header, sheet=options.sheet)
    columns = [read_contents(column) for column in table.columns]
    roles = assign_roles(path, columns, options, model, labelled)
    inputs, targets = roles.inputs, roles.targets
    size = len(table.row_numbers) * sum(each.width for each in inputs)
    limits.within(size, limits.DATA_NUMBERS, f"Numbers that {path} makes", "Keep fewer rows or columns.")

    remarks = list(table.remarks)
    used = {*inputs, *targets}
    for key, some in (
        ("target", targets),
        ("columns_left_out", [each for each in columns if each not in used]),
        ("text_columns", [each for each in inputs if not each.is_numeric]),
    ):
        if some:
            remarks.append(Remark(key, {"columns": listed((each.column.name for each in some), 8)}))

    marks = {mark for each in columns if each.is_numeric for mark in each.decimal_marks}
    marks = {options.decimal} if options.decimal else marks
    x = np.column_stack(
        [each.amounts(table, marks) if each.is_numeric else each.indicators() for each in inputs]
    )
    kept = _complete_rows(table, [each for each in columns if each in used], remarks)
    answers = _answers(table, targets, kept, marks) if targets else None

    shape = model.input if model else _picture_shape(x[kept], inputs) or x.shape[1:]
    if len(shape) > 1:
        remarks.append(Remark("pixel_rows", {"shape": spell(shape)}))
        return Found(x[kept].reshape(-1, *shape), answers, remarks=tuple(remarks))
    named = any(each.column.header or not each.is_numeric for each in inputs)
    names = tuple(shortened(name, limits.NAME_LENGTH) for each in inputs for name in each.input_names)
    firsts = accumulate((each.width for each in inputs), initial=0)
    categories = tuple(
        Category(each.column.name, tuple(each.categories.values()), first)
        for each, first in zip(inputs, firsts, strict=False)
        if not each.is_numeric
    )
    return Found(x[kept], answers, names if named else (), tuple(remarks), categories)


def _complete_rows(table: Table, used: list[Contents], remarks: list[Remark]) -> NDArray[np.intp]:
    missing = np.column_stack([each.missing for each in used])
    incomplete = np.flatnonzero(missing.any(1))
    cells = listed((table.address(used[missing[row].argmax()].column, row) for row in incomplete[:13]), 12)
    if len(incomplete) == len(missing):
        raise ExcelnnError(
            f"Every row of {table.path} has a missing value: see {cells}. "
            "Fill them in, or remove those columns."
        )
    if len(incomplete):
        remarks.append(Remark("missing", {"count": len(incomplete), "total": len(missing), "cells": cells}))
    return np.flatnonzero(~missing.any(1))


def _answers(table: Table, targets: list[Contents], kept: NDArray[np.intp], marks: set[str]) -> Answers:
    first = targets[0]
    # Classes such as 1, 2 and "3+" are names, but one word among many amounts is a mistake.
    words_recur = min(first.words.values(), default=0) > 2
    values: list[Label] | Floats
    if len(targets) > 1:
        values = np.column_stack([each.amounts(table, marks)[kept] for each in targets])
    elif not first.is_numeric or words_recur:
        values = [name_of(first.column.cells[row]) for row in kept]
    else:
        values = first.amounts(table, marks)[kept].tolist()
    names = tuple(each.column.name for each in targets)
    units = tuple(each.unit for each in targets)
    return Answers(
        values,
        lambda sample: table.place(first.column, kept[sample]),
        names,
        units=units if set(units) != {Unit()} else (),
    )


def _picture_shape(x: Floats, inputs: list[Contents]) -> Shape | None:
    """Square pictures, if the columns are alike in name and their values could be brightnesses."""
    stems = {re.sub(r"\d+", "", each.column.header) for each in inputs}
    is_bright = x.min() >= 0 and (x.max() <= 1 or (x.max() <= WHITE and (x % 1 == 0).all()))
    if len(stems) > 1 or not is_bright or not all(each.is_numeric for each in inputs):
        return None
    for channels in (1, 3):
        side = math.isqrt(len(inputs) // channels)
        if side * side * channels == len(inputs) and _SMALLEST_PICTURE <= side <= limits.PICTURE_SIDE:
            return side, side, channels
    return None
