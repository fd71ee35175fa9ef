"""The chain from one weight of the first layer to the loss: each route as a row of factors."""

from collections.abc import Sequence
from functools import cache, cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.choice import Choice
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.page import Page
from excelnn.layout.shading import highlight, look
from excelnn.layout.spotlight import Spotlight, WhichTerm
from excelnn.layout.theme import PANEL, PLAIN, SMALL, STRONG, THEME, banner, colour
from excelnn.maths.blocks import (
    Block,
    Call,
    Const,
    Expr,
    Fold,
    Ref,
    as_ref,
    call,
    factors,
    operands,
    reindexed,
)
from excelnn.maths.network import Network
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.grid import address
from excelnn.xlsx.live import ABS, IF, MIN, Live, factor, join, live, readable, separated

_MOST_ROUTES, _MOST_TERMS, _MOST_LINKS = 4, 1_000, 5
_MOST_OPENED = 2  # terms


class ChainLink(NamedTuple):
    factor: Expr  # how fast the next block rises with the one before; for each cell of the gradient
    to: Block


def _from_the_data(network: Network) -> Block:
    """The first weight's gradient, before an L2 term adds to it."""
    return network.weighted[0].deltas[network.weights[0]]


def links(network: Network) -> list[ChainLink]:
    """As far as each cell feeds only one other. The last factor is the delta that stands for the rest."""
    gradient = _from_the_data(network).expr
    if isinstance(gradient, Fold) and gradient.terms > _MOST_TERMS:
        return []
    first, delta = _split(gradient.body if isinstance(gradient, Fold) else gradient)
    if not (first and delta):
        return []
    found, passed = [first], []
    while len(found) < _MOST_LINKS - 1:
        expr, at = delta.block.expr, [np.where(delta.inside, along, -1) for along in delta.coordinates]
        if isinstance(expr, Fold) and expr.terms == 1:
            expr, at = expr.body, [*at, np.array(0)]
        slope, later = _split(expr)
        if not later or delta.block is network.scoring.delta:
            break
        if slope:
            found.append(reindexed(slope, at))
            passed.append(delta.block.of)
        moved = reindexed(later, at)
        assert isinstance(moved, Ref)
        delta = moved
    ends = [block or network.output for block in (*passed, delta.block.of, network.data_loss)]
    return list(map(ChainLink, [*found, delta], ends))


def _split(expr: Expr | None) -> tuple[Expr | None, Ref | None]:
    """A delta, and whatever it is multiplied by."""
    match expr:
        case Block() | Ref() if operands(expr)[0].role == "delta":
            return None, as_ref(expr)
        case Call("/", (Block() | Ref() as delta, Const() as count)):
            return Const(1 / count.values), as_ref(delta)
        case Call("*", (Block() | Ref() as left, Block() | Ref() as right)):
            first = as_ref(left)
            return (right, first) if first.block.of else (left, as_ref(right))
    return None, None


class _Routes:
    """The chosen weight's first few open routes, and after them one that is blocked."""

    def __init__(self, page: Page, gradient: Block, steps: Sequence[ChainLink]) -> None:
        self.page, self.steps, self.spotlight = page, steps, Spotlight(page, gradient)
        self._product = reduce(Expr.__mul__, (link.factor for link in steps))
        self.fold = Fold("SUM", self._product) if isinstance(gradient.expr, Fold) else None
        self.most = min(self.fold.terms, _MOST_ROUTES) if self.fold else 1
        self.rows = self.most + bool(self.fold and self.fold.terms > 1)
        self.factors, self.total = cache(self._factors), cache(self._total)

    @cached_property
    def _found(self) -> tuple[Live, Live, list[WhichTerm]]:
        """How many are open, how many rows are filled, and the term in each row."""
        if not (fold := self.fold):
            return live(1), live(1), [()]
        count, terms = self.spotlight.counting_terms(fold, self.most, self._product)
        if self.rows == self.most:
            return count, count, [(term,) for term in terms]
        # One that sets out, and is stopped on its way.
        stopped = call("IF", call(">", call("ABS", self._product) * 1e200, 1e-9), 0, self.steps[0].factor)
        blocked, (first,) = self.spotlight.counting_terms(fold, 1, stopped)
        filled = self.page.work(MIN(count, self.most) + MIN(blocked, 1))
        places = [self.page.work(IF(count > row, term, first)) for row, term in enumerate(terms)]
        return count, filled, [(term,) for term in (*places, first)]

    @property
    def count(self) -> Live:
        return self._found[0]

    def is_open(self, row: int) -> Live:
        return MIN(self.count, self.most) > row

    def if_filled(self, row: int, text: Live | str) -> Live:
        return IF(self._found[1] > row, text, "")

    def _factors(self, row: int) -> list[Live]:
        return [self.page.work(self.spotlight.value(link.factor, self._found[2][row])) for link in self.steps]

    def _total(self, row: int) -> Live:
        return self.page.work(IF(self.is_open(row), reduce(Live.__mul__, self.factors(row)), 0))

    @cached_property
    def whole(self) -> Live:
        return self.page.work(reduce(Live.__add__, map(self.total, range(self.most))))

    def passes(self, row: int, ref: Ref) -> Choice:
        """The cell of `ref` that the route goes through."""
        at = [self.spotlight.choice.follow(along.clip(0), *self._found[2][row]) for along in ref.coordinates]
        return Choice(self.page, ref.block, live(0), at)


