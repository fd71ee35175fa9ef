"""The whole `excelnn build` process, against libraries that merely write the same cells.

    python -m benchmarks.build [NAME ...]

The libraries get each sheet's rows ready-made in memory. They do no maths, store no results and style
nothing, and their start-up is not counted.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import openpyxl
import xlsxwriter

from benchmarks.lessons import sources

ROUNDS = 3
Sheets = dict[str, list[tuple[object, ...]]]

# A process starts with its parent's peak memory, so a small one stands between this one and the build.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def build(source: str, path: Path) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "excelnn", "build", source, "-o", path]
    # As installed, with compiled modules at hand.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    seconds, peak = subprocess.check_output(command, env=environment).split()
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def read(path: Path) -> Sheets:
    sheets = {}
    for sheet in openpyxl.load_workbook(path, read_only=True):
        sheet.reset_dimensions()  # no padding of short rows
        sheets[sheet.title] = list(sheet.iter_rows(values_only=True))
    return sheets


def with_openpyxl(sheets: Sheets, path: Path) -> None:
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def with_xlsxwriter(sheets: Sheets, path: Path) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)


def timed(write: Callable[[Sheets, Path], None], sheets: Sheets, path: Path) -> float:
    start = time.perf_counter()
    write(sheets, path)
    return time.perf_counter() - start


def compare(name: str, source: str, folder: Path) -> None:
    ours, theirs = folder / "ours.xlsx", folder / "theirs.xlsx"
    build(source, ours)
    sheets = read(ours)
    formulas = sum(
        str(cell).startswith("=") for rows in sheets.values() for row in rows for cell in row if cell
    )
    rounds = [
        (*build(source, ours), timed(with_openpyxl, sheets, theirs))
        for _ in range(ROUNDS if formulas < 2_000_000 else 1)
    ]
    seconds, peak, baseline = map(min, zip(*rounds, strict=True))
    other = timed(with_xlsxwriter, sheets, theirs)
    times = f"{seconds:.1f} s | {peak:.0f} MB | {baseline:.1f} s | {baseline / seconds:.1f}× | {other:.1f} s"
    print(f"| {name} | {formulas:,} | {times} |", flush=True)


def main(names: list[str]) -> None:
    print("| Workbook | Formulas | excelnn | Peak memory | openpyxl | Ratio | XlsxWriter |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, source in sources(Path(folder)).items():
            if name in names or not names:
                compare(name, source, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
