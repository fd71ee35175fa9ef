"""Which columns of a table are the inputs, and which the target."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.maths.axes import spell
from excelnn.maths.model import Model
from excelnn.phrases import folded, listed, shown, suggestion
from excelnn.sources.data.columns import Contents
from excelnn.sources.data.identifiers import is_identifier
from excelnn.sources.data.options import DataOptions
from excelnn.sources.data.target import declared_target, first_or_last, is_grouped

_MOST_CATEGORIES = 20
_UNWANTED = {"meta", "m", "ignore", "i", "weight", "w"}  # Orange's flags


@dataclass(frozen=True)
class Roles:
    inputs: list[Contents]
    targets: list[Contents]

    def left_out(self, columns: list[Contents]) -> list[Contents]:
        used = {*self.inputs, *self.targets}
        return [each for each in columns if each not in used]


def assign_roles(
    path: Path, columns: list[Contents], options: DataOptions, model: Model | None, labelled: bool
) -> Roles:
    """The first way to share out the columns that fits the model. Only `labelled` demands a target."""
    ways = []
    for way in _ways(path, columns, options, model, labelled):
        if not model or _width(way) == math.prod(model.input):
            return way
        ways.append(way)
    if model and ways:
        nearest = min(ways, key=lambda way: abs(_width(way) - math.prod(model.input)))
        raise _misfit(path, columns, nearest, model)
    raise ExcelnnError(
        f"{path} has no column to learn from, apart from the target. Its columns: "
        f"{listed(each.column.name for each in columns)}. Give it columns of numbers, "
        "or of a few repeated words, with commas, semicolons or tabs between them."
    )


def _ways(
    path: Path, columns: list[Contents], options: DataOptions, model: Model | None, labelled: bool
) -> Iterator[Roles]:
    named = [_find(path, name, columns, "data.columns") for name in options.columns]
    if options.target:
        choices = [[_find(path, name, columns, "The target") for name in options.target]]
    else:
        choices = _likely_targets([each for each in columns if each not in named], columns, model, labelled)
    for targets in choices:
        if clash := next((each for each in targets if each in named), None):
            raise ExcelnnError(f"{clash.column.name} is both the target and in data.columns. Keep one.")
        usable = named or [each for each in columns if each not in targets and _is_usable(each)]
        informative = named or _without_identifiers(usable, columns, any(map(is_grouped, targets[:1])))
        yield from (Roles(inputs, targets) for inputs in (informative, usable) if inputs)


def _width(roles: Roles) -> int:
    return sum(each.width for each in roles.inputs)


def _misfit(path: Path, columns: list[Contents], nearest: Roles, model: Model) -> ExcelnnError:
    def names(some: list[Contents]) -> str:
        return listed(each.column.name for each in some) or "none"

    needed = f"{math.prod(model.input):,}" + (f" ({spell(model.input)})" if len(model.input) > 1 else "")
    inputs = listed(name for each in nearest.inputs for name in each.input_names)
    return ExcelnnError(
        f"The network's inputs number {needed}, but {path} gives {_width(nearest):,}: {inputs}. "
        f"Target: {names(nearest.targets)}. Left out: {names(nearest.left_out(columns))}. "
        "Name the target with --target, list the inputs in data.columns, or change model.input."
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


def _likely_targets(
    free: list[Contents], columns: list[Contents], model: Model | None, labelled: bool
) -> list[list[Contents]]:
    if declared := declared_target(free):
        return [[declared]]
    filled = [each for each in free if not _is_mostly_empty(each)]
    choices: list[list[Contents]] = [] if labelled else [[]]
    if filled:
        usable = [each for each in filled if _is_usable(each, limits.CLASSES)]
        candidates = _without_identifiers(usable, columns, sorted_by_class=False)
        choices += [[first_or_last(candidates)]] if len(candidates) > 1 else []
        choices.append(filled[-1:])
    if (
        model
        and 1 < model.outputs < len(filled)
        and all(each.is_numeric for each in filled[-model.outputs :])
    ):
        choices.append(filled[-model.outputs :])
    return choices


def _without_identifiers(
    some: list[Contents], columns: list[Contents], sorted_by_class: bool
) -> list[Contents]:
    headed = bool(columns[-1].column.header)
    return [
        each
        for each in some
        if not is_identifier(each, first=each is columns[0], headed=headed, sorted_by_class=sorted_by_class)
    ]


def _is_mostly_empty(contents: Contents) -> bool:
    return 2 * contents.filled < contents.size


def _is_usable(contents: Contents, most_categories: int = _MOST_CATEGORIES) -> bool:
    """Names, dates and free text would make an input for nearly every row; a constant word says nothing."""
    if _is_mostly_empty(contents) or contents.holds_codes or _UNWANTED & set(contents.column.flags):
        return False
    if contents.is_numeric:
        return True
    # A column of many words must repeat each more often, to be taken for classes.
    rows_each = 2 if contents.width <= _MOST_CATEGORIES else 4
    return 1 < contents.width <= min(most_categories, max(contents.filled // rows_each, 5))
