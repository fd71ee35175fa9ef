"""The hidden sheet on which a workbook describes itself, so that it can be read back by any later release.

docs/how-it-works.md gives the format. It names cells, not layouts: a release that lays sheets out
differently still finds an older workbook's inputs and results.
"""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import orjson

from excelnn.layout.theme import SMALL
from excelnn.maths.blocks import Block
from excelnn.workbook.scene import Scene
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import ABS, AND, IF, Live, function
from excelnn.xlsx.sheet import Sheet

SHEET = "excelnn"
FORMAT = 1
_CHUNK = 16_000  # characters in a cell, each of which may count twice towards Excel's 32,767


def add_record_sheet(scene: Scene) -> Sheet:
    sheet = scene.canvas.book.add(SHEET)
    sheet.worksheet.sheet_state = "hidden"
    sheet.protect()
    return sheet


def is_unedited(scene: Scene) -> Live:
    """1 while all that decides the result is as it was built: a weighted sum of each area is unchanged."""
    sheet = next(sheet for sheet in scene.canvas.book.sheets if sheet.name == SHEET)
    random, top, tests = np.random.default_rng(0), 1, []
    network = scene.network
    for block, area in scene.typed.items():
        if not scene.trains and block in (network.rate, network.answer):
            continue
        keys = Area(sheet.name, top, 3, area.grid, random.integers(1_000, 9_999, area.grid.shape) / 1_000)
        sheet.fill(keys, SMALL)
        terms = keys.values * area.values
        total = float(terms.sum())
        tests.append(
            ABS(function("SUMPRODUCT", total, area.all, keys.all) - total)
            <= float(f"{np.abs(terms).sum() * 1e-13:.0e}")
        )
        top += area.grid.extent[0]
    if not scene.trains:
        tests.append(scene.step.equals(1))
    return IF(AND(*tests), 1, 0)


def write_record(scene: Scene, sheet: Sheet) -> None:
    lesson, history, canvas = scene.lesson, scene.history, scene.canvas
    data = lesson.data

    def areas(blocks: Mapping[Block, Area]) -> dict[str, Any]:
        return {block.name: _describe(area) for block, area in blocks.items()}

    shown = {area: block for page in canvas.pages for block, own in page.blocks.items() for area in own}
    shown |= {area: block for block, area in canvas.homes.items()}
    record = {
        "format": FORMAT,
        "title": lesson.title,
        "model": lesson.model.model_dump(),
        "train": lesson.train and lesson.train.model_dump(),
        "names": {"classes": data.classes, "features": data.features, "outputs": data.outputs},
        "samples": len(data.samples),
        "first_sample": history.held.start,
        "first_step": history.first,
        "choices": {name: cell.on("") for name, cell in scene.choices.items()},
        "typed": areas(scene.typed),
        "typed_held_out": areas(scene.typed_held_out),
        "pad": areas(scene.pad),
        "shown": [[block.name, _describe(area)] for area, block in shown.items()],
        "long": {topic: areas(blocks) for topic, blocks in scene.long.items()},
        "epochs": {
            score.name: _describe(scene.series[score.name]) for score in scene.network.scores if scene.trains
        },
        "formulas": {each.name: _formula_map(each) for each in canvas.book.sheets if each is not sheet},
    }
    # As base64, users' text cannot be changed by a program that saves the workbook.
    text = base64.b64encode(zlib.compress(orjson.dumps(record))).decode()
    for row, start in enumerate(range(0, len(text), _CHUNK), 1):
        sheet.put(row, 1, text[start : start + _CHUNK], SMALL)


def _describe(area: Area) -> dict[str, Any]:
    return {"sheet": area.sheet, "top": area.top, "left": area.left, "grid": asdict(area.grid)}


def _formula_map(sheet: Sheet) -> dict[str, Any]:
    """One bit for each cell, row by row, set where a formula stands."""
    singles = np.array(
        [at for at, (content, _) in sheet.cells.items() if isinstance(content, Live)] or [(0, 0)]
    )
    groups = [
        (singles[:, 0], singles[:, 1]),
        *((patch.rows, patch.columns) for patch in sheet.patches if patch.formulas),
    ]
    shape = [max(int(group[axis].max()) for group in groups) + 1 for axis in (0, 1)]
    bits = np.zeros(shape, dtype=bool)
    for rows, columns in groups:
        bits[rows, columns] = True
    packed = zlib.compress(np.packbits(bits[1:, 1:]).tobytes())
    return {"rows": shape[0] - 1, "columns": shape[1] - 1, "bits": base64.b64encode(packed).decode()}
