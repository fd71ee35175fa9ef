"""The chain from one weight of the first layer to the loss: each route as a row of factors."""

from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.choice import Choice
from excelnn.layout.draft import PageDraft, Text
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import PANEL, PLAIN, SMALL, STRONG, THEME, banner, colour
from excelnn.maths.blocks import Block, Call, Const, Expr, Fold, Ref, as_ref, operands, reindexed
from excelnn.maths.network import Network
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.live import ABS, IF, Live, join, live, readable

_MOST_ROUTES, _MOST_TERMS, _MOST_LINKS = 4, 1_000, 5


class Link(NamedTuple):
    factor: Expr  # how fast the next block rises with the one before; for each cell of the gradient
    to: Block


def _from_the_data(network: Network) -> Block:
    """The first weight's gradient, before an L2 term adds to it."""
    weight = network.weights[0]
    return next(stage.deltas[weight] for stage in network.stages if weight in stage.weights)


def links(network: Network) -> list[Link]:
    """As far as each cell feeds only one other. The last factor is the delta that stands for the rest."""
    gradient = _from_the_data(network).expr
    if isinstance(gradient, Fold) and gradient.terms > _MOST_TERMS:
        return []
    factor, delta = _split(gradient.body if isinstance(gradient, Fold) else gradient)
    if not (factor and delta):
        return []
    factors, passed = [factor], []
    while len(factors) < _MOST_LINKS - 1:
        expr, at = delta.block.expr, [np.where(delta.inside, along, -1) for along in delta.coordinates]
        if isinstance(expr, Fold) and expr.terms == 1:
            expr, at = expr.body, [*at, np.array(0)]
        factor, later = _split(expr)
        if not later or delta.block is network.scoring.delta:
            break
        if factor:
            factors.append(reindexed(factor, at))
            passed.append(delta.block.of)
        moved = reindexed(later, at)
        assert isinstance(moved, Ref)
        delta = moved
    ends = [block or network.output for block in (*passed, delta.block.of, network.data_loss)]
    return list(map(Link, [*factors, delta], ends))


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


def chain(book: LessonBook, draft: PageDraft) -> Box:
    network, page, names, words = book.network, draft.page, book.names, book.words
    weight, steps = network.weights[0], links(network)
    gradient = _from_the_data(network)
    spotlight, product = Spotlight(page, gradient), reduce(Expr.__mul__, (link.factor for link in steps))
    fold = Fold("SUM", product) if isinstance(gradient.expr, Fold) else None
    routes = min(fold.terms, _MOST_ROUTES) if fold else 1
    each = (draft.columns - 1) // (len(steps) + 1) - 1
    lead = (each + 1) * len(steps)
    number = STRONG.but(size=17, align="center", wrap=False, shrink=True)

    @cache
    def found() -> tuple[Live, list[list[Live]], list[tuple[Live, ...]]]:
        """How many routes are open, and the factors of the first few."""
        count, terms = spotlight.counting_terms(fold, routes) if fold else (live(1), [])
        places: list[tuple[Live, ...]] = [(term,) for term in terms] or [()]
        return (
            count,
            [[page.work(spotlight.value(link.factor, place)) for link in steps] for place in places],
            places,
        )

    @cache
    def total(route: int) -> Live:
        count, factors, _ = found()
        return page.work(IF(count > route, reduce(Live.__mul__, factors[route]), 0))

    def shown(route: int, column: int, sign: str = "") -> Live:
        count, factors, _ = found()
        return IF(count > route, sign or readable([*factors[route], total(route)][column], 3), "")

    def heading(link: Link, before: Block) -> Box:
        source = next(iter(operands(link.factor)), None)
        question = words("chain.link", this=names.plain(before), that=names.plain(link.to))
        return above(
            draft.cell(question, PANEL.but(size=11, align="center"), [68], each),
            draft.cell(
                names.caption(source) if source else "",
                banner(source.role if source else "forward", 11),
                [40],
                each,
            ),
        )

    def row(route: int) -> Box:
        signs = [*"×" * (len(steps) - 1), "="]
        cells = [
            box
            for at, sign in enumerate(signs)
            for box in (
                draft.cell(partial(shown, route, at), number, [32], each),
                draft.cell(partial(shown, route, at, sign), number.but(colour=THEME.quiet), [32], 1),
            )
        ]
        result = draft.cell(partial(shown, route, -1), number.but(colour=colour("delta")), [32], each)
        label = draft.cell(
            partial(through, route), SMALL.but(size=10, align="left", valign="bottom"), [20], lead
        )
        return above(label if fold else space(), beside(*cells, result))

    def through(route: int) -> Live:
        assert isinstance(gradient.expr, Fold)
        count, _, places = found()
        first = _split(gradient.expr.body)[1]
        assert first
        at = [spotlight.choice.follow(along, *places[route]) for along in first.coordinates]
        cell = join(names.caption(steps[0].to), " (", Choice(page, first.block, live(0), at).name, ")")
        return IF(count > route, book.say("chain.route", cell=cell), "")

    def added_up() -> Live:
        count, whole = found()[0], reduce(Live.__add__, map(total, range(routes)))
        return IF(count > routes, "…", readable(page.work(whole), 3))

    def counted() -> Live:
        count = found()[0]
        texts: list[Live | str] = [
            words("chain.one"),
            book.say("chain.many", count=count),
            book.say("chain.more", count=count),
        ]
        return IF(
            count < 1, words("chain.none"), IF(count < 2, texts[0], IF(count > routes, texts[2], texts[1]))
        )

    def rule() -> Live:
        given = page.work(page.cell(gradient, *spotlight.choice.at))
        whole = reduce(Live.__add__, map(total, range(routes)))
        return join(readable(given, 3), IF(ABS(given - whole) < 1e-9, " ✓", ""))

    def summary(text: Text, result: Text) -> Box:
        label = draft.cell(text, PLAIN.but(size=12, align="right"), [32], lead)
        return beside(label, draft.cell(result, number.but(fill=THEME.panel), [32], each))

    befores = [weight, *(link.to for link in steps)]
    end = above(
        draft.cell(
            words("chain.link", this=names.plain(weight), that=names.plain(network.data_loss)),
            PANEL.but(size=11, align="center", bold=True),
            [68],
            each,
        ),
        draft.cell(words("chain.product"), banner("delta", 11), [32], each),
    )
    table = above(beside(*map(heading, steps, befores), end, gap=1), *map(row, range(routes)))
    return above(
        spotlight.chooser(draft),
        space([12]),
        table,
        summary(counted, added_up),
        summary(words("chain.rule"), rule),
        centred=True,
    )
