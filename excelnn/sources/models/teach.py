"""What a trained model needs to become a lesson: an ending, a loss, samples and answers."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Lesson, Remark, Samples, Scaling
from excelnn.maths import training
from excelnn.maths.axes import spell
from excelnn.maths.blocks import Floats
from excelnn.maths.layers import Activated, Activation, Dense, Flatten
from excelnn.maths.losses import LOSS_AFTER, LOSSES, LossName
from excelnn.maths.model import Model, Weights
from excelnn.maths.optimizers import Train
from excelnn.phrases import printable, shortened
from excelnn.sources.data.options import DataFlags
from excelnn.sources.models.assemble import Assembly, assemble
from excelnn.sources.models.chain import Chain
from excelnn.sources.models.model_data import ModelData
from excelnn.sources.models.preparation import best_prepared


def lesson_from_chain(title: str, chain: Chain, *, data: Path | None, **flags: Unpack[DataFlags]) -> Lesson:
    if not data and any(flags.values()):
        raise ExcelnnError(
            "--target, --scale and --decimal say how to read the data. Add --data, or leave them out."
        )
    assembly = assemble(chain)
    model = Model(input=assembly.input, layers=tuple(assembly.layers))
    weights = {
        f"{layer.name}.{part}": array
        for layer, parts in zip(model.layers, assembly.weights, strict=True)
        for part, array in parts.items()
    }
    # Told of the ending first, the data can be read as classes or as amounts.
    ending = LOSSES[chain.loss].activation if chain.loss and _ends_in_scores(model, assembly) else None
    model = _finished(model, ending, chain.loss)
    lesson_for = partial(_lesson, title, chain, assembly, model, weights, ending)
    classes = _classes(chain, model)
    if not data:
        return lesson_for(Data(Samples(np.zeros((1, *model.input)), None), classes=classes, placeholder=True))
    model_data = ModelData(data, model, assembly, classes, flags)
    usual = lesson_for(model_data.prepared())
    if flags.get("scale") or not model_data.found.answers or not weights:
        return usual
    return best_prepared(model_data, lesson_for, usual)


def _classes(chain: Chain, model: Model) -> tuple[str, ...]:
    """The model's own names for its classes. Labels that are just the class numbers are none."""
    names = tuple(shortened(printable(label), limits.NAME_LENGTH) for label in chain.class_labels)
    numbers = tuple(map(str, range(model.classes)))
    if names and len(names) != len(numbers):
        raise ExcelnnError(f"The model has {len(names)} labels for {len(numbers)} classes. Export it again.")
    return () if names == numbers else names


def _lesson(
    title: str,
    chain: Chain,
    assembly: Assembly,
    model: Model,
    weights: Weights,
    ending: str | None,
    found: Data,
) -> Lesson:
    if not chain.loss and _ends_in_scores(model, assembly) and _seems_to_classify(model, found):
        ending = "softmax" if model.outputs > 1 else "sigmoid"
        model, found = _finished(model, ending, None), _as_classes(found)

    remarks = _remarks(chain, assembly, model)
    if ending:
        remarks.append(Remark(f"model_{ending}_added"))
    if assembly.scaling:
        said = tuple(remark for remark in found.remarks if remark.key != "not_scaled")
        found = replace(found, scaling=_one_after_other(found.scaling, assembly.scaling), remarks=said)
    if not weights:
        return Lesson(title, model.model_copy(update={"loss": None}), None, found, {}, remarks=tuple(remarks))
    if found.samples.y is None:
        answers = _stand_in_answers(Lesson(title, model, None, found, weights))
        found = replace(found, samples=Samples(found.samples.x, answers))
        remarks.append(
            Remark("model_zero_targets" if model.loss == "mse" and answers.ndim == 2 else "model_own_answers")
        )
    return Lesson(title, model, Train(epochs=0), found, weights, remarks=tuple(remarks))


def _ends_in_scores(model: Model, assembly: Assembly) -> bool:
    last = next((layer for layer in reversed(model.layers) if not isinstance(layer, Flatten)), None)
    activated = isinstance(last, Activated) and last.activation != "linear"
    return assembly.flat and not activated and bool(model.weight_shapes) and model.outputs <= limits.CLASSES


def _finished(model: Model, ending: str | None, trained_with: LossName | None) -> Model:
    """The model with its ending, if it needs one, and the loss that suits it."""
    *layers, last = model.layers
    if ending and isinstance(last, Activated):
        last = last.model_copy(update={"activation": ending})
    elif ending:
        layers, last = [*layers, last], Activation.model_validate({"activation": ending})
    loss = "mse" if trained_with == "mse" else LOSS_AFTER.get(ending or model.last_activation, "mse")
    return Model(input=model.input, layers=(*layers, last), loss=loss)


def _seems_to_classify(model: Model, data: Data) -> bool:
    y = data.samples.y
    if y is None:
        return len(model.input) == 3 and model.outputs > 1 and isinstance(model.layers[-1], Dense)
    if not np.isin(y, (0, 1)).all():
        return False
    return bool((y.sum(1) == 1).all() if model.outputs > 1 else data.classes or np.ptp(y))


def _as_classes(data: Data) -> Data:
    if (y := data.samples.y) is None:
        return data
    several = y.shape[1] > 1
    samples = Samples(data.samples.x, y.argmax(1).astype(float) if several else y[:, 0])
    return replace(
        data, samples=samples, classes=data.classes or (data.outputs if several else ()), outputs=()
    )


def _one_after_other(first: Scaling | None, second: Scaling) -> Scaling:
    if first:
        return Scaling(first.offset + second.offset * first.spread, first.spread * second.spread)
    return second


def _stand_in_answers(lesson: Lesson) -> Floats:
    network = lesson.network
    answer = network.guess if network.classifies else training.own_answer(network)
    return lesson.before_training([answer], lesson.data.samples)[answer].T


def _remarks(chain: Chain, assembly: Assembly, model: Model) -> list[Remark]:
    changes: dict[str, list[str]] = {
        change: [label for label in labels if label not in assembly.unfolded]
        for change, labels in chain.changes.items()
    }
    changes["unfolded"] = assembly.unfolded
    remarks = [
        Remark(f"model_{key}", {"layers": ", ".join(labels)}) for key, labels in changes.items() if labels
    ]
    if len(chain.input) == 1 and len(model.input) == 3:
        remarks.append(Remark("model_picture", {"count": chain.input[0], "shape": spell(model.input)}))
    if assembly.scaling:
        remarks.append(Remark("model_scaling"))
    if not assembly.flat:
        remarks.append(Remark("model_flattened"))
    return remarks
