"""The format in which a workbook describes itself, on a hidden sheet. docs/checking.md explains it.

It names cells, not layouts, so that every later release can read this one's workbooks. Add fields with
defaults freely; any other change, a block's name included, needs a new FORMAT and a reader for the old.
"""

import base64
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from excelnn.maths.blocks import Ints, Mask
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train
from excelnn.xlsx import fingerprints
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.fingerprints import Fingerprints
from excelnn.xlsx.grid import Area, Grid

SHEET = "excelnn"  # its first column holds the packed record
FORMAT = 2
_UNPACKED_BYTES = 50_000_000

CellAddress = tuple[str, int, int]  # sheet, row and column, from 1


def pack(data: bytes) -> str:
    """As base64, which no program that saves the workbook will change."""
    return base64.b64encode(zlib.compress(data)).decode()


def unpack(text: str) -> bytes:
    unpacker = zlib.decompressobj()
    data = unpacker.decompress(base64.b64decode(text), _UNPACKED_BYTES)
    if not unpacker.eof:
        raise ValueError("cut short, or too large")
    return data


@dataclass(frozen=True)
class Region:
    """Cells of one sheet, in an array's shape."""

    sheet: str
    rows: Ints
    columns: Ints

    def __getitem__(self, index: Any) -> "Region":
        return Region(self.sheet, self.rows[index], self.columns[index])

    def cells(self, where: Mask | bool = True) -> list[CellAddress]:
        """In the array's order."""
        chosen = np.broadcast_to(where, self.rows.shape)
        places = zip(self.rows[chosen].tolist(), self.columns[chosen].tolist(), strict=True)
        return [(self.sheet, row, column) for row, column in places]


class Location(BaseModel):
    sheet: str
    top: int
    left: int
    grid: Grid

    @classmethod
    def of(cls, area: Area) -> Self:
        return cls(sheet=area.sheet, top=area.top, left=area.left, grid=area.grid)

    @cached_property
    def region(self) -> Region:
        return Region(self.sheet, *Area(self.sheet, self.top, self.left, self.grid).positions)


class Bitmap(BaseModel):
    shape: tuple[int, int]
    bits: str

    @classmethod
    def of(cls, mask: Mask) -> Self:
        return cls(shape=(mask.shape[0], mask.shape[1]), bits=pack(np.packbits(mask).tobytes()))

    @cached_property
    def mask(self) -> Mask:
        bits = np.unpackbits(np.frombuffer(unpack(self.bits), np.uint8))
        return bits[: self.shape[0] * self.shape[1]].reshape(self.shape).astype(bool)


class Watched(BaseModel):
    """The cells of a sheet that numpy cannot judge: fixed numbers, workings, sentences and summaries."""

    cells: Bitmap
    sums: str  # of their fingerprints, in reading order

    @classmethod
    def of(cls, cells: Mask, found: Fingerprints) -> Self:
        return cls(cells=Bitmap.of(cells), sums=pack(fingerprints.sums(found).astype("<u4").tobytes()))

    def changed(self, found: Fingerprints) -> Mask:
        return fingerprints.changed(found, np.frombuffer(unpack(self.sums), "<u4"))


Locations = dict[str, Location]  # by block name


class Version(BaseModel):
    """All that a release may assume of a later one's record."""

    format: int


class Record(Version):
    title: str
    model: Model
    train: Train | None
    names: dict[str, tuple[str, ...]]  # classes, features and outputs
    captions: dict[str, str]  # each block's name as the sheets give it
    samples: int  # in the whole lesson; the workbook holds those from `first_sample` on
    first_sample: int
    first_step: int  # the first live one, from 0
    early_sums: dict[str, float]  # of each score, over the part of that step's epoch that numpy ran

    choices: Locations  # step, member, followed; in format 1 also nudged
    typed: Locations  # starting weights, scaling, rate, settings, and samples and answers along a last axis
    typed_held_out: Locations
    pad: Locations

    shown: Locations  # where the lesson sheets work out the chosen step
    long: dict[str, Locations]  # steps, kept, trials, held_out, map, pad: with the columns as a last axis
    epochs: Locations  # each score's mean
    copies: list[tuple[Location, Location]]  # an original, and cells that only repeat it
    formulas: dict[str, Bitmap]  # by sheet, indexed by row and column

    # Since format 2.
    inputs: list[tuple[Location, Allowed]] = []  # all cells to type in
    watched: dict[str, Watched] = {}  # by sheet
    kept_steps: list[int] = []  # from 0: those before `first_step` that the pages can show
    order: list[int] = []  # if the samples are shuffled: those of all live steps, from 0
    follows_pad: bool = False  # at step 0
