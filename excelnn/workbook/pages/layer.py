"""A layer's pages, forward and backward, from the equations of its blocks."""

from collections.abc import Sequence
from functools import partial

from excelnn.layout.boxes import Box, above
from excelnn.layout.contents import Copied
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure, stacked
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import PLAIN
from excelnn.layout.working import lines
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.verdict import verdict
from excelnn.xlsx.live import IF, Live, readable

_SPELLED_OUT = 4  # outputs, few enough for a sentence on each
_LONG_LIST = 16


def _lit(draft: PageDraft, blocks: Sequence[Block], body: Box) -> Box:
    lights = [Spotlight(draft.page, block).box(draft, draft.columns) for block in blocks if not block.is_copy]
    return above(*lights, body, gap=10, centred=True)


def forward(book: LessonBook, stage: Stage, blocks: Sequence[Block], judged: bool, draft: PageDraft) -> Box:
    def show(block: Block) -> Figure:
        return book.weight(draft, block) if block in stage.weights else Figure(draft, block)

    sections = lines(draft, blocks, show)
    if book.trains and stage.weights:
        sections.append(stacked([book.starting_weight(draft, weight) for weight in stage.weights]))
    if judged:  # under a long table of weights, nobody would find the answer
        sections.insert(0 if stage.input.size > _LONG_LIST else len(sections), verdict(book, draft))
    return _lit(draft, [stage.result], draft.flow(*sections))


def backward(stage: Stage, blocks: Sequence[Block], draft: PageDraft) -> Box:
    return _lit(draft, [stage.back], draft.flow(*lines(draft, blocks)))


def rule_one(book: LessonBook, blocks: Sequence[Block], draft: PageDraft) -> Box:
    sections, count = lines(draft, blocks), book.network.output.size
    readings = [
        draft.cell(partial(_reading, book, draft, at), PLAIN.but(size=15), draft.rows(52), draft.across(640))
        for at in range(count if count <= _SPELLED_OUT else 0)
    ]
    return _lit(draft, blocks[:1], above(*sections, above(*readings), gap=12, centred=True))


def _reading(book: LessonBook, draft: PageDraft, at: int) -> Live:
    """One output's error, in words."""
    output, target = (draft.page.cell(block, at) for block in (book.network.output, book.network.target))
    low, high, right = (
        book.say(f"rule.{key}", name=book.names.outputs[at], output=readable(output, 3))
        for key in ("too_low", "too_high", "just_right")
    )
    return IF(output < target - 1e-9, low, IF(output > target + 1e-9, high, right))


def gradients(book: LessonBook, blocks: dict[Stage, list[Block]], draft: PageDraft) -> Box:
    sections = [
        draft.headed(stage.layer.name, draft.flow(*lines(draft, own))) for stage, own in blocks.items()
    ]
    lit = [stage.deltas[next(iter(stage.weights))] for stage in blocks]
    if len(blocks) > 2:
        return above(*(_lit(draft, [block], box) for block, box in zip(lit, sections, strict=True)), gap=10)
    return _lit(draft, lit, draft.flow(*sections))


def looked_at(book: LessonBook, blocks: Sequence[Block], draft: PageDraft) -> Box:
    """The rest of the way back, which training does not need: to the input itself. The answer comes first."""
    slopes = book.network.chain[0].back
    answer = Copied(book.at_home(slopes), values=draft.canvas.values[slopes])
    pair = draft.line(
        Figure(draft, book.network.x).named(),
        "",
        Figure(draft, slopes, book.words("figure.looked_at"), answer).named(),
    )
    working = above(*lines(draft, blocks), gap=14)
    return draft.flow(
        draft.headed(book.words("look.result"), pair), draft.headed(book.words("rule.two"), working)
    )
