"""The terms of a fold: setting a number beside each of them, picking one, and counting some."""

import numpy as np

from excelnn.maths.axes import Axes, indices
from excelnn.maths.blocks import MARGIN, Block, Expr, Fold, call, reindexed


def for_each_term(expr: Expr, axes: Axes) -> Expr:
    """An expression with these axes, beside each entry along one more: the terms of a fold, say."""
    return reindexed(expr, [along[..., np.newaxis] for along in indices(axes)])


def one_term(body: Expr, axes: Axes, term: int) -> Expr:
    """Of the body of a fold whose result has these axes."""
    return reindexed(body, [*indices(axes), np.array(term)])


def winner(candidates: Expr, best: Block) -> Fold:
    """The place of the first candidate that equals the best."""
    return Fold("FIRST", call(">=", candidates, for_each_term(best, best.axes) - MARGIN))


def passing(test: Expr, axes: Axes) -> Block:
    """For each cell, the terms that pass the test."""
    return Block("count", "forward", axes, Fold("SUM", call("IF", test, 1, 0)))


def echoes(total: Block, terms: Expr) -> Block:
    """For each cell, the terms that are as large as the total, and so make it look like a copy."""
    whole = call("ABS", for_each_term(total, total.axes))
    return passing(call(">", whole / 1e6, call("ABS", call("ABS", terms) - whole)), total.axes)
