"""The sheets whose figures stand otherwise than on a layer's usual sheet."""

from excelnn.layout.boxes import Box, above, shifted, space, wrap
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure, own_place, stacked
from excelnn.layout.page import Page
from excelnn.layout.shading import CHOSEN, DOTTED, FEEDS, highlight
from excelnn.layout.spotlight import Spotlight
from excelnn.layout.working import lines
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.workbook.labs.attention.head import Head
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.board.marks import with_right_words, with_used_rows
from excelnn.xlsx.grid import Area, span
from excelnn.xlsx.live import ABS, AND, MAX, live

_DOT = DOTTED._replace(number_format='"·";"·"')  # with no minus sign before it


def _box(figure: Figure) -> Box:
    return figure.box(heads=figure.heads)


def _lit(draft: PageDraft, block: Block, figures: Box) -> Box:
    return above(Spotlight(draft.page, block).panel(draft), figures, gap=8, centred=True)


def word_rows(stage: Stage, draft: PageDraft) -> Box:
    """Picking them from the table, for a class that knows how that is a product."""
    (table,) = stage.weights
    figure = with_used_rows(Figure(draft, table))
    return draft.line(figure.styled(decimals=3).named(), "→", Figure(draft, stage.result).named())


class _InSight(Area):
    """Formats reach only the cells that the mask allows. LibreOffice drops those whose ranges overlap."""

    @property
    def bands(self) -> str:
        return " ".join(span(self.top + at, self.left, 1, at + 1) for at in range(self.grid.extent[0]))


def strike_out(head: Head, page: Page) -> None:
    """Cells behind the mask count for nothing, whatever they hold: they get a dot, and no colour."""
    masked = head.parts.seen, head.parts.share_delta, head.parts.gap
    for area in (each for block in masked for each in page.blocks.get(block, ())):
        shown, side = page.shown[area], len(head.places)
        shown.area = _InSight(area.sheet, area.top, area.left, area.grid, area.values)
        sizes = (ABS(area.cell(0, at, each)) for at in range(side) for each in range(at + 1))
        shown.largest = page.work(MAX(*sizes, 1e-290))
        ahead = (span(area.top + at - 1, area.left + at, 1, side - at) for at in range(1, side))
        highlight(page.sheet, " ".join(ahead), [(live(1), _DOT)])


def _named(draft: PageDraft, *blocks: Block) -> list[Box]:
    return [Figure(draft, block).named() for block in blocks]


def scores(head: Head, draft: PageDraft) -> Box:
    query, key, score = _named(draft, head.parts.query, head.parts.key, head.parts.score)
    return _lit(draft, head.parts.score, draft.line(query, "×", key, "→", score))


def mask(head: Head, draft: PageDraft) -> Box:
    score, allowed, seen = _named(draft, head.parts.score, head.parts.mask, head.parts.seen)
    return draft.line(score, "", allowed, "→", seen)


def softmax(head: Head, draft: PageDraft) -> Box:
    top, power, total = (
        _box(Figure(draft, each)) for each in (head.parts.top, head.parts.power, head.parts.total)
    )
    shares = _box(Figure(draft, head.parts.share).from_0_to_1().styled(decimals=3))
    return _lit(
        draft,
        head.parts.share,
        draft.line(*_named(draft, head.parts.seen), "−", top, "→", power, "÷", total, "=", shares),
    )


def adding(head: Head, shortcut: Stage, draft: PageDraft) -> Box:
    """The layer's last step, and the shortcut around it."""
    both = lines(draft, [head.stage.result, shortcut.result])
    return _lit(draft, head.stage.result, above(*both, gap=8, centred=True))


def guess(book: LessonBook, draft: PageDraft) -> Box:
    """The dense layer and softmax at a glance, for a class that knows them."""
    network = book.network
    chances = with_right_words(Figure(draft, network.output))
    return draft.line(Figure(draft, network.chain[-1].input).named(), "→", _box(chances.from_0_to_1()))


def error(head: Head, draft: PageDraft) -> Box:
    """Rules 1 and 2 at a glance, from the chances back through the dense layer."""
    network, page, last = head.book.network, draft.page, head.book.network.chain[-1]

    def outlined(block: Block, caption: str | None = None) -> Figure:
        """One example: the last word's first trait, and the two rows that give it."""

        def outline(area: Area) -> None:
            row, column = own_place(area)
            lit = row.equals(page.work(head.last) if block.is_sequence else 0)
            page.shown[area].lights.append(
                (AND(lit, column < 1), CHOSEN) if block is last.back else (lit, FEEDS)
            )

        return Figure(draft, block, caption).then(outline)

    first = outlined(network.scoring.delta, draft.words("attending.error.scores")).styled(decimals=3).named()
    weights, back = (outlined(block).named() for block in (next(iter(last.weights)), last.back))
    # The two tables that are multiplied have their columns in line.
    times = draft.line(space(), "×", weights)
    return above(shifted(first, max(times.width - first.width, 0)), draft.line(times, "=", back), gap=12)


def average(head: Head, draft: PageDraft) -> Box:
    shares, deltas, again = _named(draft, head.parts.share, head.parts.share_delta, head.parts.share_delta)
    mean, same, difference = (
        _box(Figure(draft, each)) for each in (head.parts.shared, head.parts.shared, head.parts.gap)
    )
    both = draft.line(shares, "×", deltas, "→", mean), draft.line(again, "−", same, "=", difference)
    return above(*both, gap=10, centred=True)


def starting_weights(book: LessonBook, draft: PageDraft) -> Box:
    """Each table with its own names, as the layer's four have different rows."""
    *earlier, last = (list(stage.weights) for stage in book.network.weighted)
    groups = [*([each] for weights in earlier for each in weights), last]
    boxes = (stacked([book.starting_weight(draft, each) for each in group], named=True) for group in groups)
    return above(*wrap(boxes, draft.columns, 0), gap=14, centred=True)
