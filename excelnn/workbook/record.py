"""Writing the hidden sheet on which a workbook describes itself, in the format of `excelnn.record`."""

from collections.abc import Mapping

import numpy as np
from openpyxl.utils import coordinate_to_tuple

from excelnn.layout.page import WORKINGS
from excelnn.layout.theme import SMALL
from excelnn.maths.blocks import Block
from excelnn.record import FORMAT, SHEET, Location, Locations, Record, pack
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.watcher import Watcher
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import ABS, AND, IF, Live, function
from excelnn.xlsx.sheet import Sheet

_CHUNK = 16_000  # characters in a cell, each of which may count twice towards Excel's 32,767


def add_record_sheet(book: LessonBook) -> Sheet:
    sheet = book.canvas.book.add(SHEET)
    sheet.hidden = sheet.protected = True
    return sheet


def is_unedited(book: LessonBook) -> Live:
    """1 while all that decides the result is as it was built: a weighted sum of each area is unchanged."""
    book.unedited = book.unedited or book.work(_compared_with_built(book))
    return book.unedited


def _compared_with_built(book: LessonBook) -> Live:
    sheet = next(sheet for sheet in book.canvas.book.sheets if sheet.name == SHEET)
    random, top, tests = np.random.default_rng(0), 1, []
    network = book.network
    placeholder = book.lesson.data.placeholder  # the pad then opens on the same blank sample, and is shown
    for block, area in (*book.typed.items(), *(book.pad.items() if placeholder else ())):
        if not book.trains and block in (network.rate, network.answer):
            continue
        keys = Area(sheet.name, top, 3, area.grid, random.integers(1_000, 9_999, area.grid.shape) / 1_000)
        sheet.fill(keys, SMALL)
        terms = keys.values * area.values
        total = float(terms.sum())
        tests.append(
            ABS(function("SUMPRODUCT", total, area.all, keys.all) - total)
            <= float(f"{np.abs(terms).sum() * 1e-13:.0e}")
        )
        top += area.grid.extent[0]
    if not book.trains:
        tests.append(book.step <= 1 if placeholder else book.step.equals(1))
    return IF(AND(*tests), 1, 0)


def write_record(book: LessonBook, sheet: Sheet) -> None:
    """It is completed last of all, since most formulas are printed only while they are being written."""
    record = _record(book)
    judged, pages = _judged(record, book), [page.sheet for page in book.canvas.pages]
    watchers = {
        each.name: Watcher(
            each,
            judged=[place.region for place in judged if place.sheet == each.name],
            typed=[place.region for place, _ in record.inputs if place.sheet == each.name],
            words_in=WORKINGS if each in pages else None,
        )
        for each in book.canvas.book.sheets
    }

    record.formulas = {name: watcher.formulas for name, watcher in watchers.items() if name != SHEET}

    def finish() -> None:
        record.watched = {name: watcher.watched() for name, watcher in watchers.items()}
        text = pack(record.model_dump_json().encode())
        for row, start in enumerate(range(0, len(text), _CHUNK), 1):
            sheet.put(row, 1, text[start : start + _CHUNK], SMALL)

    sheet.finish = finish


def _judged(record: Record, book: LessonBook) -> list[Location]:
    """Where `check` compares formulas with numpy."""
    given = {("trials", weight.name) for weight in book.network.weights}
    given |= {("steps", dice.name) for dice in book.network.dice}
    return [
        *record.shown.values(),
        *record.epochs.values(),
        *(copy for _, copy in record.copies),
        *(
            place
            for topic, places in record.long.items()
            for name, place in places.items()
            if topic != "kept" and (topic, name) not in given
        ),
    ]


def _record(book: LessonBook) -> Record:
    lesson, history, canvas = book.lesson, book.history, book.canvas
    data, blocks = lesson.data, book.network.blocks

    def places(areas: Mapping[Block, Area]) -> Locations:
        return {
            block.name: Location.of(area) for block, area in areas.items() if blocks.get(block.name) is block
        }

    early = history.schedule.turns(history.first).start if book.trains else 0
    return Record(
        format=FORMAT,
        title=lesson.title,
        model=lesson.model,
        train=lesson.train,
        names={key: getattr(data, key) for key in ("classes", "features", "outputs", "vocabulary")},
        captions={block.name: book.names.full(block) for block in history.wanted},
        samples=len(data.samples),
        first_sample=history.held.start,
        first_step=history.first,
        kept_steps=history.kept.steps.tolist() if history.first else [],
        follows_pad=lesson.follows_pad,
        order=history.live.column_samples.tolist() if history.schedule.shuffles else [],
        early_sums={score.name: each[-early:].sum() for score, each in history.early_scores.items() if early},
        choices={name: _place_of(cell) for name, cell in book.choices.items()},
        typed=places(book.typed),
        typed_held_out=places(book.typed_held_out),
        pad=places(book.pad),
        shown=places(canvas.homes),
        long={topic: places(areas) for topic, areas in book.long.items()},
        epochs=places({score: book.series[score.name] for score in book.network.scores if book.trains}),
        copies=[(Location.of(original()), Location.of(copy)) for original, copy in canvas.copies],
        formulas={},
        inputs=[(Location.of(area), allowed) for area, allowed in canvas.inputs],
    )


def _place_of(cell: Live) -> Location:
    quoted, _, address = cell.on("").rpartition("!")
    top, left = coordinate_to_tuple(address.replace("$", ""))
    return Location(sheet=quoted[1:-1].replace("''", "'"), top=top, left=left, grid=Grid(()))
