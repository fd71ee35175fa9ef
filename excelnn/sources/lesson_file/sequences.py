"""Samples that are sequences: word numbers or series, with one answer each or one at each position."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Samples
from excelnn.maths.axes import spell
from excelnn.maths.blocks import Floats
from excelnn.maths.model import Model
from excelnn.sources.data.answers import fit_answers
from excelnn.sources.data.found import Answers, Label
from excelnn.sources.lesson_file.arrays import number_array
from excelnn.sources.lesson_file.inline import inline_data
from excelnn.sources.lesson_file.schema import DataSection
from excelnn.sources.phrases import key_path, shown


def sequence_data(section: DataSection, model: Model, seed: int) -> Data:
    if model.vocabulary:
        _check_words(section, model)
    if section.y is None or not model.stages[-1].output.is_sequence:
        return inline_data(section, model, seed)

    # Without answers, the order and the split depend on the count and the seed alone.
    unanswered = section.model_copy(update={"y": None})
    data = inline_data(unanswered, model, seed)
    count = len(inline_data(DataSection(x=section.x), model, seed).samples)
    numbered = np.multiply.outer(np.arange(count), np.ones(model.input)).tolist()
    order = inline_data(unanswered.model_copy(update={"x": numbered, "scale": "none"}), model, seed)
    y, classes = _answers(section, model, count)

    def answered(samples: Samples, numbers: Samples) -> Samples:
        return Samples(samples.x, y[numbers.x.reshape(len(numbers), -1)[:, 0].astype(int)])

    held_out = data.held_out and order.held_out and answered(data.held_out, order.held_out)
    return replace(data, samples=answered(data.samples, order.samples), held_out=held_out, classes=classes)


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


def _answers(section: DataSection, model: Model, count: int) -> tuple[Floats, tuple[str, ...]]:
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

    def place(index: int) -> str:
        return key_path("data.y", *divmod(index, positions))

    values: Sequence[Label] | Floats = [each for row in rows for each in row]
    if not all(isinstance(each, str) for each in values):
        numbers = number_array(given, "data.y")
        if numbers.ndim > 3:
            raise ExcelnnError(
                f"data.y is {spell(numbers.shape)}. Give a class, or one flat row, at each position."
            )
        values = numbers.reshape(count * positions, -1) if numbers.ndim == 3 else numbers.ravel().tolist()
    y, classes = fit_answers(Answers(values, place, numbers_may_be_names=False), model, section.classes)
    return y.reshape(count, positions, *y.shape[1:]), classes
