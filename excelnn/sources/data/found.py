"""Data as a reader found it, before it is labelled, split and scaled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from excelnn.lesson import Category, Remark, Unit
from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats
from excelnn.sources.data.gaps import fill_gaps

GivenLabel = str | float

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff")


@dataclass(frozen=True)
class Answers:
    values: Sequence[GivenLabel] | Floats  # a name or a number for each sample, or else rows of targets
    place: Callable[[int], str]  # where a sample's answer is written, for messages
    names: tuple[str, ...] = ()  # of the columns that they came from
    numbers_may_be_names: bool = True  # a file's classes 1, 2, 3 can stand for a network's 0, 1, 2
    are_classes: bool = False  # even where they are numbers, as folders named 0 to 9 are
    units: tuple[Unit, ...] = ()  # one for each column of amounts, or none


class Inputs(Protocol):
    """An array with a sample in each row, or what works out only the rows asked for. Gaps are nan."""

    @property
    def shape(self) -> Shape: ...

    def __getitem__(self, samples: NDArray[np.intp], /) -> Floats: ...


@dataclass(frozen=True)
class Found:
    inputs: Inputs
    answers: Answers | None
    features: tuple[str, ...] = ()
    remarks: tuple[Remark, ...] = ()
    categories: tuple[Category, ...] = ()
    from_picture_files: bool = False  # x is then 0 to 255

    @property
    def count(self) -> int:
        return self.inputs.shape[0]

    @property
    def x(self) -> Floats:
        return self.filled(np.arange(self.count), self.count)

    def filled(self, samples: NDArray[np.intp], known: int) -> Floats:
        """These samples. Gaps are filled from the first `known`, so that nothing leaks from the others."""
        x = self.inputs[samples]
        fill_gaps(x, x[:known], self.categories)
        if np.isnan(x).any():  # in a column that is empty in all of those
            fill_gaps(x, self.inputs[np.arange(self.count)], self.categories)
        return x

    @property
    def indicators(self) -> tuple[int, ...]:
        """The 0/1 inputs that were made from text."""
        return tuple(each.first + at for each in self.categories for at in range(len(each.words)))

    def without_answers(self) -> "Found":
        remarks = tuple(each for each in self.remarks if each.key != "target_guessed")
        return replace(self, answers=None, remarks=remarks)
