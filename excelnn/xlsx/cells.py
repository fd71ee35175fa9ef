"""A sheet's cells as XML: the one thing that openpyxl cannot write, a formula with its result."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from html import escape
from itertools import groupby

import numpy as np
import orjson
from numpy.typing import NDArray

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.progress import Advance
from excelnn.xlsx.grid import ROW_STRIDE, address, digits, letters, span
from excelnn.xlsx.live import Live, clean
from excelnn.xlsx.sheet import Content, Patch, Sheet
from excelnn.xlsx.style import Style
from excelnn.xlsx.texts import Texts, decoded, encoded, parted, spliced, unpadded, windows

_LAST_ROW = 1 << 20
_AT_ONCE = 4_000  # cells that are put in order together, at least
_BAND = 12_000  # cells of a patch that are printed together, at most
_CHUNK = 100_000  # bytes, few enough for a processor's cache
_SMALLEST = 1e-300  # Excel has neither −0 nor subnormals
_TALLEST = 409  # points of a row, in Excel
_ESCAPE_LIKE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")

Printed = tuple[NDArray[np.int64], Texts]  # cells as XML, after their numbers in reading order


def dimension(sheet: Sheet) -> str:
    rows, columns = sheet.corner
    remedy = "Use fewer samples or a smaller network."
    limits.within(rows, _LAST_ROW, f"Rows on sheet {sheet.name}", remedy)
    return span(1, 1, rows, columns)


def rows_xml(sheet: Sheet, styles: Mapping[Style, int], advance: Advance) -> Iterator[bytes]:
    """The rows, from the top. A patch is printed when its first row is reached, and soon let go of."""
    waiting, room = list(_singles(sheet, styles)), _AT_ONCE
    advance(len(sheet.cells))
    bands = (band for patch in sheet.patches for band in patch.bands(_BAND))
    unprinted = deque(sorted(bands, key=lambda band: band.top))
    while unprinted:
        patch = unprinted.popleft()
        if room < 0:
            cuts = [(keys, cells, keys < patch.top * ROW_STRIDE) for keys, cells in waiting]
            yield from _rows([(keys[due], cells[due]) for keys, cells, due in cuts if due.any()])
            waiting = [(keys[~due], cells[~due]) for keys, cells, due in cuts if not due.all()]
            room = max(_AT_ONCE, sum(len(keys) for keys, _ in waiting))
        keys = (patch.rows * ROW_STRIDE + patch.columns).ravel()
        waiting.append((keys, _patch(sheet, patch, styles[patch.style]).ravel()))
        room -= len(keys)
        advance(len(keys))
    yield from _rows(waiting)


def _singles(sheet: Sheet, styles: Mapping[Style, int]) -> Iterator[Printed]:
    """In groups of like length, since all in a group are padded to its longest."""
    singles = [
        (row * ROW_STRIDE + column, _single(sheet, row, column, content, styles[style]))
        for (row, column), (content, style) in sheet.cells.items()
    ]
    # Column 0 stands for the row itself, which may have nothing but a height.
    singles += [
        (row * ROW_STRIDE, f'</row><row r="{row}" ht="{min(pixels * 0.75, _TALLEST)}" customHeight="1">')
        for row, pixels in sheet.heights.items()
    ]
    singles.sort(key=lambda single: len(single[1]))
    for _, group in groupby(singles, lambda single: len(single[1]).bit_length() // 2):
        keys, cells = zip(*group, strict=True)
        yield np.array(keys), encoded(cells)


def _rows(groups: list[Printed]) -> Iterator[bytes]:
    """Each cell is copied straight to its place."""
    if not groups:
        return
    taken = np.sort(np.concatenate([keys for keys, _ in groups]), kind="stable")
    assert (taken[1:] > taken[:-1]).all(), "cells overlap"
    rows, columns = np.divmod(taken, ROW_STRIDE)
    if len(plain := rows[(np.diff(rows, prepend=0) > 0) & (columns > 0)]):
        groups = [*groups, (plain * ROW_STRIDE, spliced('</row><row r="', digits(plain), '">'))]
    counts = [len(keys) for keys, _ in groups]
    order = np.concatenate([keys for keys, _ in groups]).argsort(kind="stable")
    widths, starts = np.repeat([cells.itemsize for _, cells in groups], counts)[order], np.empty_like(order)
    starts[order] = widths.cumsum() - widths
    xml = np.empty(widths.sum(), "S1")
    for (_, cells), own in zip(groups, np.split(starts, np.cumsum(counts)), strict=False):
        windows(xml, cells.itemsize)[own] = cells
    xml[: len("</row>")] = b""
    for start in range(0, len(xml), _CHUNK):
        yield unpadded(xml[start : start + _CHUNK])
    yield b"</row>"


def _numbers(values: NDArray[np.float64]) -> Texts:
    if not np.isfinite(values).all():
        raise ExcelnnError(
            "The network's numbers grew too large for a spreadsheet. "
            "Scale the data, or use smaller weights or a lower train.learning_rate."
        )
    values = np.where(np.abs(values) < _SMALLEST, 0.0, values)
    return parted(orjson.dumps(values.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1], ",")


def _number(value: float) -> str:
    usual = value == 0 or _SMALLEST <= abs(value) < math.inf
    return orjson.dumps(float(value) + 0.0).decode() if usual else _numbers(np.array([value]))[0].decode()


def _text(text: str) -> str:
    text = escape(clean(text), quote=False)
    return _ESCAPE_LIKE.sub("_x005F_", text) if "_x" in text else text


def _formula(sheet: Sheet, formula: str) -> str:
    if len(formula) > limits.FORMULA_LENGTH:
        remedy = "Use fewer units or filters in a layer, smaller kernels, or a smaller batch."
        what = f"Characters in one formula on sheet {sheet.name}"
        limits.within(len(formula), limits.FORMULA_LENGTH, what, remedy)
    return escape(formula, quote=False)


def _escaped(texts: Texts, one: Callable[[str], str]) -> Texts:
    """Few need to be looked at singly."""
    together = texts.tobytes()
    is_plain = texts.itemsize <= limits.FORMULA_LENGTH and not any(sign in together for sign in b"<&]_")
    return texts if is_plain else encoded(list(map(one, decoded(texts))))


def _patch(sheet: Sheet, patch: Patch, style: int) -> Texts:
    start = '<c r="', letters(patch.columns), digits(patch.rows), f'" s="{style}"'
    shape = patch.rows.shape
    if patch.is_text:
        texts = _escaped(patch.values, _text).reshape(shape)
        return spliced(
            *start, ' t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>", shape=shape
        )
    result = "<v>", _numbers(patch.values).reshape(shape), "</v></c>"
    if not patch.formulas:
        return spliced(*start, ">", *result, shape=shape)
    formulas = _escaped(encoded(patch.formulas()), partial(_formula, sheet)).reshape(shape)
    return spliced(*start, "><f>", formulas, "</f>", *result, shape=shape)


def _single(sheet: Sheet, row: int, column: int, content: Content, style: int) -> str:
    start, formula = f'<c r="{address(row, column)}" s="{style}"', ""
    value = content.value if isinstance(content, Live) else content
    if isinstance(content, Live):
        formula = f"<f>{_formula(sheet, content.on(sheet.name))}</f>"
    if value is None:
        return f"{start}/>"
    if not isinstance(value, str):
        return f"{start}>{formula}<v>{_number(value)}</v></c>"
    if formula:
        return f'{start} t="str">{formula}<v>{_text(value)}</v></c>'
    return f'{start} t="inlineStr"><is><t xml:space="preserve">{_text(value)}</t></is></c>'
