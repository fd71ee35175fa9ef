"""Cells that no longer hold what was built, whatever their results."""

from collections.abc import Iterator

import numpy as np

from excelnn.maths.blocks import Mask
from excelnn.phrases import shortened
from excelnn.readback.book import SavedBook
from excelnn.readback.cells import numbers, padded
from excelnn.readback.faults import Problems, spelled
from excelnn.readback.formulas import formulas_of_note
from excelnn.record import CellAddress, Region, Watched
from excelnn.xlsx import fingerprints

FormulasByCell = dict[tuple[int, int], str]


class Changes:
    def __init__(self, book: SavedBook) -> None:
        self.book = book
        self.problems: Problems = {}
        self.in_workings = False  # a watched cell was changed, so the pages may fetch the wrong step
        for sheet in book.record.watched or book.record.formulas:
            self._look_at(sheet)

    def _look_at(self, sheet: str) -> None:
        book, watched = self.book, self.book.record.watched.get(sheet)
        built, present = book.formula_masks(sheet)
        wanted = padded(watched.cells.mask, built.shape, False) if watched else np.zeros_like(built)
        formulas = formulas_of_note(book.path, sheet, wanted)
        changed = Region(sheet, *np.nonzero(built & ~present)).cells()
        changed += [
            (sheet, *at)
            for at, formula in formulas.items()
            if built[at] and not wanted[at] and (watched or not self._may_be_as_built(formula))
        ]
        built = padded(built, wanted.shape, False)
        if watched:
            changed += self._unlike(sheet, watched, formulas)
        self.in_workings |= any(wanted[cell[1:]] for cell in changed)
        self.problems |= self._described(sheet, sorted(set(changed)), built, formulas)

    def _may_be_as_built(self, value: str) -> bool:
        """Format 1 does not say which formulas were values: sums of no terms, and lone winners in a pool."""
        pools = any(layer.type == "max_pool" for layer in self.book.record.model.layers)
        return (value.isdigit() and (pools or value == "0")) or value.startswith("0/")

    def _unlike(self, sheet: str, watched: Watched, formulas: FormulasByCell) -> list[CellAddress]:
        region = Region(sheet, *np.nonzero(watched.cells.mask))
        values, texts = self.book.values(region), [formulas.get(cell[1:]) for cell in region.cells()]
        is_formula, held = np.array([text is not None for text in texts], dtype=bool), numbers(values)
        is_word = ~is_formula & ~np.isfinite(held)
        found = fingerprints.of_numbers(np.where(np.isfinite(held), held, 0))
        found[is_word] = fingerprints.of_words(list(map(str, values[is_word])))
        found[is_formula] = fingerprints.of_formulas([text for text in texts if text is not None])
        return region.cells(watched.changed(found))

    def _described(
        self, sheet: str, cells: list[CellAddress], built: Mask, formulas: FormulasByCell
    ) -> Iterator[tuple[CellAddress, str]]:
        rows, columns = np.array([cell[1:] for cell in cells], dtype=np.int64).reshape(-1, 2).T
        for cell, value in zip(cells, self.book.values(Region(sheet, rows, columns)), strict=True):
            if (formula := formulas.get(cell[1:])) is not None:
                fate = f"changed to ={shortened(formula, 60)}"
            else:
                fate = "emptied" if value is None else f"typed over with {spelled(value)}"
            yield cell, f"held {'a formula' if built[cell[1:]] else 'a fixed value'}, and was {fate}."
