"""One head of attention between words and the guess: why each part is there, and where it learns to look."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from excelnn.layout.equation import rule
from excelnn.maths.blocks import needed
from excelnn.maths.layers.attention import attention_parts
from excelnn.workbook.chapter import TEXT, Chapter
from excelnn.workbook.labs import Lab
from excelnn.workbook.labs.attention import arrows, figures, heat, readings, trade
from excelnn.workbook.labs.attention.head import Head
from excelnn.workbook.labs.attention.ideas import explained, following
from excelnn.workbook.labs.attention.puzzle import puzzle
from excelnn.workbook.labs.attention.remarks import remarked
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.board.outline import with_word_numbers
from excelnn.workbook.size import cells

_MOST_POSITIONS, _MOST_WORDS = 8, 30


class Attending(Lab):
    @property
    def suits(self) -> bool:
        """Three layers, of which the second is a shortcut around one causal head."""
        lesson, network = self.lesson, self.lesson.network
        words = len(lesson.data.vocabulary)
        if not (0 < words <= _MOST_WORDS and lesson.schedule.steps and len(network.chain) == 3):
            return False
        held = network.chain[1].held
        if not (len(held) == 1 and (parts := attention_parts(held[0])) and not held[0].frozen):
            return False
        heads, positions, _ = parts.share.shape
        guesses = (
            network.output.is_sequence and lesson.model.loss == "cross_entropy" and lesson.data.predicts_words
        )
        is_alone = sum(stage.layer.type == held[0].layer.type for stage in network.stages) == 1
        return guesses and is_alone and heads == 1 and 1 < positions <= _MOST_POSITIONS

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        network = self.lesson.network
        passes = min(samples_held, heat.MOST_SENTENCES) + 1
        forward_pass = cells(needed([network.output], network.weights))
        return passes * forward_pass, 250 + (140 + 2 * samples_held) * network.sample.size

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        (stage,) = book.network.chain[1].held
        head, examples = Head(book, stage, book.sentence), heat.examples(book, stage)
        return [
            each for chapter in chapters for each in _in_place_of(explained(head, chapter), head, examples)
        ]


def _in_place_of(chapter: Chapter, head: Head, examples: list[heat.Example]) -> Iterator[Chapter]:
    book, stage, wording = head.book, head.stage, chapter.wording
    first, shortcut, last = book.network.chain
    table, own, around = (f"layer.{each.layer.type}" for each in (first, stage, shortcut))
    sums_up = last.layer.name in book.lesson.sheets.omit  # a sheet each way stands for the dense layer's
    if "data" in chapter.notes:
        yield with_word_numbers(book, chapter)
        yield Chapter("page.puzzle", "forward", partial(puzzle, book, examples), TEXT)
    elif wording == f"{table}.forward":
        body = partial(figures.word_rows, first)
        yield replace(chapter, wording="page.word_rows", body=body, equations=())
    elif wording == "attending.key.forward" and head.parts.key.shape[-1] == 2:
        yield chapter
        yield Chapter("page.match", "forward", partial(arrows.match, head), TEXT, [stage])
    elif wording == "attending.average.backward":
        for key, sheet in (("page.trade", trade.give_and_take), ("page.price", trade.worth_it)):
            yield Chapter(key, "backward", partial(sheet, head), TEXT, [stage], part_of="backward")
        yield chapter
    elif wording == "attending.turn_query.backward" and head.parts.key.shape[-1] == 2:
        yield chapter
        yield Chapter("page.turn", "backward", partial(arrows.turn, head), TEXT, [stage], part_of="backward")
    elif wording == f"{own}.forward":
        rules = [rule(each.result, book.names) for each in (stage, shortcut)]
        body = partial(figures.adding, head, shortcut)
        yield following(
            head, stage.result, replace(chapter, wording="page.adding", body=body, equations=rules)
        )
    elif wording == f"{around}.forward":
        if sums_up:
            guess = Chapter("page.guess", "forward", partial(figures.guess, book), route=["loss"])
            yield remarked(guess, "guess", partial(readings.guess, head))
    elif wording == "attending.wish.backward" and sums_up:
        error = Chapter(
            "page.error", "backward", partial(figures.error, head), route=["loss"], part_of="backward"
        )
        yield from (
            remarked(error, "error", partial(readings.error, head)),
            chapter,
        )
    elif wording in (f"{own}.sheet.weights.backward", f"{own}.backward", f"{around}.backward"):
        yield replace(chapter, part_of="gradients")  # only the word table's gradient needs them
    elif wording == "attending.gradient.gradients":
        yield replace(chapter, notes=())  # it ends the story, so it stays when the other gradients go
    elif wording == "page.training":
        yield from (heat.one_step(head), heat.heat_maps(examples), chapter)
    elif wording == "page.weights":
        yield replace(chapter, body=partial(figures.starting_weights, book))
    elif wording == "page.pad":
        yield replace(chapter, body=partial(heat.on_the_pad, head, chapter.body))
    else:
        yield chapter
