"""The script for Keras."""

import re

from excelnn.maths.keras_lines import fit_line, layer_line, loss_line, optimizer_line
from excelnn.maths.layers import Conv2D
from excelnn.maths.optimizers import Train
from excelnn.scripts import frame
from excelnn.snapshot import Snapshot

BACK_ENDS = ("tensorflow", "jax", "torch")

_IMPORTS = """\
import os
import sys
from importlib.util import find_spec

# Keras reads these as it is imported: whichever back end is installed, and float64 as in a spreadsheet.
os.environ.setdefault("KERAS_BACKEND", next(filter(find_spec, {back_ends}), "tensorflow"))
os.environ["KERAS_X64_MODE"] = "explicit_x64"
os.environ["JAX_ENABLE_X64"] = "1"

import keras
import numpy as np
{names}

keras.config.set_floatx("float64")
keras.config.set_dtype_policy("float64")"""

_LONE_FILTER = '''\
class LoneConv2D(Conv2D):
    """On PyTorch, one float64 filter over several channels fails to train, unless it has an unused twin."""

    def convolution_op(self, inputs, kernel):
        return super().convolution_op(inputs, keras.ops.repeat(kernel, 2, -1))[..., :1]'''

_RESUME = """\
def restore(optimizer, kind, arrays):
    variables = [variable for variable in optimizer.variables if variable.name.endswith(kind)]
    for variable, array in zip(variables, arrays.values(), strict=True):
        variable.assign(array)"""

_KERAS_CALLS_IT = {"START_VELOCITY": "momentum", "START_M": "momentum", "START_V": "velocity"}


def keras_script(snapshot: Snapshot) -> str:
    model, train = snapshot.lesson.model, snapshot.lesson.train
    lines = [f"Input({model.input})"]
    helpers = [_RESUME] if frame.remembered(snapshot) else []
    for layer, shape in zip(frame.layers(snapshot), model.shapes, strict=False):
        lines.append(layer_line(layer))
        if snapshot.batches and isinstance(layer, Conv2D) and layer.filters == 1 < shape[2]:
            lines[-1] = lines[-1].replace("Conv2D", "LoneConv2D")
            helpers.append(_LONE_FILTER)
    names = sorted(set(re.findall(r"(?:Lone)?(\w+)\(", " ".join(lines))))
    imports = [f"from keras.layers import {', '.join(names)}"]

    run = [
        "model = keras.Sequential([",
        *frame.layer_list(snapshot, lines),
        "])",
        "model.set_weights(list(START.values()))",
    ]
    if train and snapshot.batches:
        loss, optimizer = loss_line(model, from_logits=frame.from_logits(snapshot)), optimizer_line(train)
        imports.append(f"from keras.losses import {loss.partition('(')[0]}")
        imports.append(f"from keras.optimizers import {optimizer.partition('(')[0]}")
        run += [f"model.compile({optimizer}, {loss})", *_training(snapshot, train)]
    else:
        run.append(f'return {{"output": model.predict({frame.inputs(snapshot)}, verbose=0)}}')
    header = _IMPORTS.format(back_ends=list(BACK_ENDS), names="\n".join(imports))
    return frame.whole_script(snapshot, "Keras", header, run, dict.fromkeys(helpers))


def _training(snapshot: Snapshot, train: Train) -> list[str]:
    lines = []
    if remembered := frame.remembered(snapshot):
        lines += [
            f"# The workbook's formulas, and the optimizer, carry on after step {snapshot.first_step}.",
            "model.optimizer.build(model.trainable_variables)",
            f"model.optimizer.iterations.assign({snapshot.first_step})",
            *(f'restore(model.optimizer, "{_KERAS_CALLS_IT[name]}", {name})' for name in remembered),
        ]
    lines.append(f"x, y = {frame.inputs(snapshot)}, {frame.targets(snapshot)}")
    for stretch in frame.stretches(snapshot):
        lines.append(
            fit_line(train.model_copy(update={"epochs": stretch.epochs}), rows=stretch.rows, quiet=True)
        )
    return [*lines, "return dict(zip(START, model.get_weights()))"]
