"""A GPT of one block: a map of it, each part with its reason, and what a real chatbot adds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from excelnn.layout.boxes import Box
from excelnn.layout.draft import PageDraft
from excelnn.maths.layers.gpt_parts import GptParts, gpt_parts
from excelnn.maths.stage import Stage
from excelnn.workbook.chapter import LISTS, TEXT, CellShape, Chapter
from excelnn.workbook.labs import Lab
from excelnn.workbook.labs.gpt import backward, chatbot, forward, over_weights, plan, reasons, weights
from excelnn.workbook.labs.gpt.tour import MOST_SENTENCES, Tour
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.board.outline import with_word_numbers
from excelnn.workbook.size import cells, written

_NUMBERS: CellShape = (2.2, 34)
_LONG_NUMBERS: CellShape = (3.0, 28)
_WEIGHTS: CellShape = (1.8, 26)
_LEAST_WORDS = 3  # of a sample: two to swap, and one that stays last
_SINGLES = 900

Drawer = Callable[[Tour, PageDraft], Box]


class Gpt(Lab):
    @cached_property
    def _parts(self) -> GptParts | None:
        return gpt_parts(self.lesson.network.chain)

    @property
    def suits(self) -> bool:
        lesson = self.lesson
        learns_text = (
            lesson.data.predicts_words and lesson.schedule.steps and lesson.model.loss == "cross_entropy"
        )
        return bool(learns_text and lesson.model.input[0] >= _LEAST_WORDS and self._parts)

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        """Its pages take the place of others. What it adds is the forward passes of its experiments."""
        assert self._parts
        parts, network, sentences = self._parts, self.lesson.network, min(samples_held, MOST_SENTENCES)
        rows = cells([network.sample, *written([parts.words.output], [])])
        guess = cells(written([parts.scoring.input], [parts.words.output])) + 4 * network.output.shape[-1]
        nudge = cells(written([network.data_loss], [parts.words.output]))
        return (sentences + 2) * rows + (8 + 7 * sentences) * guess + 4 * nudge, _SINGLES

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        assert self._parts
        tour, (data, *rest) = Tour(book, self._parts), chapters
        wanted = [each for each in rest if each.topics.isdisjoint(self.lesson.sheets.omit)]
        details = [each for each in wanted if each.group == "forward" and tour.parts.attention in each.route]
        first = [each for each in wanted if "backward" in each.notes and tour.parts.scoring in each.route]
        arranged = [
            tour.noted(with_word_numbers(book, data), "data"),
            *_forward(tour, details),
            *_backward(tour, first),
        ]
        for chapter in (each for each in rest if each.group != "forward" and each not in first):
            match chapter.wording:
                case "page.training":
                    arranged += [chapter, _experiment(tour, "without", "update", reasons.without)]
                case "page.pad" if "write" not in self.lesson.sheets.omit:
                    pass  # the sheet on which it writes takes its place
                case "page.weights":
                    body = partial(weights.starting_weights, book)
                    arranged.append(_experiment(tour, "chatbot", "explore", chatbot.chatbot))
                    arranged.append(replace(chapter, body=body, cells=_WEIGHTS))
                case _:
                    arranged.append(chapter)
        return arranged


def _sheet(tour: Tour, topic: str, body: Drawer, *stages: Stage, cells: CellShape = _NUMBERS) -> Chapter:
    key, goes_back = f"page.gpt.{topic}", topic.endswith("back")
    chapter = Chapter(
        key,
        "backward" if goes_back else "forward",
        partial(body, tour),
        cells,
        # Led by no stage, it stays when the lesson leaves out a layer's general sheets.
        route=["", *stages] if stages else (),
        equations=[tour.book.words(f"{key}.rule")] if f"{key}.rule" in tour.book.words else (),
        notes=[name for stage in stages if (name := stage.layer.name) not in tour.book.lesson.sheets.omit],
        keras=[stage.layer.keras(stage).text for stage in stages if not (goes_back or stage.held)],
    )
    return tour.noted(chapter, topic)


def _experiment(tour: Tour, topic: str, group: str, body: Drawer, cells: CellShape = TEXT) -> Chapter:
    return replace(_sheet(tour, topic, body, cells=cells), group=group, follows_step=False)


def _forward(tour: Tour, details: Sequence[Chapter]) -> list[Chapter]:
    """`details` are attention's own sheets. Where the lesson leaves them out, one sheet sums them up."""
    parts, sheet = tour.parts, partial(_sheet, tour)
    looking = [sheet("looking", forward.looking, parts.attention)]
    if details:
        looking = [tour.noted(details[0], "looking"), *details[1:]]
    return [
        sheet("map", plan.forward, cells=TEXT),
        sheet("words", forward.words, parts.words),
        _experiment(tour, "order", "forward", reasons.order),
        sheet("positions", forward.positions, parts.positions, cells=LISTS),
        _experiment(tour, "sizes", "forward", reasons.sizes, LISTS),
        sheet("norm", forward.norm, parts.first_norm),
        *looking,
        sheet("first_shortcut", forward.first_shortcut, parts.first_shortcut, cells=LISTS),
        _experiment(tour, "both", "forward", reasons.both, _NUMBERS),
        sheet("widening", forward.widening, parts.second_norm, parts.widening),
        sheet("narrowing", forward.narrowing, parts.narrowing),
        sheet("second_shortcut", forward.second_shortcut, parts.second_shortcut, cells=LISTS),
        sheet("scores", forward.scores, *parts.last_norms, parts.scoring),
        replace(sheet("next_word", forward.next_word), route=["loss"]),
    ]


def _backward(tour: Tour, details: Sequence[Chapter]) -> list[Chapter]:
    """`details` are the usual sheets on the scores' deltas. Where they are left out, one sums them up."""
    first = [_sheet(tour, "first_back", over_weights.scores, tour.parts.scoring)]
    if details:
        first = [tour.noted(details[0], "first_back"), *details[1:]]
    return [
        *first,
        _sheet(tour, "shortcut_back", backward.shortcut, tour.parts.second_shortcut, cells=_LONG_NUMBERS),
        _sheet(tour, "narrowing_back", over_weights.narrowing, tour.parts.narrowing, cells=_LONG_NUMBERS),
        _sheet(tour, "widening_back", over_weights.widening, tour.parts.widening, cells=_LONG_NUMBERS),
        _sheet(tour, "norm_back", backward.norm, tour.parts.second_norm, cells=_LONG_NUMBERS),
        _sheet(tour, "map_back", plan.backward, cells=TEXT),
        _sheet(tour, "gradient_back", over_weights.gradient, tour.parts.widening, cells=_LONG_NUMBERS),
    ]
