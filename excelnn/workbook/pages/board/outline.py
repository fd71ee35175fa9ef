"""Which lessons get the sheets on words and on memory, and where among the usual ones those stand."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from excelnn.layout.boxes import GAP, Box, above
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import PANEL
from excelnn.lesson import Lesson
from excelnn.maths.layers.dense import table_of
from excelnn.maths.stage import Stage
from excelnn.workbook.chapter import CellShape, Chapter
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.board.board import Board

ACROSS = 12  # words that fit side by side
_SENTENCES, _POSITIONS = 12, 4
_CELLS: CellShape = (2.4, 44)
_SENTENCE_CELLS: CellShape = (1.85, 44)
_KEY = PANEL.but(size=13, align="center")


def guesses_words(lesson: Lesson) -> bool:
    """It learns a few short sentences by plain steps, and its last layer gives each word a chance."""
    network, train = lesson.network, lesson.train
    if not (lesson.data.predicts_words and train and lesson.schedule.steps):
        return False
    plain = train.method == "sgd" and not (network.means or network.l2_terms or network.frozen)
    short = len(lesson.data.samples) <= _SENTENCES and 1 < network.sample.size <= _POSITIONS
    short &= len(lesson.data.vocabulary) > network.sample.size  # so that some word is not looked up
    chances = table_of(network.chain[-1]) is not None and lesson.model.loss == "cross_entropy"
    return plain and short and chances and not lesson.model.is_padded


def chapter(
    book: LessonBook,
    topic: str,
    group: str,
    body: Callable[[Board], Box],
    *route: Stage | str,
    follows_step: bool = True,
) -> Chapter:
    stages, rule = [stop for stop in route if isinstance(stop, Stage)], f"page.{topic}.rule"
    forward = stages if group == "forward" else []
    return Chapter(
        f"page.{topic}",
        group,
        lambda draft: body(Board(book, draft)),
        _CELLS,
        route,
        [book.words(rule)] if rule in book.words else [],
        [stage.layer.keras(stage).text for stage in forward],
        [group] if group == "backward" else [stage.layer.name for stage in forward],
        follows_step,
    )


def with_word_numbers(book: LessonBook, sentences: Chapter) -> Chapter:
    """The sheet of sentences, with a key under it."""
    key = "     ".join(f"{at}\u00a0=\u00a0{word}" for at, word in enumerate(book.vocabulary.words))

    def body(draft: PageDraft) -> Box:
        return above(sentences.body(draft), draft.text(key, draft.columns, _KEY), gap=GAP, centred=True)

    return replace(sentences, body=body)


def in_place_of_the_step(
    book: LessonBook, chapters: Sequence[Chapter], wording: str, own: Sequence[Chapter]
) -> list[Chapter]:
    """Instead of the usual way forward and back, after the sentences, which get this wording."""
    sentences, *others = chapters
    return [
        replace(with_word_numbers(book, sentences), wording=wording, cells=_SENTENCE_CELLS),
        *own,
        *(each for each in others if each.group not in ("forward", "backward")),
    ]
