"""Expressions as numbers.

A block's values have one more axis than the block, last: one entry per sample, or a single
entry that all samples share.
"""

from collections.abc import Callable, Iterable
from functools import partial
from operator import call
from typing import Any

import numpy as np

from excelnn.maths.blocks import Block, Call, Const, Expr, Floats, Fold, Ref, factors, needed

Values = dict[Block, Floats]
Do = Callable[..., Any]  # is given a function of numpy and its arguments, and returns the result
_Function = Callable[[Values, Do], Any]

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "NEG": np.negative,
    "=": np.equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "IF": np.where,
    "CHOOSE": lambda at, *options: np.select([at == place + 1 for place in range(len(options))], options),
    "MAX": np.maximum,
    "ABS": np.abs,
    "EXP": np.exp,
    "LN": np.log,
    "SQRT": np.sqrt,
    "TANH": np.tanh,
}


def apply(name: str, *numbers: float) -> float:
    """One operator or function, on single numbers."""
    return float(_FUNCTIONS[name](*numbers))


class Tape:
    """Records what numpy is asked to do, to do it again in the same arrays once the given ones have changed.

    For a small network, that saves over half of the time.
    """

    def __init__(self, fixed: Iterable[Floats] = ()) -> None:
        self._fixed = {id(each): each for each in fixed}  # what follows from these alone is done only once
        self._calls: list[Callable[[], object]] = []

    def record(self, function: Callable[..., Any], *arguments: Any) -> Any:
        result = np.array(function(*arguments))
        if not self._fixed.keys() >= set(map(id, arguments)):
            self._calls.append(_into(result, function, arguments))
        return result

    def play(self) -> None:
        for each in self._calls:
            each()


def _into(result: Floats, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[[], object]:
    """A small call takes twice as long if it must broadcast, or names `out`, as `maximum` requires."""
    if function is np.ndarray.take:
        return partial(function, *arguments, result, "clip")
    if not isinstance(function, np.ufunc):
        return lambda: result.__setitem__(..., function(*arguments))
    lean = (each.reshape(()) if each.size == 1 and not function.signature else each for each in arguments)
    return (
        partial(function, *lean, out=result) if function is np.maximum else partial(function, *lean, result)
    )


class Program:
    """Works out some blocks from others. Prepared once, it can be called with any values."""

    def __init__(self, targets: Iterable[Block], given: Iterable[Block] = ()) -> None:
        self._steps = [(block, _prepare(block.expr)) for block in needed(targets, given) if block.expr]

    def __call__(self, given: Values, do: Do = call) -> Values:
        values = dict(given)
        for block, function in self._steps:
            result = function(values, do)
            if result.shape[:-1] != block.shape:
                result = do(np.full, (*block.shape, result.shape[-1]), result)
            values[block] = result
        return values


def _prepare(expr: Expr, masked: bool = False) -> _Function:
    """What is `masked` is dropped later where it lies outside its block, and must not become 0 before."""
    match expr:
        case Block():
            return lambda values, do: values[expr]
        case Const():
            constant = expr.values[..., np.newaxis]
            return lambda values, do: constant
        case Ref():
            return _prepare_ref(expr, masked)
        case Fold():
            return _prepare_fold(expr)
    assert isinstance(expr, Call)
    function, arguments = _FUNCTIONS[expr.name], [_prepare(each, masked) for each in expr.arguments]
    return lambda values, do: do(function, *[argument(values, do) for argument in arguments])


def reshaped(array: Floats, shape: tuple[int, ...], do: Do) -> Any:
    """A view follows its array by itself."""
    return array.reshape(shape) if array.flags.c_contiguous else do(np.ndarray.reshape, array, shape)


def _prepare_ref(ref: Ref, masked: bool) -> _Function:
    block, size, index, inside = ref.block, ref.block.size, ref.index, ref.inside[..., np.newaxis]
    whole = inside.all()
    if whole and index.size == size and (index.ravel() == np.arange(size)).all():  # all, in their own order
        return lambda values, do: reshaped(values[block], (*index.shape, -1), do)

    def picked(values: Values, do: Do) -> Any:
        return do(np.ndarray.take, reshaped(values[block], (size, -1), do), index, 0)

    return picked if masked or whole else lambda values, do: do(np.multiply, picked(values, do), inside)


def _prepare_fold(fold: Fold) -> _Function:
    both = factors(fold)
    if len(both) == 2 and all(each.index.shape[-1:] == (fold.terms,) for each in both):
        left, right = map(_prepare, both)
        return lambda values, do: do(np.vecdot, left(values, do).mT, right(values, do).mT)
    body = _prepare(fold.body, masked=True)
    present = True if fold.present.all() else fold.present[..., np.newaxis]
    count = fold.terms if present is True else fold.present.sum(-1)[..., np.newaxis]
    combine: Callable[[Floats], Any] = {
        "SUM": lambda terms: np.add.reduce(terms, -2, where=present),
        "MAX": lambda terms: np.maximum.reduce(terms, -2, where=present, initial=-np.inf),
        "AVERAGE": lambda terms: np.add.reduce(terms, -2, where=present) / count,
        "FIRST": lambda terms: (terms & present).argmax(-2) + 1.0,
    }[fold.name]
    return lambda values, do: do(combine, body(values, do))
