"""Which columns of a table are the inputs, and which the target."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.maths.layers import spell
from excelnn.maths.model import Model
from excelnn.sources.data.columns import Contents
from excelnn.sources.data.options import DataOptions
from excelnn.sources.phrases import folded, listed, shown, suggestion

_TARGET_NAMES = ("target", "label", "labels", "class", "species")
_ID_NAME = re.compile(r"(|.*[ _])(id|index)|no\.?|nr\.?|n°|#|unnamed: 0|번호|編號|编号|序号")
_MOST_CATEGORIES = 20
_FEW_ROWS = 10  # below this, it means nothing that all values differ
_MANY_COLUMNS = 25


@dataclass(frozen=True)
class Roles:
    inputs: list[Contents]
    targets: list[Contents]


def assign_roles(
    path: Path, columns: list[Contents], options: DataOptions, model: Model | None, labelled: bool
) -> Roles:
    """The first way to share out the columns that fits the model. Only `labelled` demands a target."""
    named = [_find(path, name, columns, "data.columns") for name in options.columns]
    if options.target:
        choices = [[_find(path, name, columns, "The target") for name in options.target]]
    else:
        choices = _likely_targets([each for each in columns if each not in named], model, labelled)
    ways = []
    for targets in choices:
        if clash := next((each for each in targets if each in named), None):
            raise ExcelnnError(f"{clash.column.name} is both the target and in data.columns. Keep one.")
        usable = named or [each for each in columns if each not in targets and _is_usable(each)]
        informative = named or [each for each in usable if not _numbers_rows(each, columns)]
        ways += [Roles(inputs, targets) for inputs in (informative, usable) if inputs]
    if not ways:
        raise ExcelnnError(
            f"{path} has no column to learn from, apart from the target. Its columns: "
            f"{listed(each.column.name for each in columns)}. Give it columns of numbers, "
            "or of a few repeated words, with commas, semicolons or tabs between them."
        )
    if not model:
        return ways[0]
    for way in ways:
        if _width(way) == math.prod(model.input):
            return way
    raise _misfit(path, columns, min(ways, key=lambda way: abs(_width(way) - math.prod(model.input))), model)


def _width(roles: Roles) -> int:
    return sum(each.width for each in roles.inputs)


def _misfit(path: Path, columns: list[Contents], nearest: Roles, model: Model) -> ExcelnnError:
    def names(some: list[Contents]) -> str:
        return listed(each.column.name for each in some) or "none"

    needed = f"{math.prod(model.input):,}" + (f" ({spell(model.input)})" if len(model.input) > 1 else "")
    inputs = listed(name for each in nearest.inputs for name in each.input_names)
    left_out = [each for each in columns if each not in {*nearest.inputs, *nearest.targets}]
    return ExcelnnError(
        f"The network's inputs number {needed}, but {path} gives {_width(nearest):,}: {inputs}. "
        f"Target: {names(nearest.targets)}. Left out: {names(left_out)}. "
        "Name the target with --target, add or remove columns, or change model.input."
    )


def _find(path: Path, name: str, columns: list[Contents], role: str) -> Contents:
    """By its header, or else by its letter or its number from 1."""
    for matches in (
        [each for each in columns if each.column.header == name],
        [each for each in columns if folded(each.column.header) == folded(name)],
        [each for each in columns if name.upper() in (each.column.letter, str(each.column.index + 1))],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ExcelnnError(
                f"{role} names {shown(name)}, which heads several columns of {path}. "
                f"Give the letter of one: {listed(each.column.letter for each in matches)}."
            )
    headless = "" if any(each.column.header for each in columns) else ", which has no header"
    raise ExcelnnError(
        f"{role} names {shown(name)}, but there is no such column in {path}{headless}. "
        + suggestion(name, (each.column.name for each in columns))
    )


def _likely_targets(columns: list[Contents], model: Model | None, labelled: bool) -> list[list[Contents]]:
    for name in _TARGET_NAMES:
        if called := [each for each in columns if folded(each.column.header) == name]:
            return [called[-1:]]
    filled = [each for each in columns if not _is_mostly_empty(each)]
    choices: list[list[Contents]] = [] if labelled else [[]]
    if filled:
        choices.append([_first_or_last(filled)])
    if (
        model
        and 1 < model.outputs < len(filled)
        and all(each.is_numeric for each in filled[-model.outputs :])
    ):
        choices.append(filled[-model.outputs :])
    return choices


def _first_or_last(columns: list[Contents]) -> Contents:
    first, *middle, last = columns if len(columns) > 1 else columns * 2
    if not all(each.is_numeric for each in (*middle, last)) or not _is_usable(first):
        return last
    if not first.is_numeric:
        return first if len(last.counts) > _MOST_CATEGORIES else last
    # Rows of pixels have their label at either end. A corner pixel is nearly constant, or takes many values.
    if len(columns) >= _MANY_COLUMNS and _looks_like_classes(first) and not _looks_like_classes(last):
        return first
    return last


def _looks_like_classes(contents: Contents) -> bool:
    counts = contents.counts.values()
    return len(counts) <= 3 * _MOST_CATEGORIES and max(counts) <= min(0.8 * sum(counts), 10 * min(counts))


def _is_mostly_empty(contents: Contents) -> bool:
    return 2 * contents.filled < len(contents.missing)


def _is_usable(contents: Contents) -> bool:
    """Names, dates and free text would make an input for nearly every row; a constant word says nothing."""
    if _is_mostly_empty(contents):
        return False
    return contents.is_numeric or 1 < contents.width <= min(
        _MOST_CATEGORIES, max(contents.filled, _FEW_ROWS) // 2
    )


def _numbers_rows(contents: Contents, columns: list[Contents]) -> bool:
    """In a table that is sorted by class, a row's number would give the answer away."""
    numbers, header, is_first = contents.plain, contents.column.header, contents is columns[0]
    is_pandas_index = is_first and not header and bool(columns[-1].column.header)
    if is_pandas_index or _ID_NAME.fullmatch(folded(header)) or re.search("[a-z]I[Dd]$", header):
        return np.array_equal(numbers, numbers.round()) and len(contents.counts) == len(numbers)
    return (
        is_first
        and len(numbers) >= _FEW_ROWS
        and numbers[0] in (0, 1)
        and bool((np.diff(numbers) == 1).all())
    )
