"""The lesson file's `[pad]` section."""

import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Pad
from excelnn.sources.lesson_file.arrays import drawn_picture
from excelnn.sources.lesson_file.schema import LessonFile


def read_pad(file: LessonFile, data: Data) -> Pad:
    section, shape = file.pad, file.model.input
    if section.model_fields_set and shape[2:] != (1,):
        raise ExcelnnError(
            f"[pad] is for grey pictures, but model.input is {list(shape)}. Remove that section."
        )
    if section.picture is None:
        return Pad(thicken=section.thicken)
    shades = np.array(drawn_picture(section.picture, shape[0], shape[1], "pad.picture"))
    low, high = min(data.samples.x.min(), 0), max(data.samples.x.max(), 1)
    return Pad((low + shades * (high - low))[..., np.newaxis], section.thicken)
