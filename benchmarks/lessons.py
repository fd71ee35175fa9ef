"""The lessons that the benchmark builds: deep or wide, at a million formulas and near the limit."""

from pathlib import Path

import numpy as np

_DEEP = """
[model]
input = [2]
loss = "binary_cross_entropy"
layers = [
  {{ type = "dense", units = {units}, activation = "tanh" }},
  {{ type = "dense", units = 1, activation = "sigmoid" }},
]
[train]
learning_rate = 0.1
epochs = {epochs}
budget = 4_000_000
[data]
x = [[0, 0], [0, 1], [1, 0], [1, 1]]
y = [0, 1, 1, 0]
"""

_WIDE = """
[model]
input = [28, 28, 1]
loss = "cross_entropy"
layers = [
  {{ type = "conv2d", filters = {filters}, kernel_size = 3, activation = "relu" }},
  {{ type = "max_pool", pool_size = 2 }},
  {{ type = "flatten" }},
  {{ type = "dense", units = {units}, activation = "relu" }},
  {{ type = "dense", units = 10, activation = "softmax" }},
]
[train]
epochs = 0
[data]
x = {x}
y = [3]
"""


def sources(folder: Path) -> dict[str, str]:
    """What to give `excelnn build`, by name."""
    picture = np.random.default_rng(0).random((1, 28, 28)).round(2).tolist()
    texts = {
        "deep": _DEEP.format(units=6, epochs=3000),
        "wide": _WIDE.format(filters=8, units=32, x=picture),
        "deep, near the limit": _DEEP.format(units=18, epochs=4000),
        "wide, near the limit": _WIDE.format(filters=16, units=64, x=picture),
    }
    found = {"default": "rabbit"}
    for at, (name, text) in enumerate(texts.items()):
        path = folder / f"lesson{at}.toml"
        path.write_text(text)
        found[name] = str(path)
    return found
