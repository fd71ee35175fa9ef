"""The weights through training: as they start, to type in, and what the first of them have become."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.contents import Fixed
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import Items
from excelnn.layout.figures import Figure, stacked
from excelnn.layout.theme import PLAIN
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.maths.what_if import what_if
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages import votes
from excelnn.workbook.size import SMALL_PICTURE
from excelnn.xlsx.live import live

_FEW_LAYERS = 4


def starting_weights(book: LessonBook, draft: PageDraft) -> Box:
    stages = book.network.weighted

    def layer(stage: Stage) -> Box:
        """In a deep stack, "unit 1" beside and above every table would take the numbers' room."""
        named = len(stages) <= _FEW_LAYERS or stage.input is book.network.x
        figures = [book.starting_weight(draft, each) for each in stage.weights]
        return draft.headed(book.names.layer(stage), stacked(figures, named=named))

    return draft.flow(*map(layer, stages))


def at_the_start(book: LessonBook, draft: PageDraft, weight: Block) -> Figure:
    """Before all training, also where that lies before the live steps."""
    figure = Figure(draft, weight, content=Fixed(values=book.lesson.weights[weight.name]))
    figure = figure if book.history.first else book.from_long(draft, weight, "steps")
    return figure.captioned(book.words("learnt.start", name=weight.symbol))


def learnt(book: LessonBook, stage: Stage, draft: PageDraft) -> Box:
    """A layer's weights through training, with what filters make of a picture."""
    weight = next(iter(stage.weights))
    if votes.suits(book, weight):
        return votes.votes(book, weight, draft)
    rows = max(weight.shape[0], stage.output.shape[0]) * weight.is_picture
    shows: dict[str, Callable[[Block], Figure]] = {
        "start": partial(at_the_start, book, draft),
        "now": partial(Figure, draft),
        "end": lambda each: book.from_long(draft, each, "steps", int(book.history.starts[-1])),
    }

    def styled(figure: Figure, key: str) -> Figure:
        figure = figure.captioned(book.words(f"learnt.{key}", name=weight.symbol))
        return figure.styled(decimals=2).arranged(panel_rows=rows * figure.block.is_picture)

    def weights(key: str, blocks: Iterable[Block] = stage.weights) -> Box:
        return stacked([styled(shows[key](each), key) for each in blocks], named=key == "start", headed=True)

    if not weight.is_picture:
        return draft.line(weights("start"), "→", weights("now"), "→", weights("end"))
    trained = book.twins(stage.weights, book.final)

    def found_in(picture: Block) -> Box:
        found = what_if(stage.output, trained | {stage.input: picture})[stage.output]
        return styled(Figure(draft, found), "found_end").box()

    if not (samples := _one_of_each(book, stage, draft)):
        items: Items = [weights("now"), "→", styled(Figure(draft, stage.output), "found").box(), ""]
        return draft.line(
            Figure(draft, stage.input).box(), "", *items, weights("end"), "→", found_in(stage.input)
        )
    # A row for each filter, and a column for each picture.
    start, now, end = (weights(key, [weight]) for key in shows)
    columns = [above(each.box(), space([8]), found_in(each.block), centred=True) for each in samples]
    kernels, heights = draft.line(start, "→", now, "→", end), samples[0].box().heights
    key = draft.cell(book.words("learnt.key"), PLAIN.but(size=12), heights, kernels.width)
    return draft.line(above(key, space([8]), kernels), "", beside(*columns, gap=1))


def _one_of_each(book: LessonBook, stage: Stage, draft: PageDraft) -> list[Figure]:
    """The first picture of each of two classes, if they are small and the layer reads them as they are."""
    network, samples, held = book.network, book.lesson.data.samples, book.history.held
    is_small = stage.input is network.sample and network.sample.size <= SMALL_PICTURE
    if not (is_small and network.labelled and samples.y is not None and len(book.names.classes) == 2):
        return []

    def figure(at: int) -> Figure:
        picture, canvas = replace(network.sample), draft.canvas
        canvas.values[picture] = samples.x[held[at]]
        canvas.fetchers[picture] = lambda page: page.fetch(book.typed[network.sample], book.gate() * live(at))
        caption = book.words("status.picture", number=held[at] + 1).capitalize()
        return Figure(draft, picture, caption).styled(shading="ink" if samples.x.min() >= 0 else "heat")

    return list(map(figure, sorted(np.unique(samples.y[held], return_index=True)[1].tolist())))
