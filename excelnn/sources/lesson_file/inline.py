"""Samples that are written in the lesson file itself."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Data
from excelnn.maths.axes import Shape, spell
from excelnn.maths.blocks import Floats
from excelnn.maths.model import Model
from excelnn.phrases import key_path, shown
from excelnn.sources.data.found import Answers, Found, GivenLabel
from excelnn.sources.data.own_targets import own_targets
from excelnn.sources.data.prepare import prepare
from excelnn.sources.lesson_file.arrays import drawn_picture, number_array
from excelnn.sources.lesson_file.schema import DataSection


def inline_data(section: DataSection, model: Model, seed: int) -> Data:
    if model.vocabulary:
        _check_words(section, model)
    if section.pictures is None:
        x = _numbers(section.x, model.input)
    else:
        x = _pictures(section.pictures, model.input)
    limits.within(len(x), limits.ROWS, "Samples in [data]", "Use fewer samples.")
    answers = None if section.y is None else _answers(section, x, model)
    data = prepare(Found(x, answers), model, section.in_order(), seed=seed)
    # The author of the lesson need not be told that nothing was done.
    return replace(data, remarks=tuple(each for each in data.remarks if each.key != "not_scaled"))


def _check_words(section: DataSection, model: Model) -> None:
    if section.scale not in (None, "none"):
        raise ExcelnnError("data.scale does not go with word numbers, which are only names. Remove it.")
    x, count = number_array(section.x, "data.x"), model.vocabulary
    for place in np.argwhere(~np.isin(x, range(count))).tolist():
        raise ExcelnnError(
            f"{key_path('data.x', *place)} is {shown(x[*place].item())}, but {model.layers[0].name} knows "
            f"{count} words, numbered 0 to {count - 1}. "
            "Give one of those whole numbers, or raise its input_dim."
        )


def _numbers(given: Any, shape: Shape) -> Floats:
    x = number_array(given, "data.x")
    shapes = (shape, shape[:-1]) if shape[-1] == 1 else (shape,)
    if x.ndim and (x.shape[1:] in shapes or x.shape in shapes):
        return x.reshape(-1, *shape)
    found = (
        f"samples of {spell(x.shape[1:])} numbers" if x.ndim > 1 else "no samples in brackets of their own"
    )
    raise ExcelnnError(
        f"data.x has {found}, but model.input is {list(shape)}. "
        f"Give a list of samples, each of {spell(shape)} numbers, or change model.input."
    )


def _pictures(given: Any, shape: Shape) -> Floats:
    if shape[2:] != (1,):
        raise ExcelnnError(
            f"data.pictures are grey, but model.input is {list(shape)}. "
            "Set it to [rows, columns, 1], or give numbers in data.x."
        )
    drawings = given if isinstance(given, list) and given else [given]
    limits.within(
        len(drawings) * math.prod(shape), limits.DATA_NUMBERS, "Pixels in data.pictures", "Use fewer."
    )
    pictures = [
        drawn_picture(drawing, shape[0], shape[1], key_path("data.pictures", index))
        for index, drawing in enumerate(drawings)
    ]
    return np.array(pictures)[..., np.newaxis]


def _answers(section: DataSection, x: Floats, model: Model) -> Answers:
    given, count, outputs = section.y, len(x), model.outputs
    if model.stages[-1].output.is_sequence:
        return _listed(_by_position(section, model, count), given, model.shapes[-1][0])
    if given == "x":
        return own_targets(x, model)
    if not isinstance(given, list):
        raise ExcelnnError(
            f"data.y is {shown(given)}. Give a list, with an answer for each sample, "
            'or "x" if each sample is its own target.'
        )
    if count == 1 and len(given) == outputs > 1:
        given = [given]
    if len(given) != count:
        raise ExcelnnError(
            f"data.y has length {len(given)}, but the samples number {count}. Give each one answer."
        )
    return _listed(given, given)


def _by_position(section: DataSection, model: Model, count: int) -> list[Any]:
    given, positions = section.y, model.shapes[-1][0]
    if section.target_unit not in (None, 1):
        raise ExcelnnError("data.target_unit does not go with an answer at each position. Remove it.")
    rows = given if isinstance(given, list) else []
    if len(rows) != count or not all(isinstance(row, list) and len(row) == positions for row in rows):
        raise ExcelnnError(
            f"The last layer, {model.layers[-1].name}, answers at each position, so data.y needs a list of "
            f"{positions} answers for each of the {count} samples. Give those, or for one answer a sample "
            'put { type = "global_average_pool" } before that layer.'
        )
    return [each for row in rows for each in row]


def _listed(answers: list[Any], given: list[Any], positions: int = 0) -> Answers:
    """The `answers` stand in `given`: in a list for each sample, if they are for its `positions`."""

    def place(index: int) -> str:
        return key_path("data.y", *(divmod(index, positions) if positions else [index]))

    values: Sequence[GivenLabel] | Floats
    if isinstance(answers[0], str):
        for index, name in enumerate(answers):
            if not isinstance(name, str) or not 0 < len(name.strip()) <= limits.NAME_LENGTH:
                raise ExcelnnError(
                    f"{place(index)} is {shown(name)}, but the first answer is a class name. "
                    f"Give a name in quotes, of 1 to {limits.NAME_LENGTH} characters."
                )
        values = [name.strip() for name in answers]
    else:
        numbers = number_array(given, "data.y")
        if numbers.ndim > 2 + bool(positions):
            each = "at each position" if positions else "for each sample"
            raise ExcelnnError(f"data.y has too many brackets. Give a class, or one flat row, {each}.")
        values = (
            numbers.reshape(len(answers), -1) if numbers.size > len(answers) else numbers.ravel().tolist()
        )
    return Answers(values, place, numbers_may_be_names=False)
