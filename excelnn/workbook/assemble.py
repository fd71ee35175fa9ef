"""Putting a workbook together: its pages in their frames, then the long sheets behind them."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from excelnn.layout.boxes import Box
from excelnn.layout.draft import PageDraft
from excelnn.layout.frame import Frame, Link, compose
from excelnn.layout.screen import Screen
from excelnn.maths.stage import Stage
from excelnn.progress import Progress, silently
from excelnn.words import Words
from excelnn.workbook.chapter import TEXT, Chapter
from excelnn.workbook.history import History
from excelnn.workbook.labs import labs_for
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.epochs import add_epochs
from excelnn.workbook.long.forward import add_held_out, add_map, add_pad, add_score
from excelnn.workbook.long.nudges import NudgeSums
from excelnn.workbook.long.steps import add_steps
from excelnn.workbook.long.trials import TrialSums
from excelnn.workbook.outline import Outline
from excelnn.workbook.pages import reference
from excelnn.workbook.pages.start import GROUPS, start
from excelnn.workbook.record import add_record_sheet, write_record
from excelnn.workbook.status import status, try_this, warning


def facts(history: History, words: Words) -> list[str]:
    """What the user must know about this workbook. The terminal and the first sheet both say it."""
    lesson = history.lesson
    remarks = [*history.remarks, *lesson.remarks, *lesson.data.remarks]
    return [words(f"remark.{remark.key}", **remark.details) for remark in remarks]


def assemble(
    history: History, words: Words, screen: Screen | None = None, progress: Progress = silently
) -> LessonBook:
    book = LessonBook(history, words)
    canvas = book.canvas
    canvas.screen, canvas.decimals = screen or canvas.screen, book.lesson.sheets.decimals
    chapters, labs = Outline(book).chapters(), labs_for(book.lesson)
    for lab in labs:
        chapters = lab.arrange(book, chapters)
    chapters = _add_pages(
        book, [each for each in chapters if each.topics.isdisjoint(book.lesson.sheets.omit)]
    )
    topics = [chapter.wording.removeprefix("page.") for chapter in chapters]
    with progress("Laying out", len(chapters) + 2) as advance:
        _add_long_sheets(book, chapters, set(topics))
        for lab in labs:
            lab.add_long_sheets(book)
        record = add_record_sheet(book)
        advance(1)
        for page, chapter, frame in zip(canvas.pages, chapters, _frames(book, chapters), strict=True):
            compose(page, frame, chapter.body, *chapter.cells)
            advance(1)
        canvas.finish()
        write_record(book, record)
        advance(1)
    canvas.book.open_on(canvas.pages[topics.index("pad") if book.lesson.data.placeholder else 0].sheet)
    return book


def _add_pages(book: LessonBook, middle: Sequence[Chapter]) -> list[Chapter]:
    """An empty page for each chapter, with the first and last ones, which list all the others."""
    notes: list[list[str]] = []
    chapters: list[Chapter] = []

    def add(chapter: Chapter) -> None:
        chapters.append(chapter)
        tab = book.canvas.add_page(f"{len(chapters)} {_tab(book, chapter)}").sheet.name
        parts = [_text(book, chapter.wording, part) for part in reference.NOTE_PARTS]
        if parts[0] and parts not in [row[1:] for row in notes]:
            notes.append([tab, *parts])

    first = partial(start, book, chapters, _text(book, "page.start", "hook"), facts(book.history, book.words))
    for chapter in (Chapter("page.start", "", first, TEXT), *middle):
        add(chapter)
    for topic, bodies in (("glossary", reference.glossary(book)), ("notes", reference.notes(book, notes))):
        for at, body in enumerate(() if topic in book.lesson.sheets.omit else bodies):
            plans = topic == "notes" and book.trains and at == 0 < len(bodies) - 1
            wording = "page.notes_plan" if plans else f"page.{topic}"
            add(Chapter(wording, "" if at else "explore", body, TEXT, follows_step=False))
    return chapters


def _frames(book: LessonBook, chapters: Sequence[Chapter]) -> Iterator[Frame]:
    lesson, first_tab = book.lesson, book.canvas.pages[0].sheet.name
    live_status, live_warning = cache(partial(status, book)), cache(partial(warning, book))
    # A note goes to the first sheet that takes it, or else to the very first.
    sheet_of = {
        key: next((at for at, each in enumerate(chapters) if key in each.notes), 0) for key in lesson.notes
    }

    def slider(draft: PageDraft, width: int) -> Box:
        return draft.slider(lambda: book.choices["step"], *book.step_range, [24], width)

    for at, chapter in enumerate(chapters):
        follows_step = chapter.follows_step and book.step_range != (1, 1)
        yield Frame(
            title=_title(book, chapter, chapters) if at else lesson.title,
            role=GROUPS.get("backward" if chapter.wording.endswith(".backward") else chapter.group, "input"),
            intro=_intro(book, chapter),
            equation="\n".join(filter(None, dict.fromkeys(chapter.equations))),
            try_this=try_this(book, chapter.wording, _text(book, chapter.wording, "try")),
            keras=", ".join(chapter.keras),
            note=" ".join(note for key, note in lesson.notes.items() if sheet_of[key] == at),
            route=_route(book, chapter),
            status=Link(live_status, first_tab) if follows_step else None,
            slider=slider if follows_step else None,
            warning=live_warning,
        )


def _add_long_sheets(book: LessonBook, chapters: Sequence[Chapter], topics: set[str]) -> None:
    if book.trains:
        add_steps(book)
        add_epochs(book)
    if topics & {"hill", "update"}:
        book.trials = TrialSums(book)
    if nudges := [nudge for chapter in chapters for nudge in chapter.nudges]:
        book.nudges = NudgeSums(book, nudges)
    if book.lesson.data.held_out:
        add_held_out(book)
    if "score" in topics:
        add_score(book)
    if "map" in topics:
        add_map(book)
    if any("pad" in chapter.notes for chapter in chapters):
        add_pad(book)


def _text(book: LessonBook, wording: str, part: str) -> str:
    """A built-in lesson's own words come first, then those for a lesson that does not train."""
    key, words = f"{wording}.{part}", book.words
    untrained = [] if book.trains else [f"{key}_untrained"]
    general = f"page.{wording.rpartition('.')[2]}.{part}"  # for what a layer leaves unsaid
    found = book.names.first_key(*untrained, key) or general
    return words(found) if found in words else ""


