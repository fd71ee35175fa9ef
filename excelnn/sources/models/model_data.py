"""The user's data, as a trained model takes it."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Remark
from excelnn.maths.model import Model
from excelnn.phrases import folded, listed, shown
from excelnn.sources.data import find_samples, given_options
from excelnn.sources.data.answers import name_of
from excelnn.sources.data.found import Answers
from excelnn.sources.data.options import DataFlags, OwnScale, Scale
from excelnn.sources.data.prepare import prepare
from excelnn.sources.data.scaling import WHITE
from excelnn.sources.models.assemble import Assembly

# A model that itself divides its input by more than this was made for pixels from 0 to 255.
_RAW_PIXELS = 16
_SMALLEST_SIDE = 8  # of a square picture that a model takes as a list


class ModelData:
    """All the samples, in the file's order. They are read once, and can be prepared in several ways."""

    def __init__(
        self, path: Path, model: Model, assembly: Assembly, classes: tuple[str, ...], flags: DataFlags
    ) -> None:
        self.model = model
        self.options = given_options(**flags).model_copy(update={"shuffle": False, "classes": classes})
        found = find_samples(path, model, self.options, False)
        self.x = found.x
        if classes and found.answers:
            _need_known_labels(found.answers, classes)
        if assembly.channels_first and not found.from_picture_files:
            # A row is taken to be the model's own input, flattened: here that is one channel after another.
            rows, columns, channels = model.input
            self.x = self.x.reshape(-1, channels, rows, columns).transpose(0, 2, 3, 1)
            found = replace(found, remarks=(*found.remarks, Remark("model_rows_by_channel")))
        self.found = replace(found, inputs=self.x)
        takes_raw_pixels = assembly.scaling and np.abs(assembly.scaling.spread).min() > _RAW_PIXELS
        self.usual_scale = str(WHITE) if found.from_picture_files and not takes_raw_pixels else "none"

    def prepared(self, scale: Scale | None = None) -> Data:
        """By default as --scale says, or else in the usual way."""
        scale = scale or self.options.scale or ("none" if self.usual_scale == "none" else None)
        return prepare(self.found, self.model, self.options.model_copy(update={"scale": scale}))

    def other_scales(self) -> list[tuple[Scale, Remark]]:
        """The ways in which such data is commonly prepared for training, but for the usual one."""
        darkest, brightest = float(self.x.min()), float(self.x.max())
        could_be_pixels = 0 <= darkest < brightest <= WHITE
        scales: list[tuple[Scale, Remark]] = [
            ("none", Remark("model_favours_unscaled")),
            ("standard", Remark("model_favours_standard")),
        ]
        if could_be_pixels and brightest > 1:
            scales.append((str(WHITE), Remark("model_favours_255")))
        # Inverted measurements would pass for right wherever two classes are numbered the other way round.
        if could_be_pixels and self._are_pictures():
            # The paper becomes 0, however grey it is. The ink stays as strong, or runs up to 1.
            for divisor in dict.fromkeys((brightest - darkest, 1.0)):
                formula = (
                    f"({shown(brightest)} − x) ÷ {shown(divisor)}"
                    if divisor != 1
                    else f"{shown(brightest)} − x"
                )
                scale = OwnScale(offset=(brightest,), spread=(-divisor,))
                scales.append((scale, Remark("model_favours_inverted", {"formula": formula})))
        return [(scale, remark) for scale, remark in scales if scale != self.usual_scale]

    def _are_pictures(self) -> bool:
        shape = self.model.input
        side = math.isqrt(shape[0])
        is_square = side * side == shape[0] and side >= _SMALLEST_SIDE
        return self.found.from_picture_files or len(shape) == 3 or is_square


def _need_known_labels(answers: Answers, classes: tuple[str, ...]) -> None:
    """Other labels, taken in their order, could be matched with the wrong classes."""
    labels = answers.values
    if isinstance(labels, np.ndarray) or set(labels) <= set(range(len(classes))):
        return
    known = set(map(folded, classes))
    for sample, label in enumerate(labels):
        if folded(name_of(label)) not in known:
            raise ExcelnnError(
                f"{answers.place(sample)} is {shown(label)}, but the model's classes are {listed(classes)}. "
                "Mend it, or name the column of labels with --target."
            )
