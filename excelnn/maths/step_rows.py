"""Which blocks of a training step take rows on the sheet of all steps, and their formulas there.

Every cell spared is spared at each step, in building, opening and retraining. The pages show all the working.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from excelnn.maths.blocks import (
    Block,
    Expr,
    Fold,
    Ref,
    as_ref,
    leaves,
    needed,
    nodes,
    operands,
    readings,
    reindexed,
    substituted,
    without_asides,
)
from excelnn.maths.network import Network
from excelnn.maths.shortcuts import CELL_BY_CELL, rectified, with_gates_after, with_winners_only

_READABLE = 40  # cells that a formula may name once another is written into it


@dataclass(frozen=True)
class StepRows:
    """Operands first."""

    per_sample: dict[Block, Expr]
    per_step: dict[Block, Expr]


@lru_cache(maxsize=1)
def step_rows(network: Network) -> StepRows:
    """A block that only copies cells, or whose cells are each read once, is written into its readers."""
    wanted = [*network.verdict, *network.scores, *_looked_up(network), *network.averaged]
    later = list(network.following.values())
    blocks = needed([*wanted, *later])
    formulas = {block: without_asides(block.expr) for block in blocks if block.expr and not block.aside}
    after = rectified(formulas)
    formulas = {block: with_gates_after(expr, after) for block, expr in formulas.items()}
    readers: dict[Block, set[Block]] = defaultdict(set)
    layers = [stage.output for stage in network.stages if not stage.output.is_copy]
    kept = {*wanted, *later, *layers}
    for block, expr in reversed(list(formulas.items())):
        heirs = {block}
        if block not in kept and _is_spare(block, expr, {each: formulas[each] for each in readers[block]}):
            heirs = readers[block]
            formulas |= {each: substituted(formulas[each], {block: expr}.get) for each in heirs}
            del formulas[block]
        for operand in operands(expr):
            readers[operand] |= heirs
    formulas = {block: with_winners_only(expr, block.axes) for block, expr in formulas.items()}
    for_samples = set(needed([*wanted, *network.gradients.values()]))
    return StepRows(
        {block: expr for block, expr in formulas.items() if block in for_samples},
        {block: expr for block, expr in formulas.items() if block not in for_samples},
    )


def _looked_up(network: Network) -> list[Block]:
    """What other sheets read here, besides the verdict and the scores."""
    losses = [network.data_loss, *network.l2_terms.values()] if network.model.loss else []
    return [*losses, *([network.truth] if network.has_classes else [])]


def _is_spare(block: Block, expr: Expr, readers: dict[Block, Expr]) -> bool:
    if not isinstance(expr, Block | Ref):
        if (
            sum(reader.size * _cells_named(formula, block) for reader, formula in readers.items())
            > block.size
        ):
            return False
        if any(_cells_named(formula) + _cells_named(expr) > _READABLE for formula in readers.values()):
            return False
    uses = (each for formula in readers.values() for each in readings(formula))
    return all(_fits(expr, cells, fold) for cells, fold in uses if operands(cells) == (block,))


def _fits(expr: Expr, cells: Block | Ref, fold: Fold | None) -> bool:
    if isinstance(cells, Block):
        return not fold
    if any(isinstance(node, Fold) for node in nodes(expr)):  # a sum cannot be picked from
        return False
    if fold and fold.terms > CELL_BY_CELL and not isinstance(expr, Block):  # a long sum keeps its ranges
        return False
    # A sum must keep all its terms, though they read nothing or all read the same.
    if not all(leaf.inside.all() for leaf in (cells, *leaves(expr)) if isinstance(leaf, Ref)):
        return False
    picked = leaves(reindexed(expr, cells.coordinates))
    return any(as_ref(leaf).index.shape[-1:] == cells.index.shape[-1:] for leaf in picked)


def _cells_named(expr: Expr, of: Block | None = None) -> int:
    return sum(fold.terms if fold else 1 for cells, fold in readings(expr) if of in (None, *operands(cells)))
