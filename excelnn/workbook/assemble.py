"""Putting a workbook together: its pages in their frames, then the long sheets behind them."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from excelnn.layout.frame import Frame, Link, compose
from excelnn.progress import Progress, silently
from excelnn.words import Words
from excelnn.workbook.history import History
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.epochs import add_epochs
from excelnn.workbook.long.forward import add_held_out, add_map, add_pad, add_score
from excelnn.workbook.long.steps import add_steps
from excelnn.workbook.long.trials import add_trials
from excelnn.workbook.outline import TEXT, Chapter, chapters
from excelnn.workbook.pages import reference
from excelnn.workbook.pages.start import Stop, start
from excelnn.workbook.record import add_record_sheet, write_record
from excelnn.workbook.status import status, warning

_STEP_FREE = (
    "training",
    "held_out",
    "score",
    "held_out_data",
    "pad",
    "glossary",
    "notes",
)  # training_step changes nothing here


def facts(history: History, words: Words) -> list[str]:
    """What the user must know about this workbook. The terminal and the first sheet both say it."""
    lesson = history.lesson
    remarks = [*history.remarks, *lesson.remarks, *lesson.data.remarks]
    return [words(f"remark.{remark.key}", **remark.details) for remark in remarks]


def assemble(history: History, words: Words, progress: Progress = silently) -> LessonBook:
    book = LessonBook(history, words)
    canvas, outline = book.canvas, _add_pages(book)
    topics = [chapter.topic for chapter in outline]
    with progress("Laying out", len(outline) + 2) as advance:
        _add_long_sheets(book, topics)
        record = add_record_sheet(book)
        advance(1)
        for page, chapter, frame in zip(canvas.pages, outline, _frames(book, outline), strict=True):
            compose(page, frame, chapter.body, *chapter.cells)
            advance(1)
        canvas.finish()
        write_record(book, record)
        advance(1)
    canvas.book.open_on(canvas.pages[topics.index("pad") if book.lesson.data.placeholder else 0].sheet)
    return book


def _add_pages(book: LessonBook) -> list[Chapter]:
    """An empty page for each chapter, with the first and last ones, which list all the others."""
    stops: list[Stop] = []
    notes: list[list[str]] = []
    outline = [
        Chapter("start", "", "input", partial(start, book, stops, facts(book.history, book.words)), TEXT),
        *chapters(book),
        Chapter("glossary", "explore", "input", reference.glossary, TEXT),
        Chapter("notes", "explore", "input", partial(reference.notes, notes), TEXT),
    ]
    for number, chapter in enumerate(outline, 1):
        tab = book.canvas.add_page(f"{number} {_text(book, chapter, 'tab')}").sheet.name
        stops.append(Stop(tab, chapter.role, chapter.group, chapter.detail, _text(book, chapter, "point")))
        parts = [_text(book, chapter, part) for part in reference.NOTE_PARTS]
        if parts[0] and parts not in [row[1:] for row in notes]:
            notes.append([tab, *parts])
    return outline


def _frames(book: LessonBook, outline: Sequence[Chapter]) -> Iterator[Frame]:
    lesson, words = book.lesson, book.words
    tabs = [page.sheet.name for page in book.canvas.pages]
    change = words("status.change" if book.trains else "status.change_sample")
    live_status, live_warning = cache(partial(status, book)), cache(partial(warning, book))
    # The first sheet takes its own note, and any whose sheet this lesson does not have.
    spare = [key for key in lesson.notes if not any(key in chapter.notes for chapter in outline)]
    for at, chapter in enumerate(outline):
        follows_step = chapter.topic not in _STEP_FREE and book.step_range != (1, 1)
        yield Frame(
            title=_title(book, chapter) if at else lesson.title,
            role=chapter.role,
            intro=_intro(book, chapter),
            equation="      ".join(filter(None, dict.fromkeys(chapter.equations))),
            try_this=_text(book, chapter, "try"),
            keras="\n".join(
                f"{line}  # Keras" if line is chapter.keras[0] else line for line in chapter.keras
            ),
            note=" ".join(
                lesson.notes[key] for key in (chapter.notes if at else spare) if key in lesson.notes
            ),
            route=_route(book, chapter),
            status=live_status if follows_step else None,
            control=Link(change, tabs[0]) if at and follows_step else None,
            warning=live_warning,
            previous=Link(f"◄ {tabs[at - 1]}", tabs[at - 1]) if at else None,
            next=Link(f"{tabs[at + 1]} ►", tabs[at + 1]) if at + 1 < len(tabs) else None,
        )


def _add_long_sheets(book: LessonBook, topics: Sequence[str]) -> None:
    if book.trains:
        add_steps(book)
        add_epochs(book)
    if book.lesson.train:
        add_trials(book)
    if book.lesson.data.held_out:
        add_held_out(book)
    if "score" in topics:
        add_score(book)
    if "map" in topics:
        add_map(book)
    add_pad(book)


def _text(book: LessonBook, chapter: Chapter, part: str) -> str:
    """A built-in lesson's own words come first, then those for a lesson that does not train."""
    key, words = f"{chapter.topic}.{part}", book.words
    untrained = [] if book.trains else [f"page.{key}_untrained"]
    found = words.first(f"lessons.{book.lesson.builtin}.{key}", *untrained, f"layer.{key}", f"page.{key}")
    return words(found) if found in words else ""


def _intro(book: LessonBook, chapter: Chapter) -> str:
    intro = _text(book, chapter, "intro")
    # Beside the rate, nobody should have to guess how little of the curves it reaches.
    if chapter.topic == "training" and book.history.first:
        return f"{intro} {facts(book.history, book.words)[0]}"
    return intro


def _title(book: LessonBook, chapter: Chapter) -> str:
    title = _text(book, chapter, "title")
    kinds = [stage.layer.type for stage in book.network.stages]
    if chapter.stages and chapter.topic != "gradients" and kinds.count(chapter.stages[0].layer.type) > 1:
        return f"{title} · {chapter.stages[0].layer.name}"
    return title


def _route(book: LessonBook, chapter: Chapter) -> list[tuple[str, bool]]:
    if not chapter.stages and not chapter.stops:
        return []

    def stop(key: str) -> tuple[str, bool]:
        return book.words(f"route.{key}"), key in chapter.stops

    layers = [(stage.layer.name, stage in chapter.stages) for stage in book.network.stages]
    ends = ["loss"] * bool(book.network.model.loss) + ["update"] * bool(book.lesson.train)
    return [stop("input"), *layers, *map(stop, ends)]
