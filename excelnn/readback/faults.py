"""Faults that can be seen without any maths, and how any faulty cell is named."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from excelnn.maths.blocks import Mask
from excelnn.phrases import shown
from excelnn.readback.book import SavedBook
from excelnn.readback.cells import CellArray, Error, numbers
from excelnn.readback.formulas import harmful_settings
from excelnn.record import CellAddress, Location, Record
from excelnn.words import load_words
from excelnn.xlsx.allowed import ANY_NUMBER, Allowed, counting_to
from excelnn.xlsx.grid import address

Problems = dict[CellAddress, str]  # what is wrong with each cell, causes first

_SETTINGS = {
    "manual": (
        "Manual calculation",
        "is on, so edits change nothing. In Excel, choose Formulas > Calculation Options > Automatic.",
    ),
    "iterate": (
        "Iterative calculation",
        "is on, so a circular reference gives a number and no warning. "
        "In Excel, switch it off under File > Options > Formulas.",
    ),
    "precision": (
        "Precision as displayed",
        "is on, so every number is rounded as it is shown. "
        "In Excel, switch it off under File > Options > Advanced.",
    ),
}
_CHOICES = {
    "step": "training_step",
    "member": "the sample chosen from the batch",
    "nudged": "the weight to nudge",
    "followed": "the weight to follow",
}
_CASES = {
    "typed_held_out": "held-out sample",
    "held_out": "held-out sample",
    "epochs": "epoch",
    "trials": "trial",
    "map": "point",
}


@dataclass(frozen=True)
class Fault:
    sheet: str  # with `cell`, empty for a setting of the whole workbook
    cell: str
    what: str  # what the cell is for
    problem: str

    def __str__(self) -> str:
        if not self.cell:
            return f"{self.what} {self.problem}"
        return f"'{self.sheet}'!{self.cell} ({self.what}) {self.problem}"


def spelled(value: object) -> str:
    if isinstance(value, str) and not isinstance(value, Error):
        return f"the text {shown(value)}"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def bad_settings(book: SavedBook) -> list[Fault]:
    # Gnumeric switches iteration on by itself in a workbook of format 1, which did not say it was off.
    found = (name for name in harmful_settings(book.path) if name != "iterate" or book.record.format > 1)
    return [Fault("", "", *_SETTINGS[name]) for name in found]


def bad_inputs(book: SavedBook) -> Problems:
    """Typed cells that hold what they may not."""
    problems: Problems = {}
    english = load_words()
    for place, allowed in book.record.inputs or _inputs_of_format_1(book):
        values = book.values(place.region)
        bad, verb = ~_fits(values, allowed), "Choose" if allowed.words else "Type"
        for cell, value in zip(place.region.cells(bad), values[bad], strict=True):
            held = "is empty" if value is None else f"holds {spelled(value)}"
            problems[cell] = f"{held}. {verb} {allowed.wanted(english)}."
    return problems


def _inputs_of_format_1(book: SavedBook) -> list[tuple[Location, Allowed]]:
    record, batches = book.record, book.batches
    weights = counting_to(sum(weight.size for weight in book.lesson.network.weights))
    steps = len(batches) or len(book.lesson.data.samples)
    allowed = {
        "label": counting_to(record.model.classes - 1, 0),
        "rate": Allowed(low=0),
        "step": counting_to(record.first_step + steps, record.first_step + 1),
        "member": counting_to(min(record.train.batch_size, record.samples) if record.train else 1),
        "nudged": weights,
        "followed": weights,
    }
    typed = [*record.typed.items(), *record.typed_held_out.items(), *record.choices.items()]
    return [
        *((place, allowed.get(name, ANY_NUMBER)) for name, place in typed),
        *((place, Allowed(may_be_empty=True)) for place in record.pad.values()),
    ]


def _fits(values: CellArray, allowed: Allowed) -> Mask:
    if allowed.words:
        words = set(allowed.words)
        fits = np.reshape([_as_word(each) in words for each in values.flat], values.shape)
    else:
        held = numbers(values)
        fits = (allowed.low <= held) & (held <= allowed.high) & ((held == held.round()) | (not allowed.whole))
        fits &= (held != 0) | allowed.may_be_zero
    empty = np.reshape([each is None for each in values.flat], values.shape)
    return np.asarray(fits | (empty & allowed.may_be_empty))


def _as_word(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)


def error_cells(book: SavedBook) -> Problems:
    return {
        (sheet, row, column): f"gives {value}."
        for sheet in book.record.formulas
        for row, values in enumerate(book.cells[sheet].tolist())
        for column, value in enumerate(values)
        if type(value) is Error
    }


def fault(book: SavedBook, cell: CellAddress, problem: str) -> Fault:
    return Fault(cell[0], address(*cell[1:]), _what(book, cell), problem)


def _what(book: SavedBook, cell: CellAddress) -> str:
    record = book.record
    for kind, name, place in _places(record):
        if (found := _index_in(place, cell)) is None:
            continue
        if kind == "choices":
            return _CHOICES.get(name, name)
        case = []
        if len(found) > len(book.blocks[name].shape):
            *found, last = found
            case = _case(book, kind, last)
        entry = f" [{', '.join(str(at + 1) for at in found)}]" if found else ""
        return ", ".join([record.captions.get(name, name) + entry, *case])
    for original, copy in record.copies:
        if (found := _index_in(copy, cell)) is not None:
            at = int(np.ravel_multi_index(found, copy.grid.shape)) if found else 0
            return f"a copy of {_what(book, original.region.cells()[at])}"
    if any(_index_in(place, cell) is not None for place, _ in record.inputs):
        return "a cell to type in"
    return "part of the sheet's text, fixed numbers or workings"


def _places(record: Record) -> Iterator[tuple[str, str, Location]]:
    groups = {
        "choices": record.choices,
        "typed": record.typed,
        "typed_held_out": record.typed_held_out,
        "drawing": record.pad,
        "shown": record.shown,
        "epochs": record.epochs,
    }
    for kind, places in (groups | record.long).items():
        yield from ((kind, name, place) for name, place in places.items())


def _index_in(place: Location, cell: CellAddress) -> list[int] | None:
    if place.sheet != cell[0]:
        return None
    hits = np.argwhere((place.region.rows == cell[1]) & (place.region.columns == cell[2]))
    return hits[0].tolist() if len(hits) else None


def _case(book: SavedBook, kind: str, at: int) -> list[str]:
    """What an entry along a last axis stands for."""
    if kind == "steps":
        step = book.record.first_step + int(book.starts.searchsorted(at, "right"))
        return ["after the last step" if at == book.starts[-1] else f"step {step}"]
    if kind == "typed":
        return [f"sample {book.record.first_sample + at + 1}"]
    return [f"{_CASES[kind]} {at + 1}"] if kind in _CASES else []
