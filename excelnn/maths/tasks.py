"""How a worksheet asks for a block. Any block can be asked for as it is; layers refine that where it pays."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from excelnn.maths.blocks import Block, Expr, Floats
from excelnn.maths.stage import Stage

FEW = 4  # entries of a list that is shown whole

CellIndex = tuple[int, ...]
Numbers = dict[Block, Floats]
StandIns = Mapping[Block, Expr]
CellFilter = Callable[[Numbers], Any]  # a mask over the target


@dataclass(frozen=True, eq=False)
class Task:
    kind: str  # its topic and its title follow from this
    stage: Stage
    target: Block
    unfolded: tuple[Block, ...] = ()  # operands that the student works out on the way
    stand_ins: StandIns = field(default_factory=dict)  # operands that are simpler by hand than in a workbook
    rule: str = ""  # a key of the wording, if the block's own rule will not do
    details: Mapping[str, object] = field(default_factory=dict)  # of the rule
    mistakes: tuple[tuple[str, StandIns], ...] = ()  # each is the same expression with other operands
    only: CellFilter | None = None
    called: Block | None = None  # the block whose name the target goes by here
    # It picks one of the numbers shown. None of them may be an earlier answer, or copying would earn a mark.
    picks: bool = False
    together: Callable[[CellIndex], list[CellIndex]] = lambda cell: [cell]  # the cells of one answer
