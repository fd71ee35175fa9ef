"""A question's arithmetic with gaps for its numbers. A class tries thousands of numbers in a few patterns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from excelnn.exercises.making.sums import long_sum
from excelnn.exercises.making.tasks import equation_of
from excelnn.exercises.terms import Term, unfold
from excelnn.maths.blocks import Block
from excelnn.maths.tasks import CellIndex, Task

ShownCells = dict[Block, dict[CellIndex, Term]]  # the operands' cells: numbers, or earlier answers
REST = "rest"  # the gap for the terms of a long sum that are not shown


@dataclass(frozen=True)
class Pattern:
    terms: list[Term]  # one for each cell of the answer
    gaps: dict[str, tuple[Block, CellIndex]]  # the cells of the operands, by their names in the terms

    @cached_property
    def choices(self) -> list[list[Any]]:
        """The maxima and comparisons within the terms."""

        def within(terms: Sequence[Term]) -> Iterator[list[Any]]:
            for term in (each for each in terms if isinstance(each, list)):
                yield from [term] * (term[0] in ("MAX", ">"))
                yield from within(term[1:])

        return list({id(each): each for each in within(self.terms)}.values())

    def filled(self, shown: ShownCells, rest: float | None) -> list[Term]:
        contents: Mapping[str, Any] = {name: shown[block][at] for name, (block, at) in self.gaps.items()}

        def fill(term: Term) -> Term:
            if isinstance(term, list):
                return [term[0], *map(fill, term[1:])]
            return contents.get(term, rest) if isinstance(term, str) else term

        return list(map(fill, self.terms))


@lru_cache(maxsize=5_000)
def pattern_of(
    task: Task, cells: Sequence[CellIndex], kept: Sequence[int] | None, mistake: int | None = None
) -> Pattern:
    """`kept` are the shown terms of a sum that is too long. `mistake` counts among the task's."""
    expr, shown = task.target.expr, equation_of(task).operands
    stand_ins = task.stand_ins if mistake is None else task.mistakes[mistake][1]
    names: dict[tuple[Block, CellIndex], str] = {}

    def plain(block: Block, at: CellIndex) -> Term:
        if block in shown:
            return names.setdefault((block, at), str(len(names)))
        assert block.expr, f"{task.kind} does not show {block.name}"
        return unfold(block.expr, at, read)

    @cache
    def read(block: Block, at: CellIndex) -> Term:
        return unfold(stand_ins[block], at, plain) if block in stand_ins else plain(block, at)

    assert expr
    part = {fold: kept} if kept is not None and (fold := long_sum(expr)) else None
    terms = [unfold(expr, cell, read, part) for cell in cells]
    if part:
        terms = [["+", term, REST] for term in terms]
    return Pattern(terms, {name: cell for cell, name in names.items()})
