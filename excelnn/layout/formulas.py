"""Expressions as formulas: the second reader of an expression, beside `maths.evaluate`.

A whole block is printed at once. A formula is a list of pieces, each either one string for all
cells or an array with a string for each.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from excelnn.layout.rectangles import alike, cover
from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Block, Call, Const, Expr, Fold, Ints, Ref, factors, pieces_of
from excelnn.xlsx.grid import Area, Grid, digits, letters
from excelnn.xlsx.live import ATOM, COMPARISON, PRECEDENCE, PRODUCT, SUM, number, prefix
from excelnn.xlsx.texts import Piece, Texts, decoded, encoded, spliced

Pieces = list[Piece]
_NESTED_IFS = 16  # Excel stops at 64 levels


@dataclass(frozen=True)
class OperandCells:
    """Where a formula finds an operand."""

    area: Area
    slot: str = ""  # stands for the column, where one formula serves many columns
    pinned: bool = False

    @cached_property
    def flat(self) -> tuple[Ints, Ints]:
        rows, columns = self.area.positions
        return rows.ravel(), columns.ravel()


def formulas(
    expr: Expr, grid: Grid, sheet: str, places: Mapping[Block, OperandCells], cell_by_cell: int = 0
) -> Texts:
    """One formula for each cell of `grid`.

    A fold of up to `cell_by_cell` terms names its cells singly, and not as ranges.
    """
    return spliced(*_Printer(grid, sheet, places, cell_by_cell).print(expr, grid.shape)[0], shape=grid.shape)


@dataclass(frozen=True)
class _Operand:
    """The cells that one reference picks, and the `$` signs that let its formula be filled across a panel."""

    sheet: str
    slot: str
    rows: Ints
    columns: Ints
    row_anchor: str
    column_anchor: str

    def address(self, rows: Ints, columns: Ints) -> Pieces:
        return [self.column_anchor, self.slot or letters(columns), self.row_anchor, digits(rows)]


@dataclass(frozen=True)
class _Printer:
    grid: Grid
    sheet: str
    places: Mapping[Block, OperandCells]
    cell_by_cell: int

    def print(self, expr: Expr, shape: Shape) -> tuple[Pieces, int]:
        match expr:
            case Const(values):
                numbers = list(map(number, values.ravel().tolist()))
                return [encoded(numbers).reshape(values.shape) if numbers[1:] else numbers[0]], ATOM
            case Block() | Ref():
                operand = self._operand(expr, shape)
                pieces = [operand.sheet, *operand.address(operand.rows, operand.columns)]
                if isinstance(expr, Ref) and not expr.inside.all():
                    return [np.where(expr.inside, spliced(*pieces, shape=shape), b"0")], ATOM
                return pieces, ATOM
            case Fold():
                is_call = expr.name != "SUM" or (len(factors(expr)) == 1 and expr.terms > self.cell_by_cell)
                return self._fold(expr), ATOM if is_call else SUM
        assert isinstance(expr, Call)
        if expr.name == "+" and isinstance(expr.arguments[1], Ref) and (joined := pieces_of(expr)):
            texts = np.full(shape, b"0")
            for piece in joined:
                texts = np.where(piece.inside, spliced(*self.print(piece, shape)[0], shape=shape), texts)
            return [texts], ATOM
        return self._call(expr, shape)

    def _call(self, call: Call, shape: Shape) -> tuple[Pieces, int]:
        def argument(at: int, needs: int = COMPARISON) -> Pieces:
            pieces, precedence = self.print(call.arguments[at], shape)
            return pieces if precedence >= needs else ["(", *pieces, ")"]

        if call.name == "NEG":
            return ["-", *argument(0, ATOM)], PRODUCT
        if call.name not in PRECEDENCE:
            listed = [piece for at in range(len(call.arguments)) for piece in (",", *argument(at))]
            return [f"{call.name}(", *listed[1:], ")"], ATOM
        precedence = PRECEDENCE[call.name]
        right = argument(1, precedence + 1)
        subtracts = call.name == "+" and isinstance(right[0], str) and right[0] == "-"
        return [*argument(0, precedence), "" if subtracts else call.name, *right], precedence

    def _operand(self, leaf: Block | Ref, shape: Shape) -> _Operand:
        block = leaf.block if isinstance(leaf, Ref) else leaf
        index = leaf.index if isinstance(leaf, Ref) else np.arange(block.size).reshape(block.shape)
        index = index.reshape((1,) * (len(shape) - index.ndim) + index.shape)
        place = self.places[block]
        rows, columns = (np.asarray(along[index]) for along in place.flat)

        def stays(positions: Ints, axis: int | None) -> bool | None:
            if axis is None or shape[axis] == 1:
                return None
            return positions.shape[axis] == 1 or bool((positions == positions.take([0], axis)).all())

        down, across = self.grid.down, self.grid.across
        checks = [stays(positions, axis) for positions in (rows, columns) for axis in (down, across)]
        pinned = place.pinned or (True in checks and False not in checks)
        anchors = ["$" if pinned or fixed else "" for fixed in (checks[0], checks[3])]
        return _Operand(prefix(place.area.sheet, self.sheet), place.slot, rows, columns, *anchors)

    def _fold(self, fold: Fold) -> Pieces:
        refs, shape = factors(fold), (*self.grid.shape, fold.terms)
        if fold.terms > self.cell_by_cell and refs:
            return [self._ranges(fold, [self._operand(ref, shape) for ref in refs], shape)]
        pieces, present = self.print(fold.body, shape)[0], np.broadcast_to(fold.present, shape)
        if fold.name == "FIRST":
            terms = np.where(present, spliced(*pieces, shape=shape), b"").reshape(-1, fold.terms)
            return [encoded(list(map(_first, map(decoded, terms)))).reshape(shape[:-1])]
        between = np.where(present.cumsum(-1) > 1, b"+" if fold.name == "SUM" else b",", b"")
        terms = np.where(present, spliced(between, *pieces), b"")
        listed = terms.view(f"S{terms.itemsize * fold.terms}")[..., 0]
        return (
            [np.where(present.any(-1), listed, b"0")]
            if fold.name == "SUM"
            else [f"{fold.name}(", listed, ")"]
        )

    def _ranges(self, fold: Fold, operands: list[_Operand], shape: Shape) -> Texts:
        """A fold over cells, or over products of cells, with each rectangle of them as one range."""
        present = np.broadcast_to(fold.present, shape)
        spread = [
            (np.broadcast_to(each.rows, shape), np.broadcast_to(each.columns, shape)) for each in operands
        ]
        groups, printed = alike([(each.rows, each.columns) for each in operands], fold.present, shape), []
        for cells in groups:
            at: tuple[Any, ...] = np.unravel_index(cells, shape[:-1]) if shape[:-1] else ()
            example = tuple(along[0] for along in at)
            rectangles = cover(
                [(rows[example], columns[example]) for rows, columns in spread], present[example]
            )
            ends = (*(along[:, np.newaxis] for along in at), np.array(rectangles or [(0, 0)]).ravel())
            spelt = [
                spliced(*operand.address(rows[ends], columns[ends]), shape=(len(cells), len(ends[-1])))
                for operand, (rows, columns) in zip(operands, spread, strict=True)
            ]
            pieces: Pieces = []
            for place, (first, last) in enumerate(rectangles):
                sides: Pieces = []
                for operand, corners in zip(operands, spelt, strict=True):
                    sides += ["*" if first == last else ",", operand.sheet, corners[:, 2 * place]]
                    sides += [] if first == last else [":", corners[:, 2 * place + 1]]
                if len(operands) == 1:
                    pieces += [",", *sides[1:]]
                else:
                    pieces += ["+", *sides[1:]] if first == last else ["+", "SUMPRODUCT(", *sides[1:], ")"]
            whole = [f"{fold.name}(", *pieces[1:], ")"] if len(operands) == 1 else pieces[1:]
            printed.append(spliced(*whole if rectangles else ["0"], shape=cells.shape))
        return np.concatenate(printed)[np.concatenate(groups).argsort()].reshape(shape[:-1])


def _first(terms: list[str]) -> str:
    conditions = {place: term for place, term in enumerate(terms, 1) if term}
    *earlier, last = conditions
    if len(earlier) > _NESTED_IFS:
        return "MIN(" + ",".join(f"IF({conditions[place]},{place},{last})" for place in earlier) + ")"
    return "".join(f"IF({conditions[place]},{place}," for place in earlier) + str(last) + ")" * len(earlier)
