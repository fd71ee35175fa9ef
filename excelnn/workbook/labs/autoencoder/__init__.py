"""An autoencoder of grey pictures: its copies as pictures, the map of its codes, and sliders that draw."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from excelnn.layout.boxes import Box
from excelnn.layout.equation import rule
from excelnn.workbook.chapter import MAPS, PICTURES, TEXT, CellShape, Chapter
from excelnn.workbook.copying import bottleneck
from excelnn.workbook.labs import Lab
from excelnn.workbook.labs.autoencoder import codes, way_through
from excelnn.workbook.labs.autoencoder.pictured import Pictured
from excelnn.workbook.labs.autoencoder.weights import starting_weights
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.codes import MOST_PICTURES, CodeSums
from excelnn.workbook.size import cells, written

_LONGEST_CODE = 4  # each of its numbers has a picture of weights
_SINGLES = 600


class Autoencoder(Lab):
    @property
    def suits(self) -> bool:
        lesson, narrowest = self.lesson, bottleneck(self.lesson)
        short = narrowest and narrowest.output.size <= _LONGEST_CODE and not narrowest.output.is_picture
        return bool(short and lesson.model.input[2:] == (1,) and lesson.schedule.steps)

    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        network, code = self.lesson.network, Pictured(self.lesson).code.size
        count, pixels = min(len(self.lesson.data.samples), MOST_PICTURES), network.sample.size
        forward = cells([network.sample, *written([network.prediction], [])])
        on_long_sheets = 3 * cells([*network.weights, *network.scaling]) + (2 * count + 1) * forward
        return on_long_sheets + (2 * count + 4 * code + 21) * pixels + (count + 8) * code, _SINGLES

    def add_long_sheets(self, book: LessonBook) -> None:
        self._sums = CodeSums(book, Pictured(self.lesson).code)

    def arrange(self, book: LessonBook, chapters: list[Chapter]) -> list[Chapter]:
        pictured, arranged = Pictured(self.lesson), list[Chapter]()
        for chapter in chapters:
            match chapter.wording:
                case "page.pictures":
                    arranged += [replace(chapter, wording="page.originals"), *_way_through(book, pictured)]
                case "page.training":
                    arranged += [chapter, *self._results(book, pictured)]
                case "page.pad":
                    body = partial(way_through.own_picture, book, pictured)
                    arranged.append(replace(chapter, wording="page.own_picture", body=body, cells=PICTURES))
                case "page.weights":
                    arranged.append(
                        replace(chapter, body=partial(starting_weights, book, pictured), cells=MAPS)
                    )
                case _:
                    arranged.append(chapter)
        return arranged

    def _results(self, book: LessonBook, pictured: Pictured) -> list[Chapter]:
        def page(topic: str, group: str, body: Callable[..., Box], cells: CellShape) -> Chapter:
            """The sums are made after the chapters."""
            return Chapter(
                f"page.{topic}", group, lambda draft: body(book, pictured, self._sums, draft), cells
            )

        sheets = [page("copies", "update", codes.copies, PICTURES)]
        if pictured.code.size == 2:
            invent = replace(page("invent", "explore", codes.invent, (1.15, 58)), follows_step=False)
            sheets += [page("code_map", "update", codes.code_map, TEXT), invent]
        return sheets


def _way_through(book: LessonBook, pictured: Pictured) -> list[Chapter]:
    network, narrowest, last = book.network, pictured.narrowest, book.network.chain[-1]
    sheets = [
        Chapter("page.round_trip", "forward", partial(way_through.round_trip, book, pictured), PICTURES)
    ]
    # Only a layer that touches both the pixels and the code has weights that can be shown as pictures.
    for topic, body, stage, adjoins in (
        ("encoder", way_through.encoder, narrowest, pictured.is_flat(narrowest.input)),
        ("decoder", way_through.decoder, last, last.input is pictured.code),
    ):
        joins_all = any(weight.axes == (*stage.input.axes, *stage.result.axes) for weight in stage.weights)
        if adjoins and joins_all:
            rules = [rule(block, book.names) for block in (stage.result, stage.output)]
            drawn, code = partial(body, pictured), [stage.layer.keras(stage).text]
            sheets.append(Chapter(f"page.{topic}", "forward", drawn, (1.3, 48), equations=rules, keras=code))
    compare, code = partial(way_through.compare, book, pictured), [f"loss={network.scoring.keras}()"]
    return [*sheets, Chapter("page.compare", "forward", compare, PICTURES, ["loss"], keras=code)]
