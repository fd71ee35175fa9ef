"""The equations of some blocks as lines of figures, each carrying on while it still reads as a sum."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from excelnn.layout.boxes import Box, above, beside, shifted, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Equation, Items
from excelnn.layout.figures import Figure
from excelnn.maths.axes import WHOLE, Axis
from excelnn.maths.blocks import Block, Fold, factors, operands

_LONG_TABLE = 12  # rows
_NARROW_TABLE = 3  # columns
LEGIBLE = 48  # pixels across a cell

Show = Callable[[Block], Figure]


def lines(
    draft: PageDraft,
    blocks: Sequence[Block],
    show: Show | None = None,
    beneath: Mapping[Block, Box] | None = None,
) -> list[Box]:
    """`blocks` have their operands before them. Each is worked out where it first stands.

    `beneath` has what stands under some of the figures.
    """
    return [_line(draft, group, show or partial(Figure, draft), beneath or {}) for group in _groups(blocks)]


def shown(blocks: Sequence[Block]) -> list[Block]:
    """What the `lines` hold: each block as often as it stands there."""
    return [block for group in _groups(blocks) for block in dict.fromkeys(_shown(group))]


def _groups(blocks: Sequence[Block]) -> list[list[Equation]]:
    groups: list[list[Equation]] = []
    for equation in equations(blocks):
        if groups and _carries_on(groups[-1], turned := equation.from_(groups[-1][-1].result)):
            groups[-1].append(turned)
        else:
            groups.append([equation])
    return groups


def equations(blocks: Sequence[Block]) -> list[Equation]:
    """A block that only copies or sums up another needs none: it is worked out where it is an operand."""
    read = {operand for block in blocks for operand in operands(block.expr or block)}

    def is_plain(block: Block) -> bool:
        sums_up = WHOLE in block.axes and isinstance(block.expr, Fold) and len(factors(block.expr)) == 1
        is_fixed = not operands(block.expr or block)
        return sums_up or is_fixed or (block.is_copy and block.part not in ("z", "back"))

    def is_needless(block: Block) -> bool:
        # A list of one term would only repeat the sum.
        return is_plain(block) if block in read else block.lists_terms and block.size == 1

    return [Equation.of(block) for block in blocks if not is_needless(block)]


def _shown(group: Sequence[Equation]) -> list[Block]:
    return [block for equation in group for block in (*equation.operands, equation.result)]


def _carries_on(group: Sequence[Equation], equation: Equation) -> bool:
    last = group[-1]
    if set(equation.operands) <= set(_shown(group)):
        return True
    # After an equals sign, more terms would make the line untrue.
    return equation.operands[0] is last.result and last.sign != "=" and not (equation.table or group[0].table)


def _adds_panels(equation: Equation) -> bool:
    """Its operands have a panel for each filter, and its result is the sum over those."""
    axis = equation.operands[0].axes[-1:]
    shared = all(each.is_picture and each.axes[-1:] == axis for each in equation.operands)
    return shared and axis[0] not in equation.result.axes


def _line(draft: PageDraft, group: Sequence[Equation], show: Show, beneath: Mapping[Block, Box]) -> Box:
    blocks, show = _shown(group), cache(show)
    along = any(block.is_sequence for block in blocks)
    # Tables side by side are wide: a second line is better than numbers that cannot be read.
    may_wrap = along and draft.cell_width <= LEGIBLE
    headed = any(show(block).heads for block in blocks)

    @cache
    def figure(block: Block) -> Figure:
        """Level with the other blocks that have a panel for each of the same filters."""
        if along and len(block.axes) == 1 and block.axes[0].parts:  # too long to stand upright
            return show(block).arranged(across=True)
        if show(block).has_heads:
            rows = max(show(each).grid.panel[0] for each in blocks if show(each).has_heads)
            return show(block).arranged(panel_rows=rows)
        alike = [each for each in blocks if each.is_picture and each.axes[-1:] == block.axes[-1:]]
        return show(block).arranged(panel_rows=max((each.shape[0] for each in alike), default=0))

    labelled: set[Axis | None] = set()

    def box(block: Block) -> Box:
        # Names stand once on a line, before the first block that has them.
        side = figure(block).side
        is_new = side not in labelled or (block is blocks[-1] and (may_wrap or figure(block).has_heads))
        rows = figure(block).rows if is_new else ()
        if along:  # tables with other rows stand between
            labelled.clear()
        labelled.add(side)
        whole = figure(block).box(rows=rows, heads=figure(block).heads if headed else None)
        return above(whole, space([8]), beneath[block]) if block in beneath else whole

    def carry_on(last: Block, rest: Sequence[Equation]) -> Items:
        items: Items = []
        for equation in rest:
            follows = equation.operands[0] is last
            items += equation.items(box, skip=1) if follows else ["", box(equation.result)]
            last = equation.result
        return items

    first, *rest = group
    if not (table := first.table) or table.size == 1:
        start, *items = first.items(box)
        if first.sign == "=" and first.terms[1:] and _adds_panels(first) and isinstance(start, Box):
            later = replace(start, operator_rows=start.operator_rows[1:])
            start = beside(draft.operator("+", later), start)
        return draft.line(start, *items, *carry_on(first.result, rest), may_wrap=may_wrap)

    if first.result.role != "forward" and table.shape[1] <= _NARROW_TABLE and len(first.terms) == 2:
        # There is room for both factors side by side, so the first row reads as a sum.
        def level(block: Block) -> Box:
            is_across = block.axes == table.axes[1:] and block in first.operands
            whole = figure(block).arranged(across=True).named() if is_across else box(block)
            return replace(whole, operator_rows=((whole.operator_rows[0][0], 1),))

        return draft.line(*first.items(level), *carry_on(first.result, rest))

    # A list stands beside the table or across it, so that each number is in line with its own row or column.
    terms = [*first.terms, (first.sign, first.result)]
    if products := next((each for each in rest if each.result.axes == table.axes), None):
        terms.insert(2, ("=", products.result))
        rest.remove(products)
    while rest and rest[0].operands == [terms[-1][1]] and rest[0].result.axes == table.axes[1:]:
        terms.append((rest[0].sign, rest.pop(0).result))
    across = [(at, sign, block) for at, (sign, block) in enumerate(terms) if block.axes == table.axes[1:]]
    upright = [(sign, block) for sign, block in terms if block.axes != table.axes[1:]]
    items = [item for sign, block in upright for item in (sign, box(block))][1:]
    # The strips end where the last table does.
    last = 2 * max(at for at, (_, block) in enumerate(upright) if block.axes == table.axes)
    end = draft.line(*items[: last + 1])
    inset = (draft.line(items[last]).width - table.shape[1]) // 2 if last else 0
    strips = [figure(block).strip(0, sign) for _, sign, block in across]
    lead = max([end.width - inset, *(strip.width for strip in strips)]) - table.shape[1]
    is_long = table.shape[0] > _LONG_TABLE  # under which nobody would find the result
    over, under = (
        [figure(block).strip(lead, sign) for at, sign, block in across if (at < 2 or is_long) == is_factor]
        for is_factor in (True, False)
    )
    body = draft.line(*items, *carry_on(terms[-1][1], rest))
    return above(*over, shifted(body, lead + table.shape[1] + inset - end.width), *under)
