"""Sums that are too long for hand work: a part is shown, and the other terms as one number."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from excelnn.exercises.terms import CellIndex
from excelnn.exercises.verdicts import to_places
from excelnn.maths import blocks
from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block, Call, Expr, Fold, Ints
from excelnn.maths.tasks import Numbers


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
    return expr if isinstance(expr, Fold) and expr.name == "SUM" and blocks.factors(expr) else None


def part_of(
    expr: Expr, cell: CellIndex, numbers: Numbers, earlier: Collection[float], random: np.random.Generator
) -> Part | None:
    """A compact part of the cell's sum, if it is one. It holds an `earlier` answer where it can."""
    if not (fold := long_sum(expr)):
        return None
    shape = (
        *np.broadcast_shapes(*(ref.index.shape for ref in blocks.factors(fold)), (1,) * (len(cell) + 1))[:-1],
        fold.terms,
    )
    at = tuple(along if size > 1 else 0 for along, size in zip(cell, shape, strict=False))

    def per_term(array: Ints) -> Ints:
        return np.asarray(np.broadcast_to(array, shape)[at])

    present = per_term(fold.present).astype(bool)  # type: ignore[arg-type]
    factors = np.array([numbers[ref.block].flat[per_term(ref.index)] for ref in blocks.factors(fold)])
    terms = factors.prod(0) * present
    kept, last = present.copy(), blocks.factors(fold)[-1]
    carries_on = np.isin(factors, list(earlier)).any(0)
    anchor = np.argmax((terms != 0) * (1 + carries_on) + random.random(len(terms)))
    for along, axis in zip(last.coordinates, last.block.axes, strict=True):
        size, room = axis.size, _room(last.block, axis)
        places = per_term(along)
        start = max(0, min(places[anchor] // room * room, size - room))
        kept &= (start <= places) & (places < start + room)
    rest = None if (kept == present).all() else to_places(float(terms[~kept].sum()))
    is_trivial = bool(np.count_nonzero(terms[kept]) < min(2, max(kept.sum(), 1)))
    return Part(fold, np.flatnonzero(kept).tolist(), rest, is_trivial)


def _room(block: Block, axis: Axis) -> int:
    """The most entries that are shown along this axis."""
    if not block.is_picture:
        return 8
    return 1 if not axis.spatial else 3 if block.role == "weight" else 4
