"""The way back: a workbook's inputs as a Keras or PyTorch script."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path
from typing import Literal

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.files import scratch_folder
from excelnn.maths.blocks import Floats
from excelnn.scripts.to_keras import BACK_ENDS, keras_script
from excelnn.scripts.to_torch import torch_script
from excelnn.snapshot import Snapshot

_RUN = """
import json, pathlib, runpy, sys
script = runpy.run_path(sys.argv[1])
results = {name: array.tolist() for name, array in script["run"]().items()}
pathlib.Path(sys.argv[2]).write_text(json.dumps([script["keras"].__version__, results]))
"""


def script(snapshot: Snapshot, to: Literal["keras", "torch"]) -> str:
    """Pure ASCII, so that any editor and any console takes it."""
    return keras_script(snapshot) if to == "keras" else torch_script(snapshot)


def keras_weights(snapshot: Snapshot) -> tuple[str, dict[str, Floats]]:
    """Keras's version, and what the exported script arrives at, under the keys of `snapshot.results`."""
    if not importlib.util.find_spec("keras") or not any(map(importlib.util.find_spec, BACK_ENDS)):
        raise ExcelnnError(
            "Comparing with Keras needs Keras and one of its back ends. "
            'Run pip install ".[frameworks]" in the excelnn checkout.'
        )
    # In a process of its own: the script switches all of Keras to float64, before importing it.
    with scratch_folder() as folder:
        code, results = Path(folder, "lesson.py"), Path(folder, "results.json")
        code.write_text(keras_script(snapshot))
        done = subprocess.run(
            [sys.executable, "-P", "-c", _RUN, code, results],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2]
            raise ExcelnnError(
                f"Keras could not run the lesson ({reason}). To see more, run the exported script."
            )
        version, arrays = json.loads(results.read_text())
    return version, {name: np.array(values) for name, values in arrays.items()}
