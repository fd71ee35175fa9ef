"""Taking the fingerprints of a sheet's cells that numpy cannot judge, as the sheet is written."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from excelnn.maths.blocks import Ints, Mask
from excelnn.record import Bitmap, Region, Watched
from excelnn.xlsx import fingerprints
from excelnn.xlsx.fingerprints import Fingerprints
from excelnn.xlsx.live import Live, clean
from excelnn.xlsx.sheet import AnyFormulas, Patch, Sheet
from excelnn.xlsx.texts import Texts, decoded, encoded


class Watcher:
    def __init__(
        self, sheet: Sheet, *, judged: Sequence[Region], typed: Sequence[Region], words_in: int | None
    ) -> None:
        """Formulas are watched unless `judged`, numbers unless `typed`, and words in one column alone."""
        self._shape = tuple(last + 1 for last in sheet.corner)
        self._judged, self._typed = self._mask(judged), self._mask(typed)
        self._found: list[tuple[Ints, Fingerprints]] = []  # with each cell's number in reading order
        contents = {at: content for at, (content, _) in sheet.cells.items()}
        formulas = {at: each.on(sheet.name) for at, each in contents.items() if isinstance(each, Live)}
        numbers = {at: each for at, each in contents.items() if not isinstance(each, Live | str | None)}
        words = {
            at: clean(each)
            for at, each in contents.items()
            if isinstance(each, str) and at[1] == words_in and each.strip()
        }
        rows, columns = np.array([*formulas, *numbers, *words], dtype=np.int64).reshape(-1, 2).T
        found = (
            fingerprints.of_formulas(list(formulas.values())),
            fingerprints.of_numbers(np.array(list(numbers.values()), dtype=np.float64)),
            fingerprints.of_words(list(words.values())),
        )
        self._note(rows, columns, np.concatenate(found))
        has_formula = self._mask(())
        has_formula[rows[: len(formulas)], columns[: len(formulas)]] = True
        for patch in sheet.patches:
            if patch.formulas:
                has_formula[patch.rows, patch.columns] = True
                patch.formulas = partial(self._print, patch, patch.formulas)
            elif not patch.is_text:
                self._note(patch.rows, patch.columns, fingerprints.of_numbers(patch.values))
        self.formulas = Bitmap.of(has_formula)

    def watched(self) -> Watched:
        numbers, found = (np.concatenate(each) for each in zip(*self._found, strict=True))
        numbers, order = np.unique(numbers, return_index=True)
        cells = np.zeros(self._shape, dtype=bool)
        cells.flat[numbers] = True
        return Watched.of(cells, found[order])

    def _mask(self, regions: Sequence[Region]) -> Mask:
        mask = np.zeros(self._shape, dtype=bool)
        for region in regions:
            mask[region.rows, region.columns] = True
        return mask

    def _print(self, patch: Patch, formulas: AnyFormulas) -> Texts:
        # Some are built as mere values, as a sum of no terms is, and must not be taken for replaced ones.
        printed, judged = encoded(formulas()), self._judged[patch.rows, patch.columns]
        wanted = ~judged | fingerprints.are_values(printed).reshape(judged.shape)
        if np.count_nonzero(wanted):
            found = fingerprints.of_formulas(decoded(printed[wanted.ravel()]))
            self._note(patch.rows[wanted], patch.columns[wanted], found)
        return printed

    def _note(self, rows: Ints, columns: Ints, found: Fingerprints) -> None:
        fixed = ~self._typed[rows, columns].ravel()
        self._found.append((np.ravel(rows * self._shape[1] + columns)[fixed], found.ravel()[fixed]))
