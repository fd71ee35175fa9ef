"""The lessons in tests/cases, which come with the numbers that Keras gave for them."""

from pathlib import Path

import numpy as np

CASES = sorted((Path(__file__).parent / "cases").glob("*.toml"))


def by_block(layers, suffix=""):
    return {
        f"{layer}.{part}{suffix}": np.array(array)
        for layer in layers
        for part, array in layers[layer].items()
    }