def _tab(book: LessonBook, chapter: Chapter) -> str:
    """A layer may have its own name for a sheet that all layers get."""
    own = chapter.stage and f"layer.{chapter.stage.layer.type}.{chapter.wording.removeprefix('page.')}_tab"
    return book.words(own) if own and own in book.words else _text(book, chapter.wording, "tab")


def _intro(book: LessonBook, chapter: Chapter) -> str:
    intro = _text(book, chapter.wording, "intro")
    # Beside the rate and the weights, nobody should have to guess how little of the run they reach.
    if chapter.wording in ("page.training", "page.weights") and book.history.first:
        return f"{intro} {facts(book.history, book.words)[0]}"
    return intro


def _title(book: LessonBook, chapter: Chapter, chapters: Sequence[Chapter]) -> str:
    title = _text(book, chapter.wording, "title")
    has_twin = sum(each.wording == chapter.wording for each in chapters) > 1
    return f"{title} · {book.names.layer(chapter.stage)}" if has_twin and chapter.stage else title


def _route(book: LessonBook, chapter: Chapter) -> list[tuple[str, bool]]:
    ends = ["loss"] * bool(book.network.model.loss) + ["update"] * bool(book.lesson.train)
    stops: list[Stage | str] = ["input", *book.network.stages, *ends] if chapter.route else []
    names = (
        book.names.layer(each) if isinstance(each, Stage) else book.words(f"route.{each}") for each in stops
    )
    return [(name, stop in chapter.route) for name, stop in zip(names, stops, strict=True)]
