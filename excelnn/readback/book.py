"""A saved workbook, recomputed, and read through its record."""

import zlib
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Lesson, Samples, Scaling
from excelnn.maths.blocks import Block, Floats, Ints, Mask
from excelnn.maths.schedule import Batch, Schedule, batch_starts
from excelnn.progress import Advance
from excelnn.readback.cells import CellArray, SheetValues, formula_cells, numbers, padded, stored
from excelnn.readback.engines import Engine
from excelnn.record import FORMAT, SHEET, Record, Region, Version, unpack

READING_STAGES = 3
_MOVED = 5  # formulas that are gone, and as many new ones elsewhere on their sheet


def read_record(path: Path, cells: SheetValues) -> Record:
    if SHEET not in cells:
        raise ExcelnnError(
            f"{path} was not made by excelnn build, or its hidden sheet {SHEET} was renamed or deleted."
        )
    try:
        text = unpack("".join(filter(None, cells[SHEET][:, 1:2].ravel().tolist())))
        if Version.model_validate_json(text).format > FORMAT:
            raise ExcelnnError(f"{path} was made by a newer excelnn. Upgrade excelnn to read it.")
        return Record.model_validate_json(text)
    except (ValueError, TypeError, zlib.error) as error:
        raise ExcelnnError(
            f"The hidden sheet {SHEET} of {path} was changed, so its cells cannot be found. Build it again."
        ) from error


class SavedBook:
    def __init__(self, path: Path, engine: Engine, advance: Advance) -> None:
        if path.suffix.lower() not in (".xlsx", ".xlsm"):
            raise ExcelnnError(
                f"{path} is not an .xlsx workbook. Give one that excelnn built, saved as .xlsx."
            )
        self.path = path
        self._present = formula_cells(path)
        advance(1)
        self.record = read_record(path, stored(path, only=SHEET))
        self.formulas = sum(int(mask.sum()) for mask in self._present.values())
        for sheet in self.record.formulas:
            self._check_in_place(sheet)
        advance(1)
        self.cells = engine(path)
        advance(1)

    def _check_in_place(self, sheet: str) -> None:
        if sheet not in self._present:
            raise ExcelnnError(
                f'{self.path} has no sheet "{sheet}". If it was renamed, give it that name again; '
                "if it was deleted, build the workbook again."
            )
        built, now = self.formula_masks(sheet)
        if min((built & ~now).sum(), (now & ~built).sum()) >= _MOVED:
            raise ExcelnnError(
                f'Rows, columns or cells were moved on sheet "{sheet}" of {self.path}, '
                "so its numbers cannot be found. Undo that, or build the workbook again."
            )

    def formula_masks(self, sheet: str) -> tuple[Mask, Mask]:
        """Where formulas were built, and where they stand now, in one shape."""
        now, built = self._present[sheet], self.record.formulas.get(sheet)
        mask = padded(built.mask, now.shape, False) if built else np.zeros_like(now)
        return mask, padded(now, mask.shape, False)

    def values(self, region: Region) -> CellArray:
        cells = self.cells[region.sheet]
        inside = (region.rows < cells.shape[0]) & (region.columns < cells.shape[1])
        # Row 0 and column 0 are always empty.
        return np.asarray(cells[region.rows * inside, region.columns * inside], dtype=object)

    def numbers(self, region: Region) -> Floats:
        return numbers(self.values(region))

    @cached_property
    def lesson(self) -> Lesson:
        """The lesson that the typed cells now hold, with NaN where one holds no number."""
        record = self.record
        typed = {name: self.numbers(place.region) for name, place in record.typed.items()}
        train = record.train and record.train.model_copy(update={"learning_rate": float(typed["rate"])})
        x, *y = (np.moveaxis(typed[name], -1, 0) for name in ("sample", "label", "target") if name in typed)
        data = Data(
            Samples(x, y[0] if y else None),
            scaling=Scaling(typed["offset"], typed["spread"]) if "offset" in typed else None,
            target_scaling=(
                Scaling(typed["target_offset"], typed["target_spread"]) if "target_offset" in typed else None
            ),
            classes=record.names["classes"],
            features=record.names["features"],
            outputs=record.names["outputs"],
            vocabulary=record.names.get("vocabulary", ()),
        )
        weights = {name: typed[name] for name in record.model.weight_shapes}
        adjusted = {name: float(typed[name]) for name in (train.adjustable if train else ())}
        return Lesson(record.title, record.model, train, data, weights, adjusted=adjusted)

    @cached_property
    def blocks(self) -> dict[str, Block]:
        return self.lesson.network.blocks

    @cached_property
    def batches(self) -> list[Batch]:
        """The samples of each live step, among those that the workbook holds."""
        record = self.record
        schedule = Schedule.of(record.train, record.samples)
        live = list(map(schedule.turns, range(record.first_step, schedule.steps)))
        if record.order:
            return [record.order[start:stop] for start, stop in pairwise(batch_starts(live))]
        return [range(each.start - record.first_sample, each.stop - record.first_sample) for each in live]

    @cached_property
    def starts(self) -> Ints:
        """Each live step's first column on the training sheet, and the column of the final weights."""
        return batch_starts(self.batches)
