"""The spotlight: choose a cell, see the cells that feed it, and read its sum with today's numbers.

It reads the block's expression, so it works for any block.
"""

import math
from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.choice import CANDIDATES, Choice, Coordinate, strength
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import SIGNS
from excelnn.layout.examples import example
from excelnn.layout.figures import decimals, number_format
from excelnn.layout.lighting import on_cell, within
from excelnn.layout.page import Page
from excelnn.layout.sentence import words_along
from excelnn.layout.shading import CHOSEN, FEEDS, numbered
from excelnn.layout.theme import PANEL, colour
from excelnn.maths.blocks import Block, Call, Const, Expr, Fold, Ref, as_ref, factors, nodes, readings
from excelnn.maths.evaluate import apply
from excelnn.xlsx.allowed import counting_to
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import (
    ABS,
    AND,
    IF,
    INT,
    MATCH,
    MAX,
    PRECEDENCE,
    PRODUCT,
    SUM,
    Live,
    binary,
    function,
    join,
    live,
    readable,
    separated,
)
from excelnn.xlsx.style import Accent

_ALL_LISTED, _MOST_LISTED = 4, 9  # terms of a sum: so few that even 0s are written out, and the most that are
_MOST_COUNTED = 1_024
_MOST_SINGLY = 16  # terms that are lit one by one
MARKS = "①②③④"
_MARKED_WIDTH = 40  # pixels of a cell that has room for one

WhichTerm = tuple[Coordinate, ...]  # within a fold, which of its terms; else nothing


