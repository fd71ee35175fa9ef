"""A lesson for data that comes with none: a network small enough to read, which still learns."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Lesson, Remark
from excelnn.maths.axes import Shape
from excelnn.maths.optimizers import Train
from excelnn.phrases import listed, printable, shortened, shown
from excelnn.sources.data import find_samples, given_options
from excelnn.sources.data.answers import class_names
from excelnn.sources.data.found import Answers
from excelnn.sources.data.options import DataFlags
from excelnn.sources.data.prepare import prepare
from excelnn.sources.lesson_file.schema import DataSection, LessonFile
from excelnn.sources.lesson_file.sentences import text_data
from excelnn.sources.lesson_file.weights import starting_weights
from excelnn.sources.text.or_table import holds_text
from excelnn.sources.text.text_file import read_text

Keys = dict[str, Any]

_MOST_NUMBERS = 400_000  # each is a typed cell in the workbook
_MOST_HELD_OUT = 300
_FEWEST_TO_SPLIT = 15
_FEW_CLASSES = 12  # so many need not repeat
_STEPS = 2_000  # about as many as stay live within the budget of formulas
_FEW_WORDS = 30  # or sentences
_FEWEST_TEXT_EPOCHS, _MOST_TEXT_EPOCHS = 20, 60
_FEWEST_EPOCHS, _MOST_EPOCHS = 8, 200


@dataclass(frozen=True)
class ChosenLesson:
    lesson: Lesson
    data: Path
    keys: Keys  # of the lesson file that gives this lesson, all but data.path


def choose(path: Path, **flags: Unpack[DataFlags]) -> ChosenLesson:
    for_tables = [f"--{key}" for key, given in flags.items() if given is not None and key != "split"]
    if flags.get("split") and for_tables:
        raise ExcelnnError(f"--split is for text, and {for_tables[0]} for a table. Keep one of them.")
    if flags.get("split") or (not for_tables and holds_text(path)):
        return _for_text(path, flags.get("split"))
    found = find_samples(path, None, given_options(**flags), labelled=True)
    assert found.answers
    shape, classes = found.inputs.shape[1:], _class_count(path, found.answers)
    count = min(found.count, limits.USUAL_SAMPLES, max(_MOST_NUMBERS // math.prod(shape), 10 * classes, 100))
    held_out = min(count // 5, _MOST_HELD_OUT) if count >= _FEWEST_TO_SPLIT else 0

    hidden = _hidden_dense(classes) if len(shape) == 1 else _convolution(shape, classes)
    last = {"units": classes, "activation": "softmax"} if classes else {"units": 1}
    keys: Keys = {
        "title": _title(path),
        "seed": 0,
        "model": {
            "input": list(shape),
            "loss": "cross_entropy" if classes else "mse",
            "layers": [*hidden, {"type": "dense", **last}],
        },
        "train": _training(count - held_out, shape, classes),
        "data": {"held_out": held_out},
    }
    if found.answers.names:
        keys["data"]["target"] = found.answers.names[0]
    keys["data"] |= {key: given for key, given in flags.items() if given is not None}
    if count < found.count:
        keys["data"]["max_samples"] = count

    file = LessonFile.model_validate(keys)
    data = prepare(found, file.model, file.data, seed=file.seed, fresh=True)
    return ChosenLesson(Lesson(file.title, file.model, file.train, data, starting_weights(file)), path, keys)


def _title(path: Path) -> str:
    return (
        shortened(printable(path.resolve().name if path.is_dir() else path.stem), limits.NAME_LENGTH) or "?"
    )


def _for_text(path: Path, split: str | None) -> ChosenLesson:
    """The sizes that follow from the text stay out of the keys, so that the text may change."""
    if split not in (None, "words", "letters"):
        raise ExcelnnError(f"--split is {shown(split)}. Give words or letters.")
    corpus = read_text(path, DataSection.model_validate({"split": split}))
    count = min(len(corpus.sentences), limits.USUAL_SAMPLES)
    words = len(corpus.vocabulary)
    traits, units = (4, 6) if words <= _FEW_WORDS else (6, 12)
    layers = [
        {"type": "embedding", "output_dim": traits},
        {"type": "simple_rnn", "units": units, "return_sequences": True},
        {"type": "dense", "activation": "softmax"},
    ]
    # As many epochs as stay live, by a rough count of a step's formulas, if those are enough to learn from.
    step = 5 * (words + units) * (traits + units) + 7 * corpus.positions * (words + units)
    fewest = min(_FEWEST_TEXT_EPOCHS, limits.USUAL_TEXT_STEPS // count)
    epochs = min(max(Train().budget // (step * count), fewest), _MOST_TEXT_EPOCHS)
    rate = 0.04 if count <= _FEW_WORDS else 0.01
    keys: Keys = {
        "title": _title(path),
        "seed": 0,
        "model": {"loss": "cross_entropy", "layers": layers},
        "train": {"optimizer": "adam", "learning_rate": rate, "epochs": epochs, "batch_size": 1},
        "data": {"split": corpus.split} | ({"max_samples": count} if count < len(corpus.sentences) else {}),
    }
    file = LessonFile.model_validate(keys | {"model": corpus.fitted(keys["model"])})
    data = text_data(corpus, file.data, file.model, file.seed)
    if not split:
        data = replace(data, remarks=(*data.remarks, Remark("text_guessed")))
    return ChosenLesson(Lesson(file.title, file.model, file.train, data, starting_weights(file)), path, keys)


def _class_count(path: Path, answers: Answers) -> int:
    """0 if the answers are amounts."""
    distinct = class_names(answers.values)
    count, samples = len(distinct), len(answers.values)
    source = f"The target, {answers.names[0]}, in {path}" if answers.names else f"The folder {path}"
    if count < 2:
        raise ExcelnnError(
            f"{source} has only {listed(distinct)}, so there is nothing to learn. "
            "Add samples of another kind, or name another column with --target."
        )
    if answers.are_classes or isinstance(answers.values[0], str):
        if count > limits.CLASSES or (answers.names and count > max(samples / 2, _FEW_CLASSES)):
            raise ExcelnnError(
                f"{source} has {count:,} different values in {samples:,} samples: "
                f"{listed(distinct, 4)}. Classes must repeat, and {limits.CLASSES} is the limit. "
                "Name another column with --target."
            )
        return count
    return 0


def _hidden_dense(classes: int) -> list[Keys]:
    # Unlike ReLUs, a handful of tanh units cannot all fall silent.
    return [{"type": "dense", "units": min(max(4, classes + 1), 24), "activation": "tanh"}]


def _convolution(shape: Shape, classes: int) -> list[Keys]:
    side = min(shape[:2])
    if side < 4:
        return [{"type": "flatten"}, *_hidden_dense(classes)]
    # Larger pictures take longer strides, so that every map stays about a dozen cells wide.
    stride = max(1, side // 12)
    slide = {"kernel_size": 2 * stride + 1} | ({"strides": stride} if stride > 1 else {})
    return [
        {"type": "conv2d", "filters": 4 if classes <= 4 else 6, **slide, "activation": "relu"},
        {"type": "max_pool", "pool_size": 2},
        {"type": "flatten"},
    ]


def _training(samples: int, shape: Shape, classes: int) -> Keys:
    rate = 0.05 if classes else 0.01
    if len(shape) > 1:
        rate *= 0.4 if math.prod(shape) > 50 else 1
    else:
        # With many inputs, one step moves a unit's sum further; with many samples, small steps settle better.
        rate *= math.sqrt(min(1, 4 / shape[0]) * min(1, 400 / samples))
    epochs = min(max(round(_STEPS / samples), _FEWEST_EPOCHS), _MOST_EPOCHS)
    return {"optimizer": "sgd", "learning_rate": float(f"{rate:.1g}"), "epochs": epochs, "batch_size": 1}
