"""The workbook's final numbers beside those of a separate program."""

from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, wrap
from excelnn.layout.contents import Copied, Fixed
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, stacked
from excelnn.layout.shading import colour_by_mark
from excelnn.layout.tables import Column, table
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block, Floats, call
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.weights import at_the_start
from excelnn.workbook.record import is_unedited
from excelnn.workbook.size import CHECK_DRAWS
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, MAX, Live, readable

_TOLERANCE = 1e-9
_LISTED = 10


def check(book: LessonBook, draft: PageDraft) -> Box:
    network, recorded, words, page = book.network, book.lesson.recorded, book.words, draft.page
    source = f"Keras {recorded.version}" if recorded else "numpy"
    pairs: list[list[Area]] = []  # ours and theirs

    def differences(own: Area, other: Area) -> Live:
        ours, theirs = map(page.canvas.block_at, (own, other))
        return MAX(page.area(replace(ours, expr=call("ABS", theirs - ours))).all)

    def sentence() -> Live:
        agree, differ, edited = (
            words(f"check.{key}", source=source) for key in ("agree", "differ", "edited")
        )
        largest = MAX(*(differences(*pair) for pair in pairs if pair))
        return IF(page.work(is_unedited(book)).equals(1), IF(largest < _TOLERANCE, agree, differ), edited)

    many = book.trains and sum(weight.size for weight in network.weights) > CHECK_DRAWS
    body = (_listed if many else _drawn)(book, draft, source, pairs)
    mark = partial(colour_by_mark, page.sheet)
    result = draft.cell(sentence, PANEL.but(size=13, bold=True), [44], draft.columns, mark)
    return above(result, body, gap=8, centred=True)


def _theirs(book: LessonBook, block: Block, ours: Floats) -> Floats:
    recorded = book.lesson.recorded
    return recorded.weights[block.name if book.trains else "output"] if recorded else ours


def _drawn(book: LessonBook, draft: PageDraft, source: str, pairs: list[list[Area]]) -> Box:
    network = book.network

    def figures(block: Block) -> list[Figure]:
        final = book.final(block) if book.trains else None
        numbers = np.asarray(final.values) if final else draft.canvas.values[block]
        ours = Copied(partial(book.final, block) if final else book.at_home(block), values=numbers)
        contents = {book.words("check.ours"): ours, source: Fixed(values=_theirs(book, block, numbers))}
        pairs.append(areas := list[Area]())
        pair = [Figure(draft, block, *each, areas.append).styled(decimals=4) for each in contents.items()]
        return [at_the_start(book, draft, block).styled(decimals=2), *pair] if book.trains else pair

    def line(blocks: list[Block]) -> Box:
        versions = zip(*map(figures, blocks), strict=True)
        *start, own, other = (stacked(each, named=not at, headed=True) for at, each in enumerate(versions))
        lead: Items = [*start, "→"] if start else []
        return draft.line(*lead, own, "=", other)

    groups = {book.names.layer(stage): list(stage.weights) for stage in network.weighted}
    if not book.trains:
        groups = {book.names.full(network.output): [network.output]}
    boxes = (draft.headed(name, line(blocks)) for name, blocks in groups.items())
    return above(*wrap(boxes, draft.columns, 1), gap=12)


def _listed(book: LessonBook, draft: PageDraft, source: str, pairs: list[list[Area]]) -> Box:
    """Weights from all over the network. The other program's stand whole in the hidden column."""
    weights, words = book.network.weights, book.words
    ends = np.cumsum([weight.size for weight in weights])

    def keep(row: int, column: int) -> None:
        for weight in weights:
            ours = book.final(weight)
            pairs.append([ours, draft.page.work_many(_theirs(book, weight, np.asarray(ours.values)))])

    def final(which: int, at: tuple[int, ...], whose: int) -> Live:
        return readable(draft.page.work(pairs[which][whose].cell(*at)), 4)

    def start(weight: Block, at: tuple[int, ...]) -> Live | str:
        if book.history.first:
            return f"{book.lesson.weights[weight.name][at]:.4f}".replace("-", "−")
        return readable(draft.page.work(book.long["steps"][weight].column(0).cell(*at)), 4)

    def place(number: int) -> tuple[int, tuple[int, ...]]:
        """Which of the weights, and where in it."""
        which = int(ends.searchsorted(number, "right"))
        at = np.unravel_index(number - ends[which] + weights[which].size, weights[which].shape)
        return which, tuple(map(int, at))

    def name(which: int, at: tuple[int, ...]) -> str:
        along = (
            book.names.labels(axis)[each]
            for axis, each in zip(weights[which].axes, at, strict=True)
            if axis.size > 1
        )
        return ", ".join([book.names.full(weights[which]), *along])

    moves = np.concatenate(
        [(book.final(each).values - book.lesson.weights[each.name]).ravel() for each in weights]
    )
    moved = np.flatnonzero(moves) if np.count_nonzero(moves) >= _LISTED else np.arange(ends[-1])
    some = list(map(place, moved[np.linspace(0, len(moved) - 1, _LISTED).round().astype(int)]))
    title = words("check.some", count=_LISTED, total=f"{ends[-1]:,}")
    columns = [
        Column(title, 7, [name(*each) for each in some], prose=True),
        Column(words("check.start"), 3, [partial(start, weights[which], at) for which, at in some]),
        Column(words("check.ours"), 3, [partial(final, *each, 0) for each in some]),
        Column(source, 3, [partial(final, *each, 1) for each in some]),
    ]
    return above(Box((), 0, keep), table(draft, columns, [34] * _LISTED))
