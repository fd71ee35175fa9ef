"""The sheets that are only read: the glossary and the teacher's notes. Each may take several."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, pairwise, repeat
from unicodedata import normalize

from excelnn.layout.boxes import Box, above, beside, text_height
from excelnn.layout.draft import MARGIN_COLUMNS, PageDraft
from excelnn.layout.fit import Body
from excelnn.layout.frame import HEADER
from excelnn.layout.theme import PLAIN, THEME, banner
from excelnn.maths.activations import Switched
from excelnn.workbook.chapter import TEXT
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.style import Style

NOTE_PARTS = ("point", "question", "answer", "mistake")
CELL = TEXT[1]

Row = Sequence[str]

_STYLE = PLAIN.but(size=11)


def glossary(book: LessonBook) -> list[Body]:
    """The words that this lesson uses."""
    network, lesson = book.network, book.lesson
    owners = ["glossary.always"]
    for stage in network.stages:
        functions = stage.function.functions if isinstance(stage.function, Switched) else [stage.function]
        owners += [f"layer.{stage.layer.type}.glossary"]
        owners += [f"activation.{each.name}.glossary" for each in functions if each]
    uses = {
        "loss": network.model.loss,
        "backward": lesson.train,
        "training": book.trains,
        "rules": lesson.train and len(network.weights) > 2 and "backward" not in lesson.sheets.omit,
        "batch": network.means,
        "momentum": lesson.train and lesson.train.method == "momentum",
        "l2": network.l2_terms,
    }
    owners += [f"loss.{network.model.loss}.glossary", *(f"glossary.{key}" for key in uses if uses[key])]
    owners += ["glossary.held_out"] * bool(lesson.data.held_out)
    owners += ["glossary.classes"] * network.classifies + [f"lessons.{lesson.builtin}.glossary"]
    # A lesson's own entry takes the place of a general one of the same name; an empty term drops it.
    entries = {key: text for owner in owners for key, text in book.words.under(owner).items()}
    rows = {
        term: entries[f"{key[:-4]}meaning"] for key, term in entries.items() if key.endswith(".term") and term
    }
    return list(
        _pages(book, (), sorted(rows.items(), key=lambda row: normalize("NFD", row[0].casefold())), (1, 5))
    )


def notes(book: LessonBook, rows: Sequence[Row]) -> list[Body]:
    """Each row is a sheet's name and its `NOTE_PARTS`. With training, the first sheet has the plan."""
    heads = [book.words(f"notes.{part}") for part in ("sheet", *NOTE_PARTS)]
    return list(_pages(book, heads, rows, (5, 7, 6, 6, 7), several=book.trains))


def _pages(
    book: LessonBook, heads: Row, rows: Sequence[Row], shares: Sequence[int], *, several: bool = False
) -> Iterator[Body]:
    screen = book.canvas.screen
    widths = [(screen.width - sum(MARGIN_COLUMNS)) // CELL * share // sum(shares) for share in shares]
    heights = [
        max(text_height(text, _STYLE.but(bold=not at), widths[at] * CELL) for at, text in enumerate(row))
        for row in rows
    ]

    def parted(room: int) -> list[int]:
        starts = [0]
        for stop in range(1, len(rows)):
            starts += [stop] * (sum(heights[starts[-1] : stop + 1]) > room)
        return starts

    # As few pages as will do, and those evenly filled.
    room = screen.height - HEADER - 26 * bool(heads)
    room = min(room, sum(heights) - 1) if several else room
    least = bisect_left(range(room), -len(parted(room)), room // 2, key=lambda less: -len(parted(less)))
    for start, stop in pairwise([*parted(least), len(rows)]):
        yield partial(_table, heads, list(zip(rows, heights, strict=True))[start:stop], widths)


def _table(heads: Row, rows: Sequence[tuple[Row, int]], widths: Sequence[int], draft: PageDraft) -> Box:
    def line(row: Row, height: int, style: Style) -> Box:
        styles = [style.but(bold=True), *[style] * len(row)]
        return beside(*map(draft.cell, row, styles, repeat([height]), widths))

    top = [line(heads, 26, banner("input").but(align="left", shrink=True))] if heads else []
    stripes = cycle([_STYLE.but(fill=THEME.panel), _STYLE])
    return above(*top, *(line(*row, style) for row, style in zip(rows, stripes, strict=False)))
