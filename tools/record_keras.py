"""Run real Keras over each built-in lesson, and record where it ends, for the workbooks' Check sheets.

Run it after changing a lesson's numbers: python tools/record_keras.py [LESSON ...]
"""

import json
import sys

import numpy as np

from excelnn.maths.training import stack
from excelnn.resources import COURSE, LESSONS
from excelnn.scripts import keras_weights
from excelnn.snapshot import Snapshot
from excelnn.sources.lesson_file import read_lesson


def record(name: str) -> dict[str, object]:
    lesson = read_lesson(LESSONS / f"{name}.toml")
    batches = [lesson.schedule.batch(step) for step in range(lesson.schedule.steps)]
    throws = [lesson.network.throw(step, len(batch)) for step, batch in enumerate(batches)]
    dice = {block.name: np.moveaxis(each, -1, 0) for block, each in stack(throws or [{}]).items()}
    version, results = keras_weights(Snapshot(lesson, batches, 0, memory={}, results={}, dice=dice))
    if not batches:
        results = {"output": results["output"][0]}
    return {"version": version, "results": {block: array.tolist() for block, array in results.items()}}


def main(names: list[str]) -> None:
    for name in names or COURSE:
        print(f"Keras is running {name}", flush=True)
        (LESSONS / "keras" / f"{name}.json").write_text(json.dumps(record(name)) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
