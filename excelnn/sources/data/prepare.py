"""From data as it was found to data that a network learns from: labelled, mixed, split and scaled."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Remark, Samples
from excelnn.maths.blocks import Floats
from excelnn.maths.model import Model
from excelnn.sources.data.answers import class_count, fit_answers
from excelnn.sources.data.found import Found
from excelnn.sources.data.options import DataOptions
from excelnn.sources.data.scaling import WHITE, find_scaling, standardised, usual_scale
from excelnn.sources.phrases import folded, shortened, shown


def prepare(found: Found, model: Model, options: DataOptions, *, seed: int = 0, fresh: bool = False) -> Data:
    """`fresh` says that the weights are random, so they expect no units and the data may be scaled."""
    _check_names(options, model)
    y, classes, outputs = None, options.classes, options.outputs
    remarks = list(found.remarks)
    if found.answers:
        y, classes = fit_answers(found.answers, model, classes)
        if classes and not options.classes:
            remarks.append(Remark("class_order", {"classes": _numbered(classes)}))
        if len(found.answers.names) == model.outputs and not classes:
            if y.ndim == 2:
                outputs = outputs or tuple(
                    _in_unit(name, options.target_unit or 1) for name in found.answers.names
                )
            elif model.outputs > 1:
                classes = found.answers.names
        if y.ndim == 1 and not classes and found.answers.numbers_may_be_names:
            classes = tuple(map(str, range(class_count(model))))
    are_amounts = y is not None and y.ndim == 2 and model.loss in ("mse", None)
    # A bounded output was chosen to suit the targets as they are.
    scales_targets = are_amounts and fresh and options.target_unit is None and not classes
    scales_targets &= model.last_activation == "linear"
    units = found.answers.units if found.answers and are_amounts and options.target_unit in (None, 1) else ()
    if y is not None and any(percent := [unit.after.endswith("%") for unit in units]):
        # 45% was read as 0.45, which is what weights of the user's own expect.
        y, units = ((y * np.where(percent, 100, 1)).round(12), units) if scales_targets else (y, ())
    if options.target_unit and options.target_unit != 1:
        if y is None or not are_amounts:
            raise ExcelnnError(
                'data.target_unit is for targets that are amounts, with loss = "mse". Remove it.'
            )
        y = y / options.target_unit
        remarks.append(Remark("target_unit", {"unit": shown(options.target_unit)}))

    order = np.arange(len(found.x))
    if options.shuffle and len(order) > 1:
        order = _mixed(y if y is not None and y.ndim == 1 else np.zeros(len(order)), seed)
        remarks.append(Remark("mixed"))
    if options.max_samples and options.max_samples < len(order):
        remarks.append(Remark("some_samples", {"count": options.max_samples, "total": len(order)}))
        order = order[: options.max_samples]
    training, held_out = np.split(order, [len(order) - _held_out_count(options.held_out, len(order))])
    if len(held_out):
        remarks.append(Remark("held_out", {"count": len(held_out), "total": len(order)}))

    x, scaling = found.x, None
    if found.from_picture_files and options.scale is None:
        x = x / WHITE
        remarks.append(Remark("pixels_0_to_1"))
    else:
        unasked = usual_scale(x[training]) if fresh else "none"
        scale = unasked if options.scale is None else options.scale
        scaling, remark = find_scaling(scale, x[training], found.indicators)
        remarks += [Remark("pixels_0_to_255"), remark] if found.from_picture_files else [remark]

    target_scaling = standardised(y[training]) if y is not None and scales_targets else None
    if target_scaling:
        remarks.append(Remark("scaled_targets"))

    def samples(which: NDArray[np.intp]) -> Samples:
        return Samples(x[which], None if y is None else y[which])

    return Data(
        samples(training),
        samples(held_out) if len(held_out) else None,
        scaling,
        classes,
        options.features or found.features,
        outputs,
        tuple(remarks),
        categories=found.categories,
        target_scaling=target_scaling,
        units=units,
    )


def _mixed(classes: Floats, seed: int) -> NDArray[np.intp]:
    """A random order in which each class is spread evenly, so that any stretch is a fair sample."""
    order = np.random.default_rng(seed).permutation(len(classes))
    position = np.empty(len(order))
    for number in np.unique(classes):
        members = classes[order] == number
        position[members] = (np.arange(members.sum()) + 0.5) / members.sum()
    return order[np.argsort(position, kind="stable")]


def _held_out_count(wanted: float, total: int) -> int:
    count = max(1, round(wanted * total)) if 0 < wanted < 1 else int(wanted)
    if count >= total:
        raise ExcelnnError(
            f"data.held_out takes {count:,} of the {total:,} samples, which leaves none to train on. "
            "Hold out fewer, or add samples."
        )
    return count


def _check_names(options: DataOptions, model: Model) -> None:
    of_inputs = "input" if len(model.input) == 1 else "channel"
    for key, names, count, each in (
        ("classes", options.classes, class_count(model), "class of the last layer"),
        ("features", options.features, model.input[-1], f"{of_inputs} in model.input"),
        ("outputs", options.outputs, model.outputs, "output of the last layer"),
    ):
        if names and len(names) != count:
            raise ExcelnnError(f"data.{key} has length {len(names)}. Give a name for each {each}: {count}.")
    for name, count in Counter(map(folded, options.classes)).items():
        if count > 1:
            raise ExcelnnError(f"data.classes has {shown(name)} twice. Give each class a name of its own.")


def _numbered(classes: tuple[str, ...], most: int = 10) -> str:
    some = [f"{number} = {shortened(name, 30)}" for number, name in enumerate(classes[:most])]
    return ", ".join(some + ["…"] * (len(classes) > most))


def _in_unit(name: str, unit: float) -> str:
    suffix = "" if unit == 1 else f" ÷ {shown(unit)}"
    return shortened(name, limits.NAME_LENGTH - len(suffix)) + suffix
