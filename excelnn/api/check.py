"""`check`: recompute a workbook from its formulas, and compare it with numpy."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.maths.blocks import Floats
from excelnn.progress import Progress, silently
from excelnn.readback import faults
from excelnn.readback.audit import TOLERANCE, Audit
from excelnn.readback.book import READING_STAGES, SavedBook
from excelnn.readback.changes import Changes
from excelnn.readback.engines import on_ironcalc, on_libreoffice
from excelnn.readback.faults import Fault
from excelnn.readback.inputs import numpy_weights, snapshot
from excelnn.scripts import keras_weights
from excelnn.snapshot import Snapshot

_NAMED = 20


@dataclass(frozen=True)
class Report:
    path: Path
    engine: str
    formulas: int
    compared: int  # cells that were compared with numpy
    faults: list[Fault]  # causes, not their consequences; only the first few of `faulty`
    faulty: int
    # The largest difference in the final weights from a whole run of numpy, and of Keras if asked for.
    # If nothing trains, Keras's is in the outputs. After a fault neither is run.
    from_numpy: float | None = None
    from_keras: float | None = None
    keras_version: str = ""

    @property
    def sensitive(self) -> bool:
        """The run magnifies rounding, so no two programs end alike although every step is right."""
        return (self.from_numpy or 0) > TOLERANCE

    @property
    def ok(self) -> bool:
        return not self.faulty and (self.sensitive or (self.from_keras or 0) <= TOLERANCE)


def check(
    workbook: str | Path, *, libreoffice: bool = False, keras: bool = False, progress: Progress = silently
) -> Report:
    """Recompute a workbook, edited or not, and compare it with numpy. The file is never changed."""
    path = Path(workbook)
    engine, name = (on_libreoffice, "LibreOffice") if libreoffice else (on_ironcalc, "IronCalc")
    with progress("Checking", READING_STAGES + 2) as advance:
        book = SavedBook(path, engine, advance)
        changes, inputs = Changes(book), faults.bad_inputs(book)
        audit = Audit(book, sound_workings=not changes.in_workings)
        if not inputs:  # else the results show no number, which is no fault of theirs
            audit.run()
        plain = inputs | changes.problems
        problems = (plain | audit.problems | plain) or faults.error_cells(book)
        settings = faults.bad_settings(book)
        named = [faults.fault(book, *each) for each in islice(problems.items(), _NAMED)]
        report = Report(
            path, name, book.formulas, audit.compared, settings + named, len(settings) + len(problems)
        )
        advance(1)
        if not report.faulty:
            report = _with_whole_runs(report, snapshot(book), keras)
        advance(1)
    return report


def _with_whole_runs(report: Report, present: Snapshot, keras: bool) -> Report:
    def difference(theirs: dict[str, Floats]) -> float:
        return float(np.max([np.abs(theirs[name] - ours).max() for name, ours in present.results.items()]))

    if present.batches:
        try:
            report = replace(report, from_numpy=difference(numpy_weights(present)))
        except ExcelnnError as error:
            raise ExcelnnError(f"Training diverges in {report.path}. Lower learning_rate.") from error
    if keras:
        version, results = keras_weights(present)
        report = replace(report, from_keras=difference(results), keras_version=version)
    return report
