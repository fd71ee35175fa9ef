"""The layer's own sheets, told of words: each with an example from the last word, and remarks under it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from excelnn.layout.boxes import Box
from excelnn.layout.draft import PageDraft
from excelnn.layout.examples import example
from excelnn.layout.page import Page
from excelnn.maths.axes import indices
from excelnn.maths.blocks import Block, Expr, call
from excelnn.maths.stage import Way
from excelnn.workbook.chapter import Chapter
from excelnn.workbook.labs.attention import figures, readings
from excelnn.workbook.labs.attention.head import Head
from excelnn.workbook.labs.attention.remarks import remarked
from excelnn.xlsx.live import Live


class Telling(NamedTuple):
    topic: str  # under `attending` in the wording
    reading: Callable[[Head, Page], Live] | None = None
    figures: Callable[[Head, PageDraft], Box] | None = None  # in place of the usual ones
    has_spotlight: bool = True


_WAYS: tuple[Way, ...] = ("forward", "backward")
_TELLINGS = {
    "sheet.query.forward": Telling("query", readings.query),
    "sheet.key.forward": Telling("key", readings.key),
    "sheet.scores.forward": Telling("scores", readings.scores, figures.scores),
    "sheet.mask.forward": Telling("mask", readings.mask, figures.mask, has_spotlight=False),
    "sheet.softmax.forward": Telling("softmax", readings.softmax, figures.softmax),
    "sheet.values.forward": Telling("values"),
    "sheet.mixing.forward": Telling("mixing", readings.mixing),
    "sheet.output.backward": Telling("wish", readings.wish),
    "sheet.mixing.backward": Telling("worth", readings.worth),
    "sheet.average.backward": Telling("average", readings.average, figures.average, has_spotlight=False),
    "sheet.softmax.backward": Telling("shift", readings.shift),
    "sheet.query.backward": Telling("turn_query", readings.turn_query),
    "sheet.key.backward": Telling("turn_key", readings.turn_key),
    "sheet.values.backward": Telling("refill", readings.refill),
    "gradients": Telling("gradient", has_spotlight=False),
}


def explained(head: Head, chapter: Chapter) -> Chapter:
    """For a causal layer. A sheet that is not one of its ideas stays as it is."""
    name = chapter.wording.removeprefix(f"layer.{head.stage.layer.type}.").replace(".padded", "")
    if name not in _TELLINGS or head.stage not in chapter.route:
        return chapter
    topic, reading, own, has_spotlight = _TELLINGS[name]
    ideas = ((way, idea) for way in _WAYS for idea in head.stage.layer.ideas(head.stage, way))
    lit = next(
        (idea.lit for way, idea in ideas if has_spotlight and name == f"sheet.{idea.name}.{way}"), None
    )
    told = replace(
        chapter,
        wording=f"attending.{topic}.{name.rpartition('.')[2]}",
        body=partial(own, head) if own else chapter.body,
    )
    return remarked(following(head, lit, told), topic, reading and partial(reading, head))


def following(head: Head, lit: Block | None, chapter: Chapter) -> Chapter:
    """Its spotlight opens on the word that the story is about, and hidden cells are struck out."""

    def body(draft: PageDraft) -> Box:
        box, page = chapter.body(draft), draft.page

        def draw(row: int, column: int) -> None:
            # A block keeps the first example that it is given, and the spotlight's own comes after this.
            if lit:
                draft.canvas.later(lambda: example(page, lit, _merit(head, page, lit)))
            box.draw(row, column)
            draft.canvas.later(partial(figures.strike_out, head, page))

        return replace(box, draw=draw)

    return replace(chapter, body=body)


def _merit(head: Head, page: Page, lit: Block) -> Expr:
    """The last word's row, with the word that it looks at most or should look at more; or that word's row."""
    parts = head.parts
    row = readings.most_helpful(head, page) if lit in (parts.key_delta, parts.value_delta) else head.last
    merit: Expr = call("ABS", lit)
    if lit in (parts.score, parts.share):
        merit = parts.share
    elif lit in (parts.share_delta, parts.score_delta):
        merit = -(parts.gap if lit is parts.share_delta else lit) * parts.mask
    elif lit is parts.value_delta:  # the part that the last word wishes most of
        wish = parts.mix_delta.at(0, head.places[-1], indices(lit.axes)[-1])
        merit = call("ABS", wish) + merit * 0.001
    return merit * head.only_row(page, row)
