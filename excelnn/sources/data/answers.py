"""Turning labels and targets into what the network's last layer is compared with."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.maths.blocks import Floats
from excelnn.maths.model import Model
from excelnn.phrases import folded, listed, shortened, shown, suggestion
from excelnn.sources.data.found import Answers, GivenLabel

_SUM_TOLERANCE = 1e-6


def name_of(label: GivenLabel) -> str:
    return label if isinstance(label, str) else shown(label + 0.0)


def class_names(labels: Iterable[GivenLabel]) -> list[str]:
    """Each distinct label, sorted as Keras sorts classes."""
    return [
        name_of(label) for label in sorted(set(labels), key=lambda label: (isinstance(label, str), label))
    ]


def fit_answers(answers: Answers, model: Model, classes: tuple[str, ...]) -> tuple[Floats, tuple[str, ...]]:
    """`Samples.y`, and the names of the classes."""
    values = answers.values
    binary = model.outputs == 1 and model.loss == "binary_cross_entropy"
    if isinstance(values, np.ndarray):
        rows = values
    elif model.outputs > 1 or _are_two_classes(answers, binary, classes):
        numbers, classes = _class_numbers(answers, model.classes, classes)
        if binary or model.last_activation == "softmax":
            return numbers, classes
        stands_for = np.arange(model.outputs) if model.outputs > 1 else np.array([1])
        return np.equal.outer(numbers, stands_for).astype(float), classes
    else:
        rows = np.array(values, float)[:, np.newaxis]

    _check_rows(rows, answers, model)
    if np.isin(rows, (0, 1)).all():
        if binary:
            return rows[:, 0], classes
        if model.last_activation == "softmax" and (rows.sum(1) == 1).all():
            return rows.argmax(1).astype(float), classes
    return rows, classes


def _are_two_classes(answers: Answers, binary: bool, classes: tuple[str, ...]) -> bool:
    distinct = set(answers.values)
    if any(isinstance(label, str) for label in distinct):
        return True
    whole = all(float(label).is_integer() for label in distinct)
    return binary and whole and answers.numbers_may_be_names and (len(distinct) == 2 or bool(classes))


def _class_numbers(answers: Answers, count: int, classes: tuple[str, ...]) -> tuple[Floats, tuple[str, ...]]:
    labels: Sequence[GivenLabel] = list(answers.values)
    distinct = Counter(labels)
    found = class_names(distinct)
    names = list(classes)

    numeric = not any(isinstance(label, str) for label in distinct)
    if numeric and not (answers.numbers_may_be_names and set(found) <= set(classes)):
        strays = [label for label in distinct if label not in range(count)]
        if not strays:
            return np.array(labels, float), classes
        if not (answers.numbers_may_be_names and len(found) == count):
            raise ExcelnnError(
                f"{answers.place(labels.index(strays[0]))} is {shown(strays[0])}, but the network has "
                f"{count} classes, numbered 0 to {count - 1}. Mend it, change the last layer's units, "
                "or give a target for each output."
            )
        names = []
    if not names:
        # A network with two classes for Yes, yes and No says that case does not count; in folders it does.
        commonest = {folded(name_of(label)): label for label, _ in reversed(distinct.most_common())}
        names = found if len(found) == count or answers.are_classes else class_names(commonest.values())
        if len(names) != count:
            raise ExcelnnError(
                f"The network tells {count} classes apart, but the labels name {len(found)}: "
                f"{listed(found)}. Check their spelling, give the last layer a unit for each, "
                "use class numbers, or list all the classes in data.classes."
            )
        classes = classes or tuple(shortened(name, limits.NAME_LENGTH) for name in names)

    exactly = {name: number for number, name in enumerate(names)}
    loosely = {folded(name): number for name, number in exactly.items()}
    numbers = {label: exactly.get(name_of(label), loosely.get(folded(name_of(label)))) for label in distinct}
    for label, number in numbers.items():
        if number is None:
            raise ExcelnnError(
                f"{answers.place(labels.index(label))} is {shown(label)}, which is not in data.classes. "
                + suggestion(label, classes)
            )
    return np.array([numbers[label] for label in labels], float), classes


def _check_rows(rows: Floats, answers: Answers, model: Model) -> None:
    if rows.shape[1] != model.outputs:
        raise ExcelnnError(
            f"{answers.place(0)} begins targets of length {rows.shape[1]}, but the last layer, "
            f"{model.layers[-1].name}, gives {model.outputs}. Give one target for each output."
        )
    if model.takes_amounts:
        return
    outside = ((rows < 0) | (rows > 1)).any(1)
    if outside.any():
        raise ExcelnnError(
            f"{answers.place(int(outside.argmax()))} has a target outside 0 to 1, which {model.loss} "
            'cannot take. Mend it, or use loss = "mse".'
        )
    sums = rows.sum(1)
    wrong = np.abs(sums - 1) > _SUM_TOLERANCE
    if model.loss == "cross_entropy" and wrong.any():
        raise ExcelnnError(
            f"{answers.place(int(wrong.argmax()))} has targets that add up to {sums[wrong][0]:.9g}, but "
            "cross_entropy needs probabilities that add up to 1. Mend them, or give class numbers."
        )