def _short_sum(link: ChainLink) -> Fold | None:
    """The sum of products that the factor came from, if that is short."""
    fold = link.factor.block.expr if isinstance(link.factor, Ref) else None
    return fold if isinstance(fold, Fold) and fold.terms <= _MOST_OPENED and factors(fold)[1:] else None


def _opened(routes: _Routes, row: int) -> Live | None:
    last, fold = routes.steps[-1].factor, _short_sum(routes.steps[-1])
    if not (fold and isinstance(last, Ref)):
        return None
    page, follow = routes.page, routes.passes(row, last).follow

    def spelled(ref: Ref, term: int) -> Live:
        return factor(page.work(page.cell(ref.block, *(follow(along, term) for along in ref.coordinates))))

    products = (separated("×", (spelled(ref, term) for ref in factors(fold))) for term in range(fold.terms))
    return routes.if_filled(row, join(separated(" + ", products), " ="))


def chain(book: LessonBook, draft: PageDraft) -> Box:
    network, page, names, words = book.network, draft.page, book.names, book.words
    weight, steps, gradient = network.weights[0], links(network), _from_the_data(network)
    routes = _Routes(page, gradient, steps)
    each = (draft.columns + 1) // (len(steps) + 2) - 1
    # The last factor is the widest, to hold its own sum.
    widths = [*[each] * (len(steps) - 1), draft.columns - (each + 1) * len(steps), each]
    lead = draft.columns - each
    number = STRONG.but(size=16, align="center", shrink=True)
    small = SMALL.but(size=11, valign="bottom", shrink=True)

    def heading(before: Block, after: Block, name: str, role: str, width: int) -> Box:
        way = words("chain.link", this=names.plain(before), that=names.plain(after))
        style = PANEL.but(size=11, align="center")
        style = style if draft.fitting(way, style, 2) <= width else style.but(size=10)
        return above(
            draft.cell(way, style, [draft.two_lines + 8], width),
            draft.cell(name, banner(role, 11), [draft.two_lines + 8], width),
        )

    def shown(row: int, column: int) -> Live:
        return routes.if_filled(row, readable([*routes.factors(row), routes.total(row)][column], 3))

    def through(row: int) -> Live | None:
        first = _split(gradient.expr.body)[1] if isinstance(gradient.expr, Fold) else None
        if not first:
            return None
        cell = join(names.plain(steps[0].to), " (", routes.passes(row, first).name, ")")
        way = IF(routes.is_open(row), *(book.say(f"chain.{key}", cell=cell) for key in ("route", "blocked")))
        return routes.if_filled(row, way)

    def line(row: int) -> Box:
        def mark_the_zero(top: int, left: int) -> None:
            is_zero = Live(address(top, left), "").equals("0")
            highlight(page.sheet, address(top, left), [(is_zero, look(THEME.rule, framed=True))])

        cells = []
        for at, sign in enumerate([*"×" * (len(steps) - 1), "="]):
            cells.append(draft.cell(partial(shown, row, at), number, [28], widths[at], mark_the_zero))
            cells.append(
                draft.cell(partial(routes.if_filled, row, sign), number.but(colour=THEME.quiet), [28], 1)
            )
        result = draft.cell(partial(shown, row, -1), number.but(colour=colour("delta")), [28], each)
        label = draft.cell(partial(through, row), small.but(align="left"), [22], lead - widths[-2] - 1)
        opened = draft.cell(partial(_opened, routes, row), small, [22], widths[-2])
        return above(beside(label, opened), beside(*cells, result))

    def added_up() -> Live:
        return IF(routes.count > routes.most, "…", readable(routes.whole, 3))

    def counted() -> Live:
        count = routes.count
        several = IF(
            count > routes.most, *(book.say(f"chain.{key}", count=count) for key in ("more", "many"))
        )
        return IF(count < 1, words("chain.none"), IF(count < 2, words("chain.one"), several))

    def rule() -> Live:
        given = page.work(page.cell(gradient, *routes.spotlight.choice.at))
        return join(readable(given, 3), IF(ABS(given - routes.whole) < 1e-9, " ✓", ""))

    def summary(text: Text, result: Text) -> Box:
        label = draft.cell(text, PLAIN.but(size=12, align="right"), [32], lead)
        return beside(label, draft.cell(result, number.but(fill=THEME.panel), [32], each))

    heads = []
    for link, before, width in zip(steps, [weight, *(link.to for link in steps)], widths, strict=False):
        source = next(iter(operands(link.factor)), None)
        name, role = (names.caption(source), source.role) if source else ("", "forward")
        opened = "\n" + words("chain.opened") if link is steps[-1] and _short_sum(link) else ""
        heads.append(heading(before, link.to, name + opened, role, width))
    end = heading(weight, network.data_loss, words("chain.product"), "delta", each)
    return above(
        routes.spotlight.chooser(draft),
        space([12]),
        beside(*heads, end, gap=1),
        *map(line, range(routes.rows)),
        space([8]),
        summary(counted, added_up),
        summary(words("chain.rule"), rule),
    )
