"""`export`: from a workbook's present inputs to a Keras or PyTorch script."""

from pathlib import Path
from typing import Literal

from excelnn.errors import ExcelnnError
from excelnn.files import write_text
from excelnn.progress import Progress, silently
from excelnn.readback.book import READING_STAGES, SavedBook
from excelnn.readback.engines import on_ironcalc
from excelnn.readback.inputs import snapshot
from excelnn.scripts import script


def export(
    workbook: str | Path,
    output: str | Path | None = None,
    *,
    to: Literal["keras", "torch"] = "keras",
    force: bool = False,
    progress: Progress = silently,
) -> Path:
    """Write a script that trains as the workbook does, and prints its weights beside the workbook's.

    The workbook is recomputed first, so stale stored results do no harm.
    """
    if to not in ("keras", "torch"):
        raise ExcelnnError(f"A script can be written for keras or torch, not for {to}.")
    source = Path(workbook)
    path = Path(output or f"{source.stem}_{to}.py")
    if path.resolve() == source.resolve():
        raise ExcelnnError(f"{path} is the workbook itself. Choose another name with -o.")
    if path.name in ("keras.py", "torch.py", "numpy.py"):
        raise ExcelnnError(f"A script named {path.name} would import itself. Choose another name with -o.")
    with progress("Recomputing", READING_STAGES) as advance:
        book = SavedBook(source, on_ironcalc, advance)
    write_text(path, script(snapshot(book), to), force=force)
    return path