class Spotlight:
    """The block must be shown on the page."""

    def __init__(self, page: Page, block: Block, *when: Live, start: int = 0) -> None:
        """It lights cells only `when` these hold. With a cell to `start` on, it seeks no example."""
        self.page, self.block, self._when, self._start = page, block, when, start
        self._typed: Callable[[], Live] = lambda: live(0)
        self._written = [block.expr or block]  # all that its sum may spell out
        self._listed = cache(self._terms_to_list)

    def panel(self, draft: PageDraft) -> Box:
        """As most sheets have it: the chooser, and the sum under it."""
        return above(self.chooser(draft), self.sum(draft))

    def chooser(self, draft: PageDraft, more: Box | None = None) -> Box:
        """With `more` controls beside it, the cell is named elsewhere."""
        if self.block.size == 1:
            return more or space()
        allowed = counting_to(self.block.size, min(self._start, 1))
        control, self._typed = draft.chooser(self._start, allowed, [draft.label_row + 6], 200)
        text = draft.words("spotlight.automatic") if more else self._which
        return draft.control_row(draft.words("spotlight.title"), control, text, more)

    def sum(self, draft: PageDraft, title: str = "") -> Box:
        folds = [node for expr in self._written for node in nodes(expr) if isinstance(node, Fold)]
        terms = max((fold.terms for fold in folds), default=1)
        names_words = any(words_along(self.page, fold) for fold in folds)
        heights = [30 if terms <= _ALL_LISTED else draft.two_lines + 10]
        style = PANEL.but(size=14 if terms <= _ALL_LISTED and not names_words else 12)
        named = style.but(size=12, bold=True, colour=colour(self.block.role))
        label = draft.cell(title, named, heights, draft.fitting(title, named)) if title else space()
        switch_on = partial(self._switch_on, marks=draft.cell_width >= _MARKED_WIDTH)
        return beside(label, draft.cell(switch_on, style, heights, draft.columns - label.width))

    def outline(self, area: Area, look: Accent = CHOSEN) -> None:
        """The chosen cell, in a figure of the same shape."""
        lights = self.page.shown[area].lights
        self.page.canvas.later(
            lambda: lights.insert(0, (on_cell(self.page, area, self.choice.at, *self._when), look))
        )

    @cached_property
    def choice(self) -> Choice:
        block, stage = self.block, self.page.canvas.names.network.stage_of(self.block)
        if block.size == 1:
            return Choice.numbered(self.page, block, live(1))
        if self._start:
            return Choice.numbered(self.page, block, self._typed())
        clear = stage and stage.layer.clear_cells(stage, block)
        merit = strength(block) * (clear + 0.01) if clear and block.size <= CANDIDATES else strength(block)
        typed, merit = self._typed(), self.page.canvas.names.network.without_padding(block, merit)
        return Choice.numbered(self.page, block, IF(typed > 0, typed, example(self.page, block, merit)))

    def _which(self) -> Live:
        return IF(
            self._typed() > 0,
            self.choice.name,
            self.page.canvas.say("spotlight.example", cell=self.choice.name),
        )

    @cached_property
    def _home(self) -> Area:
        """Where the page works the block out; else its copy here, if an earlier sheet has done that."""
        # It has no home yet if the lesson leaves out the sheet that works it out.
        home = self.page.canvas.homes.get(self.block)
        return home if home and home in self.page.shown else self.page.area(self.block)

    @cached_property
    def _result_decimals(self) -> int:
        return self.page.canvas.places(decimals(self.page.canvas.numbers(self.block), least=3))

    @cached_property
    def _decimals(self) -> Live | int:
        usual = self._result_decimals
        if not (isinstance(self.block.expr, Call) and self.block.expr.name == "-"):
            return usual
        # Enough to tell two close numbers apart, or 0.9999985 − 1 would read 1 − 1.
        size = MAX(ABS(self._home.cell(*self.choice.at)), 1e-9)
        needs = -INT(function("LOG10", math.log10(size.value * 1.0051), size * 1.0051))
        return self.page.work(IF(size > 1e-9, MAX(usual, needs), usual))

    def _switch_on(self, *, marks: bool) -> Live:
        """Light the cells, and return the arithmetic with its result."""
        arithmetic, result = self._arithmetic(marks=marks), self.page.work(self._home.cell(*self.choice.at))
        return join(arithmetic, " = ", readable(result, self._result_decimals))

    def _arithmetic(self, *, marks: bool) -> Live:
        expr = self.block.expr
        assert expr
        self.outline(self._home)
        for leaf, fold in readings(expr):
            if (area := self._area(ref := as_ref(leaf))) in self.page.shown:
                for low, high in self._rectangles(ref, fold):
                    self.page.shown[area].lights.append(
                        (within(self.page, area, low, high, *self._when), FEEDS)
                    )
        if marks and isinstance(expr, Fold) and self._delta_in(expr) and expr.terms <= _MOST_SINGLY:
            self._number_the_pairs(expr)
        return self._spell(expr)

    def _delta_in(self, fold: Fold) -> Ref | None:
        """If the fold lays one picture on another, on the way back: the one of them that holds deltas."""
        pair = factors(fold)
        slides = len(pair) == 2 and fold.terms > 1 and all(ref.block.is_picture for ref in pair)
        return next((ref for ref in pair if ref.block.role == "delta"), None) if slides else None

    def _number_the_pairs(self, fold: Fold) -> None:
        """The same mark in two cells that are multiplied."""
        weights = next((ref.block for ref in factors(fold) if ref.block.role == "weight"), None)
        spans: list[tuple[Coordinate, Coordinate, list[Live]]]  # a first and a last term, and when to mark
        if not weights:
            count, terms = self._listed(fold)
            spans = [(term, term, [count > at]) for at, term in enumerate(terms)]
        elif (stops := math.prod(weights.shape[:2])) <= len(MARKS):  # a stop has its mark in every filter
            spans = [(stop, fold.terms - stops + stop, []) for stop in range(stops)]
        else:
            return
        for ref in factors(fold):
            shown = self.page.shown[area := self._area(ref)]
            digits = number_format(shown.decimals or 2) if ref.block.role != "input" else '" "General'
            for mark, (first, last, when) in zip(MARKS, spans, strict=False):
                low, high = (
                    [self.choice.follow(along, term) for along in ref.coordinates] for term in (first, last)
                )
                shown.lights.insert(0, (within(self.page, area, low, high, *when), numbered(mark, digits)))

    def _area(self, ref: Ref) -> Area:
        return self.page.area(ref.block, self._home)

    def _rectangles(self, ref: Ref, fold: Fold | None) -> list[tuple[list[Coordinate], list[Coordinate]]]:
        """The first and last corner of each rectangle of cells that the chosen one reads."""
        follow = self.choice.follow
        if not fold:
            return [([follow(along) for along in ref.coordinates],) * 2]
        if fold.terms <= _MOST_SINGLY and not _reads_rectangles(ref, fold, self.block):
            nowhere = [np.where(fold.present, along, -1) for along in ref.coordinates]
            return [([follow(along, term) for along in nowhere],) * 2 for term in range(fold.terms)]
        # A window may hang over its block's edge; only where its partner does, some cells meet nothing.
        met = fold.present if ref.inside.all() else np.array(True)
        along = [
            (np.atleast_1d(each), size) for each, size in zip(ref.coordinates, ref.block.shape, strict=True)
        ]
        low = [follow(np.where(met & (each >= 0), each, size).min(-1)) for each, size in along]
        return [(low, [follow(np.where(met, each, -1).max(-1)) for each, _ in along])]

    def value(self, expr: Expr, term: WhichTerm) -> Live:
        """Of an expression that holds no fold."""
        follow = self.choice.follow
        match expr:
            case Const():
                return live(follow(expr.values, *term))
            case Block() | Ref():
                ref = as_ref(expr)
                cell = self._area(ref).cell(*(follow(along, *term) for along in ref.nearest))
                return cell if term or ref.inside.all() else cell * follow(ref.inside * 1)
        assert isinstance(expr, Call)
        arguments = [self.value(each, term) for each in expr.arguments]
        if expr.name in PRECEDENCE:
            return binary(expr.name, *arguments)
        with np.errstate(all="ignore"):
            result = apply(expr.name, *(each.value for each in arguments))
        return -arguments[0] if expr.name == "NEG" else function(expr.name, result, *arguments)

    def _spell(self, expr: Expr, term: WhichTerm = (), needs: int = 0) -> Live:
        canvas = self.page.canvas
        match expr:
            case Const(values) if values.size == 1:
                return live(f"{round(values.item(), 11):g}".replace("-", "−", int(values.item() < 0)))
            case Const() | Block() | Ref():
                value = self.page.work(self.value(expr, term))
                text = self.page.work(readable(value, self._decimals))
                text = IF(function("LEFT", text.value[:1], text, 1).equals("−"), join("(", text, ")"), text)
                if isinstance(expr, Block) and expr.role == "weight":
                    return join(f"{canvas.names.plain(expr).lower()} ", text)
                return text
            case Fold("SUM" | "AVERAGE") if expr.terms == 1 and expr.present.all():
                return self._spell(expr.body, (0,), needs)
            case Fold("SUM"):
                return _bracketed(self._spell_terms(expr), needs > SUM)
            case Fold():
                return canvas.say(f"function.{expr.name.lower()}", of=self._spell_terms(expr))
            case Call("IF", (Call(sign, (left, right)) as test, *branches)):
                return IF(
                    self.value(test, term),
                    *(
                        canvas.say(
                            canvas.names.key(self.block, f"_{outcome}") or f"spotlight.{outcome}",
                            value=self._spell(branch, term),
                            test=join(self._spell(left, term), f" {SIGNS[sign]} ", self._spell(right, term)),
                        )
                        for outcome, branch in zip(("true", "false"), branches, strict=True)
                    ),
                )
            case Call(sign, (left, right)) if sign in PRECEDENCE:
                own = PRECEDENCE[sign]
                between = SIGNS[sign] if sign == "*" and term else f" {SIGNS[sign]} "
                text = join(self._spell(left, term, own), between, self._spell(right, term, own + 1))
                return _bracketed(text, own < needs)
        assert isinstance(expr, Call)
        tight = PRODUCT if expr.name == "NEG" else 0
        listed = separated(" ; ", (self._spell(each, term, tight) for each in expr.arguments))
        return _bracketed(
            canvas.say(f"function.{expr.name.lower()}", of=listed),
            needs > PRODUCT and expr.name == "NEG",
        )

    def counting_terms(self, fold: Fold, most: int, by: Expr | None) -> tuple[Live, list[Live]]:
        """For how many of the chosen cell's terms `by` is not 0, and the first of those. Without it, all."""
        page, present = self.page, np.atleast_1d(fold.present * 1)
        flags = [live(self.choice.follow(present, term)) for term in range(min(fold.terms, _MOST_COUNTED))]
        if by:
            # A delta may be truly tiny. On the way forward, that is rounding noise, on which programs differ.
            scale = 1e5 if self.block.role == "forward" else 1e200
            flags = [
                IF(ABS(self.value(by, (term,))) * scale > 1e-9, flag, 0) for term, flag in enumerate(flags)
            ]
        so_far = page.work_totals(flags)
        count = so_far.cell(len(flags) - 1)

        def find(place: int) -> Live:
            if len(flags) == 1:  # Gnumeric cannot MATCH in a single cell
                return live(0)
            return page.work(IF(count < place, 1, MATCH(place, so_far.all)) - 1)

        return count, [find(place + 1) for place in range(min(fold.terms, most))]

    def _terms_to_list(self, fold: Fold) -> tuple[Live, list[Live]]:
        """Of a kernel's gradient, all that have a delta: a blank pixel among them is worth seeing."""
        delta = self._delta_in(fold) if self.block.role == "gradient" else None
        return self.counting_terms(fold, _MOST_LISTED, (delta or fold.body) if _is_long(fold) else None)

    def _spell_terms(self, fold: Fold) -> Live:
        """In a long sum, the terms that are 0 are only counted."""
        page, say, present = self.page, self.page.canvas.say, np.atleast_1d(fold.present * 1)
        separator, (count, terms) = " + " if fold.name == "SUM" else " ; ", self._listed(fold)
        word = words_along(page, fold)

        def of_word(term: Live) -> list[Live | str]:
            return [" ‹", word(term), "›"] if word else []

        pieces = [
            page.work(
                IF(
                    count > at,
                    join(separator * (at > 0), self._spell(fold.body, (term,), SUM), *of_word(term)),
                    "" if at else "0",
                )
            )
            for at, term in enumerate(terms)
        ]
        more = join(separator, say("spotlight.more", count=count - _MOST_LISTED))
        pieces.append(
            join(separator, "…") if fold.terms > _MOST_COUNTED else IF(count > _MOST_LISTED, more, "")
        )
        if _is_long(fold) and fold.terms <= _MOST_COUNTED:
            zeros = page.work(
                self.choice.follow(np.broadcast_to(present, (*present.shape[:-1], fold.terms)).sum(-1))
                - count
            )
            pieces.append(
                IF(AND(zeros > 0, count > 0), join(separator, say("spotlight.zeros", count=zeros)), "")
            )
        return page.work(join(*pieces))


def _is_long(fold: Fold) -> bool:
    return fold.name == "SUM" and fold.terms > _ALL_LISTED


def _bracketed(text: Live, wanted: bool) -> Live:
    return join("(", text, ")") if wanted else text


def _reads_rectangles(ref: Ref, fold: Fold, block: Block) -> bool:
    *coordinates, present = (
        np.broadcast_to(each, (*block.shape, fold.terms)).reshape(-1, fold.terms)
        for each in (*ref.coordinates, fold.present)
    )
    spans = [
        np.where(present, each, -1).max(-1) - np.where(present, each, 1 << 30).min(-1) + 1
        for each in coordinates
    ]
    cells = np.sort(np.where(present, np.ravel_multi_index(coordinates, ref.block.shape, "clip"), -1))
    distinct = (np.diff(cells, prepend=-1) > 0).sum(-1)
    return bool(((np.prod(spans, 0) == distinct) | (distinct == 0)).all())
