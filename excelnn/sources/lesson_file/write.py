"""The lesson that was chosen for some data, as a commented file to edit."""

import os
from pathlib import Path
from typing import Any

import tomlkit

from excelnn.sources.choose import ChosenLesson

_COMMENTS = {
    "seed": "another number gives other starting weights, and another mix",
    "input": "[features], or [rows, columns, channels]",
    "loss": '"cross_entropy", "binary_cross_entropy", "mse" or "half_squared_error"',
    "optimizer": 'or "adam"',
    "learning_rate": "the size of a step",
    "epochs": "passes through all the training samples",
    "batch_size": "samples in one step",
    "path": "relative to this file",
    "held_out": "samples kept from training, to test on",
    "target": "the column to predict",
    "scale": '"none", "standard", or a number to divide by',
    "split": '"words" or "letters"',
    "max_samples": "remove this line to use them all",
}


def lesson_text(choice: ChosenLesson, *, beside: Path) -> str:
    """TOML that reads back to `choice.lesson` from a file in the folder `beside`."""
    document = tomlkit.document()
    document.add(tomlkit.comment("Chosen by excelnn for this data. Change it, then: excelnn build THIS-FILE"))
    data = {"path": _way_to(choice.data, beside), **choice.keys["data"]}
    _fill(document, choice.keys | {"data": data})
    return tomlkit.dumps(document)


def _way_to(data: Path, folder: Path) -> str:
    # The data's own name is kept even if it is a link, since its ending says what kind of file it is.
    place = data.parent.resolve() / data.name
    try:
        return Path(os.path.relpath(place, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return place.as_posix()


def _fill(table: Any, keys: dict[str, Any]) -> None:
    for key, value in keys.items():
        if isinstance(value, dict):
            section = tomlkit.table()
            _fill(section, value)
            table[key] = section
        elif key == "layers":
            table[key] = tomlkit.array().multiline(True)
            table[key].extend(map(_inline, value))
        else:
            table[key] = value
            if key in _COMMENTS:
                table[key].comment(_COMMENTS[key])


def _inline(keys: dict[str, Any]) -> Any:
    """Spaced as the manual's examples are, which tomlkit does not do by itself."""
    pairs = ", ".join(f"{key} = {tomlkit.item(value).as_string()}" for key, value in keys.items())
    return tomlkit.value(f"{{ {pairs} }}")
