"""The script for Keras."""

import re

from excelnn.maths.optimizers import Train
from excelnn.scripts import common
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

_RESUME = """\
def restore(optimizer, kind, arrays):
    variables = [variable for variable in optimizer.variables if variable.name.endswith(kind)]
    for variable, array in zip(variables, arrays.values(), strict=True):
        variable.assign(array)"""


def keras_script(snapshot: Snapshot) -> str:
    model, train, network = snapshot.lesson.model, snapshot.lesson.train, snapshot.lesson.network
    layers = common.layer_list(snapshot, lambda stage: stage.layer.keras(stage))
    own = re.findall(r"^(?:class|def) (\w+)", "\n".join(layers.helpers), re.MULTILINE)
    names = sorted({"Input", *re.findall(r"(?<![\w.])(\w+)\(", layers.text)}.difference(own))
    imports = [f"from keras.layers import {', '.join(names)}"]
    helpers = [*layers.helpers, *[_RESUME] * bool(common.remembered(snapshot))]
    run = ["model = keras.Sequential([", f"    Input({model.input}),", layers.text, "])"]
    run.append("model.set_weights(list(START.values()))")
    if train and snapshot.batches:
        loss = f"{network.scoring.keras}({'from_logits=True' * common.from_logits(snapshot)})"
        optimizer = network.optimizer.keras()
        helpers += network.scoring.own_keras
        imports += [] if network.scoring.own_keras else [f"from keras.losses import {network.scoring.keras}"]
        imports.append(f"from keras.optimizers import {optimizer.partition('(')[0]}")
        if network.frozen:
            run += [
                "for name, weight in zip(START, model.weights):",
                "    weight.trainable = name not in FROZEN",
            ]
        eagerly = ", run_eagerly=True" * bool(snapshot.dice)  # a traced graph would keep its first dice
        run += [f"model.compile({optimizer}, {loss}{eagerly})", *_training(snapshot, train)]
    else:
        run.append(f'return {{"output": model.predict({common.inputs(snapshot.lesson)}, verbose=0)}}')
    header = _IMPORTS.format(back_ends=list(BACK_ENDS), names="\n".join(imports))
    return common.whole_script(snapshot, "Keras", header, run, helpers)


def _training(snapshot: Snapshot, train: Train) -> list[str]:
    lines, memory = [], snapshot.lesson.network.optimizer.memory
    if remembered := common.remembered(snapshot):
        lines += [
            f"# The workbook's formulas, and the optimizer, carry on after step {snapshot.first_step}.",
            "model.optimizer.build(model.trainable_variables)",
            f"model.optimizer.iterations.assign({snapshot.first_step})",
            *(f'restore(model.optimizer, "{memory[kind]}", START_{kind.upper()})' for kind in remembered),
        ]
    lines.append(f"x, y = {common.inputs(snapshot.lesson)}, {common.targets(snapshot.lesson)}")
    lines += common.training_lines(
        snapshot, lambda rows, epochs: train.keras(rows, epochs=epochs, shuffle=False, verbose=0)
    )
    return [*lines, "return dict(zip(START, model.get_weights()))"]
