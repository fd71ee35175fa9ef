"""Sums that are too long for hand work: a part is shown, and the other terms as one number."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from excelnn.exercises.making.step import Numbers
from excelnn.exercises.terms import CellIndex
from excelnn.exercises.verdicts import to_places
from excelnn.maths.blocks import Call, Expr, Fold, Ints, Ref, leaves

# The most that is shown along each axis of a list, a table of weights, a map and a kernel.
_ROOM = {1: (8,), 2: (8, 8), 3: (4, 4, 1), 4: (3, 3, 1, 1)}


@dataclass(frozen=True)
class Part:
    fold: Fold
    kept: list[int]
    rest: float | None  # None if all is shown
    is_trivial: bool  # fewer than two of its terms count, though there is room for more


def long_sum(expr: Expr) -> Fold | None:
    """The sum of cells, or of their products, that makes up the expression, but for a bias."""
    if isinstance(expr, Call) and expr.name == "+":
        expr = expr.arguments[0]
    if not isinstance(expr, Fold) or expr.name != "SUM":
        return None
    return (
        expr
        if isinstance(expr.body, Ref) or (isinstance(expr.body, Call) and expr.body.name == "*")
        else None
    )


def part_of(
    expr: Expr, cell: CellIndex, numbers: Numbers, earlier: Collection[float], random: np.random.Generator
) -> Part | None:
    """A compact part of the cell's sum, if it is one. It holds an `earlier` answer where it can."""
    if not (fold := long_sum(expr)):
        return None
    shape = (*np.broadcast_shapes(*(ref.index.shape for ref in _refs(fold)))[:-1], fold.terms)
    at = tuple(along if size > 1 else 0 for along, size in zip(cell, shape, strict=False))

    def per_term(array: Ints) -> Ints:
        return np.asarray(np.broadcast_to(array, shape)[at])

    present = per_term(fold.present).astype(bool)  # type: ignore[arg-type]
    factors = np.array([numbers[ref.block].flat[per_term(ref.index)] for ref in _refs(fold)])
    terms = factors.prod(0) * present
    kept, last = present.copy(), _refs(fold)[-1]
    carries_on = np.isin(factors, list(earlier)).any(0)
    anchor = np.argmax((terms != 0) * (1 + carries_on) + random.random(len(terms)))
    for along, size, room in zip(
        last.coordinates, last.block.shape, _ROOM[len(last.block.shape)], strict=True
    ):
        places = per_term(along)
        start = max(0, min(places[anchor] // room * room, size - room))
        kept &= (start <= places) & (places < start + room)
    rest = None if (kept == present).all() else to_places(float(terms[~kept].sum()))
    is_trivial = bool(np.count_nonzero(terms[kept]) < min(2, max(kept.sum(), 1)))
    return Part(fold, np.flatnonzero(kept).tolist(), rest, is_trivial)


def _refs(fold: Fold) -> list[Ref]:
    return [leaf for leaf in leaves(fold.body) if isinstance(leaf, Ref)]
