"""What `scale` means: the offset and the spread that the workbook's formulas apply."""

import math

import numpy as np

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Remark, Scaling
from excelnn.maths.blocks import Floats
from excelnn.phrases import folded, shown
from excelnn.sources.data.options import OwnScale, Scale

WHITE = 255


def is_pale(pixels: Floats) -> bool:
    """Whether the differences are small beside the brightness, as with pencil on paper."""
    return bool(pixels.mean() > 1.5 * pixels.std())


def usual_scale(x: Floats) -> Scale:
    """What suits weights that start small and random."""
    if x.ndim == 2 or x.min() < 0 or is_pale(x):
        return "standard"
    brightest = float(x.max())
    if brightest <= 1:
        return "none"
    return float(WHITE) if WHITE / 2 < brightest < WHITE else brightest


def find_scaling(scale: Scale, x: Floats, indicators: tuple[int, ...]) -> tuple[Scaling | None, Remark]:
    """`x` holds the training samples alone, so that nothing leaks from the held-out ones."""
    width = x.shape[-1]
    if isinstance(scale, str) and folded(scale) == "standard":
        return standardised(x.reshape(-1, width), indicators), Remark("scaled_standard")
    own = _spelled_out(scale)
    for key, numbers in (("offset", own.offset), ("spread", own.spread)):
        if len(numbers) not in (1, width):
            each = "feature" if x.ndim == 2 else "channel"
            raise ExcelnnError(
                f"data.scale.{key} has length {len(numbers)}. "
                f"Give one number, or one for each {each}: {width}."
            )
    offset, spread = np.full(width, own.offset), np.full(width, own.spread)
    if (np.abs(spread) < 1 / limits.MAGNITUDE).any():
        raise ExcelnnError("The scale (data.scale, or --scale) divides by 0. Give a larger number.")
    if offset.any():
        return Scaling(offset, spread), Remark("scaled_own")
    if (spread == 1).all():
        return None, Remark("not_scaled")
    remark = Remark("divided", {"divisor": shown(own.spread[0])})
    return Scaling(offset, spread), remark if len(own.spread) == 1 else Remark("scaled_own")


def standardised(rows: Floats, indicators: tuple[int, ...] = ()) -> Scaling:
    offset, spread = rows.mean(0), rows.std(0)
    # A constant column's deviation is rounding noise, not always 0.
    spread[(np.ptp(rows, axis=0) == 0) | (spread == 0)] = 1
    offset[list(indicators)], spread[list(indicators)] = 0, 1
    return Scaling(offset, spread)


def _spelled_out(scale: Scale) -> OwnScale:
    if isinstance(scale, OwnScale):
        return scale
    text = folded(str(scale))
    try:
        numbers = [1.0] if text == "none" else [float(part) for part in text.split("..")]
    except ValueError:
        numbers = []
    match numbers if all(math.fabs(number) <= limits.MAGNITUDE for number in numbers) else []:
        case [divisor]:
            return OwnScale(spread=(divisor,))
        case [black, white] if abs(white - black) >= 1 / limits.MAGNITUDE:
            spread = WHITE / (white - black)
            return OwnScale(offset=(0 - black * spread,), spread=(spread,))
    raise ExcelnnError(
        f'The scale (data.scale, or --scale) is {shown(scale)}. Give "none", "standard", a number to '
        'divide by, such as 255, or what pixels from 0 to 255 should become, such as "-1..1".'
    )
