"""The backward pass, derived from the forward blocks by the chain rule. Its results are ordinary blocks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial, reduce

import numpy as np

from excelnn.maths.axes import Shape
from excelnn.maths.blocks import (
    MARGIN,
    Block,
    Call,
    Expr,
    Fold,
    Mask,
    Ref,
    as_ref,
    call,
    const,
    nodes,
    operands,
    reindexed,
    squeezed,
)
from excelnn.maths.stage import Stage
from excelnn.maths.terms import for_each_term, winner

Share = tuple[Block, Expr]  # an operand, and the part of a delta that goes to it
Keep = Callable[[Expr], Block]  # gives a block of its own to working that one formula cannot hold


def _either(condition: Expr, delta: Expr) -> tuple[Expr, Expr]:
    return call("IF", condition, delta, 0), call("IF", condition, 0, delta)


# For each function: from its result y, that result's delta d and its arguments, to their deltas.
_SLOPES: dict[str, Callable[..., tuple[Expr | None, ...]]] = {
    "+": lambda y, d, a, b: (d, d),
    "-": lambda y, d, a, b: (d, -d),
    "*": lambda y, d, a, b: (b * d, a * d),
    "/": lambda y, d, a, b: (d / b, -y * d / b),
    "NEG": lambda y, d, a: (-d,),
    "ABS": lambda y, d, a: (call("IF", call(">", a, MARGIN), d, -d),),
    "EXP": lambda y, d, a: (y * d,),
    "LN": lambda y, d, a: (d / a,),
    "SQRT": lambda y, d, a: (d / (2 * y),),
    "TANH": lambda y, d, a: ((1 - y * y) * d,),
    "MAX": lambda y, d, a, b: _either(call(">", b, a + MARGIN), d)[::-1],
    "IF": lambda y, d, condition, a, b: (None, *_either(condition, d)),
}


def go_back(stage: Stage, start: Block, arriving: Expr) -> Block:
    """From the slope along one of the stage's blocks to its gradients, and the delta that it sends back."""
    shares: dict[Block, list[Expr]] = defaultdict(list, {start: [arriving]})
    for step in reversed(stage.forward):
        block = step.output if isinstance(step, Stage) else step
        if block not in shares:
            continue
        delta = stage.deltas[block] = _delta(stage, block, _total(shares.pop(block)))
        if isinstance(step, Stage):
            shares[step.input].append(go_back(step, block, delta))
            continue
        rule, keep = stage.rules.get(block), partial(_working, stage, block)
        for operand, share in rule(delta).items() if rule else derived(block, delta, keep):
            shares[operand].append(share)
    for weight in stage.weights:
        stage.deltas[weight] = stage.keep(
            f"{weight.part}_data_gradient" if weight in stage.decays else f"{weight.part}_gradient",
            "gradient",
            weight.axes,
            _total(shares[weight]),
            f"d{weight.symbol}",
            wording=["block.gradient", *stage.wording(f"{weight.part}_gradient")],
            of=weight,
        )
    x = stage.input
    if stage.layer.vocabulary:  # a word's number is a name, along which there is no slope
        stage.deltas[x] = Block("none", "delta", x.axes, const(0), of=x)
    else:
        stage.deltas[x] = stage.keep("back", "delta", x.axes, _total(shares[x]), "δ", of=x)
    return stage.back


def _total(shares: list[Expr]) -> Expr:
    """A block that several others read gets a share from each."""
    return reduce(Expr.__add__, shares) if shares else const(0)


def _delta(stage: Stage, block: Block, total: Expr) -> Block:
    if isinstance(total, Block) and total.shape == block.shape:
        return total
    if block is stage.result:
        return stage.keep("delta", "delta", block.axes, total, "δ", of=block)
    part = f"{block.part if stage.blocks.get(block.part) is block else 'inner'}_delta"
    return stage.keep(part, "delta", block.axes, total, "δ", of=block)


def _working(stage: Stage, block: Block, expr: Expr) -> Block:
    part = f"{block.part}_working{len(stage.blocks)}"
    return stage.keep(part, "delta", block.axes, expr, wording=["block.working"])


def derived(block: Block, delta: Block, keep: Keep) -> Iterator[Share]:
    """What each operand of a block gets of its delta."""

    def pull(expr: Expr, share: Expr, shape: Shape, present: Mask) -> Iterator[Share]:
        if not operands(expr):
            return
        if isinstance(expr, Call):
            slopes = _SLOPES[expr.name](block if expr is block.expr else expr, share, *expr.arguments)
            for argument, slope in zip(expr.arguments, slopes, strict=True):
                yield from pull(argument, slope, shape, present) if slope else ()
            return
        if isinstance(expr, Block) and expr.shape == shape and present.all():
            yield expr, share
            return
        if any(isinstance(node, Fold) for node in nodes(share)):  # a sum cannot stand within another
            share = keep(share)
        if isinstance(expr, Fold):
            yield from pull(expr.body, to_terms(expr, share), (*shape, expr.terms), expr.present)
        else:
            assert isinstance(expr, Block | Ref)
            yield as_ref(expr).block, _to_readers(as_ref(expr), share, shape, present)

    def to_terms(fold: Fold, share: Expr) -> Expr:
        share = for_each_term(share, block.axes)
        if fold.name == "MAX":  # the first of the largest takes all
            first = keep(winner(fold.body, block if fold is block.expr else keep(fold)))
            has_won = call("=", for_each_term(first, block.axes), const(np.arange(fold.terms) + 1))
            return call("IF", has_won, share, 0)
        count = fold.terms if fold.present.all() else squeezed(fold.present.sum(-1, keepdims=True))
        return share / const(count) if fold.name == "AVERAGE" else share

    assert block.expr
    return pull(block.expr, delta, block.shape, np.array(True))


def _to_readers(ref: Ref, share: Expr, shape: Shape, present: Mask) -> Expr:
    """For each cell of the operand, the sum of `share` over all the places that read that cell."""
    readers = np.flatnonzero(np.broadcast_to(ref.inside & present, shape))
    cells = np.broadcast_to(ref.index, shape).ravel()[readers]
    order, counts = cells.argsort(kind="stable"), np.bincount(cells, minlength=ref.block.size)
    table = np.full((ref.block.size, max(counts.max(), 1)), -1)
    table[cells[order], np.arange(len(cells)) - (counts.cumsum() - counts)[cells[order]]] = readers[order]
    table = table.reshape(*ref.block.shape, -1)
    once = (counts == 1).all()
    if once:
        table = table[..., 0]
    places = np.unravel_index(table.clip(0), shape) if shape else ()
    body = reindexed(share, [squeezed(np.where(table < 0, -1, along)) for along in places])
    if once:
        return body
    if not any(isinstance(node, Ref) and node.index.shape[-1:] == table.shape[-1:] for node in nodes(body)):
        alike = reindexed(share, [squeezed(along[..., 0]) for along in places])
        return alike * const(squeezed(counts.reshape(ref.block.shape)))
    return Fold("SUM", body)
