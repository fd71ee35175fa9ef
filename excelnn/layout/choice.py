"""A cell of a block that the student chooses, or else the workbook does, and what that cell reads."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from excelnn.layout.page import Page, listed
from excelnn.maths.axes import Axis, indices, listing
from excelnn.maths.blocks import Block, Expr, Fold, call, const, factors, reindexed, squeezed
from excelnn.maths.terms import echoes, for_each_term, passing
from excelnn.xlsx.live import (
    INDEX,
    MAX,
    Live,
    join,
    largest_size,
    live,
    place_of_largest,
    separated,
)

Coordinate = Live | int  # from 0

_ALL_IN_VIEW, _ROWS_IN_VIEW = 40, 8  # cells
CANDIDATES = 1_024  # cells from the start of a block, among which an example is sought


def clearest(page: Page, block: Block, merit: Expr) -> tuple[Live, Live]:
    """The number, from 1, of the block's cell with the largest merit. Of equals, the first.

    And whether any cell has merit.
    """
    order, count = listing(block.axes), min(block.size, CANDIDATES)
    first = np.unravel_index(np.arange(count), [block.shape[axis] for axis in order])
    axes = (Axis("cell", count),)
    merits = Block(
        "merit", "forward", axes, reindexed(merit, [first[order.index(at)] for at in range(len(order))])
    )
    cells = page.area(merits).all
    top = page.as_block(largest_size(cells))
    # Programs differ in the last digits, which must not decide between equals.
    ranks = page.area(Block("rank", "forward", axes, merits / top - const(np.arange(count) / 1e7))).all
    return place_of_largest(ranks), MAX(cells) > 0


def strength(block: Block) -> Expr:
    """On the way forward a high number says most; on the way back, a large one of either sign."""
    size = call("ABS", block) + block / 2 if block.role == "forward" else call("ABS", block)
    if block.size <= _ALL_IN_VIEW:
        return size if block.role == "forward" else _telling(block, size)
    # On a sheet that scrolls, the first screen has the first map of a picture, or the top of a table.
    first = listing(block.axes)[0] if block.is_picture else 0
    in_view = indices(block.axes)[first] < (1 if block.is_picture else _ROWS_IN_VIEW)
    return size * const(np.where(in_view, 1, 1e-3))


def _telling(block: Block, size: Expr) -> Expr:
    """A sum says more if several of its terms count, and if it does not look like a copy of a delta."""
    fold = block.expr
    if not (isinstance(fold, Fold) and factors(fold)[1:] and fold.terms <= _ALL_IN_VIEW):
        return size

    whole = call("ABS", for_each_term(block, block.axes))
    delta = next((ref for ref in factors(fold) if ref.block.of), fold.body)
    terms = passing(call(">", call("ABS", fold.body) * 1e6, whole), block.axes)
    return size * terms * call("IF", call("=", echoes(block, delta), terms), 0.5, 1)


@dataclass
class Choice:
    page: Page
    block: Block
    number: Live  # from 1, in the order in which the block's cells are listed
    at: list[Coordinate]
    _lists: dict[bytes, Live] = field(default_factory=dict)
    _followed: dict[object, Any] = field(default_factory=dict)

    @classmethod
    def numbered(cls, page: Page, block: Block, number: Live) -> Self:
        number = page.work(number)
        along = zip(listed(block).coordinates(number - 1, live(0)), block.shape, strict=True)
        return cls(page, block, number, [page.work(at) if size > 1 else 0 for at, size in along])

    @property
    def name(self) -> Live:
        """Such as: filter 1, row 2, column 2."""
        names, parts, sentence = self.page.canvas.names, list[Live](), self.page.canvas.sentence
        pair = [at for at, axis in zip(self.at, self.block.axes, strict=True) if axis.counts_positions]
        if sentence and len(pair) == 2 and self.block.size == sentence.length**2:
            return self.page.canvas.say(
                "spotlight.pair", one=sentence.word(pair[0]), other=sentence.word(pair[1])
            )
        for axis, word in ((at, names.axes(self.block)[at]) for at in listing(self.block.axes)):
            if isinstance(at := self.at[axis], Live):
                labels = names.labels(self.block.axes[axis])
                numbered = labels[0] == names.words(f"axis.{self.block.axes[axis].kind}") + " 1"
                label = (
                    join(f"{word} ", at + 1) if numbered else INDEX(self.page.work_list(labels).all, at + 1)
                )
                if sentence and self.block.axes[axis].counts_positions and names.follows_sentence(self.block):
                    label = join(label, " (", sentence.word(at), ")")
                parts.append(label)
        return separated(", ", parts)

    def follow(self, table: NDArray[Any], *more: Coordinate) -> Any:
        """The entry at the chosen cell of a table with one for each cell, and perhaps `more` axes after."""
        table = table.reshape((1,) * (len(self.at) + len(more) - table.ndim) + table.shape)
        fixed = (
            slice(None) if isinstance(each, Live) or size == 1 else slice(each, each + 1)
            for each, size in zip([*self.at, *more], table.shape, strict=True)
        )
        table = table[tuple(fixed)]
        if table.size == 1:
            return table.item()
        # The terms of a long sum ask for the same few tables again and again.
        key = table.tobytes(), table.dtype, table.shape, *(each for each in more if isinstance(each, Live))
        if key not in self._followed:
            self._followed[key] = self._looked_up(table, [*self.at, *more])
        return self._followed[key]

    def _looked_up(self, table: NDArray[Any], at: list[Coordinate]) -> Any:
        table = squeezed(table)
        varying = [(each, size) for each, size in zip(at, table.shape, strict=True) if size > 1]
        table = table.squeeze()
        first = table.flat[0].item()
        # Most tables are a sum of one step for each axis, and need no more than those steps.
        steps = [
            table[(0,) * axis + (slice(None),) + (0,) * (table.ndim - axis - 1)] - first
            for axis in range(table.ndim)
        ]
        if np.array_equal(sum(np.ix_(*steps)) + first, table):
            return sum(
                (self._entry(step, each) for step, (each, _) in zip(steps, varying, strict=True)), first
            )
        place: Coordinate = 0
        for each, size in varying:
            place = place * size + each
        return self._entry(table.ravel(), place)

    def _entry(self, row: NDArray[Any], at: Coordinate) -> Any:
        if np.array_equal(row, row[1] * np.arange(len(row))):
            return at * row[1].item()
        if (key := row.tobytes()) not in self._lists:
            self._lists[key] = self.page.work_list(row.tolist()).all
        return INDEX(self._lists[key], live(at + 1))
