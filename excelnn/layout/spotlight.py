"""The spotlight: choose a cell, see the cells that feed it, and read its sum with today's numbers.

It is the third reader of an expression, so it works for any block.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excelnn.layout.boxes import Box, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import decimals
from excelnn.layout.names import LISTING
from excelnn.layout.page import Page
from excelnn.layout.shading import CHOSEN, FEEDS
from excelnn.layout.theme import PANEL, STRONG, THEME
from excelnn.maths.blocks import Block, Call, Const, Expr, Floats, Fold, Ints, Ref, leaves
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import ABS, AND, IF, INDEX, PRECEDENCE, Live, clamped, function, join, live, rounded

_TERMS = 18  # written out; the rest are dots
_ROWS_IN_VIEW = 10
_SIGNS = {"*": "×", "/": " ÷ ", "-": " − "}


def spotlight(draft: PageDraft, block: Block, title: str = "") -> Box:
    """A strip across the page. The block must be worked out on this page."""
    values, axes = draft.canvas.values[block], draft.names.axes(block)
    first_choice = _worth_seeing(block, values)
    choices: list[Live | int] = [0] * len(block.shape)

    def choose(axis: int, cell: Live) -> None:
        choices[axis] = draft.page.work(clamped(cell, 1, block.shape[axis]) - 1)

    title = f"{draft.words('spotlight.title')} {title}".strip()
    label = STRONG.but(size=13, fill=THEME.spotlight, align="center")
    word = PANEL.but(size=12, align="center", wrap=False, shrink=True)
    heights = (52,)
    boxes = [draft.cell(title, label, heights, min(draft.fitting(title, label, 2), draft.across(160)))]
    for axis in (axis for axis in LISTING[len(block.shape)] if block.shape[axis] > 1):
        allowed = counting_to(block.shape[axis])
        boxes.append(draft.cell(axes[axis], word, heights, draft.across(50)))
        boxes.append(
            draft.entry(first_choice[axis] + 1, allowed, partial(choose, axis), pixels=50, heights=heights)
        )
    controls = beside(*boxes)
    terms = max(leaf.index.shape[-1] if isinstance(leaf, Ref) else 1 for leaf in leaves(block.expr or block))
    style = PANEL.but(size=18 if terms <= 4 or len(block.shape) == 2 else 16 if terms <= 8 else 14)
    beam = _Beam(draft.page, block, choices)
    return beside(
        controls, draft.cell(beam.switch_on, style, heights, max(draft.columns - controls.width, 4))
    )


def _worth_seeing(block: Block, values: Floats) -> tuple[int, ...]:
    """The strongest cell among those that are on the screen without scrolling."""
    in_view = values[..., :2] if values.ndim >= 3 else values[:_ROWS_IN_VIEW]
    strength = in_view if block.role == "forward" else np.abs(in_view)
    return tuple(map(int, np.unravel_index(strength.round(9).argmax(), in_view.shape)))


@dataclass
class _Beam:
    page: Page
    block: Block
    choices: list[Live | int]  # the chosen cell, from 0

    def switch_on(self) -> Live:
        """Light the cells, and return the arithmetic."""
        assert self.block.expr
        canvas = self.page.canvas
        expr = self.block.expr
        # In a sum of terms, every reference has one more axis than the block.
        self.folded = any(isinstance(each, Fold) for each in (expr, *getattr(expr, "arguments", ())))
        self.home = canvas.homes[self.block]
        self.places = decimals(canvas.values[self.block], canvas.late[self.block], least=3)
        self.page.shown[self.home].lights.insert(
            0, (self._inside(self.home, self.choices, self.choices), CHOSEN)
        )
        for leaf in leaves(self.block.expr):
            self._light(leaf)
        return join(
            self._spell(self.block.expr), " = ", self._number(self.home.cell(*self.choices), brackets=False)
        )

    def _area(self, leaf: Block | Ref) -> Area:
        return self.page.area(leaf.block if isinstance(leaf, Ref) else leaf, self.home)

    def _follow(self, table: NDArray[Any]) -> Any:
        """The entry of `table`, which has one for each cell of the block, at the chosen cell."""
        table = table.reshape((1,) * (len(self.choices) - table.ndim) + table.shape)
        varying = [axis for axis in range(table.ndim) if np.diff(table, axis=axis).any()]
        table = table[tuple(slice(None) if axis in varying else 0 for axis in range(table.ndim))]
        if not varying:
            return table.item()
        if len(varying) == 1 and len(set(np.diff(table))) == 1:
            return self.choices[varying[0]] * (table[1] - table[0]).item() + table[0].item()
        place: Live | int = 0
        for axis, size in zip(varying, table.shape, strict=True):
            place = place * size + self.choices[axis]
        return self.page.work(INDEX(self.page.work_list(table.ravel().tolist()).all, live(place + 1)))

    def _coordinates(self, leaf: Block | Ref, pick: Callable[[Ints, int], Ints]) -> list[Live | int]:
        """Where the chosen cell reads a leaf. `pick` takes the axis of the terms away."""
        if isinstance(leaf, Block):
            own = self.choices[len(self.choices) - len(leaf.shape) :]
            return [choice if size > 1 else 0 for choice, size in zip(own, leaf.shape, strict=True)]
        axes = zip(leaf.coordinates, leaf.block.shape, strict=True)
        return [
            self._follow(pick(np.atleast_1d(along), size) if self.folded else along) for along, size in axes
        ]

    def _light(self, leaf: Block | Ref) -> None:
        area = self._area(leaf)
        if area in self.page.shown:
            # At a picture's edge, some of a kernel's cells meet nothing.
            expr = self.block.expr
            whole = isinstance(leaf, Ref) and leaf.inside.all()
            met = expr.present if isinstance(expr, Fold) and whole else np.array(True)
            low = self._coordinates(
                leaf, lambda along, size: np.where(met & (along >= 0), along, size).min(-1)
            )
            high = self._coordinates(leaf, lambda along, size: np.where(met, along, -1).max(-1))
            self.page.shown[area].lights.append((self._inside(area, low, high), FEEDS))

    @staticmethod
    def _inside(area: Area, low: list[Live | int], high: list[Live | int]) -> Live:
        here = area.grid.coordinates(function("ROW", 0) - area.top, function("COLUMN", 0) - area.left)
        bounds = zip(here, low, high, area.grid.shape, strict=True)
        return AND(
            *(test for at, first, last, size in bounds for test in (at >= first, at <= last, at < size))
        )

    def _number(self, cell: Live, *, brackets: bool = True) -> Live:
        value = self.page.work(rounded(cell, self.places))
        negative = join("(−", -value, ")") if brackets else join("−", -value)
        return IF(value < 0, negative, join(ABS(value)))

    def _spell(self, expr: Expr, term: int = 0) -> Live:
        match expr:
            case Const():
                return self._constant(expr, term)
            case Block() | Ref():
                at = self._coordinates(
                    expr, lambda along, size: along[..., term % along.shape[-1]].clip(0, size - 1)
                )
                text = self._number(self._area(expr).cell(*at))
                is_bias = isinstance(expr, Block) and expr.part == "bias"
                return join(self.page.canvas.words("spotlight.bias"), " ", text) if is_bias else text
            case Fold():
                return self._spell_fold(expr)
            case Call("IF", (Call("=", (winner, Const() as place)), prize, _)):
                details = {"winner": self._spell(winner, term), "place": self._spell(place, term)}
                say = self.page.canvas.say
                won = say("spotlight.won", delta=self._spell(prize, term), place=details["place"])
                return IF(details["winner"].equals(details["place"]), won, say("spotlight.lost", **details))
            case Call(sign, (left, right)) if sign in PRECEDENCE:
                tighter = PRECEDENCE[sign]
                sides = self._bracketed(left, term, tighter), self._bracketed(right, term, tighter + 1)
                return join(sides[0], _SIGNS.get(sign, f" {sign} "), sides[1])
        assert isinstance(expr, Call)
        listed = [piece for each in expr.arguments for piece in (" ; ", self._spell(each, term))]
        return join("−" if expr.name == "NEG" else expr.name, "(", *listed[1:], ")")

    def _bracketed(self, expr: Expr, term: int, needs: int) -> Live:
        sign = expr.name if isinstance(expr, Call) else "+" if isinstance(expr, Fold) else ""
        text = self._spell(expr, term)
        return join("(", text, ")") if PRECEDENCE.get(sign, needs) < needs else text

    def _constant(self, const: Const, term: int) -> Live:
        values = const.values
        if self.folded and values.ndim:
            values = values[..., term % values.shape[-1]]
        return join(self._follow(values.round(self.places)))

    def _spell_fold(self, fold: Fold) -> Live:
        separator = " + " if fold.name == "SUM" else " ; "
        terms = []
        for term in range(min(fold.terms, _TERMS)):
            text = join(separator, self._spell(fold.body, term))
            there = self._follow(
                np.atleast_1d(fold.present)[..., term % np.atleast_1d(fold.present).shape[-1]] * 1
            )
            terms.append(self.page.work(IF(live(there).equals(1), text, "") if there != 1 else text))
        listed = self.page.work(join(*terms, separator + "…" if fold.terms > _TERMS else ""))
        text = IF(
            listed.equals(""),
            "0",
            function("MID", listed.value[len(separator) :], listed, len(separator) + 1, 2000),
        )
        return (
            text if fold.name == "SUM" else self.page.canvas.say(f"spotlight.{fold.name.lower()}", terms=text)
        )
