"""Rules 1 and 2: the output's delta, and its way back from layer to layer."""

from collections.abc import Sequence
from functools import partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.contents import Copied
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import spotlight
from excelnn.layout.theme import PLAIN
from excelnn.maths.blocks import operands
from excelnn.maths.layers import Conv2D, Dense
from excelnn.maths.network import Network, Stage
from excelnn.maths.parts import Parts
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.forward import Items, crossing, is_plain
from excelnn.xlsx.live import IF, Live, rounded

_SPELLED_OUT = 4  # outputs, few enough for a sentence on each


def legs(stages: Sequence[Stage]) -> list[list[Stage]]:
    """The way back through these stages: each that does arithmetic, with the plain ones before it."""
    found: list[list[Stage]] = []
    for stage in reversed(stages):
        if found and is_plain(stage):
            found[-1].append(stage)
        else:
            found.append([stage])
    return found


def first_with_weights(network: Network) -> int:
    """Training needs deltas as far back as this stage, and no further."""
    return next(at for at, stage in enumerate(network.stages) if stage.parts.weights)


def rule_one(book: LessonBook, leg: Sequence[Stage], draft: PageDraft) -> Box:
    """Rule 1, and beside it the first leg of Rule 2, if there is one."""
    network, last = book.network, book.network.stages[-1].parts
    error = last.blocks.get("error", last["delta"])
    exact = network.model.loss == "cross_entropy" or (network.model.loss != "mse" and error.size == 1)
    items: Items = [Figure(draft, network.output).named(), "−", Figure(draft, network.target).box()]
    items += ["=" if exact else "→", Figure(draft, error).box()]
    lines = [draft.line(*items)]
    if "error" in last and "a" in last:
        lines.append(draft.line(Figure(draft, error).named(), *_through_activation(draft, last)))
    if error.size <= _SPELLED_OUT:
        width = max(lines[0].width, draft.across(480))
        readings = [
            draft.cell(partial(_reading, book, draft, at), PLAIN.but(size=15), draft.rows(52), width)
            for at in range(error.size)
        ]
        lines.append(above(*readings))
    first = draft.headed(book.words("rule.one"), above(*lines, gap=12))
    if not leg:
        return first
    return _lit(draft, leg, draft.flow(first, draft.headed(book.words("rule.two"), _leg(book, draft, leg))))


def _reading(book: LessonBook, draft: PageDraft, at: int) -> Live:
    """One output's error, in words."""
    output, target = (draft.page.cell(block, at) for block in (book.network.output, book.network.target))
    low, high, right = (
        book.say(f"rule.{key}", name=book.names.outputs[at], output=rounded(output, 3))
        for key in ("too_low", "too_high", "just_right")
    )
    return IF(output < target - 1e-9, low, IF(output > target + 1e-9, high, right))


def rule_two(book: LessonBook, leg: Sequence[Stage], draft: PageDraft) -> Box:
    return _lit(draft, leg, _leg(book, draft, leg))


def looked_at(book: LessonBook, draft: PageDraft) -> Box:
    """The rest of the way back, which training does not need: to the input itself."""
    network = book.network
    rest = legs(network.stages[: first_with_weights(network) + 1])
    slopes = network.stages[0].parts["back"]
    # The answer comes first; it is worked out below.
    pair = draft.line(
        Figure(draft, network.x).named(),
        "",
        Figure(
            draft,
            slopes,
            book.words("figure.looked_at"),
            Copied(book.at_home(slopes), values=draft.canvas.values[slopes]),
        ).named(),
    )
    working = above(*(_leg(book, draft, leg) for leg in rest), gap=14)
    return draft.flow(
        draft.headed(book.words("look.result"), pair), draft.headed(book.words("rule.two"), working)
    )


def _lit(draft: PageDraft, leg: Sequence[Stage], body: Box) -> Box:
    return (
        body
        if is_plain(leg[0])
        else above(spotlight(draft, leg[0].parts["back"]), body, gap=10, centred=True)
    )


def _leg(book: LessonBook, draft: PageDraft, leg: Sequence[Stage]) -> Box:
    head, stages = leg[0], book.network.stages
    items = _through_layer(draft, head)
    for stage in leg:
        if stage is not head:
            items += ["→", Figure(draft, stage.parts["back"]).named()]
        if before := stages.index(stage):
            items += _through_activation(
                draft, stages[before - 1].parts, level=isinstance(stage.layer, Dense)
            )
    return draft.line(*items)


def _through_layer(draft: PageDraft, stage: Stage) -> Items:
    parts = stage.parts
    delta, back = Figure(draft, parts["delta"]), Figure(draft, parts["back"])
    if isinstance(stage.layer, Dense):
        matrix = Figure(draft, parts["kernel"]).box(heads=draft.names.entries(parts["z"]))
        names = draft.names.entries(back.block)
        left = above(space([*draft.caption_rows, 4]), draft.labels(names))
        if delta.block.size <= _SPELLED_OUT:
            row = delta.arranged(across=True).box(heads=draft.names.entries(parts["z"]))
            return [beside(left, matrix), "×", row, "=", back.box(heads=())]
        return [crossing(left, matrix, [(delta, "×")]), "=", back.box(heads=())]
    if isinstance(stage.layer, Conv2D):
        reaching = parts.blocks.get("spread", parts["delta"])
        lane = max(reaching.shape[0], parts["kernel"].shape[0])
        items: Items = [delta.arranged(panel_rows=lane).box()]
        if "spread" in parts:
            items += ["→", Figure(draft, reaching).arranged(panel_rows=lane).box()]
        return [*items, "⊛", Figure(draft, parts["turned"]).arranged(panel_rows=lane).box(), "=", back.box()]
    lane = back.block.shape[0] if len(delta.block.shape) == 3 else 0
    winners: Items = (
        ["", Figure(draft, parts["winner"]).arranged(panel_rows=lane).box()] if "winner" in parts else []
    )
    return [delta.arranged(panel_rows=lane).named(), *winners, "→", back.named()]


def _through_activation(draft: PageDraft, parts: Parts, *, level: bool = False) -> Items:
    """`level` leaves a row free under each caption, as the dense layer's table to the left does."""

    def show(part: str, caption: str | None = None) -> Box:
        return Figure(draft, parts[part], caption).box(heads=() if level else None)

    if "slope" in parts:
        # The slope is read off z for the ReLUs, and off a for the others.
        source = "a" if parts["a"] in operands(parts["slope"].expr or parts["z"]) else "z"
        caption = draft.words("figure.sets_slope", name=draft.names.caption(parts[source]))
        return ["×", show("slope"), "=", show("delta"), "", show(source, caption)]
    return ["", show("a"), "→", show("shared"), "→", show("delta")] if "a" in parts else []
