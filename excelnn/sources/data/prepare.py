"""From data as it was found to data that a network learns from: labelled, mixed, split and scaled."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Remark, Samples, Scaling
from excelnn.maths.blocks import Floats
from excelnn.maths.model import Model
from excelnn.phrases import listed, shortened, shown
from excelnn.sources.data.answers import fit_answers
from excelnn.sources.data.found import Answers, Found
from excelnn.sources.data.options import DataOptions, Scale
from excelnn.sources.data.scaling import WHITE, find_scaling, is_pale, standardised, usual_scale
from excelnn.sources.data.slips import kept_apart


def prepare(found: Found, model: Model, options: DataOptions, *, seed: int = 0, fresh: bool = False) -> Data:
    """`fresh` says that the weights are random, so they expect no units and the data may be scaled."""
    _check_names(options, model)
    remarks = list(found.remarks)
    y, classes, outputs = _labelled(found.answers, model, options, fresh, remarks)
    order, count = split_samples(found.count, y, options, seed, remarks)
    training, held_out = slice(count), slice(count, None)
    x, y = found.filled(order, count), None if y is None else y[order]
    x, scaling = _scaled_inputs(found, x, training, options.scale, fresh, remarks)

    are_amounts = y is not None and y.ndim == 2 and model.takes_amounts and not classes
    units = found.answers.units if found.answers and are_amounts else ()
    percent = [unit.after.endswith("%") for unit in units]
    target_scaling = None
    if options.target_unit not in (None, 1):
        if y is None or y.ndim == 1 or not model.takes_amounts:
            raise ExcelnnError(
                'data.target_unit is for targets that are amounts, with loss = "mse". Remove it.'
            )
        y, units = y / np.float64(options.target_unit), ()
        remarks.append(Remark("target_unit", {"unit": shown(options.target_unit)}))
    # An output that is not linear was chosen to suit the targets as they are.
    elif (
        y is not None
        and are_amounts
        and fresh
        and not options.target_unit
        and model.last_activation == "linear"
    ):
        y = np.where(percent, (100 * y).round(12), y) if any(percent) else y
        target_scaling = standardised(y[training])
        remarks.append(Remark("scaled_targets"))
    elif any(percent):  # 45% stays 0.45, as the weights expect
        units = ()

    def samples(which: slice) -> Samples:
        return Samples(x[which], None if y is None else y[which])

    return Data(
        samples(training),
        samples(held_out) if count < len(x) else None,
        scaling,
        classes,
        options.features or found.features,
        outputs,
        tuple(remarks),
        categories=found.categories,
        target_scaling=target_scaling,
        units=units,
    )


def _labelled(
    answers: Answers | None, model: Model, options: DataOptions, fresh: bool, remarks: list[Remark]
) -> tuple[Floats | None, tuple[str, ...], tuple[str, ...]]:
    """`Samples.y`, and the names of the classes and of the outputs."""
    if not answers:
        return None, options.classes, options.outputs
    y, classes = fit_answers(answers, model, options.classes)
    if model.stages[-1].output.is_sequence:  # they were listed position by position
        return y.reshape(-1, model.shapes[-1][0], *y.shape[1:]), classes, options.outputs
    outputs = options.outputs
    if classes and not options.classes:
        remarks += kept_apart([classes])
        # Random weights have no order of their own, but a single output stands for just one of the classes.
        if not fresh or model.outputs == 1:
            remarks.append(
                Remark(
                    "class_order",
                    {"classes": listed((f"{at} = {name}" for at, name in enumerate(classes)), 10)},
                )
            )
    if len(answers.names) == model.outputs and not classes:
        if y.ndim == 2:
            outputs = outputs or tuple(_in_unit(name, options.target_unit or 1) for name in answers.names)
        elif model.outputs > 1:
            classes = answers.names
    if y.ndim == 1 and not classes and answers.numbers_may_be_names:
        classes = tuple(map(str, range(model.classes)))
    return y, classes, outputs


def split_samples(
    count: int, y: Floats | None, options: DataOptions, seed: int, remarks: list[Remark]
) -> tuple[NDArray[np.intp], int]:
    """The samples to use, and how many of them, from the first, are for training."""
    used = min(options.max_samples or count, count)
    held_out = _held_out_count(options.held_out, used)
    order = np.arange(count)
    if options.shuffle and count > 1:
        classes = y if y is not None and y.ndim == 1 else np.zeros(count)
        order = _with_every_class(_mixed(classes, seed), classes, used - held_out)
        remarks.append(Remark("mixed"))
    if used < count:
        remarks.append(Remark("some_samples", {"count": used, "total": count}))
    if held_out:
        remarks.append(Remark("held_out", {"count": held_out, "total": used}))
    return order[:used], used - held_out


def _scaled_inputs(
    found: Found, x: Floats, training: slice, scale: Scale | None, fresh: bool, remarks: list[Remark]
) -> tuple[Floats, Scaling | None]:
    if found.from_picture_files and scale is None and not (fresh and is_pale(x[training])):
        remarks.append(Remark("pixels_0_to_1"))
        return x / WHITE, None
    if scale is None:
        scale = usual_scale(x[training]) if fresh else "none"
    scaling, remark = find_scaling(scale, x[training], found.indicators)
    remarks += [Remark("pixels_0_to_255"), remark] if found.from_picture_files else [remark]
    return x, scaling


def _with_every_class(order: NDArray[np.intp], classes: Floats, count: int) -> NDArray[np.intp]:
    """A class too rare to fall among the first `count` takes the place of one of the commonest there."""
    for number in np.setdiff1d(classes, classes[order[:count]]):
        present, sizes = np.unique(classes[order[:count]], return_counts=True)
        if sizes.max() > 1:
            places = np.flatnonzero(classes[order[:count]] == present[sizes.argmax()])
            swap = [places[len(places) // 2], np.argmax(classes[order] == number)]
            order[swap] = order[swap[::-1]]
    return order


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
        ("classes", options.classes, model.classes, "class of the last layer"),
        ("features", options.features, model.input[-1], f"{of_inputs} in model.input"),
        ("outputs", options.outputs, model.outputs, "output of the last layer"),
    ):
        if names and len(names) != count:
            raise ExcelnnError(f"data.{key} has length {len(names)}. Give a name for each {each}: {count}.")
    for name, count in Counter(options.classes).items():
        if count > 1:
            raise ExcelnnError(f"data.classes has {shown(name)} twice. Give each class a name of its own.")


def _in_unit(name: str, unit: float) -> str:
    suffix = "" if unit == 1 else f" ÷ {shown(unit)}"
    return shortened(name, limits.NAME_LENGTH - len(suffix)) + suffix
