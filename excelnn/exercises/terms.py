"""The arithmetic behind one cell of a block, written out with its numbers.

A term is a number, the name of a cell that the student fills in, or a list: an operator or a
spreadsheet function, then its arguments. Keys store terms as they are, so their meaning must not change.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excelnn.layout.formulas import OperandCells, formulas
from excelnn.maths.blocks import Block, Call, Const, Expr, Fold, Ref, call, const
from excelnn.maths.evaluate import apply
from excelnn.xlsx.grid import Area, Grid

CellIndex = tuple[int, ...]
Term = float | str | list[Any]
Read = Callable[[Block, CellIndex], Term]

# Python's own operators are many times quicker than numpy's.
_CHAINS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "*": operator.mul,
    "-": operator.sub,
    "=": lambda one, other: float(one == other),
    "MAX": lambda one, other: one if one > other or math.isnan(one) else other,
}


def entry(array: NDArray[Any], at: CellIndex) -> Any:
    """The entry that broadcasting puts at this cell."""
    return array.item(_within(array.shape, at))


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
            cell = tuple(int(entry(along, at)) for along in expr.coordinates)
            return read(expr.block, cell) if entry(expr.inside, at) else 0.0
        case Call():
            return [expr.name, *(unfold(each, at, read, kept) for each in expr.arguments)]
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

    def of(term: Term) -> float:
        if not isinstance(term, list):
            return answers[term] if isinstance(term, str) else term
        name, *arguments = term
        if name in _CHAINS:
            return reduce(_CHAINS[name], map(of, arguments))
        if name == "IF":
            return of(arguments[1] if of(arguments[0]) else arguments[2])
        with np.errstate(all="ignore"):
            return apply(name, *map(of, arguments))

    return of(term)


def blanks(term: Term) -> Iterator[str]:
    """The student's cells that the term reads."""
    if isinstance(term, str):
        yield term
    elif isinstance(term, list):
        for argument in term[1:]:
            yield from blanks(argument)


def formula(term: Term, sheet: str = "", cells: Mapping[str, Area] | None = None) -> str:
    """The term as a formula on `sheet`, given where the student's cells are."""
    areas = cells or {}
    blocks = {name: Block(name, "input", ()) for name in blanks(term)}

    def expression(term: Term) -> Expr:
        if not isinstance(term, list):
            return blocks[term] if isinstance(term, str) else const(term)
        name, *arguments = term[0], *map(expression, term[1:])
        return reduce(Expr.__add__, arguments) if name == "+" else call(name, *arguments)

    places = {block: OperandCells(areas[name], pinned=True) for name, block in blocks.items()}
    return formulas(expression(term), Grid(()), sheet, places)[0]
