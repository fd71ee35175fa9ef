"""One layer's update: old weight, change, new weight, and what the whole update did to this sample's loss."""

from collections.abc import Iterable, Sequence

from excelnn.layout.boxes import Box, above
from excelnn.layout.choice import strength
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, decimals, stacked
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.theme import PANEL
from excelnn.layout.working import LEGIBLE
from excelnn.maths.axes import listing
from excelnn.maths.blocks import Block, needed
from excelnn.maths.network import Network
from excelnn.maths.stage import Stage
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.trials import UPDATED
from excelnn.workbook.pages.settings import copy_of, settings
from excelnn.xlsx.live import IF, Live, join, readable


def sheets_of(stage: Stage) -> list[list[Block]]:
    """Its weights, sheet by sheet. Of several kernels, each has its own, with its bias."""
    groups: dict[str, list[Block]] = {}
    for weight in stage.weights:
        groups.setdefault(weight.part.rpartition("_")[0], []).append(weight)
    return list(groups.values())


def has_averages_apart(network: Network, stage: Stage, weights: Sequence[Block]) -> bool:
    """Beside the tables of a sequence layer, an optimizer with two memories needs a sheet for them."""
    trains = any(weight in stage.trained for weight in weights)
    return stage.input.is_sequence and trains and len(network.optimizer.memory) > 1


def averages(stage: Stage, weights: Sequence[Block], book: LessonBook, draft: PageDraft) -> Box:
    """From the gradient to what the optimizer remembers."""
    *causes, _ = _working(book, [weight for weight in weights if weight in stage.trained])
    return draft.line(*_causes(draft, causes), may_wrap=True)


def update(stage: Stage, weights: Sequence[Block], book: LessonBook, draft: PageDraft) -> Box:
    network, words = book.network, book.words

    def outcome() -> Live:
        old, new = draft.page.cell(network.loss), book.trials.losses.cell(UPDATED)
        fell, rose, same = (words(f"update.{key}") for key in ("fell", "rose", "same"))
        way = IF(new < old * (1 - 1e-9), fell, IF(new > old * (1 + 1e-9), rose, same))
        before, after = (readable(each, draft.canvas.places(4)) for each in (old, new))
        return join(book.say("update.losses", before=before, after=after), " ", way)

    # A lesson that trains has its settings typed beside the curves.
    read = needed(network.following.values(), network.gradients.values())
    own = [network.rate, *(block for block in network.settings.values() if block in read)]
    strips = (
        [copy_of(book, draft, block).strip(draft.across(130)) for block in own]
        if book.trains
        else settings(book, draft)
    )
    strips += [Figure(draft, each).strip(draft.across(130)) for each in network.optimizer.shared]
    room = draft.columns - strips[0].width - draft.across(30)
    top = draft.flow(*strips, draft.cell(outcome, PANEL.but(size=12), [max(draft.cell_height, 44)], room))
    trained = [weight for weight in weights if weight in stage.trained]
    lines = _lines(book, draft, stage, trained) if trained else []
    lines += [_staying(book, draft, weight) for weight in weights if weight in stage.frozen]
    return above(top, *lines, gap=8, centred=True)


def _staying(book: LessonBook, draft: PageDraft, weight: Block) -> Box:
    old = Figure(draft, weight, book.words("update.old", name=weight.symbol))
    new = Figure(draft, book.network.following[weight])
    line = draft.line(old.arranged(across=True).box(), "=", new.arranged(across=True).box())
    return draft.headed(book.words("update.frozen", name=book.names.caption(weight)), line)


def _working(book: LessonBook, weights: Sequence[Block]) -> list[tuple[Block, ...]]:
    """From the gradients to the changes."""
    return list(zip(*(book.network.optimizer.working[weight].values() for weight in weights), strict=True))


def _causes(draft: PageDraft, causes: Iterable[Sequence[Block]]) -> Items:
    items: Items = []
    for blocks in causes:
        figures = [Figure(draft, block) for block in blocks]
        items += ["→" if blocks[0].expr else "", stacked(figures, named=not items, headed=True)]
    return items[1:]


def _lines(book: LessonBook, draft: PageDraft, stage: Stage, trained: Sequence[Block]) -> list[Box]:
    network, first = book.network, trained[0]
    *causes, change = _working(book, trained)
    places = decimals(draft.canvas.values[change[0]], digits=2, least=3)

    def on_one_scale(blocks: Iterable[Block], caption: str | None = None, *, named: bool = False) -> Box:
        """So that a small change looks pale beside the weights."""
        figures = [Figure(draft, block, caption).styled(decimals=places, scale=first) for block in blocks]
        return stacked(figures, named=named, headed=True)

    is_apart = has_averages_apart(network, stage, trained)
    old = on_one_scale(trained, book.words("update.old", name=first.symbol))
    new = on_one_scale(map(network.following.__getitem__, trained))
    is_wide = stage.input.is_sequence and draft.cell_width <= LEGIBLE
    total = draft.line(on_one_scale(change, named=is_apart), "+", old, "=", new, may_wrap=is_wide)
    if not is_apart:
        may_wrap = bool(causes[1:]) or is_wide
        total = draft.line(draft.line(*_causes(draft, causes)), "→", total, may_wrap=may_wrap)
    if change[0].size == 1 and not is_apart:
        return [Spotlight(draft.page, change[0]).sum(draft, book.names.caption(change[0])), total]
    if draft.hides_numbers:
        return [_one_weight(draft, network.following[first], change[0]), total]
    return [total]


def _one_weight(draft: PageDraft, new: Block, change: Block) -> Box:
    """Over tables that are colour alone. It stays the same weight, so that one step leads to the next."""
    merits = draft.canvas.numbers(Block("merit", "forward", change.axes, strength(change)))
    start = int(merits.transpose(listing(change.axes)).argmax()) + 1
    return Spotlight(draft.page, new, start=start).panel(draft)
