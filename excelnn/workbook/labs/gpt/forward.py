"""One sentence's way through the block, a part to a sheet."""

from functools import partial

from excelnn.layout.boxes import Box, above, beside, shifted, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure
from excelnn.layout.theme import PANEL, STRONG, THEME, colour, marked
from excelnn.maths.blocks import Block
from excelnn.maths.layers.layer_norm import norm_parts
from excelnn.maths.stage import Stage
from excelnn.workbook.labs.gpt.tour import HEAD, Tour, heads, tabled
from excelnn.workbook.pages.board.marks import with_right_words, with_used_rows
from excelnn.xlsx.live import Live, readable

_ARROW = STRONG.but(size=12, align="center", colour=THEME.quiet, shrink=True)


def words(tour: Tour, draft: PageDraft) -> Box:
    """The rows that the sentence uses are outlined in the table."""
    stage = tour.parts.words
    known = with_used_rows(tour.figure(draft, next(iter(stage.weights))))
    return draft.line(tabled(known, named=True), "→", tour.table(draft, stage.output, named=True))


def _added(tour: Tour, draft: PageDraft, stage: Stage, added: Box) -> Box:
    first, total = (
        tour.table(draft, block, named=block is stage.input) for block in (stage.input, stage.output)
    )
    return tour.lit(draft, stage.output, draft.line(first, "+", added, "=", total))


def positions(tour: Tour, draft: PageDraft) -> Box:
    (table,) = tour.parts.positions.weights
    return _added(tour, draft, tour.parts.positions, tour.table(draft, table, named=True))


def _shortcut(tour: Tour, draft: PageDraft, stage: Stage, way: str) -> Box:
    """Under the sum, what each of its terms came by."""
    first, last = stage.held[0], stage.held[-1]

    def came(block: Block, text: str) -> Box:
        figure = tour.figure(draft, block).styled(scale=stage.output)
        note = draft.cell(text, PANEL.but(size=12, align="center"), [62], figure.cells().width)
        box = tabled(figure, named=block is first.input)
        return above(box, space([8]), shifted(note, box.width - note.width))

    kept, made = (
        came(first.input, draft.words("gpt.by_shortcut")),
        came(last.output, draft.words(f"gpt.{way}")),
    )
    return tour.lit(
        draft,
        stage.output,
        draft.line(kept, "+", made, "=", came(stage.output, draft.words("gpt.goes_on"))),
    )


def first_shortcut(tour: Tour, draft: PageDraft) -> Box:
    return _shortcut(tour, draft, tour.parts.first_shortcut, "by_attention")


def second_shortcut(tour: Tour, draft: PageDraft) -> Box:
    return _shortcut(tour, draft, tour.parts.second_shortcut, "by_hidden")


def _strip(
    tour: Tour, draft: PageDraft, block: Block, sign: str, lead: int, scale: Block | None = None
) -> Box:
    """A weight for each column of the table that it stands under."""
    label = draft.cell(
        f"{sign} {marked(block.role, tour.name(block))}",
        HEAD.but(align="right", valign="center", bold=True, colour=colour(block.role)),
        [draft.cell_height],
        lead,
    )
    return beside(label, tour.figure(draft, block).styled(scale=scale).arranged(across=True).cells())


def norm(tour: Tour, draft: PageDraft) -> Box:
    stage, table = tour.parts.first_norm, partial(tour.table, draft)
    mean, centred, spread, normal = norm_parts(stage)
    first = draft.line(
        table(stage.input, named=True), "−", table(mean), "=", table(centred), "→", table(spread)
    )
    second = draft.line(table(centred, named=True), "÷", table(spread), "=", table(normal))
    lead = second.width - normal.shape[-1]
    strips = [
        _strip(tour, draft, weight, sign, lead) for weight, sign in zip(stage.weights, "×+", strict=True)
    ]
    return tour.lit(
        draft, spread, first, draft.line(above(second, space([4]), *strips), "→", table(stage.output))
    )


def looking(tour: Tour, draft: PageDraft) -> Box:
    stage, table = tour.parts.attention, partial(tour.table, draft)
    own = tour.parts.in_attention
    query, key, value, share, mix = own.query, own.key, own.value, own.share, own.mix
    first = draft.line(
        table(stage.input, named=True), "→", table(query), "", table(key), "→", table(own.score)
    )
    second = draft.line(
        tabled(tour.figure(draft, share), named=True),
        "×",
        table(value),
        "=",
        table(mix),
        "→",
        table(stage.output),
    )
    return tour.lit(draft, mix, first, second)


def _product(tour: Tour, draft: PageDraft, stage: Stage, before: Stage | None = None) -> Box:
    """Each result stands where its row of inputs and its column of weights cross."""
    table, *added = stage.weights
    inputs, figure = tour.table(draft, stage.input, named=True), tour.figure(draft, table)
    results = [tour.table(draft, block) for block in dict.fromkeys([stage.result, stage.output])]
    rows, sign = figure.row_names(figure.rows), draft.across(26)
    lead = max(rows.width, draft.across(84))
    gap = space(width=max(lead - sign, 0) if before else 0)
    named = tabled(figure, named=True)
    top = above(
        shifted(named, lead - rows.width), *(_strip(tour, draft, each, "+", lead, table) for each in added)
    )
    corner = space(width=inputs.width + gap.width + sign - lead)
    if before:
        arrow = draft.cell(draft.words("gpt.normed"), _ARROW, [draft.cell_height], before.input.shape[-1])
        source = tour.table(draft, before.input, named=True)
        corner = above(source, shifted(arrow, source.width - arrow.width))
    bends: Items = ["→", results[-1]] if stage is tour.parts.widening else []
    return tour.lit(
        draft,
        stage.result,
        beside(corner, top),
        draft.line(beside(inputs, gap), "→", results[0], *bends),
    )


def widening(tour: Tour, draft: PageDraft) -> Box:
    return _product(tour, draft, tour.parts.widening, tour.parts.second_norm)


def narrowing(tour: Tour, draft: PageDraft) -> Box:
    return _product(tour, draft, tour.parts.narrowing)


def scores(tour: Tour, draft: PageDraft) -> Box:
    return _product(tour, draft, tour.parts.scoring, *tour.parts.last_norms)


def next_word(tour: Tour, draft: PageDraft) -> Box:
    book, network, page = tour.book, tour.book.network, draft.page
    positions, each = range(network.sample.size), network.scoring.by_position
    assert each

    def wanted(at: int) -> Live:
        return book.vocabulary.word(page.cell(network.answer, at))

    chances = with_right_words(tour.figure(draft, network.output))
    width, style = draft.across(100), STRONG.but(size=13, align="center", shrink=True)
    right = above(
        draft.caption("input", draft.words("gpt.right_word"), width),
        space(heads(chances).heights),
        *(draft.cell(partial(wanted, at), style, [draft.cell_height], width) for at in positions),
    )
    losses = tabled(Figure(draft, each, draft.words("gpt.position_loss")).styled(decimals=2))
    mean = draft.cell(
        lambda: book.say("gpt.loss", loss=readable(page.cell(network.data_loss), 2)),
        PANEL.but(size=14, bold=True, align="center"),
        [34],
        draft.columns,
    )
    given = tour.table(draft, tour.parts.scoring.result, named=True)
    arrow = draft.cell(draft.words("gpt.softmax"), _ARROW, [24], given.width)
    lower = draft.line(tabled(chances, named=True), "", right, "→", losses)
    return above(above(given, arrow, lower), mean, gap=10, centred=True)
