"""Blocks, and the expressions that define one block from others.

Each piece of maths is written once, as an expression. `evaluate` turns it into numbers and
`layout.formulas` turns it into formulas. Expressions broadcast as numpy arrays do.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from excelnn.maths.axes import WHOLE, Axes, Shape, indices, shape_of

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Role = Literal["input", "weight", "forward", "delta", "gradient"]

# Spreadsheets compare to 15 digits and numpy to 17. With this margin both see the same ties.
MARGIN = 1e-12
CLEAR = 0.002  # a gap that the smallest nudge does not cross


class Expr:
    def __add__(self, other: Expr | float) -> Expr:
        return call("+", self, other)

    def __radd__(self, other: float) -> Expr:
        return call("+", other, self)

    def __sub__(self, other: Expr | float) -> Expr:
        return call("-", self, other)

    def __rsub__(self, other: float) -> Expr:
        return call("-", other, self)

    def __mul__(self, other: Expr | float) -> Expr:
        return call("*", self, other)

    def __rmul__(self, other: float) -> Expr:
        return call("*", other, self)

    def __truediv__(self, other: Expr | float) -> Expr:
        return call("/", self, other)

    def __rtruediv__(self, other: float) -> Expr:
        return call("/", other, self)

    def __neg__(self) -> Expr:
        return call("NEG", self)


@dataclass(frozen=True, eq=False, repr=False)
class Block(Expr):
    """A named array. One without an expression is given from outside."""

    name: str
    role: Role
    axes: Axes
    expr: Expr | None = None
    symbol: str = ""
    wording: tuple[str, ...] = ()  # keys of its name, the special before the general; else block.NAME
    of: Block | None = None  # for a delta or a gradient, the block along which it is the loss's slope
    # Worth a place of its own in a lesson, but written into its reader's formula on long sheets.
    aside: bool = False
    lists_terms: bool = False  # of a sum, only to show them

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.axes)

    @property
    def is_copy(self) -> bool:
        """It only repeats cells of another block, perhaps in other places."""
        return isinstance(self.expr, Block | Ref)

    @cached_property
    def is_picture(self) -> bool:
        return any(axis.spatial for axis in self.axes)

    @cached_property
    def is_sequence(self) -> bool:
        return any(axis.kind == "position" for axis in self.axes)

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def part(self) -> str:
        """The name without its layer: `kernel` for `conv1.kernel`."""
        return self.name.rpartition(".")[2]

    def at(self, *coordinates: ArrayLike) -> Ref:
        return Ref(self, tuple(np.asarray(along, dtype=np.int64) for along in coordinates))

    def __repr__(self) -> str:
        return f"Block({self.name}, {self.shape})"


@dataclass(frozen=True, eq=False)
class Ref(Expr):
    """Cells of a block, picked by one coordinate array per axis.

    A coordinate outside the block picks nothing: 0 on its own, and no term in a `Fold`.
    """

    block: Block
    coordinates: tuple[Ints, ...]

    @cached_property
    def index(self) -> Ints:
        return np.asarray(np.ravel_multi_index(self.coordinates, self.block.shape, mode="clip"))

    @cached_property
    def nearest(self) -> list[Ints]:
        """The coordinates, moved into the block."""
        return [
            along.clip(0, size - 1) for along, size in zip(self.coordinates, self.block.shape, strict=True)
        ]

    @cached_property
    def inside(self) -> Mask:
        axes = zip(self.coordinates, self.block.shape, strict=True)
        return _all_of((along >= 0) & (along < size) for along, size in axes)


@dataclass(frozen=True, eq=False)
class Const(Expr):
    values: Floats


@dataclass(frozen=True, eq=False)
class Call(Expr):
    """An operator, or a spreadsheet function of single numbers."""

    name: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Fold(Expr):
    """Combines the terms along the body's last axis. FIRST gives the place, from 1, of the first true one."""

    name: Literal["SUM", "MAX", "AVERAGE", "FIRST"]
    body: Expr

    @cached_property
    def terms(self) -> int:
        refs = (leaf for leaf in leaves(self.body) if isinstance(leaf, Ref))
        return max(int(along.shape[-1]) for ref in refs for along in ref.coordinates if along.ndim)

    @cached_property
    def present(self) -> Mask:
        return _all_of(leaf.inside for leaf in leaves(self.body) if isinstance(leaf, Ref))


def _all_of(masks: Iterable[Mask]) -> Mask:
    # Leaving out the masks that hide nothing keeps the result from broadcasting to full size.
    return reduce(np.logical_and, (mask for mask in masks if not mask.all()), np.array(True))


def const(values: ArrayLike) -> Const:
    return Const(np.asarray(values, dtype=np.float64))


def call(name: str, *arguments: Expr | float) -> Call:
    return Call(name, tuple(each if isinstance(each, Expr) else const(each) for each in arguments))


def dot(left: Ref, right: Ref) -> Fold:
    return Fold("SUM", left * right)


