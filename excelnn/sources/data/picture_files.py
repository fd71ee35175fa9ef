"""From picture files to opaque pictures of 8 bits, with the same choices for a whole folder."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Remark
from excelnn.maths.axes import Shape

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "TIFF")
_USUAL_WHITES = (1, 255, 65_535)
_LEAST_OF_RANGE = 1 / 8  # values that span less of a usual range would be hard to tell apart in it
_GROUNDS = ("white", "black", "grey")  # in order of preference
_LEAST_CONTRAST = 1 / 3  # of what a picture has on its best ground; with less, its strokes are lost


@dataclass(frozen=True)
class DeepPicture:
    """A grey picture of more than 8 bits. Its file does not say which number is white."""

    values: Image.Image
    darkest: float
    brightest: float
    is_whole: bool  # numbers, as opposed to floats


def open_small(file: Path, shape: Shape) -> Image.Image | DeepPicture | None:
    """Upright, and no larger than `shape`; None if it is not a whole picture."""
    height, width, _ = shape
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=_FORMATS) as stored:
            limits.within(math.prod(stored.size), limits.PHOTO_PIXELS, f"Pixels in {file}", "Scale it down.")
            stored.draft(None, (4 * max(shape),) * 2)  # a JPEG then unpacks at a fraction of its size
            ImageOps.exif_transpose(stored, in_place=True)
            picture: Image.Image = stored
            size = min(width, picture.width), min(height, picture.height)
            if picture.mode.startswith(("I", "F")):
                return _deep(picture, size)
            if picture.mode not in ("L", "RGB", "RGBA") or "transparency" in picture.info:
                picture = picture.convert("RGBA")
            return picture.resize(size, Image.Resampling.BOX)
    except Image.DecompressionBombError as error:
        raise ExcelnnError(
            f"{file} has more pixels than the limit, {limits.PHOTO_PIXELS:,}. Scale it down."
        ) from error
    except (OSError, SyntaxError, ValueError):  # Pillow's ways to say that a file is damaged
        return None


def _deep(picture: Image.Image, size: tuple[int, int]) -> DeepPicture | None:
    stored = np.asarray(picture)
    # Pillow takes all 32-bit numbers as signed, though a TIFF's are not unless it says so.
    if picture.mode == "I" and picture.getexif().get(ExifTags.Base.SampleFormat, 1) == 1:
        stored = stored.view(np.uint32)
    values = stored.astype(np.float32)
    known = np.isfinite(values)
    if not known.any():
        return None
    darkest = values[~known] = values.min(where=known, initial=np.inf)
    small = Image.fromarray(values).resize(size, Image.Resampling.BOX)
    return DeepPicture(small, float(darkest), float(values.max()), picture.mode != "F")


def to_eight_bits(pictures: list[Image.Image | DeepPicture]) -> tuple[list[Image.Image], list[Remark]]:
    """Pictures of whole numbers share one range, and those of floats another."""
    deep = [each for each in pictures if isinstance(each, DeepPicture)]
    ranges = {
        is_whole: _black_and_white([each for each in deep if each.is_whole == is_whole])
        for is_whole in sorted({each.is_whole for each in deep})
    }

    def shallow(picture: DeepPicture) -> Image.Image:
        levels = np.interp(np.asarray(picture.values), ranges[picture.is_whole], (0, 255))
        return Image.fromarray(levels.round().astype(np.uint8))

    remarks = [
        Remark("pictures_range", {"black": f"{black:.7g}", "white": f"{white:.7g}"})
        for black, white in ranges.values()
    ]
    return [shallow(each) if isinstance(each, DeepPicture) else each for each in pictures], remarks


def _black_and_white(pictures: list[DeepPicture]) -> tuple[float, float]:
    """The smallest usual range that holds the values, if they make use of it, and otherwise their own."""
    darkest, brightest = min(each.darkest for each in pictures), max(each.brightest for each in pictures)
    white = next((each for each in _USUAL_WHITES if each >= brightest), math.inf)
    if darkest == brightest or (darkest >= 0 and brightest - darkest >= _LEAST_OF_RANGE * white):
        return min(darkest, 0), white if white < math.inf else brightest
    return darkest, brightest


def on_one_ground(pictures: list[Image.Image]) -> tuple[list[Image.Image], list[Remark]]:
    """What is transparent gets the ground on which the fewest pictures lose their strokes."""
    lost = np.zeros(len(_GROUNDS))
    for picture in pictures:
        if picture.mode == "RGBA" and np.asarray(picture)[..., 3].min() < 255:
            grey = picture.convert("LA")
            contrast = np.array([np.asarray(_laid_on(ground, grey)).std() for ground in _GROUNDS])
            lost += contrast < _LEAST_CONTRAST * contrast.max()
    ground = _GROUNDS[lost.argmin()]
    remarks = [] if ground == "white" else [Remark(f"pictures_on_{ground}")]
    return [_laid_on(ground, picture).convert("RGB") for picture in pictures], remarks


def _laid_on(ground: str, picture: Image.Image) -> Image.Image:
    if not picture.has_transparency_data:
        return picture
    opaque = Image.new(picture.mode.removesuffix("A"), picture.size, ground)
    opaque.paste(picture, mask=picture)
    return opaque
