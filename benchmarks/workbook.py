"""The open workbook in LibreOffice, against Keras's first `fit` of the same lesson.

    python -m benchmarks.workbook

It needs LibreOffice with python3-uno, and Keras; KERAS_BACKEND chooses the back end.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import excelnn
from excelnn.resources import COURSE
from tests.books import cell, record_of
from tests.spreadsheets import Office, running_office

ROUNDS = 7

# In a fresh process each time, and in Keras's usual float32. Only `fit` is timed.
_FIT = """
import time, keras
from keras.layers import Conv2D, Dense, Flatten, MaxPooling2D
from excelnn.sources.builtin import builtin_lesson
from excelnn.words import load_words
samples = builtin_lesson("rabbit", load_words()).data.samples
layers = [Conv2D(2, 2, activation="relu"), MaxPooling2D(2), Flatten(), Dense(2, activation="softmax")]
model = keras.Sequential([keras.Input((5, 5, 1)), *layers])
model.compile(keras.optimizers.SGD(0.08), "categorical_crossentropy", metrics=["accuracy"])
y = keras.utils.to_categorical(samples.y)
start = time.perf_counter()
model.fit(samples.x, y, epochs=100, batch_size=1, shuffle=False, verbose=0)
print(time.perf_counter() - start)
"""


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def edits(office: Office, path: Path) -> dict[str, float]:
    """Each edit is timed until the results that it reaches can be read."""
    record = record_of(path)
    trained = [cell(record.epochs["loss"], -1), cell(record.long["steps"]["conv1.bias"], 0, -1)]
    shown = [cell(record.shown[name], 0) for name in ("conv1.bias_new", "dense1.bias_new")]
    verdict = [cell(record.long["pad"]["guess"], 0)]
    cases = {
        "A new learning rate": (cell(record.typed["rate"]), lambda turn: 0.07 - turn / 1000, trained),
        "A starting weight": (cell(record.typed["conv1.bias"], 0), lambda turn: turn / 100, trained),
        "A pixel of a picture": (
            cell(record.typed["sample"], 0, 0, 0, 0),
            lambda turn: 1 - turn % 2,
            trained,
        ),
        "Another training_step": (cell(record.choices["step"]), lambda turn: 50 * turn + 2, shown),
        "A pixel on the pad": (cell(record.pad["sample"], 0, 0, 0), lambda turn: 1 - turn % 2, verdict),
    }

    def edit(where: object, value: float, results: list[object]) -> None:
        office.type({where: value})
        office.read(results)

    office.open(path)
    return {
        name: statistics.median(timed(partial(edit, where, value(turn), results)) for turn in range(ROUNDS))
        for name, (where, value, results) in cases.items()
    }


def main() -> None:
    os.environ.setdefault("KERAS_BACKEND", "torch")
    with tempfile.TemporaryDirectory() as folder, running_office() as office:
        books = {name: excelnn.build(name, Path(folder, f"{name}.xlsx")).path for name in COURSE}
        fit = min(float(subprocess.check_output([sys.executable, "-c", _FIT])) for _ in range(3))
        print(f"Keras's first fit, on {os.environ['KERAS_BACKEND']}: {fit:.2f} s")
        for name, seconds in edits(office, books["rabbit"]).items():
            print(f"{name}: {seconds:.3f} s, {seconds / fit:.2f} of that")
        for name, path in books.items():
            times = []
            for _ in range(3):
                office.open(books["bank"])  # so that closing a large workbook is not counted
                times.append(timed(partial(office.open, path)))
            print(f"Opening {name}: {min(times):.1f} s")


if __name__ == "__main__":
    main()
