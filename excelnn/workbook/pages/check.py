"""The workbook's final numbers beside those of a separate program."""

from excelnn.layout.boxes import Box, above, wrap
from excelnn.layout.contents import Copied, Fixed
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, stacked
from excelnn.layout.shading import colour_by_mark
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.weights import at_the_start
from excelnn.workbook.record import is_unedited
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, MAX, Live

_TOLERANCE = 1e-9


def check(book: LessonBook, draft: PageDraft) -> Box:
    network, recorded, words, page = book.network, book.lesson.recorded, book.words, draft.page
    source = f"Keras {recorded.version}" if recorded else "numpy"
    ours: list[Area] = []
    theirs: list[Area] = []

    def figures(block: Block) -> list[Figure]:
        own = Figure(draft, block, content=Copied(book.at_home(block), values=draft.canvas.values[block]))
        if book.trains:
            own = book.from_long(draft, block, "steps", int(book.history.starts[-1]))
        numbers = recorded.weights[block.name if book.trains else "output"] if recorded else own.numbers
        pair = [
            Figure(draft, block, words("check.ours"), own.content, ours.append).styled(decimals=4),
            Figure(draft, block, source, Fixed(values=numbers), theirs.append).styled(decimals=4),
        ]
        return [at_the_start(book, draft, block).styled(decimals=2), *pair] if book.trains else pair

    def line(blocks: list[Block]) -> Box:
        versions = zip(*map(figures, blocks), strict=True)
        *start, own, other = (stacked(each, named=not at, headed=True) for at, each in enumerate(versions))
        lead: Items = [*start, "→"] if start else []
        return draft.line(*lead, own, "=", other)

    def differences(own: Area, other: Area) -> Live:
        pairs = zip(*(area.addresses(page.sheet.name).flat for area in (own, other)), strict=True)
        printed = [f"ABS({one}-{two})" for one, two in pairs]
        return MAX(page.work_many(abs(own.values - other.values).ravel(), printed.copy).all)

    def sentence() -> Live:
        agree, differ, edited = (
            words(f"check.{key}", source=source) for key in ("agree", "differ", "edited")
        )
        largest = MAX(*map(differences, ours, theirs))
        return IF(page.work(is_unedited(book)).equals(1), IF(largest < _TOLERANCE, agree, differ), edited)

    groups = {book.names.layer(stage): list(stage.weights) for stage in network.stages if stage.weights}
    if not book.trains:
        groups = {book.names.full(network.output): [network.output]}
    body = above(
        *wrap((draft.headed(name, line(blocks)) for name, blocks in groups.items()), draft.columns, 1), gap=12
    )
    result = draft.cell(
        sentence,
        PANEL.but(size=13, bold=True),
        [44],
        draft.columns,
        lambda *at: colour_by_mark(page.sheet, *at),
    )
    return above(result, body, gap=8, centred=True)