def joined(pieces: Iterable[Ref]) -> Expr:
    """One array from several blocks, each of which picks cells only where the others pick nothing."""
    return reduce(Expr.__add__, list[Expr](pieces))


def pieces_of(expr: Expr) -> list[Ref]:
    """What an expression was `joined` from. Else nothing."""
    found = [node for node in nodes(expr) if not (isinstance(node, Call) and node.name == "+")]
    pieces = [node for node in found if isinstance(node, Ref) and not node.inside.all()]
    return pieces if len(pieces) == len(found) > 1 and np.max(sum(each.inside for each in pieces)) < 2 else []


def factors(fold: Fold) -> tuple[Ref, ...]:
    """The cells that a fold takes as they are, or the two whose products it adds up. Else nothing."""
    match fold:
        case Fold(_, Ref() as cells):
            return (cells,)
        case Fold("SUM", Call("*", (Ref() as left, Ref() as right))):
            return left, right
    return ()


def summed(block: Block) -> Axes:
    """The axes of a fold `along_last`."""
    return *block.axes[:-1], WHOLE


def along_last(block: Block) -> Ref:
    """The block's cells, with its last axis as the terms of a fold."""
    *place, _, entry = indices(summed(block), block.axes[-1:])
    return block.at(*place, entry)


def as_ref(leaf: Block | Ref) -> Ref:
    return leaf if isinstance(leaf, Ref) else leaf.at(*indices(leaf.axes))


def squeezed(array: NDArray[Any]) -> NDArray[Any]:
    """With a single entry along each axis on which it does not vary, which broadcasts back to the same."""
    for axis in range(array.ndim):
        if (array == (first := array.take([0], axis))).all():
            array = first
    return array


def reindexed(expr: Expr, coordinates: Sequence[Ints]) -> Expr:
    """The expression, which holds no fold, at these cells of its result. At −1 it picks nothing."""
    outside = ~_all_of(along >= 0 for along in coordinates)

    def moved(array: NDArray[Any]) -> NDArray[Any]:
        own = coordinates[len(coordinates) - array.ndim :]
        return np.asarray(
            array[tuple(at if size > 1 else 0 for at, size in zip(own, array.shape, strict=True))]
        )

    match expr:
        case Const():
            return Const(moved(expr.values))
        case Call():
            return Call(expr.name, tuple(reindexed(each, coordinates) for each in expr.arguments))
    assert isinstance(expr, Block | Ref)
    ref = as_ref(expr)
    return (
        ref.block.at(*(np.where(outside, -1, moved(along)) for along in ref.coordinates))
        if ref.block.axes
        else expr
    )


def nodes(expr: Expr) -> list[Expr]:
    """Each before those inside it."""
    found = [expr]
    for inner in expr.arguments if isinstance(expr, Call) else [expr.body] if isinstance(expr, Fold) else ():
        found += nodes(inner)
    return found


def leaves(expr: Expr) -> list[Block | Ref]:
    return [node for node in nodes(expr) if isinstance(node, Block | Ref)]


def readings(expr: Expr) -> list[tuple[Block | Ref, Fold | None]]:
    """The leaves, each with the fold that it stands in."""
    if isinstance(expr, Call):
        return [each for argument in expr.arguments for each in readings(argument)]
    return [(leaf, expr if isinstance(expr, Fold) else None) for leaf in leaves(expr)]


@lru_cache(maxsize=2_000)
def operands(expr: Expr) -> tuple[Block, ...]:
    return tuple(dict.fromkeys(leaf.block if isinstance(leaf, Ref) else leaf for leaf in leaves(expr)))


def needed(targets: Iterable[Block], given: Iterable[Block] = ()) -> list[Block]:
    """The targets and all that they are worked out from, operands first, stopping at the given."""
    stop = set(given)
    order: dict[Block, None] = {}

    # With a stack of its own, since recurrent layers make chains that are too long for Python's.
    waiting = [(target, False) for target in targets][::-1]
    while waiting:
        block, is_ready = waiting.pop()
        if is_ready:
            order[block] = None
        elif block not in order and block not in stop:
            waiting.append((block, True))
            waiting += [(each, False) for each in reversed(operands(block.expr))] if block.expr else ()
    return list(order)


def substituted(expr: Expr, instead: Callable[[Block], Expr | None]) -> Expr:
    """With another block, or an expression, in place of some of its operands."""
    match expr:
        case Call():
            return Call(expr.name, tuple(substituted(each, instead) for each in expr.arguments))
        case Fold():
            return Fold(expr.name, substituted(expr.body, instead))
        case Block():
            return instead(expr) or expr
        case Ref(block, coordinates) if other := instead(block):
            if isinstance(other, Block) and other.shape == block.shape:
                return Ref(other, coordinates)
            return reindexed(other, coordinates)  # which must all lie inside it
    return expr


def without_asides(expr: Expr) -> Expr:
    return substituted(expr, lambda block: without_asides(block.expr) if block.aside and block.expr else None)
