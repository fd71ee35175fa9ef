"""Faults that can be seen without any maths, and how any faulty cell is named."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from excelnn.readback.book import SavedBook
from excelnn.readback.cells import Error
from excelnn.record import CellAddress, Location, Record, Region
from excelnn.xlsx.grid import address

Problems = dict[CellAddress, str]  # what is wrong with each cell, causes first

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
    sheet: str
    cell: str
    what: str  # what the cell is for
    problem: str

    def __str__(self) -> str:
        return f"'{self.sheet}'!{self.cell} ({self.what}) {self.problem}"


def spelled(value: object) -> str:
    if isinstance(value, str) and not isinstance(value, Error):
        return f'the text "{value[:40]}"'
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def bad_inputs(book: SavedBook) -> Problems:
    """Typed cells that training or a prediction needs, and that hold no fitting number."""
    problems: Problems = {}
    classes = max(book.record.model.outputs, 2)
    for name, place in [*book.record.typed.items(), *book.record.typed_held_out.items()]:
        problems |= _not_numbers(book, place)
        if name == "label":
            labels = book.numbers(place.region)
            strays = ~np.isin(labels, range(classes)) & ~np.isnan(labels)
            remedy = f"is not a class. Type a whole number from 0 to {classes - 1}."
            problems |= dict.fromkeys(place.region.cells(strays), remedy)
    return problems


def bad_choices(book: SavedBook) -> Problems:
    problems: Problems = {}
    for place in book.record.choices.values():
        problems |= _not_numbers(book, place)
    for place in book.record.pad.values():
        problems |= _not_numbers(book, place, may_be_empty=True)
    return problems


def _not_numbers(book: SavedBook, place: Location, *, may_be_empty: bool = False) -> Problems:
    missing = np.isnan(book.numbers(place.region))
    return {
        cell: f"{'is empty' if value is None else f'holds {spelled(value)}'}. Type a number there."
        for cell, value in zip(place.region.cells(missing), book.values(place.region)[missing], strict=True)
        if value is not None or not may_be_empty
    }


def lost_formulas(book: SavedBook) -> Problems:
    problems: Problems = {}
    for sheet, lost in book.lost_formulas.items():
        region = Region(sheet, *np.nonzero(lost))
        for cell, value in zip(region.cells(), book.values(region), strict=True):
            fate = "emptied" if value is None else f"typed over with {spelled(value)}"
            problems[cell] = f"held a formula, and was {fate}."
    return problems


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
    return "part of the sheet's text or workings"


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
