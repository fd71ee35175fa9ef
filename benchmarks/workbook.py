"""The open workbook in LibreOffice: retraining, opening, and clicks on sliders. It prints two tables.

    python -m benchmarks.workbook [YARDSTICK.xlsx]

The yardstick is a `rabbit` workbook of any release; without one, today's. It needs Linux, LibreOffice with
python3-uno, Xvfb, and Keras on JAX.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import excelnn
from excelnn.layout.screen import DEFAULT
from excelnn.resources import COURSE
from tests.books import cell, record_of
from tests.spreadsheets import Office, office_on_screen, running_office

EDITS, OPENINGS, CLICKS = 7, 2, 3

# In Keras's usual float32. The first `fit` compiles, and the later ones are warm.
_FIT = f"""
import time, keras
from keras.layers import Conv2D, Dense, Flatten, MaxPooling2D
from excelnn.sources.builtin import builtin_lesson
from excelnn.words import load_words
samples = builtin_lesson("rabbit", load_words()).data.samples
layers = [Conv2D(2, 2, activation="relu"), MaxPooling2D(2), Flatten(), Dense(2, activation="softmax")]
model = keras.Sequential([keras.Input((5, 5, 1)), *layers])
model.compile(keras.optimizers.SGD(0.08), "categorical_crossentropy", metrics=["accuracy"])
y = keras.utils.to_categorical(samples.y)
for _ in range({1 + EDITS}):
    start, worked = time.perf_counter(), time.process_time()
    model.fit(samples.x, y, epochs=100, batch_size=1, shuffle=False, verbose=0)
    print(min(time.perf_counter() - start, time.process_time() - worked))
"""


def timed(office: Office, work: Callable[[], object]) -> float:
    """The lesser of the clock's time and the processor's, so that other programs count for little."""
    worked, start = office.processor_time(), time.perf_counter()
    work()
    return float(min(time.perf_counter() - start, office.processor_time() - worked))


def opening(office: Office, path: Path, tiny: Path) -> float:
    times = []
    for _ in range(OPENINGS):
        office.open(tiny)  # so that closing a large workbook is not counted
        times.append(timed(office, partial(office.open, path)))
    return min(times)


def retraining(office: Office, path: Path) -> float | None:
    """Of the open workbook: from a new rate until the last loss and a trained weight can be read."""
    record = record_of(path)
    if "steps" not in record.long:
        return None
    weight, rate = record.long["steps"][next(iter(record.model.weight_shapes))], cell(record.typed["rate"])
    results = [cell(record.epochs["loss"], -1), weight.region[..., -1].cells()[0]]

    def edit(value: float) -> None:
        office.type({rate: value})
        office.read(results)

    (usual,) = office.read([rate])
    return median(timed(office, partial(edit, usual * (0.99 - turn / 100))) for turn in range(EDITS))


def clicks(office: Office, path: Path) -> Iterator[tuple[float, str]]:
    """Of each slider, with its sheet, in the window that the pages are made for."""
    office.open(path, list(map(int, DEFAULT.split("x"))))
    for sheet in record_of(path).formulas:
        if sliders := office.sliders(sheet):
            office.show(sheet)
        for index, slider in enumerate(sliders):
            ways = [(turn % 2 == 0) == (slider["value"] < slider["high"]) for turn in range(CLICKS)]
            presses = [partial(office.press_arrow, index, forward=forward) for forward in ways]
            yield median(timed(office, press) for press in presses), sheet
            assert office.sliders(sheet)[index] != slider, f"A slider on {sheet} did not move"


def main(yardstick: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        books = {name: excelnn.build(name, Path(folder, f"{name}.xlsx")).path for name in COURSE}
        fits = subprocess.check_output(
            [sys.executable, "-c", _FIT], env=os.environ | {"KERAS_BACKEND": "jax"}
        )
        first_fit, *later_fits = map(float, fits.split())
        with running_office() as office:
            measured = {
                name: (opening(office, path, books["bank"]), retraining(office, path))
                for name, path in {"yardstick": Path(yardstick or books["rabbit"]).resolve(), **books}.items()
            }
        opens, retrains = measured["yardstick"]
        rabbit, warm = measured["rabbit"][1], median(later_fits)
        assert retrains and rabbit
        print("| Training `rabbit` | Time | Of a warm `fit` |\n|---|--:|--:|")
        ways = {"Keras's first `fit`": first_fit, "Keras's warm `fit`": warm, "The yardstick": retrains}
        for name, seconds in (ways | {"The workbook": rabbit}).items():
            print(f"| {name} | {seconds:.2f} s | {seconds / warm:.2f} |")

        print(f"\nIn brackets: of the yardstick's opening, {opens:.1f} s, or of its retraining.\n")
        print(
            "| Lesson | Opening | Retraining | Median click | Slowest click | On |\n|---|--:|--:|--:|--:|---|"
        )
        with office_on_screen() as office:
            for name, path in books.items():
                (opened, trained), each = measured[name], list(clicks(office, path))
                usual, (slowest, sheet) = median(seconds for seconds, _ in each), max(each)
                columns = [
                    f"{opened:.1f} s ({opened / opens:.1f})",
                    f"{trained:.2f} s ({trained / retrains:.1f})" if trained else "",
                    *(f"{seconds * 1000:.0f} ms ({seconds / retrains:.2f})" for seconds in (usual, slowest)),
                ]
                print(f"| `{name}` | {' | '.join(columns)} | {sheet} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
