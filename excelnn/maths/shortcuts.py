"""Expressions that give the same numbers from fewer cells. A spreadsheet's time goes into fetching cells."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from excelnn.maths.axes import Axes, shape_of
from excelnn.maths.blocks import Block, Call, Const, Expr, Floats, Fold, Ref, call, reindexed, without_asides
from excelnn.maths.terms import one_term

CELL_BY_CELL = 16  # terms; LibreOffice opens and recomputes a short sum far quicker without ranges


def rectified(formulas: Mapping[Block, Expr]) -> dict[Block, Block]:
    """For each z, the block that is MAX(0, z)."""
    found = {}
    for block, expr in formulas.items():
        match expr:
            case Call("MAX", (Const(floor), Block() as z)) if not floor.any():
                found[z] = block
    return found


def with_gates_after(expr: Expr, rectified: Mapping[Block, Block]) -> Expr:
    """z is above 0 where MAX(0, z) is, so that z itself is left with a single reader."""
    match expr:
        case Call(">", (Block() as z, Const(bound) as margin)) if z in rectified and bound.min() >= 0:
            return call(">", rectified[z], margin)
        case Call(name, arguments):
            return Call(name, tuple(with_gates_after(each, rectified) for each in arguments))
    return expr


def with_winners_only(expr: Expr, axes: Axes) -> Expr:
    """A short sum of the deltas behind a pool takes only the term of each window's winner. The rest are 0."""
    if isinstance(expr, Call):
        return Call(expr.name, tuple(with_winners_only(each, axes) for each in expr.arguments))
    if not (isinstance(expr, Fold) and expr.name == "SUM" and 1 < expr.terms <= CELL_BY_CELL):
        return expr
    match _unless_zero(expr.body, ()):
        case Call("=", (Ref(Block(expr=Fold("FIRST") as contest)) as winner, Const(place))):
            return _by_winners(expr, axes, winner, place, contest.terms)
    return expr


def _by_winners(fold: Fold, axes: Axes, winner: Ref, place: Floats, rivals: int) -> Expr:
    shape = (*shape_of(axes), fold.terms)
    windows, places = (np.broadcast_to(each, shape).reshape(-1, fold.terms) for each in (winner.index, place))
    # Every cell's sum must go through its windows in the same way.
    if not winner.inside.all() or np.ptp([windows - windows[:, :1], places], 1).any():
        return fold
    choices: list[Expr] = []
    for window in dict.fromkeys(windows[0].tolist()):
        terms = np.flatnonzero(windows[0] == window).tolist()
        options = {places[0, term]: one_term(fold.body, axes, term) for term in terms}
        if len(options) < len(terms):
            return fold
        chosen = one_term(winner, axes, terms[0])
        choices.append(call("CHOOSE", chosen, *(options.get(at + 1, 0) for at in range(rivals))))
    return reduce(Expr.__add__, choices)


def _unless_zero(expr: Expr, axes: Axes) -> Expr | None:
    """An equality without which the expression is 0, if it has one."""
    match expr:
        case Call("*", factors):
            return next(filter(None, (_unless_zero(each, axes) for each in factors)), None)
        case Call("IF", (Call("=") as equality, _, Const(otherwise))) if not otherwise.any():
            return equality
        case Fold("SUM", body) if axes and expr.terms == 1 and (test := _unless_zero(body, ())):
            return one_term(test, axes, 0)
        case Block(role="delta", expr=Expr() as inner):
            return _unless_zero(without_asides(inner), expr.axes)
        case Ref(block, coordinates) if expr.inside.all() and (test := _unless_zero(block, ())):
            return reindexed(test, coordinates)
    return None
