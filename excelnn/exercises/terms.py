"""The arithmetic behind one cell of a block, written out with its numbers.

A term is a number, the name of a cell that the student fills in, or a list: an operator or a
spreadsheet function, then its arguments. Keys store terms as they are, so their meaning must not change.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excelnn.maths.blocks import Block, Call, Const, Expr, Fold, Ref
from excelnn.maths.evaluate import apply
from excelnn.maths.tasks import CellIndex
from excelnn.xlsx.live import PRECEDENCE, Live, binary, function, number

Term = float | str | list[Any]
Read = Callable[[Block, CellIndex], Term]

# Python's own operators are many times quicker than numpy's.
_CHAINS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "*": operator.mul,
    "-": operator.sub,
    "=": lambda one, other: float(one == other),
    ">": lambda one, other: float(one > other),
    ">=": lambda one, other: float(one >= other),
    "MAX": lambda one, other: one if one > other or math.isnan(one) else other,
}


@lru_cache(maxsize=20_000)
def cell_at(place: int, shape: tuple[int, ...]) -> CellIndex:
    """From its place in the flat array."""
    return (*cell_at(place // shape[-1], shape[:-1]), place % shape[-1]) if shape else ()


def entry(array: NDArray[Any], at: CellIndex) -> Any:
    """The entry that broadcasting puts at this cell."""
    return array.item() if array.size == 1 else array.item(_within(array.shape, at))


def _within(shape: tuple[int, ...], at: CellIndex) -> CellIndex:
    return tuple(map(operator.mod, at[len(at) - len(shape) :], shape))


def unfold(expr: Expr, at: CellIndex, read: Read, kept: Mapping[Fold, Sequence[int]] | None = None) -> Term:
    """One cell of an expression. `read` gives the operands' cells; `kept` leaves out terms of long sums."""
    match expr:
        case Const():
            return float(entry(expr.values, at))
        case Block():
            return read(expr, _within(expr.shape, at))
        case Ref():
            if not entry(expr.inside, at):
                return 0.0
            return read(expr.block, cell_at(entry(expr.index, at), expr.block.shape))
        case Call():
            return [expr.name, *[unfold(each, at, read, kept) for each in expr.arguments]]
    assert isinstance(expr, Fold)
    places = kept[expr] if kept and expr in kept else range(expr.terms)
    terms = {
        place + 1.0: unfold(expr.body, (*at, place), read)
        for place in places
        if entry(expr.present, (*at, place))
    }
    if expr.name == "FIRST":
        *earlier, last = terms
        return reduce(lambda later, place: ["IF", terms[place], place, later], reversed(earlier), last)  # type: ignore[arg-type,return-value]
    whole: Term = ["MAX" if expr.name == "MAX" else "+", *terms.values()] if terms else 0.0
    return ["/", whole, float(len(terms))] if expr.name == "AVERAGE" else whole


def value(term: Term, answers: Mapping[str, float]) -> float:
    """Wild answers give nan or infinity, which equal no answer."""
    if not isinstance(term, list):
        return answers[term] if isinstance(term, str) else term
    name = term[0]
    if name == "IF":
        return value(term[2] if value(term[1], answers) else term[3], answers)
    arguments = [answers[each] if type(each) is str else value(each, answers) for each in term[1:]]
    if name in _CHAINS:
        return reduce(_CHAINS[name], arguments)
    with np.errstate(all="ignore"):
        return apply(name, *arguments)


def blanks(term: Term) -> Iterator[str]:
    """The student's cells that the term reads."""
    if isinstance(term, str):
        yield term
    elif isinstance(term, list):
        for argument in term[1:]:
            yield from blanks(argument)


def formula(term: Term, cells: Mapping[str, Live] | None = None) -> Live:
    """The term as a formula, given the student's cells. Its result is unknown until those are filled in."""
    if not isinstance(term, list):
        return Live((cells or {})[term].formula if isinstance(term, str) else number(term), math.nan)
    name, arguments = term[0], [formula(each, cells) for each in term[1:]]
    if name in PRECEDENCE:
        return reduce(partial(binary, name), arguments)
    return -arguments[0] if name == "NEG" else function(name, math.nan, *arguments)
