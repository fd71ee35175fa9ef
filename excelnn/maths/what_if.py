"""Blocks worked out again with some of their operands exchanged."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from excelnn.maths.axes import listing
from excelnn.maths.blocks import Block, Call, Expr, Fold, Ref, call, const, needed, operands


def what_if(target: Block, instead: Mapping[Block, Block]) -> dict[Block, Block]:
    """The exchanged blocks, and a twin for each later one on the way to the target that they change."""
    twins = dict(instead)

    def exchanged(expr: Expr) -> Expr:
        match expr:
            case Block():
                return twins.get(expr, expr)
            case Ref(block, coordinates):
                return Ref(twins.get(block, block), coordinates)
            case Call(name, arguments):
                return Call(name, tuple(map(exchanged, arguments)))
            case Fold(name, body):
                return Fold(name, exchanged(body))
        return expr

    for block in needed([target], instead):
        if block.expr and any(twins.get(each, each) is not each for each in operands(block.expr)):
            twins[block] = replace(block, expr=exchanged(block.expr))
    return twins


def cell_numbers(block: Block) -> Expr:
    """From 1, in the order in which cells are listed."""
    order = listing(block.axes)
    numbers = np.arange(1, block.size + 1).reshape([block.shape[axis] for axis in order])
    return const(numbers.transpose(np.argsort(order)))


def nudged(block: Block, number: Expr, size: Expr | float) -> Block:
    """With one cell raised."""
    return replace(block, expr=block + call("IF", call("=", number, cell_numbers(block)), size, 0))
