"""Nested lists of numbers, and pictures drawn as text, as arrays."""

from typing import Any

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats
from excelnn.phrases import key_path, shown

_DEEPEST = 8
_SHADES = {".": 0.0, " ": 0.0, "#": 1.0} | {str(digit): digit / 10 for digit in range(10)}


def number_array(value: Any, key: str) -> Floats:
    """Refuses ragged lists, and anything in them that is not a number."""
    shape: list[int] = []
    first = value
    while isinstance(first, list) and len(shape) < _DEEPEST:
        if not first:
            raise ExcelnnError(f"{key_path(key, *[0] * len(shape))} is an empty list. Put numbers in it.")
        shape.append(len(first))
        first = first[0]
    _check(value, tuple(shape), (key,))
    return np.array(value, float)


def _check(value: Any, shape: Shape, place: tuple[str | int, ...]) -> None:
    if not shape:
        if type(value) not in (int, float):
            raise ExcelnnError(f"{key_path(*place)} is {shown(value)}. Give a number there, without quotes.")
    elif not isinstance(value, list) or len(value) != shape[0]:
        found = f"has length {len(value)}" if isinstance(value, list) else f"is {shown(value)}"
        raise ExcelnnError(
            f"{key_path(*place)} {found}, but the first of its kind is a list of length {shape[0]}. "
            "Make them all alike."
        )
    else:
        for index, each in enumerate(value):
            _check(each, shape[1:], (*place, index))


def drawn_picture(drawing: Any, height: int, width: int, where: str) -> list[list[float]]:
    if isinstance(drawing, list) and all(isinstance(row, str) for row in drawing):
        drawing = "\n".join(drawing)
    if not isinstance(drawing, str):
        raise ExcelnnError(
            f'{where} is {shown(drawing)}. Draw it as text between """ and """, or use data.x.'
        )
    # Indentation and spaces between pixels are only looks, unless spaces are drawn as pixels.
    rows = ["".join(line.split()) for line in drawing.strip().splitlines()]
    if "." not in drawing and [len(row) for row in rows] != [width] * height:
        rows = [line.rstrip().ljust(width) for line in drawing.rstrip(" \t").splitlines()]
    if len(rows) != height:
        raise ExcelnnError(
            f"{where} has a height of {len(rows)}, but model.input has {height}. "
            "Make them agree; draw an empty row with dots."
        )
    for number, row in enumerate(rows, 1):
        if stray := next((mark for mark in row if mark not in _SHADES), None):
            raise ExcelnnError(
                f"{where} has {shown(stray)} in row {number}. "
                "Draw with . for 0, # for 1, and digits for tenths."
            )
        if len(row) != width:
            raise ExcelnnError(
                f"{where} has a width of {len(row)} in row {number}, but model.input has {width}. "
                "Make them agree, with a dot for each empty pixel."
            )
    return [[_SHADES[mark] for mark in row] for row in rows]
