"""Layers of expressions that no real one uses yet, so that a new layer can rely on them."""

import numpy as np

from excelnn.maths import starts
from excelnn.maths.axes import indices
from excelnn.maths.blocks import Fold, along_last, call
from excelnn.maths.code import Code
from excelnn.maths.layers import Flatten


def _every_other(x):
    (cell,) = indices(x.axes)
    return x.at((cell[:, np.newaxis] + np.array([0, 2])) % x.size)


# From the input and a weight of its shape.
EXPRESSIONS = {
    "a sum within arithmetic": lambda x, w: w * (Fold("SUM", along_last(x)) / 3 + 1),
    "the largest of a function": lambda x, w: w + Fold("MAX", call("ABS", along_last(x))),
    "a root of an average": lambda x, w: x / call("SQRT", Fold("AVERAGE", along_last(w) * along_last(w)) + 1),
    "a negated sum": lambda x, w: -Fold("SUM", along_last(x)) / 3 - w,
    "cells that are no rectangle": lambda x, w: Fold("SUM", _every_other(x) * _every_other(w)),
    "one operand twice": lambda x, w: 40.5 * (x - x / 4) * w,
    "functions": lambda x, w: call("LN", 1 + call("EXP", x)) * call("TANH", w),
    "a choice": lambda x, w: call("IF", call(">", x, w), x * w, call("MAX", x, 0.1)),
}


def odd_layer(name):
    """It goes by the wording of a real layer, and is never saved."""

    class Odd(Flatten.__base__):
        def build(self, stage, x):
            return stage.add(
                "z", x.axes, EXPRESSIONS[name](x, stage.weight("bias", x.axes, "w", starts.ones)), "z"
            )

        keras = torch = lambda self, stage: Code("Odd()")

    return Odd(type="dense", name="odd")
