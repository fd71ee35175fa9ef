"""Sums that are too long for hand work: a part is shown, and the other terms as one number."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from excelnn.exercises.verdicts import to_places
from excelnn.maths import blocks
from excelnn.maths.axes import Axis
from excelnn.maths.blocks import Block, Call, Expr, Fold, Ints, Mask
from excelnn.maths.tasks import CellIndex, Numbers


class Part(NamedTuple):
    """Neither is given if all is shown."""

    kept: tuple[int, ...] | None = None
    rest: float | None = None


@lru_cache(maxsize=500)
def long_sum(expr: Expr) -> Fold | None:
    """The sum of cells, or of their products, that makes up the expression, but for a bias."""
    if isinstance(expr, Call) and expr.name == "+":
        expr = expr.arguments[0]
    if isinstance(expr, Fold) and expr.name == "SUM" and expr.terms > 1 and blocks.factors(expr):
        return expr
    return None


def part_of(
    expr: Expr, cell: CellIndex, numbers: Numbers, earlier: Collection[float], random: np.random.Generator
) -> Part | None:
    """A compact part of the cell's sum, which holds an `earlier` answer where it can.

    None if fewer than two of its terms count, though there is room for more.
    """
    if not (fold := long_sum(expr)):
        return Part()
    present, indices, stretches = _terms_of(fold, cell)
    factors = np.array([numbers[block].take(index) for block, index in indices])
    terms = factors.prod(0) * present
    carries_on = (factors[..., np.newaxis] == list(earlier)).any((0, 2))
    anchor = ((terms != 0) * (1 + carries_on) + random.random(len(terms))).argmax()
    kept = present
    for places, size, room in stretches:
        start = max(0, min(places.item(anchor) // room * room, size - room))
        kept = kept & (start <= places) & (places < start + room)
    (shown,) = kept.nonzero()
    if np.count_nonzero(terms[shown]) < (2 if len(shown) > 1 else 1):
        return None
    if len(shown) == np.count_nonzero(present):
        return Part()
    return Part(tuple(shown.tolist()), to_places(float(terms[~kept].sum())))


@lru_cache(maxsize=5_000)
def _terms_of(
    fold: Fold, cell: CellIndex
) -> tuple[Mask, list[tuple[Block, Ints]], list[tuple[Ints, int, int]]]:
    """Which terms count; where each factor's numbers are; and along each axis of the last factor that is too
    long, the terms' places, its size and its room."""
    factors = blocks.factors(fold)
    shape = (
        *np.broadcast_shapes(*(ref.index.shape for ref in factors), (1,) * (len(cell) + 1))[:-1],
        fold.terms,
    )
    at = tuple(along if size > 1 else 0 for along, size in zip(cell, shape, strict=False))

    def per_term(array: Ints | Mask) -> Ints:
        return np.asarray(np.broadcast_to(array, shape)[at])

    last = factors[-1]
    return (
        per_term(fold.present).astype(bool),
        [(ref.block, per_term(ref.index)) for ref in factors],
        [
            (per_term(along), axis.size, room)
            for along, axis in zip(last.coordinates, last.block.axes, strict=True)
            if axis.size > (room := _room(last.block, axis))
        ],
    )


def _room(block: Block, axis: Axis) -> int:
    """The most entries that are shown along this axis."""
    if not block.is_picture:
        return 8
    return 1 if not axis.spatial else 3 if block.role == "weight" else 4
