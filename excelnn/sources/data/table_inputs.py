"""A table's inputs. Of a long table few rows are used, so they stay text until they are asked for."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats
from excelnn.sources.data.columns import Contents


@dataclass(frozen=True)
class TableInputs:
    """It is indexed as an array with a sample in each row would be."""

    columns: list[Contents]
    marks: dict[Contents, str]  # the decimal mark of each column of numbers
    kept: NDArray[np.intp]  # the table's row of each sample
    shape: Shape

    def __getitem__(self, samples: NDArray[np.intp]) -> Floats:
        x, first = np.empty((len(samples), sum(each.width for each in self.columns))), 0
        for each, inputs in zip(self.columns, self.by_column(samples), strict=True):
            x[:, first : (first := first + each.width)] = inputs
        return x.reshape(-1, *self.shape[1:])

    def by_column(self, samples: NDArray[np.intp]) -> Iterator[Floats]:
        """With nan for gaps."""
        rows = self.kept[samples]
        for each in self.columns:
            if each.is_numeric:
                yield each.numbers(self.marks[each], rows)[:, np.newaxis]
            else:
                codes = each.codes[rows, np.newaxis]
                yield np.where(codes < 0, np.nan, codes == np.arange(each.width))
