"""The forward pass, a page for each layer that does arithmetic."""

from collections.abc import Sequence

from excelnn.layout.boxes import Box, above, beside, shifted
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import spotlight
from excelnn.maths.blocks import Block
from excelnn.maths.layers import Conv2D, Dense, Weighted
from excelnn.maths.network import Stage
from excelnn.maths.parts import Parts
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.verdict import softmax_line, verdict

Items = list[Box | str]
_LONG_LIST = 16
_FEW_PRODUCTS = 24  # few enough to show each input's contribution


def is_plain(stage: Stage) -> bool:
    """Such a layer shares the page of its neighbour."""
    return stage.layer.type in ("flatten", "activation")


def layers(book: LessonBook, stages: Sequence[Stage], draft: PageDraft, *, with_verdict: bool = False) -> Box:
    """The first stage, and the plain ones that follow it."""
    head, *rest = stages
    parts = head.parts
    extras: Items = []
    if isinstance(head.layer, Dense):
        items = _dense(book, draft, parts)
    elif isinstance(head.layer, Conv2D):
        items = _convolution(book, draft, parts)
    else:
        lane = parts.input.shape[0] if len(parts["z"].shape) == 3 else 0
        items = [
            Figure(draft, parts.input).named(),
            "→",
            Figure(draft, parts["z"]).arranged(panel_rows=lane).named(),
            *_activated(draft, parts),
        ]
        for part in ("winner", "won") if "winner" in parts else ():
            extras += ["", Figure(draft, parts[part]).arranged(panel_rows=lane).box()]
    for stage in rest:
        items += ["→", Figure(draft, stage.parts["z"]).named(), *_activated(draft, stage.parts)]

    sections = [draft.line(*items, *extras)]
    if book.trains and isinstance(head.layer, Weighted):
        sections.append(_starting_weights(book, draft, parts))
    last = book.network.stages[-1]
    sections += [
        softmax_line(book, draft, each.parts) for each in stages if "power" in each.parts and each is not last
    ]
    if with_verdict:
        # Under a long table of weights, nobody would find the answer.
        sections.insert(0 if parts.input.size > _LONG_LIST else len(sections), verdict(book, draft))
    body = draft.flow(*sections)
    return body if is_plain(head) else above(spotlight(draft, parts["z"]), body, gap=10, centred=True)


def _activated(draft: PageDraft, parts: Parts, lane: int = 0) -> Items:
    return ["→", Figure(draft, parts["a"]).arranged(panel_rows=lane).box()] if "slope" in parts else []


def _lane(parts: Parts) -> int:
    return max(parts["z"].shape[0], parts["kernel"].shape[0])


def _convolution(book: LessonBook, draft: PageDraft, parts: Parts) -> Items:
    lane = _lane(parts)
    items: Items = [Figure(draft, parts.blocks.get("padded", parts.input)).box()]
    for sign, weight in zip("⊛+", parts.weights, strict=False):
        items += [sign, book.weight(draft, weight).arranged(panel_rows=lane).box()]
    return [
        *items,
        "=",
        Figure(draft, parts["z"]).arranged(panel_rows=lane).box(),
        *_activated(draft, parts, lane),
    ]


def crossing(left: Box, matrix: Box, under: Sequence[tuple[Figure, str]], over: Figure | None = None) -> Box:
    """A table with lists that run across it, so that each number stands in line with its own column."""
    strips = [*([(over, "")] if over else []), *under]
    lead = max([left.width, *(figure.strip(0, sign).width - figure.block.size for figure, sign in strips)])
    boxes = [figure.strip(lead, sign) for figure, sign in strips]
    boxes.insert(bool(over), beside(shifted(left, lead - left.width), matrix))
    return above(*boxes)


def with_names(draft: PageDraft, column: Block, matrix: Box, sign: str) -> Box:
    """A list to the left of a table whose rows it matches."""
    figure = Figure(draft, column).box(rows=draft.names.entries(column), heads=())
    return beside(figure, draft.operator(sign, matrix))


def _dense(book: LessonBook, draft: PageDraft, parts: Parts) -> Items:
    units, kernel = draft.names.entries(parts["z"]), parts["kernel"]
    matrix = book.weight(draft, kernel).box(heads=units)
    left = with_names(draft, parts.input, matrix, "×")
    if kernel.size <= _FEW_PRODUCTS and "power" not in parts:
        left = beside(left, matrix, draft.operator("=", matrix))
        places, short = Figure(draft, parts["z"]).precision
        matrix = Figure(draft, parts["products"]).styled(decimals=None if short else places).box(heads=units)
    strips = [(book.weight(draft, parts["bias"]), "+")] if "bias" in parts else []
    strips += [(Figure(draft, parts["z"]), "=")] + (
        [(Figure(draft, parts["a"]), "→")] if "slope" in parts else []
    )
    return [crossing(left, matrix, strips)]


def _starting_weights(book: LessonBook, draft: PageDraft, parts: Parts) -> Box:
    kernel, *bias = (book.starting_weight(draft, weight) for weight in parts.weights)
    if len(kernel.block.shape) == 4:
        return draft.flow(*(figure.arranged(panel_rows=_lane(parts)).box() for figure in (kernel, *bias)))
    matrix = kernel.box(heads=draft.names.entries(parts["z"]))
    return above(
        matrix,
        *(
            above(
                each.arranged(across=True).cells(),
                draft.caption("typed", each.caption or "", matrix.width, [draft.cell_height]),
                centred=True,
            )
            for each in bias
        ),
        centred=True,
    )
